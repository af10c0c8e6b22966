/* Which bodies each of many boxes or balls touches. */
#include <string.h>

#include "query/gathering.h"

/* Sets the gathering's probe and region from the row of a column. */
typedef carom_status (*row_reader)(gathering *gathering, const float *row, int dims);

static carom_status read_box(gathering *gathering, const float *row, int dims)
{
    bounds *region = &gathering->finder.region;
    *region = bounds_of((carom_aabb3){vec_of_column(row, dims), vec_of_column(row + dims, dims)});
    gathering->is_box = true;
    gathering->placed_shape_is_due = true;
    if (LIKELY(bounds_meet(region, region, 3))) return CAROM_OK;
    return check_box(gathering->context, "boxes", bounds_to_aabb(*region), dims);
}

static carom_status read_ball(gathering *gathering, const float *row, int dims)
{
    if (row[dims] < 0)
        return check_not_negative(gathering->context, "each radius of circles", row[dims]);
    affine place = affine_shift(dvec_of(vec_of_column(row, dims)));
    placed_shape_of_ball(&gathering->probe.placed, dims, &place, row[dims]);
    gathering->finder.region = bounds_of(gathering->probe.placed.box);
    return CAROM_OK;
}

/* ---- In batches, where there are sorted grids ---- */

/* What one level of a sorted grid found for a batch, and how much of that has been taken. */
typedef struct level_hits {
    uint32_t next, ends[PROBE_BATCH];
    size_t next_doubtful, end_doubtful;
} level_hits;

typedef struct batch_search {
    float x[PROBE_BATCH], y[PROBE_BATCH], radius[PROBE_BATCH];
    float half_x[PROBE_BATCH], half_y[PROBE_BATCH];
    probe_batch batch;
    probe_hits hits;
    size_t level_count;
    level_hits levels[2 * SORTED_MAX_LEVELS];
} batch_search;

/* False if a row is no box or circle. */
static bool read_batch(batch_search *search, const float *rows, size_t count)
{
    bool are_right = true;
    search->batch.count = count;
    for (size_t i = 0; search->batch.are_circles && i < count; i++, rows += 3) {
        search->x[i] = rows[0];
        search->y[i] = rows[1];
        search->radius[i] = rows[2];
        are_right &= rows[2] >= 0;
    }
    for (size_t i = 0; !search->batch.are_circles && i < count; i++, rows += 4) {
        search->x[i] = (rows[0] + rows[2]) / 2;
        search->y[i] = (rows[1] + rows[3]) / 2;
        search->half_x[i] = (rows[2] - rows[0]) / 2;
        search->half_y[i] = (rows[3] - rows[1]) / 2;
        are_right &= (rows[0] <= rows[2]) & (rows[1] <= rows[3]);
    }
    return are_right;
}

/* False when out of memory. */
static bool probe_grid(batch_search *search, const carom_world *world, const sorted_grid *grid)
{
    /* A grid that keeps no layers cannot apply a mask that some bodies may fail. */
    bool takes_all = search->batch.mask & ~world->filters.unshared_layers;
    search->batch.doubted = grid->has_filters || takes_all ? 0 : SORTED_ANY;
    for (uint32_t i = 0; i < grid->layout.level_count; i++) {
        level_hits *level = &search->levels[search->level_count++];
        level->next = (uint32_t)search->hits.count;
        level->next_doubtful = search->hits.doubtful_count;
        if (!grid->kernels->probe(grid, &grid->layout.levels[i], &search->batch, &search->hits,
                                  level->ends)) {
            return false;
        }
        level->end_doubtful = search->hits.doubtful_count;
    }
    return true;
}

static inline bool take_sure(gathering *gathering, batch_search *search, size_t probe)
{
    for (level_hits *level = search->levels; level < search->levels + search->level_count;
         level++) {
        const carom_id *found = (const carom_id *)scratch_data(search->hits.ids) + level->next;
        size_t count = level->ends[probe] - level->next;
        level->next = level->ends[probe];
        carom_id *ids = gathering_make_room(gathering, count + LANES);
        if (!ids) return false;
        memcpy(ids, found, LANES * sizeof *ids);
        if (count > LANES) memcpy(ids, found, count * sizeof *ids);
        if (!gathering_count_in(gathering, count)) return false;
    }
    return true;
}

/* The doubtful bodies go to the finder as if another index had found them, by their boxes. */
static bool take_others(gathering *gathering, batch_search *search, size_t probe)
{
    const carom_world *world = gathering->probe.selector.view->world;
    const handle_pair *doubtful = scratch_data(search->hits.doubtful);
    finder *finder = &gathering->finder;
    for (level_hits *level = search->levels; level < search->levels + search->level_count;
         level++) {
        while (level->next_doubtful < level->end_doubtful &&
               doubtful[level->next_doubtful].a == probe) {
            uint32_t slot = doubtful[level->next_doubtful++].b;
            bounds box = world_bounds(world, slot);
            bool surely = bounds_axes_within(&box, &finder->region, 2);
            finder->handles[finder->count] = slot | (surely ? FOUND_SURELY : 0);
            finder->count += bounds_meet(&box, &finder->region, 2);
            if (finder->count >= SEARCH_BATCH && !finder_flush(finder)) return false;
        }
    }
    return broadphase_find_unsorted(&world->index, finder);
}

/* Answers some of the rows, and leaves how many in the batch's count. */
static carom_status query_batch(gathering *gathering, batch_search *search, const float *rows,
                                size_t count, row_reader read, uint32_t *counts)
{
    const carom_world *world = gathering->probe.selector.view->world;
    const broadphase *index = &world->index;
    const size_t width = search->batch.are_circles ? 3 : 4;
    if (!read_batch(search, rows, count)) {
        for (size_t i = 0; i < count; i++) TRY(read(gathering, rows + i * width, 2));
    }
    search->level_count = search->hits.count = search->hits.doubtful_count = 0;
    if (!probe_grid(search, world, &index->sorted_movers) ||
        (broadphase_has_tree_copy(index) && !probe_grid(search, world, &index->sorted_statics))) {
        return context_out_of_memory(gathering->context);
    }
    const bool has_others = search->hits.doubtful_count || broadphase_has_unsorted(index);
    for (size_t i = 0; i < search->batch.count; i++) {
        size_t before = gathering->count;
        if (has_others) TRY(read(gathering, rows + i * width, 2));
        TRY(gathering_status(gathering, take_sure(gathering, search, i) &&
                                            (!has_others || take_others(gathering, search, i))));
        counts[i] = (uint32_t)(gathering->count - before);
    }
    return CAROM_OK;
}

static carom_status query_in_batches(gathering *gathering, const float *rows, size_t count,
                                     row_reader read, uint32_t *counts)
{
    SCRATCH_SCOPE(scratch, gathering->context);
    const selector *selector = &gathering->probe.selector;
    batch_search search = {.hits.ids = scratch_array_in(scratch)};
    search.hits.doubtful = scratch_array_in(scratch);
    search.batch = (probe_batch){
        .probes = {search.x, search.y, search.radius, .half_x = search.half_x, search.half_y},
        .are_circles = read == read_ball,
        .mask = selector->mask,
        .refused = selector->refused_flags & BODY_SENSOR ? SORTED_SENSOR : 0,
        .work = selector->work};
    const size_t width = search.batch.are_circles ? 3 : 4;
    size_t size = PROBE_BATCH;
    for (size_t done = 0; done < count; done += search.batch.count) {
        size = size < count - done ? size : count - done;
        TRY(query_batch(gathering, &search, rows + done * width, size, read, counts + done));

        /* A batch that was cut short has wasted some work, so the next asks for less. */
        size = search.batch.count < PROBE_BATCH / 2 ? 2 * search.batch.count : PROBE_BATCH;
    }
    return CAROM_OK;
}

/* ---- The calls ---- */

SPECIALISED carom_status query_rows(carom_context *context, const carom_view *view,
                                    const float *rows, size_t width, size_t count, row_reader read,
                                    const carom_filter *filter, carom_id_lists *result)
{
    TRY(context_check_result(context, count * sizeof(uint32_t)));
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    uint32_t *counts = scratch_alloc(results, count, sizeof *counts);
    if (!counts) return context_out_of_memory(context);
    gathering gathering;
    gathering_begin(&gathering, results, count * sizeof *counts);
    gathering.probe.work = &context->work;
    TRY(selector_init(scratch, &gathering.probe.selector, view, filter));

    bool in_batches =
        view_suits_batches(view, count) && !selector_has_exclusions(&gathering.probe.selector);
    if (in_batches) TRY(query_in_batches(&gathering, rows, count, read, counts));
    for (size_t i = 0; !in_batches && i < count; i++) {
        size_t before = gathering.count;
        TRY(read(&gathering, rows + i * width, view->world->dims));
        TRY(gathering_search(&gathering));
        counts[i] = (uint32_t)(gathering.count - before);
    }
    *result = (carom_id_lists){counts, scratch_data(gathering.ids), gathering.count};
    return CAROM_OK;
}

carom_status carom_view_query_boxes(carom_context *context, const carom_view *view,
                                    const float *boxes, size_t count, const carom_filter *filter,
                                    carom_id_lists *result)
{
    size_t width = 2 * (size_t)view->world->dims;
    TRY(check_reals(context, "boxes", boxes, count * width));
    return query_rows(context, view, boxes, width, count, read_box, filter, result);
}

carom_status carom_view_query_balls(carom_context *context, const carom_view *view,
                                    const float *balls, size_t count, const carom_filter *filter,
                                    carom_id_lists *result)
{
    size_t width = (size_t)view->world->dims + 1;
    TRY(check_reals(context, "circles", balls, count * width));
    return query_rows(context, view, balls, width, count, read_ball, filter, result);
}
