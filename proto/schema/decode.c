#include "proto/schema/decode.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Each error starts with what is wrong, and on the way out gains the path of keys to it. */

#define MAX_INTEGER ((INT64_C(1) << 53) - 1)

_Static_assert(sizeof(carom_ray_mode) == sizeof(int) && sizeof(carom_index_kind) == sizeof(int) &&
                   sizeof(tester_choice) == sizeof(int),
               "a choice is stored as an int");

/* `at` is the start of the value at fault. */
__attribute__((cold)) static proto_code mistyped(proto_decoder *decoder, proto_cursor at,
                                                 const char *wanted)
{
    char got[sizeof(proto_quoted)];
    double number;
    size_t count;
    proto_text text;
    bool truth;
    if (proto_read_number(&at, &number)) {
        (void)snprintf(got, sizeof got, "%.10g", number);
    } else if (proto_read_array(&at, &count)) {
        (void)snprintf(got, sizeof got, "an array of %zu", count);
    } else if (proto_read_text(&at, &text)) {
        (void)snprintf(got, sizeof got, "%s", text.size > 32 ? "a string" : proto_quote(text).text);
    } else if (proto_read_bool(&at, &truth)) {
        (void)snprintf(got, sizeof got, "%s", truth ? "true" : "false");
    } else {
        const proto_kind kind = proto_peek(at);
        (void)snprintf(got, sizeof got, "%s",
                       kind == KIND_MAP   ? "a map"
                       : kind == KIND_NIL ? "nil"
                                          : "an ext");
    }
    return proto_fail(decoder->error, PROTO_BAD_ARGS, " must be %s, got %s", wanted, got);
}

static proto_code no_room(proto_decoder *decoder)
{
    return proto_fail(decoder->error, PROTO_OUT_OF_MEMORY, " does not fit in memory");
}

__attribute__((cold)) static proto_code out_of_range(proto_decoder *decoder, proto_cursor at,
                                                     int64_t low, int64_t high)
{
    char wanted[64];
    (void)snprintf(wanted, sizeof wanted, "an integer from %" PRId64 " to %" PRId64, low, high);
    return mistyped(decoder, at, wanted);
}

static inline proto_code decode_integer(proto_decoder *decoder, proto_cursor *at, int64_t low,
                                        int64_t high, int64_t *value)
{
    if (proto_read_integer(at, low, high, value)) return PROTO_OK;
    return out_of_range(decoder, *at, low, high);
}

static inline proto_code decode_u32(proto_decoder *decoder, proto_cursor *at, int64_t low,
                                    int64_t high, uint32_t *value)
{
    int64_t integer = 0;
    PROTO_TRY(decode_integer(decoder, at, low, high, &integer));
    *value = (uint32_t)integer;
    return PROTO_OK;
}

static inline proto_code decode_real(proto_decoder *decoder, proto_cursor *at, float *value)
{
    const proto_cursor start = *at;
    double number;
    if (!proto_read_number(at, &number) || !(fabs(number) <= CAROM_MAX_REAL)) {
        return mistyped(decoder, start, "a finite number within +-1e9");
    }
    *value = (float)number;
    return PROTO_OK;
}

static inline proto_code decode_vec(proto_decoder *decoder, proto_cursor *at, carom_vec3 *vec)
{
    const proto_cursor start = *at;
    size_t count = 0;
    if (!proto_read_array(at, &count) || count != (size_t)decoder->dims || count == 0) {
        if (decoder->dims != 0 || (count != 2 && count != 3)) {
            return mistyped(decoder, start, decoder->dims == 3 ? "[x, y, z]" : "[x, y]");
        }
        decoder->dims = (int)count;
    }
    PROTO_TRY(decode_real(decoder, at, &vec->x));
    PROTO_TRY(decode_real(decoder, at, &vec->y));
    vec->z = 0;
    return count == 3 ? decode_real(decoder, at, &vec->z) : PROTO_OK;
}

static proto_code decode_tuple(proto_decoder *decoder, proto_cursor *at, size_t size,
                               const char *form)
{
    const proto_cursor start = *at;
    size_t count;
    return proto_read_array(at, &count) && count == size ? PROTO_OK
                                                         : mistyped(decoder, start, form);
}

static proto_code decode_quat(proto_decoder *decoder, proto_cursor *at, carom_quat *quat)
{
    PROTO_TRY(decode_tuple(decoder, at, 4, "[x, y, z, w]"));
    PROTO_TRY(decode_real(decoder, at, &quat->x));
    PROTO_TRY(decode_real(decoder, at, &quat->y));
    PROTO_TRY(decode_real(decoder, at, &quat->z));
    return decode_real(decoder, at, &quat->w);
}

static proto_code decode_box(proto_decoder *decoder, proto_cursor *at, carom_aabb3 *box)
{
    PROTO_TRY(decode_tuple(decoder, at, 2, "[min, max]"));
    if (decode_vec(decoder, at, &box->min)) return proto_fail_within(decoder->error, "[0]");
    if (decode_vec(decoder, at, &box->max)) return proto_fail_within(decoder->error, "[1]");
    return PROTO_OK;
}

static proto_code decode_scale(proto_decoder *decoder, proto_cursor *at, carom_vec3 *scale)
{
    if (decoder->dims == 2 && proto_peek(*at) == KIND_ARRAY) return decode_vec(decoder, at, scale);
    PROTO_TRY(decode_real(decoder, at, &scale->x));
    scale->y = scale->z = scale->x;
    return PROTO_OK;
}

static proto_code decode_choice(proto_decoder *decoder, proto_cursor *at,
                                const char *const *choices, int *choice)
{
    const proto_cursor start = *at;
    proto_text word;
    if (proto_read_text(at, &word)) {
        for (*choice = 0; choices[*choice]; ++*choice) {
            if (proto_text_is(word, choices[*choice])) return PROTO_OK;
        }
    }
    char wanted[128] = "one of";
    for (size_t i = 0; choices[i]; i++) {
        const size_t used = strlen(wanted);
        (void)snprintf(wanted + used, sizeof wanted - used, "%s %s", i ? "," : "", choices[i]);
    }
    return mistyped(decoder, start, wanted);
}

/* A bin is used where it lies if it happens to be aligned. */
static proto_code decode_packed_column(proto_decoder *decoder, proto_text bytes,
                                       const void **values, size_t *count)
{
    if (bytes.size % 4 != 0) {
        return proto_fail(decoder->error, PROTO_BAD_ARGS,
                          " must hold 4 bytes to a number, got %zu bytes", bytes.size);
    }
    *count = bytes.size / 4;
    *values = bytes.data;
    if ((uintptr_t)bytes.data % 4 == 0) return PROTO_OK;
    void *copy = proto_arena_take(decoder->arena, bytes.size);
    if (!copy) return no_room(decoder);
    *values = memcpy(copy, bytes.data, bytes.size);
    return PROTO_OK;
}

static proto_code decode_column(proto_decoder *decoder, proto_cursor *at, proto_type type,
                                const void **values, size_t *count)
{
    proto_text bytes;
    if (proto_read_text(at, &bytes)) return decode_packed_column(decoder, bytes, values, count);
    if (!proto_read_array(at, count)) return mistyped(decoder, *at, "a bin or an array of numbers");

    if (*count && proto_peek(*at) == KIND_ARRAY) {
        return mistyped(decoder, *at, "flat, as in [x0, y0, x1, y1], with each item a number");
    }
    void *column = proto_arena_take(decoder->arena, *count * 4);
    if (!column) return no_room(decoder);
    for (size_t i = 0; i < *count; i++) {
        const proto_code code =
            type == PROTO_F32_COLUMN
                ? decode_real(decoder, at, (float *)column + i)
                : decode_u32(decoder, at, 0, UINT32_MAX, (uint32_t *)column + i);
        if (code) return proto_fail_within(decoder->error, "[%zu]", i);
    }
    *values = column;
    return PROTO_OK;
}

static proto_code decode_points(proto_decoder *decoder, proto_cursor *at, proto_f32s *points)
{
    size_t count;
    if (!proto_read_array(at, &count)) return mistyped(decoder, *at, "an array of points");
    float *values = proto_arena_take(decoder->arena, count * sizeof(carom_vec2));
    if (!values) return no_room(decoder);
    for (size_t i = 0; i < count; i++) {
        carom_vec3 point = {0};
        if (decode_vec(decoder, at, &point)) return proto_fail_within(decoder->error, "[%zu]", i);
        values[2 * i] = point.x;
        values[2 * i + 1] = point.y;
    }
    *points = (proto_f32s){values, 2 * count};
    return PROTO_OK;
}

static proto_code check_shape_keys(proto_decoder *decoder, int form_index, uint32_t given)
{
    const proto_shape_form *form = &proto_shape_forms[form_index];
    const char *name = proto_shape_names[form_index];
    if (form->dims && form->dims != decoder->dims) {
        return proto_fail(decoder->error, PROTO_BAD_ARGS, ".type %s is only for %dD worlds", name,
                          form->dims);
    }
    const uint32_t wrong = (given & ~form->optional) ^ form->required;
    if (!wrong) return PROTO_OK;
    const proto_field *field = proto_shape_fields.items;
    while (!(field->mark & wrong)) field++;
    return proto_fail(decoder->error, PROTO_BAD_ARGS, ".%s is %s a %s", field->name.data,
                      field->mark & given ? "not a key of" : "required for", name);
}

/* A shape's keys hold no shape, so this goes one level deep. */
/* NOLINTBEGIN(misc-no-recursion) */
static proto_code decode_shape(proto_decoder *decoder, proto_cursor *at, carom_shape *shape)
{
    if (proto_peek(*at) != KIND_MAP) return mistyped(decoder, *at, "a map with a type");
    shape_args args = {0};
    uint32_t given;
    if (proto_decode(decoder, at, &proto_shape_fields, &args, &given)) {
        return proto_fail_within(decoder->error, ".");
    }
    PROTO_TRY(check_shape_keys(decoder, args.form, given));
    if (args.vertices.count % 3 != 0) {
        return proto_fail(decoder->error, PROTO_BAD_ARGS,
                          ".vertices must hold 3 numbers to a vertex, got %zu",
                          args.vertices.count);
    }
    *shape = args.shape;
    shape->type = (carom_shape_type)proto_shape_forms[args.form].type;
    shape->points = (const carom_vec2 *)args.points.values;
    shape->point_count = args.points.count / 2;
    shape->vertices = (const carom_vec3 *)args.vertices.values;
    shape->vertex_count = args.vertices.count / 3;
    shape->indices = args.indices.values;
    shape->index_count = args.indices.count;
    return PROTO_OK;
}

/* A list can be most of its message, and its user walks it anyway, so the last is not skipped. */
static proto_code decode_list(proto_decoder *decoder, proto_cursor *at, bool is_last,
                              proto_list *list)
{
    list->items = *at;
    if (!proto_read_array(&list->items, &list->count)) return mistyped(decoder, *at, "an array");
    if (!is_last) proto_skip(at);
    return PROTO_OK;
}

static proto_code decode_rare_value(proto_decoder *decoder, proto_cursor *at,
                                    const proto_field *field, bool is_last, void *value)
{
    const proto_cursor start = *at;
    const void *values = NULL;
    size_t count = 0;
    int64_t integer = 0;
    switch (field->type) {
    case PROTO_INTEGER:
        PROTO_TRY(decode_integer(decoder, at, field->flags & PROTO_NOT_ZERO ? 1 : 0, MAX_INTEGER,
                                 &integer));
        *(uint64_t *)value = (uint64_t)integer;
        return PROTO_OK;
    case PROTO_MOMENT:
        if (proto_read_number(at, value) && isfinite(*(double *)value)) return PROTO_OK;
        return mistyped(decoder, start, "a finite number");
    case PROTO_SCALE: return decode_scale(decoder, at, value);
    case PROTO_QUAT: return decode_quat(decoder, at, value);
    case PROTO_CHOICE: return decode_choice(decoder, at, field->choices, value);
    case PROTO_STRING:
    case PROTO_BYTES:
        if (proto_read_text(at, value)) return PROTO_OK;
        return mistyped(decoder, start, field->type == PROTO_STRING ? "a string" : "a bin");
    case PROTO_ANY: *(proto_text *)value = proto_read_encoded(at); return PROTO_OK;
    case PROTO_U32_COLUMN:
        PROTO_TRY(decode_column(decoder, at, field->type, &values, &count));
        *(proto_u32s *)value = (proto_u32s){values, count};
        return PROTO_OK;
    case PROTO_F32_COLUMN:
        PROTO_TRY(decode_column(decoder, at, field->type, &values, &count));
        *(proto_f32s *)value = (proto_f32s){values, count};
        return PROTO_OK;
    case PROTO_POINTS: return decode_points(decoder, at, value);
    case PROTO_SHAPE: return decode_shape(decoder, at, value);
    default: return decode_list(decoder, at, is_last, value);
    }
}

static void clear_value(proto_type type, void *value)
{
    switch (type) {
    case PROTO_ID: *(carom_id *)value = CAROM_NONE; break;
    case PROTO_COUNT: *(uint32_t *)value = 0; break;
    case PROTO_VEC: *(carom_vec3 *)value = (carom_vec3){0}; break;
    default: *(carom_shape *)value = (carom_shape){.type = CAROM_SHAPE_NONE};
    }
}

static inline proto_code decode_value(proto_decoder *decoder, proto_cursor *at,
                                      const proto_field *field, bool is_last, void *value)
{
    const proto_cursor start = *at;
    const bool not_zero = field->flags & PROTO_NOT_ZERO;
    if (proto_peek(start) == KIND_FALSE && field->flags & PROTO_CLEARABLE) {
        clear_value(field->type, value);
        ++*at;
        return PROTO_OK;
    }
    switch (field->type) {
    case PROTO_BOOL:
        return proto_read_bool(at, value) ? PROTO_OK : mistyped(decoder, start, "true or false");
    case PROTO_ID:
        return decode_u32(decoder, at, 0,
                          field->flags & PROTO_OR_NONE ? CAROM_NONE : CAROM_NONE - 1, value);
    case PROTO_COUNT: return decode_u32(decoder, at, not_zero, UINT32_MAX, value);
    case PROTO_BITS: return decode_u32(decoder, at, INT32_MIN, UINT32_MAX, value);
    case PROTO_REAL:
        PROTO_TRY(decode_real(decoder, at, value));
        return not_zero && *(float *)value <= 0 ? mistyped(decoder, start, "> 0") : PROTO_OK;
    case PROTO_VEC: {
        carom_vec3 *vec = value;
        PROTO_TRY(decode_vec(decoder, at, vec));
        if (!not_zero || vec->x != 0 || vec->y != 0 || vec->z != 0) return PROTO_OK;
        return proto_fail(decoder->error, PROTO_BAD_ARGS, " is a direction, and must not be zero");
    }
    case PROTO_BOX: return decode_box(decoder, at, value);
    default: return decode_rare_value(decoder, at, field, is_last, value);
    }
}

static proto_code missing(proto_decoder *decoder, const proto_fields *fields, uint64_t seen)
{
    const proto_field *field = &fields->items[__builtin_ctzll(fields->required & ~seen)];
    return proto_fail(decoder->error, PROTO_BAD_ARGS, "%s is required", field->name.data);
}

/* `index` is the place of `key` among the fields, or their count. */
static proto_code misplaced(proto_decoder *decoder, const proto_fields *fields, proto_text key,
                            size_t index, uint64_t seen)
{
    if (index == fields->count) {
        return proto_fail(decoder->error, PROTO_BAD_ARGS, "%s is an unknown key",
                          proto_quote(key).text);
    }
    const char *name = fields->items[index].name.data;
    if (seen >> index & 1) {
        return proto_fail(decoder->error, PROTO_BAD_ARGS, "%s is given twice", name);
    }
    return proto_fail(decoder->error, PROTO_BAD_ARGS, "%s is not for %dD worlds", name,
                      decoder->dims);
}

proto_code proto_decode(proto_decoder *decoder, proto_cursor *at, const proto_fields *fields,
                        void *args, uint32_t *given)
{
    proto_cursor next = *at;
    size_t keys_left;
    if (!proto_read_map(&next, &keys_left)) {
        mistyped(decoder, next, "a map");
        return proto_fail_within(decoder->error, "the arguments");
    }
    const unsigned other_dims = decoder->dims == 3 ? PROTO_ONLY_2D : PROTO_ONLY_3D;
    uint64_t seen = 0;
    uint32_t marks = 0;
    for (; keys_left > 0; keys_left--) {
        proto_text key;
        if (!proto_read_text(&next, &key)) {
            mistyped(decoder, next, "a string");
            return proto_fail_within(decoder->error, "each key");
        }
        if (proto_peek(next) == KIND_NIL) {
            next++;
            continue;
        }
        size_t index = 0;
        while (index < fields->count && !proto_text_equal(key, fields->items[index].name)) index++;
        if (index == fields->count || seen >> index & 1 ||
            fields->items[index].flags & other_dims) {
            return misplaced(decoder, fields, key, index, seen);
        }
        const proto_field *field = &fields->items[index];
        if (decode_value(decoder, &next, field, keys_left == 1, (char *)args + field->offset)) {
            return proto_fail_within(decoder->error, "%s", field->name.data);
        }
        seen |= (uint64_t)1 << index;
        marks |= field->mark;
    }
    *at = next;
    *given = marks;
    return fields->required & ~seen ? missing(decoder, fields, seen) : PROTO_OK;
}
/* NOLINTEND(misc-no-recursion) */
