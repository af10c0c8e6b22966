/* A host of many small worlds finds each one out of the cache. Its searches would then wait for one
 * line after another, where the whole world can be on its way at once. */
#ifndef CAROM_WORLD_WARM_H
#define CAROM_WORLD_WARM_H

#include "base/context.h"
#include "world/world.h"

/* Beyond this, a few movers read too little of a world. */
enum { MOST_WARMED_SLOTS = 256, WARMED_LINE = 64, MOST_WARMED_BYTES = 16384 };

SPECIALISED void warm_bytes(const void *start, size_t size)
{
    if (!start || size > MOST_WARMED_BYTES) return;
    for (size_t at = 0; at < size; at += WARMED_LINE) {
        __builtin_prefetch((const char *)start + at, 0, 2);
    }
}

SPECIALISED void warm_pool(const pool *pool)
{
    warm_bytes(pool->blocks.data, pool->used * block_size(pool->dims));
}

/* Does nothing if the context's last call of this was for the same world. */
SPECIALISED void world_warm(carom_context *context, const carom_world *world)
{
    if (context->warmed == (uintptr_t)world) return;
    context->warmed = (uintptr_t)world;
    const size_t slots = world->slot_count;
    if (slots > MOST_WARMED_SLOTS) return;
    warm_bytes(world, sizeof *world);
    warm_bytes(world->ids.entries.data, (world->ids.mask + (size_t)1) * sizeof(uint32_t));
    warm_bytes(world->cores.data, slots * sizeof(body_core));
    warm_bytes(world->forms.data, slots * sizeof(body_form));
    warm_bytes(world->marks.data, slots);
    warm_pool(&world->index.tree.pool);
    warm_pool(&world->index.grid.pool);
    warm_bytes(world->index.grid.pool.places.data, world->index.grid.pool.places.capacity);
}

#endif
