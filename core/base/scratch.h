/* Memory for the length of a call, lent from the buffers that a context keeps.
 *
 * A scope is a local variable. Each array is in a buffer that its scope alone holds, until the
 * block that declares the scope ends, by whichever return. A function whose arrays must outlive it
 * takes its caller's scope as a parameter. */
#ifndef CAROM_BASE_SCRATCH_H
#define CAROM_BASE_SCRATCH_H

#include "base/context.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

typedef struct scratch {
    carom_context *context;
    uint32_t held; /* a bit for each of the context's buffers */
    bool for_results;
} scratch;

/* Declares `scratch *name`, a scope for working memory. */
#define SCRATCH_SCOPE(name, context) SCRATCH_DECLARE(name, context, false)

/* Declares the scope for what a public call returns. When its block ends, its arrays take the place
 * of the last call's results. So those are still whole meanwhile, and may be this call's input. */
#define RESULT_SCOPE(name, context) SCRATCH_DECLARE(name, context, true)

#define SCRATCH_DECLARE(name, context, for_results)                                                \
    __attribute__((cleanup(scratch_end))) struct scratch name##_scope = {context, 0, for_results}; \
    struct scratch *const name = &name##_scope

/* An array that can grow. */
typedef struct scratch_array {
    heap *heap;
    buffer *buffer; /* NULL if every buffer was taken, which counts as being out of memory */
} scratch_array;

/* Has AddressSanitizer report any use of these buffers while they are not lent. */
static inline void scratch_mark(carom_context *context, uint32_t buffers, bool lent)
{
#ifdef __SANITIZE_ADDRESS__
    for (; buffers; buffers &= buffers - 1) {
        const buffer *marked = &context->buffers[__builtin_ctz(buffers)];
        (lent ? __asan_unpoison_memory_region : __asan_poison_memory_region)(marked->data,
                                                                             marked->capacity);
    }
#else
    (void)context, (void)buffers, (void)lent;
#endif
}

/* Starts an empty array. Results and working memory come from opposite ends of the pool, so that a
 * call that is repeated finds the buffers that it has already grown. */
static inline scratch_array scratch_array_in(scratch *scope)
{
    carom_context *context = scope->context;
    uint32_t idle = ~context->lent;
    if (UNLIKELY(!idle)) return (scratch_array){&context->heap, NULL};
    int number =
        scope->for_results ? CONTEXT_BUFFERS - 1 - __builtin_clz(idle) : __builtin_ctz(idle);
    scope->held |= 1u << number;
    context->lent |= 1u << number;
    scratch_mark(context, 1u << number, true);
    return (scratch_array){&context->heap, &context->buffers[number]};
}

/* Room for `count` items in all, with the contents kept, though they may move. NULL when out of
 * memory. */
static inline void *scratch_reserve(scratch_array array, size_t count, size_t item_size)
{
    bool fits = LIKELY(array.buffer) && buffer_reserve(array.heap, array.buffer, count, item_size);
    return fits ? array.buffer->data : NULL;
}

/* Where the contents are now. May be NULL before the first scratch_reserve. */
static inline void *scratch_data(scratch_array array)
{
    return LIKELY(array.buffer) ? array.buffer->data : NULL;
}

/* A new array of a known length. NULL when out of memory. A scope can have only a few arrays, so a
 * loop uses one scratch_array, or a scope within its body. */
static inline void *scratch_alloc(scratch *scope, size_t count, size_t item_size)
{
    return scratch_reserve(scratch_array_in(scope), count, item_size);
}

/* Frees those of a scope's arrays that have more than `keep_bytes`, for a call that has done with
 * them and is unlikely to be repeated at that size. */
static inline void scratch_trim(const scratch *scope, size_t keep_bytes)
{
    for (uint32_t held = scope->held; held; held &= held - 1) {
        buffer *used = &scope->context->buffers[__builtin_ctz(held)];
        if (used->capacity > keep_bytes) buffer_free(&scope->context->heap, used);
    }
}

/* The compiler calls this, as a scope's block ends. */
static inline void scratch_end(const scratch *scope)
{
    carom_context *context = scope->context;
    uint32_t returned = scope->held;
    if (scope->for_results) {
        returned = context->results;
        context->results = scope->held;
    }
    context->lent &= ~returned;
    scratch_mark(context, returned, false);
}

#endif
