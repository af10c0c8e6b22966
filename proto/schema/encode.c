#include "proto/schema/encode.h"

#include "proto/wire/scan.h"

static bool is_default(const proto_fields *fields, const proto_field *field, const void *base,
                       int dims)
{
    if (proto_is_counted(field)) return proto_load_run(field, base).count == 0;
    return proto_same_value(field, proto_member_of(field, base),
                            proto_member_of(field, fields->defaults), dims);
}

uint64_t proto_keys_to_send(const proto_fields *fields, const void *base, int dims)
{
    uint64_t keys = fields->required;
    for (size_t i = 0; i < fields->count; i++) {
        const proto_field *field = &fields->items[i];
        /* A key that only results have goes too if it is set, for the server to refuse. */
        if (field->flags & proto_other_dims(dims)) continue;
        if (!is_default(fields, field, base, dims)) keys |= (uint64_t)1 << i;
    }
    return keys;
}

static uint64_t keys_to_return(const proto_fields *fields, const void *base, int dims)
{
    uint64_t keys = 0;
    for (size_t i = 0; i < fields->count; i++) {
        keys |= (uint64_t)proto_is_returned(&fields->items[i], base, dims) << i;
    }
    return keys;
}

/* Small pieces gather here, where packing one is a store or two, before the caller's packer is
 * called with them all. */
typedef struct output {
    proto_encoder encoder;
    size_t size;
    char bytes[512];
} output;

static void open_output(output *out, const proto_encoder *encoder)
{
    out->encoder = *encoder;
    out->size = 0;
}

/* Passes on what has gathered, and then `more`. */
__attribute__((noinline)) static void flush(output *out, const char *more, size_t size)
{
    if (out->size) msgpack_pack_bin_body(out->encoder.packer, out->bytes, out->size);
    if (size) msgpack_pack_bin_body(out->encoder.packer, more, size);
    out->size = 0;
}

static inline int gather(void *context, const char *bytes, size_t size)
{
    output *out = context;
    const size_t used = out->size;
    if (size > sizeof out->bytes - used) {
        flush(out, bytes, size);
    } else {
        out->size = used + size;
        memcpy(out->bytes + used, bytes, size);
    }
    return 0;
}

#define PACKER(out) (&(msgpack_packer){out, gather})
#define LEAF __attribute__((flatten)) static inline void

LEAF pack_bool(output *out, bool value)
{
    if (value) {
        msgpack_pack_true(PACKER(out));
    } else {
        msgpack_pack_false(PACKER(out));
    }
}

LEAF pack_u32(output *out, uint32_t value)
{
    msgpack_pack_uint32(PACKER(out), value);
}

LEAF pack_real(output *out, float value)
{
    msgpack_pack_float(PACKER(out), value);
}

LEAF pack_array(output *out, size_t count)
{
    msgpack_pack_array(PACKER(out), count);
}

LEAF pack_text(output *out, proto_text text)
{
    msgpack_pack_str(PACKER(out), text.size);
    if (text.size) msgpack_pack_str_body(PACKER(out), text.data, text.size);
}

static void pack_bin(output *out, const void *bytes, size_t size)
{
    msgpack_pack_bin(PACKER(out), size);
    if (size) msgpack_pack_bin_body(PACKER(out), bytes, size);
}

static void pack_reals(output *out, const float *reals, size_t count)
{
    pack_array(out, count);
    for (size_t i = 0; i < count; i++) pack_real(out, reals[i]);
}

static void pack_u32s(output *out, const uint32_t *numbers, size_t count)
{
    pack_array(out, count);
    for (size_t i = 0; i < count; i++) pack_u32(out, numbers[i]);
}

static void pack_scale(output *out, const proto_scale *scale)
{
    const float even = scale->scale.x;
    const carom_vec3 axes = scale->axis_scale;
    if (out->encoder.dims == 2) {
        pack_reals(out, (const float[]){scale->scale.x, scale->scale.y}, 2);
    } else if (proto_has_axis_scale(scale)) {
        pack_reals(out, (const float[]){even * axes.x, even * axes.y, even * axes.z}, 3);
    } else {
        pack_real(out, even);
    }
}

/* A caller's sizes may ask for more points than there are. Those rings go empty, for the server to
 * refuse. */
static void pack_rings(output *out, const carom_rings *rings)
{
    pack_array(out, rings->count);
    for (size_t i = 0, used = 0; i < rings->count; i++) {
        const size_t size = rings->sizes[i] <= rings->point_count - used ? rings->sizes[i] : 0;
        pack_array(out, size);
        for (size_t k = 0; k < size; k++) pack_reals(out, (const float *)&rings->points[used++], 2);
    }
}

static void pack_materials(output *out, const carom_materials *materials)
{
    msgpack_pack_bin(PACKER(out), materials->count * sizeof(uint32_t));
    for (size_t i = 0; i < materials->count; i++) {
        const uint32_t material = carom_materials_get(materials, i);
        msgpack_pack_bin_body(PACKER(out), &material, sizeof material);
    }
}

/* A number that is none of the choices goes as an empty word, for the server to refuse. */
static void pack_choice(output *out, const char *const *choices, int choice)
{
    while (*choices && choice-- != 0) choices++;
    pack_text(out, proto_text_of(*choices ? *choices : ""));
}

/* The library and the C client store any bytes. Only those that are one value return as that. */
static void pack_any(output *out, proto_run bytes)
{
    if (out->encoder.is_result && proto_measure(bytes.items, bytes.count) == bytes.count) {
        msgpack_pack_bin_body(PACKER(out), bytes.items, bytes.count);
    } else {
        pack_bin(out, bytes.items, bytes.count);
    }
}

static void pack_run(output *out, const proto_field *field, proto_run run)
{
    const size_t dims = (size_t)out->encoder.dims;
    switch (field->type) {
    case PROTO_STRING: pack_text(out, (proto_text){run.items, run.count}); break;
    case PROTO_BYTES: pack_bin(out, run.items, run.count); break;
    case PROTO_ANY: pack_any(out, run); break;
    case PROTO_POINTS:
        pack_array(out, run.count);
        for (size_t i = 0; i < run.count; i++) {
            pack_reals(out, (const float *)run.items + i * dims, dims);
        }
        break;
    default: pack_bin(out, run.items, 4 * run.count * proto_count_unit(field, out->encoder.dims));
    }
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the value is, such as a shape in a shape's palette */
static void pack_map(output *out, const proto_fields *fields, const void *base);
static void pack_shape(output *out, const carom_shape *shape);

static void pack_single(output *out, const proto_field *field, const void *value)
{
    /* The server takes no larger integer, and as a limit this one is as good as none. */
    const uint64_t most = (UINT64_C(1) << 53) - 1;
    const size_t dims = (size_t)out->encoder.dims;
    switch (field->type) {
    case PROTO_BOOL: pack_bool(out, *(const bool *)value); break;
    case PROTO_ID:
    case PROTO_COUNT:
    case PROTO_BITS: pack_u32(out, *(const uint32_t *)value); break;
    case PROTO_INTEGER: {
        const uint64_t integer = *(const uint64_t *)value;
        msgpack_pack_uint64(PACKER(out), integer < most ? integer : most);
        break;
    }
    case PROTO_SCALE: pack_scale(out, value); break;
    case PROTO_REAL: pack_real(out, *(const float *)value); break;
    case PROTO_DOUBLE: msgpack_pack_double(PACKER(out), *(const double *)value); break;
    case PROTO_VEC: pack_reals(out, value, dims); break;
    case PROTO_VEC2: pack_reals(out, value, 2); break;
    case PROTO_UVEC: pack_u32s(out, value, dims); break;
    case PROTO_UVEC2: pack_u32s(out, value, 2); break;
    case PROTO_QUAT: pack_reals(out, value, 4); break;
    case PROTO_BOX:
        pack_array(out, 2);
        pack_reals(out, value, dims);
        pack_reals(out, (const float *)value + 3, dims);
        break;
    case PROTO_CHOICE: pack_choice(out, field->choices, *(const int *)value); break;
    case PROTO_RINGS: pack_rings(out, value); break;
    case PROTO_MATERIALS: pack_materials(out, value); break;
    case PROTO_SHAPE: pack_shape(out, value); break;
    case PROTO_RECORD: pack_map(out, &field->record->fields, value); break;
    default: msgpack_pack_nil(PACKER(out)); /* lists of tokens are only ever read */
    }
}

static void pack_value(output *out, const proto_field *field, const void *base)
{
    if (field->flags & PROTO_CLEARABLE && !proto_has_value(field, base, out->encoder.dims)) {
        pack_bool(out, false);
    } else if (field->flags & PROTO_ARRAY) {
        const proto_run run = proto_load_run(field, base);
        const proto_field item = proto_item_of(field);
        pack_array(out, run.count);
        for (size_t i = 0; i < run.count; i++) {
            pack_value(out, &item, (const char *)run.items + i * proto_value_size(field));
        }
    } else if (proto_is_counted(field)) {
        pack_run(out, field, proto_load_run(field, base));
    } else {
        pack_single(out, field, proto_member_of(field, base));
    }
}

/* The map has room for `more` keys, which must be written next; returns its own. */
static uint64_t open_map(output *out, const proto_fields *fields, const void *base, size_t more)
{
    const uint64_t keys = out->encoder.is_result
                              ? keys_to_return(fields, base, out->encoder.dims)
                              : proto_keys_to_send(fields, base, out->encoder.dims);
    msgpack_pack_map(PACKER(out), more + (size_t)__builtin_popcountll(keys));
    return keys;
}

static void pack_keys(output *out, const proto_fields *fields, const void *base, uint64_t keys)
{
    for (; keys; keys &= keys - 1) {
        const proto_field *field = &fields->items[__builtin_ctzll(keys)];
        pack_text(out, field->name);
        pack_value(out, field, base);
    }
}

static void pack_map(output *out, const proto_fields *fields, const void *base)
{
    pack_keys(out, fields, base, open_map(out, fields, base, 0));
}

static void pack_shape(output *out, const carom_shape *shape)
{
    static const proto_shape_form unknown = {.name = PROTO_TEXT("none")};
    const proto_shape_form *form = proto_shape_form_of(shape->type, out->encoder.dims);
    if (!form) form = &unknown;
    const proto_fields *fields = out->encoder.only_shape_types ? &unknown.fields : &form->fields;
    const uint64_t keys = open_map(out, fields, shape, 1);
    pack_text(out, (proto_text)PROTO_TEXT("type"));
    pack_text(out, form->name);
    pack_keys(out, fields, shape, keys);
}
/* NOLINTEND(misc-no-recursion) */

void proto_encode_value(const proto_encoder *encoder, const proto_field *field, const void *base)
{
    output out;
    open_output(&out, encoder);
    pack_value(&out, field, base);
    flush(&out, NULL, 0);
}

void proto_encode(const proto_encoder *encoder, const proto_fields *fields, const void *base)
{
    output out;
    open_output(&out, encoder);
    pack_map(&out, fields, base);
    flush(&out, NULL, 0);
}

void proto_encode_shape(const proto_encoder *encoder, const carom_shape *shape)
{
    output out;
    open_output(&out, encoder);
    pack_shape(&out, shape);
    flush(&out, NULL, 0);
}
