/* Filling a sorted grid. It is inline so that it can be compiled for the caller's `shape_of`. */
#ifndef CAROM_INDEX_SORTED_BUILD_H
#define CAROM_INDEX_SORTED_BUILD_H

#include <string.h>

#include "index/sorted_layout.h"

enum { SORTED_LOOK_AHEAD = 32 };

/* Lays out the columns that the source needs, and pads them. False when out of memory. */
bool sorted_grid_reserve(heap *heap, sorted_grid *grid, const sorted_source *source);

/* With the cell of each of the source's shapes in `ids`, sorts their handles. Returns how many
 * others an average one shares its cell with. */
float sorted_grid_place(sorted_grid *grid, const sorted_source *source);

/* Four at a time as if on the first level, which is where nearly all are. */
SPECIALISED void sorted_find_cells(sorted_grid *grid, sorted_source source)
{
    const sorted_layout layout = grid->layout;
    const sorted_level *level = layout.levels;
    uint32_t *cells = grid->columns.ids;
    for (size_t i = 0; i < source.count; i += 4) {
        sorted_shape shapes[4];
        float reach = 0;
        bool is_whole = i + 4 <= source.count;
        for (size_t j = 0; LIKELY(is_whole) && j < 4; j++) {
            shapes[j] = source.shape_of(source.user, source.handles[i + j]);
            reach = float_max(reach, sorted_reach(&shapes[j], source.form));
        }
        if (LIKELY(is_whole && reach <= level->limit)) {
            cell_corners a = sorted_cells_of(
                level, (corner){shapes[0].x, shapes[0].y, shapes[1].x, shapes[1].y});
            cell_corners b = sorted_cells_of(
                level, (corner){shapes[2].x, shapes[2].y, shapes[3].x, shapes[3].y});
            cell_corners numbers = (cell_corners){a[1], a[3], b[1], b[3]} * (int32_t)level->width +
                                   (cell_corners){a[0], a[2], b[0], b[2]};
            memcpy(cells + i, &numbers, sizeof numbers);
            continue;
        }
        for (size_t j = i; j < i + 4 && j < source.count; j++) {
            sorted_shape shape = source.shape_of(source.user, source.handles[j]);
            cells[j] = sorted_cell_of(&layout, &shape, source.form);
        }
    }
}

SPECIALISED void sorted_fill_columns(sorted_grid *grid, sorted_source source, bool has_filters)
{
    const sorted_columns columns = grid->columns;
    for (size_t at = 0; at < source.count; at++) {
        uint32_t handle = columns.handles[at];
        if (source.prefetch) source.prefetch(source.user, columns.handles[at + SORTED_LOOK_AHEAD]);
        sorted_shape shape = source.shape_of(source.user, handle);
        columns.x[at] = shape.x;
        columns.y[at] = shape.y;
        columns.radius[at] = shape.radius;
        columns.ids[at] = shape.id;
        columns.handles[at] = handle | shape.tags;
        if (has_filters) {
            columns.layers[at] = shape.layer;
            columns.masks[at] = shape.mask;
        }
        if (source.form == SORTED_BALLS) continue;
        columns.half_x[at] = shape.half_x;
        columns.half_y[at] = shape.half_y;
        if (source.form == SORTED_UPRIGHT) continue;
        columns.cosine[at] = shape.cosine;
        columns.sine[at] = shape.sine;
    }
}

/* Replaces the grid's shapes with the source's, of which there are some. If that is out of memory,
 * or they are spread in a way that the grid does not serve, it returns false: free the grid then.
 */
SPECIALISED bool sorted_grid_sort(heap *heap, sorted_grid *grid, sorted_source source)
{
    const sorted_source shared = source;
    sorted_layout *layout = &grid->layout;
    if (!sorted_grid_reserve(heap, grid, &shared)) return false;
    for (bool is_new = sorted_layout_is_due(layout, source.count);; is_new = true) {
        if (is_new && !sorted_layout_choose(heap, grid, &shared)) return false;
        sorted_find_cells(grid, source);
        float mates = sorted_grid_place(grid, &shared);
        if (source.has_filters) {
            sorted_fill_columns(grid, source, true);
        } else {
            sorted_fill_columns(grid, source, false);
        }
        for (uint32_t i = 0; i < layout->level_count; i++) {
            grid->kernels->measure(grid, &layout->levels[i]);
        }
        layout->sorts_since++;
        if (is_new) layout->mates = mates;
        if (is_new || !sorted_layout_is_outgrown(layout, mates)) {
            return sorted_layout_serves(layout, mates);
        }
    }
}

#endif
