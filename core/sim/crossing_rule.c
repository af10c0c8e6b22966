#include "sim/crossing_rule.h"

#include "geom/box2.h"
#include "query/seam.h"
#include "sim/contacts.h"

/* ---- Where to look ---- */

void crossing_measure_speeds(crossing_search *search)
{
    const carom_world *world = search->world;
    const body_core *cores = world_cores(world);
    const uint32_t *touched = world->touched.data;
    for (uint32_t i = 0; i < world->touched_count; i++) {
        const body_core *core = &cores[touched[i]];
        if (!(core->flags & BODY_FAST)) continue;
        search->swept_layers |= core->layer;
        search->swept_masks |= core->mask;
    }
    if (!(search->swept_layers & search->swept_masks)) return;
    for (uint32_t i = 0; i < world->touched_count; i++) {
        if (!needs_sweep(world, touched[i])) continue;
        double speed = dvec_magnitude(way_of(world, touched[i]));
        for (uint32_t layers = cores[touched[i]].layer; layers; layers &= layers - 1) {
            layer_speeds *known = &search->speeds[__builtin_ctz(layers)];
            if (speed > known->top) {
                *known = (layer_speeds){speed, known->top, touched[i]};
            } else {
                known->second = greater(known->second, speed);
            }
        }
    }
}

/* It need only find those that are no faster than itself. */
bounds crossing_bounds_among_fast(const crossing_search *search, uint32_t slot)
{
    const carom_world *world = search->world;
    double reach = 0;
    uint32_t layers = world_cores(world)[slot].mask & search->swept_layers;
    for (; layers; layers &= layers - 1) {
        const layer_speeds *known = &search->speeds[__builtin_ctz(layers)];
        reach = greater(reach, known->fastest == slot ? known->second : known->top);
    }
    reach = lesser(reach, dvec_magnitude(way_of(world, slot))) * (1 + 4 * RELATIVE_EPS);
    bounds box = world_bounds(world, slot);
    for (int axis = 0; axis < world->dims; axis++) {
        box.min[axis] = (float)(box.min[axis] - reach);
        box.max[axis] = (float)(box.max[axis] + reach);
    }
    return box;
}

/* ---- One body and one obstacle ---- */

/* The search of a body that may meet fast ones is wide, and finds many that it never came near. */
static bool boxes_cannot_cross(const carom_world *world, uint32_t slot, uint32_t other, dvec way)
{
    const bounds moving = world_bounds(world, slot);
    const bounds obstacle = world_bounds(world, other);
    const double ways[] = {way.x, way.y, way.z};
    double magnitude = dvec_magnitude(way_of(world, slot)) + dvec_magnitude(way);
    for (int axis = 0; axis < world->dims; axis++) {
        magnitude += greater(greater(-moving.min[axis], moving.max[axis]),
                             greater(-obstacle.min[axis], obstacle.max[axis]));
    }
    const double slack = 256 * RELATIVE_EPS * magnitude;
    double enter = 0; /* backward, from the end of the way */
    double leave = 1;
    for (int axis = 0; axis < world->dims; axis++) {
        double least = (double)moving.min[axis] - obstacle.max[axis] - slack;
        double most = (double)moving.max[axis] - obstacle.min[axis] + slack;
        double on_axis;
        clip_to_slab(least, most, ways[axis], &on_axis, &leave);
        enter = greater(enter, on_axis);
    }
    return enter > leave;
}

static bool was_or_is_in_contact(const crossing_search *search, uint64_t key)
{
    const carom_world *world = search->world;
    const contact *old = contact_with_key(world->contacts.data, world->contact_count, key);
    return (old && !contact_is_severed(world, old)) ||
           contact_with_key(search->commit->contacts, search->commit->contact_count, key);
}

static carom_status add_crossing(crossing_search *search, uint64_t key, double t)
{
    /* A cast may find a body twice, and each body at a seam finds the others. */
    if (search->count / 4 > search->context->max_pairs) return fail_too_many_pairs(search->context);
    crossing *found = scratch_reserve(search->found, search->count + 1, sizeof *found);
    if (!found) return context_out_of_memory(search->context);
    found[search->count++] = (crossing){key, (float)t + 0.0f};
    return CAROM_OK;
}

/* Bodies form a seam only if they move as one. Seen from them, they stand where they are now. */
typedef struct seam_crossing {
    crossing_search *search;
    uint32_t slot;
    dvec drift; /* how far the seam has moved */
    double eps;
} seam_crossing;

static dvec drift_of(const carom_world *world, uint32_t slot)
{
    return needs_sweep(world, slot) ? way_of(world, slot) : (dvec){0, 0, 0};
}

static bool forms_no_seam(void *user, uint32_t other)
{
    const seam_crossing *state = user;
    const carom_world *world = state->search->world;
    return other == state->slot || world_marks(world)[other] & MARK_PENDING_REMOVAL ||
           dvec_magnitude(dvec_sub(drift_of(world, other), state->drift)) > state->eps ||
           !may_pair(world, state->slot, other, &state->search->context->work);
}

static void cross_pinchers(pinch_search *pinches, const pinch *pinch)
{
    const seam_crossing *state = pinches->user;
    crossing_search *search = state->search;
    const body_core *cores = world_cores(search->world);
    for (size_t i = 0; i < pinch->count && search->status == CAROM_OK; i++) {
        uint64_t key = pair_key(cores[state->slot].id, cores[pinch->slots[i]].id);
        if (was_or_is_in_contact(search, key)) continue;
        search->status = add_crossing(search, key, pinch->impact.t);
    }
}

/* Of the body in `slot`, at the seams that `other` is part of. */
static void cross_seams(crossing_search *search, uint32_t slot, uint32_t other)
{
    const carom_world *world = search->world;
    const selector all = {.view = &world->now,
                          .work = &search->context->work,
                          .mask = UINT32_MAX,
                          .skip = CAROM_NONE,
                          .from = CAROM_NONE};
    const dvec drift = drift_of(world, other);
    placed_shape moving;
    placed_shape obstacle;
    view_placed_shape(all.view, slot, all.work, &moving);
    placed_shape_move_to(&moving, dvec_add(start_of(world, slot), drift));
    view_placed_shape(all.view, other, all.work, &obstacle);
    double eps = (seam_magnitude(&obstacle) + dvec_magnitude(drift)) * RELATIVE_EPS;
    seam_crossing state = {search, slot, drift, eps};
    const obstacles partners = {&all, forms_no_seam, &state, .two_way = true};
    const dvec way = dvec_sub(way_of(world, slot), drift);
    pinch_search pinches = {&partners, &moving, way, 1, cross_pinchers, &state};
    seam_find_pinches(&pinches, &obstacle);
}

void crossing_sweep(crossing_search *search, uint32_t slot, uint32_t other, dvec way)
{
    const carom_world *world = search->world;
    work *work = &search->context->work;
    uint64_t key = pair_key(world_cores(world)[slot].id, world_cores(world)[other].id);
    if (may_meet_fast(search, slot) && boxes_cannot_cross(world, slot, other, way)) return;
    if (was_or_is_in_contact(search, key)) return;

    placed_shape moving;
    placed_shape obstacle;
    view_placed_shape(&world->now, slot, work, &moving);
    placed_shape_move_to(&moving, start_of(world, slot));
    view_placed_shape(&world->now, other, work, &obstacle);
    bool both_move = needs_sweep(world, other);
    if (both_move) placed_shape_move_to(&obstacle, start_of(world, other));
    narrow_sweep sweep = {.delta = way, .max_t = 1, .one_way_parts = ONE_WAY_PARTS_IGNORED};
    narrow_impact impact;
    if (world->narrow->sweep(&moving, &obstacle, &sweep, work, &impact)) {
        search->status = add_crossing(search, key, impact.t);
    }
    if (seam_may_admit(&moving, way, seam_magnitude(&obstacle))) cross_seams(search, slot, other);
    /* Only the faster of two looks for the other, and the slower may be the thin one. */
    if (both_move && seam_may_admit(&obstacle, way, seam_magnitude(&moving)))
        cross_seams(search, other, slot);
}
