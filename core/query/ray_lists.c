#include "query/ray_lists.h"

#include <stdlib.h>

#include "shape/surfaces.h"

enum { HIT_WORK = 32 };

typedef struct listed_hit {
    carom_ray_hit hit;
    uint32_t order; /* among those of its body */
} listed_hit;

typedef struct hit_list {
    ray_search *search;
    size_t limit;
    scratch_array hits, crossings;
    size_t count;
    bool is_cut; /* the ray has been shortened to the last hit that fits the limit */
    bool out_of_memory;
} hit_list;

static int compare_hits(const void *first, const void *second)
{
    const listed_hit *a = first;
    const listed_hit *b = second;
    if (a->hit.t != b->hit.t) return a->hit.t < b->hit.t ? -1 : 1;
    if (a->hit.id != b->hit.id) return a->hit.id < b->hit.id ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Sorts, drops what the index found twice, and keeps to the limit. */
static void tidy(hit_list *list)
{
    listed_hit *hits = scratch_data(list->hits);
    if (list->count > 1) qsort(hits, list->count, sizeof *hits, compare_hits);
    size_t kept = 0;
    for (size_t i = 0; i < list->count && kept < list->limit; i++) {
        if (kept == 0 || compare_hits(&hits[i], &hits[kept - 1]) != 0) hits[kept++] = hits[i];
    }
    list->count = kept;
}

/* Nothing later than the last of a full list matters. */
static double shorten(hit_list *list)
{
    ray_search *search = list->search;
    if (list->out_of_memory) return -1;
    if (list->count / (list->is_cut ? 2 : 1) < list->limit) return search->ray.max_t;
    work_spend(search->work, list->count);
    tidy(list);
    if (list->count == list->limit) {
        const listed_hit *hits = scratch_data(list->hits);
        double last = hits[list->count - 1].hit.t;
        search->ray.max_t = lesser(search->ray.max_t, last * (1 + 0x1p-22) - search->min_t);
        list->is_cut = true;
    }
    return search->ray.max_t;
}

static void add_hit(hit_list *list, uint32_t slot, const narrow_ray_hit *hit, bool enters,
                    uint32_t order)
{
    work_spend(list->search->work, HIT_WORK);
    listed_hit *hits = scratch_reserve(list->hits, list->count + 1, sizeof *hits);
    list->out_of_memory |= !hits;
    if (!hits) return;
    hits[list->count] = (listed_hit){ray_search_report(list->search, slot, hit), order};
    hits[list->count++].hit.enters = enters;
}

static double take_first_hits(void *user, uint32_t *slots, size_t count)
{
    hit_list *list = user;
    for (size_t i = 0; i < count; i++) {
        narrow_ray_hit hit;
        if (ray_search_body(list->search, slots[i], &hit)) add_hit(list, slots[i], &hit, false, 0);
    }
    return shorten(list);
}

static double take_surfaces(void *user, uint32_t *slots, size_t count)
{
    hit_list *list = user;
    const ray_search *search = list->search;
    const carom_view *view = search->selector.view;
    for (size_t i = 0; i < count && !list->out_of_memory; i++) {
        if (!selector_takes(&search->selector, slots[i], view_keyed_core(view, slots[i]))) continue;
        placed_shape placed;
        view_placed_shape(view, slots[i], search->work, &placed);
        size_t found = 0;
        list->out_of_memory =
            !surfaces_crossed(&placed, &search->ray, search->work, list->crossings, &found);
        const surface_crossing *crossings = scratch_data(list->crossings);
        for (uint32_t k = 0; k < found && k < list->limit; k++) {
            add_hit(list, slots[i], &crossings[k].hit, crossings[k].enters, k);
        }
    }
    return shorten(list);
}

carom_status ray_list_hits(scratch *results, ray_search *search, bool surfaces, size_t limit,
                           carom_ray_hits *result)
{
    carom_context *context = results->context;
    SCRATCH_SCOPE(working, context);
    hit_list list = {.search = search,
                     .limit = limit,
                     .hits = scratch_array_in(working),
                     .crossings = scratch_array_in(working)};
    if (limit) ray_search_cast(search, surfaces ? take_surfaces : take_first_hits, &list);
    if (list.out_of_memory) return context_out_of_memory(context);
    TRY(context_check_work(context));
    tidy(&list);

    TRY(context_check_result(context, list.count * sizeof(carom_ray_hit)));
    carom_ray_hit *hits = scratch_alloc(results, list.count, sizeof *hits);
    if (!hits) return context_out_of_memory(context);
    const listed_hit *listed = scratch_data(list.hits);
    for (size_t i = 0; i < list.count; i++) hits[i] = listed[i].hit;
    *result = (carom_ray_hits){hits, list.count};
    return CAROM_OK;
}
