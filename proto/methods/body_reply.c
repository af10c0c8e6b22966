/* A body as a map, with the keys that `insert` takes. */
#include "proto/methods/shared.h"
#include "proto/wire/scan.h"

static void begin_shape(call *call, const char *type, size_t key_count)
{
    proto_put_string(call->out, "shape");
    proto_put_map(call->out, 1 + key_count);
    reply_word(call, "type", type);
}

static void reply_ends(call *call, const carom_shape *shape)
{
    reply_vec(call, "a", shape->a);
    reply_vec(call, "b", shape->b);
}

static void reply_points(call *call, const carom_shape *shape)
{
    proto_put_string(call->out, "points");
    proto_put_array(call->out, shape->point_count);
    for (size_t i = 0; i < shape->point_count && !call->out->failure; i++) {
        proto_put_vec(call->out, (carom_vec3){shape->points[i].x, shape->points[i].y, 0}, 2);
    }
}

static void reply_shape(call *call, const carom_shape *shape)
{
    switch (shape->type) {
    case CAROM_SHAPE_NONE: break;
    case CAROM_SHAPE_BOX:
        begin_shape(call, "box", 1);
        reply_vec(call, "half", shape->half);
        break;
    case CAROM_SHAPE_BALL:
        begin_shape(call, call->dims == 3 ? "sphere" : "circle", 1);
        reply_real(call, "radius", shape->radius);
        break;
    case CAROM_SHAPE_CAPSULE:
        begin_shape(call, "capsule", 3);
        reply_ends(call, shape);
        reply_real(call, "radius", shape->radius);
        break;
    case CAROM_SHAPE_SEGMENT:
        begin_shape(call, "segment", 2);
        reply_ends(call, shape);
        break;
    case CAROM_SHAPE_CHAIN:
        begin_shape(call, "chain", 2);
        reply_points(call, shape);
        reply_bool(call, "closed", shape->closed);
        break;
    case CAROM_SHAPE_POLYGON:
        begin_shape(call, "polygon", 1);
        reply_points(call, shape);
        break;
    case CAROM_SHAPE_TRIANGLE:
        begin_shape(call, "triangle", 3);
        reply_ends(call, shape);
        reply_vec(call, "c", shape->c);
        break;
    case CAROM_SHAPE_PLANE:
        begin_shape(call, "plane", 2);
        reply_vec(call, "normal", shape->normal);
        reply_vec(call, "point", shape->point);
        break;
    case CAROM_SHAPE_MESH:
        begin_shape(call, "mesh", 2);
        reply_column(call, "vertices", shape->vertices, 3 * shape->vertex_count);
        reply_column(call, "indices", shape->indices, shape->index_count);
        break;
    }
}

/* Three keys. */
static void reply_place(call *call, const carom_body *body)
{
    reply_vec(call, "pos", body->pos);
    if (call->dims == 2) {
        reply_real(call, "angle", body->angle);
        reply_vec(call, "scale", body->scale);
        return;
    }
    proto_put_string(call->out, "rotation");
    proto_put_array(call->out, 4);
    proto_put_real(call->out, body->rotation.x);
    proto_put_real(call->out, body->rotation.y);
    proto_put_real(call->out, body->rotation.z);
    proto_put_real(call->out, body->rotation.w);
    reply_real(call, "scale", body->scale.x);
}

/* Twelve keys. */
static void reply_traits(call *call, const carom_body *body)
{
    reply_bool(call, "enabled", body->enabled);
    reply_bool(call, "static", body->is_static);
    reply_bool(call, "sensor", body->sensor);
    reply_uint(call, "layer", body->layer);
    reply_uint(call, "mask", body->mask);
    reply_uint(call, "group", body->group);
    reply_real(call, "margin", body->margin);
    reply_bool(call, "fast", body->fast);
    reply_real(call, "z", body->z);
    reply_bool(call, "visible", body->visible);
    reply_bool(call, "listening", body->listening);
    reply_real(call, "stroke_width", body->stroke_width);
}

/* A dump made with the library may hold any bytes. Those that are not one value go as a bin. */
static void reply_data(call *call, const carom_body *body)
{
    proto_put_string(call->out, "data");
    if (body->data_size && proto_measure(body->data, body->data_size) == body->data_size) {
        (void)proto_buffer_append(call->out, body->data, body->data_size);
    } else {
        proto_put_bin(call->out, body->data, body->data_size);
    }
}

/* id, world_pos, the place and the traits. */
enum { KEYS_OF_EVERY_BODY = 2 + 3 + 12 };

void reply_body(call *call, const carom_body_state *state)
{
    const carom_body *body = &state->body;
    const bool has_shape = body->shape.type != CAROM_SHAPE_NONE;
    const bool has_parent = body->parent != CAROM_NONE;
    const bool has_ttl = body->ttl > 0;
    const bool has_one_way = body->one_way.x != 0 || body->one_way.y != 0 || body->one_way.z != 0;
    const bool has_data = body->data_size > 0;
    proto_put_map(call->out, (size_t)KEYS_OF_EVERY_BODY + has_shape + has_parent + has_ttl +
                                 has_one_way + has_data + state->has_box);
    reply_uint(call, "id", body->id);
    reply_shape(call, &body->shape);
    reply_place(call, body);
    if (has_parent) reply_uint(call, "parent", body->parent);
    reply_traits(call, body);
    if (has_ttl) reply_uint(call, "ttl", body->ttl);
    if (has_one_way) reply_vec(call, "one_way", body->one_way);
    if (has_data) reply_data(call, body);
    reply_vec(call, "world_pos", state->world_pos);
    if (!state->has_box) return;
    proto_put_string(call->out, "box");
    proto_put_array(call->out, 2);
    proto_put_vec(call->out, state->box.min, call->dims);
    proto_put_vec(call->out, state->box.max, call->dims);
}
