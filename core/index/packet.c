#include "index/packet.h"

enum {
    FEWEST_MEMBERS = 3,
    CELLS_A_MEMBER = 16 /* looking into this many costs about what a search of its own would */
};

/* ---- Together ---- */

SPECIALISED void set_nearby(candidate_batch *candidates, size_t at, const bounds *box, int dims)
{
    for (int axis = 0; axis < dims; axis++) {
        candidates->rows[2 * axis][at] = box->min[axis];
        candidates->rows[2 * axis + 1][at] = box->max[axis];
    }
}

SPECIALISED void fetch_boxes_in(candidate_batch *candidates, const pool *pool, size_t begin,
                                size_t end, int dims)
{
    for (size_t at = begin; at < end; at++) {
        bounds box = pool_get_in(pool, candidates->nearby[at], dims);
        set_nearby(candidates, at, &box, dims);
    }
}

static void fetch_boxes(candidate_batch *candidates, const pool *pool, size_t begin, size_t end)
{
    if (pool->dims == 2) {
        fetch_boxes_in(candidates, pool, begin, end, 2);
    } else {
        fetch_boxes_in(candidates, pool, begin, end, 3);
    }
}

static bool take_nearby(void *user, uint32_t *handles, size_t count)
{
    candidate_batch *candidates = user;
    const pairer *pairer = candidates->pairer;
    if (pairer->screen)
        count =
            pairer->screen(pairer->user, candidates->members, candidates->count, handles, count);
    if (candidates->nearby_count + count > PACKET_NEARBY) return false;
    uint32_t *nearby = candidates->nearby + candidates->nearby_count;
    for (size_t i = 0; i < count; i++) nearby[i] = handles[i] & ~FOUND_SURELY;
    candidates->nearby_count += (uint32_t)count;
    return true;
}

static bool search_grid(const target_index *target, finder *finder)
{
    const grid *grid = target->grid;
    return grid->kernels->grid_find(grid, target->first_level, target->end_level, finder) &&
           finder_flush(finder);
}

static bool search_tree(const target_index *target, finder *finder)
{
    return quadtree_find(target->tree, finder) && finder_flush(finder);
}

static double cells_under(const target_index *target, const bounds *region)
{
    double cells = 0;
    for (uint32_t number = target->first_level; number < target->end_level; number++) {
        const grid_level *level = &target->grid->layout.levels[number];
        double spanned = 1;
        for (int axis = 0; axis < target->grid->pool.dims; axis++) {
            spanned *= ((double)region->max[axis] - region->min[axis]) * level->rate + 1;
        }
        cells += lesser(spanned, level->buckets);
    }
    return cells;
}

/* False if the region is too crowded for one search to pay. */
static bool gather_candidates(candidate_batch *candidates, const target_index *target,
                              const bounds *region)
{
    finder finder;
    finder_init(&finder, take_nearby, candidates, candidates->pairer->work);
    finder.region = *region;
    candidates->nearby_count = 0;
    if (target->grid && !search_grid(target, &finder)) return false;
    size_t in_grid = candidates->nearby_count;
    if (target->tree && !search_tree(target, &finder)) return false;

    if (target->grid) fetch_boxes(candidates, &target->grid->pool, 0, in_grid);
    if (target->tree)
        fetch_boxes(candidates, &target->tree->pool, in_grid, candidates->nearby_count);
    const bounds nothing = bounds_empty();
    for (size_t at = candidates->nearby_count; at % LANES; at++) {
        candidates->nearby[at] = 0;
        set_nearby(candidates, at, &nothing, 3);
    }
    return true;
}

/* ---- One by one ---- */

typedef struct single_search {
    pairer *pairer;
    uint32_t handle;
} single_search;

static bool pair_with_found(void *user, uint32_t *handles, size_t count)
{
    const single_search *search = user;
    pairer *pairer = search->pairer;
    for (size_t i = 0; i < count; i++) {
        pairer->pairs[pairer->count++] = (handle_pair){search->handle, handles[i] & ~FOUND_SURELY};
        if (pairer->count >= SEARCH_BATCH && !pairer_flush(pairer)) return false;
    }
    return true;
}

static bool pair_alone(const packet *packet, uint32_t number)
{
    if (packet->search_alone)
        return packet->search_alone(packet->pairer->user, packet->members[number]);
    const target_index *target = &packet->target;
    single_search search = {packet->pairer, packet->members[number]};
    finder finder;
    finder_init(&finder, pair_with_found, &search, packet->pairer->work);
    finder.region = packet->boxes[number];
    return (!target->grid || search_grid(target, &finder)) &&
           (!target->tree || search_tree(target, &finder));
}

/* ---- Splitting a packet until its members lie close ---- */

/* Brings those in the lower half of `around` to the front, and returns where the others begin. */
static uint32_t halve(packet *packet, uint32_t begin, uint32_t end, const bounds *around)
{
    int axis = 0;
    while (axis < 2 && around->max[axis] - around->min[axis] < bounds_size(around, 3)) axis++;
    for (uint32_t at = begin; at < end; at++) {
        bounds box = packet->boxes[at];
        uint32_t member = packet->members[at];
        if (bounds_centre(&box, axis) >= bounds_centre(around, axis)) continue;
        packet->boxes[at] = packet->boxes[begin];
        packet->members[at] = packet->members[begin];
        packet->boxes[begin] = box;
        packet->members[begin++] = member;
    }
    return begin;
}

static bool pair_members(packet *packet, candidate_batch *candidates, uint32_t begin, uint32_t end)
{
    const target_index *target = &packet->target;
    if (end - begin >= FEWEST_MEMBERS) {
        bounds around = packet->boxes[begin];
        for (uint32_t at = begin + 1; at < end; at++) bounds_grow(&around, &packet->boxes[at], 3);
        candidates->members = packet->members + begin;
        candidates->boxes = packet->boxes + begin;
        candidates->count = end - begin;
        bool is_close =
            !target->grid || cells_under(target, &around) <= candidates->count * CELLS_A_MEMBER;
        if (is_close && gather_candidates(candidates, target, &around)) {
            return (target->grid ? target->grid->kernels : target->tree->kernels)
                ->candidate_pairs(candidates);
        }
        /* In a crowd on the grid a search costs mostly for what it finds, so a packet saves little.
         */
        uint32_t middle = is_close && !target->tree ? begin : halve(packet, begin, end, &around);
        if (begin < middle && middle < end) {
            return pair_members(packet, candidates, begin, middle) &&
                   pair_members(packet, candidates, middle, end);
        }
    }
    for (uint32_t at = begin; at < end; at++) {
        if (!pair_alone(packet, at)) return false;
    }
    return true;
}

bool packet_flush(packet *packet)
{
    uint32_t count = packet->count;
    packet->count = 0;
    candidate_batch candidates;
    candidates.pairer = packet->pairer;
    return pair_members(packet, &candidates, 0, count);
}

/* ---- Whole indexes ---- */

SPECIALISED bool add_chain_in(packet *packet, const pool *pool, uint32_t number, int dims)
{
    while (number != NO_BLOCK) {
        const block *block = pool_block(pool, number, dims);
        if (block->next != NO_BLOCK) block_prefetch(pool_block(pool, block->next, dims), dims);
        for (uint32_t lane = 0; lane < block->count; lane++) {
            if (!packet_add(packet, block->handles[lane], block_get(block, lane, dims)))
                return false;
        }
        number = block->next;
    }
    return packet_end_cell(packet);
}

static bool add_chain(packet *packet, const pool *pool, uint32_t number)
{
    return pool->dims == 2 ? add_chain_in(packet, pool, number, 2)
                           : add_chain_in(packet, pool, number, 3);
}

bool pair_levels_at(const grid *grid, uint32_t first, uint32_t end, target_index target,
                    pairer *pairer)
{
    packet packet;
    packet_init(&packet, target, pairer);
    for (const grid_level *level = grid->layout.levels + first; level < grid->layout.levels + end;
         level++) {
        for (uint32_t bucket = 0; level->count && bucket < level->buckets; bucket++) {
            if (!add_chain(&packet, &grid->pool, level->first + bucket)) return false;
        }
        if (!packet_flush(&packet)) return false;
    }
    return true;
}

/* Depth first, so that each packet searches near the last one, in memory that is still at hand. */
static bool add_subtree(packet *packet, const quadtree *tree, uint32_t number)
{
    const quadtree_node *node = &quadtree_nodes(tree)[number];
    if (!add_chain(packet, &tree->pool, node->head)) return false;
    if (node->children == NO_NODE) return true;
    const int dims = tree->pool.dims;
    for (uint32_t child = node->children; child < node->children + (1u << dims); child++) {
        block_prefetch(pool_block(&tree->pool, quadtree_nodes(tree)[child].head, dims), dims);
    }
    if (!packet_flush(packet)) return false;
    for (uint32_t child = 0; child < 1u << dims; child++) {
        if (!add_subtree(packet, tree, node->children + child)) return false;
    }
    return packet_flush(packet);
}

bool pair_tree_at(const quadtree *tree, target_index target, pairer *pairer)
{
    packet packet;
    packet_init(&packet, target, pairer);
    return tree->pool.count == 0 || (add_subtree(&packet, tree, 0) && packet_flush(&packet));
}

bool pair_sorted_at(const sorted_grid *sorted, target_index target, pairer *pairer)
{
    packet packet;
    packet_init(&packet, target, pairer);
    uint32_t end = sorted->layout.levels[sorted->layout.level_count - 1].end;
    for (uint32_t at = 0; at < end; at++) {
        if (sorted_is_vacant(sorted, at)) continue;
        uint32_t handle = sorted->columns.handles[at] % MAX_HANDLES;
        if (!packet_add(&packet, handle, sorted_bounds_at(sorted, at))) return false;
        if (!packet_end_cell(&packet)) return false;
    }
    return packet_flush(&packet);
}

bool pair_pool_at_sorted(const pool *pool, const sorted_grid *sorted, pairer *pairer)
{
    single_search search = {.pairer = pairer};
    finder finder;
    finder_init(&finder, pair_with_found, &search, pairer->work);
    for (uint32_t number = 0; number < pool->used; number++) {
        const block *block = pool_block(pool, number, 2);
        for (uint32_t lane = 0; lane < block->count; lane++) {
            search.handle = block->handles[lane];
            finder.region = block_get(block, lane, 2);
            if (!sorted_grid_find(sorted, &finder) || !finder_flush(&finder)) return false;
        }
    }
    return true;
}

/* The boxes of the emptier level look for their partners on the other. */
static bool pair_levels(const grid *grid, uint32_t a, uint32_t b, pairer *pairer)
{
    bool a_asks = grid->layout.levels[a].count < grid->layout.levels[b].count;
    uint32_t asking = a_asks ? a : b;
    uint32_t asked = a_asks ? b : a;
    return pair_levels_at(grid, asking, asking + 1, (target_index){grid, asked, asked + 1, NULL},
                          pairer);
}

bool grid_pairs(const grid *grid, pairer *pairer)
{
    for (uint32_t a = 0; a < grid->layout.level_count; a++) {
        if (grid->layout.levels[a].count == 0) continue;
        if (!grid->kernels->grid_pairs(grid, &grid->layout.levels[a], pairer)) return false;
        for (uint32_t b = a + 1; b < grid->layout.level_count; b++) {
            if (!pair_levels(grid, a, b, pairer)) return false;
        }
    }
    return true;
}
