/* Pairing many boxes with those of an index.
 *
 * A search for a small box costs far more to set up than to run. So boxes that lie together form a
 * party: one search finds all that is near any of them, and each is then held against those few,
 * a vector at a time. */
#ifndef CAROM_INDEX_PARTY_H
#define CAROM_INDEX_PARTY_H

#include "index/broadphase.h"

enum { PARTY_MEMBERS = 40, PARTY_NEARBY = 384 };

/* Where a party looks: on some levels of a grid, in a quadtree, or both. */
typedef struct venue {
    const grid *grid; /* or NULL */
    uint32_t first_level, end_level;
    const quadtree *tree; /* or NULL */
} venue;

static inline venue venue_of(const broadphase *index)
{
    return (venue){&index->grid, 0, index->grid.level_count, &index->tree};
}

typedef struct party {
    venue venue;
    pairer *pairer; /* gets each member as `a` */

    /* NULL, or what to do for a member that is left with no company, in place of a search for its
     * box. It gets the pairer's `user`, and returns false to stop. */
    bool (*go_alone)(void *user, uint32_t member);

    uint32_t count;
    uint32_t members[PARTY_MEMBERS];
    bounds boxes[PARTY_MEMBERS];
} party;

static inline void party_init(party *party, venue venue, pairer *pairer)
{
    party->venue = venue;
    party->pairer = pairer;
    party->go_alone = NULL;
    party->count = 0;
}

/* These return false if stopped. What is left in the pairer's batch is the caller's to flush. */

/* Pairs the members with what they meet, and leaves the party empty. */
bool party_set_out(party *party);

SPECIALISED bool party_join(party *party, uint32_t handle, bounds box)
{
    /* A float at a time, as `box` was made: a wider copy would have to wait for those stores. */
    for (int axis = 0; axis < 3; axis++) {
        party->boxes[party->count].min[axis] = box.min[axis];
        party->boxes[party->count].max[axis] = box.max[axis];
    }
    party->members[party->count++] = handle;
    return party->count < PARTY_MEMBERS || party_set_out(party);
}

/* Call after the boxes of each cell. Only a small party waits for those of the next. */
static inline bool party_end_cell(party *party)
{
    return party->count < PARTY_MEMBERS / 3 || party_set_out(party);
}

/* Pair each box of a grid's levels, or of a quadtree, with what it meets at the venue. */
bool pair_levels_at(const grid *grid, uint32_t first, uint32_t end, venue venue, pairer *pairer);
bool pair_tree_at(const quadtree *tree, venue venue, pairer *pairer);

/* Some members of a party, and the boxes near them in rows as a block has them. */
typedef struct outing {
    pairer *pairer;
    const uint32_t *members;
    const bounds *boxes;
    uint32_t count;

    uint32_t nearby_count;
    _Alignas(64) uint32_t nearby[PARTY_NEARBY];
    _Alignas(64) float rows[6][PARTY_NEARBY];
} outing;

#endif
