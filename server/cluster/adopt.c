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

typedef struct adoption {
    cluster *cluster;
    carom_context *context;
    proto_error *error;
    const adopt_args *args;
    node_id owner;
    world_entry *entry;
    term term;
} adoption;

/* Commits `txn` on the condition that the old owner has not taken its offer back. */
static proto_code commit(adoption *adoption, kv_txn *txn, int64_t *revision)
{
    cluster *cluster = adoption->cluster;
    proto_error *error = adoption->error;
    kv_if_revision(txn, term_key(cluster, &adoption->owner), (int64_t)adoption->args->term);
    kv_if_revision(txn, world_key(cluster, adoption->entry->name), (int64_t)adoption->args->claim);
    kv_pair term_pair;
    kv_outcome outcome = {.pairs = &term_pair};
    PROTO_TRY(member_commit(cluster, adoption->term, txn, &outcome, error));
    *revision = outcome.revision;
    if (outcome.held) return PROTO_OK;
    return proto_fail(error, PROTO_UNAVAILABLE, "the world is no longer on offer");
}

static proto_code store_as_spare(adoption *adoption)
{
    cluster *cluster = adoption->cluster;
    kv_txn txn = {0};
    int64_t revision;
    kv_put(&txn, spare_key(cluster, &cluster->id, adoption->entry->name), "", 0);
    PROTO_TRY(commit(adoption, &txn, &revision));
    return store_add(cluster->local.store, adoption->context, adoption->entry, adoption->error);
}

static proto_code swap_owner(adoption *adoption)
{
    cluster *cluster = adoption->cluster;
    world_entry *entry = adoption->entry;
    const bool durable = entry->journal != NULL;
    kv_txn txn = {0};
    owner_put(cluster, &txn, adoption->term, entry->name, durable);
    if (durable) {
        kv_delete(&txn, spare_key(cluster, &cluster->id, entry->name));
        kv_put(&txn, spare_key(cluster, &adoption->owner, entry->name), "", 0);
    }
    int64_t revision;
    if (commit(adoption, &txn, &revision) == PROTO_OK) {
        settle_as_owner(entry, adoption->term, revision);
        return PROTO_OK;
    }
    settle_transit(cluster, entry, adoption->term);
    return entry->lease ? PROTO_OK : PROTO_UNAVAILABLE;
}

/* The name may be held for a moment by a `create` that is about to be sent elsewhere, or by this
 * node's own copy, if the world has only just left. */
static proto_code reserve(cluster *cluster, proto_text name, world_entry **entry,
                          proto_error *error)
{
    enum { TRIES = 200, PAUSE_MS = 2 };
    for (int tries = 0; tries < TRIES; tries++) {
        const proto_code code = registry_reserve(cluster->local.registry, name, entry, error);
        if (code != PROTO_EXISTS) return code;
        uv_sleep(PAUSE_MS);
    }
    return proto_fail(error, PROTO_UNAVAILABLE, "this node still holds a world of that name");
}

static proto_code prepare(adoption *adoption, proto_text dump)
{
    const local_node *local = &adoption->cluster->local;
    proto_error *error = adoption->error;
    world_entry *entry = adoption->entry;
    /* Only now that the name is reserved is a drain sure to wait for this world. */
    if (adoption->cluster->draining) {
        return proto_fail(error, PROTO_UNAVAILABLE, "this node is draining");
    }
    const carom_status status =
        carom_world_restore(adoption->context, dump.data, dump.size, local->options->simd,
                            &local->memory->worlds, &entry->world);
    PROTO_TRY(core_outcome(adoption->context, status, error));
    entry->epoch = adoption->args->epoch;
    entry->idle_ttl = adoption->args->idle_ms * MILLISECOND;
    PROTO_TRY(member_term(adoption->cluster, &adoption->term, error));
    return adoption->args->piece.durable ? store_as_spare(adoption) : PROTO_OK;
}

static proto_code check_offer(const cluster *cluster, const adopt_args *args, proto_error *error)
{
    const char *fault = NULL;
    if (args->owner.size != NODE_ID_DIGITS || !proto_is_world_name(args->owner)) {
        fault = "owner is no node's id";
    } else if (args->idle_ms > UINT64_MAX / 2 / MILLISECOND) {
        fault = "idle_ms is too long";
    } else if (args->piece.durable && (args->idle_ms || !cluster->local.store)) {
        fault = "durable needs --data-dir, and no idle_ms";
    }
    return fault ? proto_fail(error, PROTO_BAD_ARGS, "%s", fault) : PROTO_OK;
}

proto_code cluster_adopt(cluster *cluster, carom_context *context, proto_text name,
                         const adopt_args *args, proto_text dump, proto_error *error)
{
    PROTO_TRY(check_offer(cluster, args, error));
    adoption adoption = {cluster, context, error, args, .entry = NULL};
    memcpy(adoption.owner.text, args->owner.data, NODE_ID_DIGITS);
    PROTO_TRY(reserve(cluster, name, &adoption.entry, error));

    proto_code code = prepare(&adoption, dump);
    if (code == PROTO_OK) {
        code = swap_owner(&adoption);
    } else {
        registry_remove(cluster->local.registry, adoption.entry);
        if (args->piece.durable) settle_later(cluster, name);
    }
    world_entry_touch(adoption.entry, clock_roughly());
    registry_leave(adoption.entry);
    return code;
}
