/* Making, emptying and ending worlds. */
#include "proto/methods/worlds.h"

#include "proto/methods/handlers.h"

#define NANOSECONDS 1e9 /* in a second */

/* Takes a world of this node for a call that has none of its own. It may find none. */
static proto_code visit(call *call, proto_text name, host_world *found)
{
    const host *host = call->host;
    *found = host->find(call, name);
    if (!found->world) return PROTO_OK;
    proto_code code = host->cluster ? host->cluster->confirm(call, found->entry) : PROTO_OK;
    if (code == PROTO_OK && host->before_use) code = host->before_use(call, found->entry);
    if (code != PROTO_OK) call_release(call, *found);
    return code;
}

proto_code worlds_check_new(call *call, bool durable)
{
    host_world found;
    PROTO_TRY(visit(call, call->name, &found));
    call_release(call, found);
    if (durable && !call->host->commit) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "durable needs a server with --data-dir");
    }
    if (!found.world) return PROTO_OK;
    return proto_fail(&call->error, PROTO_EXISTS, "the world %s exists",
                      proto_quote(call->name).text);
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
    settings->simd = call->host->simd;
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
    return call_status(call,
                       carom_world_create(call->context, &settings, call->host->worlds, world));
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
    return call_status(
        call, carom_world_clone(call->context, source, &settings, call->host->worlds, world));
}

/* In a cluster the source may be another node's, so that copies of one level can spread out. */
static proto_code copy_from_afar(call *call, const creation *creation, carom_world **world)
{
    const host_cluster *cluster = call->host->cluster;
    const proto_text from = creation->args.from;
    carom_world *source = NULL;
    proto_code code = PROTO_UNKNOWN_WORLD;
    if (cluster) PROTO_TRY(cluster->admit(call, creation->args.durable));
    if (cluster && proto_is_world_name(from)) code = cluster->fetch(call, from, &source);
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
    if (call->host->before_copy) PROTO_TRY(call->host->before_copy(call, creation->args.from));
    host_world source;
    PROTO_TRY(visit(call, creation->args.from, &source));
    if (!source.world) return copy_from_afar(call, creation, world);
    const proto_code code = clone_of(call, creation, source.world, world);
    call_release(call, source);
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
    const uint64_t idle_ttl = args->idle_ttl > 0 ? (uint64_t)(args->idle_ttl * NANOSECONDS) | 1 : 0;
    return call->host->add(call, world, (host_terms){args->durable, idle_ttl});
}

proto_code handle_create(call *call)
{
    creation creation;
    proto_decoder decoder = call_decoder(call);
    decoder.dims = 0;
    PROTO_TRY(call_decode_with(call, &decoder, &creation.args, &creation.given));
    creation.bounds_dims = decoder.dims;
    const proto_code code = create(call, &creation);
    if (code != PROTO_OK && !(code == PROTO_EXISTS && creation.args.if_missing)) return code;
    proto_put_bool(call->out, code == PROTO_OK);
    return PROTO_OK;
}

/* ---- drop, clear and stats ---- */

proto_code handle_drop(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    PROTO_TRY(call->host->drop(call));
    call->world = NULL;
    proto_put_bool(call->out, true);
    return PROTO_OK;
}

proto_code handle_clear(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    proto_put_uint(call->out, carom_world_clear(call->world));
    call->host->renew_epoch(call);
    return PROTO_OK;
}

proto_code handle_stats(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    const carom_stats stats = carom_world_stats(call->world);
    const carom_settings *settings = carom_world_settings(call->world);
    const host_terms terms = call->host->terms(call);
    proto_buffer *out = call->out;
    proto_put_map(out, terms.idle_ttl ? 13 : 12);
    proto_put_uint_key(out, "bodies", stats.bodies);
    proto_put_uint_key(out, "tick", stats.tick);
    proto_put_uint_key(out, "epoch", call->host->epoch(call));
    proto_put_uint_key(out, "memory", stats.memory);
    proto_put_uint_key(out, "dims", (uint64_t)settings->dims);
    proto_put_string_key(out, "index", proto_index_names[settings->index]);
    proto_put_uint_key(out, "contacts", stats.contacts);
    proto_put_uint_key(out, "history", settings->history);
    proto_put_uint_key(out, "oldest_tick", stats.oldest_tick);
    proto_put_uint_key(out, "history_memory", stats.history_memory);
    proto_put_uint_key(out, "rewind_memory", stats.rewind_memory);
    proto_put_string(out, "durable");
    proto_put_bool(out, terms.durable);
    if (terms.idle_ttl) {
        proto_put_string(out, "idle_ttl");
        proto_put_real(out, (float)((double)terms.idle_ttl / NANOSECONDS));
    }
    return PROTO_OK;
}
