/* The searches of both indexes. They are written once, over lanes.h, and compiled for each number
 * of dimensions and each instruction set. Every version finds the same boxes in the same order. */
#ifndef CAROM_INDEX_KERNELS_H
#define CAROM_INDEX_KERNELS_H

#include "index/grid.h"
#include "index/quadtree.h"
#include "index/sorted_grid.h"

enum { PACKET_MEMBERS = 40, PACKET_NEARBY = 384 };

/* Some members of a packet, and the boxes near them in rows as a block has them. */
typedef struct candidate_batch {
    pairer *pairer;
    const uint32_t *members;
    const bounds *boxes;
    uint32_t count;

    uint32_t nearby_count;
    _Alignas(64) uint32_t nearby[PACKET_NEARBY];
    _Alignas(64) float rows[6][PACKET_NEARBY];
} candidate_batch;

typedef struct kernels {
    /* On the levels from `first` up to, but not with, `end`. */
    bool (*grid_find)(const grid *grid, uint32_t first, uint32_t end, finder *finder);
    bool (*grid_cast)(const grid *grid, cast *cast);
    bool (*grid_pairs)(const grid *grid, const grid_level *level, pairer *pairer);
    bool (*quadtree_find)(const quadtree *tree, finder *finder);
    bool (*quadtree_cast)(const quadtree *tree, cast *cast);
    bool (*quadtree_pairs)(const quadtree *tree, pairer *pairer);
    bool (*candidate_pairs)(const candidate_batch *candidates);
} kernels;

/* 2D and then 3D. */
extern const kernels portable_kernels[2];
extern const kernels avx2_kernels[2];

bool has_avx2(void);

/* The best that this processor runs, or without `simd` the portable ones. */
const kernels *kernels_for(int dims, bool simd);
const sorted_kernels *sorted_kernels_for(bool simd);

#endif
