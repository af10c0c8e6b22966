/* The account that --max-memory is held against. Any thread may use its allocators. */
#ifndef CAROM_SERVER_MEMORY_H
#define CAROM_SERVER_MEMORY_H

#include <carom/base.h>
#include <stdatomic.h>

/* Each allocator may go further than the one before, so that a server whose worlds have filled it
 * can still read a request, answer it, and remove bodies. Blocks may pass between the three. */
typedef struct memory {
    atomic_size_t used;
    size_t limit;
    carom_allocator worlds;  /* refuses at the limit, unless this thread is freeing */
    carom_allocator buffers; /* of requests, replies and journals: large ones are refused at it */
    carom_allocator vital;   /* counts, and refuses only what the system does */
} memory;

/* 0 is no limit. The account must not move afterwards. */
void memory_init(memory *memory, size_t limit);

static inline size_t memory_used(const memory *memory)
{
    return atomic_load_explicit(&memory->used, memory_order_relaxed);
}

/* While this is set, the calling thread is not held to the limit: it needs memory to free more. */
void memory_set_freeing(bool freeing);

/* Zeroed, or NULL. */
void *memory_take(const carom_allocator *allocator, size_t size);
void memory_give(const carom_allocator *allocator, void *block, size_t size);

#endif
