/* One ray, in any mode. */
#include "query/ray_lists.h"

static carom_status read_ray(carom_context *context, const carom_raycast *given, selector *selector,
                             narrow_ray *ray)
{
    int dims = selector->view->world->dims;
    TRY(check_vec(context, "origin", given->origin, dims));
    TRY(given->has_to ? check_vec(context, "to", given->to, dims)
                      : check_vec(context, "dir", given->dir, dims));
    TRY(ray_check_range(context, given->min_t, given->has_to ? 1 : given->max_t));
    carom_vec3 origin = vec_in_dims(given->origin, dims);
    if (given->has_from) TRY(selector_start_from(context, selector, given->from, &origin));
    *ray = (narrow_ray){.origin = dvec_of(origin),
                        .dir = dvec_of(vec_in_dims(given->dir, dims)),
                        .max_t = given->max_t,
                        .skip_inside = given->skip_inside,
                        .stops_at_any = given->mode == CAROM_RAY_ANY};
    if (given->has_to) {
        ray->dir = dvec_sub(dvec_of(vec_in_dims(given->to, dims)), ray->origin);
        ray->max_t = 1;
    }
    return CAROM_OK;
}

carom_status carom_view_raycast(carom_context *context, const carom_view *view,
                                const carom_raycast *ray, const carom_filter *filter,
                                carom_ray_hits *result)
{
    bool lists = ray->mode == CAROM_RAY_ALL || ray->mode == CAROM_RAY_SURFACES;
    if (ray->has_limit && !lists) {
        return context_fail(context, CAROM_BAD_ARGS, "limit goes with the mode surfaces or all");
    }
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    ray_search search;
    narrow_ray whole;
    TRY(ray_search_open(scratch, &search, view, filter));
    TRY(read_ray(context, ray, &search.selector, &whole));
    bool has_length = ray_search_aim(&search, whole, ray->min_t);
    if (lists) {
        size_t limit = ray->has_limit ? ray->limit : SIZE_MAX;
        return ray_list_hits(results, &search, ray->mode == CAROM_RAY_SURFACES,
                             has_length ? limit : 0, result);
    }

    carom_ray_hit *hit = scratch_alloc(results, 1, sizeof *hit);
    if (!hit) return context_out_of_memory(context);
    bool found = has_length && ray_search_run(&search);
    if (found) *hit = ray_search_report(&search, search.slot, &search.hit);
    *result = (carom_ray_hits){hit, found};
    return context_check_work(context);
}
