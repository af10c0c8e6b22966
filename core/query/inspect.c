#include <carom/inspect.h>

#include "query/probe.h"
#include "shape/tiles/edit.h"

enum { PROJECTIONS = 8 };

static void glance_at_shape(carom_context *context, const carom_view *view, uint32_t slot,
                            carom_glance *glance)
{
    placed_shape placed;
    view_placed_shape(view, slot, &(work){INT64_MAX}, &placed);
    glance->has_box = place_is_in_range(&placed.place);
    if (glance->has_box) glance->box = placed_shape_tight_box(&placed, &context->work);
}

carom_status carom_view_glance(carom_context *context, const carom_view *view, carom_id id,
                               carom_glance *glance)
{
    const uint32_t slot = view_find(view, id);
    if (slot == NO_SLOT) return fail_unknown_id(context, id);
    const body_core *core = view_keyed_core(view, slot);
    body_core past;
    if (view->past && core->flags & BODY_ROUND) {
        core = view_past_core(view, slot, &(work){INT64_MAX}, &past);
    }
    *glance = (carom_glance){.id = id,
                             .layer = core->layer,
                             .type = body_type(core),
                             .is_static = core->flags & BODY_STATIC,
                             .sensor = core->flags & BODY_SENSOR,
                             .fast = core->flags & BODY_FAST};
    /* A child may be out of range, which only its place tells. */
    if ((core->flags & (BODY_ROUND | BODY_CHILD)) == BODY_ROUND) {
        const carom_vec3 at = core->pos;
        const float reach = core->radius, depth = view->world->dims == 3 ? reach : 0;
        glance->has_box = true;
        glance->box = (carom_aabb3){{at.x - reach, at.y - reach, at.z - depth},
                                    {at.x + reach, at.y + reach, at.z + depth}};
    } else if (shape_is(glance->type, SHAPE_BOUNDED)) {
        glance_at_shape(context, view, slot, glance);
    }
    return CAROM_OK;
}

static carom_status place_body(carom_context *context, const carom_view *view, carom_id id,
                               uint32_t *slot, placed_shape *placed)
{
    *slot = view_find(view, id);
    if (*slot == NO_SLOT) return fail_unknown_id(context, id);
    affine place;
    const body body = view_body(view, *slot, &place);
    if (body_type(&body.core) == CAROM_SHAPE_NONE || !place_is_in_range(&place)) {
        return context_fail(context, CAROM_BAD_ARGS, "id %u has no shape that queries see", id);
    }
    body_placed_shape(&body, &place, view->world->dims, placed);
    return CAROM_OK;
}

typedef struct meeting {
    narrow_push push;
    dvec point;
} meeting;

/* Goes back and forth between the two, each time to the other's nearest point. */
static meeting bridge(const narrow_phase *narrow, const placed_shape *probe,
                      const placed_shape *other, work *work)
{
    dvec own = dvec_scale(dvec_add(dvec_of(probe->box.min), dvec_of(probe->box.max)), 0.5);
    narrow_closest nearest = {own, CAROM_NONE};
    for (int i = 0; i < PROJECTIONS; i++) {
        const narrow_closest next = narrow->closest(other, own, work);
        if (!isfinite(dvec_length(next.point))) break;
        nearest = next;
        own = narrow->closest(probe, nearest.point, work).point;
    }
    const dvec gap = dvec_sub(own, nearest.point);
    const dvec normal = dvec_is_zero(gap) ? (dvec){1, 0, 0} : dvec_unit(gap);
    return (meeting){{normal, -dvec_length(gap), nearest.part}, nearest.point};
}

/* The point is where the probe, pushed out and a little further, lands as it comes back. */
static meeting meet(const narrow_phase *narrow, const placed_shape *probe,
                    const placed_shape *other, work *work)
{
    if (!narrow->touches(probe, other, 0, work)) return bridge(narrow, probe, other, work);
    const narrow_push push = narrow->push(probe, other, work);
    const double size = dvec_magnitude(dvec_sub(dvec_of(probe->box.max), dvec_of(probe->box.min)));
    const double clearance = size / 256 + 16 * RELATIVE_EPS * placed_shape_magnitude(probe);
    placed_shape lifted = *probe;
    placed_shape_move_to(&lifted,
                         dvec_along(probe->place.origin, push.normal, push.depth + clearance));
    const narrow_sweep back = {.delta = dvec_scale(push.normal, -2 * clearance),
                               .max_t = 1,
                               .wants_point = true,
                               .one_way_parts = ONE_WAY_PARTS_IGNORED};
    narrow_impact impact;
    const bool lands =
        narrow->sweep(&lifted, other, &back, work, &impact) && !dvec_is_zero(impact.normal);
    return (meeting){push, lands ? impact.point : bridge(narrow, probe, other, work).point};
}

carom_status carom_view_contact(carom_context *context, const carom_view *view, carom_id a,
                                carom_id b, carom_contact *contact)
{
    uint32_t slots[2];
    placed_shape shapes[2];
    TRY(place_body(context, view, a, &slots[0], &shapes[0]));
    TRY(place_body(context, view, b, &slots[1], &shapes[1]));
    const size_t probe = !placed_shape_is(&shapes[0], SHAPE_PROBES);
    if (!placed_shape_is(&shapes[probe], SHAPE_PROBES)) {
        return context_fail(context, CAROM_BAD_ARGS, "neither id %u nor id %u can probe", a, b);
    }
    const meeting found =
        meet(view->world->narrow, &shapes[probe], &shapes[!probe], &context->work);
    TRY(context_check_work(context));
    const dvec normal = found.push.normal;
    *contact = (carom_contact){dvec_round(found.point),
                               dvec_round(probe ? dvec_sub((dvec){0, 0, 0}, normal) : normal),
                               (float)found.push.depth + 0.0f, found.push.part,
                               view_material(view, slots[!probe], found.push.part)};
    return CAROM_OK;
}

/* The shape's own hash is hashed again, since whoever knew those could flood the store. */
carom_status carom_view_shape_stamp(carom_context *context, const carom_view *view, carom_id id,
                                    uint64_t *stamp)
{
    const uint32_t slot = view_find(view, id);
    if (slot == NO_SLOT) return fail_unknown_id(context, id);
    const shape *shape = view_extra(view, slot)->shape;
    *stamp = 0;
    if (!shape || !shape_has_arrays(shape->given.type)) return CAROM_OK;
    const shape_set *set = &view->world->shapes;
    hasher hasher = hasher_start(set->secret);
    hasher_add_word(&hasher, shape->by_content ? shape->hash : tiles_content_hash(set, shape));
    *stamp = hasher_finish(&hasher) >> 16 | 1;
    return CAROM_OK;
}
