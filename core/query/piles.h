/* Keeps a search for pairs near linear where bodies that may not pair are piled up.
 *
 * The world's indexes are the quickest way while most of what they find may pair. So a search tries
 * them first, on a budget that grows with each candidate that the filters allow. If that runs out,
 * it starts again in a filter tree. Both ways give the same answer. */
#ifndef CAROM_QUERY_PILES_H
#define CAROM_QUERY_PILES_H

#include "index/filter_tree.h"
#include "world/world.h"

typedef struct pile_budget {
    work work;       /* for the indexes to spend */
    int64_t settled; /* what `work` had left when it was last charged to `whole` */
    work *whole;
} pile_budget;

pile_budget pile_budget_begin(const carom_world *world, work *whole);

/* Adds for candidates that may pair. False once the budget or the whole allowance is gone. */
bool pile_budget_earn(pile_budget *budget, size_t candidates);

/* Returns whether the search has to start again. */
bool pile_budget_end(pile_budget *budget);

pair_filter pair_filter_of(const carom_world *world, uint32_t slot);

/* Of the bodies in the index, by slot. */
carom_status filter_tree_of_world(scratch *scratch, const carom_world *world, filter_tree *tree);

#endif
