/* Rays over a height tree. As in a BVH, several take turns, so that none waits for its last step.
 */
#ifndef CAROM_INDEX_HEIGHT_RAY_H
#define CAROM_INDEX_HEIGHT_RAY_H

#include "index/height_path.h"

enum { HEIGHT_BUNDLE_SIZE = 64 };

/* Along one axis the ray goes from `start` to `start + way`, as its own time goes from 0 to 1. */
typedef struct float_axis {
    float start, way, half;
} float_axis;

/* Up to eight strips of one level, from `start` on in the order in which the ray comes to them. */
typedef struct strip_group {
    uint32_t start;
    uint32_t lanes; /* a bit for each that is still to be looked at */
} strip_group;

/* One ray on its way. The caller sets only `path.walk`. */
typedef struct height_march {
    path path;
    period during;
    bool by_rows; /* the strips are rows, not columns */
    int32_t sign; /* -1 if it meets them in falling order, or else 0 */
    const axis_path *across, *within;
    float_axis axes[3];
    float slowness;       /* 1 / way, across */
    uint32_t first, last; /* the strips of cells that it is over */

    int level, top_level;
    uint32_t next_at_top, left_at_top; /* the strips that are in no group yet */
    strip_group groups[HEIGHT_TREE_MAX_LEVELS];
    uint32_t first_cells[FAN], last_cells[FAN]; /* within each strip of the lowest group */
} height_march;

void height_cast_portable(const height_tree *tree, height_march *marches, size_t count);
void height_cast_avx2(const height_tree *tree, height_march *marches, size_t count);

/* As height_tree_walk_along for each, and quicker for boxes of next to no size. Every instruction
 * set visits the same cells. */
static inline void height_cast(const height_tree *tree, height_march *marches, size_t count,
                               bool simd)
{
#ifdef __x86_64__
    if (simd && tree->has_avx2) {
        height_cast_avx2(tree, marches, count);
        return;
    }
#endif
    (void)simd;
    height_cast_portable(tree, marches, count);
}

#endif
