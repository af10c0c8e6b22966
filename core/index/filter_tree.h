/* A bounding volume hierarchy for piles: many boxes in one place that filters keep from pairing.
 *
 * The grid and the quadtree know only where boxes are, so they find every pair of a pile. Here each
 * node also sums up the filters below it, and a node that space cannot split is split by filter. A
 * search then passes over a pile in a few steps. The tree is made for one call, in its scratch. */
#ifndef CAROM_INDEX_FILTER_TREE_H
#define CAROM_INDEX_FILTER_TREE_H

#include "base/scratch.h"
#include "index/search.h"

/* Two may pair if each one's layer meets the other's mask, and they share no group and no kind. */
typedef struct pair_filter {
    uint32_t layer, mask;
    uint32_t group; /* 0 for none */
    uint32_t kinds; /* bits */
} pair_filter;

typedef struct filtered_box {
    bounds box;
    pair_filter filter;
    uint32_t handle;
} filtered_box;

typedef struct filter_tree {
    filtered_box *boxes;
    uint32_t count;
    scratch_array nodes;
    uint32_t node_count;
} filter_tree;

/* Reorders `boxes`, and refers to them from then on. */
carom_status filter_tree_build(scratch *scratch, filtered_box *boxes, uint32_t count,
                               filter_tree *tree);

/* These find only boxes that may pair with `filter`. They flush, and return false if stopped. */
bool filter_tree_find(const filter_tree *tree, pair_filter filter, finder *finder);
bool filter_tree_cast(const filter_tree *tree, pair_filter filter, cast *cast);

#endif
