/* The account that --max-memory is held against. Any thread may use its allocators. */
#ifndef CAROM_SERVER_BASE_MEMORY_H
#define CAROM_SERVER_BASE_MEMORY_H

#include <carom/context.h>
#include <stdatomic.h>

/* Each allocator may go further than the one before, so that a server whose worlds have filled it
 * can still read a request, answer it, and remove bodies. Blocks may pass between the three. */
typedef struct memory {
    atomic_size_t used;
    size_t limit, world_limit;
    carom_allocator worlds;  /* stops a little short of the limit */
    carom_allocator buffers; /* of requests, replies and journals; at the limit, only small ones */
    carom_allocator vital;   /* counts, and refuses only what the system does */
    carom_shape_store *shapes; /* of all worlds, on `worlds`; NULL until the process makes it */
} memory;

/* 0 is no limit. The account must not move afterwards. */
void memory_init(memory *memory, size_t limit);

static inline size_t memory_used(const memory *memory)
{
    return atomic_load_explicit(&memory->used, memory_order_relaxed);
}

/* Whether buffers should be given back as soon as they are empty. */
static inline bool memory_is_tight(const memory *memory)
{
    return memory_used(memory) > memory->world_limit - memory->world_limit / 4;
}

static inline bool memory_has_room(const memory *memory, size_t size)
{
    return memory_used(memory) + size <= memory->limit;
}

/* Sets up the C library's heap for a long life. Call it before any thread starts. */
void memory_tune_process(size_t threads);

/* Hands free pages back to the system. */
void memory_return_pages(void);

/* While this is set, the calling thread is not held to the limit: it needs memory to free more. */
void memory_set_freeing(bool freeing);

/* Zeroed, or NULL. */
void *memory_take(const carom_allocator *allocator, size_t size);
void memory_give(const carom_allocator *allocator, void *block, size_t size);

#endif
