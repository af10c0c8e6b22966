#include "server/hosted.h"

#include <stdlib.h>

#include "server/clock.h"
#include "server/memory.h"

static size_t size_with_name(proto_text name)
{
    return sizeof(hosted) + name.size + 1;
}

hosted *hosted_create(const carom_allocator *allocator, proto_text name)
{
    hosted *hosted = memory_take(allocator, size_with_name(name));
    if (!hosted) return NULL;
    if (uv_mutex_init(&hosted->mutex) != 0) {
        memory_give(allocator, hosted, size_with_name(name));
        return NULL;
    }
    memcpy(hosted->name_bytes, name.data, name.size);
    hosted->name = (proto_text){hosted->name_bytes, name.size};
    hosted->allocator = allocator;
    hosted->lock.held = true;
    hosted->references = 1;
    hosted_touch(hosted, clock_roughly());
    return hosted;
}

hosted *hosted_retain(hosted *hosted)
{
    atomic_fetch_add_explicit(&hosted->references, 1, memory_order_relaxed);
    return hosted;
}

void hosted_release(hosted *hosted)
{
    if (!hosted || atomic_fetch_sub(&hosted->references, 1) != 1) return;
    uv_mutex_destroy(&hosted->mutex);
    memory_give(hosted->allocator, hosted, size_with_name(hosted->name));
}

static bool take_or_queue(hosted *hosted, hosted_queue *queue, hosted_waiter *waiter)
{
    uv_mutex_lock(&hosted->mutex);
    const bool taken = !queue->held;
    queue->held = true;
    if (!taken && waiter) {
        waiter->next = NULL;
        *(queue->first ? &queue->last->next : &queue->first) = waiter;
        queue->last = waiter;
    }
    uv_mutex_unlock(&hosted->mutex);
    return taken;
}

/* Straight to the first waiter, so that a busy client cannot take it back first. */
static void pass_on(hosted *hosted, hosted_queue *queue)
{
    uv_mutex_lock(&hosted->mutex);
    hosted_waiter *next = queue->first;
    if (next) queue->first = next->next;
    queue->held = next != NULL;
    uv_mutex_unlock(&hosted->mutex);
    if (next) next->granted(next);
}

bool hosted_try_gate(hosted *hosted, hosted_waiter *waiter)
{
    return take_or_queue(hosted, &hosted->gate, waiter);
}

void hosted_leave_gate(hosted *hosted)
{
    pass_on(hosted, &hosted->gate);
}

bool hosted_try_lock(hosted *hosted, hosted_waiter *waiter)
{
    return take_or_queue(hosted, &hosted->lock, waiter);
}

typedef struct sleeper {
    hosted_waiter waiter;
    uv_sem_t awake;
} sleeper;

static void wake_sleeper(hosted_waiter *waiter)
{
    uv_sem_post(&((sleeper *)waiter)->awake);
}

void hosted_lock(hosted *hosted)
{
    sleeper sleeper = {.waiter.granted = wake_sleeper};
    if (uv_sem_init(&sleeper.awake, 0) != 0) abort(); /* only a bad initial value can fail */
    if (!hosted_try_lock(hosted, &sleeper.waiter)) uv_sem_wait(&sleeper.awake);
    uv_sem_destroy(&sleeper.awake);
}

static void publish(hosted *hosted)
{
    const carom_world *world = hosted->world;
    const carom_stats stats = world ? carom_world_stats(world) : (carom_stats){0};
    const int dims = world ? carom_world_settings(world)->dims : 0;
    atomic_store_explicit(&hosted->bodies, stats.bodies, memory_order_relaxed);
    atomic_store_explicit(&hosted->tick, stats.tick, memory_order_relaxed);
    atomic_store_explicit(&hosted->memory, stats.memory, memory_order_relaxed);
    atomic_store_explicit(&hosted->durable, hosted->journal != NULL, memory_order_relaxed);
    atomic_store_explicit(&hosted->dims, dims, memory_order_release);
}

void hosted_unlock(hosted *hosted)
{
    publish(hosted);
    pass_on(hosted, &hosted->lock);
}

bool hosted_is_idle(const hosted *hosted, uint64_t now)
{
    const uint64_t ttl = hosted->idle_ttl;
    return ttl && now > hosted->last_used + ttl;
}
