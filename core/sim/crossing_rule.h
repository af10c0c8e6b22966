/* Whether a fast body crossed one other body in this tick. Two that are both fast and have both
 * moved each go at an even pace, and the faster of them looks for the other. */
#ifndef CAROM_SIM_CROSSING_RULE_H
#define CAROM_SIM_CROSSING_RULE_H

#include "geom/ball.h"
#include "query/pairs.h"
#include "query/piles.h"
#include "world/tick_commit.h"

typedef struct crossing {
    uint64_t key;
    float t;
} crossing;

/* Of the bodies on one layer that need a sweep. */
typedef struct layer_speeds {
    double top, second;
    uint32_t fastest; /* the slot */
} layer_speeds;

typedef struct crossing_search {
    carom_context *context;
    const carom_world *world;
    const tick_commit *commit;
    carom_status status;
    scratch_array found; /* of crossings; a pair may be there more than once */
    size_t count;
    pile_budget budget;
    size_t allowed;           /* candidates that may pair, since the budget last earned for them */
    const filter_tree *piles; /* NULL while the world's indexes are searched */

    uint32_t slot; /* of the body whose way is being cast */

    uint32_t swept_layers, swept_masks; /* of all the bodies that need a sweep */
    layer_speeds speeds[32];
} crossing_search;

static inline dvec start_of(const carom_world *world, uint32_t slot)
{
    return dvec_of(vec_of_column(world_start(world, slot, world->dims), world->dims));
}

static inline dvec way_of(const carom_world *world, uint32_t slot)
{
    return dvec_sub(dvec_of(world_cores(world)[slot].pos), start_of(world, slot));
}

SPECIALISED bool needs_sweep(const carom_world *world, uint32_t slot)
{
    uint32_t flags = world_cores(world)[slot].flags;
    if (!(flags & BODY_FAST) || !(flags & BODY_INDEXED)) return false;
    if ((world_marks(world)[slot] & (MARK_TOUCHED | MARK_PENDING_REMOVAL)) != MARK_TOUCHED)
        return false;
    dvec way = way_of(world, slot);
    return !dvec_is_zero(way) && isfinite(dvec_dot(way, way));
}

/* ---- Where to look ---- */

/* Call before any search. */
void crossing_measure_speeds(crossing_search *search);

static inline bool may_meet_fast(const crossing_search *search, uint32_t slot)
{
    const body_core *core = &world_cores(search->world)[slot];
    return core->mask & search->swept_layers && core->layer & search->swept_masks;
}

bounds crossing_bounds_among_fast(const crossing_search *search, uint32_t slot);

/* The box, at the end of its way, that a body is to be swept with to find all that it may cross.
 * The index holds other fast bodies where they ended, which may be far from where they were met. */
static inline bounds crossing_bounds(const crossing_search *search, uint32_t slot)
{
    return may_meet_fast(search, slot) ? crossing_bounds_among_fast(search, slot)
                                       : world_bounds(search->world, slot);
}

/* ---- One body and one obstacle ---- */

/* Most balls near a fast one are either in contact with it by now, as a wide sensor is, or were
 * never nearly within reach. */
static inline bool balls_cannot_cross(const body_core *moving, dvec way, const body_core *other)
{
    dvec end = dvec_of(moving->pos);
    dvec centre = dvec_of(other->pos);
    double reach = (double)moving->radius + other->radius;
    if (balls_touch(end, centre, reach)) return true;
    double back = lesser(greater(dvec_dot(dvec_sub(end, centre), way) / dvec_dot(way, way), 0), 1);
    double slack = 256 * RELATIVE_EPS * (dvec_magnitude(end) + dvec_magnitude(way) + reach);
    return !balls_touch(dvec_along(end, way, -back), centre, reach + slack);
}

/* `way` is that of `slot` as seen from `other`. */
void crossing_sweep(crossing_search *search, uint32_t slot, uint32_t other, dvec way);

static inline bool is_faster(const carom_world *world, uint32_t slot, uint32_t other)
{
    double lead = dvec_magnitude(way_of(world, slot)) - dvec_magnitude(way_of(world, other));
    return lead != 0 ? lead > 0 : world_cores(world)[slot].id < world_cores(world)[other].id;
}

/* Returns false once the tick has failed or is out of work. */
static inline bool try_crossing(crossing_search *search, uint32_t slot, uint32_t other)
{
    const carom_world *world = search->world;
    const body_core *cores = world_cores(world);
    if (other == slot || !may_pair(world, slot, other, &search->context->work)) return true;
    if (world_marks(world)[other] & MARK_PENDING_REMOVAL) return true;
    search->allowed++;
    dvec way = way_of(world, slot);
    if (needs_sweep(world, other)) {
        way = dvec_sub(way, way_of(world, other));
        if (dvec_is_zero(way) || !is_faster(world, slot, other)) return true;
    }
    if (cores[slot].flags & cores[other].flags & BODY_ROUND &&
        balls_cannot_cross(&cores[slot], way, &cores[other])) {
        return true;
    }
    crossing_sweep(search, slot, other, way);
    return search->status == CAROM_OK && !work_is_spent(&search->context->work);
}

#endif
