/* The sorted grid's kernels that go by the shapes' upright boxes. */
#ifndef CAROM_INDEX_SORTED_BOX_KERNELS_H
#define CAROM_INDEX_SORTED_BOX_KERNELS_H

#include "index/sorted_lanes.h"

SPECIALISED bool measure_level_of(const sorted_grid *grid, sorted_level *level, sorted_form form)
{
    floats low[2] = {floats_of(INFINITY), floats_of(INFINITY)};
    floats high[2] = {floats_of(-INFINITY), floats_of(-INFINITY)};
    floats reach = {0};
    for (uint32_t at = level->begin; at < level->end; at += WIDTH) {
        wide_shape shape = shapes_at(&grid->columns, at, form);
        truths present = first_lanes((int32_t)(level->end - at));
        floats size = shape.radius + floats_max(shape.extent_x, shape.extent_y);
        reach = floats_max(reach, (floats)((truths)size & present));
        floats absent = (floats)((truths)floats_of(INFINITY) & ~present);
        low[0] = floats_min(low[0], shape.x + absent);
        low[1] = floats_min(low[1], shape.y + absent);
        high[0] = floats_max(high[0], shape.x - absent);
        high[1] = floats_max(high[1], shape.y - absent);
    }
    level->drift = level->reach = 0;
    for (int lane = 0; lane < WIDTH; lane++) level->reach = float_max(level->reach, reach[lane]);
    for (int axis = 0; axis < 2; axis++) {
        float least = INFINITY;
        float most = -INFINITY;
        for (int lane = 0; lane < WIDTH; lane++) {
            least = float_min(least, low[axis][lane]);
            most = float_max(most, high[axis][lane]);
        }
        float slack = (float_max(-least, most) + level->reach) * SORTED_SLACK;
        float margin = level->begin < level->end ? level->reach + slack : 0;
        level->low[axis] = least - margin;
        level->high[axis] = most + margin;
    }
    level->magnitude = float_max(float_max(-level->low[0], level->high[0]),
                                 float_max(-level->low[1], level->high[1]));
    return true;
}

static void measure_level(const sorted_grid *grid, sorted_level *level)
{
    FOR_FORM(grid->form, measure_level_of, grid, level);
    uint32_t layers = grid->has_filters ? 0 : UINT32_MAX;
    uint32_t masks = layers;
    for (size_t at = level->begin; grid->has_filters && at < level->end; at++) {
        layers |= grid->columns.layers[at];
        masks |= grid->columns.masks[at];
    }
    level->layers = layers;
    level->masks = masks;
}

/* `region` is the finder's, within the level's bounds. */
SPECIALISED bool find_in_span(const sorted_grid *grid, uint32_t begin, uint32_t end, corner region,
                              finder *finder, sorted_form form)
{
    for (uint32_t block = begin; block < end; block += LANES) {
        for (uint32_t at = block; at < block + LANES; at += WIDTH) {
            wide_shape shape = shapes_at(&grid->columns, at, form);
            floats half_x = shape.radius + shape.half_x;
            floats half_y = shape.radius + shape.half_y;
            floats box[] = {shape.x - half_x, shape.y - half_y, shape.x + half_x, shape.y + half_y};
            truths meet = first_lanes((int32_t)(end - at)) & (box[0] <= region[2]) &
                          (box[1] <= region[3]) & (box[2] >= region[0]) & (box[3] >= region[1]);
            truths surely = ((box[0] >= region[0]) & (box[2] <= region[2])) |
                            ((box[1] >= region[1]) & (box[3] <= region[3]));
            truths handles = truths_from(grid->columns.handles + at) & (int32_t)(MAX_HANDLES - 1);
            finder->count += truths_gather(meet, handles | (surely & INT32_MIN),
                                           finder->handles + finder->count);
        }
        if (finder->count >= SEARCH_BATCH && !finder_flush(finder)) return false;
    }
    return work_spend(finder->work, 1 + (end - begin) / LANES);
}

SPECIALISED bool find_on_sorted_level(const sorted_grid *grid, const sorted_level *level,
                                      finder *finder, sorted_form form)
{
    const bounds *asked = &finder->region;
    corner region = {
        float_max(asked->min[0], level->low[0]), float_max(asked->min[1], level->low[1]),
        float_min(asked->max[0], level->high[0]), float_min(asked->max[1], level->high[1])};
    if (region[0] > region[2] || region[1] > region[3]) return true;
    corner margin = (corner_max(region, -region) + level->reach) * SORTED_SLACK + level->reach;
    cell_rows rows = rows_between(grid, level, region + margin * (corner){-1, -1, 1, 1});
    for (size_t row = 0; row < rows.rows; row++) {
        const uint32_t *starts = rows.starts + row * level->width;
        if (!find_in_span(grid, starts[0], starts[rows.cells], region, finder, form)) return false;
    }
    return true;
}

static bool find_in_sorted(const sorted_grid *grid, finder *finder)
{
    for (uint32_t i = 0; i < grid->layout.level_count; i++) {
        const sorted_level *level = &grid->layout.levels[i];
        bool going = grid->form == SORTED_BALLS
                         ? find_on_sorted_level(grid, level, finder, SORTED_BALLS)
                         : find_on_sorted_level(grid, level, finder, SORTED_UPRIGHT);
        if (!going) return false;
    }
    return true;
}

#endif
