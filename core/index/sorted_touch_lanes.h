/* Whether a probe touches the shapes of a sorted grid.
 *
 * Each test is made twice: with the probe a little larger, for the shapes that may touch it, and a
 * little smaller, for those that surely do. So no answer depends on float's rounding. */
#ifndef CAROM_INDEX_SORTED_TOUCH_LANES_H
#define CAROM_INDEX_SORTED_TOUCH_LANES_H

#include "index/sorted_spans.h"

/* What a search's loops are compiled for. */
typedef struct touch_forms {
    sorted_form probes; /* not SORTED_ROTATED */
    sorted_form shapes;
} touch_forms;

SPECIALISED truths corner_is_within(floats past_x, floats past_y, floats radius)
{
    past_x = floats_max(past_x, floats_of(0));
    past_y = floats_max(past_y, floats_of(0));
    return past_x * past_x + past_y * past_y <= radius * radius;
}

/* Which shapes touch the probe, once that has grown by `growth`, or up to half as much again. */
SPECIALISED truths lanes_touch(const wide_shape *shape, const wide_shape *probe, floats growth,
                               touch_forms forms)
{
    floats x = shape->x - probe->x;
    floats y = shape->y - probe->y;
    floats radius = shape->radius + probe->radius;
    if (forms.shapes == SORTED_BALLS && forms.probes == SORTED_BALLS) {
        radius += growth;
        return x * x + y * y <= radius * floats_abs(radius);
    }
    floats half_x = growth;
    floats half_y = growth;
    if (forms.probes != SORTED_BALLS) {
        half_x += probe->half_x;
        half_y += probe->half_y;
    }
    if (forms.shapes == SORTED_BALLS) {
        return corner_is_within(floats_abs(x) - half_x, floats_abs(y) - half_y, radius);
    }
    truths upright = corner_is_within(floats_abs(x) - shape->extent_x - half_x,
                                      floats_abs(y) - shape->extent_y - half_y, radius);
    if (forms.shapes == SORTED_UPRIGHT) return upright;

    /* In the shape's own axes. That is all for a circle, and half of the test for a box. */
    floats along = floats_abs(shape->cosine * x + shape->sine * y) - shape->half_x - growth;
    floats across = floats_abs(shape->cosine * y - shape->sine * x) - shape->half_y - growth;
    if (forms.probes == SORTED_BALLS || probe->radius[0] > 0) {
        return corner_is_within(along, across, radius);
    }
    floats cosine = floats_abs(shape->cosine);
    floats sine = floats_abs(shape->sine);
    return upright & (along <= radius + cosine * probe->half_x + sine * probe->half_y) &
           (across <= radius + sine * probe->half_x + cosine * probe->half_y);
}

/* A bit for each shape of the block at `at` that touches one of `probes`, grown by `growth`. */
SPECIALISED uint32_t block_touches(const sorted_columns *shapes, size_t at,
                                   const sorted_columns *probes, size_t number, float growth,
                                   touch_forms forms)
{
    wide_shape probe = {.x = floats_of(probes->x[number]),
                        .y = floats_of(probes->y[number]),
                        .radius = floats_of(probes->radius[number])};
    if (forms.probes != SORTED_BALLS) {
        probe.half_x = floats_of(probes->half_x[number]);
        probe.half_y = floats_of(probes->half_y[number]);
    }
    uint32_t bits = 0;
    for (size_t lane = 0; lane < LANES; lane += WIDTH) {
        wide_shape shape = shapes_at(shapes, at + lane, forms.shapes);
        bits |= truths_bits(lanes_touch(&shape, &probe, floats_of(growth), forms)) << lane;
    }
    return bits;
}

/* The cells that a batch of probes covers on a level: some rows, each with the same columns. */
typedef struct probe_cells {
    _Alignas(32) float slack[PROBE_BATCH];
    _Alignas(32) uint32_t first[PROBE_BATCH], columns[PROBE_BATCH], rows[PROBE_BATCH];
    _Alignas(32) uint32_t right[PROBE_BATCH]; /* the last of the columns */
} probe_cells;

/* With `upward`, it leaves out the rows before any that a probe may be filed in. */
SPECIALISED void find_probe_cells(const sorted_level *given, const sorted_columns *probes,
                                  size_t count, bool upward, probe_cells *cells, sorted_form form)
{
    const sorted_level level = *given;
    for (size_t i = 0; i < count; i += WIDTH) {
        wide_shape probe = shapes_at(probes, i, form);
        floats reach_x = probe.half_x + probe.radius + level.reach;
        floats reach_y = probe.half_y + probe.radius + level.reach;
        floats magnitude = floats_abs(probe.x) + floats_abs(probe.y) + reach_x + reach_y;
        floats slack = magnitude * SORTED_SLACK + SORTED_LEAST_SLACK;
        reach_x += slack;
        reach_y += slack;
        truths left = lanes_cell(&level, probe.x - reach_x, 0);
        truths right = lanes_cell(&level, probe.x + reach_x, 0);
        truths bottom = lanes_cell(&level, upward ? probe.y - level.drift : probe.y - reach_y, 1);
        truths is_probe = first_lanes((int32_t)(count - i)) & (probe.x != SORTED_NOWHERE);
        floats_to(cells->slack + i, slack);
        truths_to(cells->first + i, bottom * (int32_t)level.width + left);
        truths_to(cells->columns + i, right - left + 1);
        truths_to(cells->right + i, right);
        truths_to(cells->rows + i,
                  (lanes_cell(&level, probe.y + reach_y, 1) - bottom + 1) & is_probe);
    }
}

#endif
