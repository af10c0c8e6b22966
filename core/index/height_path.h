/* What the searches of a height tree share: above all, a box on a straight path over the grid. */
#ifndef CAROM_INDEX_HEIGHT_PATH_H
#define CAROM_INDEX_HEIGHT_PATH_H

#include "index/height_tree.h"

enum { FAN = 1 << HEIGHT_TREE_SHIFT, BLOCK_WORK = 2 };

static inline bool is_hole(const height_tree *tree, uint32_t column, uint32_t row)
{
    size_t cell = column + (size_t)tree->levels[0].columns * row;
    return tree->holes && tree->holes[cell / 8] >> cell % 8 & 1;
}

/* Samples are rounded to float, so they are not quite on the grid's lines. */
static inline void allow_for_rounding(const height_tree *tree, height_walk *walk)
{
    double slack = tree->magnitude * 0x1p-22 + dvec_magnitude(walk->centre) * 0x1p-40;
    walk->half = dvec_add(walk->half, (dvec){slack, slack, slack});
}

/* The moving box seen along one axis. Its middle is at `start + speed * t`. */
typedef struct axis_path {
    double start, speed, half;
    double slowness; /* 1 / speed, and merely huge if it stands still */
} axis_path;

typedef struct period {
    double from, to;
} period;

/* x and z are in cells. */
typedef struct path {
    const height_tree *tree;
    height_walk *walk;
    axis_path x, y, z;
} path;

static inline axis_path axis_path_of(double start, double speed, double half, double unit)
{
    double rate = 1 / unit;
    return (axis_path){start * rate, speed * rate, half * rate,
                       fabs(speed) > 1e-150 ? unit / speed : 1e200};
}

/* The part of `during` in which the box meets the stretch from `low` to `high`. */
static inline period while_between(const axis_path *axis, double low, double high, period during)
{
    double at_low = (low - axis->half - axis->start) * axis->slowness;
    double at_high = (high + axis->half - axis->start) * axis->slowness;
    return (period){greater(during.from, lesser(at_low, at_high)),
                    lesser(during.to, greater(at_low, at_high))};
}

static inline period extent_during(const axis_path *axis, period during)
{
    double first = axis->start + axis->speed * during.from;
    double last = axis->start + axis->speed * during.to;
    return (period){lesser(first, last) - axis->half, greater(first, last) + axis->half};
}

/* Gives the time that the walk's box is within the tree's bounds. False if it never is. */
static inline bool path_start(path *path, const height_tree *tree, height_walk *walk,
                              period *during)
{
    if (tree->empty) return false;
    allow_for_rounding(tree, walk);
    path->tree = tree;
    path->walk = walk;
    path->x = axis_path_of(walk->centre.x, walk->dir.x, walk->half.x, tree->cell_x);
    path->y = axis_path_of(walk->centre.y, walk->dir.y, walk->half.y, 1);
    path->z = axis_path_of(walk->centre.z, walk->dir.z, walk->half.z, tree->cell_z);
    *during = (period){0, lesser(walk->limit, 1e100)};
    *during = while_between(&path->x, 0, tree->levels[0].columns, *during);
    *during = while_between(&path->y, tree->bounds.min.y, tree->bounds.max.y, *during);
    *during = while_between(&path->z, 0, tree->levels[0].rows, *during);
    return during->from <= during->to;
}

#endif
