/* The least and greatest height of each square block of a grid of cells, at several sizes. Blocks
 * are found by their coordinates, so the tree is nothing but those ranges. It works in the grid's
 * own space, with y up.
 *
 * Walks allow for rounding: they may visit a cell that is a hair out of range, and never pass over
 * one that is in range. */
#ifndef CAROM_INDEX_HEIGHT_TREE_H
#define CAROM_INDEX_HEIGHT_TREE_H

#include "base/heap.h"
#include "base/work.h"
#include "geom/dvec.h"

enum {
    HEIGHT_TREE_SHIFT = 3, /* a block is 8 by 8 of the level below */
    HEIGHT_TREE_MAX_LEVELS = 10,
};

/* Of a block with only holes, `low` is above `high`. */
typedef struct height_range {
    float low, high;
} height_range;

typedef struct height_level {
    uint32_t columns, rows;
    height_range *ranges; /* NULL on level 0, whose blocks are the cells */
} height_level;

typedef struct height_tree {
    const float *heights; /* a sample at each corner of each cell, x fastest */
    uint8_t *holes;       /* a bit a cell, or NULL */
    double cell_x, cell_z;
    carom_aabb3 bounds; /* of the cells that are no holes */
    double magnitude;   /* the largest coordinate of `bounds` */
    bool empty;         /* it has only holes */
    bool has_avx2;      /* the processor does */
    int top;            /* the level that is one block */
    height_level levels[HEIGHT_TREE_MAX_LEVELS];
} height_tree;

typedef struct height_grid {
    uint32_t columns, rows; /* of cells */
    float cell_x, cell_z;
    const float *heights; /* must outlast the tree */
    const uint32_t *holes;
    size_t hole_count;
} height_grid;

/* False when out of memory. */
bool height_tree_build(heap *heap, height_tree *tree, const height_grid *grid);
void height_tree_free(heap *heap, height_tree *tree);

typedef struct height_cell {
    uint32_t column, row;
    float corners[2][2]; /* the heights, by z and then x */
} height_cell;

static inline height_cell height_tree_cell(const height_tree *tree, uint32_t column, uint32_t row)
{
    size_t stride = (size_t)tree->levels[0].columns + 1;
    const float *near = tree->heights + column + stride * row;
    return (height_cell){column, row, {{near[0], near[1]}, {near[stride], near[stride + 1]}}};
}

/* Where a sample is, which is as a mesh's vertex would be rounded. */
static inline carom_vec3 height_cell_corner(const height_tree *tree, const height_cell *cell,
                                            uint32_t x, uint32_t z)
{
    return (carom_vec3){(float)((cell->column + x) * tree->cell_x), cell->corners[z][x],
                        (float)((cell->row + z) * tree->cell_z)};
}

/* The first member of a struct that holds the rest of one walk's state. */
typedef struct height_walk {
    /* Returns false to stop. A path is over the cell from the time `from` to `to`. */
    bool (*visit)(struct height_walk *walk, const height_cell *cell, double from, double to);
    work *work;
    double limit; /* a time along the path, or a distance from the box. Visits may lower it */
    dvec centre, half;
    dvec dir; /* of a path; it may be zero */
} height_walk;

/* Each grows `half` by what it allows for rounding, visits roughly nearest first, and returns false
 * only if a visit stopped it. */
bool height_tree_walk_along(const height_tree *tree, height_walk *walk);
bool height_tree_walk_near(const height_tree *tree, height_walk *walk);

/* The greatest dvec_dot(dir, sample) over the cells' corners; minus infinity if there are none. It
 * charges `work`, but always finishes. */
double height_tree_reach(const height_tree *tree, dvec dir, work *work);

#endif
