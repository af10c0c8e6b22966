/* Steps a ray from chunk to chunk, and from cell to cell in those that are not empty (Amanatides
 * and Woo, 1987). Touching counts, so a ray that comes near an edge of the grid would have to try
 * the cells on every side of it. This gives up there, and leaves the rest to a slower walk. */
#ifndef CAROM_SHAPE_TILES_RAY_STEPS_H
#define CAROM_SHAPE_TILES_RAY_STEPS_H

#include "geom/dvec.h"
#include "shape/tiles/cell_tree.h"

/* In grid space. */
typedef struct grid_ray {
    double origin[3], dir[3];
    double slack; /* more than rounding moves a cell's corners by, in cells */
} grid_ray;

typedef enum step_outcome {
    STEPS_MISSED,
    STEPS_ENTERED, /* a cell that is not empty, through one face and clear of its edges */
    STEPS_UNSURE,  /* it starts in such a cell, or came near an edge */
} step_outcome;

typedef struct step_result {
    double clear; /* it meets no cell before this time */

    /* If it entered one. */
    cell_index cell;
    uint32_t value;
    int axis; /* of the face */
} step_result;

/* From t = 0 to `max_t`, or a little further. */
step_outcome ray_steps(const cell_tree *tree, const grid_ray *ray, double max_t, int dims,
                       work *work, step_result *result);

#endif
