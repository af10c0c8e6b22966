/* A context is one thread's workbench: it holds scratch memory, the results of the last call, the
 * limits on what calls may cost, and the text of the last error.
 *
 * Results that a call returns by pointer live in its context, and last until the next call that is
 * given that context. Once its buffers have grown, a steady game tick allocates nothing. */
#ifndef CAROM_CONTEXT_H
#define CAROM_CONTEXT_H

#include <carom/base.h>

CAROM_BEGIN_DECLS

typedef struct carom_context carom_context;
typedef struct carom_shape_store carom_shape_store;

/* Past any of these a call fails with CAROM_TOO_LARGE; carom_world_tick overflows instead. */
typedef struct carom_limits {
    uint64_t max_work;       /* cells, candidates and shape tests, a few nanoseconds each */
    size_t max_pairs;        /* pairs in one world at once */
    size_t max_result_bytes; /* the arrays of one result */
} carom_limits;

/* A new context has no limits. Returns NULL when out of memory. */
CAROM_API carom_context *carom_context_create(const carom_allocator *allocator);
CAROM_API void carom_context_destroy(carom_context *context);

/* Sets the limits. Work is an allowance that all calls draw on until it is set again. */
CAROM_API void carom_context_set_limits(carom_context *context, carom_limits limits);

/* The limits in force, with what is left of the work allowance. */
CAROM_API carom_limits carom_context_limits(const carom_context *context);

/* For a caller that must copy a result, and could fail to. Just before a tick or a slide takes
 * effect, `admit` is told the bytes of the result's arrays. Any status but CAROM_OK becomes the
 * call's, and the world stays as it was. It must not use the context or the world. */
typedef struct carom_result_guard {
    carom_status (*admit)(void *user, size_t bytes);
    void *user;
} carom_result_guard;

/* A guard whose `admit` is NULL admits all, as a new context does. */
CAROM_API void carom_context_set_result_guard(carom_context *context, carom_result_guard guard);

/* Worlds that this context creates, clones or restores from now on keep their shapes in `store`,
 * for life. NULL, as in a new context, has each keep its own. world.h makes stores. */
CAROM_API void carom_context_set_shape_store(carom_context *context, carom_shape_store *store);

/* Why the last call failed, naming the key or id at fault: "shape.radius must be >= 0, got -2". */
CAROM_API const char *carom_context_error(const carom_context *context);

/* Frees each buffer larger than `keep_bytes`, and with it the last result. */
CAROM_API void carom_context_trim(carom_context *context, size_t keep_bytes);

CAROM_END_DECLS

#endif
