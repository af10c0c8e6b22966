#include "proto/schema/encode.h"

#include "proto/wire/scan.h"

static const void *member_of(const proto_field *field, const void *base)
{
    return (const char *)base + field->offset;
}

static bool is_counted(const proto_field *field)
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

/* Whether two values that are not counted are the same, in what a world of `dims` reads of them. */
static bool same_value(const proto_field *field, const void *a, const void *b, int dims)
{
    const float *left = a, *right = b;
    size_t reals = 0;
    switch (field->type) {
    case PROTO_SHAPE: return ((const carom_shape *)a)->type == ((const carom_shape *)b)->type;
    case PROTO_REAL: reals = 1; break;
    case PROTO_SCALE: reals = dims == 2 ? 2 : 1; break;
    case PROTO_VEC: reals = (size_t)dims; break;
    case PROTO_QUAT: reals = 4; break;
    default: return memcmp(a, b, proto_value_size(field)) == 0;
    }
    while (reals && left[reals - 1] == right[reals - 1]) reals--;
    return reals == 0;
}

static bool is_default(const proto_fields *fields, const proto_field *field, const void *base,
                       int dims)
{
    if (is_counted(field)) return proto_load_run(field, base).count == 0;
    return same_value(field, member_of(field, base), member_of(field, fields->defaults), dims);
}

bool proto_has_value(const proto_field *field, const void *base, int dims)
{
    static const carom_shape zeros;
    const void *value = member_of(field, base);
    if (field->has_offset) return *((const bool *)base + field->has_offset);
    if (is_counted(field)) return proto_load_run(field, base).count > 0;
    if (field->type == PROTO_ID) return *(const carom_id *)value != CAROM_NONE;
    return field->type == PROTO_RECORD || !same_value(field, value, &zeros, dims);
}

uint64_t proto_keys_to_send(const proto_fields *fields, const void *base, int dims)
{
    uint64_t keys = fields->required;
    for (size_t i = 0; i < fields->count; i++) {
        const proto_field *field = &fields->items[i];
        if (field->flags & (proto_other_dims(dims) | PROTO_ONLY_RETURNED)) continue;
        if (!is_default(fields, field, base, dims)) keys |= (uint64_t)1 << i;
    }
    return keys;
}

static uint64_t keys_to_return(const proto_fields *fields, const void *base, int dims)
{
    uint64_t keys = 0;
    for (size_t i = 0; i < fields->count; i++) {
        const proto_field *field = &fields->items[i];
        if (field->flags & (proto_other_dims(dims) | PROTO_ONLY_SENT)) continue;
        if (field->flags & PROTO_SOMETIMES && !proto_has_value(field, base, dims)) continue;
        keys |= (uint64_t)1 << i;
    }
    return keys;
}

static void pack_text(msgpack_packer *packer, proto_text text)
{
    msgpack_pack_str(packer, text.size);
    if (text.size) msgpack_pack_str_body(packer, text.data, text.size);
}

static void pack_bin(msgpack_packer *packer, const void *bytes, size_t size)
{
    msgpack_pack_bin(packer, size);
    if (size) msgpack_pack_bin_body(packer, bytes, size);
}

static void pack_reals(msgpack_packer *packer, const float *reals, size_t count)
{
    msgpack_pack_array(packer, count);
    for (size_t i = 0; i < count; i++) msgpack_pack_float(packer, reals[i]);
}

static void pack_u32s(msgpack_packer *packer, const uint32_t *numbers, size_t count)
{
    msgpack_pack_array(packer, count);
    for (size_t i = 0; i < count; i++) msgpack_pack_uint32(packer, numbers[i]);
}

/* A number that is none of the choices goes as an empty word, for the server to refuse. */
static void pack_choice(msgpack_packer *packer, const char *const *choices, int choice)
{
    while (*choices && choice-- != 0) choices++;
    pack_text(packer, proto_text_of(*choices ? *choices : ""));
}

/* The library and the C client store any bytes. Only those that are one value return as that. */
static void pack_any(const proto_encoder *encoder, proto_run bytes)
{
    if (encoder->is_result && proto_measure(bytes.items, bytes.count) == bytes.count) {
        msgpack_pack_bin_body(encoder->packer, bytes.items, bytes.count);
    } else {
        pack_bin(encoder->packer, bytes.items, bytes.count);
    }
}

static void pack_run(const proto_encoder *encoder, const proto_field *field, proto_run run)
{
    msgpack_packer *packer = encoder->packer;
    const size_t dims = (size_t)encoder->dims;
    switch (field->type) {
    case PROTO_STRING: pack_text(packer, (proto_text){run.items, run.count}); break;
    case PROTO_BYTES: pack_bin(packer, run.items, run.count); break;
    case PROTO_ANY: pack_any(encoder, run); break;
    case PROTO_POINTS:
        msgpack_pack_array(packer, run.count);
        for (size_t i = 0; i < run.count; i++) {
            pack_reals(packer, (const float *)run.items + i * dims, dims);
        }
        break;
    default: pack_bin(packer, run.items, 4 * run.count * proto_count_unit(field, encoder->dims));
    }
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the value is, such as a shape in a shape's palette */
static void pack_single(const proto_encoder *encoder, const proto_field *field, const void *value)
{
    /* The server takes no larger integer, and as a limit this one is as good as none. */
    const uint64_t most = (UINT64_C(1) << 53) - 1;
    msgpack_packer *packer = encoder->packer;
    const size_t dims = (size_t)encoder->dims;
    switch (field->type) {
    case PROTO_BOOL: (*(const bool *)value ? msgpack_pack_true : msgpack_pack_false)(packer); break;
    case PROTO_ID:
    case PROTO_COUNT:
    case PROTO_BITS: msgpack_pack_uint32(packer, *(const uint32_t *)value); break;
    case PROTO_INTEGER: {
        const uint64_t integer = *(const uint64_t *)value;
        msgpack_pack_uint64(packer, integer < most ? integer : most);
        break;
    }
    case PROTO_SCALE:
        if (dims == 2) {
            pack_reals(packer, value, 2);
        } else {
            msgpack_pack_float(packer, *(const float *)value);
        }
        break;
    case PROTO_REAL: msgpack_pack_float(packer, *(const float *)value); break;
    case PROTO_DOUBLE: msgpack_pack_double(packer, *(const double *)value); break;
    case PROTO_VEC: pack_reals(packer, value, dims); break;
    case PROTO_VEC2: pack_reals(packer, value, 2); break;
    case PROTO_UVEC: pack_u32s(packer, value, dims); break;
    case PROTO_UVEC2: pack_u32s(packer, value, 2); break;
    case PROTO_QUAT: pack_reals(packer, value, 4); break;
    case PROTO_BOX:
        msgpack_pack_array(packer, 2);
        pack_reals(packer, value, dims);
        pack_reals(packer, (const float *)value + 3, dims);
        break;
    case PROTO_CHOICE: pack_choice(packer, field->choices, *(const int *)value); break;
    case PROTO_SHAPE: proto_encode_shape(encoder, value); break;
    case PROTO_RECORD: proto_encode(encoder, &field->record->fields, value); break;
    default: msgpack_pack_nil(packer); /* lists of tokens are only ever read */
    }
}

void proto_encode_value(const proto_encoder *encoder, const proto_field *field, const void *base)
{
    if (field->flags & PROTO_CLEARABLE && !proto_has_value(field, base, encoder->dims)) {
        msgpack_pack_false(encoder->packer);
    } else if (field->flags & PROTO_ARRAY) {
        const proto_run run = proto_load_run(field, base);
        const proto_field item = proto_item_of(field);
        msgpack_pack_array(encoder->packer, run.count);
        for (size_t i = 0; i < run.count; i++) {
            proto_encode_value(encoder, &item,
                               (const char *)run.items + i * proto_value_size(field));
        }
    } else if (is_counted(field)) {
        pack_run(encoder, field, proto_load_run(field, base));
    } else {
        pack_single(encoder, field, member_of(field, base));
    }
}

/* The map has room for `more` keys, which must be written next; returns its own. */
static uint64_t open_map(const proto_encoder *encoder, const proto_fields *fields, const void *base,
                         size_t more)
{
    const uint64_t keys = encoder->is_result ? keys_to_return(fields, base, encoder->dims)
                                             : proto_keys_to_send(fields, base, encoder->dims);
    msgpack_pack_map(encoder->packer, more + (size_t)__builtin_popcountll(keys));
    return keys;
}

static void pack_keys(const proto_encoder *encoder, const proto_fields *fields, const void *base,
                      uint64_t keys)
{
    for (; keys; keys &= keys - 1) {
        const proto_field *field = &fields->items[__builtin_ctzll(keys)];
        pack_text(encoder->packer, field->name);
        proto_encode_value(encoder, field, base);
    }
}

void proto_encode(const proto_encoder *encoder, const proto_fields *fields, const void *base)
{
    pack_keys(encoder, fields, base, open_map(encoder, fields, base, 0));
}

void proto_encode_shape(const proto_encoder *encoder, const carom_shape *shape)
{
    static const proto_shape_form unknown = {.name = PROTO_TEXT("none")};
    const proto_shape_form *form = proto_shape_form_of(shape->type, encoder->dims);
    if (!form) form = &unknown;
    const uint64_t keys = open_map(encoder, &form->fields, shape, 1);
    pack_text(encoder->packer, (proto_text)PROTO_TEXT("type"));
    pack_text(encoder->packer, form->name);
    pack_keys(encoder, &form->fields, shape, keys);
}
/* NOLINTEND(misc-no-recursion) */
