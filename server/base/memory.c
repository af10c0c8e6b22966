#include "server/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    SMALL_BUFFER = 4 << 10,   /* each connection has few, so these are bounded without a limit */
    MAX_RESERVE = 256 << 20,  /* of the limit, kept from worlds; a quarter of it from buffers too */
    MAPPED_BLOCK = 256 << 10, /* from this size a block has pages of its own */
    KEPT_FREE_HEAP = 4 << 20,
    WORTH_RETURNING = 16 << 20, /* bytes freed */
};

static _Thread_local unsigned modes;
static _Thread_local memory_refusal last_refusal;

bool memory_set_mode(memory_mode mode, bool on)
{
    const bool was_on = modes & mode;
    modes = on ? modes | mode : modes & ~(unsigned)mode;
    return was_on;
}

memory_refusal memory_last_refusal(void)
{
    return last_refusal;
}

/* With the heap's header and alignment, which for small blocks are much of the cost. */
static size_t footprint(size_t size)
{
    return size ? (size + 31) & ~(size_t)15 : 0;
}

/* Growth is counted before it is asked for, so that threads cannot pass the limit together. */
static void *grow(memory *memory, size_t limit, void *block, size_t growth, size_t new_size)
{
    if (modes & MEMORY_READING && limit < memory->buffer_limit) limit = memory->buffer_limit;
    if (modes & MEMORY_URGENT && limit < memory->limit) limit = memory->limit;
    if (modes & MEMORY_FREEING) limit = SIZE_MAX;
    const size_t total = atomic_fetch_add(&memory->used, growth) + growth;
    void *grown = total <= limit ? realloc(block, new_size) : NULL;
    if (grown) return grown;
    atomic_fetch_sub(&memory->used, growth);
    last_refusal = (memory_refusal){new_size, total > limit ? total - limit : growth};
    return NULL;
}

static bool wait_for_room(const memory *memory, unsigned attempt)
{
    return modes & MEMORY_PATIENT && memory->make_room(memory->user, attempt);
}

static void *resize_within(memory *memory, size_t limit, void *block, size_t old_size,
                           size_t new_size)
{
    if (new_size > SIZE_MAX / 4) {
        last_refusal = (memory_refusal){SIZE_MAX, SIZE_MAX};
        return NULL;
    }
    const size_t before = block ? footprint(old_size) : 0;
    const size_t after = footprint(new_size);
    if (new_size == 0) {
        free(block);
        atomic_fetch_sub(&memory->used, before);
        return NULL;
    }
    if (after <= before) {
        void *shrunk = realloc(block, new_size);
        if (shrunk) atomic_fetch_sub(&memory->used, before - after);
        return shrunk;
    }
    for (unsigned attempt = 0;; attempt++) {
        void *grown = grow(memory, limit, block, after - before, new_size);
        if (grown || limit == SIZE_MAX || !wait_for_room(memory, attempt)) return grown;
    }
}

static void *resize_world(void *user, void *block, size_t old_size, size_t new_size)
{
    memory *memory = user;
    return resize_within(memory, memory->world_limit, block, old_size, new_size);
}

static void *resize_buffer(void *user, void *block, size_t old_size, size_t new_size)
{
    memory *memory = user;
    const size_t limit = new_size <= SMALL_BUFFER ? SIZE_MAX : memory->buffer_limit;
    return resize_within(memory, limit, block, old_size, new_size);
}

static void *resize_vital(void *user, void *block, size_t old_size, size_t new_size)
{
    return resize_within(user, SIZE_MAX, block, old_size, new_size);
}

void memory_init(memory *memory, size_t limit)
{
    const size_t reserve = limit / 8 < MAX_RESERVE ? limit / 8 : MAX_RESERVE;
    *memory = (struct memory){.limit = limit ? limit : SIZE_MAX,
                              .worlds = {resize_world, memory},
                              .buffers = {resize_buffer, memory},
                              .vital = {resize_vital, memory}};
    memory->world_limit = memory->limit - reserve;
    memory->buffer_limit = memory->limit - reserve / 4;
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

static size_t resident_bytes(void)
{
    size_t resident;
    return uv_resident_set_memory(&resident) == 0 ? resident : 0;
}

/* Either much has been freed, or the process has outgrown the count: small blocks were freed and
 * large ones taken. Trimming walks the whole heap, so it must not repeat when it gains nothing. */
static bool has_spare_pages(memory *memory)
{
    const size_t used = memory_used(memory);
    if (used > memory->peak) memory->peak = used;
    if (memory->peak >= used + WORTH_RETURNING + used / 4) return true;
    if (!memory_is_tight(memory)) return false;
    const size_t resident = resident_bytes();
    return resident > used + used / 8 && resident > memory->resident + used / 16;
}

void memory_return_pages(memory *memory)
{
    if (!has_spare_pages(memory)) return;
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    memory->peak = memory_used(memory);
    memory->resident = resident_bytes();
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
