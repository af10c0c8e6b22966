#include "server/worlds/registry.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "server/base/clock.h"

enum { FIRST_BUCKETS = 64 };

bool registry_init(registry *registry, memory *memory, size_t limit)
{
    *registry = (struct registry){.memory = memory, .bucket_count = FIRST_BUCKETS, .limit = limit};
    /* Clients choose the names, so they must not be able to tell which ones collide. */
    if (uv_random(NULL, NULL, &registry->seed, sizeof registry->seed, 0, NULL) != 0) {
        registry->seed = clock_now();
    }
    if (uv_mutex_init(&registry->mutex) != 0) return false;
    registry->buckets = memory_take(&memory->vital, FIRST_BUCKETS * sizeof(world_entry *));
    if (!registry->buckets) uv_mutex_destroy(&registry->mutex);
    return registry->buckets;
}

void registry_free(registry *registry)
{
    for (size_t i = 0; i < registry->bucket_count; i++) {
        for (world_entry *next = registry->buckets[i]; next;) {
            world_entry *freed = next;
            next = freed->next_in_bucket;
            carom_world_destroy(freed->world);
            world_entry_release(freed);
        }
    }
    memory_give(&registry->memory->vital, registry->buckets,
                registry->bucket_count * sizeof(world_entry *));
    uv_mutex_destroy(&registry->mutex);
}

/* The link that points at the name's entry, or the null one where it would go. */
static world_entry **link_to(const registry *registry, proto_text name)
{
    const uint64_t hash = XXH64(name.data, name.size, registry->seed);
    world_entry **link = &registry->buckets[hash & (registry->bucket_count - 1)];
    while (*link && !proto_text_equal((*link)->name, name)) link = &(*link)->next_in_bucket;
    return link;
}

/* Without the memory for it, the chains just get longer. */
static void add_buckets(registry *registry)
{
    const size_t old_count = registry->bucket_count;
    world_entry **old = registry->buckets;
    world_entry **buckets =
        memory_take(&registry->memory->vital, 2 * old_count * sizeof(world_entry *));
    if (!buckets) return;
    registry->buckets = buckets;
    registry->bucket_count = 2 * old_count;
    for (size_t i = 0; i < old_count; i++) {
        for (world_entry *next = old[i]; next;) {
            world_entry *moved = next;
            next = moved->next_in_bucket;
            moved->next_in_bucket = NULL;
            *link_to(registry, moved->name) = moved;
        }
    }
    memory_give(&registry->memory->vital, old, old_count * sizeof(world_entry *));
}

world_entry *registry_find(registry *registry, proto_text name)
{
    uv_mutex_lock(&registry->mutex);
    world_entry *found = *link_to(registry, name);
    if (found) world_entry_retain(found);
    uv_mutex_unlock(&registry->mutex);
    return found;
}

world_entry *registry_acquire(registry *registry, proto_text name)
{
    for (;;) {
        world_entry *found = registry_find(registry, name);
        if (!found) return NULL;
        world_entry_lock(found);
        if (found->world) return found;
        registry_leave(found);
    }
}

void registry_leave(world_entry *entry)
{
    world_entry_unlock(entry);
    world_entry_release(entry);
}

/* Microseconds since 1970 stay below 2^53 for centuries, and differ across restarts and nodes. */
uint64_t registry_new_epoch(registry *registry)
{
    const uint64_t now = clock_read(CLOCK_REALTIME) / 1000;
    uv_mutex_lock(&registry->mutex);
    const uint64_t epoch = now > registry->last_epoch ? now : registry->last_epoch + 1;
    registry->last_epoch = epoch;
    uv_mutex_unlock(&registry->mutex);
    return epoch;
}

static proto_code add(registry *registry, world_entry *entry, proto_error *error)
{
    const proto_text name = entry->name;
    world_entry **link = link_to(registry, name);
    if (*link) {
        return proto_fail(error, PROTO_EXISTS, "the world %s exists", proto_quote(name).text);
    }
    if (registry->count >= registry->limit) {
        return proto_fail(error, PROTO_TOO_LARGE,
                          "there are %zu worlds, all that max-worlds allows", registry->count);
    }
    *link = world_entry_retain(entry);
    if (++registry->count > registry->bucket_count) add_buckets(registry);
    return PROTO_OK;
}

proto_code registry_reserve(registry *registry, proto_text name, world_entry **entry,
                            proto_error *error)
{
    /* Not under the mutex, since making room for it goes through the registry. */
    world_entry *made = world_entry_create(&registry->memory->worlds, name);
    if (!made) return proto_fail(error, PROTO_OUT_OF_MEMORY, "out of memory");
    uv_mutex_lock(&registry->mutex);
    const proto_code code = add(registry, made, error);
    uv_mutex_unlock(&registry->mutex);
    if (code == PROTO_OK) {
        made->epoch = registry_new_epoch(registry);
        *entry = made;
    } else {
        world_entry_release(made);
    }
    return code;
}

void registry_remove(registry *registry, world_entry *entry)
{
    uv_mutex_lock(&registry->mutex);
    *link_to(registry, entry->name) = entry->next_in_bucket;
    registry->count--;
    uv_mutex_unlock(&registry->mutex);
    carom_world_destroy(entry->world);
    entry->world = NULL;
    world_entry_release(entry);
}

size_t registry_count(registry *registry)
{
    uv_mutex_lock(&registry->mutex);
    const size_t count = registry->count;
    uv_mutex_unlock(&registry->mutex);
    return count;
}

typedef bool world_filter(const world_entry *entry, uint64_t now);

/* Every world that `wanted` passes, or all without one. */
static bool collect(registry *registry, world_filter *wanted, uint64_t now, world_list *list)
{
    *list = (world_list){0};
    bool room = true;
    uv_mutex_lock(&registry->mutex);
    for (size_t i = 0; room && i < registry->bucket_count; i++) {
        for (world_entry *entry = registry->buckets[i]; room && entry;
             entry = entry->next_in_bucket) {
            if (!entry->dims || (wanted && !wanted(entry, now))) continue;
            if (!list->items) {
                list->capacity = registry->count;
                list->items =
                    memory_take(&registry->memory->vital, list->capacity * sizeof(world_entry *));
                room = list->items;
            }
            if (room) list->items[list->count++] = world_entry_retain(entry);
        }
    }
    uv_mutex_unlock(&registry->mutex);
    return room;
}

/* A name has no zero byte in it. */
static int compare_names(const void *a, const void *b)
{
    return strcmp((*(world_entry *const *)a)->name.data, (*(world_entry *const *)b)->name.data);
}

bool registry_list(registry *registry, world_list *list)
{
    if (!collect(registry, NULL, 0, list)) return false;
    if (list->count) qsort(list->items, list->count, sizeof(world_entry *), compare_names);
    return true;
}

bool registry_list_idle(registry *registry, uint64_t now, world_list *list)
{
    return collect(registry, world_entry_is_idle, now, list);
}

static bool has_history(const world_entry *entry, uint64_t now)
{
    (void)now;
    return entry->ticks_held > 1;
}

bool registry_list_with_history(registry *registry, world_list *list)
{
    return collect(registry, has_history, 0, list);
}

void registry_list_free(registry *registry, world_list *list)
{
    for (size_t i = 0; i < list->count; i++) world_entry_release(list->items[i]);
    memory_give(&registry->memory->vital, list->items, list->capacity * sizeof(world_entry *));
    *list = (world_list){0};
}
