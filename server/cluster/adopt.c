/* The receiving side of a hand-over. A durable world goes through these steps, so that whichever
 * node is killed, and when, etcd tells of each copy on a disk whether it is the real one:
 *
 *   1. this node's copy is marked as a spare
 *   2. it is written to disk
 *   3. one transaction swaps the owner, and moves the mark to the old owner's copy
 *   4. the old owner deletes its copy, and then the mark */
#include <carom/dump.h>

#include "server/cluster/member.h"
#include "server/cluster/records.h"
#include "server/cluster/settle.h"
#include "server/store/store.h"

typedef struct arrival {
    cluster *cluster;
    call *call;
    const adopt_args *args;
    node_id owner;
    hosted *entry;
    term term;
} arrival;

/* Commits `txn` on the condition that the old owner has not taken its offer back. */
static proto_code commit(arrival *arrival, kv_txn *txn, int64_t *revision)
{
    cluster *cluster = arrival->cluster;
    proto_error *error = &arrival->call->error;
    kv_if_revision(txn, term_key(cluster, &arrival->owner), (int64_t)arrival->args->term);
    kv_if_revision(txn, world_key(cluster, arrival->entry->name), (int64_t)arrival->args->claim);
    kv_pair term_pair;
    kv_outcome outcome = {.pairs = &term_pair};
    PROTO_TRY(member_commit(cluster, arrival->term, txn, &outcome, error));
    *revision = outcome.revision;
    if (outcome.held) return PROTO_OK;
    return proto_fail(error, PROTO_UNAVAILABLE, "the world is no longer on offer");
}

static proto_code store_as_spare(arrival *arrival)
{
    cluster *cluster = arrival->cluster;
    call *call = arrival->call;
    kv_txn txn = {0};
    int64_t revision;
    kv_put(&txn, spare_key(cluster, &cluster->id, arrival->entry->name), "", 0);
    PROTO_TRY(commit(arrival, &txn, &revision));
    return store_add(call->server->store, call->context, arrival->entry, &call->error);
}

static proto_code swap_owner(arrival *arrival)
{
    cluster *cluster = arrival->cluster;
    hosted *entry = arrival->entry;
    const bool durable = entry->journal != NULL;
    kv_txn txn = {0};
    owner_put(cluster, &txn, arrival->term, entry->name, durable);
    if (durable) {
        kv_delete(&txn, spare_key(cluster, &cluster->id, entry->name));
        kv_put(&txn, spare_key(cluster, &arrival->owner, entry->name), "", 0);
    }
    int64_t revision;
    if (commit(arrival, &txn, &revision) == PROTO_OK) {
        settle_as_owner(entry, arrival->term, revision);
        return PROTO_OK;
    }
    settle_transit(cluster, entry, arrival->term);
    return entry->lease ? PROTO_OK : PROTO_UNAVAILABLE;
}

/* The name may be held for a moment by a `create` that is about to be sent elsewhere, or by this
 * node's own copy, if the world has only just left. */
static proto_code reserve(call *call, hosted **entry)
{
    enum { TRIES = 200, PAUSE_MS = 2 };
    for (int tries = 0; tries < TRIES; tries++) {
        const proto_code code =
            registry_reserve(&call->server->registry, call->name, entry, &call->error);
        if (code != PROTO_EXISTS) return code;
        uv_sleep(PAUSE_MS);
    }
    return proto_fail(&call->error, PROTO_UNAVAILABLE,
                      "this node still holds a world of that name");
}

static proto_code prepare(arrival *arrival, proto_text dump)
{
    call *call = arrival->call;
    server *server = call->server;
    hosted *entry = arrival->entry;
    /* Only now that the name is reserved is a drain sure to wait for this world. */
    if (arrival->cluster->draining) {
        return proto_fail(&call->error, PROTO_UNAVAILABLE, "this node is draining");
    }
    PROTO_TRY(call_status(call, carom_world_restore(call->context, dump.data, dump.size,
                                                    server->options.simd, &server->memory.worlds,
                                                    &entry->world)));
    entry->epoch = arrival->args->epoch;
    entry->idle_ttl = arrival->args->idle_ms * MILLISECOND;
    PROTO_TRY(member_term(arrival->cluster, &arrival->term, &call->error));
    return arrival->args->piece.durable ? store_as_spare(arrival) : PROTO_OK;
}

static proto_code check_offer(call *call, const adopt_args *args)
{
    const char *fault = NULL;
    if (args->owner.size != NODE_ID_DIGITS || !proto_is_world_name(args->owner)) {
        fault = "owner is no node's id";
    } else if (args->idle_ms > UINT64_MAX / 2 / MILLISECOND) {
        fault = "idle_ms is too long";
    } else if (args->piece.durable && (args->idle_ms || !call->server->store)) {
        fault = "durable needs --data-dir, and no idle_ms";
    }
    return fault ? proto_fail(&call->error, PROTO_BAD_ARGS, "%s", fault) : PROTO_OK;
}

proto_code cluster_adopt(cluster *cluster, call *call, const adopt_args *args, proto_text dump)
{
    PROTO_TRY(check_offer(call, args));
    arrival arrival = {cluster, call, args, .entry = NULL};
    memcpy(arrival.owner.text, args->owner.data, NODE_ID_DIGITS);
    PROTO_TRY(reserve(call, &arrival.entry));

    proto_code code = prepare(&arrival, dump);
    if (code == PROTO_OK) {
        code = swap_owner(&arrival);
    } else {
        registry_remove(&call->server->registry, arrival.entry);
        if (args->piece.durable) settle_later(cluster, call->name);
    }
    hosted_touch(arrival.entry, clock_roughly());
    registry_leave(arrival.entry);
    return code;
}
