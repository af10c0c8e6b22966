#include "proto/wire/arena.h"

enum { ALIGNMENT = _Alignof(max_align_t), SMALLEST_CHUNK = 16 << 10 };

typedef struct proto_chunk {
    struct proto_chunk *older;
    size_t capacity;
    size_t taken_before; /* from the older ones */
    _Alignas(ALIGNMENT) char bytes[];
} chunk;

static bool add_chunk(proto_arena *arena, size_t size)
{
    chunk *older = arena->chunks;
    const size_t taken = older ? older->taken_before + arena->used : 0;
    size_t capacity = older ? taken : arena->wanted;
    if (capacity < size) capacity = size;
    capacity += capacity / 8 + SMALLEST_CHUNK;

    chunk *added =
        arena->allocator.resize(arena->allocator.user, NULL, 0, sizeof *added + capacity);
    arena->wanted = 0;
    if (!added) return false;
    *added = (chunk){.older = older, .capacity = capacity, .taken_before = taken};
    arena->chunks = added;
    arena->used = 0;
    return true;
}

void *proto_arena_take(proto_arena *arena, size_t size)
{
    size = (size + ALIGNMENT) & ~(size_t)(ALIGNMENT - 1);
    const bool fits = arena->chunks && size <= arena->chunks->capacity - arena->used;
    if (!fits && !add_chunk(arena, size)) return NULL;
    void *taken = arena->chunks->bytes + arena->used;
    arena->used += size;
    return taken;
}

void proto_arena_rewind(proto_arena *arena)
{
    if (arena->chunks->older) {
        const size_t taken = arena->chunks->taken_before + arena->used;
        proto_arena_free(arena);
        arena->wanted = taken;
    }
    arena->used = 0;
}

void proto_arena_trim(proto_arena *arena, size_t keep_bytes)
{
    const size_t held = arena->chunks ? arena->chunks->capacity : arena->wanted;
    if (held > keep_bytes) proto_arena_free(arena);
}

void proto_arena_free(proto_arena *arena)
{
    for (chunk *next = arena->chunks; next;) {
        chunk *freed = next;
        next = freed->older;
        arena->allocator.resize(arena->allocator.user, freed, sizeof *freed + freed->capacity, 0);
    }
    *arena = (proto_arena){.allocator = arena->allocator};
}
