#include "base/context.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/scratch.h"

const char *carom_status_name(carom_status status)
{
    switch (status) {
    case CAROM_OK: return "ok";
    case CAROM_BAD_ARGS: return "bad_args";
    case CAROM_UNKNOWN_ID: return "unknown_id";
    case CAROM_EXISTS: return "exists";
    case CAROM_EXPIRED: return "expired";
    case CAROM_TOO_LARGE: return "too_large";
    case CAROM_OUT_OF_MEMORY: return "out_of_memory";
    }
    return "unknown";
}

const char *carom_version(void)
{
    return CAROM_VERSION;
}

carom_context *carom_context_create(const carom_allocator *allocator)
{
    heap heap = heap_make(allocator);
    carom_context *context = heap_alloc(&heap, sizeof *context);
    if (!context) return NULL;
    *context = (carom_context){.heap = heap};
    carom_context_set_limits(context, (carom_limits){UINT64_MAX, SIZE_MAX, SIZE_MAX});
    return context;
}

void carom_context_destroy(carom_context *context)
{
    if (!context) return;
    carom_context_trim(context, 0);
    heap heap = context->heap;
    heap_free(&heap, context, sizeof *context);
}

void carom_context_set_limits(carom_context *context, carom_limits limits)
{
    context->work.left = limits.max_work > INT64_MAX ? INT64_MAX : (int64_t)limits.max_work;
    context->max_pairs = limits.max_pairs;
    context->max_result_bytes = limits.max_result_bytes;
}

carom_limits carom_context_limits(const carom_context *context)
{
    uint64_t left = work_is_spent(&context->work) ? 0 : (uint64_t)context->work.left;
    return (carom_limits){left, context->max_pairs, context->max_result_bytes};
}

void carom_context_set_result_guard(carom_context *context, carom_result_guard guard)
{
    context->guard = guard;
}

void carom_context_set_shape_store(carom_context *context, carom_shape_store *store)
{
    context->shape_store = store;
}

const char *carom_context_error(const carom_context *context)
{
    return context->error;
}

void carom_context_trim(carom_context *context, size_t keep_bytes)
{
    const uint32_t in_scope = context->lent & ~context->results;
    for (int i = 0; i < CONTEXT_BUFFERS; i++) {
        buffer *idle = &context->buffers[i];
        if (idle->capacity <= keep_bytes || in_scope >> i & 1) continue;
        scratch_mark(context, 1u << i, true);
        buffer_free(&context->heap, idle);
    }
}

carom_status context_fail(carom_context *context, carom_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context->error, sizeof context->error, format, arguments);
    va_end(arguments);
    return status;
}

carom_status context_out_of_memory(carom_context *context)
{
    return context_fail(context, CAROM_OUT_OF_MEMORY, "out of memory");
}

carom_status context_out_of_work(carom_context *context)
{
    return context_fail(context, CAROM_TOO_LARGE, "this takes more work than max-work allows");
}

carom_status context_check_result(carom_context *context, size_t bytes)
{
    if (bytes <= context->max_result_bytes) return CAROM_OK;
    return context_fail(context, CAROM_TOO_LARGE, "the result is larger than the %zu bytes allowed",
                        context->max_result_bytes);
}

carom_status context_reserve_result(carom_context *context, size_t bytes)
{
    const carom_result_guard guard = context->guard;
    const carom_status status = guard.admit ? guard.admit(guard.user, bytes) : CAROM_OK;
    if (status == CAROM_OK) return CAROM_OK;
    return context_fail(context, status, "the guard refused a result of %zu bytes", bytes);
}

static bool is_real(float value)
{
    return fabsf(value) <= CAROM_MAX_REAL;
}

/* Compares bits, without branches, so that the loop vectorises; NaN has larger ones than any real.
 */
static bool are_reals(const float *values, size_t count)
{
    const float largest = CAROM_MAX_REAL;
    int32_t limit;
    memcpy(&limit, &largest, sizeof limit);
    int32_t excess = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        excess |= limit - (bits & INT32_MAX);
    }
    return excess >= 0;
}

carom_status check_reals(carom_context *context, const char *key, const float *values, size_t count)
{
    if (are_reals(values, count)) return CAROM_OK;
    while (is_real(*values)) values++;
    return context_fail(context, CAROM_BAD_ARGS, "%s must be finite and within +-1e9, got %g", key,
                        (double)*values);
}

carom_status check_vec(carom_context *context, const char *key, carom_vec3 vec, int dims)
{
    if (is_real(vec.x) && is_real(vec.y) && (dims == 2 || is_real(vec.z))) return CAROM_OK;
    const float values[] = {vec.x, vec.y, dims == 3 ? vec.z : 0};
    return check_reals(context, key, values, 3);
}

carom_status check_not_negative(carom_context *context, const char *key, float value)
{
    if (value >= 0 && is_real(value)) return CAROM_OK;
    TRY(check_reals(context, key, &value, 1));
    return context_fail(context, CAROM_BAD_ARGS, "%s must be >= 0, got %g", key, (double)value);
}

carom_status check_box(carom_context *context, const char *key, carom_aabb3 box, int dims)
{
    TRY(check_vec(context, key, box.min, dims));
    TRY(check_vec(context, key, box.max, dims));
    if (box.min.x <= box.max.x && box.min.y <= box.max.y && (dims == 2 || box.min.z <= box.max.z)) {
        return CAROM_OK;
    }
    return context_fail(context, CAROM_BAD_ARGS, "%s must not have its min above its max", key);
}
