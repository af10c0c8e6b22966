/* Memory that lasts for one request: aligned copies of its columns, and its bodies. Once it has
 * seen a request, one of the same size allocates nothing. */
#ifndef CAROM_PROTO_ARENA_H
#define CAROM_PROTO_ARENA_H

#include <carom/base.h>

/* All zero, but for the allocator, is an empty one. */
typedef struct proto_arena {
    carom_allocator allocator;
    struct proto_chunk *chunks; /* the newest first */
    size_t used;                /* of the newest */
    size_t wanted;              /* what one chunk must hold to replace several */
} proto_arena;

/* Aligned for any type. NULL when out of memory. */
void *proto_arena_take(proto_arena *arena, size_t size);

void proto_arena_rewind(proto_arena *arena);

/* Gives up all that was taken. */
static inline void proto_arena_reset(proto_arena *arena)
{
    if (arena->used) proto_arena_rewind(arena);
}

/* Frees an arena that was reset, if it holds more than `keep_bytes`. */
void proto_arena_trim(proto_arena *arena, size_t keep_bytes);

void proto_arena_free(proto_arena *arena);

#endif
