/* What the sorted grid's kernels share: its shapes in vectors, and the cells under a region. */
#ifndef CAROM_INDEX_SORTED_LANES_H
#define CAROM_INDEX_SORTED_LANES_H

#include "index/lanes.h"
#include "index/sorted_grid.h"

/* Times the magnitude of a test's numbers, this is well above all the rounding in it. The floor
 * keeps squares from vanishing. */
#define SORTED_SLACK 0x1p-20f
#define SORTED_LEAST_SLACK 1e-15f

/* Calls `kernel` with the form as a constant, after its other arguments. */
#define FOR_FORM(form, kernel, ...)                                                                \
    ((form) == SORTED_BALLS     ? kernel(__VA_ARGS__, SORTED_BALLS)                                \
     : (form) == SORTED_UPRIGHT ? kernel(__VA_ARGS__, SORTED_UPRIGHT)                              \
                                : kernel(__VA_ARGS__, SORTED_ROTATED))

typedef struct wide_shape {
    floats x, y, radius;
    floats half_x, half_y;
    floats cosine, sine;
    floats extent_x, extent_y; /* half its upright box, the radius aside */
} wide_shape;

SPECIALISED wide_shape shapes_at(const sorted_columns *columns, size_t at, sorted_form form)
{
    wide_shape shape = {.x = floats_from(columns->x + at),
                        .y = floats_from(columns->y + at),
                        .radius = floats_from(columns->radius + at)};
    if (form == SORTED_BALLS) return shape;
    shape.extent_x = shape.half_x = floats_from(columns->half_x + at);
    shape.extent_y = shape.half_y = floats_from(columns->half_y + at);
    if (form == SORTED_UPRIGHT) return shape;
    shape.cosine = floats_from(columns->cosine + at);
    shape.sine = floats_from(columns->sine + at);
    floats cosine = floats_abs(shape.cosine);
    floats sine = floats_abs(shape.sine);
    shape.extent_x = cosine * shape.half_x + sine * shape.half_y;
    shape.extent_y = sine * shape.half_x + cosine * shape.half_y;
    return shape;
}

/* The first `count` lanes, which may be none or more than all. */
SPECIALISED truths first_lanes(int32_t count)
{
    return lane_numbers() < count;
}

/* A bit for each value of a block that has none of `bits`. */
SPECIALISED uint32_t block_lacks(const uint32_t *values, uint32_t bits)
{
    uint32_t lanes = 0;
    for (int lane = 0; lane < LANES; lane += WIDTH) {
        lanes |= truths_bits((truths_from(values + lane) & (int32_t)bits) == 0) << lane;
    }
    return lanes;
}

/* Of a grid that has filters. */
SPECIALISED uint32_t block_passes(const sorted_columns *shapes, size_t at, uint32_t mask,
                                  uint32_t refused)
{
    return ~block_lacks(shapes->layers + at, mask) & block_lacks(shapes->handles + at, refused);
}

/* As sorted_cells_of, on one axis. */
SPECIALISED truths lanes_cell(const sorted_level *level, floats places, int axis)
{
    floats cells = floats_max((places - level->origin[axis]) * level->rate[axis], floats_of(0));
    return __builtin_convertvector(floats_min(cells, floats_of(level->last[axis])), truths);
}

/* Some rows of cells, each with the same columns. */
typedef struct cell_rows {
    const uint32_t *starts; /* of the first row's first cell */
    uint32_t cells, rows;
} cell_rows;

/* `places` has the least x and y of a centre, and then the greatest. */
SPECIALISED cell_rows rows_between(const sorted_grid *grid, const sorted_level *level,
                                   corner places)
{
    cell_corners cells = sorted_cells_of(level, places);
    return (cell_rows){sorted_starts(grid, level) + (size_t)cells[1] * level->width + cells[0],
                       (uint32_t)(cells[2] - cells[0] + 1), (uint32_t)(cells[3] - cells[1] + 1)};
}

#endif
