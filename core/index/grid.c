#include "index/grid.h"

#include "index/kernels.h"

void grid_init(grid *grid, int dims, float cell, bool simd)
{
    *grid = (struct grid){.pool = pool_make(dims),
                          .kernels = kernels_for(dims, simd),
                          .layout = grid_layout_initial(cell)};
}

void grid_free(heap *heap, grid *grid)
{
    pool_free(heap, &grid->pool);
    grid->layout = grid_layout_initial(grid->layout.cell);
}

static uint32_t bucket_count(const grid_layout *layout)
{
    return layout->levels[layout->level_count - 1].first + 1;
}

static void take_heads(grid *grid)
{
    for (uint32_t head = 0; head < bucket_count(&grid->layout); head++)
        pool_take(&grid->pool, head);
    for (uint32_t number = 0; number < grid->layout.level_count; number++) {
        grid_level *level = &grid->layout.levels[number];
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
    uint32_t missing_heads = bucket_count(&grid->layout) - grid->pool.heads;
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
SPECIALISED destination assign_cell(grid *grid, const bounds *box, int dims)
{
    float size = bounds_size(box, dims);
    uint32_t number = 0;
    while (size > grid->layout.levels[number].limit) number++;
    grid_level *level = &grid->layout.levels[number];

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
    grid->layout.changes++;
    return (destination){number, level->first + grid_bucket(level, cell, dims)};
}

SPECIALISED void insert(grid *grid, uint32_t handle, const bounds *box, int dims)
{
    destination to = assign_cell(grid, box, dims);
    pool_add_in(&grid->pool, to.head, to.level, handle, box, dims);
}

SPECIALISED void insert_many(grid *grid, const grid_filing *filings, size_t count, int dims)
{
    destination to[GRID_BATCH];
    for (size_t i = 0; i < count; i++) {
        to[i] = assign_cell(grid, &filings[i].box, dims);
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
    grid->layout.levels[place >> PLACE_TAG_SHIFT].count--;
    pool_remove(pool, pool_block(pool, place_block(place), pool->dims)->owner, handle);
}

void grid_refile(grid *grid, uint32_t handle, corner min, corner max)
{
    bounds box = bounds_between(min, max);
    grid_remove(grid, handle);
    grid_insert(grid, handle, &box);
}

/* A box between two layouts: its min and max on each axis. */
typedef struct packed_box {
    uint32_t handle;
    float ends[];
} packed_box;

SPECIALISED size_t packed_box_size(int dims)
{
    return sizeof(packed_box) + 2 * (size_t)dims * sizeof(float);
}

SPECIALISED void pack(const pool *pool, char *boxes, int dims)
{
    for (uint32_t number = 0; number < pool->used; number++) {
        const block *block = pool_block(pool, number, dims);
        for (uint32_t lane = 0; lane < block->count; lane++, boxes += packed_box_size(dims)) {
            packed_box *packed = (packed_box *)boxes;
            packed->handle = block->handles[lane];
            for (int row = 0; row < 2 * dims; row++) packed->ends[row] = block->rows[row][lane];
        }
    }
}

SPECIALISED void unpack(grid *grid, const char *boxes, size_t count, int dims)
{
    grid_filing filings[GRID_BATCH] = {{0}};
    while (count) {
        size_t batch = count < GRID_BATCH ? count : GRID_BATCH;
        for (size_t i = 0; i < batch; i++, boxes += packed_box_size(dims)) {
            const packed_box *packed = (const packed_box *)boxes;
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

static void refile_all(grid *grid, const grid_layout *planned, const char *boxes)
{
    size_t count = grid->pool.count;
    grid->layout = *planned;
    pool_clear(&grid->pool);
    take_heads(grid);
    if (grid->pool.dims == 2) {
        unpack(grid, boxes, count, 2);
    } else {
        unpack(grid, boxes, count, 3);
    }
}

/* A grid that has all but emptied must keep its room, but pages that it never touches are free. */
static void renew_blocks(heap *heap, pool *pool, size_t bytes)
{
    buffer fresh = {0};
    if (!buffer_resize(heap, &fresh, bytes)) return;
    buffer_free(heap, &pool->blocks);
    pool->blocks = fresh;
}

/* The blocks are used again, since fresh pages would cost as much as all the rest. */
static void rebuild(heap *heap, grid *grid)
{
    grid_layout planned = grid->layout;
    if (!grid_layout_choose(heap, &grid->pool, &planned)) return;
    pool *pool = &grid->pool;
    size_t blocks = (size_t)bucket_count(&planned) + pool->room / LANES;
    size_t needed = blocks * block_size(pool->dims);
    if (blocks > MAX_BLOCKS) return;
    if (needed > pool->blocks.capacity && !buffer_resize(heap, &pool->blocks, needed)) return;
    size_t bytes = (pool->count + 1) * packed_box_size(pool->dims);
    char *boxes = heap_alloc(heap, bytes);
    if (!boxes) return;

    if (pool->dims == 2) {
        pack(pool, boxes, 2);
    } else {
        pack(pool, boxes, 3);
    }
    if (pool_is_large(pool) && pool->count < pool->used / 4) renew_blocks(heap, pool, needed);
    refile_all(grid, &planned, boxes);
    heap_free(heap, boxes, bytes);
    if (needed < pool->blocks.capacity / 2) buffer_resize(heap, &pool->blocks, needed);
}

void grid_settle(heap *heap, grid *grid)
{
    if (!grid_layout_is_outgrown(&grid->layout, &grid->pool)) return;
    rebuild(heap, grid);
    grid->layout.tuned = grid_layout_examine(&grid->layout, &grid->pool);
    grid->layout.changes = 0;
}

bool grid_find(const grid *grid, finder *finder)
{
    return grid->kernels->grid_find(grid, 0, grid->layout.level_count, finder);
}

bool grid_cast(const grid *grid, cast *cast)
{
    return grid->kernels->grid_cast(grid, cast);
}

void grid_prefetch(const grid *grid, const bounds *region)
{
    const grid_level *level = grid->layout.levels;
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
