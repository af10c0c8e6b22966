#include "server/cluster/settle.h"

#include <stdlib.h>

#include "server/base/log.h"
#include "server/cluster/folder.h"
#include "server/cluster/member.h"
#include "server/cluster/records.h"
#include "server/store/store.h"

/* Worlds to a transaction. Each takes two of its 128 operations. */
enum { BATCH = 32 };

enum { OWNER_PAIR, SPARE_PAIR, WORLD_PAIRS };

static void get_keys_of(cluster *cluster, kv_txn *txn, proto_text name)
{
    kv_get(txn, world_key(cluster, name));
    kv_get(txn, spare_key(cluster, &cluster->id, name));
}

/* ---- Worlds that this node holds ---- */

static void put_in_doubt(cluster *cluster, world_entry *entry)
{
    entry->lease = 0;
    entry->in_transit = true;
    cluster->unsettled = true;
}

static void retry_disk_later(cluster *cluster, world_entry *entry)
{
    cluster->disk_rests_until = clock_now() + 5 * SECOND;
    put_in_doubt(cluster, entry);
}

void settle_as_spare(cluster *cluster, world_entry *entry)
{
    proto_error error;
    const bool durable = entry->journal != NULL;
    if (durable && store_remove(cluster->local.store, entry, &error)) {
        log_line(LOG_ERROR, "cannot delete the spare copy of world %s: %s",
                 proto_quote(entry->name).text, error.message);
        retry_disk_later(cluster, entry);
        return;
    }
    registry_remove(cluster->local.registry, entry);
    if (durable) settle_later(cluster, entry->name);
}

static bool may_take_up(cluster *cluster, const world_entry *entry,
                        const kv_pair pairs[WORLD_PAIRS])
{
    if (entry->journal && pairs[SPARE_PAIR].revision) return false;
    if (pairs[OWNER_PAIR].revision) return owner_is_self(cluster, &pairs[OWNER_PAIR]);
    /* With no spare key to tell, the other side may have served it and then dropped it. */
    return entry->journal || !entry->in_transit;
}

static void give_up(cluster *cluster, world_entry *entry, const kv_pair pairs[WORLD_PAIRS])
{
    if (entry->journal && clock_now() < cluster->disk_rests_until) return;

    /* Two worlds of one name, as after etcd has lost its data. Nothing else holds this one. */
    const bool sound = store_check_sound(entry, &(proto_error){0}) == PROTO_OK;
    if (entry->journal && sound && !pairs[SPARE_PAIR].revision) {
        if (!folder_set_aside(&cluster->local, entry)) {
            retry_disk_later(cluster, entry);
            return;
        }
    } else {
        log_line(entry->in_transit || entry->journal ? LOG_INFO : LOG_WARNING,
                 "dropping this node's copy of world %s, which it no longer owns",
                 proto_quote(entry->name).text);
    }
    settle_as_spare(cluster, entry);
}

/* The worlds are locked. False unless each is now served or gone. */
static bool settle(cluster *cluster, world_entry **worlds, size_t count)
{
    term term;
    proto_error error;
    if (member_term(cluster, &term, &error)) return false;

    kv_txn txn = {0};
    kv_pair pairs[BATCH * WORLD_PAIRS];
    kv_outcome outcome = {.pairs = pairs};
    for (size_t i = 0; i < count; i++) get_keys_of(cluster, &txn, worlds[i]->name);
    if (member_run(cluster, &txn, &outcome, &error)) return false;

    world_entry *kept[BATCH];
    size_t kept_count = 0;
    bool all_gone = true;
    for (size_t i = 0; i < count; i++) {
        world_entry *world = worlds[i];
        const kv_pair *found = &pairs[i * WORLD_PAIRS];
        if (may_take_up(cluster, world, found)) {
            kv_if_revision(&txn, world_key(cluster, world->name), found[OWNER_PAIR].revision);
            owner_put(cluster, &txn, term, world->name, world->journal != NULL);
            kept[kept_count++] = world;
        } else {
            give_up(cluster, world, found);
            all_gone &= !world->world;
        }
    }
    if (kept_count == 0) return all_gone;
    if (member_commit(cluster, term, &txn, &outcome, &error) || !outcome.held) return false;
    for (size_t i = 0; i < kept_count; i++) settle_as_owner(kept[i], term, outcome.revision);
    return all_gone;
}

void settle_transit(cluster *cluster, world_entry *entry, term term)
{
    member_give_up(cluster, term);
    put_in_doubt(cluster, entry);
    (void)settle(cluster, &entry, 1);
}

/* Passes over a world that is busy, rather than wait with others locked. */
static bool settle_worlds(cluster *cluster)
{
    registry *registry = cluster->local.registry;
    world_list list;
    if (!registry_list(registry, &list)) return false;

    /* One that is being made is not listed, and may have been claimed on the old lease. */
    bool done = list.count == registry_count(registry);
    for (size_t next = 0; next < list.count && !cluster->closing;) {
        world_entry *batch[BATCH];
        size_t count = 0;
        for (; next < list.count && count < BATCH; next++) {
            world_entry *world = list.items[next];
            if (world->lease == cluster->lease) continue;
            if (!world_entry_try_lock(world, NULL)) {
                done = false;
            } else if (world->world && world->lease != cluster->lease) {
                batch[count++] = world;
            } else {
                world_entry_unlock(world);
            }
        }
        if (count && !settle(cluster, batch, count)) done = false;
        for (size_t i = 0; i < count; i++) world_entry_unlock(batch[i]);
    }
    registry_list_free(registry, &list);
    return done;
}

/* ---- Keys of worlds that it does not ---- */

typedef struct leftover {
    struct leftover *next;
    int waits; /* for the name to leave the registry */
    char name[PROTO_MAX_WORLD_NAME + 1];
} leftover;

static void push_leftover(cluster *cluster, leftover *item)
{
    uv_mutex_lock(&cluster->mutex);
    item->next = cluster->leftovers;
    cluster->leftovers = item;
    uv_mutex_unlock(&cluster->mutex);
}

/* One that is missed harms nothing: the first request for the name clears it, or the next start. */
void settle_later(cluster *cluster, proto_text name)
{
    leftover *item = calloc(1, sizeof *item);
    if (!item) return;
    snprintf(item->name, sizeof item->name, "%.*s", (int)name.size, name.data);
    push_leftover(cluster, item);
}

bool settle_is_held(cluster *cluster, proto_text name)
{
    world_entry *held = registry_find(cluster->local.registry, name);
    if (held) world_entry_release(held);
    return held != NULL;
}

proto_code settle_delete(cluster *cluster, kv_key key, const kv_pair *pair, proto_error *error)
{
    kv_txn txn = {0};
    kv_outcome outcome = {0};
    kv_if_revision(&txn, key, pair->revision);
    kv_delete(&txn, key);
    PROTO_TRY(member_run(cluster, &txn, &outcome, error));
    if (outcome.held) return PROTO_OK;
    return proto_fail(error, PROTO_UNAVAILABLE, "the world's key in etcd has just changed");
}

/* Returns whether it is dealt with. */
static bool clear_leftover(cluster *cluster, leftover *item)
{
    enum { MAX_WAITS = 20 }; /* after which the name is in use again */
    const proto_text name = proto_text_of(item->name);
    if (settle_is_held(cluster, name)) return ++item->waits > MAX_WAITS;

    term term;
    proto_error error;
    if (member_term(cluster, &term, &error)) return false;
    kv_txn txn = {0};
    kv_pair pairs[WORLD_PAIRS];
    kv_outcome outcome = {.pairs = pairs};
    get_keys_of(cluster, &txn, name);
    if (member_run(cluster, &txn, &outcome, &error) || settle_is_held(cluster, name)) return false;

    if (owner_is_self(cluster, &pairs[OWNER_PAIR]) &&
        settle_delete(cluster, world_key(cluster, name), &pairs[OWNER_PAIR], &error)) {
        return false;
    }
    const kv_key spare = spare_key(cluster, &cluster->id, name);
    return !pairs[SPARE_PAIR].revision ||
           !settle_delete(cluster, spare, &pairs[SPARE_PAIR], &error);
}

static void clear_leftovers(cluster *cluster)
{
    enum { MAX_TRIED = 64 }; /* so that a world waiting to be served is not kept long */
    uv_mutex_lock(&cluster->mutex);
    leftover *next = cluster->leftovers;
    cluster->leftovers = NULL;
    uv_mutex_unlock(&cluster->mutex);
    for (size_t tried = 0; next; tried++) {
        leftover *item = next;
        next = item->next;
        if (tried < MAX_TRIED && clear_leftover(cluster, item)) {
            free(item);
        } else {
            push_leftover(cluster, item);
        }
    }
}

static bool note_spare(void *user, const char *name, const kv_pair *pair)
{
    (void)pair;
    cluster *cluster = user;
    if (!settle_is_held(cluster, proto_text_of(name))) settle_later(cluster, proto_text_of(name));
    return !cluster->closing;
}

static bool note_owned(void *user, const char *name, const kv_pair *pair)
{
    cluster *cluster = user;
    return owner_is_self(cluster, pair) ? note_spare(user, name, pair) : !cluster->closing;
}

/* Finds what an earlier run left, having been killed between its disk and etcd. */
static bool survey(cluster *cluster)
{
    const proto_text all = PROTO_TEXT("");
    etcd_failure failure;
    return kv_list(cluster->etcd, spare_key(cluster, &cluster->id, all), note_spare, cluster,
                   &failure) &&
           kv_list(cluster->etcd, world_key(cluster, all), note_owned, cluster, &failure);
}

void settle_held(cluster *cluster)
{
    if (atomic_exchange(&cluster->unsettled, false) && !settle_worlds(cluster)) {
        cluster->unsettled = true;
    }
}

void settle_all(cluster *cluster)
{
    proto_error error;
    if (member_require(cluster, &error)) return;
    settle_held(cluster);
    if (!cluster->surveyed) cluster->surveyed = !cluster->local.store || survey(cluster);
    clear_leftovers(cluster);
}

void settle_finish(cluster *cluster)
{
    const uint64_t deadline = clock_now() + 2 * SECOND;
    while (cluster->leftovers) {
        leftover *item = cluster->leftovers;
        cluster->leftovers = item->next;
        if (clock_now() < deadline) (void)clear_leftover(cluster, item);
        free(item);
    }
}
