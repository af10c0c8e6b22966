/* The inside of a context, and the checks and errors that every call shares. */
#ifndef CAROM_BASE_CONTEXT_H
#define CAROM_BASE_CONTEXT_H

#include <carom/context.h>

#include "base/compiler.h"
#include "base/heap.h"
#include "base/work.h"

enum { CONTEXT_BUFFERS = 32 };

struct carom_context {
    heap heap;
    work work;
    size_t max_pairs;
    size_t max_result_bytes;
    carom_result_guard guard;
    carom_shape_store *shape_store; /* for the worlds that it makes */
    uint32_t lent;    /* a bit for each buffer that a scope holds, or that has a result in it */
    uint32_t results; /* the latter */
    buffer buffers[CONTEXT_BUFFERS]; /* taken only through scratch.h */
    char error[200];
    uintptr_t warmed; /* the address of a world: see world_warm */
};

/* Sets the error's text, and returns `status`. */
PRINTF_LIKE(3)
carom_status context_fail(carom_context *context, carom_status status, const char *format, ...);

carom_status context_out_of_memory(carom_context *context);
carom_status context_out_of_work(carom_context *context);

/* CAROM_TOO_LARGE if the work allowance is gone. */
static inline carom_status context_check_work(carom_context *context)
{
    return UNLIKELY(work_is_spent(&context->work)) ? context_out_of_work(context) : CAROM_OK;
}

/* CAROM_TOO_LARGE if a result of this size is past the limit. */
carom_status context_check_result(carom_context *context, size_t bytes);

/* Asks the caller's guard, as the last thing that can fail before a write takes effect. */
carom_status context_reserve_result(carom_context *context, size_t bytes);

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
