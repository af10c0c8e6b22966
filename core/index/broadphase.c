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

static bool pair_grid_with_sorted(const broadphase *index, pairer *pairer)
{
    const grid *grid = &index->grid;
    const sorted_grid *sorted = &index->sorted_movers;
    if (grid->pool.count == 0 || sorted->count == 0) return true;
    if (grid->pool.count < sorted->count) return pair_pool_at_sorted(&grid->pool, sorted, pairer);
    return pair_sorted_at(sorted, (target_index){grid, 0, grid->layout.level_count, NULL}, pairer);
}

static bool pair_sorted_with_tree(const broadphase *index, pairer *pairer)
{
    const sorted_grid *sorted = &index->sorted_movers;
    if (sorted->count == 0 || index->tree.pool.count == 0 || broadphase_pairs_with_copy(index))
        return true;
    if (index->tree.pool.count / 2 < sorted->count) {
        return pair_pool_at_sorted(&index->tree.pool, sorted, pairer);
    }
    return pair_sorted_at(sorted, (target_index){.tree = &index->tree}, pairer);
}

bool broadphase_pairs(const broadphase *index, pairer *pairer)
{
    return grid_pairs(&index->grid, pairer) &&
           (index->tree_is_static || quadtree_pairs(&index->tree, pairer)) &&
           pair_grid_with_tree(index, pairer) && pair_grid_with_sorted(index, pairer) &&
           pair_sorted_with_tree(index, pairer) && pairer_flush(pairer);
}

bool broadphase_sorted_pairs(const broadphase *index, uint32_t doubted, collector *collector)
{
    const sorted_grid *movers = &index->sorted_movers;
    return sorted_grid_pairs(movers, doubted, collector) &&
           (!broadphase_pairs_with_copy(index) ||
            sorted_grid_pairs_with(movers, &index->sorted_statics, doubted, collector)) &&
           collector_flush(collector);
}
