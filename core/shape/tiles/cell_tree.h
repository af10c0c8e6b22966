/* The values of a grid's cells: chunks of up to 256 under a tree of 16-way branches. A node with
 * only zeros under it is left out. Nodes are counted, so trees on any thread can share them, and a
 * write first copies the shared nodes on the way to its chunk. */
#ifndef CAROM_SHAPE_TILES_CELL_TREE_H
#define CAROM_SHAPE_TILES_CELL_TREE_H

#include <stdatomic.h>

#include "base/compiler.h"
#include "base/heap.h"
#include "base/work.h"

enum {
    CHUNK_BITS = 8,
    BRANCH_BITS = 4,
    CHUNK_CELLS = 1 << CHUNK_BITS,
    BRANCH_CHILDREN = 1 << BRANCH_BITS,
    CELL_TREE_MAX_HEIGHT = 6, /* 2^28 cells, with each axis rounded up to a power of two */
};

/* A cell's place in the grid. In 2D, z is 0. */
typedef struct cell_index {
    int32_t at[3];
} cell_index;

/* Both ends count. */
typedef struct cell_box {
    cell_index low, high;
} cell_box;

/* The start of a chunk or a branch. */
typedef struct cell_node {
    atomic_uint references;
    uint16_t filled; /* the cells that are not 0, or the children that are there */
    bool wide;       /* a chunk takes two bytes a cell once a value needs them */

    /* Each axis of a chunk is cut into at most 8 bands. These have a bit for each band in which a
     * cell has been set, in order and then in reverse, so that rays can pass over sparse chunks. */
    uint8_t bands[3][2];
} cell_node;

typedef struct cell_branch {
    cell_node node;
    cell_node *children[BRANCH_CHILDREN];
} cell_branch;

/* How the nodes at one height divide their cells among their items, which are cells or children. */
typedef struct cell_level {
    uint8_t item_bits[3]; /* an item is 1 << this many cells long */
    uint8_t mask[3];      /* a node is this many items long, less one */
    uint8_t shift[3];     /* where each axis goes in an item's number */
} cell_level;

typedef struct cell_tree {
    cell_node *root;
    size_t bytes; /* of its nodes, shared or not */
    int32_t size[3];
    int32_t extent[3];    /* of the root: a power of two */
    uint32_t key_bits[3]; /* the bits of a key that each axis gives */
    uint8_t band_bits[3]; /* a band is 1 << this many cells wide */
    int height;           /* of the root; a chunk's is 0 */
    uint32_t chunk_cells; /* fewer than CHUNK_CELLS only in a tiny grid */
    cell_level levels[CELL_TREE_MAX_HEIGHT + 1];
} cell_tree;

/* Remembers the chunk, or the stretch of zeros, in which the last cell was. */
typedef struct cell_cursor {
    cell_box box;     /* it may reach beyond the grid */
    cell_node *chunk; /* NULL among zeros */
} cell_cursor;

static inline cell_cursor cell_cursor_none(void)
{
    return (cell_cursor){.box = {.low = {{1, 1, 1}}}};
}

static inline bool cell_box_holds(const cell_box *box, cell_index cell)
{
    return cell.at[0] >= box->low.at[0] && cell.at[0] <= box->high.at[0] &&
           cell.at[1] >= box->low.at[1] && cell.at[1] <= box->high.at[1] &&
           cell.at[2] >= box->low.at[2] && cell.at[2] <= box->high.at[2];
}

static inline bool cell_box_holds_box(const cell_box *outer, const cell_box *inner)
{
    return cell_box_holds(outer, inner->low) && cell_box_holds(outer, inner->high);
}

/* Cuts `box` down to what it shares with `bounds`. False if that is nothing. */
static inline bool cell_box_clip(cell_box *box, const cell_box *bounds)
{
    bool any = true;
    for (int axis = 0; axis < 3; axis++) {
        if (box->low.at[axis] < bounds->low.at[axis]) box->low.at[axis] = bounds->low.at[axis];
        if (box->high.at[axis] > bounds->high.at[axis]) box->high.at[axis] = bounds->high.at[axis];
        any &= box->low.at[axis] <= box->high.at[axis];
    }
    return any;
}

static inline uint64_t cell_box_count(const cell_box *box)
{
    uint64_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        count *= (uint64_t)(box->high.at[axis] - box->low.at[axis] + 1);
    }
    return count;
}

/* Steps through a box, x fastest. False after its last cell. */
static inline bool cell_box_next(const cell_box *box, cell_index *cell)
{
    for (int axis = 0; axis < 3; axis++) {
        if (cell->at[axis]++ < box->high.at[axis]) return true;
        cell->at[axis] = box->low.at[axis];
    }
    return false;
}

static inline cell_box cell_tree_box(const cell_tree *tree)
{
    return (cell_box){.high = {{tree->size[0] - 1, tree->size[1] - 1, tree->size[2] - 1}}};
}

static inline bool cell_tree_holds(const cell_tree *tree, cell_index cell)
{
    return (uint32_t)cell.at[0] < (uint32_t)tree->size[0] &&
           (uint32_t)cell.at[1] < (uint32_t)tree->size[1] &&
           (uint32_t)cell.at[2] < (uint32_t)tree->size[2];
}

static inline uint32_t cell_number(const cell_tree *tree, cell_index cell)
{
    return (uint32_t)(cell.at[0] + tree->size[0] * (cell.at[1] + tree->size[1] * cell.at[2]));
}

static inline cell_index cell_of_number(const cell_tree *tree, uint32_t number)
{
    uint32_t row = number / (uint32_t)tree->size[0];
    return (cell_index){{(int32_t)(number % (uint32_t)tree->size[0]),
                         (int32_t)(row % (uint32_t)tree->size[1]),
                         (int32_t)(row / (uint32_t)tree->size[1])}};
}

/* Where a cell is in its chunk. */
static inline uint32_t chunk_offset(const cell_tree *tree, cell_index cell)
{
    const cell_level *level = &tree->levels[0];
    return (uint32_t)((cell.at[0] & level->mask[0]) |
                      (cell.at[1] & level->mask[1]) << level->shift[1] |
                      (cell.at[2] & level->mask[2]) << level->shift[2]);
}

/* The way to a cell: its offset in its chunk, and above that 4 bits for the child at each height.
 */
SPECIALISED uint32_t cell_key(const cell_tree *tree, cell_index cell, int dims)
{
    uint32_t key = 0;
    for (const cell_level *level = &tree->levels[tree->height]; level > tree->levels; level--) {
        key <<= BRANCH_BITS;
        for (int axis = 0; axis < dims; axis++) {
            key |= (uint32_t)(cell.at[axis] >> level->item_bits[axis] & level->mask[axis])
                   << level->shift[axis];
        }
    }
    return key << CHUNK_BITS | chunk_offset(tree, cell);
}

static inline uint32_t chunk_value(const cell_node *chunk, uint32_t offset)
{
    const void *values = chunk + 1;
    return chunk->wide ? ((const uint16_t *)values)[offset] : ((const uint8_t *)values)[offset];
}

/* All zeros. Each size is at least 1, and their product at most 2^28. */
void cell_tree_init(cell_tree *tree, const uint32_t size[3]);

/* Another tree with the same nodes. */
cell_tree cell_tree_share(const cell_tree *tree);

/* Leaves it all zeros. */
void cell_tree_release(heap *heap, cell_tree *tree);

/* For a cell of the grid. */
void cell_tree_seek(const cell_tree *tree, cell_index cell, cell_cursor *cursor);

/* Asks ahead for a cell that is about to be written. */
void cell_tree_prefetch(const cell_tree *tree, cell_index cell);

/* 0 outside the grid. */
static inline uint32_t cell_tree_get(const cell_tree *tree, cell_index cell, cell_cursor *cursor)
{
    if (!cell_tree_holds(tree, cell)) return 0;
    if (!cell_box_holds(&cursor->box, cell)) cell_tree_seek(tree, cell, cursor);
    return cursor->chunk ? chunk_value(cursor->chunk, chunk_offset(tree, cell)) : 0;
}

/* ---- Writing ---- */

/* Lasts while nothing else changes or shares the tree. */
typedef struct cell_writer {
    heap *heap;
    cell_tree *tree;
    cell_cursor cursor;
    bool owns_chunk; /* no other tree can see the cursor's chunk */
} cell_writer;

static inline cell_writer cell_writer_of(heap *heap, cell_tree *tree)
{
    return (cell_writer){heap, tree, cell_cursor_none(), false};
}

/* Sets a cell of the grid, and gives what it was. False when out of memory, with no value changed,
 * though the way to it may need pruning. Until a prune, putting old values back takes no memory. */
bool cell_writer_set(cell_writer *writer, cell_index cell, uint32_t value, uint32_t *old_value);

/* Frees the empty nodes on the way to a cell. Only a pruned tree may be shared or compared. */
void cell_writer_prune(cell_writer *writer, cell_index cell);

/* Whether the last cell that was set left its chunk all zeros. */
static inline bool cell_writer_emptied(const cell_writer *writer)
{
    return writer->owns_chunk && writer->cursor.chunk->filled == 0;
}

/* Sets a cell and prunes, for a tree that is thrown away if memory runs out. */
static inline bool cell_writer_put(cell_writer *writer, cell_index cell, uint32_t value)
{
    uint32_t old_value;
    if (!cell_writer_set(writer, cell, value, &old_value)) return false;
    if (value == 0 && cell_writer_emptied(writer)) cell_writer_prune(writer, cell);
    return true;
}

/* ---- Searching ---- */

/* The box of a child, from the lowest cell of a branch at that height. */
cell_box cell_tree_child_box(const cell_tree *tree, int height, cell_index low, uint32_t child);

/* `box` is the part of the chunk that was asked for. Returns false to stop. */
typedef bool (*chunk_visitor)(void *user, const cell_node *chunk, const cell_box *box);

/* Visits the chunks that meet a box within the grid, in an order that depends only on the grid's
 * size. False if a visit stopped it. */
bool cell_tree_each_chunk(const cell_tree *tree, const cell_box *box, work *work,
                          chunk_visitor visit, void *user);

/* For trees of one size: visits each chunk's box, cut to the grid, where they hold different
 * values. `chunk` is that of `tree`, or NULL. It passes over the nodes that they share. */
bool cell_tree_each_difference(const cell_tree *tree, const cell_tree *other, chunk_visitor visit,
                               void *user);

#endif
