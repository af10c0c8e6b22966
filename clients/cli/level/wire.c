#include "wire.h"

#include <msgpack.h>

json_t *wire_column(const void *data, size_t size)
{
    return json_stringn_nocheck(data ? data : "", size);
}

static json_t *vec_of(carom_vec3 vec, int dims)
{
    return json_pack(dims == 2 ? "[ff]" : "[fff]", (double)vec.x, (double)vec.y, (double)vec.z);
}

static json_t *flat_vec_of(carom_vec2 vec)
{
    return vec_of((carom_vec3){vec.x, vec.y, 0}, 2);
}

static json_t *points_of(const float *coordinates, size_t count, int dims)
{
    json_t *points = json_array();
    for (const float *at = coordinates; count--; at += dims) {
        carom_vec3 point = {at[0], at[1], dims == 3 ? at[2] : 0};
        if (json_array_append_new(points, vec_of(point, dims)) == 0) continue;
        json_decref(points);
        return NULL;
    }
    return points;
}

json_t *wire_flat_shape(const level_shape *shape)
{
    double radius = shape->radius;
    switch (shape->type) {
    case LEVEL_BOX: return json_pack("{ss so}", "type", "box", "half", flat_vec_of(shape->half));
    case LEVEL_CIRCLE: return json_pack("{ss sf}", "type", "circle", "radius", radius);
    case LEVEL_CAPSULE:
        return json_pack("{ss so so sf}", "type", "capsule", "a", flat_vec_of(shape->a), "b",
                         flat_vec_of(shape->b), "radius", radius);
    default:
        return json_pack("{ss so}", "type", shape->type == LEVEL_CHAIN ? "chain" : "polygon",
                         "points", points_of((const float *)shape->points, shape->point_count, 2));
    }
}

static json_t *with_column(json_t *shape, const char *key, const void *data, size_t size)
{
    if (size == 0 || json_object_set_new(shape, key, wire_column(data, size)) == 0) return shape;
    json_decref(shape);
    return NULL;
}

json_t *wire_tiles(const level_grid *grid, bool with_cells)
{
    json_t *shape = json_pack("{ss s[II] so sO*}", "type", "tiles", "size", (json_int_t)grid->width,
                              (json_int_t)grid->height, "cell", flat_vec_of(grid->cell), "palette",
                              json_array_size(grid->palette) ? grid->palette : NULL);
    size_t size = with_cells ? (size_t)grid->width * grid->height * sizeof *grid->cells : 0;
    return with_column(shape, "cells", grid->cells, size);
}

json_t *wire_mesh(const level_mesh *mesh)
{
    json_t *shape = json_pack("{ss}", "type", "mesh");
    shape = with_column(shape, "vertices", mesh->vertices.data, mesh->vertices.size);
    shape = with_column(shape, "indices", mesh->indices.data, mesh->indices.size);
    return with_column(shape, "materials", mesh->materials.data, mesh->materials.size);
}

json_t *wire_hull(const level_mesh *mesh)
{
    const float *coordinates = (const float *)(void *)mesh->vertices.data;
    return json_pack("{ss so}", "type", "hull", "points",
                     points_of(coordinates, mesh->vertices.size / sizeof(carom_vec3), 3));
}

bool wire_put_body(json_t *keys, const level_body *body, int dims)
{
    carom_vec3 scale = body->scale;
    carom_quat turn = body->rotation;
    int failed = json_object_set_new(keys, "pos", vec_of(body->pos, dims));
    if (scale.x != scale.y || scale.x < 0 || (dims == 3 && scale.x != scale.z)) {
        failed |= json_object_set_new(keys, "scale", vec_of(scale, dims));
    } else if (scale.x != 1) {
        failed |= json_object_set_new(keys, "scale", json_real(scale.x));
    }
    if (body->angle != 0) failed |= json_object_set_new(keys, "angle", json_real(body->angle));
    if (turn.x != 0 || turn.y != 0 || turn.z != 0) {
        failed |= json_object_set_new(
            keys, "rotation",
            json_pack("[ffff]", (double)turn.x, (double)turn.y, (double)turn.z, (double)turn.w));
    }
    return !failed && (!body->keys || json_object_update(keys, body->keys) == 0);
}

/* ---- MessagePack. Like its packer, these return nonzero for a failure. ---- */

static int pack_text(msgpack_packer *packer, const char *text, size_t size)
{
    return msgpack_pack_str(packer, size) || msgpack_pack_str_body(packer, text, size);
}

/* Jansson's parser bounds how deep this goes. */
static int pack(msgpack_packer *packer, json_t *value)
{
    const char *key;
    size_t index;
    json_t *item;
    int failed;
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        failed = msgpack_pack_map(packer, json_object_size(value));
        json_object_foreach(value, key, item)
        {
            failed = failed || pack_text(packer, key, strlen(key)) || pack(packer, item);
        }
        return failed;
    case JSON_ARRAY:
        failed = msgpack_pack_array(packer, json_array_size(value));
        json_array_foreach(value, index, item) failed = failed || pack(packer, item);
        return failed;
    case JSON_STRING: return pack_text(packer, json_string_value(value), json_string_length(value));
    case JSON_INTEGER: return msgpack_pack_int64(packer, json_integer_value(value));
    case JSON_REAL: return msgpack_pack_double(packer, json_real_value(value));
    case JSON_TRUE: return msgpack_pack_true(packer);
    case JSON_FALSE: return msgpack_pack_false(packer);
    default: return msgpack_pack_nil(packer);
    }
}

static int append(void *packed, const char *data, size_t size)
{
    return !bytes_append(packed, data, size);
}

static int count(void *total, const char *data, size_t size)
{
    (void)data;
    *(size_t *)total += size;
    return 0;
}

bool wire_pack(json_t *value, bytes *packed)
{
    return pack(&(msgpack_packer){packed, append}, value) == 0;
}

size_t wire_size(json_t *value)
{
    size_t total = 0;
    pack(&(msgpack_packer){&total, count}, value);
    return total;
}

size_t wire_text_size(const char *text)
{
    size_t total = 0;
    pack_text(&(msgpack_packer){&total, count}, text, strlen(text));
    return total;
}
