/* What the handlers of bodies, queries, movement and ticks have in common. */
#ifndef CAROM_PROTO_METHODS_SHARED_H
#define CAROM_PROTO_METHODS_SHARED_H

#include "proto/methods/handlers.h"
#include "proto/schema/encode.h"

/* The view that `at` and `clamp` ask for, in which the bodies of `layers` are to be searched. */
static inline proto_code call_view(call *call, moment_args moment, uint32_t given, uint32_t layers,
                                   const carom_view **view)
{
    if (!(given & GIVEN_AT)) {
        *view = carom_world_now(call->world);
        return PROTO_OK;
    }
    return call_status(call, carom_world_rewind_layers(call->context, call->world, moment.at,
                                                       moment.clamp, layers, view));
}

/* Refuses the column `key`, of `size` numbers, unless it has `width` for each of `count` things. */
static inline proto_code call_check_column(call *call, const char *key, size_t size, size_t width,
                                           size_t count, const char *things)
{
    if (size == width * count) return PROTO_OK;
    return proto_fail(&call->error, PROTO_BAD_ARGS,
                      "%s must hold %zu numbers, %zu for each of the %s, got %zu", key,
                      width * count, width, things, size);
}

static inline proto_code call_refuse(call *call, const char *message)
{
    return proto_fail(&call->error, PROTO_BAD_ARGS, "%s", message);
}

/* Sets `count` to the number of things in a column that has `width` numbers for each. */
static inline proto_code count_in_column(call *call, const char *key, proto_f32s column,
                                         size_t width, size_t *count)
{
    *count = column.count / width;
    if (column.count % width == 0) return PROTO_OK;
    return proto_fail(&call->error, PROTO_BAD_ARGS,
                      "%s must hold a multiple of %zu numbers, got %zu", key, width, column.count);
}

/* Starts a result that is every hit in an array, or else the one hit or nil. */
static inline void begin_hits(call *call, bool all, size_t count)
{
    if (all) {
        proto_put_array(call->out, count);
    } else if (count == 0) {
        proto_put_nil(call->out);
    }
}

/* A key and its value. They are inlined so that the key is a constant. */
#define ENTRY __attribute__((always_inline)) static inline void

ENTRY reply_uint(call *call, const char *key, uint64_t value)
{
    proto_put_uint_key(call->out, key, value);
}

ENTRY reply_bool(call *call, const char *key, bool value)
{
    proto_put_string(call->out, key);
    proto_put_bool(call->out, value);
}

ENTRY reply_real(call *call, const char *key, float value)
{
    proto_put_string(call->out, key);
    proto_put_real(call->out, value);
}

ENTRY reply_vec(call *call, const char *key, carom_vec3 value)
{
    proto_put_string(call->out, key);
    proto_put_vec(call->out, value, call->dims);
}

ENTRY reply_word(call *call, const char *key, const char *value)
{
    proto_put_string_key(call->out, key, value);
}

ENTRY reply_column(call *call, const char *key, const void *values, size_t count)
{
    proto_put_string(call->out, key);
    proto_put_column(call->out, values, count);
}

#undef ENTRY

/* How many keys reply_part writes. */
static inline size_t part_key_count(uint32_t part, uint32_t material)
{
    return (size_t)(part != CAROM_NONE) + (material != CAROM_NONE);
}

static inline void reply_part(call *call, uint32_t part, uint32_t material)
{
    if (part != CAROM_NONE) reply_uint(call, "part", part);
    if (material != CAROM_NONE) reply_uint(call, "material", material);
}

/* The items of a compact result, which is one flat array. */
static inline void put_coordinates(call *call, carom_vec3 value)
{
    proto_put_real(call->out, value.x);
    proto_put_real(call->out, value.y);
    if (call->dims == 3) proto_put_real(call->out, value.z);
}

static inline void put_unless_none(call *call, uint32_t value)
{
    if (value == CAROM_NONE) {
        proto_put_nil(call->out);
    } else {
        proto_put_uint(call->out, value);
    }
}

/* `id`, `part`, `material` and `normal`. Takes 3 + dims items. */
static inline void put_surface(call *call, carom_id id, uint32_t part, uint32_t material,
                               carom_vec3 normal)
{
    proto_put_uint(call->out, id);
    put_unless_none(call, part);
    put_unless_none(call, material);
    put_coordinates(call, normal);
}

/* Without `shapes`, its shape has only its type. */
void reply_body(call *call, const carom_body_state *state, bool shapes);

/* A tick or a slide learns the size of its result only by running. Between these two calls the core
 * has the reply reserved before it changes the world: `overhead` bytes, and `factor` times those of
 * its own arrays. The second takes the core call's outcome. */
typedef struct reply_guard {
    call *call;
    size_t factor, overhead;
} reply_guard;

void reply_guard_begin(reply_guard *guard);
proto_code reply_guard_end(reply_guard *guard, carom_status status);

#endif
