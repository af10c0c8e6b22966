#include "server/host/server.h"

#include <inttypes.h>
#include <stdio.h>

#include "proto/methods/worlds.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/cluster/cluster.h"
#include "server/host/cluster_host.h"
#include "server/store/store.h"

/* ---- Finding worlds ---- */

static host_world find_world(call *call, proto_text name)
{
    world_entry *entry = registry_acquire(&server_of(call)->registry, name);
    return (host_world){entry ? entry->world : NULL, entry};
}

static void release_world(void *entry)
{
    world_entry_touch(entry, clock_roughly());
    registry_leave(entry);
}

/* Many copies of one busy world must not each tie up a thread of the pool. */
static proto_code pass_source_gate(call *call, proto_text source)
{
    const call_extras *extras = call->user;
    gate_pass *pass = extras ? extras->pass : NULL;
    if (!pass || pass->entry) return PROTO_OK;
    pass->entry = registry_find(&server_of(call)->registry, source);
    pass->refused = pass->entry && !world_entry_try_gate(pass->entry, NULL);
    return pass->refused ? proto_fail(&call->error, PROTO_UNAVAILABLE, "from is busy") : PROTO_OK;
}

static proto_code list_worlds(call *call)
{
    registry *registry = &server_of(call)->registry;
    world_list list;
    if (!registry_list(registry, &list)) {
        return proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory");
    }
    proto_put_array(call->out, list.count);
    for (size_t i = 0; i < list.count; i++) proto_put_text(call->out, list.items[i]->name);
    registry_list_free(registry, &list);
    return PROTO_OK;
}

/* ---- Adding and dropping them, with all that the disk and the cluster must know ---- */

/* An entry in the way may be one that another client then fails to make. */
static proto_code reserve(call *call, bool durable, world_entry **entry)
{
    /* A drain would count the entry as a world that is left. */
    server *server = server_of(call);
    if (server->cluster && cluster_is_draining(server->cluster)) {
        PROTO_TRY(server->host.cluster->admit(call, durable));
    }
    for (;;) {
        const proto_code code =
            registry_reserve(&server->registry, call->name, entry, &call->error);
        if (code != PROTO_EXISTS) return code;
        PROTO_TRY(worlds_check_new(call, false));
    }
}

static proto_code claim_and_store(call *call, world_entry *entry, bool durable)
{
    server *server = server_of(call);
    if (server->cluster) {
        PROTO_TRY(cluster_claim(server->cluster, entry, durable, call->address, &call->error));
    }
    if (!durable) return PROTO_OK;
    const proto_code code = store_add(server->store, call->context, entry, &call->error);
    if (code != PROTO_OK && server->cluster) cluster_release(server->cluster, entry);
    return code;
}

static proto_code add_world(call *call, carom_world *world, host_terms terms)
{
    world_entry *entry;
    proto_code code = reserve(call, terms.durable, &entry);
    if (code != PROTO_OK) {
        carom_world_destroy(world);
        return code;
    }
    entry->world = world;
    entry->idle_ttl = terms.idle_ttl;
    code = claim_and_store(call, entry, terms.durable);
    if (code != PROTO_OK) registry_remove(&server_of(call)->registry, entry);
    release_world(entry);
    return code;
}

static proto_code drop_entry(server *server, world_entry *entry, proto_error *error)
{
    if (entry->journal) PROTO_TRY(store_remove(server->store, entry, error));
    if (server->cluster) cluster_release(server->cluster, entry);
    registry_remove(&server->registry, entry);
    return PROTO_OK;
}

static proto_code drop_world(call *call)
{
    return drop_entry(server_of(call), call->entry, &call->error);
}

void server_drop_idle(server *server, bool (*touch_awaited)(void *user), void *user)
{
    const uint64_t now = clock_roughly();
    world_list idle;
    if (!registry_list_idle(&server->registry, now, &idle)) return;
    const bool sure = idle.count && touch_awaited(user);
    for (size_t i = 0; sure && i < idle.count && !server->stopping; i++) {
        world_entry *entry = idle.items[i];
        if (!world_entry_try_lock(entry, NULL)) continue;
        proto_error error;
        if (entry->world && world_entry_is_idle(entry, now) &&
            drop_entry(server, entry, &error) == PROTO_OK) {
            log_line(LOG_INFO, "dropped the idle world %s", proto_quote(entry->name).text);
        }
        world_entry_unlock(entry);
    }
    registry_list_free(&server->registry, &idle);
}

/* ---- The call's world ---- */

static host_terms terms_of(const call *call)
{
    const world_entry *entry = call->entry;
    return (host_terms){entry->journal != NULL, entry->idle_ttl};
}

static uint64_t epoch_of(const call *call)
{
    return ((const world_entry *)call->entry)->epoch;
}

static void renew_epoch(call *call)
{
    ((world_entry *)call->entry)->epoch = registry_new_epoch(&server_of(call)->registry);
}

static proto_code check_sound(call *call, void *entry)
{
    return store_check_sound(entry, &call->error);
}

static proto_code check_journal(call *call)
{
    const world_entry *entry = call->entry;
    return entry->journal ? journal_check(entry->journal, &call->error) : PROTO_OK;
}

static proto_code commit_journal(call *call)
{
    const world_entry *entry = call->entry;
    return entry->journal ? journal_commit(entry->journal, &call->error) : PROTO_OK;
}

static void count_overflow(call *call)
{
    server *server = server_of(call);
    server->overflowed_ticks++;
    const uint64_t count = log_limit_pass(&server->overflow_log);
    if (count == 0) return;
    log_line(LOG_WARNING,
             "a tick of %s overflowed %s, and gave no events; overflows since the last such line: "
             "%" PRIu64,
             proto_quote(call->name).text,
             carom_context_limits(call->context).max_work ? "--max-pairs" : "--max-work", count);
}

static void count_op(call *call, const proto_method *method, proto_code code)
{
    const call_extras *extras = call->user;
    if (extras && extras->metrics) {
        metrics_add(&metrics_of(extras->metrics, method)->op_outcomes[code], 1);
    } else {
        metrics_of(&server_of(call)->pool_metrics, method)->op_outcomes[code]++;
    }
}

/* ---- Short memory ---- */

static bool make_room_for_call(call *call, unsigned attempt)
{
    return shedding_make_room(server_of(call),
                              &(shortage){.refusal = memory_last_refusal(),
                                          .attempt = attempt,
                                          .session = call->session,
                                          .held = call->entry,
                                          .is_urgent = call->method->flags & PROTO_URGENT});
}

static bool make_room_for_block(void *server, unsigned attempt)
{
    return shedding_make_room(server,
                              &(shortage){.refusal = memory_last_refusal(), .attempt = attempt});
}

static void use_reserve(const call *call, bool use)
{
    memory_set_mode(MEMORY_READING, use);
    memory_set_mode(MEMORY_URGENT, use && call->method->flags & PROTO_URGENT);
}

/* ---- The server itself ---- */

bool server_init(server *server, const options *options)
{
    *server = (struct server){.options = *options, .started = clock_now()};
    memory_init(&server->memory, options->max_memory);
    server->memory.make_room = make_room_for_block;
    server->memory.user = server;
    metrics_enlist(&server->metrics, &server->pool_metrics);
    if (uv_mutex_init(&server->shedding.mutex) != 0) return false;
    if (tokens_init(&server->tokens, options)) {
        if (registry_init(&server->registry, &server->memory, options->max_worlds)) {
            if (frozen_init(&server->frozen, &server->memory)) return true;
            registry_free(&server->registry);
        }
        tokens_free(&server->tokens);
    }
    uv_mutex_destroy(&server->shedding.mutex);
    return false;
}

void server_free(server *server)
{
    frozen_free(&server->frozen);
    registry_free(&server->registry);
    tokens_free(&server->tokens);
    uv_mutex_destroy(&server->shedding.mutex);
}

static host_report report(host *host)
{
    server *server = (struct server *)host;
    return (host_report){.uptime = (double)(clock_now() - server->started) / SECOND,
                         .memory = memory_used(&server->memory),
                         .connections = server->connections,
                         .worlds = registry_count(&server->registry),
                         .requests = metrics_requests(&server->metrics),
                         .threads = server->options.threads};
}

static access_level check_token(host *host, proto_text token)
{
    return tokens_check(&((server *)host)->tokens, token);
}

void server_set_address(server *server)
{
    const options *options = &server->options;
    char *address = server->address;
    const bool six = strchr(options->bind, ':') && options->bind[0] != '[';
    if (options->advertise) {
        (void)snprintf(address, PROTO_MAX_ADDRESS, "%s", options->advertise);
    } else {
        (void)snprintf(address, PROTO_MAX_ADDRESS, "%s%s%s:%" PRIu64, six ? "[" : "", options->bind,
                       six ? "]" : "", options->port);
    }
    address[proto_utf8_prefix(proto_text_of(address))] = '\0';
}

void server_become_host(server *server)
{
    const options *options = &server->options;
    server->host = (host){.worlds = &server->memory.worlds,
                          .buffers = &server->memory.buffers,
                          .shapes = server->memory.shapes,
                          .node_name = options->node_name,
                          .address = server->address,
                          .simd = options->simd,
                          .max_message = options->max_message,
                          .max_work = options->max_work,
                          .max_pairs = options->max_pairs,
                          .max_memory = options->max_memory,
                          .find = find_world,
                          .add = add_world,
                          .drop = drop_world,
                          .list = list_worlds,
                          .report = report,
                          .terms = terms_of,
                          .epoch = epoch_of,
                          .renew_epoch = renew_epoch,
                          .release = release_world,
                          .before_copy = pass_source_gate,
                          .before_use = server->store ? check_sound : NULL,
                          .before_write = server->store ? check_journal : NULL,
                          .commit = server->store ? commit_journal : NULL,
                          .on_overflow = count_overflow,
                          .on_op = options->http_port == OPTIONS_NO_PORT ? NULL : count_op,
                          .make_room = make_room_for_call,
                          .use_reserve = use_reserve,
                          .set_freeing = memory_set_freeing,
                          .check_token = check_token,
                          .cluster = server->cluster ? &cluster_host : NULL};
}

static outcome refuse_for_memory(call *call, proto_cursor message)
{
    request request;
    if (dispatch_read(call, message, &request) == PROTO_OK) {
        proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory");
    }
    return dispatch_refuse(call, &request);
}

outcome server_answer(server *server, session *session, gate_pass *pass, proto_cursor message,
                      proto_buffer *out)
{
    call call;
    const bool ready = call_init(&call, &server->host);
    call.user = &(call_extras){.pass = pass};
    call.session = session;
    call.out = out;
    memory_set_mode(MEMORY_PATIENT, true);
    const outcome outcome = (ready ? dispatch_message : refuse_for_memory)(&call, message);
    memory_set_mode(MEMORY_PATIENT, false);
    call_free(&call);
    return outcome;
}
