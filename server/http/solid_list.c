/* The bodies of a 3D world, as the solids and specks of a frame. */
#include <carom/geom3.h>
#include <carom/inspect.h>
#include <math.h>

#include "server/http/frame.h"

enum {
    MOST_SOLIDS = 8000,
    MOST_LEVEL_SOLIDS = 50000,
    CROWD = 4000, /* with more bodies, only those that are near are solids */
    SPECK_SIZE = 3,
};

_Static_assert(sizeof(solid) == 64 && sizeof(speck) == 24, "viewer/solids.js reads these");

/* ---- Vectors ---- */

static carom_vec3 times(carom_vec3 v, float factor)
{
    return (carom_vec3){v.x * factor, v.y * factor, v.z * factor};
}

static carom_vec3 plus(carom_vec3 a, carom_vec3 b)
{
    return (carom_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static carom_vec3 minus(carom_vec3 a, carom_vec3 b)
{
    return (carom_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static carom_vec3 cross(carom_vec3 a, carom_vec3 b)
{
    return (carom_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static float length_of(carom_vec3 v)
{
    return (float)sqrt((double)v.x * v.x + (double)v.y * v.y + (double)v.z * v.z);
}

static carom_vec3 unit(carom_vec3 v)
{
    const float length = length_of(v);
    return length > 0 ? times(v, 1 / length) : (carom_vec3){0, 1, 0};
}

/* ---- Solids, first in the body's own space ---- */

static void stand_along(solid *solid, carom_vec3 axis, float width, float height)
{
    const carom_vec3 up = unit(axis);
    const carom_vec3 side =
        unit(cross(up, fabsf(up.z) < 0.9f ? (carom_vec3){0, 0, 1} : (carom_vec3){1, 0, 0}));
    solid->axes[0] = times(side, width);
    solid->axes[1] = times(up, height);
    solid->axes[2] = times(cross(side, up), width);
}

static void stand_between_ends(solid *solid, const carom_shape *shape)
{
    const carom_vec3 half = times(minus(shape->b, shape->a), 0.5f);
    const float length = length_of(half);
    solid->origin = plus(shape->a, half);
    if (shape->type == CAROM_SHAPE_SEGMENT || shape->radius == 0) {
        solid->form = FORM_SEGMENT;
        stand_along(solid, half, 0, length);
    } else if (shape->type == CAROM_SHAPE_CYLINDER) {
        solid->form = FORM_CYLINDER;
        stand_along(solid, half, shape->radius, length);
    } else {
        solid->form = FORM_ROUND;
        solid->stretch = length / shape->radius;
        stand_along(solid, half, shape->radius, shape->radius);
    }
}

static void set_form(solid *solid, const carom_shape *shape)
{
    switch (shape->type) {
    case CAROM_SHAPE_BOX:
        solid->form = FORM_BOX;
        solid->axes[0].x = shape->half.x;
        solid->axes[1].y = shape->half.y;
        solid->axes[2].z = shape->half.z;
        break;
    case CAROM_SHAPE_BALL:
        solid->form = FORM_ROUND;
        solid->axes[0].x = solid->axes[1].y = solid->axes[2].z = shape->radius;
        break;
    case CAROM_SHAPE_CAPSULE:
    case CAROM_SHAPE_CYLINDER:
    case CAROM_SHAPE_SEGMENT: stand_between_ends(solid, shape); break;
    case CAROM_SHAPE_TRIANGLE:
        solid->form = FORM_TRIANGLE;
        solid->origin = shape->a;
        solid->axes[0] = minus(shape->b, shape->a);
        solid->axes[1] = minus(shape->c, shape->a);
        solid->axes[2] = unit(cross(solid->axes[0], solid->axes[1]));
        break;
    case CAROM_SHAPE_PLANE:
        solid->form = FORM_PLANE;
        solid->origin = shape->point;
        stand_along(solid, shape->normal, 1, 1);
        break;
    default: solid->form = FORM_STAMPED;
    }
}

static carom_vec3 turned(const carom_body_state *state, carom_vec3 v)
{
    const carom_vec3 *axes = state->world_axes;
    return plus(plus(times(axes[0], v.x), times(axes[1], v.y)), times(axes[2], v.z));
}

static proto_code draw_solid(viewer_request *request, const carom_glance *body,
                             proto_buffer *column)
{
    carom_body_state state;
    PROTO_TRY(viewer_get(request, body->id, &state));
    solid solid = {.id = body->id,
                   .style = (uint16_t)frame_style_of(body),
                   .stamp = 0,
                   .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    if (frame_is_one_way(state.body.one_way)) solid.style |= STYLE_ONE_WAY;
    set_form(&solid, &state.body.shape);
    if (solid.form == FORM_STAMPED && carom_view_shape_stamp(request->call.context, request->view,
                                                             solid.id, &solid.stamp) != CAROM_OK) {
        return PROTO_OK;
    }
    for (size_t i = 0; i < 3; i++) solid.axes[i] = turned(&state, solid.axes[i]);
    solid.origin = plus(state.world_pos, turned(&state, solid.origin));
    proto_buffer_append(column, &solid, sizeof solid);
    return PROTO_OK;
}

/* ---- Bodies ---- */

/* What is in the level does not depend on the eye, so that its column stays the same. */
static proto_code draw_body(viewer_frame *frame, const carom_glance *body)
{
    const bool is_scenery = viewer_is_scenery(body->type);
    const bool is_level = viewer_is_level(body);
    const carom_vec3 centre = carom_aabb3_center(body->box);
    const carom_vec3 size = minus(body->box.max, body->box.min);
    const float width = fmaxf(size.x, fmaxf(size.y, size.z));
    const double speck_width =
        is_level ? 0 : frame->speck_size * frame->pixel * length_of(minus(centre, frame->eye));
    proto_buffer *column = &frame->columns[is_level ? COLUMN_LEVEL : COLUMN_SHAPES];
    if (is_scenery || width > speck_width) {
        const size_t reserve = is_scenery ? MOST_SOLIDS : 0;
        const size_t most = is_level ? MOST_LEVEL_SOLIDS + reserve : MOST_SOLIDS;
        if (column->size < most * sizeof(solid)) return draw_solid(frame->request, body, column);
        frame->omitted[OMITTED_OUTLINES] = true;
        if (is_scenery || body->sensor) return PROTO_OK;
    }
    const speck speck = {body->id, frame_style_of(body), centre, width / 2};
    proto_buffer_append(&frame->columns[COLUMN_SPECKS], &speck, sizeof speck);
    return PROTO_OK;
}

proto_code frame_draw_solids(viewer_frame *frame)
{
    frame->speck_size = viewer_found(frame->request).count > CROWD ? SPECK_LARGEST : SPECK_SIZE;
    return frame_each_body(frame, draw_body);
}
