#include "blocks.h"

#include <math.h>

bool sketch_as_block(const sketch *sketch, frame frame, block *block)
{
    frame = frame_within(frame, sketch->frame);
    bool upright =
        (frame.across.x == 0 && frame.down.y == 0) || (frame.across.y == 0 && frame.down.x == 0);
    if (sketch->kind != SKETCH_RECTANGLE || !upright) return false;
    point from = frame.origin, to = frame_point(frame, sketch->size);
    *block = (struct block){{fmin(from.x, to.x), fmin(from.y, to.y)},
                            {fmax(from.x, to.x), fmax(from.y, to.y)}};
    return from.x != to.x || from.y != to.y;
}

static bool same_lane(const block *a, const block *b, int axis)
{
    return a->min[1 - axis] == b->min[1 - axis] && a->max[1 - axis] == b->max[1 - axis];
}

/* Lengthens `into` along `axis` if together the two make a box. */
static bool join(block *into, const block *next, int axis)
{
    if (!same_lane(into, next, axis)) return false;
    if (next->min[axis] < into->min[axis] || next->min[axis] > into->max[axis]) return false;
    into->max[axis] = fmax(into->max[axis], next->max[axis]);
    return true;
}

bool blocks_add(blocks *blocks, block added)
{
    block *all = (block *)(void *)blocks->list.data;
    size_t count = blocks->list.size / sizeof added;
    return (count && blocks->may_join[0] && join(&all[count - 1], &added, 0)) ||
           bytes_append(&blocks->list, &added, sizeof added);
}

static int compare_along(const block *a, const block *b, int axis)
{
    const double keys[3][2] = {{a->min[1 - axis], b->min[1 - axis]},
                               {a->max[1 - axis], b->max[1 - axis]},
                               {a->min[axis], b->min[axis]}};
    for (int i = 0; i < 3; i++) {
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

static int compare_in_rows(const void *a, const void *b)
{
    return compare_along(a, b, 0);
}

static int compare_in_columns(const void *a, const void *b)
{
    return compare_along(a, b, 1);
}

static size_t merge_along(block *blocks, size_t count, int axis)
{
    if (count == 0) return 0;
    qsort(blocks, count, sizeof *blocks, axis == 0 ? compare_in_rows : compare_in_columns);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (!join(&blocks[kept - 1], &blocks[i], axis)) blocks[kept++] = blocks[i];
    }
    return kept;
}

const block *blocks_merge(blocks *blocks, size_t *count)
{
    block *all = (block *)(void *)blocks->list.data;
    *count = blocks->list.size / sizeof *all;
    for (int axis = 0; axis < 2; axis++) {
        if (blocks->may_join[axis]) *count = merge_along(all, *count, axis);
    }
    return all;
}
