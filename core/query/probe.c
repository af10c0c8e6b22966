#include "query/probe.h"

#include "world/body_keys.h"
#include "world/like.h"

static carom_status check_type(carom_context *context, const char *key, carom_shape_type type)
{
    if (type == CAROM_SHAPE_NONE) {
        return context_fail(context, CAROM_BAD_ARGS, "%s gives no shape to probe with", key);
    }
    /* A type that is unknown is for shape_check to refuse. */
    const shape_descriptor *descriptor = shape_descriptor_find((uint32_t)type);
    if (descriptor && !(descriptor->traits & SHAPE_PROBES)) {
        return context_fail(context, CAROM_BAD_ARGS, "%s gives a %s, which cannot probe", key,
                            descriptor->name);
    }
    return CAROM_OK;
}

static carom_status place_shape(carom_context *context, probe *probe, const carom_world *world,
                                const carom_probe *given)
{
    const int dims = world->dims;
    static const carom_shape none = {.type = CAROM_SHAPE_NONE};
    const carom_shape *real = given->shape ? given->shape : &none;
    const bool is_like = real->type == CAROM_SHAPE_LIKE;
    carom_shape liked;
    shape *made = NULL;
    if (is_like) {
        TRY(like_find(context, world, real->id, &liked, &made));
        real = &liked;
    }
    TRY(check_type(context, "shape", real->type));
    if (!is_like) TRY(shape_check(context, real, dims));
    TRY(check_vec(context, "pos", given->pos, dims));
    TRY(dims == 2 ? check_reals(context, "angle", &given->angle, 1)
                  : check_rotation(context, "rotation", given->rotation));
    if (!made && shape_descriptor_of(real->type)->build) {
        made = probe->made = shape_create(&context->heap.allocator, real, dims);
        if (!made) return context_out_of_memory(context);
    }
    body_rotation rotation = real->type == CAROM_SHAPE_BALL
                                 ? rotation_none(dims)
                                 : rotation_of(given->angle, given->rotation, dims);
    affine place = place_of(vec_in_dims(given->pos, dims), rotation, default_extra.scale, dims);
    placed_shape_of_shape(&probe->placed, dims, &place, real, made);
    return CAROM_OK;
}

carom_status probe_place_body(carom_context *context, probe *probe, carom_id id)
{
    const carom_world *world = probe->selector.view->world;
    uint32_t slot;
    TRY(world_require(context, world, id, &slot));
    TRY(check_type(context, "id", body_type(&world_cores(world)[slot])));
    affine place;
    body body = view_body(&world->now, slot, &place);
    if (!place_is_in_range(&place)) {
        return context_fail(context, CAROM_BAD_ARGS, "id %u is scaled out of float's range", id);
    }
    body_placed_shape(&body, &place, world->dims, &probe->placed);
    probe->selector.from = id;
    return CAROM_OK;
}

carom_status probe_open(scratch *scratch, probe *probe, const carom_view *view,
                        const carom_probe *given, const carom_filter *filter)
{
    carom_context *context = scratch->context;
    int dims = view->world->dims;
    probe->made = NULL;
    probe->work = &context->work;
    TRY(selector_init(scratch, &probe->selector, view, filter));
    switch (given->type) {
    case CAROM_PROBE_POINT: {
        TRY(check_vec(context, "point", given->pos, dims));
        placed_shape_of_point(&probe->placed, dims, dvec_of(given->pos));
        return CAROM_OK;
    }
    case CAROM_PROBE_BOX:
        TRY(check_box(context, "box", given->box, dims));
        placed_shape_of_corners(&probe->placed, dims, given->box);
        return CAROM_OK;
    case CAROM_PROBE_SHAPE: return place_shape(context, probe, view->world, given);
    case CAROM_PROBE_BODY: return probe_place_body(context, probe, given->id);
    }
    return context_fail(context, CAROM_BAD_ARGS, "the probe's type is unknown");
}

void probe_close(probe *probe)
{
    if (probe->made) shape_release(probe->made);
}

bool probe_touches(const probe *probe, uint32_t handle, const body_core *core)
{
    const placed_shape *own = &probe->placed;
    if (own->upright && handle & FOUND_SURELY && !body_box_may_be_loose(core)) return true;
    if (core->flags & BODY_ROUND) {
        if (own->upright) return ball_touches_box(dvec_of(core->pos), core->radius, &own->box);
        if (own->type == CAROM_SHAPE_BALL && !own->stretched) {
            return balls_touch(placed_shape_ball_centre(own), dvec_of(core->pos),
                               (double)own->world_radius + core->radius);
        }
    }
    const carom_view *view = probe->selector.view;
    placed_shape other;
    view_placed_shape(view, handle & ~FOUND_SURELY, probe->work, &other);
    return view->world->narrow->touches(own, &other, 0, probe->work);
}
