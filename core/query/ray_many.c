/* Many rays, each with one hit. */
#include "query/ray_search.h"

typedef struct ray_columns {
    carom_id *ids;
    float *t, *normals;
    uint32_t *parts, *materials;
} ray_columns;

static carom_status check_rays(carom_context *context, const carom_rays *rays, size_t width)
{
    if (rays->mode != CAROM_RAY_CLOSEST && rays->mode != CAROM_RAY_ANY) {
        return context_fail(context, CAROM_BAD_ARGS, "mode must be closest or any for many rays");
    }
    if (rays->origins) {
        TRY(check_reals(context, "origins", rays->origins, rays->count * width));
    } else if (rays->count && !rays->from) {
        return context_fail(context, CAROM_BAD_ARGS, "origins is required, unless from is given");
    }
    TRY(check_reals(context, "dirs", rays->dirs, rays->count * width));
    TRY(ray_check_range(context, rays->min_t, rays->max_t));
    return context_check_result(context,
                                rays->count * (2 + width + (rays->detail ? 2 : 0)) * sizeof(float));
}

static bool alloc_columns(scratch *results, const carom_rays *rays, size_t width,
                          ray_columns *columns)
{
    *columns = (ray_columns){.ids = scratch_alloc(results, rays->count, sizeof(carom_id))};
    columns->t = scratch_alloc(results, rays->count, sizeof(float));
    columns->normals = scratch_alloc(results, rays->count, width * sizeof(float));
    if (rays->detail) {
        columns->parts = scratch_alloc(results, rays->count, 2 * sizeof(uint32_t));
        if (!columns->parts) return false;
        columns->materials = columns->parts + rays->count;
    }
    return columns->ids && columns->t && columns->normals;
}

static inline void store_hit(const ray_search *search, bool found, size_t i, int dims,
                             const ray_columns *columns)
{
    columns->ids[i] = search->id;
    columns->t[i] = found ? search->t : 0;
    vec_to_column(found ? dvec_round(search->hit.normal) : (carom_vec3){0, 0, 0},
                  columns->normals + i * (size_t)dims, dims);
    if (!columns->parts) return;
    uint32_t part = found ? search->hit.part : CAROM_NONE;
    columns->parts[i] = part;
    columns->materials[i] = found ? view_material(search->selector.view, search->slot, part) : part;
}

/* Also sets what the selector skips for that ray. */
SPECIALISED carom_status read_ray(carom_context *context, ray_search *search,
                                  const carom_rays *rays, size_t i, int dims, narrow_ray *ray)
{
    size_t width = (size_t)dims;
    carom_vec3 origin = {0, 0, 0};
    if (rays->origins) origin = vec_of_column(rays->origins + i * width, dims);
    if (rays->skip) search->selector.skip = rays->skip[i];
    if (rays->from) {
        search->selector.from = CAROM_NONE;
        if (rays->from[i] != CAROM_NONE) {
            TRY(selector_start_from(context, &search->selector, rays->from[i], &origin));
        }
    }
    ray->origin = dvec_of(origin);
    ray->dir = dvec_of(vec_of_column(rays->dirs + i * width, dims));
    ray->max_t = rays->max_t;
    ray->skip_inside = rays->skip_inside;
    ray->stops_at_any = rays->mode == CAROM_RAY_ANY;
    return CAROM_OK;
}

/* Clears `has_way` if nothing is left of the ray after `min_t`. */
SPECIALISED carom_status aim_ray(carom_context *context, ray_search *search, const carom_rays *rays,
                                 size_t i, int dims, bool *has_way)
{
    TRY(read_ray(context, search, rays, i, dims, &search->ray));
    *has_way = ray_search_begin(search, rays->min_t);
    return CAROM_OK;
}

/* ---- In batches, where there are sorted grids ---- */

static void cast_at_unsorted(ray_search *search)
{
    cast cast;
    cast.take = ray_search_take;
    cast.user = search;
    cast.work = search->work;
    cast_aim(&cast, search->ray.origin, search->ray.dir, (dvec){0, 0, 0}, search->ray.max_t);
    broadphase_cast_unsorted(&search->selector.view->world->index, &cast);
}

static carom_status cast_batch_of(carom_context *context, cast_batch *batch, const carom_rays *rays,
                                  size_t first, const ray_columns *columns)
{
    ray_search *searches = batch->user;
    const broadphase *index = &searches->selector.view->world->index;
    const bool has_unsorted = broadphase_has_unsorted(index);
    for (batch->count = 0; batch->count < CAST_BATCH_SIZE && first + batch->count < rays->count;) {
        ray_search *search = &searches[batch->count];
        bool has_way;
        TRY(aim_ray(context, search, rays, first + batch->count, 2, &has_way));
        if (has_unsorted && has_way) cast_at_unsorted(search);
        bool is_over = !has_way || (search->ray.stops_at_any && search->id != CAROM_NONE);
        cast_batch_add(batch, search->ray.origin, search->ray.dir, (dvec){0, 0, 0},
                       is_over ? -1 : search->ray.max_t, search->selector.mask);
    }
    broadphase_cast_sorted(index, batch);
    for (size_t i = 0; i < batch->count; i++) {
        store_hit(&searches[i], ray_search_finish(&searches[i]), first + i, 2, columns);
    }
    work_spend(&context->work, 8 * batch->count);
    return context_check_work(context);
}

static carom_status cast_in_batches(scratch *scratch, const ray_search *opened,
                                    const carom_rays *rays, const ray_columns *columns)
{
    size_t size = rays->count < CAST_BATCH_SIZE ? rays->count : CAST_BATCH_SIZE;
    ray_search *searches = scratch_alloc(scratch, size, sizeof *searches);
    if (!searches) return context_out_of_memory(scratch->context);
    for (size_t i = 0; i < size; i++) {
        searches[i].selector = opened->selector;
        searches[i].work = opened->work;
        ray_search_forget(&searches[i]);
    }
    cast_batch batch = {.take = ray_search_take_each,
                        .user = searches,
                        .work = opened->work,
                        .shortens = true,
                        .skips_inside = rays->skip_inside,
                        .refused =
                            opened->selector.refused_flags & BODY_SENSOR ? SORTED_SENSOR : 0};
    for (size_t first = 0; first < rays->count; first += CAST_BATCH_SIZE) {
        TRY(cast_batch_of(scratch->context, &batch, rays, first, columns));
    }
    return CAROM_OK;
}

/* ---- In bundles, at a 3D level ---- */

/* The rays go in groups. If most of one group came to the level, the whole of the next is cast at
 * that beforehand, as a bundle. The first group is only this many. */
enum { SCOUTS = 4 };

static carom_status cast_at_level(carom_context *context, ray_search *search,
                                  const carom_rays *rays, size_t first, ray_bundle *bundle)
{
    for (size_t i = 0; i < bundle->count; i++) {
        TRY(read_ray(context, search, rays, first + i, 3, &bundle->rays[i]));
        ray_start_at(&bundle->rays[i], rays->min_t);
    }
    const placed_shape *level = &search->level.placed;
    level->descriptor->raycast_bundle(level, bundle, search->work);
    return CAROM_OK;
}

static carom_status cast_in_bundles(scratch *scratch, ray_search *search, const carom_rays *rays,
                                    const ray_columns *columns)
{
    carom_context *context = scratch->context;
    const scratch_array room = scratch_array_in(scratch);
    ray_level *level = &search->level;
    ray_bundle bundle;
    ray_search_expect(search, rays->count);
    for (size_t first = 0; first < rays->count; first += bundle.count) {
        size_t most = first ? RAY_BUNDLE_SIZE : SCOUTS;
        bundle.count = (uint32_t)(rays->count - first < most ? rays->count - first : most);
        const uint32_t bundled = level->slot;
        if (bundled != NO_SLOT) {
            bundle.room = scratch_reserve(room, level->placed.descriptor->bundle_room, 1);
            if (!bundle.room) return context_out_of_memory(context);
            TRY(cast_at_level(context, search, rays, first, &bundle));
        }
        level->uses = 0;
        for (size_t i = 0; i < bundle.count && !work_is_spent(&context->work); i++) {
            bool has_way;
            TRY(aim_ray(context, search, rays, first + i, 3, &has_way));
            level->hit = bundled != NO_SLOT && bundled == level->slot ? &bundle.hits[i] : NULL;
            store_hit(search, has_way && ray_search_run(search), first + i, 3, columns);
        }
        level->hit = NULL;
        if (2 * level->uses < bundle.count) level->slot = NO_SLOT;
        TRY(context_check_work(context));
    }
    return CAROM_OK;
}

static carom_status cast_singly(carom_context *context, ray_search *search, const carom_rays *rays,
                                const ray_columns *columns)
{
    ray_search_expect(search, rays->count);
    for (size_t i = 0; i < rays->count && !work_is_spent(&context->work); i++) {
        bool has_way;
        TRY(aim_ray(context, search, rays, i, 2, &has_way));
        store_hit(search, has_way && ray_search_run(search), i, 2, columns);
    }
    return CAROM_OK;
}

/* ---- The call ---- */

carom_status carom_view_raycast_many(carom_context *context, const carom_view *view,
                                     const carom_rays *rays, const carom_filter *filter,
                                     carom_ray_columns *result)
{
    int dims = view->world->dims;
    size_t width = (size_t)dims;
    TRY(check_rays(context, rays, width));
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    ray_columns columns;
    if (!alloc_columns(results, rays, width, &columns)) return context_out_of_memory(context);
    ray_search search;
    TRY(ray_search_open(scratch, &search, view, filter));

    if (dims == 3) {
        TRY(cast_in_bundles(scratch, &search, rays, &columns));
    } else if (view_suits_batches(view, rays->count)) {
        TRY(cast_in_batches(scratch, &search, rays, &columns));
    } else {
        TRY(cast_singly(context, &search, rays, &columns));
    }
    *result = (carom_ray_columns){columns.ids, columns.t, columns.normals, columns.parts,
                                  columns.materials};
    return context_check_work(context);
}
