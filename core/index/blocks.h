/* The storage under both indexes: boxes, eight to a block, laid out so that one vector instruction
 * tests a coordinate of all eight.
 *
 * A grid cell or a quadtree node is a chain of blocks. Its head is always there; more are linked in
 * just behind the head, and every block but the newest is full. So n boxes never need more than n /
 * 8 blocks besides the heads, however they move. With that many reserved, no update can fail. */
#ifndef CAROM_INDEX_BLOCKS_H
#define CAROM_INDEX_BLOCKS_H

#include "base/heap.h"
#include "index/bounds.h"

enum { LANES = 8 };

#define NO_BLOCK UINT32_MAX

/* Handles are below this. */
#define MAX_HANDLES (1u << 26)

/* A place is a block's number times LANES plus a lane, under a tag that the index may choose. */
#define PLACE_TAG_SHIFT 28
#define MAX_BLOCKS ((1u << PLACE_TAG_SHIFT) / LANES)

typedef struct block {
    _Alignas(64) uint32_t handles[LANES];
    uint32_t count; /* the lanes from here on hold bounds_empty */
    uint32_t next;
    uint32_t owner; /* the index's own name for the chain */
    uint32_t below; /* of a quadtree node's head: the block of its children's bounds */
    _Alignas(64) float rows[][LANES]; /* min x, max x, min y, max y, and in 3D min z, max z */
} block;

typedef struct pool {
    int dims;
    uint32_t count;    /* boxes */
    uint32_t room;     /* the boxes that it is reserved for */
    uint32_t heads;    /* blocks taken with pool_take */
    uint32_t overflow; /* blocks linked behind heads */
    uint32_t used;     /* blocks that have ever been taken; free ones have no lanes in use */
    uint32_t free;
    buffer blocks;
    uint32_t handle_count;
    buffer places; /* by handle */
} pool;

static inline pool pool_make(int dims)
{
    return (pool){.dims = dims, .free = NO_BLOCK};
}

SPECIALISED size_t block_size(int dims)
{
    return sizeof(block) + 2 * (size_t)dims * LANES * sizeof(float);
}

SPECIALISED block *pool_block(const pool *pool, uint32_t number, int dims)
{
    return (block *)((char *)pool->blocks.data + number * block_size(dims));
}

static inline uint32_t *pool_places(const pool *pool)
{
    return pool->places.data;
}

static inline uint32_t place_block(uint32_t place)
{
    return (place & ((1u << PLACE_TAG_SHIFT) - 1)) / LANES;
}

SPECIALISED bounds block_get(const block *block, uint32_t lane, int dims)
{
    bounds box = {{0}, {0}};
    for (int axis = 0; axis < dims; axis++) {
        box.min[axis] = block->rows[2 * axis][lane];
        box.max[axis] = block->rows[2 * axis + 1][lane];
    }
    return box;
}

SPECIALISED void block_set(block *block, uint32_t lane, const bounds *box, int dims)
{
    for (int axis = 0; axis < dims; axis++) {
        block->rows[2 * axis][lane] = box->min[axis];
        block->rows[2 * axis + 1][lane] = box->max[axis];
    }
}

/* Whether its blocks are likely to be out of the cache, so that asking for them ahead pays. */
static inline bool pool_is_large(const pool *pool)
{
    return pool->used > 4096;
}

SPECIALISED void block_prefetch(const block *block, int dims)
{
    __builtin_prefetch(block);
    for (int axis = 0; axis < dims; axis++) __builtin_prefetch(block->rows[2 * axis]);
}

/* The box of a handle that is in the pool. */
SPECIALISED bounds pool_get_in(const pool *pool, uint32_t handle, int dims)
{
    uint32_t place = pool_places(pool)[handle];
    return block_get(pool_block(pool, place_block(place), dims), place % LANES, dims);
}

static inline bounds pool_get(const pool *pool, uint32_t handle)
{
    return pool->dims == 2 ? pool_get_in(pool, handle, 2) : pool_get_in(pool, handle, 3);
}

/* Makes room for `room` boxes with handles below `handle_count`, and for `more_heads` heads. */
bool pool_reserve(heap *heap, pool *pool, uint32_t room, uint32_t handle_count,
                  uint32_t more_heads);

/* An empty head. */
uint32_t pool_take(pool *pool, uint32_t owner);
void pool_give_back(pool *pool, uint32_t head);

/* Links an empty block in behind a head, and returns its number. */
uint32_t pool_extend(pool *pool, block *head);

SPECIALISED void pool_add_in(pool *pool, uint32_t head, uint32_t tag, uint32_t handle,
                             const bounds *box, int dims)
{
    block *first = pool_block(pool, head, dims);
    uint32_t number = first->next == NO_BLOCK ? head : first->next;
    if (UNLIKELY(pool_block(pool, number, dims)->count == LANES)) number = pool_extend(pool, first);
    block *newest = pool_block(pool, number, dims);
    uint32_t lane = newest->count++;
    newest->handles[lane] = handle;
    block_set(newest, lane, box, dims);
    pool_places(pool)[handle] = tag << PLACE_TAG_SHIFT | (number * LANES + lane);
    pool->count++;
}

void pool_add(pool *pool, uint32_t head, uint32_t tag, uint32_t handle, const bounds *box);
void pool_remove(pool *pool, uint32_t head, uint32_t handle);

/* Writes the handles of all its boxes, and returns how many. */
uint32_t pool_list_handles(const pool *pool, uint32_t *handles);

/* Forgets every block, heads too, and keeps the memory. */
void pool_clear(pool *pool);

void pool_free(heap *heap, pool *pool);

#endif
