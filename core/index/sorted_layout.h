/* A sorted grid's levels and cells: how they are picked, and when they are picked again. */
#ifndef CAROM_INDEX_SORTED_LAYOUT_H
#define CAROM_INDEX_SORTED_LAYOUT_H

#include "index/sorted_grid.h"

/* The shapes to be sorted. */
typedef struct sorted_source {
    const uint32_t *handles;
    uint32_t count;
    uint32_t handle_count; /* the handles are below this */
    sorted_form form;
    bool has_filters;
    sorted_shape (*shape_of)(const void *user, uint32_t handle);
    void (*prefetch)(const void *user, uint32_t handle); /* may be NULL */
    const void *user;
} sorted_source;

/* How far it extends from its centre along x or y. */
SPECIALISED float sorted_reach(const sorted_shape *shape, sorted_form form)
{
    if (form == SORTED_BALLS) return shape->radius;
    float x = shape->half_x;
    float y = shape->half_y;
    if (form == SORTED_ROTATED) {
        x = fabsf(shape->cosine) * shape->half_x + fabsf(shape->sine) * shape->half_y;
        y = fabsf(shape->sine) * shape->half_x + fabsf(shape->cosine) * shape->half_y;
    }
    return shape->radius + float_max(x, y);
}

/* Among the cells of all levels. */
SPECIALISED uint32_t sorted_cell_of(const sorted_layout *layout, const sorted_shape *shape,
                                    sorted_form form)
{
    float reach = sorted_reach(shape, form);
    const sorted_level *level = layout->levels;
    while (UNLIKELY(reach > level->limit)) level++;
    cell_corners cell = sorted_cells_of(level, (corner){shape->x, shape->y});
    return level->first_cell + (uint32_t)cell[1] * level->width + (uint32_t)cell[0];
}

/* Whether the layout is too old to sort this many shapes by. */
bool sorted_layout_is_due(const sorted_layout *layout, uint32_t count);

/* Whether a sort, which left this many mates to a shape, shows that it no longer fits. */
bool sorted_layout_is_outgrown(const sorted_layout *layout, float mates);

/* Whether such a sort is worth searching. It is not if the shapes are piled, in crowds that are far
 * apart, or too large for the float tests. */
bool sorted_layout_serves(const sorted_layout *layout, float mates);

/* Picks the layout, and makes room for its cells. False when out of memory. */
bool sorted_layout_choose(heap *heap, sorted_grid *grid, const sorted_source *source);

#endif
