#include "world/body.h"

/* Adding 0 turns -0 into 0, which is what a world with no forms would give back. */
body_rotation rotation_of(float angle, carom_quat rotation, int dims)
{
    if (dims == 2) {
        angle += 0.0f;
        dvec heading = direction_of_angle(angle);
        return (body_rotation){{angle, (float)heading.x, (float)heading.y, 0}};
    }
    rotation = quat_normalise(rotation);
    return (body_rotation){{rotation.x + 0.0f, rotation.y + 0.0f, rotation.z + 0.0f, rotation.w}};
}

body_rotation rotation_of_column(const float *values, int dims)
{
    if (dims == 2) return rotation_of(values[0], (carom_quat){0}, 2);
    return rotation_of(0, (carom_quat){values[0], values[1], values[2], values[3]}, 3);
}

body_rotation rotation_blend(body_rotation from, body_rotation to, double share, int dims)
{
    if (dims == 2) {
        return rotation_of(angle_blend(from.parts[0], to.parts[0], share), (carom_quat){0}, 2);
    }
    return rotation_of(0, quat_blend(rotation_quat(from), rotation_quat(to), share), 3);
}

static void derive_ball(body *body, const affine *place, int dims)
{
    body_core *core = &body->core;
    carom_vec3 scale = body->extra->scale;
    bool round = dims == 3 || fabsf(scale.x) == fabsf(scale.y);

    /* A root's radius leaves its rotation out, so that rotating it changes no bit of any answer. */
    core->radius = body->form.size.x * fabsf(scale.x);
    if (core->flags & BODY_CHILD) {
        placed_shape ball;
        placed_shape_of_ball(&ball, dims, place, body->form.size.x);
        round = !ball.stretched;
        core->radius = ball.world_radius;
    }
    if (round) core->flags |= BODY_ROUND;
}

void body_derive(body *body, const affine *place, bool under_active, int dims)
{
    body_core *core = &body->core;
    core->flags &=
        ~(uint32_t)(BODY_ACTIVE | BODY_ROUND | BODY_ALIGNED | BODY_ORIENTED | BODY_SCENERY);
    if (under_active && core->flags & BODY_ENABLED) core->flags |= BODY_ACTIVE;
    core->pos = core->flags & BODY_CHILD ? dvec_round(place->origin) : body->pos;
    core->radius = 0;

    carom_vec3 scale = body->extra->scale;
    if (body_type(core) == CAROM_SHAPE_BALL) {
        derive_ball(body, place, dims);
    } else if (body_type(core) == CAROM_SHAPE_BOX && !(core->flags & BODY_CHILD) && scale.x == 1 &&
               scale.y == 1 && scale.z == 1) {
        if (rotation_is_none(body->form.rotation, dims)) core->flags |= BODY_ALIGNED;
        if (dims == 2 && place->x.y != 0) core->flags |= BODY_ORIENTED;
    } else if (shape_is(body_type(core), SHAPE_SCENERY)) {
        core->flags |= BODY_SCENERY;
    }
}

void body_placed_shape(const body *body, const affine *place, int dims, placed_shape *placed)
{
    const shape *shape = body->extra->shape;
    if (body->core.flags & BODY_ROUND) {
        affine centre = affine_shift(dvec_of(body->core.pos));
        placed_shape_of_ball(placed, dims, &centre, body->core.radius);
    } else if (shape) {
        placed_shape_of_shape(placed, dims, place, &shape->given, shape);
    } else if (body_type(&body->core) == CAROM_SHAPE_BOX) {
        placed_shape_of_box(placed, dims, place, body->form.size);
    } else {
        carom_shape given = body_shape(body);
        placed_shape_of_shape(placed, dims, place, &given, NULL);
    }
}

bool body_bounds(const body *body, const affine *place, int dims, bounds *box)
{
    const body_core *core = &body->core;
    if (!(core->flags & BODY_ACTIVE) || body_type(core) == CAROM_SHAPE_NONE) return false;
    if (!place_is_in_range(place)) return false;

    placed_shape placed;
    body_placed_shape(body, place, dims, &placed);
    *box = bounds_of(placed.box);
    return true;
}

carom_shape body_shape(const body *body)
{
    if (body->extra->shape) return body->extra->shape->given;
    carom_shape shape = {.type = body_type(&body->core)};
    if (shape.type == CAROM_SHAPE_BOX) shape.half = body->form.size;
    if (shape.type == CAROM_SHAPE_BALL) shape.radius = body->form.size.x;
    return shape;
}

void blob_release(heap *heap, blob *blob)
{
    if (blob && --blob->references == 0) heap_free(heap, blob, sizeof *blob + blob->size);
}
