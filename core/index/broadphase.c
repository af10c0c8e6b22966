#include "index/broadphase.h"

static bool find_in_grid(const void *grid, finder *finder)
{
    return grid_find(grid, finder);
}

static bool find_in_tree(const void *tree, finder *finder)
{
    return quadtree_find(tree, finder);
}

static bool pair_grid_with_tree(const broadphase *index, pairer *pairer)
{
    /* Looking in the grid costs about a third of what looking in the tree does. */
    if (index->tree.pool.count / 3 < index->grid.pool.count) {
        return pair_across(&index->tree.pool, 0, UINT32_MAX, find_in_grid, &index->grid, pairer);
    }
    return pair_across(&index->grid.pool, 0, UINT32_MAX, find_in_tree, &index->tree, pairer);
}

bool broadphase_pairs(const broadphase *index, pairer *pairer)
{
    return grid_pairs(&index->grid, pairer) &&
           (index->tree_is_static || quadtree_pairs(&index->tree, pairer)) &&
           pair_grid_with_tree(index, pairer) && pairer_flush(pairer);
}
