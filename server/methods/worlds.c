#include "server/methods/worlds.h"

#include "server/base/clock.h"
#include "server/cluster/cluster.h"
#include "server/base/log.h"
#include "server/methods/handlers.h"
#include "server/store/store.h"

/* Locks a world of this node for a call that has none of its own. `*found` is NULL without one. */
static proto_code visit(call *call, proto_text name, world_entry **found)
{
    *found = registry_acquire(&call->server->registry, name);
    if (!*found) return PROTO_OK;
    world_entry_touch(*found, clock_roughly());
    if (!call->server->cluster) return PROTO_OK;
    call_set_world(call, *found);
    const proto_code code = cluster_check(call->server->cluster, call);
    call_set_world(call, NULL);
    if (code != PROTO_OK) registry_leave(*found);
    return code;
}

proto_code worlds_check_new(call *call, bool durable)
{
    world_entry *found;
    PROTO_TRY(visit(call, call->name, &found));
    if (found) registry_leave(found);
    if (durable && !call->server->store) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "durable needs a server with --data-dir");
    }
    if (!found) return PROTO_OK;
    return proto_fail(&call->error, PROTO_EXISTS, "the world %s exists",
                      proto_quote(call->name).text);
}

/* An entry in the way may be one that another client then fails to make. */
static proto_code reserve(call *call, bool durable, world_entry **entry)
{
    /* A drain would count the entry as a world that is left. */
    cluster *cluster = call->server->cluster;
    if (cluster && cluster_is_draining(cluster)) PROTO_TRY(cluster_admit(cluster, call, durable));
    for (;;) {
        const proto_code code =
            registry_reserve(&call->server->registry, call->name, entry, &call->error);
        if (code != PROTO_EXISTS) return code;
        PROTO_TRY(worlds_check_new(call, false));
    }
}

static proto_code claim_and_store(call *call, world_entry *entry, bool durable)
{
    server *server = call->server;
    if (server->cluster) PROTO_TRY(cluster_claim(server->cluster, call, entry, durable));
    if (!durable) return PROTO_OK;
    const proto_code code = store_add(server->store, call->context, entry, &call->error);
    if (code != PROTO_OK && server->cluster) cluster_release(server->cluster, entry);
    return code;
}

proto_code worlds_add(call *call, carom_world *world, bool durable, uint64_t idle_ttl)
{
    world_entry *entry;
    proto_code code = reserve(call, durable, &entry);
    if (code != PROTO_OK) {
        carom_world_destroy(world);
        return code;
    }
    entry->world = world;
    entry->idle_ttl = idle_ttl;
    code = claim_and_store(call, entry, durable);
    if (code != PROTO_OK) registry_remove(&call->server->registry, entry);
    world_entry_touch(entry, clock_roughly());
    registry_leave(entry);
    return code;
}

proto_code worlds_drop(server *server, world_entry *entry, proto_error *error)
{
    if (entry->journal) PROTO_TRY(store_remove(server->store, entry, error));
    if (server->cluster) cluster_release(server->cluster, entry);
    registry_remove(&server->registry, entry);
    return PROTO_OK;
}

void worlds_drop_idle(server *server)
{
    world_list idle;
    if (!registry_list_idle(&server->registry, clock_roughly(), &idle)) return;
    for (size_t i = 0; i < idle.count && !server->stopping; i++) {
        world_entry *entry = idle.items[i];
        if (!world_entry_try_lock(entry, NULL)) continue;
        proto_error error;
        if (entry->world && world_entry_is_idle(entry, clock_roughly()) &&
            worlds_drop(server, entry, &error) == PROTO_OK) {
            log_line(LOG_INFO, "dropped the idle world %s", proto_quote(entry->name).text);
        }
        world_entry_unlock(entry);
    }
    registry_list_free(&server->registry, &idle);
}

/* ---- create ---- */

typedef struct creation {
    create_args args;
    uint32_t given;
    int bounds_dims;
} creation;

/* Lays the keys that were given over `settings`. */
static proto_code apply_keys(call *call, const creation *creation, carom_settings *settings)
{
    const carom_settings *keys = &creation->args.settings;
    const uint32_t given = creation->given;
    if (given & GIVEN_INDEX) settings->index = keys->index;
    if (given & GIVEN_CELL) settings->cell = keys->cell;
    if (given & GIVEN_MAX_DEPTH) settings->max_depth = keys->max_depth;
    if (given & GIVEN_CAPACITY) settings->capacity = keys->capacity;
    if (given & GIVEN_HISTORY) settings->history = keys->history;
    settings->simd = call->server->options.simd;
    if (!(given & GIVEN_BOUNDS)) return PROTO_OK;
    settings->has_bounds = true;
    settings->bounds = keys->bounds;
    if (creation->bounds_dims == settings->dims) return PROTO_OK;
    return proto_fail(&call->error, PROTO_BAD_ARGS, "bounds must be two vecs of %d numbers",
                      settings->dims);
}

static proto_code make_empty(call *call, const creation *creation, carom_world **world)
{
    carom_settings settings = carom_settings_default((int)creation->args.dims);
    PROTO_TRY(apply_keys(call, creation, &settings));
    return call_status(
        call, carom_world_create(call->context, &settings, &call->server->memory.worlds, world));
}

static proto_code clone_of(call *call, const creation *creation, const carom_world *source,
                           carom_world **world)
{
    carom_settings settings = *carom_world_settings(source);
    if (creation->given & GIVEN_DIMS && (int)creation->args.dims != settings.dims) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "dims must be %d, as in the world of from",
                          settings.dims);
    }
    PROTO_TRY(apply_keys(call, creation, &settings));
    return call_status(call, carom_world_clone(call->context, source, &settings,
                                               &call->server->memory.worlds, world));
}

/* In a cluster the source may be another node's, so that copies of one level can spread out. */
static proto_code copy_from_afar(call *call, const creation *creation, carom_world **world)
{
    cluster *cluster = call->server->cluster;
    const proto_text from = creation->args.from;
    carom_world *source = NULL;
    proto_code code = PROTO_UNKNOWN_WORLD;
    if (cluster) PROTO_TRY(cluster_admit(cluster, call, creation->args.durable));
    if (cluster && proto_is_world_name(from)) code = cluster_fetch(cluster, call, from, &source);
    if (code == PROTO_UNKNOWN_WORLD) {
        return proto_fail(&call->error, code, "from: there is no world %s", proto_quote(from).text);
    }
    if (code == PROTO_OK) code = clone_of(call, creation, source, world);
    carom_world_destroy(source);
    return code;
}

/* The source is let go before the new name is taken, so no thread waits while it holds a world. */
static proto_code make_copy(call *call, const creation *creation, carom_world **world)
{
    world_entry *source;
    PROTO_TRY(visit(call, creation->args.from, &source));
    if (!source) return copy_from_afar(call, creation, world);
    const proto_code code = clone_of(call, creation, source->world, world);
    registry_leave(source);
    return code;
}

static proto_code create(call *call, const creation *creation)
{
    const create_args *args = &creation->args;
    if (args->dims != 2 && args->dims != 3) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "dims must be 2 or 3, got %u", args->dims);
    }
    if (args->durable && args->idle_ttl > 0) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "a durable world cannot have an idle_ttl");
    }
    PROTO_TRY(worlds_check_new(call, args->durable));
    carom_world *world = NULL;
    PROTO_TRY((args->from.data ? make_copy : make_empty)(call, creation, &world));
    const uint64_t idle_ttl = args->idle_ttl > 0 ? clock_span(args->idle_ttl) | 1 : 0;
    return worlds_add(call, world, args->durable, idle_ttl);
}

proto_code handle_create(call *call)
{
    creation creation = {.args.dims = 2};
    if (call->args) {
        proto_decoder decoder = {0, &call->arena, &call->error};
        proto_cursor at = call->args;
        PROTO_TRY(
            proto_decode(&decoder, &at, &call->method->fields, &creation.args, &creation.given));
        creation.bounds_dims = decoder.dims;
    }
    const proto_code code = create(call, &creation);
    if (code != PROTO_OK && !(code == PROTO_EXISTS && creation.args.if_missing)) return code;
    proto_put_bool(call->out, code == PROTO_OK);
    return PROTO_OK;
}

/* ---- drop, clear and stats ---- */

proto_code handle_drop(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    PROTO_TRY(worlds_drop(call->server, call->entry, &call->error));
    proto_put_bool(call->out, true);
    return PROTO_OK;
}

proto_code handle_clear(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    proto_put_uint(call->out, carom_world_clear(call->world));
    call->entry->epoch = registry_new_epoch(&call->server->registry);
    return PROTO_OK;
}

proto_code handle_stats(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    const carom_stats stats = carom_world_stats(call->world);
    const carom_settings *settings = carom_world_settings(call->world);
    const uint64_t idle_ttl = call->entry->idle_ttl;
    proto_buffer *out = call->out;
    proto_put_map(out, idle_ttl ? 13 : 12);
    proto_put_uint_key(out, "bodies", stats.bodies);
    proto_put_uint_key(out, "tick", stats.tick);
    proto_put_uint_key(out, "epoch", call->entry->epoch);
    proto_put_uint_key(out, "memory", stats.memory);
    proto_put_uint_key(out, "dims", (uint64_t)settings->dims);
    proto_put_string_key(out, "index", proto_index_names[settings->index]);
    proto_put_uint_key(out, "contacts", stats.contacts);
    proto_put_uint_key(out, "history", settings->history);
    proto_put_uint_key(out, "oldest_tick", stats.oldest_tick);
    proto_put_uint_key(out, "history_memory", stats.history_memory);
    proto_put_uint_key(out, "rewind_memory", stats.rewind_memory);
    proto_put_string(out, "durable");
    proto_put_bool(out, call->entry->journal != NULL);
    if (idle_ttl) {
        proto_put_string(out, "idle_ttl");
        proto_put_real(out, (float)((double)idle_ttl / SECOND));
    }
    return PROTO_OK;
}
