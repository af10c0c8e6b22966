#include "encode.h"

#include "proto/schema/encode.h"
#include "proto/schema/schema.h"

map map_open(carom_writer *writer, size_t dims)
{
    return (map){writer, writer_open_map(writer), dims};
}

carom_writer *put_key(map map, const char *key)
{
    writer_count_key(map.writer, map.count_at);
    carom_write_string(map.writer, key);
    return map.writer;
}

void put_int(map map, const char *key, uint64_t value)
{
    /* The server takes no larger integer, and as a limit this one is as good as none. */
    const uint64_t most = (UINT64_C(1) << 53) - 1;
    carom_write_int(put_key(map, key), (int64_t)(value < most ? value : most));
}

void put_real(map map, const char *key, float value)
{
    carom_write_float(put_key(map, key), value);
}

void put_string(map map, const char *key, const char *value)
{
    carom_write_string(put_key(map, key), value);
}

static void write_vec(map map, carom_vec3 vec)
{
    carom_write_floats(map.writer, (float[]){vec.x, vec.y, vec.z}, map.dims);
}

void put_vec(map map, const char *key, carom_vec3 value)
{
    put_key(map, key);
    write_vec(map, value);
}

void put_counts(map map, const char *key, const uint32_t *counts)
{
    carom_writer *writer = put_key(map, key);
    carom_write_array(writer, map.dims);
    for (size_t i = 0; i < map.dims; i++) carom_write_int(writer, counts[i]);
}

void put_box(map map, const char *key, carom_aabb3 box)
{
    carom_write_array(put_key(map, key), 2);
    write_vec(map, box.min);
    write_vec(map, box.max);
}

void put_column(map map, const char *key, const void *numbers, size_t count)
{
    carom_write_bytes(put_key(map, key), numbers, count * sizeof(uint32_t));
}

void put_flag(map map, const char *key, bool value, bool usual)
{
    if (value != usual) carom_write_bool(put_key(map, key), value);
}

void put_int_unless(map map, const char *key, uint64_t value, uint64_t usual)
{
    if (value != usual) put_int(map, key, value);
}

void put_real_unless(map map, const char *key, float value, float usual)
{
    if (value != usual) put_real(map, key, value);
}

void put_turn(map map, const float *turn)
{
    if (map.dims == 2) {
        put_real(map, "angle", *turn);
    } else {
        carom_write_floats(put_key(map, "rotation"), turn, 4);
    }
}

static void put_either_turn(map map, float angle, carom_quat rotation)
{
    put_turn(map,
             map.dims == 2 ? &angle : (float[]){rotation.x, rotation.y, rotation.z, rotation.w});
}

static void put_shape(map map, const carom_shape *shape)
{
    msgpack_packer packer = writer_packer(put_key(map, "shape"));
    proto_encode_shape(&(proto_encoder){.packer = &packer, .dims = (int)map.dims}, shape);
}

void put_fields(map map, const proto_fields *fields, const void *base, uint64_t keys)
{
    msgpack_packer packer = writer_packer(map.writer);
    const proto_encoder encoder = {.packer = &packer, .dims = (int)map.dims};
    for (; keys; keys &= keys - 1) {
        const proto_field *field = &fields->items[__builtin_ctzll(keys)];
        put_key(map, field->name.data);
        proto_encode_value(&encoder, field, base);
    }
}

void put_record(map map, const proto_fields *fields, const void *base)
{
    put_fields(map, fields, base, proto_keys_to_send(fields, base, (int)map.dims));
}

void put_changes(map map, const carom_body *body, uint32_t body_keys)
{
    const proto_fields *fields = &proto_update_method.fields;
    uint64_t keys = fields->required;
    for (size_t i = 0; i < fields->count; i++) {
        const proto_field *field = &fields->items[i];
        if (field->body_key & body_keys && !(field->flags & proto_other_dims((int)map.dims))) {
            keys |= (uint64_t)1 << i;
        }
    }
    put_fields(map, fields, &(body_args){.body = *body}, keys);
}

void put_options(map map, unsigned options)
{
    put_flag(map, "replace", options & CAROM_REPLACE, false);
    put_flag(map, "teleport", options & CAROM_TELEPORT, false);
    put_flag(map, "skip_missing", options & CAROM_SKIP_MISSING, false);
}

/* ---- Queries ---- */

void put_probe(map map, const carom_probe *probe)
{
    switch (probe->type) {
    case CAROM_PROBE_POINT: put_vec(map, "point", probe->pos); break;
    case CAROM_PROBE_BOX: put_box(map, "box", probe->box); break;
    case CAROM_PROBE_BODY: put_int(map, "id", probe->id); break;
    case CAROM_PROBE_SHAPE:
        put_shape(map, probe->shape);
        put_vec(map, "pos", probe->pos);
        put_either_turn(map, probe->angle, probe->rotation);
        break;
    }
}

void put_moment(map map, const carom_moment *at)
{
    if (!at) return;
    carom_write_double(put_key(map, "at"), at->tick);
    put_flag(map, "clamp", at->clamp, false);
}

void put_filter(map map, const carom_filter *filter, const carom_moment *at)
{
    put_moment(map, at);
    if (!filter) return;
    put_int_unless(map, "mask", filter->mask, UINT32_MAX);
    put_flag(map, "sensors", filter->sensors, false);
    if (filter->exclude_count) put_column(map, "exclude", filter->exclude, filter->exclude_count);
}
