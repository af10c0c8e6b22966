/* Pairing many boxes with those of an index.
 *
 * A search for a small box costs far more to set up than to run. So boxes that lie together form a
 * packet: one search finds all that is near any of them, and each is then tested against those few,
 * a vector at a time. */
#ifndef CAROM_INDEX_PACKET_H
#define CAROM_INDEX_PACKET_H

#include "index/kernels.h"

/* Where a packet looks: on some levels of a grid, in a quadtree, or both. */
typedef struct target_index {
    const grid *grid; /* or NULL */
    uint32_t first_level, end_level;
    const quadtree *tree; /* or NULL */
} target_index;

typedef struct packet {
    target_index target;
    pairer *pairer; /* gets each member as `a` */

    /* NULL, or what to do for a member that has no others near it, in place of a search for its
     * box. It gets the pairer's `user`, and returns false to stop. */
    bool (*search_alone)(void *user, uint32_t member);

    uint32_t count;
    uint32_t members[PACKET_MEMBERS];
    bounds boxes[PACKET_MEMBERS];
} packet;

static inline void packet_init(packet *packet, target_index target, pairer *pairer)
{
    packet->target = target;
    packet->pairer = pairer;
    packet->search_alone = NULL;
    packet->count = 0;
}

/* These return false if stopped. What is left in the pairer's batch is the caller's to flush. */

/* Pairs the members with what they meet, and leaves the packet empty. */
bool packet_flush(packet *packet);

SPECIALISED bool packet_add(packet *packet, uint32_t handle, bounds box)
{
    /* A float at a time, as `box` was made: a wider copy would have to wait for those stores. */
    for (int axis = 0; axis < 3; axis++) {
        packet->boxes[packet->count].min[axis] = box.min[axis];
        packet->boxes[packet->count].max[axis] = box.max[axis];
    }
    packet->members[packet->count++] = handle;
    return packet->count < PACKET_MEMBERS || packet_flush(packet);
}

/* Call after the boxes of each cell. Only a small packet waits for those of the next. */
static inline bool packet_end_cell(packet *packet)
{
    return packet->count < PACKET_MEMBERS / 3 || packet_flush(packet);
}

/* Pair each box of a grid's levels, a quadtree or a sorted grid with what it meets in the target
 * index. */
bool pair_levels_at(const grid *grid, uint32_t first, uint32_t end, target_index target,
                    pairer *pairer);
bool pair_tree_at(const quadtree *tree, target_index target, pairer *pairer);
bool pair_sorted_at(const sorted_grid *sorted, target_index target, pairer *pairer);

/* A search of a sorted grid is so cheap that each box of the pool makes its own. */
bool pair_pool_at_sorted(const pool *pool, const sorted_grid *sorted, pairer *pairer);

/* Pairs the boxes of a grid with each other. */
bool grid_pairs(const grid *grid, pairer *pairer);

#endif
