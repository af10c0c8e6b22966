#include "server/base/memory.h"

#include <stdlib.h>
#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    SMALL_BUFFER = 4 << 10,   /* each connection has few, so these are bounded without a limit */
    MAX_RESERVE = 256 << 20,  /* of the limit, kept from worlds for buffers */
    MAPPED_BLOCK = 256 << 10, /* from this size a block has pages of its own */
    KEPT_FREE_HEAP = 4 << 20,
};

static _Thread_local bool is_freeing;

void memory_set_freeing(bool freeing)
{
    is_freeing = freeing;
}

/* Growth is counted before it is asked for, so that threads cannot pass the limit together. */
static void *resize_within(memory *memory, size_t limit, void *block, size_t old_size,
                           size_t new_size)
{
    if (!block) old_size = 0;
    if (new_size == 0) {
        free(block);
        atomic_fetch_sub(&memory->used, old_size);
        return NULL;
    }
    if (new_size <= old_size) {
        void *shrunk = realloc(block, new_size);
        if (shrunk) atomic_fetch_sub(&memory->used, old_size - new_size);
        return shrunk;
    }
    const size_t growth = new_size - old_size;
    if (growth > SIZE_MAX / 4) return NULL;
    const size_t total = atomic_fetch_add(&memory->used, growth) + growth;
    void *grown = total <= limit || is_freeing ? realloc(block, new_size) : NULL;
    if (!grown) atomic_fetch_sub(&memory->used, growth);
    return grown;
}

static void *resize_world(void *user, void *block, size_t old_size, size_t new_size)
{
    memory *memory = user;
    return resize_within(memory, memory->world_limit, block, old_size, new_size);
}

static void *resize_buffer(void *user, void *block, size_t old_size, size_t new_size)
{
    memory *memory = user;
    const size_t limit = new_size <= SMALL_BUFFER ? SIZE_MAX : memory->limit;
    return resize_within(memory, limit, block, old_size, new_size);
}

static void *resize_vital(void *user, void *block, size_t old_size, size_t new_size)
{
    return resize_within(user, SIZE_MAX, block, old_size, new_size);
}

void memory_init(memory *memory, size_t limit)
{
    atomic_init(&memory->used, 0);
    memory->limit = limit ? limit : SIZE_MAX;
    memory->world_limit = memory->limit - (limit / 8 < MAX_RESERVE ? limit / 8 : MAX_RESERVE);
    memory->worlds = (carom_allocator){resize_world, memory};
    memory->buffers = (carom_allocator){resize_buffer, memory};
    memory->vital = (carom_allocator){resize_vital, memory};
    memory->shapes = NULL;
}

/* Left alone, glibc makes a heap for each of the many threads that seldom run, and comes to keep
 * blocks of up to 32 MiB in them, where growing one leaves a hole behind. */
void memory_tune_process(size_t threads)
{
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, (int)threads + 2);
    mallopt(M_MMAP_THRESHOLD, MAPPED_BLOCK);
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_HEAP);
#else
    (void)threads;
#endif
}

void memory_return_pages(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void *memory_take(const carom_allocator *allocator, size_t size)
{
    void *block = allocator->resize(allocator->user, NULL, 0, size);
    return block ? memset(block, 0, size) : NULL;
}

void memory_give(const carom_allocator *allocator, void *block, size_t size)
{
    if (block) allocator->resize(allocator->user, block, size, 0);
}
