/* Defines the table named KERNELS, for the instruction set that the including file is built with.
 */
#include "index/grid_pair_kernels.h"
#include "index/packet_kernels.h"
#include "index/quadtree_kernels.h"

#define SPECIALISE_KERNELS(dims)                                                                   \
    static bool grid_find_##dims(const grid *grid, uint32_t first, uint32_t end, finder *finder)   \
    {                                                                                              \
        return find_in_grid(grid, first, end, finder, dims);                                       \
    }                                                                                              \
    static bool grid_cast_##dims(const grid *grid, cast *cast)                                     \
    {                                                                                              \
        return cast_in_grid(grid, cast, dims);                                                     \
    }                                                                                              \
    static bool grid_pairs_##dims(const grid *grid, const grid_level *level, pairer *pairer)       \
    {                                                                                              \
        return pair_on_level(&grid->pool, level, pairer, dims);                                    \
    }                                                                                              \
    static bool quadtree_find_##dims(const quadtree *tree, finder *finder)                         \
    {                                                                                              \
        return find_in_quadtree(&tree->pool, finder, dims);                                        \
    }                                                                                              \
    static bool quadtree_cast_##dims(const quadtree *tree, cast *cast)                             \
    {                                                                                              \
        return cast_in_quadtree(&tree->pool, cast, dims);                                          \
    }                                                                                              \
    static bool quadtree_pairs_##dims(const quadtree *tree, pairer *pairer)                        \
    {                                                                                              \
        return pair_in_quadtree(&tree->pool, pairer, dims);                                        \
    }                                                                                              \
    static bool candidate_pairs_##dims(const candidate_batch *candidates)                          \
    {                                                                                              \
        return pair_candidates(candidates, dims);                                                  \
    }

SPECIALISE_KERNELS(2)
SPECIALISE_KERNELS(3)

const kernels KERNELS[2] = {
    {grid_find_2, grid_cast_2, grid_pairs_2, quadtree_find_2, quadtree_cast_2, quadtree_pairs_2,
     candidate_pairs_2},
    {grid_find_3, grid_cast_3, grid_pairs_3, quadtree_find_3, quadtree_cast_3, quadtree_pairs_3,
     candidate_pairs_3},
};
