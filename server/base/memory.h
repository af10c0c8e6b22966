/* The account that --max-memory is held against. Any thread may use its allocators. */
#ifndef CAROM_SERVER_BASE_MEMORY_H
#define CAROM_SERVER_BASE_MEMORY_H

#include <carom/context.h>
#include <stdatomic.h>

/* Each allocator may go further than the one before, so that a server whose worlds have filled it
 * can still read a request, answer it, and remove bodies. Blocks may pass between the three. */
typedef struct memory {
    atomic_size_t used;
    size_t limit, buffer_limit, world_limit;
    carom_allocator worlds; /* stops a little short of the limit */
    carom_allocator
        buffers;           /* of requests, replies and journals; near the limit, only small ones */
    carom_allocator vital; /* counts, and refuses only what the system does */
    carom_shape_store *shapes; /* of all worlds, on `worlds`; NULL until the process makes it */

    /* For MEMORY_PATIENT. False if asking for the block again is of no use. */
    bool (*make_room)(void *user, unsigned attempt);
    void *user;

    atomic_size_t peak, resident; /* the most in use since pages were returned, and what was left */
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
    return memory_used(memory) + size <= memory->buffer_limit;
}

/* How the allocators treat the calling thread. */
typedef enum memory_mode {
    MEMORY_PATIENT = 1 << 0, /* it waits for make_room before it is refused */
    MEMORY_READING =
        1 << 1, /* worlds go as far as buffers do: all it adds is an index of the past */
    MEMORY_URGENT = 1 << 2,  /* it may go right up to the limit: it runs a move or a tick */
    MEMORY_FREEING = 1 << 3, /* it is not held to the limit: it needs memory to free more */
} memory_mode;

/* Returns whether it was on. */
bool memory_set_mode(memory_mode mode, bool on);

static inline void memory_set_freeing(bool freeing)
{
    memory_set_mode(MEMORY_FREEING, freeing);
}

typedef struct memory_refusal {
    size_t size;    /* of the block */
    size_t missing; /* bytes by which it would have passed its limit */
} memory_refusal;

/* The calling thread's last. */
memory_refusal memory_last_refusal(void);

/* Sets up the C library's heap for a long life. Call it before any thread starts. */
void memory_tune_process(size_t threads);

/* Hands the heap's free pages back to the system, if there seem to be many. */
void memory_return_pages(memory *memory);

/* Zeroed, or NULL. */
void *memory_take(const carom_allocator *allocator, size_t size);
void memory_give(const carom_allocator *allocator, void *block, size_t size);

#endif
