/* Searching the quadtree. Each search keeps a stack of the heads that it has yet to visit. */
#ifndef CAROM_INDEX_QUADTREE_KERNELS_H
#define CAROM_INDEX_QUADTREE_KERNELS_H

#include <float.h>

#include "index/block_kernels.h"

enum { QUADTREE_STACK = (QUADTREE_MAX_DEPTH + 2) * LANES };

/* Adds the heads of the children that meet `region`, and returns how many. */
SPECIALISED size_t push_children(const pool *pool, const block *head, const wide_box *region,
                                 uint32_t *top, int dims)
{
    if (head->below == NO_BLOCK) return 0;
    const block *children = pool_block(pool, head->below, dims);
    size_t count = 0;
    for (int lane = 0; lane < 1 << dims; lane += WIDTH) {
        count += truths_gather(lanes_meet(children, lane, region, dims), handles_at(children, lane),
                               top + count);
    }
    return count;
}

SPECIALISED bool find_in_quadtree(const pool *pool, finder *finder, int dims)
{
    finding finding = finding_begin(finder, dims);
    uint32_t stack[QUADTREE_STACK];
    stack[0] = 0;
    for (size_t height = 1; height;) {
        uint32_t number = stack[--height];
        const block *head = pool_block(pool, number, dims);
        size_t pushed = push_children(pool, head, &finding.region, stack + height, dims);
        for (size_t i = 0; pool_is_large(pool) && i < pushed; i++) {
            block_prefetch(pool_block(pool, stack[height + i], dims), dims);
        }
        height += pushed;
        finding.blocks++;
        if (head->count && !find_in_chain(pool, number, &finding, dims)) return false;
    }
    return finding_end(&finding);
}

SPECIALISED bool cast_in_quadtree(const pool *pool, cast *cast, int dims)
{
    uint32_t handles[CAST_BATCH + LANES];
    casting casting = {.cast = cast, .handles = handles, .wide = widen_cast(cast, dims)};
    int nearest_child = 0;
    for (int axis = 0; axis < dims; axis++) nearest_child |= (cast->near_row[axis] & 1) << axis;

    struct {
        uint32_t head;
        float entry;
    } stack[QUADTREE_STACK];
    stack[0].head = 0;
    stack[0].entry = 0;
    for (size_t height = 1; height;) {
        if (stack[--height].entry > cast->length) continue;
        uint32_t number = stack[height].head;
        const block *head = pool_block(pool, number, dims);
        casting.blocks++;
        if (head->count &&
            !(cast_at_chain(pool, number, &casting, dims) && casting_flush(&casting))) {
            return false;
        }
        if (head->below == NO_BLOCK) continue;

        const block *children = pool_block(pool, head->below, dims);
        floats entries[LANES / WIDTH];
        uint32_t crossed = 0;
        for (int lane = 0; lane < 1 << dims; lane += WIDTH) {
            crossed |= truths_bits(lanes_crossed(children, lane, &casting.wide, cast->length,
                                                 &entries[lane / WIDTH], dims))
                       << lane;
        }
        for (int rotation = 1 << dims; rotation--;) {
            int child = rotation ^ nearest_child;
            stack[height].head = children->handles[child];
            stack[height].entry = entries[child / WIDTH][child % WIDTH];
            height += crossed >> child & 1;
            __builtin_prefetch(pool_block(pool, children->handles[child], dims));
        }
    }
    return casting_end(&casting);
}

SPECIALISED bounds chain_bounds(const pool *pool, uint32_t number, int dims)
{
    bounds around = bounds_empty();
    for (; number != NO_BLOCK; number = pool_block(pool, number, dims)->next) {
        for (uint32_t lane = 0; lane < LANES; lane++) {
            bounds box = block_get(pool_block(pool, number, dims), lane, dims);
            bounds_grow(&around, &box, dims);
        }
    }
    return around;
}

/* Pairs the boxes of the chain `other` that meet `around` with those of the chain `own`. */
SPECIALISED bool pair_chains(const pool *pool, uint32_t own, const wide_box *around, uint32_t other,
                             pairer *pairer, int dims)
{
    for (; other != NO_BLOCK; other = pool_block(pool, other, dims)->next) {
        const block *theirs = pool_block(pool, other, dims);
        for (uint32_t lanes = block_meets(theirs, around, dims); lanes; lanes &= lanes - 1) {
            uint32_t lane = (uint32_t)__builtin_ctz(lanes);
            bounds box = block_get(theirs, lane, dims);
            wide_box wide = widen(&box, dims);
            for (uint32_t at = own; at != NO_BLOCK; at = pool_block(pool, at, dims)->next) {
                const block *ours = pool_block(pool, at, dims);
                uint64_t bits = block_meets(ours, &wide, dims);
                if (!add_pairs(pairer, theirs, ours, bits << LANES * lane)) return false;
                pairer->work->left--;
            }
        }
        if (!work_spend(pairer->work, 1)) return false;
    }
    return true;
}

/* Pairs a node's boxes with each other, and with those of the nodes whose heads come later. */
SPECIALISED bool pair_node(const pool *pool, uint32_t own, pairer *pairer, int dims)
{
    for (uint32_t at = own; at != NO_BLOCK; at = pool_block(pool, at, dims)->next) {
        if (!pair_along_chain(pool, pool_block(pool, at, dims), pairer, dims)) return false;
    }
    bounds box = chain_bounds(pool, own, dims);
    wide_box around = widen(&box, dims);
    uint32_t stack[QUADTREE_STACK];
    stack[0] = 0;
    for (size_t height = 1; height;) {
        uint32_t other = stack[--height];
        const block *head = pool_block(pool, other, dims);
        height += push_children(pool, head, &around, stack + height, dims);
        if (!work_spend(pairer->work, 1)) return false;
        if (other > own && head->count && !pair_chains(pool, own, &around, other, pairer, dims)) {
            return false;
        }
    }
    return true;
}

SPECIALISED bool pair_in_quadtree(const pool *pool, pairer *pairer, int dims)
{
    const bounds everything = {{-FLT_MAX, -FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX}};
    wide_box everywhere = widen(&everything, dims);
    uint32_t stack[QUADTREE_STACK];
    stack[0] = 0;
    for (size_t height = 1; height;) {
        uint32_t own = stack[--height];
        const block *head = pool_block(pool, own, dims);
        height += push_children(pool, head, &everywhere, stack + height, dims);
        if (head->count && !pair_node(pool, own, pairer, dims)) return false;
    }
    return true;
}

#endif
