/* The inside of a context, and the checks and errors that every call shares. */
#ifndef CAROM_BASE_CONTEXT_H
#define CAROM_BASE_CONTEXT_H

#include <carom/context.h>

#include "base/compiler.h"
#include "base/heap.h"
#include "base/work.h"

/* Each buffer has one use at a time. A function takes only those named for its own job, so what it
 * calls cannot pull one from under it. */
typedef enum scratch_use {
    SCRATCH_RESULT,   /* what the public call returns */
    SCRATCH_RESULT_2, /* and its further arrays */
    SCRATCH_RESULT_3,
    SCRATCH_RESULT_4,
    SCRATCH_RESULT_5,
    SCRATCH_CALL, /* the public call's own working memory */
    SCRATCH_CALL_2,
    SCRATCH_CALL_3,
    SCRATCH_CANDIDATES, /* what an index found */
    SCRATCH_EXCLUDED,   /* a filter's ids, sorted */
    SCRATCH_SORT,
    SCRATCH_PAIRS,
    SCRATCH_SLOTS, /* the bodies that a write is about to change */
    SCRATCH_COUNT,
} scratch_use;

struct carom_context {
    heap heap;
    work work;
    size_t max_pairs;
    size_t max_result_bytes;
    carom_result_guard guard;
    buffer scratch[SCRATCH_COUNT];
    char error[200];
};

/* Sets the error's text, and returns `status`. */
PRINTF_LIKE(3)
carom_status context_fail(carom_context *context, carom_status status, const char *format, ...);

carom_status context_out_of_memory(carom_context *context);

/* CAROM_TOO_LARGE if the work allowance is gone. */
carom_status context_check_work(carom_context *context);

/* CAROM_TOO_LARGE if a result of this size is past the limit. */
carom_status context_check_result(carom_context *context, size_t bytes);

/* Asks the caller's guard, as the last thing that can fail before a write takes effect. */
carom_status context_reserve_result(carom_context *context, size_t bytes);

/* Room for `count` items, with the earlier contents kept. NULL when out of memory. */
static inline void *context_scratch(carom_context *context, scratch_use use, size_t count,
                                    size_t item_size)
{
    buffer *scratch = &context->scratch[use];
    return buffer_reserve(&context->heap, scratch, count, item_size) ? scratch->data : NULL;
}

/* A real is finite and within CAROM_MAX_REAL. Each of these gives CAROM_BAD_ARGS, naming `key`. */
carom_status check_reals(carom_context *context, const char *key, const float *values,
                         size_t count);
carom_status check_vec(carom_context *context, const char *key, carom_vec3 vec, int dims);
carom_status check_not_negative(carom_context *context, const char *key, float value);
carom_status check_box(carom_context *context, const char *key, carom_aabb3 box, int dims);

/* Returns from the calling function unless `call` gives CAROM_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        carom_status tried = (call);                                                               \
        if (UNLIKELY(tried != CAROM_OK)) return tried;                                             \
    } while (0)

#endif
