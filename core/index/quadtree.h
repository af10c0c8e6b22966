/* The quadtree, which is an octree in 3D: for boxes that mostly stay put.
 *
 * A box lives in one node: the deepest that holds its centre and is no smaller than it. Searches go
 * by the bounds of what a subtree really holds, not by its cell, so boxes may hang over split
 * lines, and those outside the tree's extent simply go to the nodes on its edge. */
#ifndef CAROM_INDEX_QUADTREE_H
#define CAROM_INDEX_QUADTREE_H

#include "index/search.h"

#define NO_NODE UINT32_MAX

enum { QUADTREE_MAX_DEPTH = 20 };

typedef struct quadtree_node {
    _Alignas(64) bounds zone; /* the centres that belong here; endless on the tree's edge */
    bounds held;              /* around the subtree's boxes; it shrinks only on emptying */
    float size;               /* the side of its cell */
    float child_size;         /* a box up to this size belongs further down; -1 in a leaf */
    uint32_t children;        /* the first of 4 or 8 in a row; in a free row, the next such row */
    uint32_t head;
    float centre[3];
    uint32_t parent;
    uint32_t count;    /* boxes in the subtree */
    uint32_t split_at; /* a leaf with more than this tries to split */
    uint32_t depth;
} quadtree_node;

typedef struct quadtree_settings {
    bool has_extent; /* false: it follows the boxes */
    bounds extent;
    uint32_t max_depth, capacity;
} quadtree_settings;

/* Node 0 is the root, and block 0 its head. Searches read only blocks: a head's `below` has a lane
 * for each child, with the child's `held` and, for a handle, its head. */
typedef struct quadtree {
    pool pool;
    const struct kernels *kernels;
    quadtree_settings settings;
    buffer nodes;
    uint32_t node_count; /* free ones included */
    uint32_t free_nodes;
    uint64_t version; /* rises whenever a box comes, moves or goes */
    uint32_t strays;  /* boxes that came or went beyond the extent, since that was chosen */
} quadtree;

void quadtree_init(quadtree *tree, int dims, const quadtree_settings *settings, bool simd);
void quadtree_free(heap *heap, quadtree *tree);

/* Afterwards up to `room` boxes with handles below `handle_count` can come, move and go. Splitting
 * takes more memory, but a node that cannot get it just stays whole. */
bool quadtree_reserve(heap *heap, quadtree *tree, uint32_t room, uint32_t handle_count);

/* Keeps the memory. */
void quadtree_clear(quadtree *tree);

void quadtree_insert(heap *heap, quadtree *tree, uint32_t handle, const bounds *box);
void quadtree_move(heap *heap, quadtree *tree, uint32_t handle, const bounds *box);
void quadtree_remove(quadtree *tree, uint32_t handle);

/* The square that suits the boxes as they are now. It has no size if all are boundless. */
bounds quadtree_measure_extent(const quadtree *tree);

/* Chooses the extent anew if it follows the boxes and many have left it. */
void quadtree_settle(heap *heap, quadtree *tree);

/* These return false if stopped. What is left in a batch is the caller's to flush. */
bool quadtree_find(const quadtree *tree, finder *finder);
bool quadtree_cast(const quadtree *tree, cast *cast);
bool quadtree_pairs(const quadtree *tree, pairer *pairer);

static inline quadtree_node *quadtree_nodes(const quadtree *tree)
{
    return tree->nodes.data;
}

#endif
