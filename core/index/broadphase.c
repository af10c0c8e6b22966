#include "index/broadphase.h"

static bool pair_grid_with_tree(const broadphase *index, pairer *pairer)
{
    const grid *grid = &index->grid;
    if (grid->pool.count == 0 || index->tree.pool.count == 0) return true;

    /* Looking in the grid costs about a third of what looking in the tree does. */
    if (index->tree.pool.count / 3 < grid->pool.count) {
        return pair_tree_at(&index->tree, (target_index){grid, 0, grid->layout.level_count, NULL},
                            pairer);
    }
    return pair_levels_at(grid, 0, grid->layout.level_count, (target_index){.tree = &index->tree},
                          pairer);
}

bool broadphase_pairs(const broadphase *index, pairer *pairer)
{
    return grid_pairs(&index->grid, pairer) &&
           (index->tree_is_static || quadtree_pairs(&index->tree, pairer)) &&
           pair_grid_with_tree(index, pairer) && pairer_flush(pairer);
}
