/* C11 has no lock that every platform provides, so each shard has a spin lock. It is held only to
 * follow and change links: never to hash, compare, build or allocate. */
#include "shape/shape_store.h"

#include <carom/world.h>

enum { SHARD_BITS = 6, SHARD_COUNT = 1 << SHARD_BITS, FEW_SHAPES = 4 };

/* A chained hash table. Longer chains are all that comes of having no memory to grow it. */
typedef struct shard {
    atomic_bool locked;
    size_t count;
    uint64_t serial; /* of the last shape listed */
    size_t bucket_count;
    shape **buckets;
    shape *only_bucket; /* `buckets` points here while it has few shapes */
} shard;

struct carom_shape_store {
    carom_allocator allocator;
    hash_key secret;
    shard shards[SHARD_COUNT];
};

carom_shape_store *carom_shape_store_create(const carom_allocator *allocator)
{
    heap heap = heap_make(allocator);
    carom_shape_store *store = heap_alloc(&heap, sizeof *store);
    if (!store) return NULL;
    store->allocator = heap.allocator;
    store->secret = hash_key_for(store);
    for (shard *shard = store->shards; shard < store->shards + SHARD_COUNT; shard++) {
        *shard = (struct shard){.bucket_count = 1, .buckets = &shard->only_bucket};
    }
    return store;
}

static void free_buckets(const carom_shape_store *store, shape **buckets, size_t count)
{
    heap heap = heap_make(&store->allocator);
    if (count > 1) heap_free(&heap, (void *)buckets, count * sizeof(shape *));
}

/* With its worlds gone it is empty, and an empty shard has no array. */
void carom_shape_store_destroy(carom_shape_store *store)
{
    if (!store) return;
    heap heap = heap_make(&store->allocator);
    heap_free(&heap, store, sizeof *store);
}

const carom_allocator *shape_store_allocator(const carom_shape_store *store)
{
    return &store->allocator;
}

hash_key shape_store_secret(const carom_shape_store *store)
{
    return store->secret;
}

static shard *shard_of(carom_shape_store *store, uint64_t hash)
{
    return &store->shards[hash >> (64 - SHARD_BITS)];
}

static void lock(shard *shard)
{
    while (atomic_exchange_explicit(&shard->locked, true, memory_order_acquire)) {
        while (atomic_load_explicit(&shard->locked, memory_order_relaxed)) continue;
    }
}

static void unlock(shard *shard)
{
    atomic_store_explicit(&shard->locked, false, memory_order_release);
}

static shape **bucket_of(const shard *shard, uint64_t hash)
{
    return &shard->buckets[hash & (shard->bucket_count - 1)];
}

static void link_shape(const shard *shard, shape *shape)
{
    struct shape **bucket = bucket_of(shard, shape->hash);
    shape->next = *bucket;
    *bucket = shape;
}

static size_t fitting_bucket_count(const shard *shard)
{
    if (shard->count == 0) return 1;
    if (shard->count > FEW_SHAPES && shard->count > shard->bucket_count) {
        return shard->bucket_count * 4;
    }
    return shard->count < shard->bucket_count / 16 ? shard->bucket_count / 4 : shard->bucket_count;
}

static void rehash(shard *shard, shape **buckets, size_t count)
{
    shape **old = shard->buckets;
    const size_t old_count = shard->bucket_count;
    for (size_t i = 0; i < count; i++) buckets[i] = NULL;
    shard->buckets = buckets;
    shard->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (shape *moved = old[i], *next; moved; moved = next) {
            next = moved->next;
            link_shape(shard, moved);
        }
    }
}

/* Unlocks a shard whose count has changed, and resizes it if that is due. */
static void unlock_and_fit(const carom_shape_store *store, shard *shard)
{
    size_t count = fitting_bucket_count(shard);
    if (count == shard->bucket_count) {
        unlock(shard);
        return;
    }
    shape **buckets = &shard->only_bucket;
    if (count > 1) {
        unlock(shard);
        heap heap = heap_make(&store->allocator);
        buckets = (shape **)heap_alloc(&heap, count * sizeof(shape *));
        if (!buckets) return;
        lock(shard);
    }
    shape **spare = buckets;
    size_t spare_count = count;
    if (count == fitting_bucket_count(shard)) {
        spare = shard->buckets;
        spare_count = shard->bucket_count;
        rehash(shard, buckets, count);
    }
    unlock(shard);
    free_buckets(store, spare, spare_count);
}

/* A shape with no references is on its way out, and must not come back. */
static bool retain_if_alive(shape *shape)
{
    unsigned count = atomic_load_explicit(&shape->references, memory_order_relaxed);
    while (count && !atomic_compare_exchange_weak(&shape->references, &count, count + 1)) continue;
    return count != 0;
}

/* A reference to the first shape with this hash that was listed after `*seen`, which moves on. */
static shape *next_candidate(const shard *shard, uint64_t hash, uint64_t *seen)
{
    for (;;) {
        shape *first = NULL;
        for (shape *listed = *bucket_of(shard, hash); listed; listed = listed->next) {
            if (listed->hash != hash || listed->serial <= *seen) continue;
            if (!first || listed->serial < first->serial) first = listed;
        }
        if (!first) return NULL;
        *seen = first->serial;
        if (retain_if_alive(first)) return first;
    }
}

/* Candidates are compared with the lock open. One that is listed meanwhile has a later serial, so
 * it is compared too before `offered` goes in. */
shape *shape_store_find(carom_shape_store *store, const shape_key *key, shape *offered)
{
    shard *shard = shard_of(store, key->hash);
    uint64_t seen = 0;
    lock(shard);
    for (shape *candidate; (candidate = next_candidate(shard, key->hash, &seen));) {
        unlock(shard);
        if (shape_matches(candidate, key)) return candidate;
        shape_release(candidate);
        lock(shard);
    }
    if (!offered) {
        unlock(shard);
        return NULL;
    }
    offered->store = store;
    offered->serial = ++shard->serial;
    link_shape(shard, offered);
    shard->count++;
    unlock_and_fit(store, shard);
    return NULL;
}

void shape_store_remove(shape *shape)
{
    shard *shard = shard_of(shape->store, shape->hash);
    lock(shard);
    struct shape **link = bucket_of(shard, shape->hash);
    while (*link != shape) link = &(*link)->next;
    *link = shape->next;
    shard->count--;
    unlock_and_fit(shape->store, shard);
}
