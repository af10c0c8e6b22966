#include "query/ray_search.h"

#include "geom/ball.h"
#include "geom/box2.h"
#include "shape/parts.h"

/* In eps: a ray that passes this near the rim of a box's face may have met a seam. */
enum { RIM_WIDTH = 8 };

/* A ray that meets a face at a lower sine than this may have come far down a gap beside it. */
#define SKIMMING_SINE 0x1p-8

carom_status ray_check_range(carom_context *context, float min_t, float max_t)
{
    TRY(check_not_negative(context, "min_t", min_t));
    return max_t == INFINITY ? CAROM_OK : check_not_negative(context, "max_t", max_t);
}

carom_status ray_search_open(scratch *scratch, ray_search *search, const carom_view *view,
                             const carom_filter *filter)
{
    search->work = &scratch->context->work;
    ray_search_forget(search);
    return selector_init(scratch, &search->selector, view, filter);
}

/* The index gives its movers first, so two bodies are enough to tell. */
static bool take_if_sole(void *user, uint32_t *slots, size_t count)
{
    ray_search *search = user;
    const selector *selector = &search->selector;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = slots[i] & ~FOUND_SURELY;
        const body_core *core = view_keyed_core(selector->view, slot);
        if (!selector_takes(selector, slot, core)) continue;
        search->skips_movers &= (core->flags & BODY_IN_TREE) != 0;
        if (search->sole_slot != NO_SLOT) return false;
        search->sole_slot = slot;
    }
    return true;
}

void ray_search_expect(ray_search *search, size_t count)
{
    const carom_view *view = search->selector.view;
    /* A look at every body must cost little beside the rays. */
    if (count < 16 || count < view->world->slot_count / 8) return;
    search->skips_movers = !view->past;
    finder finder;
    finder_init(&finder, take_if_sole, search, search->work);
    finder.region = (bounds){{-FLT_MAX, -FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX}};
    if (!view_search(view, &finder)) search->sole_slot = NO_SLOT;
}

/* ---- The rims of boxes ---- */

/* Along the face: the more slant the ray, the further from the rim it lands. */
static inline double rim_width(const narrow_ray *ray, const narrow_ray_hit *hit, double magnitude)
{
    double eps = greater(magnitude, dvec_magnitude(ray->origin)) * RELATIVE_EPS;
    return RIM_WIDTH * eps * dvec_magnitude(ray->dir) / fabs(dvec_dot(hit->normal, ray->dir));
}

static inline bool is_near_face(dvec offset, dvec axis, double half, double width)
{
    return half * dvec_dot(axis, axis) - fabs(dvec_dot(offset, axis)) <=
           width * dvec_magnitude(axis);
}

OUT_OF_LINE static ray_rim rim_of_box(const placed_shape *box, const narrow_ray *ray,
                                      const narrow_ray_hit *hit)
{
    const affine *place = &box->place;
    dvec offset = dvec_sub(dvec_along(ray->origin, ray->dir, hit->t), place->origin);
    double width = rim_width(ray, hit, placed_shape_magnitude(box));
    carom_vec3 half = box->points[0];
    if (box->dims == 2 && dvec_dot(place->x, place->y) != 0) return RIM_UNKNOWN;
    int faces = is_near_face(offset, place->x, half.x, width) +
                is_near_face(offset, place->y, half.y, width) +
                (box->dims == 3 && is_near_face(offset, place->z, half.z, width));
    return faces > 1 ? RIM_YES : RIM_NO;
}

/* The hit is on one pair of faces, so the next nearest pair tells. */
static inline bool is_at_rim_of_upright_box(const ray_search *search)
{
    const narrow_ray *ray = &search->ray;
    dvec point = dvec_along(ray->origin, ray->dir, search->hit.t);
    dvec low = dvec_of(search->box.min);
    dvec high = dvec_of(search->box.max);
    dvec inside = dvec_lesser(dvec_sub(point, low), dvec_sub(high, point));
    double next = greater(inside.x, inside.y);
    if (search->selector.view->world->dims == 3)
        next = lesser(next, greater(lesser(inside.x, inside.y), inside.z));
    return next <=
           rim_width(ray, &search->hit, dvec_magnitude(dvec_greater(high, dvec_scale(low, -1))));
}

static inline bool is_at_rim_of_oriented_box(const ray_search *search)
{
    const narrow_ray *ray = &search->ray;
    oriented_box box = world_oriented_box(search->selector.view->world, search->slot);
    dvec2 offset =
        dvec2_sub(dvec2_drop(dvec_along(ray->origin, ray->dir, search->hit.t)), box.centre);
    double inside = greater(box.half.x - fabs(dvec2_dot(offset, box.x)),
                            box.half.y - fabs(dvec2_dot(offset, box.y)));
    return inside <=
           rim_width(ray, &search->hit, dvec2_magnitude(box.centre) + dvec2_magnitude(box.half));
}

/* ---- One body ---- */

static double breadth(const placed_shape *placed)
{
    dvec size = dvec_sub(dvec_of(placed->box.max), dvec_of(placed->box.min));
    return size.x + size.y + size.z;
}

/* The body's shape, which is made in `storage` unless the search has kept it. */
static inline const placed_shape *place_body(ray_search *search, uint32_t slot,
                                             placed_shape *storage)
{
    ray_level *level = &search->level;
    if (slot == level->slot) {
        level->uses++;
        return &level->placed;
    }
    if (slot == search->scenery_slot) return &search->scenery;
    view_placed_shape(search->selector.view, slot, search->work, storage);
    if (storage->descriptor->raycast_bundle &&
        (level->slot == NO_SLOT || breadth(storage) > breadth(&level->placed))) {
        *level = (ray_level){slot, 1, *storage, NULL};
    } else if (placed_shape_is(storage, SHAPE_SCENERY)) {
        search->scenery_slot = slot;
        search->scenery = *storage;
    }
    return storage;
}

static inline bool cast_at_target(ray_search *search, const placed_shape *target,
                                  narrow_ray_hit *hit)
{
    const narrow_ray_hit *known = target == &search->level.placed ? search->level.hit : NULL;
    if (known && known->part == CAROM_NONE) {
        hit->grazes = known->grazes;
        return false;
    }
    if (known && known->t <= search->ray.max_t) {
        *hit = *known;
        return true;
    }
    return search->selector.view->world->narrow->raycast(target, &search->ray, search->work, hit);
}

OUT_OF_LINE static void note_graze(ray_search *search, uint32_t slot)
{
    if (search->ray.stops_at_any) return;
    ray_gaps_add_grazed(&search->gaps, &search->selector, &search->ray, slot);
}

OUT_OF_LINE static bool cast_at_placed_shape(ray_search *search, uint32_t slot, narrow_ray_hit *hit,
                                             ray_rim *rim)
{
    placed_shape storage;
    const placed_shape *target = place_body(search, slot, &storage);
    bool is_smooth = target->world_radius > 0;
    if (!is_smooth) seam_candidates_add(&search->tested, slot, &target->box);
    bool hits = cast_at_target(search, target, hit);
    if (parts_of(target)) {
        if (UNLIKELY(hit->grazes)) note_graze(search, slot);
    } else if (!hits && !search->ray.stops_at_any) {
        ray_gaps_add_missed(&search->gaps, &search->selector, &search->ray, slot, target);
    }
    if (!hits) return false;
    if (is_smooth || dvec_is_zero(hit->normal)) return true;
    *rim = target->upright                   ? RIM_OF_UPRIGHT_BOX
           : target->type == CAROM_SHAPE_BOX ? rim_of_box(target, &search->ray, hit)
                                             : RIM_UNKNOWN;
    return true;
}

/* What the narrow phase would say of a body with BODY_ORIENTED, without making its placed shape. */
static inline bool cast_at_oriented_box(ray_search *search, uint32_t slot, narrow_ray_hit *hit,
                                        ray_rim *rim)
{
    const narrow_ray *ray = &search->ray;
    oriented_box box = world_oriented_box(search->selector.view->world, slot);
    dvec2 origin = dvec2_drop(ray->origin);
    dvec2 dir = dvec2_drop(ray->dir);
    box2_entry entry = ray_enters_oriented_box(origin, dir, &box);
    search->tested_oriented_box = true;
    if (entry.t == INFINITY) {
        if (UNLIKELY(ray_grazes_oriented_box(ray, &box))) note_graze(search, slot);
        return false;
    }
    if (entry.t > ray->max_t || (entry.inside && ray->skip_inside)) return false;
    *hit = (narrow_ray_hit){entry.t, dvec2_lift(oriented_box_entry_normal(&box, entry, dir)),
                            CAROM_NONE, false};
    if (!entry.inside) *rim = RIM_OF_ORIENTED_BOX;
    return true;
}

/* Returns when the ray hits the ball, or a negative. */
static inline double cast_at_ball(const narrow_ray *ray, const body_core *ball)
{
    dvec centre = dvec_of(ball->pos);
    if (balls_touch(ray->origin, centre, ball->radius)) return ray->skip_inside ? -1 : 0;
    double t = ray_meets_ball(ray->origin, ray->dir, centre, ball->radius);
    return t <= ray->max_t ? t : -1;
}

static narrow_ray_hit hit_on_ball(const narrow_ray *ray, const body_core *ball, double t)
{
    dvec centre = dvec_of(ball->pos);
    narrow_ray_hit hit = {.t = t, .part = CAROM_NONE};
    if (t > 0 || !balls_touch(ray->origin, centre, ball->radius)) {
        hit.normal = ball_normal(ray->origin, ray->dir, t, centre, ball->radius);
    }
    return hit;
}

/* `core` is NULL for a body that the selector refused. For a ball it sets only the hit's t. */
SPECIALISED bool cast_at_body(ray_search *search, uint32_t slot, const body_core *core,
                              narrow_ray_hit *hit, ray_rim *rim)
{
    if (!core) return false;
    *rim = RIM_NO;
    if (!(core->flags & BODY_ROUND)) {
        return core->flags & BODY_ORIENTED && !search->selector.view->past
                   ? cast_at_oriented_box(search, slot, hit, rim)
                   : cast_at_placed_shape(search, slot, hit, rim);
    }
    hit->t = cast_at_ball(&search->ray, core);
    if (hit->t >= 0) return true;
    if (UNLIKELY(ray_grazes_ball(&search->ray, dvec_of(core->pos), core->radius)))
        note_graze(search, slot);
    return false;
}

bool ray_search_body(ray_search *search, uint32_t slot, narrow_ray_hit *hit)
{
    body_core storage;
    const body_core *core = selector_core(&search->selector, slot, &storage);
    ray_rim rim;
    if (!cast_at_body(search, slot, core, hit, &rim)) return false;
    if (core->flags & BODY_ROUND) *hit = hit_on_ball(&search->ray, core, hit->t);
    return true;
}

/* ---- The closest ---- */

/* Returns the latest t still of interest. Hits are ranked by t as it is reported, so a tie that the
 * caller can see goes to the lower id. */
SPECIALISED double take_body(ray_search *search, uint32_t slot, const body_core *core)
{
    narrow_ray_hit hit;
    ray_rim rim;
    if (!cast_at_body(search, slot, core, &hit, &rim)) return search->ray.max_t;
    float t = ray_search_time(search, hit.t);
    if (t > search->t || (t == search->t && core->id > search->id)) return search->ray.max_t;
    search->id = core->id;
    search->slot = slot;
    search->t = t;
    search->rim = rim;
    search->is_ball = core->flags & BODY_ROUND;
    if (search->is_ball) {
        search->ball = *core;
        search->hit.t = hit.t;
    } else {
        search->hit = hit;
        if (rim == RIM_OF_UPRIGHT_BOX) search->box = *seam_candidates_last(&search->tested);
    }
    if (search->ray.stops_at_any) return -1;
    search->ray.max_t = lesser(search->ray.max_t, hit.t + (search->min_t + hit.t) * 0x1p-22);
    return search->ray.max_t;
}

double ray_search_take(void *user, uint32_t *slots, size_t count)
{
    ray_search *search = user;
    world_prefetch(search->selector.view->world, slots, count);
    for (size_t i = 0; i < count; i++) {
        body_core storage;
        const body_core *core = selector_core(&search->selector, slots[i], &storage);
        if (take_body(search, slots[i], core) < 0) return -1;
    }
    return search->ray.max_t;
}

bool ray_search_take_each(cast_batch *batch, const uint32_t *casts, uint32_t *slots, size_t count)
{
    ray_search *searches = batch->user;
    const carom_world *world = searches->selector.view->world;
    world_prefetch(world, slots, count);
    for (size_t i = 0; i < count; i++) {
        ray_search *search = &searches[casts[i]];
        const body_core *core = &world_cores(world)[slots[i]];
        if (batch->length[casts[i]] < 0 || !selector_takes(&search->selector, slots[i], core))
            continue;
        cast_batch_shorten(batch, casts[i], take_body(search, slots[i], core));
    }
    return !work_is_spent(batch->work);
}

void ray_search_cast(ray_search *search, cast_visitor take, void *user)
{
    work_spend(search->work, 8);
    if (search->sole_slot != NO_SLOT) {
        uint32_t slot = search->sole_slot;
        take(user, &slot, 1);
        return;
    }
    cast cast;
    cast.take = take;
    cast.user = user;
    cast.work = search->work;
    cast_aim(&cast, search->ray.origin, search->ray.dir, (dvec){0, 0, 0}, search->ray.max_t);
    if (search->skips_movers) {
        broadphase_cast_tree(&search->selector.view->world->index, &cast);
    } else {
        view_cast(search->selector.view, &cast);
    }
}

static inline bool may_be_at_seam(const ray_search *search)
{
    if (search->rim == RIM_OF_UPRIGHT_BOX) return is_at_rim_of_upright_box(search);
    if (search->rim == RIM_OF_ORIENTED_BOX) return is_at_rim_of_oriented_box(search);
    if (search->rim != RIM_UNKNOWN) return search->rim == RIM_YES;
    if (search->tested_oriented_box) return true;
    if (search->tested.count < 2) return false;
    carom_vec3 point = dvec_round(dvec_along(search->ray.origin, search->ray.dir, search->hit.t));
    return seam_candidates_near(&search->tested, search->slot, (carom_aabb3){point, point});
}

/* Takes a pinch that comes by `until` in place of any later hit. */
OUT_OF_LINE static bool take_pinch(ray_search *search, double until)
{
    const selector *selector = &search->selector;
    narrow_ray_hit hit;
    uint32_t slot = ray_find_pinch(selector, &search->ray, until, &hit);
    if (slot == NO_SLOT) return false;
    if (search->id != CAROM_NONE) {
        /* Where the two are within rounding of each other, the hit is the more exact. */
        dvec point = dvec_along(search->ray.origin, search->ray.dir, hit.t);
        double eps =
            greater(dvec_magnitude(point), dvec_magnitude(search->ray.origin)) * RELATIVE_EPS;
        if ((search->hit.t - hit.t) * dvec_magnitude(search->ray.dir) <= RIM_WIDTH * eps)
            return false;
    }
    search->id = view_keyed_core(selector->view, slot)->id;
    search->slot = slot;
    search->hit = hit;
    search->t = ray_search_time(search, hit.t);
    return true;
}

OUT_OF_LINE static void mend_buried_hit(ray_search *search)
{
    const narrow_ray *ray = &search->ray;
    bool skims = -dvec_dot(search->hit.normal, ray->dir) < SKIMMING_SINE * dvec_magnitude(ray->dir);
    if (skims && take_pinch(search, search->hit.t)) return;
    placed_shape point;
    placed_shape_of_point(&point, search->selector.view->world->dims, ray->origin);
    const obstacles bodies = {.selector = &search->selector, .two_way = true};
    seam_mend_hit(&bodies, search->slot, &point, ray->dir, true, &search->hit.t,
                  &search->hit.normal);
    search->t = ray_search_time(search, search->hit.t);
}

bool ray_search_finish(ray_search *search)
{
    if (UNLIKELY(ray_search_may_be_pinched(search)) &&
        take_pinch(search, lesser(search->gaps.until, search->ray.max_t))) {
        return true;
    }
    if (search->id == CAROM_NONE) return false;
    if (search->is_ball) {
        search->hit = hit_on_ball(&search->ray, &search->ball, search->hit.t);
    } else if (!search->ray.stops_at_any && UNLIKELY(may_be_at_seam(search))) {
        mend_buried_hit(search);
    }
    return true;
}

carom_ray_hit ray_search_report(const ray_search *search, uint32_t slot, const narrow_ray_hit *hit)
{
    const carom_view *view = search->selector.view;
    return (carom_ray_hit){.id = view_keyed_core(view, slot)->id,
                           .part = hit->part,
                           .t = ray_search_time(search, hit->t),
                           .point =
                               dvec_round(dvec_along(search->ray.origin, search->ray.dir, hit->t)),
                           .normal = dvec_round(hit->normal),
                           .material = view_material(view, slot, hit->part)};
}
