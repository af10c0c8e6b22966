#include "server/worlds/world_entry.h"

#include <stdlib.h>

#include "server/base/clock.h"
#include "server/base/memory.h"

static size_t size_with_name(proto_text name)
{
    return sizeof(world_entry) + name.size + 1;
}

world_entry *world_entry_create(const carom_allocator *allocator, proto_text name)
{
    world_entry *entry = memory_take(allocator, size_with_name(name));
    if (!entry) return NULL;
    if (uv_mutex_init(&entry->mutex) != 0) {
        memory_give(allocator, entry, size_with_name(name));
        return NULL;
    }
    memcpy(entry->name_bytes, name.data, name.size);
    entry->name = (proto_text){entry->name_bytes, name.size};
    entry->allocator = allocator;
    entry->lock.held = true;
    entry->references = 1;
    world_entry_touch(entry, clock_roughly());
    return entry;
}

world_entry *world_entry_retain(world_entry *entry)
{
    atomic_fetch_add_explicit(&entry->references, 1, memory_order_relaxed);
    return entry;
}

void world_entry_release(world_entry *entry)
{
    if (!entry || atomic_fetch_sub(&entry->references, 1) != 1) return;
    uv_mutex_destroy(&entry->mutex);
    memory_give(entry->allocator, entry, size_with_name(entry->name));
}

static bool take_or_queue(world_entry *entry, world_entry_queue *queue, world_entry_waiter *waiter)
{
    uv_mutex_lock(&entry->mutex);
    const bool taken = !queue->held;
    queue->held = true;
    if (!taken && waiter) {
        waiter->next = NULL;
        *(queue->first ? &queue->last->next : &queue->first) = waiter;
        queue->last = waiter;
    }
    uv_mutex_unlock(&entry->mutex);
    return taken;
}

/* Straight to the first waiter, so that a busy client cannot take it back first. */
static void pass_on(world_entry *entry, world_entry_queue *queue)
{
    uv_mutex_lock(&entry->mutex);
    world_entry_waiter *next = queue->first;
    if (next) queue->first = next->next;
    queue->held = next != NULL;
    uv_mutex_unlock(&entry->mutex);
    if (next) next->granted(next);
}

bool world_entry_try_gate(world_entry *entry, world_entry_waiter *waiter)
{
    return take_or_queue(entry, &entry->gate, waiter);
}

void world_entry_leave_gate(world_entry *entry)
{
    pass_on(entry, &entry->gate);
}

bool world_entry_try_lock(world_entry *entry, world_entry_waiter *waiter)
{
    return take_or_queue(entry, &entry->lock, waiter);
}

typedef struct sleeper {
    world_entry_waiter waiter;
    uv_sem_t awake;
} sleeper;

static void wake_sleeper(world_entry_waiter *waiter)
{
    uv_sem_post(&((sleeper *)waiter)->awake);
}

void world_entry_lock(world_entry *entry)
{
    sleeper sleeper = {.waiter.granted = wake_sleeper};
    if (uv_sem_init(&sleeper.awake, 0) != 0) abort(); /* only a bad initial value can fail */
    if (!world_entry_try_lock(entry, &sleeper.waiter)) uv_sem_wait(&sleeper.awake);
    uv_sem_destroy(&sleeper.awake);
}

void world_entry_publish(world_entry *entry)
{
    const carom_world *world = entry->world;
    const carom_stats stats = world ? carom_world_stats(world) : (carom_stats){0};
    const int dims = world ? carom_world_settings(world)->dims : 0;
    atomic_store_explicit(&entry->bodies, stats.bodies, memory_order_relaxed);
    atomic_store_explicit(&entry->tick, stats.tick, memory_order_relaxed);
    atomic_store_explicit(&entry->memory, stats.memory, memory_order_relaxed);
    const uint64_t held = stats.oldest_tick ? stats.tick - stats.oldest_tick + 1 : 0;
    atomic_store_explicit(&entry->ticks_held, (uint32_t)held, memory_order_relaxed);
    atomic_store_explicit(&entry->history_memory, stats.history_memory, memory_order_relaxed);
    atomic_store_explicit(&entry->durable, entry->journal != NULL, memory_order_relaxed);
    atomic_store_explicit(&entry->dims, dims, memory_order_release);
}

size_t world_entry_trim_history(world_entry *entry, uint32_t keep)
{
    const size_t freed = entry->world ? carom_world_trim_history(entry->world, keep) : 0;
    entry->ticks_to_keep = 0;
    world_entry_publish(entry);
    return freed;
}

void world_entry_unlock(world_entry *entry)
{
    const uint32_t keep = atomic_load_explicit(&entry->ticks_to_keep, memory_order_relaxed);
    if (keep) (void)world_entry_trim_history(entry, keep);
    world_entry_publish(entry);
    pass_on(entry, &entry->lock);
}

bool world_entry_is_idle(const world_entry *entry, uint64_t now)
{
    const uint64_t ttl = entry->idle_ttl;
    return ttl && now > entry->last_used + ttl;
}
