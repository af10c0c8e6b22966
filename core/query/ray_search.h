/* One ray against a view's bodies. A caller opens a search once, and then for each ray aims it,
 * hands it candidates and finishes it. */
#ifndef CAROM_QUERY_RAY_SEARCH_H
#define CAROM_QUERY_RAY_SEARCH_H

#include <float.h>

#include "query/ray_gaps.h"

/* Whether a hit is at the rim of its face, where a flush body could bury it. */
typedef enum ray_rim {
    RIM_NO,
    RIM_UNKNOWN,
    RIM_YES,
    RIM_OF_UPRIGHT_BOX, /* these two are worked out only for the hit that wins */
    RIM_OF_ORIENTED_BOX,
} ray_rim;

/* The largest body so far whose shape takes rays in bundles. */
typedef struct ray_level {
    uint32_t slot; /* NO_SLOT if there is none */
    uint32_t uses; /* how many rays have come to it */
    placed_shape placed;
    const narrow_ray_hit *hit; /* unless NULL, what the whole of the present ray hits on it */
} ray_level;

typedef struct ray_search {
    selector selector;
    work *work;
    narrow_ray ray; /* from where `min_t` is. Its max_t shrinks as hits are found */
    double min_t;

    /* The closest so far. A ball's normal is worked out only once it has won. */
    carom_id id;
    uint32_t slot;
    float t; /* as it is reported */
    narrow_ray_hit hit;
    bool is_ball;
    body_core ball;
    ray_rim rim;
    carom_aabb3 box; /* with RIM_OF_UPRIGHT_BOX */

    bool tested_oriented_box;
    seam_candidates tested; /* any other that has flat faces */
    ray_gaps gaps;

    /* One ray after another comes to the same scenery, which need be placed only once. */
    ray_level level;
    uint32_t scenery_slot; /* the last other that was tested */
    placed_shape scenery;

    uint32_t sole_slot; /* unless NO_SLOT, the only body that the selector can take */
    bool skips_movers;  /* all that it can take are in the quadtree */
} ray_search;

carom_status ray_search_open(scratch *scratch, ray_search *search, const carom_view *view,
                             const carom_filter *filter);

/* Leaves it knowing no body, as a search just opened does. */
static inline void ray_search_forget(ray_search *search)
{
    search->level.slot = search->scenery_slot = search->sole_slot = NO_SLOT;
    search->skips_movers = false;
}

/* Before `count` rays, among which only `skip` and `from` differ in the selector. If it can take
 * just one body, as when sight is blocked by the level alone, they will not ask the index; and if
 * it can take no mover, they will not ask the movers'. */
void ray_search_expect(ray_search *search, size_t count);

/* Drops the start of a ray. Its max_t is negative if nothing is left. */
static inline void ray_start_at(narrow_ray *ray, double min_t)
{
    if (LIKELY(min_t == 0)) return;
    ray->origin = dvec_along(ray->origin, ray->dir, min_t);
    ray->max_t -= min_t;
}

/* `search->ray` is as the request gave it. False if nothing is left of it after `min_t`. */
static inline bool ray_search_begin(ray_search *search, double min_t)
{
    search->min_t = min_t;
    search->id = CAROM_NONE;
    search->t = INFINITY;
    search->tested_oriented_box = false;
    search->tested.count = 0;
    ray_gaps_clear(&search->gaps);
    ray_start_at(&search->ray, min_t);
    return search->ray.max_t >= 0;
}

static inline bool ray_search_aim(ray_search *search, narrow_ray ray, double min_t)
{
    search->ray = ray;
    return ray_search_begin(search, min_t);
}

/* A time along `search->ray`, as it is reported. */
static inline float ray_search_time(const ray_search *search, double t)
{
    return (float)lesser(search->min_t + t, FLT_MAX) + 0.0f;
}

/* Hands `take` the bodies that the index finds along the ray. */
void ray_search_cast(ray_search *search, cast_visitor take, void *user);

/* A cast_visitor whose `user` is the search: keeps the closest hit, or stops at any. */
double ray_search_take(void *user, uint32_t *slots, size_t count);

/* The same as a cast_batch's `take`, whose `user` is an array with a search for each cast. */
bool ray_search_take_each(cast_batch *batch, const uint32_t *casts, uint32_t *slots, size_t count);

/* Whether the ray, as cast so far, may have gone between flush bodies. */
static inline bool ray_search_may_be_pinched(const ray_search *search)
{
    return search->gaps.until >= 0;
}

/* Returns whether there is a hit, which is then in the search. */
bool ray_search_finish(ray_search *search);

static inline bool ray_search_run(ray_search *search)
{
    ray_search_cast(search, ray_search_take, search);
    return ray_search_finish(search);
}

/* The first hit on one body, if the selector takes it. */
bool ray_search_body(ray_search *search, uint32_t slot, narrow_ray_hit *hit);

carom_ray_hit ray_search_report(const ray_search *search, uint32_t slot, const narrow_ray_hit *hit);

/* Refuses a range of t that is not one. */
carom_status ray_check_range(carom_context *context, float min_t, float max_t);

#endif
