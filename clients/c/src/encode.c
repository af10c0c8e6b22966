#include "encode.h"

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

static const char *shape_name(carom_shape_type type)
{
    for (size_t i = 0; proto_shape_names[i]; i++) {
        if (proto_shape_forms[i].type == (int)type) return proto_shape_names[i];
    }
    return "none";
}

static void put_points(map map, const carom_shape *shape)
{
    carom_write_array(put_key(map, "points"), shape->point_count);
    for (size_t i = 0; i < shape->point_count; i++) {
        carom_write_floats(map.writer, (float[]){shape->points[i].x, shape->points[i].y}, 2);
    }
}

static void put_shape(map outer, const carom_shape *shape)
{
    map map = map_open(put_key(outer, "shape"), outer.dims);
    carom_shape_type type = shape->type;
    put_string(map, "type", shape_name(type));
    if (type == CAROM_SHAPE_BOX) put_vec(map, "half", shape->half);
    if (type == CAROM_SHAPE_BALL || type == CAROM_SHAPE_CAPSULE) {
        put_real(map, "radius", shape->radius);
    }
    if (type == CAROM_SHAPE_CAPSULE || type == CAROM_SHAPE_SEGMENT ||
        type == CAROM_SHAPE_TRIANGLE) {
        put_vec(map, "a", shape->a);
        put_vec(map, "b", shape->b);
    }
    if (type == CAROM_SHAPE_TRIANGLE) put_vec(map, "c", shape->c);
    if (type == CAROM_SHAPE_CHAIN || type == CAROM_SHAPE_POLYGON) put_points(map, shape);
    if (type == CAROM_SHAPE_CHAIN) put_flag(map, "closed", shape->closed, false);
    if (type == CAROM_SHAPE_PLANE) {
        put_vec(map, "normal", shape->normal);
        put_vec(map, "point", shape->point);
    }
    if (type == CAROM_SHAPE_MESH) {
        put_column(map, "vertices", shape->vertices, shape->vertex_count * 3);
        put_column(map, "indices", shape->indices, shape->index_count);
    }
}

/* ---- Bodies ---- */

#define PLAIN(key, member, bit, kind, usual)                                                       \
    {                                                                                              \
        key, offsetof(carom_body, member), CAROM_KEY_##bit, PLAIN_##kind, usual                    \
    }

const plain_key plain_keys[] = {
    PLAIN("layer", layer, LAYER, U32, 1),
    PLAIN("mask", mask, MASK, U32, UINT32_MAX),
    PLAIN("group", group, GROUP, U32, 0),
    PLAIN("enabled", enabled, ENABLED, BOOL, true),
    PLAIN("static", is_static, STATIC, BOOL, false),
    PLAIN("sensor", sensor, SENSOR, BOOL, false),
    PLAIN("fast", fast, FAST, BOOL, false),
    PLAIN("margin", margin, MARGIN, REAL, 0),
    PLAIN("z", z, Z, REAL, 0),
    PLAIN("stroke_width", stroke_width, STROKE_WIDTH, REAL, 0),
    PLAIN("visible", visible, VISIBLE, BOOL, true),
    PLAIN("listening", listening, LISTENING, BOOL, true),
    {0},
};

static double plain_value(const carom_body *body, const plain_key *key)
{
    const void *field = (const char *)body + key->offset;
    if (key->kind == PLAIN_BOOL) return *(const bool *)field;
    if (key->kind == PLAIN_U32) return *(const uint32_t *)field;
    return *(const float *)field;
}

uint32_t body_keys_in_use(const carom_body *body, size_t dims)
{
    carom_quat turn = body->rotation;
    bool unturned = turn.x == 0 && turn.y == 0 && turn.z == 0 && turn.w == 1;
    uint32_t keys = 0;
    if (body->parent != CAROM_NONE) keys |= CAROM_KEY_PARENT;
    if (body->shape.type != CAROM_SHAPE_NONE) keys |= CAROM_KEY_SHAPE;
    if (!vec_is_zero(body->pos, dims)) keys |= CAROM_KEY_POS;
    if (dims == 2 ? body->angle != 0 : !unturned) keys |= CAROM_KEY_TURN;
    if (body->scale.x != 1 || (dims == 2 && body->scale.y != 1)) keys |= CAROM_KEY_SCALE;
    if (body->ttl) keys |= CAROM_KEY_TTL;
    if (!vec_is_zero(body->one_way, dims)) keys |= CAROM_KEY_ONE_WAY;
    if (body->data_size) keys |= CAROM_KEY_DATA;
    for (const plain_key *key = plain_keys; key->name; key++) {
        if (plain_value(body, key) != key->usual) keys |= key->bit;
    }
    return keys;
}

static void put_plain_keys(map map, const carom_body *body, uint32_t keys)
{
    for (const plain_key *key = plain_keys; key->name; key++) {
        if (!(keys & key->bit)) continue;
        double value = plain_value(body, key);
        if (key->kind == PLAIN_BOOL) carom_write_bool(put_key(map, key->name), value != 0);
        if (key->kind == PLAIN_U32) put_int(map, key->name, (uint64_t)value);
        if (key->kind == PLAIN_REAL) put_real(map, key->name, (float)value);
    }
}

void put_body(map map, const carom_body *body, uint32_t keys)
{
    uint32_t cleared = keys & ~body_keys_in_use(body, map.dims), set = keys & ~cleared;
    put_int(map, "id", body->id);
    put_flag(map, "shape", !(cleared & CAROM_KEY_SHAPE), true);
    put_flag(map, "parent", !(cleared & CAROM_KEY_PARENT), true);
    put_flag(map, "ttl", !(cleared & CAROM_KEY_TTL), true);
    put_flag(map, "one_way", !(cleared & CAROM_KEY_ONE_WAY), true);
    if (set & CAROM_KEY_SHAPE) put_shape(map, &body->shape);
    if (set & CAROM_KEY_PARENT) put_int(map, "parent", body->parent);
    if (set & CAROM_KEY_TTL) put_int(map, "ttl", body->ttl);
    if (set & CAROM_KEY_ONE_WAY) put_vec(map, "one_way", body->one_way);
    if (keys & CAROM_KEY_POS) put_vec(map, "pos", body->pos);
    if (keys & CAROM_KEY_TURN) put_either_turn(map, body->angle, body->rotation);
    if (keys & CAROM_KEY_SCALE && map.dims == 2) put_vec(map, "scale", body->scale);
    if (keys & CAROM_KEY_SCALE && map.dims == 3) put_real(map, "scale", body->scale.x);
    if (keys & CAROM_KEY_DATA) carom_write_bytes(put_key(map, "data"), body->data, body->data_size);
    put_plain_keys(map, body, keys);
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
