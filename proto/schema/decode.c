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

static proto_code decode_scale(proto_decoder *decoder, proto_cursor *at, proto_scale *scale)
{
    const bool is_vec = proto_peek(*at) == KIND_ARRAY;
    carom_vec3 vec = {0};
    if (is_vec) {
        PROTO_TRY(decode_vec(decoder, at, &vec));
    } else {
        PROTO_TRY(decode_real(decoder, at, &vec.x));
        vec.y = vec.z = vec.x;
    }
    *scale = proto_scale_of(vec, is_vec && decoder->dims == 3);
    return PROTO_OK;
}

enum { CHOICES_SIZE = 200 };

static void list_choice(char list[CHOICES_SIZE], size_t place, const char *word)
{
    const size_t used = strlen(list);
    (void)snprintf(list + used, CHOICES_SIZE - used, "%s %s", place ? "," : "", word);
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
    char wanted[CHOICES_SIZE] = "one of";
    for (size_t i = 0; choices[i]; i++) list_choice(wanted, i, choices[i]);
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

/* `count` vecs, packed. The cursor is at the first. */
static proto_code decode_vecs(proto_decoder *decoder, proto_cursor *at, size_t count,
                              const void **values)
{
    const size_t dims = (size_t)decoder->dims;
    float *packed = proto_arena_take(decoder->arena, count * dims * sizeof(float));
    if (!packed) return no_room(decoder);
    for (size_t i = 0; i < count; i++) {
        carom_vec3 vec = {0};
        if (decode_vec(decoder, at, &vec)) return proto_fail_within(decoder->error, "[%zu]", i);
        memcpy(packed + i * dims, &vec, dims * sizeof(float));
    }
    *values = packed;
    return PROTO_OK;
}

/* The run counts numbers. */
static proto_code decode_numbers(proto_decoder *decoder, proto_cursor *at, const proto_field *field,
                                 proto_run *run)
{
    proto_text bytes;
    size_t count;
    if (proto_read_text(at, &bytes)) {
        return decode_packed_column(decoder, bytes, &run->items, &run->count);
    }
    if (!proto_read_array(at, &count))
        return mistyped(decoder, *at, "a bin or an array of numbers");

    if (count && proto_peek(*at) == KIND_ARRAY) {
        if (field->element != PROTO_OF_VECS) {
            return mistyped(decoder, *at, "flat, with each item a number");
        }
        run->count = count * (size_t)decoder->dims;
        return decode_vecs(decoder, at, count, &run->items);
    }
    void *column = proto_arena_take(decoder->arena, count * 4);
    if (!column) return no_room(decoder);
    for (size_t i = 0; i < count; i++) {
        const proto_code code =
            field->type == PROTO_F32_COLUMN
                ? decode_real(decoder, at, (float *)column + i)
                : decode_u32(decoder, at, 0, UINT32_MAX, (uint32_t *)column + i);
        if (code) return proto_fail_within(decoder->error, "[%zu]", i);
    }
    *run = (proto_run){column, count};
    return PROTO_OK;
}

static proto_code decode_column(proto_decoder *decoder, proto_cursor *at, const proto_field *field,
                                proto_run *run)
{
    PROTO_TRY(decode_numbers(decoder, at, field, run));
    const size_t unit = proto_count_unit(field, decoder->dims);
    if (unit == 1) return PROTO_OK;
    if (run->count % unit != 0) {
        return proto_fail(decoder->error, PROTO_BAD_ARGS,
                          " must hold a multiple of %zu numbers, got %zu", unit, run->count);
    }
    run->count /= unit;
    return PROTO_OK;
}

/* An array of vecs, or the bytes of an f32 column of them. */
static proto_code decode_points(proto_decoder *decoder, proto_cursor *at, proto_run *run)
{
    static const proto_field column = {
        .type = PROTO_F32_COLUMN, .element = PROTO_OF_VECS, .count_offset = sizeof(void *)};
    const proto_cursor start = *at;
    if (proto_read_array(at, &run->count)) return decode_vecs(decoder, at, run->count, &run->items);
    proto_cursor probe = start;
    proto_text bytes;
    if (!proto_read_text(&probe, &bytes)) return mistyped(decoder, start, "an array of points");
    return decode_column(decoder, at, &column, run);
}

static proto_code decode_materials(proto_decoder *decoder, proto_cursor *at,
                                   carom_materials *materials)
{
    static const proto_field column = {.type = PROTO_U32_COLUMN};
    proto_run run;
    PROTO_TRY(decode_column(decoder, at, &column, &run));
    const uint32_t *wide = run.items;
    uint32_t bits = 0;
    for (size_t i = 0; i < run.count; i++) bits |= wide[i];
    *materials = (carom_materials){wide, run.count, sizeof *wide};
    if (bits > UINT16_MAX) return PROTO_OK;

    materials->width = bits > UINT8_MAX ? 2 : 1;
    void *narrow = proto_arena_take(decoder->arena, run.count * materials->width);
    if (!narrow) return no_room(decoder);
    for (size_t i = 0; i < run.count; i++) {
        if (materials->width == 1) ((uint8_t *)narrow)[i] = (uint8_t)wide[i];
        if (materials->width == 2) ((uint16_t *)narrow)[i] = (uint16_t)wide[i];
    }
    materials->values = narrow;
    return PROTO_OK;
}

static proto_code decode_rings(proto_decoder *decoder, proto_cursor *at, carom_rings *rings)
{
    size_t count;
    if (!proto_read_array(at, &count)) return mistyped(decoder, *at, "an array of lists of points");
    proto_run *runs = proto_arena_take(decoder->arena, count * sizeof *runs);
    uint32_t *sizes = proto_arena_take(decoder->arena, count * sizeof *sizes);
    if (!runs || !sizes) return no_room(decoder);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (decode_points(decoder, at, &runs[i])) {
            return proto_fail_within(decoder->error, "[%zu]", i);
        }
        sizes[i] = (uint32_t)runs[i].count;
        total += runs[i].count;
    }
    carom_vec2 *points = proto_arena_take(decoder->arena, total * sizeof *points);
    if (!points) return no_room(decoder);
    *rings = (carom_rings){points, total, sizes, count};
    for (size_t i = 0; i < count; points += sizes[i++]) {
        memcpy(points, runs[i].items, sizes[i] * sizeof *points);
    }
    return PROTO_OK;
}

static proto_code decode_vec2(proto_decoder *decoder, proto_cursor *at, carom_vec2 *vec)
{
    PROTO_TRY(decode_tuple(decoder, at, 2, "[x, y]"));
    PROTO_TRY(decode_real(decoder, at, &vec->x));
    return decode_real(decoder, at, &vec->y);
}

static proto_code decode_u32s(proto_decoder *decoder, proto_cursor *at, const proto_field *field,
                              size_t count, uint32_t *numbers)
{
    PROTO_TRY(decode_tuple(decoder, at, count, count == 3 ? "3 integers" : "2 integers"));
    for (size_t i = 0; i < count; i++) {
        if (decode_u32(decoder, at, !!(field->flags & PROTO_NOT_ZERO), UINT32_MAX, &numbers[i])) {
            return proto_fail_within(decoder->error, "[%zu]", i);
        }
    }
    return PROTO_OK;
}

__attribute__((cold)) static proto_code unknown_shape(proto_decoder *decoder, proto_cursor type)
{
    if (!type || proto_peek(type) == KIND_NIL) {
        return proto_fail(decoder->error, PROTO_BAD_ARGS, ".type is required");
    }
    char wanted[CHOICES_SIZE] = "one of";
    for (size_t i = 0; i < proto_shape_form_count; i++) {
        list_choice(wanted, i, proto_shape_forms[i].name.data);
    }
    mistyped(decoder, type, wanted);
    return proto_fail_within(decoder->error, ".type");
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than a request may nest */
static proto_code decode_map(proto_decoder *decoder, proto_cursor *at, const proto_fields *fields,
                             void *args, uint32_t *given, proto_cursor type);
static inline proto_code decode_value(proto_decoder *decoder, proto_cursor *at,
                                      const proto_field *field, bool is_last, void *base);

static proto_code decode_shape(proto_decoder *decoder, proto_cursor *at, carom_shape *shape)
{
    if (proto_peek(*at) != KIND_MAP) return mistyped(decoder, *at, "a map with a type");
    const proto_cursor type = proto_find(*at, "type");
    proto_cursor word = type;
    proto_text name;
    const proto_shape_form *form =
        type && proto_read_text(&word, &name) ? proto_shape_form_find(name) : NULL;
    if (!form) return unknown_shape(decoder, type);
    if (form->flags & proto_other_dims(decoder->dims)) {
        return proto_fail(decoder->error, PROTO_BAD_ARGS, ".type %s is only for %dD worlds",
                          form->name.data, form->flags & PROTO_ONLY_2D ? 2 : 3);
    }
    uint32_t given;
    if (decode_map(decoder, at, &form->fields, shape, &given, type)) {
        return proto_fail_within(decoder->error, ".");
    }
    shape->type = form->type;
    return PROTO_OK;
}

static proto_code decode_record(proto_decoder *decoder, proto_cursor *at,
                                const proto_record *record, void *value)
{
    proto_cursor map = *at;
    size_t count;
    uint32_t given;
    if (!proto_read_map(&map, &count)) return mistyped(decoder, map, "a map");
    if (decode_map(decoder, at, &record->fields, value, &given, NULL) == PROTO_OK) return PROTO_OK;
    return proto_fail_within(decoder->error, ".");
}

static proto_code decode_array(proto_decoder *decoder, proto_cursor *at, const proto_field *field,
                               void *base)
{
    size_t count;
    if (!proto_read_array(at, &count)) return mistyped(decoder, *at, "an array");
    if (field->most && count > field->most) {
        return proto_fail(decoder->error, PROTO_TOO_LARGE,
                          " may hold at most %" PRIu32 " items, got %zu", field->most, count);
    }
    const size_t size = proto_value_size(field);
    char *items = proto_arena_take(decoder->arena, count * size);
    if (!items) return no_room(decoder);
    memset(items, 0, count * size);
    const proto_field item = proto_item_of(field);
    for (size_t i = 0; i < count; i++) {
        if (decode_value(decoder, at, &item, false, items + i * size)) {
            return proto_fail_within(decoder->error, "[%zu]", i);
        }
    }
    proto_store_run(field, base, (proto_run){items, count});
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
                                    const proto_field *field, bool is_last, void *base)
{
    const proto_cursor start = *at;
    void *value = (char *)base + field->offset;
    proto_text text;
    proto_run run = {0};
    int64_t integer = 0;
    switch (field->type) {
    case PROTO_INTEGER:
        PROTO_TRY(decode_integer(decoder, at, field->flags & PROTO_NOT_ZERO ? 1 : 0, MAX_INTEGER,
                                 &integer));
        *(uint64_t *)value = (uint64_t)integer;
        return PROTO_OK;
    case PROTO_DOUBLE:
        if (proto_read_number(at, value) && isfinite(*(double *)value)) return PROTO_OK;
        return mistyped(decoder, start, "a finite number");
    case PROTO_SCALE: return decode_scale(decoder, at, value);
    case PROTO_QUAT: return decode_quat(decoder, at, value);
    case PROTO_CHOICE: return decode_choice(decoder, at, field->choices, value);
    case PROTO_VEC2: return decode_vec2(decoder, at, value);
    case PROTO_UVEC: return decode_u32s(decoder, at, field, (size_t)decoder->dims, value);
    case PROTO_UVEC2: return decode_u32s(decoder, at, field, 2, value);
    case PROTO_RINGS: return decode_rings(decoder, at, value);
    case PROTO_MATERIALS: return decode_materials(decoder, at, value);
    case PROTO_SHAPE: return decode_shape(decoder, at, value);
    case PROTO_RECORD: return decode_record(decoder, at, field->record, value);
    case PROTO_STRING:
    case PROTO_BYTES:
        if (!proto_read_text(at, &text)) {
            return mistyped(decoder, start, field->type == PROTO_STRING ? "a string" : "a bin");
        }
        run = (proto_run){text.data, text.size};
        break;
    case PROTO_ANY:
        text = proto_read_encoded(at);
        run = (proto_run){text.data, text.size};
        break;
    case PROTO_U32_COLUMN:
    case PROTO_F32_COLUMN: PROTO_TRY(decode_column(decoder, at, field, &run)); break;
    case PROTO_POINTS: PROTO_TRY(decode_points(decoder, at, &run)); break;
    default: return decode_list(decoder, at, is_last, value);
    }
    proto_store_run(field, base, run);
    return PROTO_OK;
}

/* Whether the value at `at` says that the key has none: false, or a limit past every real. */
static bool says_none(proto_cursor at, const proto_field *field)
{
    double number;
    if (field->flags & PROTO_CLEARABLE) return proto_peek(at) == KIND_FALSE;
    return field->flags & PROTO_ENDLESS && proto_read_number(&at, &number) &&
           number > CAROM_MAX_REAL;
}

__attribute__((always_inline)) static inline proto_code decode_value(proto_decoder *decoder,
                                                                     proto_cursor *at,
                                                                     const proto_field *field,
                                                                     bool is_last, void *base)
{
    const proto_cursor start = *at;
    void *value = (char *)base + field->offset;
    const bool not_zero = field->flags & PROTO_NOT_ZERO;
    if (field->flags & (PROTO_CLEARABLE | PROTO_ENDLESS | PROTO_ARRAY)) {
        if (field->flags & PROTO_ARRAY) return decode_array(decoder, at, field, base);
        /* None is what the defaults left in the member. */
        if (says_none(start, field)) {
            ++*at;
            return PROTO_OK;
        }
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
    default: return decode_rare_value(decoder, at, field, is_last, base);
    }
}

/* The name of the shape whose `type` has this value, which has been checked. */
static const char *shape_name(proto_cursor type)
{
    proto_text name = {0};
    proto_read_text(&type, &name);
    return proto_shape_form_find(name)->name.data;
}

__attribute__((cold)) static proto_code missing(proto_decoder *decoder, const proto_fields *fields,
                                                uint64_t seen, proto_cursor type)
{
    const char *name = fields->items[__builtin_ctzll(fields->required & ~seen)].name.data;
    return proto_fail(decoder->error, PROTO_BAD_ARGS, "%s is required%s%s", name,
                      type ? " for a " : "", type ? shape_name(type) : "");
}

/* `index` is the place of `key` among the fields, or their count. */
__attribute__((cold)) static proto_code misplaced(proto_decoder *decoder,
                                                  const proto_fields *fields, proto_text key,
                                                  size_t index, uint64_t seen, proto_cursor type)
{
    proto_error *error = decoder->error;
    if (index == fields->count) {
        const proto_quoted quoted = proto_quote(key);
        if (!type) return proto_fail(error, PROTO_BAD_ARGS, "%s is an unknown key", quoted.text);
        if (proto_text_is(key, "type"))
            return proto_fail(error, PROTO_BAD_ARGS, "type is given twice");
        return proto_fail(error, PROTO_BAD_ARGS, "%s is not a key of a %s", quoted.text,
                          shape_name(type));
    }
    const proto_field *field = &fields->items[index];
    const char *name = field->name.data;
    if (seen >> index & 1) return proto_fail(error, PROTO_BAD_ARGS, "%s is given twice", name);
    if (field->flags & PROTO_ONLY_RETURNED) {
        return proto_fail(error, PROTO_BAD_ARGS, "%s is only for results: %s", name, field->help);
    }
    return proto_fail(error, PROTO_BAD_ARGS, "%s is not for %dD worlds", name, decoder->dims);
}

/* `type` is the value of that key if the map is a shape, and otherwise NULL. */
static proto_code decode_map(proto_decoder *decoder, proto_cursor *at, const proto_fields *fields,
                             void *args, uint32_t *given, proto_cursor type)
{
    if (fields->size) memcpy(args, fields->defaults, fields->size);
    proto_cursor next = *at;
    size_t keys_left;
    if (!proto_read_map(&next, &keys_left)) {
        mistyped(decoder, next, "a map");
        return proto_fail_within(decoder->error, "the arguments");
    }
    const unsigned refused = proto_other_dims(decoder->dims) | PROTO_ONLY_RETURNED;
    uint64_t seen = 0;
    uint32_t marks = 0, body_keys = 0;
    for (; keys_left > 0; keys_left--) {
        proto_text key;
        if (!proto_read_text(&next, &key)) {
            mistyped(decoder, next, "a string");
            return proto_fail_within(decoder->error, "each key");
        }
        if (proto_peek(next) == KIND_NIL || next == type) {
            next++;
            continue;
        }
        size_t index = 0;
        while (index < fields->count && !proto_text_equal(key, fields->items[index].name)) index++;
        if (index == fields->count || seen >> index & 1 || fields->items[index].flags & refused) {
            return misplaced(decoder, fields, key, index, seen, type);
        }
        const proto_field *field = &fields->items[index];
        if (decode_value(decoder, &next, field, keys_left == 1, args)) {
            return proto_fail_within(decoder->error, "%s", field->name.data);
        }
        seen |= (uint64_t)1 << index;
        marks |= field->mark;
        body_keys |= field->body_key;
    }
    *at = next;
    *given = marks;
    decoder->body_keys = body_keys;
    return fields->required & ~seen ? missing(decoder, fields, seen, type) : PROTO_OK;
}
/* NOLINTEND(misc-no-recursion) */

proto_code proto_decode(proto_decoder *decoder, proto_cursor *at, const proto_fields *fields,
                        void *args, uint32_t *given)
{
    return decode_map(decoder, at, fields, args, given, NULL);
}
