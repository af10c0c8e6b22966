#include "decode_record.h"

#include "writer.h"

void *decoding_allocate(decoding *decoding, size_t size)
{
    size = (size / MSGPACK_ZONE_ALIGN + 1) * MSGPACK_ZONE_ALIGN;
    decoding->used += size + MSGPACK_ZONE_ALIGN;
    void *block = msgpack_zone_malloc(decoding->zone, size);
    if (!block) decoding->code = CAROM_CODE_OUT_OF_MEMORY;
    return block;
}

const void *decoding_copy(decoding *decoding, const carom_value *value, size_t *size)
{
    const void *data = carom_value_bytes(value, size);
    char *copy = decoding_allocate(decoding, *size + 1);
    if (!copy) return NULL;
    if (*size) memcpy(copy, data, *size);
    copy[*size] = '\0';
    return copy;
}

size_t choice_of(const carom_value *word, const char *const *words)
{
    size_t place = 0;
    while (words[place] && !carom_value_is(word, words[place])) place++;
    return place;
}

static void read_reals(const carom_value *array, float *reals, size_t count)
{
    for (size_t i = 0; i < count; i++) reals[i] = (float)carom_value_real(carom_value_at(array, i));
}

static void read_u32s(const carom_value *array, uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (uint32_t)carom_value_int(carom_value_at(array, i));
    }
}

static void read_scale(const carom_value *value, proto_scale *scale)
{
    const size_t count = carom_value_count(value);
    const float even = count ? 1 : (float)carom_value_real(value);
    float reals[] = {even, even, even};
    read_reals(value, reals, count < 3 ? count : 3);
    *scale = proto_scale_of((carom_vec3){reals[0], reals[1], reals[2]}, count == 3);
}

/* Text and bytes come as they are, and any other value as its MessagePack. */
static proto_run any_of(decoding *decoding, const carom_value *value)
{
    const carom_value_type type = carom_value_type_of(value);
    carom_writer encoded = {0};
    msgpack_object object = *object_of(value);
    if (type != CAROM_VALUE_BYTES && type != CAROM_VALUE_TEXT) {
        msgpack_packer packer = writer_packer(&encoded);
        msgpack_pack_object(&packer, object);
        if (encoded.failed) decoding->code = CAROM_CODE_OUT_OF_MEMORY;
        object.type = MSGPACK_OBJECT_BIN;
        object.via.bin = (msgpack_object_bin){(uint32_t)encoded.bytes.size, encoded.bytes.data};
    }
    proto_run run;
    run.items = decoding_copy(decoding, value_of(&object), &run.count);
    bytes_free(&encoded.bytes);
    return run;
}

static proto_run column_of(decoding *decoding, const proto_field *field, const carom_value *value)
{
    const size_t unit = sizeof(uint32_t) * proto_count_unit(field, (int)decoding->dims);
    size_t size;
    const void *numbers = decoding_copy(decoding, value, &size);
    if (numbers && size % unit != 0) decoding->code = CAROM_CODE_BAD_REPLY;
    return (proto_run){numbers, size / unit};
}

static proto_run points_of(decoding *decoding, const carom_value *value)
{
    const size_t count = carom_value_count(value), dims = decoding->dims;
    float *reals = decoding_allocate(decoding, count * dims * sizeof *reals);
    for (size_t i = 0; reals && i < count; i++) {
        read_reals(carom_value_at(value, i), reals + i * dims, dims);
    }
    return (proto_run){reals, count};
}

static carom_rings rings_of(decoding *decoding, const carom_value *value)
{
    const size_t count = carom_value_count(value);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += carom_value_count(carom_value_at(value, i));
    uint32_t *sizes = decoding_allocate(decoding, count * sizeof *sizes);
    carom_vec2 *points = decoding_allocate(decoding, total * sizeof *points);
    if (!sizes || !points) return (carom_rings){0};
    for (size_t i = 0, used = 0; i < count; i++) {
        const carom_value *ring = carom_value_at(value, i);
        sizes[i] = (uint32_t)carom_value_count(ring);
        for (size_t k = 0; k < sizes[i]; k++) {
            read_reals(carom_value_at(ring, k), (float *)&points[used++], 2);
        }
    }
    return (carom_rings){points, total, sizes, count};
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than a reply may nest */
static void read_shape(decoding *decoding, const carom_value *value, carom_shape *shape)
{
    proto_text name;
    name.data = carom_value_bytes(carom_value_get(value, "type"), &name.size);
    const proto_shape_form *form = proto_shape_form_find(name);
    if (!form) return;
    decode_record(decoding, &form->fields, value, shape);
    shape->type = form->type;
}

static void read_single(decoding *decoding, const proto_field *field, const carom_value *value,
                        void *base)
{
    void *member = (char *)base + field->offset;
    switch (field->type) {
    case PROTO_BOOL: *(bool *)member = carom_value_bool(value); break;
    case PROTO_ID:
    case PROTO_COUNT:
    case PROTO_BITS: *(uint32_t *)member = (uint32_t)carom_value_int(value); break;
    case PROTO_INTEGER: *(uint64_t *)member = (uint64_t)carom_value_int(value); break;
    case PROTO_REAL: *(float *)member = (float)carom_value_real(value); break;
    case PROTO_DOUBLE: *(double *)member = carom_value_real(value); break;
    case PROTO_VEC:
    case PROTO_VEC2:
    case PROTO_QUAT: read_reals(value, member, proto_value_size(field) / sizeof(float)); break;
    case PROTO_UVEC:
    case PROTO_UVEC2: read_u32s(value, member, proto_value_size(field) / sizeof(uint32_t)); break;
    case PROTO_SCALE: read_scale(value, member); break;
    case PROTO_BOX:
        read_reals(carom_value_at(value, 0), member, 3);
        read_reals(carom_value_at(value, 1), (float *)member + 3, 3);
        break;
    case PROTO_CHOICE: *(int *)member = (int)choice_of(value, field->choices); break;
    case PROTO_STRING:
    case PROTO_BYTES:
    case PROTO_ANY: proto_store_run(field, base, any_of(decoding, value)); break;
    case PROTO_U32_COLUMN:
    case PROTO_F32_COLUMN: proto_store_run(field, base, column_of(decoding, field, value)); break;
    case PROTO_POINTS: proto_store_run(field, base, points_of(decoding, value)); break;
    case PROTO_RINGS: *(carom_rings *)member = rings_of(decoding, value); break;
    case PROTO_MATERIALS: {
        const proto_run run = column_of(decoding, field, value);
        *(carom_materials *)member = (carom_materials){run.items, run.count, sizeof(uint32_t)};
        break;
    }
    case PROTO_SHAPE: read_shape(decoding, value, member); break;
    case PROTO_RECORD: decode_record(decoding, &field->record->fields, value, member); break;
    case PROTO_BODIES:
    case PROTO_OPS:
    case PROTO_OUTCOMES: break;
    }
}

static proto_run array_of(decoding *decoding, const proto_field *field, const carom_value *value)
{
    const proto_field item = proto_item_of(field);
    const size_t count = carom_value_count(value), size = proto_value_size(field);
    char *items = decoding_allocate(decoding, count * size);
    for (size_t i = 0; items && i < count; i++) {
        read_single(decoding, &item, carom_value_at(value, i), memset(items + i * size, 0, size));
    }
    return (proto_run){items, count};
}

void decode_record(decoding *decoding, const proto_fields *fields, const carom_value *map,
                   void *base)
{
    memcpy(base, fields->defaults, fields->size);
    for (size_t i = 0; i < fields->count; i++) {
        const proto_field *field = &fields->items[i];
        const carom_value *value = carom_value_get(map, field->name.data);
        if (carom_value_type_of(value) == CAROM_VALUE_NIL) continue;
        if (field->has_offset) ((bool *)base)[field->has_offset] = true;
        if (field->flags & PROTO_ARRAY) {
            proto_store_run(field, base, array_of(decoding, field, value));
        } else {
            read_single(decoding, field, value, base);
        }
    }
}
/* NOLINTEND(misc-no-recursion) */
