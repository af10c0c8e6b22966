#include "index/party.h"

#include "index/kernels.h"

enum {
    FEWEST_MEMBERS = 3,
    CELLS_A_MEMBER = 16 /* looking into this many costs about what a search of its own would */
};

/* ---- Together ---- */

SPECIALISED void set_nearby(outing *outing, size_t at, const bounds *box, int dims)
{
    for (int axis = 0; axis < dims; axis++) {
        outing->rows[2 * axis][at] = box->min[axis];
        outing->rows[2 * axis + 1][at] = box->max[axis];
    }
}

SPECIALISED void fetch_boxes_in(outing *outing, const pool *pool, size_t begin, size_t end,
                                int dims)
{
    for (size_t at = begin; at < end; at++) {
        bounds box = pool_get_in(pool, outing->nearby[at], dims);
        set_nearby(outing, at, &box, dims);
    }
}

static void fetch_boxes(outing *outing, const pool *pool, size_t begin, size_t end)
{
    if (pool->dims == 2) {
        fetch_boxes_in(outing, pool, begin, end, 2);
    } else {
        fetch_boxes_in(outing, pool, begin, end, 3);
    }
}

static bool take_nearby(void *user, uint32_t *handles, size_t count)
{
    outing *outing = user;
    const pairer *pairer = outing->pairer;
    if (pairer->screen)
        count = pairer->screen(pairer->user, outing->members, outing->count, handles, count);
    if (outing->nearby_count + count > PARTY_NEARBY) return false;
    uint32_t *nearby = outing->nearby + outing->nearby_count;
    for (size_t i = 0; i < count; i++) nearby[i] = handles[i] & ~FOUND_SURELY;
    outing->nearby_count += (uint32_t)count;
    return true;
}

static bool search_grid(const venue *venue, finder *finder)
{
    const grid *grid = venue->grid;
    return grid->kernels->grid_find(grid, venue->first_level, venue->end_level, finder) &&
           finder_flush(finder);
}

static bool search_tree(const venue *venue, finder *finder)
{
    return quadtree_find(venue->tree, finder) && finder_flush(finder);
}

static double cells_under(const venue *venue, const bounds *region)
{
    double cells = 0;
    for (uint32_t number = venue->first_level; number < venue->end_level; number++) {
        const grid_level *level = &venue->grid->levels[number];
        double spanned = 1;
        for (int axis = 0; axis < venue->grid->pool.dims; axis++) {
            spanned *= ((double)region->max[axis] - region->min[axis]) * level->rate + 1;
        }
        cells += lesser(spanned, level->buckets);
    }
    return cells;
}

/* False if the region is too crowded for one search to pay. */
static bool look_around(outing *outing, const venue *venue, const bounds *region)
{
    finder finder;
    finder_init(&finder, take_nearby, outing, outing->pairer->work);
    finder.region = *region;
    outing->nearby_count = 0;
    if (venue->grid && !search_grid(venue, &finder)) return false;
    size_t in_grid = outing->nearby_count;
    if (venue->tree && !search_tree(venue, &finder)) return false;

    if (venue->grid) fetch_boxes(outing, &venue->grid->pool, 0, in_grid);
    if (venue->tree) fetch_boxes(outing, &venue->tree->pool, in_grid, outing->nearby_count);
    const bounds nothing = bounds_empty();
    for (size_t at = outing->nearby_count; at % LANES; at++) {
        outing->nearby[at] = 0;
        set_nearby(outing, at, &nothing, 3);
    }
    return true;
}

/* ---- One by one ---- */

typedef struct loner {
    pairer *pairer;
    uint32_t handle;
} loner;

static bool pair_with_found(void *user, uint32_t *handles, size_t count)
{
    const loner *loner = user;
    pairer *pairer = loner->pairer;
    for (size_t i = 0; i < count; i++) {
        pairer->pairs[pairer->count++] = (handle_pair){loner->handle, handles[i] & ~FOUND_SURELY};
        if (pairer->count >= SEARCH_BATCH && !pairer_flush(pairer)) return false;
    }
    return true;
}

static bool pair_alone(const party *party, uint32_t number)
{
    if (party->go_alone) return party->go_alone(party->pairer->user, party->members[number]);
    const venue *venue = &party->venue;
    loner loner = {party->pairer, party->members[number]};
    finder finder;
    finder_init(&finder, pair_with_found, &loner, party->pairer->work);
    finder.region = party->boxes[number];
    return (!venue->grid || search_grid(venue, &finder)) &&
           (!venue->tree || search_tree(venue, &finder));
}

/* ---- Setting out ---- */

/* Brings those in the lower half of `around` to the front, and returns where the others begin. */
static uint32_t halve(party *party, uint32_t begin, uint32_t end, const bounds *around)
{
    int axis = 0;
    while (axis < 2 && around->max[axis] - around->min[axis] < bounds_size(around, 3)) axis++;
    for (uint32_t at = begin; at < end; at++) {
        bounds box = party->boxes[at];
        uint32_t member = party->members[at];
        if (bounds_centre(&box, axis) >= bounds_centre(around, axis)) continue;
        party->boxes[at] = party->boxes[begin];
        party->members[at] = party->members[begin];
        party->boxes[begin] = box;
        party->members[begin++] = member;
    }
    return begin;
}

static bool send_out(party *party, outing *outing, uint32_t begin, uint32_t end)
{
    const venue *venue = &party->venue;
    if (end - begin >= FEWEST_MEMBERS) {
        bounds around = party->boxes[begin];
        for (uint32_t at = begin + 1; at < end; at++) bounds_grow(&around, &party->boxes[at], 3);
        outing->members = party->members + begin;
        outing->boxes = party->boxes + begin;
        outing->count = end - begin;
        bool is_close =
            !venue->grid || cells_under(venue, &around) <= outing->count * CELLS_A_MEMBER;
        if (is_close && look_around(outing, venue, &around)) {
            return (venue->grid ? venue->grid->kernels : venue->tree->kernels)
                ->outing_pairs(outing);
        }
        /* In a crowd on the grid a search costs mostly for what it finds, and company saves little.
         */
        uint32_t middle = is_close && !venue->tree ? begin : halve(party, begin, end, &around);
        if (begin < middle && middle < end) {
            return send_out(party, outing, begin, middle) && send_out(party, outing, middle, end);
        }
    }
    for (uint32_t at = begin; at < end; at++) {
        if (!pair_alone(party, at)) return false;
    }
    return true;
}

bool party_set_out(party *party)
{
    uint32_t count = party->count;
    party->count = 0;
    outing outing;
    outing.pairer = party->pairer;
    return send_out(party, &outing, 0, count);
}

/* ---- Whole indexes ---- */

SPECIALISED bool join_chain_in(party *party, const pool *pool, uint32_t number, int dims)
{
    while (number != NO_BLOCK) {
        const block *block = pool_block(pool, number, dims);
        if (block->next != NO_BLOCK) block_prefetch(pool_block(pool, block->next, dims), dims);
        for (uint32_t lane = 0; lane < block->count; lane++) {
            if (!party_join(party, block->handles[lane], block_get(block, lane, dims)))
                return false;
        }
        number = block->next;
    }
    return party_end_cell(party);
}

static bool join_chain(party *party, const pool *pool, uint32_t number)
{
    return pool->dims == 2 ? join_chain_in(party, pool, number, 2)
                           : join_chain_in(party, pool, number, 3);
}

bool pair_levels_at(const grid *grid, uint32_t first, uint32_t end, venue venue, pairer *pairer)
{
    party party;
    party_init(&party, venue, pairer);
    for (const grid_level *level = grid->levels + first; level < grid->levels + end; level++) {
        for (uint32_t bucket = 0; level->count && bucket < level->buckets; bucket++) {
            if (!join_chain(&party, &grid->pool, level->first + bucket)) return false;
        }
        if (!party_set_out(&party)) return false;
    }
    return true;
}

/* Depth first, so that each party searches near the last one, in memory that is still at hand. */
static bool join_subtree(party *party, const quadtree *tree, uint32_t number)
{
    const quadtree_node *node = &quadtree_nodes(tree)[number];
    if (!join_chain(party, &tree->pool, node->head)) return false;
    if (node->children == NO_NODE) return true;
    const int dims = tree->pool.dims;
    for (uint32_t child = node->children; child < node->children + (1u << dims); child++) {
        block_prefetch(pool_block(&tree->pool, quadtree_nodes(tree)[child].head, dims), dims);
    }
    if (!party_set_out(party)) return false;
    for (uint32_t child = 0; child < 1u << dims; child++) {
        if (!join_subtree(party, tree, node->children + child)) return false;
    }
    return party_set_out(party);
}

bool pair_tree_at(const quadtree *tree, venue venue, pairer *pairer)
{
    party party;
    party_init(&party, venue, pairer);
    return tree->pool.count == 0 || (join_subtree(&party, tree, 0) && party_set_out(&party));
}
