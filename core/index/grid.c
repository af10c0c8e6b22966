#include "index/grid.h"

#include <string.h>

#include "index/grid_layout.h"
#include "index/kernels.h"
#include "index/packet.h"

void grid_init(grid *grid, int dims, float cell, bool simd)
{
    *grid = (struct grid){.pool = pool_make(dims),
                          .kernels = kernels_for(dims, simd),
                          .cell = cell,
                          .level_count = 1,
                          .levels = {grid_last_level(0)}};
}

void grid_free(heap *heap, grid *grid)
{
    pool_free(heap, &grid->pool);
    grid->level_count = 1;
    grid->levels[0] = grid_last_level(0);
    grid->tuned = (grid_health){0};
    grid->changes = 0;
}

static uint32_t bucket_count(const grid *grid)
{
    return grid->levels[grid->level_count - 1].first + 1;
}

static void take_heads(grid *grid)
{
    for (uint32_t head = 0; head < bucket_count(grid); head++) pool_take(&grid->pool, head);
    for (uint32_t number = 0; number < grid->level_count; number++) {
        grid_level *level = &grid->levels[number];
        level->count = 0;
        level->reach = 0;
        for (int axis = 0; axis < 3; axis++) {
            level->low[axis] = axis < grid->pool.dims ? INT32_MAX : 0;
            level->high[axis] = axis < grid->pool.dims ? INT32_MIN : 0;
        }
    }
}

bool grid_reserve(heap *heap, grid *grid, uint32_t room, uint32_t handle_count)
{
    if (room == 0) return true;
    uint32_t missing_heads = bucket_count(grid) - grid->pool.heads;
    if (!pool_reserve(heap, &grid->pool, room, handle_count, missing_heads)) return false;
    if (missing_heads) take_heads(grid);
    return true;
}

void grid_clear(grid *grid)
{
    if (grid->pool.heads == 0) return;
    pool_clear(&grid->pool);
    take_heads(grid);
}

/* Where a box goes. */
typedef struct destination {
    uint32_t level, head;
} destination;

/* Counts the box in on the level that takes it. */
SPECIALISED destination admit(grid *grid, const bounds *box, int dims)
{
    float size = bounds_size(box, dims);
    uint32_t number = 0;
    while (size > grid->levels[number].limit) number++;
    grid_level *level = &grid->levels[number];

    /* The slack covers the rounding of `size`, and of the same body's size after its next move. */
    if (size > level->reach * (1 - 0x1p-20f)) {
        level->reach = size * 1.01f < level->limit ? size * 1.01f : level->limit;
    }
    int32_t cell[3];
    for (int axis = 0; axis < dims; axis++) {
        cell[axis] = grid_cell(level, box->min[axis]);
        level->low[axis] = cell[axis] < level->low[axis] ? cell[axis] : level->low[axis];
        level->high[axis] = cell[axis] > level->high[axis] ? cell[axis] : level->high[axis];
    }
    level->count++;
    grid->changes++;
    return (destination){number, level->first + grid_bucket(level, cell, dims)};
}

SPECIALISED void insert(grid *grid, uint32_t handle, const bounds *box, int dims)
{
    destination to = admit(grid, box, dims);
    pool_add_in(&grid->pool, to.head, to.level, handle, box, dims);
}

SPECIALISED void insert_many(grid *grid, const grid_filing *filings, size_t count, int dims)
{
    destination to[GRID_BATCH];
    for (size_t i = 0; i < count; i++) {
        to[i] = admit(grid, &filings[i].box, dims);
        block_prefetch(pool_block(&grid->pool, to[i].head, dims), dims);
    }
    for (size_t i = 0; i < count; i++) {
        pool_add_in(&grid->pool, to[i].head, to[i].level, filings[i].handle, &filings[i].box, dims);
    }
}

void grid_insert_many(grid *grid, const grid_filing *filings, size_t count)
{
    if (grid->pool.dims == 2) {
        insert_many(grid, filings, count, 2);
    } else {
        insert_many(grid, filings, count, 3);
    }
}

void grid_insert(grid *grid, uint32_t handle, const bounds *box)
{
    if (grid->pool.dims == 2) {
        insert(grid, handle, box, 2);
    } else {
        insert(grid, handle, box, 3);
    }
}

void grid_remove(grid *grid, uint32_t handle)
{
    pool *pool = &grid->pool;
    uint32_t place = pool_places(pool)[handle];
    grid->levels[place >> PLACE_TAG_SHIFT].count--;
    pool_remove(pool, pool_block(pool, place_block(place), pool->dims)->owner, handle);
}

void grid_refile(grid *grid, uint32_t handle, corner min, corner max)
{
    bounds box = bounds_between(min, max);
    grid_remove(grid, handle);
    grid_insert(grid, handle, &box);
}

/* A box between two layouts: its min and max on each axis. */
typedef struct parcel {
    uint32_t handle;
    float ends[];
} parcel;

SPECIALISED size_t parcel_size(int dims)
{
    return sizeof(parcel) + 2 * (size_t)dims * sizeof(float);
}

SPECIALISED void pack(const pool *pool, char *parcels, int dims)
{
    for (uint32_t number = 0; number < pool->used; number++) {
        const block *block = pool_block(pool, number, dims);
        for (uint32_t lane = 0; lane < block->count; lane++, parcels += parcel_size(dims)) {
            parcel *packed = (parcel *)parcels;
            packed->handle = block->handles[lane];
            for (int row = 0; row < 2 * dims; row++) packed->ends[row] = block->rows[row][lane];
        }
    }
}

SPECIALISED void unpack(grid *grid, const char *parcels, size_t count, int dims)
{
    grid_filing filings[GRID_BATCH] = {{0}};
    while (count) {
        size_t batch = count < GRID_BATCH ? count : GRID_BATCH;
        for (size_t i = 0; i < batch; i++, parcels += parcel_size(dims)) {
            const parcel *packed = (const parcel *)parcels;
            filings[i].handle = packed->handle;
            for (int axis = 0; axis < dims; axis++) {
                filings[i].box.min[axis] = packed->ends[2 * axis];
                filings[i].box.max[axis] = packed->ends[2 * axis + 1];
            }
        }
        grid_insert_many(grid, filings, batch);
        count -= batch;
    }
}

SPECIALISED void refile_all(grid *grid, const struct grid *planned, char *parcels, int dims)
{
    size_t count = grid->pool.count;
    pack(&grid->pool, parcels, dims);
    grid->level_count = planned->level_count;
    memcpy(grid->levels, planned->levels, sizeof grid->levels);
    pool_clear(&grid->pool);
    take_heads(grid);
    unpack(grid, parcels, count, dims);
}

/* The blocks are used again, since fresh pages would cost as much as all the rest. */
static void rebuild(heap *heap, grid *grid)
{
    struct grid planned = *grid;
    if (!grid_choose_layout(heap, grid, &planned)) return;
    pool *pool = &grid->pool;
    size_t blocks = (size_t)bucket_count(&planned) + pool->room / LANES;
    size_t needed = blocks * block_size(pool->dims);
    if (blocks > MAX_BLOCKS) return;
    if (needed > pool->blocks.capacity && !buffer_resize(heap, &pool->blocks, needed)) return;
    size_t bytes = (pool->count + 1) * parcel_size(pool->dims);
    char *parcels = heap_alloc(heap, bytes);
    if (!parcels) return;

    if (pool->dims == 2) {
        refile_all(grid, &planned, parcels, 2);
    } else {
        refile_all(grid, &planned, parcels, 3);
    }
    heap_free(heap, parcels, bytes);
    if (needed < pool->blocks.capacity / 2) buffer_resize(heap, &pool->blocks, needed);
}

void grid_settle(heap *heap, grid *grid)
{
    if (!grid_is_outgrown(grid)) return;
    rebuild(heap, grid);
    grid->tuned = grid_examine(grid);
    grid->changes = 0;
}

bool grid_find(const grid *grid, finder *finder)
{
    return grid->kernels->grid_find(grid, 0, grid->level_count, finder);
}

bool grid_cast(const grid *grid, cast *cast)
{
    return grid->kernels->grid_cast(grid, cast);
}

/* The boxes of the emptier level look for their partners on the other. */
static bool pair_levels(const grid *grid, uint32_t a, uint32_t b, pairer *pairer)
{
    bool a_asks = grid->levels[a].count < grid->levels[b].count;
    uint32_t asking = a_asks ? a : b;
    uint32_t asked = a_asks ? b : a;
    return pair_levels_at(grid, asking, asking + 1, (target_index){grid, asked, asked + 1, NULL},
                          pairer);
}

bool grid_pairs(const grid *grid, pairer *pairer)
{
    for (uint32_t a = 0; a < grid->level_count; a++) {
        if (grid->levels[a].count == 0) continue;
        if (!grid->kernels->grid_pairs(grid, &grid->levels[a], pairer)) return false;
        for (uint32_t b = a + 1; b < grid->level_count; b++) {
            if (!pair_levels(grid, a, b, pairer)) return false;
        }
    }
    return true;
}

void grid_prefetch(const grid *grid, const bounds *region)
{
    const grid_level *level = grid->levels;
    if (!pool_is_large(&grid->pool) || level->buckets <= 1) return;
    const int dims = grid->pool.dims;
    int32_t corners[2][3] = {{0}};
    for (int axis = 0; axis < dims; axis++) {
        corners[0][axis] = grid_cell(level, region->min[axis] - level->reach);
        corners[1][axis] = grid_cell(level, region->max[axis]);
    }
    for (int i = 0; i < 2; i++) {
        uint32_t head = level->first + grid_bucket(level, corners[i], dims);
        block_prefetch(pool_block(&grid->pool, head, dims), dims);
    }
}
