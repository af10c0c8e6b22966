/* Questions about a field's value in a struct. They are inline, so that they cost next to nothing
 * where the compiler knows the field. */
#ifndef CAROM_PROTO_VALUES_H
#define CAROM_PROTO_VALUES_H

#include "proto/schema/field.h"

static inline const void *proto_member_of(const proto_field *field, const void *base)
{
    return (const char *)base + field->offset;
}

static inline bool proto_is_counted(const proto_field *field)
{
    switch (field->type) {
    case PROTO_STRING:
    case PROTO_BYTES:
    case PROTO_ANY:
    case PROTO_U32_COLUMN:
    case PROTO_F32_COLUMN:
    case PROTO_POINTS: return true;
    default: return field->flags & PROTO_ARRAY;
    }
}

static inline bool proto_has_axis_scale(const proto_scale *scale)
{
    return scale->axis_scale.x != 1 || scale->axis_scale.y != 1 || scale->axis_scale.z != 1;
}

/* Whether two values that are not counted are the same, in what a world of `dims` reads of them. */
static inline bool proto_same_value(const proto_field *field, const void *a, const void *b,
                                    int dims)
{
    const float *left = a, *right = b;
    size_t reals = 0;
    switch (field->type) {
    case PROTO_SHAPE: return ((const carom_shape *)a)->type == ((const carom_shape *)b)->type;
    case PROTO_RINGS: return !((const carom_rings *)a)->count && !((const carom_rings *)b)->count;
    case PROTO_MATERIALS:
        return !((const carom_materials *)a)->count && !((const carom_materials *)b)->count;
    case PROTO_COUNT: return *(const uint32_t *)a == *(const uint32_t *)b;
    case PROTO_REAL: reals = 1; break;
    case PROTO_SCALE:
        if (dims == 3 && (proto_has_axis_scale(a) || proto_has_axis_scale(b))) return false;
        reals = dims == 2 ? 2 : 1;
        break;
    case PROTO_VEC: reals = (size_t)dims; break;
    case PROTO_QUAT: reals = 4; break;
    default: return memcmp(a, b, proto_value_size(field)) == 0;
    }
    while (reals && left[reals - 1] == right[reals - 1]) reals--;
    return reals == 0;
}

/* Whether the field, of the struct at `base`, is something other than none. */
static inline bool proto_has_value(const proto_field *field, const void *base, int dims)
{
    static const carom_shape zeros;
    const void *value = proto_member_of(field, base);
    if (field->has_offset) return *((const bool *)base + field->has_offset);
    if (proto_is_counted(field)) return proto_load_run(field, base).count > 0;
    if (field->type == PROTO_ID) return *(const carom_id *)value != CAROM_NONE;
    return field->type == PROTO_RECORD || !proto_same_value(field, value, &zeros, dims);
}

static inline bool proto_is_returned(const proto_field *field, const void *base, int dims)
{
    if (field->flags & (proto_other_dims(dims) | PROTO_ONLY_SENT)) return false;
    return !(field->flags & PROTO_SOMETIMES) || proto_has_value(field, base, dims);
}

#endif
