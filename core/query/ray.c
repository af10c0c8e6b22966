#include "query/ray.h"

#include <float.h>
#include <stdlib.h>

#include "geom/ball.h"

typedef struct ray_search {
    selector selector;
    work *work;
    narrow_ray ray; /* its max_t shrinks as hits are found */
    uint32_t ignored;
    bool stops_at_any;

    /* The closest so far. A ball's normal is worked out only once it has won. */
    carom_id id;
    uint32_t slot;
    float t;
    narrow_ray_hit hit;
    bool is_ball;
    body_core ball;
} ray_search;

static float round_t(double t)
{
    return (float)lesser(t, FLT_MAX);
}

OUT_OF_LINE static bool cast_at_placed_shape(const ray_search *search, uint32_t slot,
                                             narrow_ray_hit *hit)
{
    const carom_view *view = search->selector.view;
    placed_shape target;
    view_placed_shape(view, slot, search->work, &target);
    return view->world->narrow->raycast(&target, &search->ray, search->work, hit);
}

/* What the narrow phase would say of a body with BODY_ORIENTED, without making its placed shape. */
static inline bool cast_at_wall(const ray_search *search, uint32_t slot, narrow_ray_hit *hit)
{
    const narrow_ray *ray = &search->ray;
    oriented_box box = world_oriented_box(search->selector.view->world, slot);
    dvec2 origin = dvec2_drop(ray->origin);
    dvec2 dir = dvec2_drop(ray->dir);
    box2_entry entry = ray_enters_oriented_box(origin, dir, &box);
    if (entry.t == INFINITY || entry.t > ray->max_t || (entry.inside && ray->skip_inside))
        return false;
    *hit = (narrow_ray_hit){entry.t, dvec2_lift(oriented_box_entry_normal(&box, entry, dir)),
                            CAROM_NONE};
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
SPECIALISED bool cast_at_body(const ray_search *search, uint32_t slot, const body_core *core,
                              narrow_ray_hit *hit)
{
    if (!core || slot == search->ignored) return false;
    if (!(core->flags & BODY_ROUND)) {
        bool is_wall = core->flags & BODY_ORIENTED && !search->selector.view->past;
        return is_wall ? cast_at_wall(search, slot, hit) : cast_at_placed_shape(search, slot, hit);
    }
    hit->t = cast_at_ball(&search->ray, core);
    return hit->t >= 0;
}

/* Hits are ranked by t as it is reported, so a tie that the caller can see goes to the lower id. */
static double take_closest(void *user, uint32_t *slots, size_t count)
{
    ray_search *search = user;
    world_prefetch(search->selector.view->world, slots, count);
    for (size_t i = 0; i < count; i++) {
        body_core storage;
        const body_core *core = selector_core(&search->selector, slots[i], &storage);
        narrow_ray_hit hit;
        if (!cast_at_body(search, slots[i], core, &hit)) continue;
        float t = round_t(hit.t);
        if (t > search->t || (t == search->t && core->id > search->id)) continue;
        search->id = core->id;
        search->slot = slots[i];
        search->t = t;
        search->is_ball = core->flags & BODY_ROUND;
        if (search->is_ball) {
            search->ball = *core;
            search->hit.t = hit.t;
        } else {
            search->hit = hit;
        }
        if (search->stops_at_any) return -1;
        search->ray.max_t = lesser(search->ray.max_t, hit.t * (1 + 0x1p-22));
    }
    return search->ray.max_t;
}

static void run(ray_search *search, cast_visitor take, void *user)
{
    cast cast;
    cast.take = take;
    cast.user = user;
    cast.work = search->work;
    cast_aim(&cast, search->ray.origin, search->ray.dir, (dvec){0, 0, 0}, search->ray.max_t);
    view_cast(search->selector.view, &cast);
    work_spend(search->work, 8);
}

/* Returns whether there is a hit, which is then in the search. */
static bool find_closest(ray_search *search)
{
    search->id = CAROM_NONE;
    search->t = INFINITY;
    run(search, take_closest, search);
    if (search->id == CAROM_NONE) return false;
    if (search->is_ball) search->hit = hit_on_ball(&search->ray, &search->ball, search->hit.t);
    return true;
}

bool ray_is_blocked(const selector *selector, const narrow_ray *ray, uint32_t ignored, work *work)
{
    ray_search search = {
        .selector = *selector, .work = work, .ray = *ray, .ignored = ignored, .stops_at_any = true};
    return find_closest(&search);
}

static carom_ray_hit report(const ray_search *search, uint32_t slot, carom_id id,
                            const narrow_ray_hit *hit)
{
    const narrow_ray *ray = &search->ray;
    return (carom_ray_hit){id,
                           hit->part,
                           round_t(hit->t) + 0.0f,
                           dvec_round(dvec_along(ray->origin, ray->dir, hit->t)),
                           dvec_round(hit->normal),
                           view_material(search->selector.view, slot, hit->part)};
}

/* ---- Every hit ---- */

typedef struct all_hits {
    ray_search *search;
    scratch_array hits;
    size_t count;
    bool out_of_memory;
} all_hits;

static double take_all(void *user, uint32_t *slots, size_t count)
{
    all_hits *all = user;
    const ray_search *search = all->search;
    carom_ray_hit *hits = scratch_reserve(all->hits, all->count + count, sizeof *hits);
    all->out_of_memory = !hits;
    for (size_t i = 0; hits && i < count; i++) {
        body_core storage;
        const body_core *core = selector_core(&search->selector, slots[i], &storage);
        narrow_ray_hit hit;
        if (!cast_at_body(search, slots[i], core, &hit)) continue;
        if (core->flags & BODY_ROUND) hit = hit_on_ball(&search->ray, core, hit.t);
        hits[all->count++] = report(search, slots[i], core->id, &hit);
        work_spend(search->work, 32);
    }
    return hits ? search->ray.max_t : -1;
}

static int compare_hits(const void *first, const void *second)
{
    const carom_ray_hit *a = first;
    const carom_ray_hit *b = second;
    if (a->t != b->t) return a->t < b->t ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static carom_status find_all(scratch *results, ray_search *search, carom_ray_hits *result)
{
    carom_context *context = results->context;
    all_hits all = {.search = search, .hits = scratch_array_in(results)};
    run(search, take_all, &all);
    if (all.out_of_memory) return context_out_of_memory(context);
    TRY(context_check_work(context));

    carom_ray_hit *hits = scratch_data(all.hits);
    if (all.count > 1) qsort(hits, all.count, sizeof *hits, compare_hits);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (count == 0 || hits[i].id != hits[count - 1].id) hits[count++] = hits[i];
    }
    *result = (carom_ray_hits){hits, count};
    return context_check_result(context, count * sizeof *hits);
}

/* ---- The calls ---- */

static carom_status check_max_t(carom_context *context, float max_t)
{
    return max_t == INFINITY ? CAROM_OK : check_not_negative(context, "max_t", max_t);
}

static carom_status read_ray(carom_context *context, const carom_raycast *given, int dims,
                             narrow_ray *ray)
{
    TRY(check_vec(context, "origin", given->origin, dims));
    ray->origin = dvec_of(vec_in_dims(given->origin, dims));
    ray->skip_inside = given->skip_inside;
    if (given->has_to) {
        ray->dir = dvec_sub(dvec_of(vec_in_dims(given->to, dims)), ray->origin);
        ray->max_t = 1;
        return check_vec(context, "to", given->to, dims);
    }
    ray->dir = dvec_of(vec_in_dims(given->dir, dims));
    ray->max_t = given->max_t;
    TRY(check_vec(context, "dir", given->dir, dims));
    return check_max_t(context, given->max_t);
}

static carom_status begin_search(scratch *scratch, ray_search *search, const carom_view *view,
                                 const carom_filter *filter)
{
    search->work = &scratch->context->work;
    search->ignored = NO_SLOT;
    search->stops_at_any = false;
    return selector_init(scratch, &search->selector, view, filter);
}

carom_status carom_view_raycast(carom_context *context, const carom_view *view,
                                const carom_raycast *ray, const carom_filter *filter,
                                carom_ray_hits *result)
{
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    ray_search search;
    TRY(read_ray(context, ray, view->world->dims, &search.ray));
    TRY(begin_search(scratch, &search, view, filter));
    if (ray->mode == CAROM_RAY_ALL) return find_all(results, &search, result);

    carom_ray_hit *hit = scratch_alloc(results, 1, sizeof *hit);
    if (!hit) return context_out_of_memory(context);
    search.stops_at_any = ray->mode == CAROM_RAY_ANY;
    bool found = find_closest(&search);
    if (found) *hit = report(&search, search.slot, search.id, &search.hit);
    *result = (carom_ray_hits){hit, found};
    return context_check_work(context);
}

carom_status carom_view_raycast_many(carom_context *context, const carom_view *view,
                                     const carom_rays *rays, const carom_filter *filter,
                                     carom_ray_columns *result)
{
    int dims = view->world->dims;
    size_t width = (size_t)dims;
    TRY(check_reals(context, "origins", rays->origins, rays->count * width));
    TRY(check_reals(context, "dirs", rays->dirs, rays->count * width));
    TRY(check_max_t(context, rays->max_t));
    size_t detailed = rays->detail ? rays->count : 0;
    TRY(context_check_result(context, (rays->count * (2 + width) + 2 * detailed) * sizeof(float)));
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    carom_id *ids = scratch_alloc(results, rays->count, sizeof *ids);
    float *t = scratch_alloc(results, rays->count, sizeof *t);
    float *normals = scratch_alloc(results, rays->count, width * sizeof *normals);
    uint32_t *parts = rays->detail ? scratch_alloc(results, detailed, 2 * sizeof *parts) : NULL;
    if (!ids || !t || !normals || (rays->detail && !parts)) return context_out_of_memory(context);

    ray_search search;
    TRY(begin_search(scratch, &search, view, filter));
    for (size_t i = 0; i < rays->count && !work_is_spent(&context->work); i++) {
        search.ray = (narrow_ray){dvec_of(vec_of_column(rays->origins + i * width, dims)),
                                  dvec_of(vec_of_column(rays->dirs + i * width, dims)), rays->max_t,
                                  rays->skip_inside};
        if (rays->skip) search.selector.skip = rays->skip[i];
        bool found = find_closest(&search);
        ids[i] = search.id;
        t[i] = found ? search.t + 0.0f : 0;
        vec_to_column(found ? dvec_round(search.hit.normal) : (carom_vec3){0, 0, 0},
                      normals + i * width, dims);
        if (!parts) continue;
        parts[i] = found ? search.hit.part : CAROM_NONE;
        parts[detailed + i] = found ? view_material(view, search.slot, parts[i]) : CAROM_NONE;
    }
    *result = (carom_ray_columns){ids, t, normals, parts, parts ? parts + detailed : NULL};
    return context_check_work(context);
}
