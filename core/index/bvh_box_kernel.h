/* The triangles of a BVH that are in a box, in no order. */
#ifndef CAROM_INDEX_BVH_BOX_KERNEL_H
#define CAROM_INDEX_BVH_BOX_KERNEL_H

#include "index/bvh_probe.h"

typedef struct bvh_box {
    floats low[3], high[3];
} bvh_box;

SPECIALISED uint32_t children_in_box(const bvh_node *node, const bvh_box *box)
{
    uint32_t outside = 0;
#pragma GCC unroll 2
    for (int lane = 0; lane < BVH_WIDTH; lane += WIDTH) {
        truths apart = {0};
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++) {
            apart |= (floats_at(node->sides[2 * axis], lane) > box->high[axis]) |
                     (floats_at(node->sides[2 * axis + 1], lane) < box->low[axis]);
        }
        outside |= truths_bits(apart) << lane;
    }
    return ~outside & first_lanes(node->count);
}

SPECIALISED uint32_t triangles_in_box(const bvh_leaf *leaf, uint32_t count, const bvh_box *box)
{
    uint32_t outside = 0;
#pragma GCC unroll 2
    for (int lane = 0; lane < BVH_WIDTH; lane += WIDTH) {
        truths apart = {0};
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++) {
            const uint8_t(*bytes)[BVH_WIDTH] = leaf->corners[axis];
            const floats steps[] = {floats_of_bytes(&bytes[0][lane]),
                                    floats_of_bytes(&bytes[1][lane]),
                                    floats_of_bytes(&bytes[2][lane])};
            floats low = (least_of_three(steps) - BVH_STEP_ERROR) * leaf->step[axis];
            floats high = (greatest_of_three(steps) + BVH_STEP_ERROR) * leaf->step[axis];
            apart |= (low + leaf->origin[axis] > box->high[axis]) |
                     (high + leaf->origin[axis] < box->low[axis]);
        }
        outside |= truths_bits(apart) << lane;
    }
    return ~outside & first_lanes(count);
}

static uint32_t list_in_box(const bvh *tree, dvec centre, dvec half, work *work,
                            uint32_t *triangles, uint32_t most)
{
    double allowance = rounding_allowance(tree, centre, half);
    half = dvec_add(half, (dvec){allowance, allowance, allowance});
    const carom_vec3 low = dvec_round(dvec_sub(centre, half));
    const carom_vec3 high = dvec_round(dvec_add(centre, half));
    const bvh_box box = {{floats_of(low.x), floats_of(low.y), floats_of(low.z)},
                         {floats_of(high.x), floats_of(high.y), floats_of(high.z)}};
    uint32_t pending[BVH_MAX_PENDING];
    uint32_t height = 1, count = 0;
    pending[0] = 0;
    while (height && count < most && work_spend(work, BVH_NODE_WORK)) {
        uint32_t child = pending[--height];
        if (child <= BVH_NUMBER_MASK) {
            const bvh_node *node = node_of(tree, child);
            for (uint32_t lanes = children_in_box(node, &box); lanes; lanes &= lanes - 1)
                pending[height++] = node->children[__builtin_ctz(lanes)];
            continue;
        }
        const bvh_leaf *leaf = leaf_of(tree, child);
        uint32_t lanes = triangles_in_box(leaf, child >> BVH_KIND_SHIFT, &box);
        for (; lanes && count < most; lanes &= lanes - 1)
            triangles[count++] = leaf->triangles[__builtin_ctz(lanes)];
    }
    return count;
}

#endif
