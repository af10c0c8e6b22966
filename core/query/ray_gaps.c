#include "query/ray_gaps.h"

#include "geom/convex3.h"
#include "query/sweep.h"
#include "shape/parts.h"

/* In eps: how far past the place of a pinch a point must be swept to be sure of finding it, and
 * from how far a body's box cannot matter, even to a neighbour whose own eps is much larger. */
enum { RUN_ON = 64, FAR_ENOUGH = 256 };

/* In eps. In a crowd of bodies that are smaller, every ray grazes many that are all flush. */
enum { LEAST_SIZE = 16 };

static double box_eps(const carom_aabb3 *box)
{
    double size = greater(dvec_magnitude(dvec_of(box->min)), dvec_magnitude(dvec_of(box->max)));
    return size < BOUNDLESS ? size * RELATIVE_EPS : 0;
}

/* Narrows `times` to those when the ray is within `width` of both boxes. False if never. */
static inline bool passes_both(const narrow_ray *ray, const carom_aabb3 *a, const carom_aabb3 *b,
                               double width, span *times)
{
    dvec low = dvec_sub(dvec_greater(dvec_of(a->min), dvec_of(b->min)), ray->origin);
    dvec high = dvec_sub(dvec_lesser(dvec_of(a->max), dvec_of(b->max)), ray->origin);
    const double lows[] = {low.x - width, low.y - width, low.z - width};
    const double highs[] = {high.x + width, high.y + width, high.z + width};
    const double speeds[] = {ray->dir.x, ray->dir.y, ray->dir.z};
    for (int axis = 0; axis < 3; axis++) {
        if (lows[axis] > highs[axis]) return false;
        double enter;
        clip_to_slab(lows[axis], highs[axis], speeds[axis], &enter, &times->high);
        times->low = greater(times->low, enter);
    }
    return times->low <= times->high && times->high < BOUNDLESS;
}

/* Whether the ray is within `width` of the body during `times`. A body with parts is added only if
 * its own ray test found a graze, so it is not tested again. */
static bool is_grazed(const selector *selector, const narrow_ray *ray, span times,
                      const placed_shape *body, double width)
{
    if (parts_of(body)) return true;
    const narrow_phase *narrow = selector->view->world->narrow;
    if (ray->skip_inside) {
        dvec nearest = narrow->closest(body, ray->origin, selector->work).point;
        if (dvec_is_zero(dvec_sub(nearest, ray->origin))) return false;
    }
    const affine start = affine_shift(dvec_along(ray->origin, ray->dir, times.low));
    const carom_shape line = {.type = CAROM_SHAPE_SEGMENT,
                              .b = dvec_round(dvec_scale(ray->dir, times.high - times.low))};
    placed_shape stretch;
    placed_shape_of_shape(&stretch, body->dims, &start, &line, NULL);
    return narrow->touches(&stretch, body, width, selector->work);
}

static inline bool is_within(const carom_aabb3 *a, const carom_aabb3 *b, float reach)
{
    return a->min.x - b->max.x <= reach && b->min.x - a->max.x <= reach &&
           a->min.y - b->max.y <= reach && b->min.y - a->max.y <= reach &&
           a->min.z - b->max.z <= reach && b->min.z - a->max.z <= reach;
}

OUT_OF_LINE static void try_pair(ray_gaps *gaps, const selector *selector, const narrow_ray *ray,
                                 const placed_shape *body, uint32_t number)
{
    const carom_aabb3 *other = &gaps->passed.boxes[number];
    double width = GRAZE_WIDTH * greater(box_eps(&body->box), box_eps(other));
    span times = {0, ray->max_t};
    if (!passes_both(ray, &body->box, other, width, &times) || times.high <= gaps->until ||
        !is_grazed(selector, ray, times, body, width)) {
        return;
    }
    placed_shape neighbour;
    view_placed_shape(selector->view, gaps->passed.slots[number], selector->work, &neighbour);
    if (is_grazed(selector, ray, times, &neighbour, width)) gaps->until = times.high;
}

/* Whether the body could be one side of a gap, whatever the other is. Sets when the ray is by it.
 */
static bool is_near(const selector *selector, const narrow_ray *ray, uint32_t slot,
                    const carom_aabb3 *box, span *times)
{
    double width = FAR_ENOUGH * box_eps(box);
    *times = (span){0, ray->max_t};
    if (!passes_both(ray, box, box, width, times)) return false;
    placed_shape body;
    view_placed_shape(selector->view, slot, selector->work, &body);
    return is_grazed(selector, ray, *times, &body, width);
}

/* The index may give any number of bodies between the two sides of a gap, so those that the ray is
 * well clear of are dropped. If there is still no room, the newcomer is taken to have a gap. */
OUT_OF_LINE static bool make_room(ray_gaps *gaps, const selector *selector, const narrow_ray *ray,
                                  uint32_t slot, const carom_aabb3 *box)
{
    seam_candidates *passed = &gaps->passed;
    span times;
    passed->count = gaps->sifted;
    for (uint32_t i = gaps->sifted; i < SEAM_CANDIDATES; i++) {
        const carom_aabb3 other = passed->boxes[i];
        const bool is_unbounded = box_eps(&other) == 0;
        if (is_unbounded || is_near(selector, ray, passed->slots[i], &other, &times))
            seam_candidates_add(passed, passed->slots[i], &other);
    }
    gaps->sifted = passed->count;
    if (passed->count < SEAM_CANDIDATES) return true;
    if (is_near(selector, ray, slot, box, &times)) gaps->until = greater(gaps->until, times.high);
    return false;
}

static inline void add(ray_gaps *gaps, const selector *selector, const narrow_ray *ray,
                       uint32_t slot, const placed_shape *body)
{
    const dvec size = dvec_sub(dvec_of(body->box.max), dvec_of(body->box.min));
    if (dvec_magnitude(size) < LEAST_SIZE * box_eps(&body->box)) return;
    const seam_candidates *passed = &gaps->passed;
    const uint32_t count = passed->count;
    float reach = count ? (float)(FAR_ENOUGH * box_eps(&body->box)) : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (is_within(&body->box, &passed->boxes[i], reach) && passed->slots[i] != slot)
            try_pair(gaps, selector, ray, body, i);
    }
    work_spend(selector->work, count);
    if (LIKELY(count < SEAM_CANDIDATES) || make_room(gaps, selector, ray, slot, &body->box))
        seam_candidates_add(&gaps->passed, slot, &body->box);
}

void ray_gaps_add_grazed(ray_gaps *gaps, const selector *selector, const narrow_ray *ray,
                         uint32_t slot)
{
    placed_shape body;
    view_placed_shape(selector->view, slot, selector->work, &body);
    add(gaps, selector, ray, slot, &body);
}

void ray_gaps_add_missed(ray_gaps *gaps, const selector *selector, const narrow_ray *ray,
                         uint32_t slot, const placed_shape *body)
{
    if (placed_shape_is(body, SHAPE_BOUNDED)) {
        /* An upright box that the index finds and the ray misses is mostly behind the hit. */
        span times = {0, ray->max_t};
        if (!body->upright ||
            passes_both(ray, &body->box, &body->box, FAR_ENOUGH * box_eps(&body->box), &times))
            add(gaps, selector, ray, slot, body);
        return;
    }
    /* A plane's box meets every other, but a ray can graze it only by running along it. */
    dvec foot = selector->view->world->narrow->closest(body, ray->origin, selector->work).point;
    double width = FAR_ENOUGH * RELATIVE_EPS * dvec_magnitude(ray->origin);
    if (dvec_magnitude(dvec_sub(foot, ray->origin)) <= width) add(gaps, selector, ray, slot, body);
}

uint32_t ray_find_pinch(const selector *selector, const narrow_ray *ray, double until,
                        narrow_ray_hit *hit)
{
    double speed = dvec_magnitude(ray->dir);
    double end = until + RUN_ON * RELATIVE_EPS * (dvec_magnitude(ray->origin) / speed + until);
    if (speed == 0 || end == 0) return NO_SLOT;
    const obstacles bodies = {.selector = selector, .two_way = true};
    narrow_impact impact;
    uint32_t slot = sweep_point_pinch(&bodies, ray->origin, dvec_scale(ray->dir, end), &impact);
    if (slot == NO_SLOT || impact.t * end > until) return NO_SLOT;
    if (ray->skip_inside && dvec_is_zero(impact.normal)) return NO_SLOT;
    *hit = (narrow_ray_hit){.t = impact.t * end, .normal = impact.normal, .part = impact.part};
    return slot;
}
