/* Searching the grid. */
#ifndef CAROM_INDEX_GRID_KERNELS_H
#define CAROM_INDEX_GRID_KERNELS_H

#include "index/block_kernels.h"

/* The cells from `low` on, `sides` of them along each axis. */
typedef struct cell_range {
    int32_t low[3];
    uint32_t sides[3];
} cell_range;

/* Sets one axis to the cells in use that hold the min corners `from` to `to`. False if none do. */
SPECIALISED bool range_set(cell_range *range, const grid_level *level, int axis, float from,
                           float to)
{
    int32_t low = grid_cell(level, from);
    int32_t high = grid_cell(level, to);
    low = low > level->low[axis] ? low : level->low[axis];
    high = high < level->high[axis] ? high : level->high[axis];
    range->low[axis] = low;
    range->sides[axis] = (uint32_t)(high - low + 1);
    return low <= high;
}

static inline uint64_t range_cells(const cell_range *range)
{
    uint64_t layer = (uint64_t)range->sides[0] * range->sides[1];
    return layer > UINT32_MAX ? layer : layer * range->sides[2];
}

SPECIALISED uint32_t bucket_after(const grid_level *level, uint32_t bucket, uint32_t stride)
{
    bucket += stride;
    return bucket >= level->buckets ? bucket - level->buckets : bucket;
}

/* Which lanes have their min corner in `cell`, rather than in another of the same bucket. */
SPECIALISED truths lanes_in_cell(const grid_level *level, const block *block, int lane,
                                 const int32_t cell[3], int dims)
{
    truths inside = ~(truths){0};
    for (int axis = 0; axis < dims; axis++) {
        floats cells = floats_at(block->rows[2 * axis], lane) * level->rate;
        cells = floats_min(floats_max(cells, floats_of(-GRID_MAX_CELL)), floats_of(GRID_MAX_CELL));
        inside &= cells + GRID_ROUNDER == (float)cell[axis] + GRID_ROUNDER;
    }
    return inside;
}

/* ---- Regions ---- */

/* Whether each cell of the range has a bucket to itself, so that no box can be found twice. */
SPECIALISED bool range_is_unshared(const cell_range *range, const grid_level *level, int dims)
{
    uint64_t span = range->sides[0];
    bool unshared = true;
    for (int axis = 1; axis < dims; axis++) {
        unshared &= (range->sides[axis] == 1) | (span <= level->strides[axis]);
        span += (uint64_t)(range->sides[axis] - 1) * level->strides[axis];
    }
    return unshared & (span <= level->buckets);
}

SPECIALISED bool find_in_cell(const pool *pool, const grid_level *level, uint32_t number,
                              const int32_t cell[3], finding *finding, int dims)
{
    do {
        const block *block = pool_block(pool, number, dims);
        for (int lane = 0; lane < LANES; lane += WIDTH) {
            truths kept = lanes_meet(block, lane, &finding->region, dims) &
                          lanes_in_cell(level, block, lane, cell, dims);
            finding_keep(finding, block, lane, kept, dims);
        }
        if (!finding_make_room(finding)) return false;
        number = block->next;
    } while (number != NO_BLOCK);
    return true;
}

SPECIALISED bool find_in_range(const pool *pool, const grid_level *level, const cell_range *range,
                               bool unshared, finding *finding, int dims)
{
    uint32_t layer = grid_bucket(level, range->low, dims);
    for (uint32_t z = 0; z < (dims == 3 ? range->sides[2] : 1); z++) {
        uint32_t row = layer;
        for (uint32_t y = 0; y < range->sides[1]; y++) {
            uint32_t bucket = row;
            for (uint32_t x = 0; x < range->sides[0]; x++) {
                uint32_t head = level->first + bucket;
                const int32_t cell[] = {range->low[0] + (int32_t)x, range->low[1] + (int32_t)y,
                                        range->low[2] + (int32_t)z};
                bool going = unshared ? find_in_chain(pool, head, finding, dims)
                                      : find_in_cell(pool, level, head, cell, finding, dims);
                if (!going) return false;
                bucket = bucket_after(level, bucket, 1);
            }
            row = bucket_after(level, row, level->strides[1]);
        }
        layer = bucket_after(level, layer, level->strides[2]);
    }
    return true;
}

/* Asks for the first heads of an unshared range together, rather than wait for each in turn. */
SPECIALISED void prefetch_range(const pool *pool, const grid_level *level, const cell_range *range,
                                int dims)
{
    enum { MOST = 8 };
    uint32_t row = grid_bucket(level, range->low, dims);
    for (uint32_t y = 0; y < range->sides[1] && y < MOST; y++) {
        for (uint32_t x = 0; x < range->sides[0] && x < MOST; x++) {
            block_prefetch(pool_block(pool, level->first + bucket_after(level, row, x), dims),
                           dims);
        }
        row = bucket_after(level, row, level->strides[1]);
    }
}

SPECIALISED bool find_on_level(const pool *pool, const grid_level *level, finding *finding,
                               int dims)
{
    if (level->buckets > 1) {
        const bounds *region = &finding->finder->region;
        float reach = level->reach * (1 + 0x1p-20f);
        cell_range range = {.sides = {1, 1, 1}};
        bool any = true;
        for (int axis = 0; axis < dims; axis++) {
            any &= range_set(&range, level, axis, region->min[axis] - reach, region->max[axis]);
        }
        if (!any) return true;
        if (LIKELY(range_is_unshared(&range, level, dims))) {
            if (pool_is_large(pool)) prefetch_range(pool, level, &range, dims);
            return find_in_range(pool, level, &range, true, finding, dims);
        }
        if (range_cells(&range) < level->buckets / 2) {
            return find_in_range(pool, level, &range, false, finding, dims);
        }
    }
    for (uint32_t bucket = 0; bucket < level->buckets; bucket++) {
        if (!find_in_chain(pool, level->first + bucket, finding, dims)) return false;
    }
    return true;
}

SPECIALISED bool find_in_grid(const grid *grid, uint32_t first, uint32_t end, finder *finder,
                              int dims)
{
    finding finding = finding_begin(finder, dims);
    for (const grid_level *level = grid->layout.levels + first; level < grid->layout.levels + end;
         level++) {
        if (level->count && !find_on_level(&grid->pool, level, &finding, dims)) return false;
    }
    return finding_end(&finding);
}

/* ---- Casts ---- */

SPECIALISED bool cast_at_level(const pool *pool, const grid_level *level, casting *casting,
                               int dims)
{
    for (uint32_t bucket = 0; bucket < level->buckets; bucket++) {
        if (!cast_at_chain(pool, level->first + bucket, casting, dims)) return false;
    }
    return casting_flush(casting);
}

/* A cast's way over one level, measured in cells. The axes are permuted so that 0 is the major one.
 */
typedef struct walk {
    int axes[3];
    int32_t first, step, last; /* the slices across the major axis */
    double enter, span; /* it can meet boxes of the first slice from `enter` to `enter + span` */
    double low[3], high[3]; /* the min corners that it can meet at its start */
    double way[3];
} walk;

static inline int32_t nearest_cell(double cells)
{
    const double rounder = 0x1.8p52;
    return (int32_t)((lesser(greater(cells, -GRID_MAX_CELL), GRID_MAX_CELL) + rounder) - rounder);
}

SPECIALISED walk walk_begin(const grid_level *level, const cast *cast, int dims)
{
    /* Covers the rounding in where a box is filed, which grows with the way gone. */
    double furthest =
        greater(fabs((double)level->low[cast->major]), fabs((double)level->high[cast->major]));
    double slack = 0x1p-21 * (furthest + 2);
    walk walk = {.axes = {0}};
    for (int i = 0; i < dims; i++) {
        int axis = cast->major + i < dims ? cast->major + i : cast->major + i - dims;
        walk.axes[i] = axis;
        walk.way[i] = cast->way[axis];
        walk.low[i] = (cast->origin[axis] - cast->half[axis] - level->reach) * level->rate - slack;
        walk.high[i] = (cast->origin[axis] + cast->half[axis]) * level->rate + slack;
    }

    int32_t low = level->low[cast->major];
    int32_t high = level->high[cast->major];
    walk.span = walk.high[0] - walk.low[0] + 1;
    if (walk.way[0] > 0) {
        int32_t start = nearest_cell(walk.low[0]);
        walk.first = start > low ? start : low;
        walk.step = 1;
        walk.last = high;
        walk.enter = walk.first - 0.5 - walk.high[0];
    } else {
        int32_t start = nearest_cell(walk.high[0]);
        walk.first = start < high ? start : high;
        walk.step = -1;
        walk.last = low;
        walk.enter = walk.low[0] - (walk.first + 0.5);
    }
    return walk;
}

/* Whether some box is so far out that its cell no longer says where it is. */
SPECIALISED bool level_is_clamped(const grid_level *level, const cast *cast)
{
    return level->low[cast->major] == -(int32_t)GRID_MAX_CELL ||
           level->high[cast->major] == (int32_t)GRID_MAX_CELL;
}

/* Walks slice by slice along the cast's major axis, through the few cells of each that it passes. A
 * walk that has cost as much as a scan of the level gives way to one. */
SPECIALISED bool walk_level(const pool *pool, const grid_level *level, casting *casting, int dims)
{
    const cast *cast = casting->cast;
    walk walk = walk_begin(level, cast, dims);
    int64_t budget = level_is_clamped(level, cast) ? -1 : (int64_t)level->buckets;
    for (int32_t slice = walk.first; budget >= 0; slice += walk.step) {
        double length = (double)cast->length * level->rate;
        if ((walk.last - slice) * walk.step < 0 || walk.enter > length) return true;
        double from = greater(walk.enter, 0);
        double to = lesser(walk.enter + walk.span, length);
        walk.enter++;

        int32_t cell[3];
        int32_t sides[3] = {1, 1, 1};
        cell[walk.axes[0]] = slice;
        for (int i = 1; i < dims; i++) {
            int axis = walk.axes[i];
            int32_t low = nearest_cell(walk.low[i] + lesser(walk.way[i] * from, walk.way[i] * to));
            int32_t high =
                nearest_cell(walk.high[i] + greater(walk.way[i] * from, walk.way[i] * to));
            bool has_left = ((walk.way[i] >= 0) & (low > level->high[axis])) |
                            ((walk.way[i] < 0) & (high < level->low[axis]));
            if (has_left) return true;
            cell[axis] = low > level->low[axis] ? low : level->low[axis];
            sides[i] = (high < level->high[axis] ? high : level->high[axis]) - cell[axis] + 1;
        }
        bool passes_by = sides[1] <= 0 || sides[2] <= 0;
        budget -= passes_by ? 1 : (int64_t)sides[1] * sides[2];
        casting->blocks++;
        if (passes_by || budget < 0) continue;

        uint32_t row = grid_bucket(level, cell, dims);
        for (int32_t j = 0; j < sides[2]; j++) {
            uint32_t bucket = row;
            for (int32_t i = 0; i < sides[1]; i++) {
                if (!cast_at_chain(pool, level->first + bucket, casting, dims)) return false;
                bucket = bucket_after(level, bucket, level->strides[walk.axes[1]]);
            }
            row = bucket_after(level, row, level->strides[walk.axes[2]]);
        }
        if (!casting_flush(casting)) return false;
    }
    return cast_at_level(pool, level, casting, dims);
}

SPECIALISED bool cast_in_grid(const grid *grid, cast *cast, int dims)
{
    uint32_t handles[CAST_BATCH + LANES];
    casting casting = {.cast = cast, .handles = handles, .wide = widen_cast(cast, dims)};

    /* Large boxes first: they are the likeliest to cut the cast short. */
    for (uint32_t number = grid->layout.level_count; number--;) {
        const grid_level *level = &grid->layout.levels[number];
        if (level->count == 0) continue;
        bool going = level->buckets <= LANES ? cast_at_level(&grid->pool, level, &casting, dims)
                                             : walk_level(&grid->pool, level, &casting, dims);
        if (!going) return false;
    }
    return casting_end(&casting);
}

#endif
