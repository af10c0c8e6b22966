/* The indexes' cells, for a viewer to draw. */
#include "world/world.h"

typedef struct listing {
    bounds region;
    int dims;
    carom_index_cell *cells;
    size_t count, capacity;
} listing;

static carom_index_cell *add_cell(listing *listing, const float centre[3], float side,
                                  carom_index_kind index, uint32_t level)
{
    bounds box = ball_bounds(vec_of_column(centre, listing->dims), side / 2, listing->dims);
    if (listing->count == listing->capacity ||
        !bounds_meet(&box, &listing->region, listing->dims)) {
        return NULL;
    }
    listing->cells[listing->count] = (carom_index_cell){bounds_to_aabb(box), index, level, 0};
    return &listing->cells[listing->count++];
}

static void list_node(listing *listing, const quadtree *tree, uint32_t number)
{
    const quadtree_node *nodes = quadtree_nodes(tree);
    const quadtree_node *node = &nodes[number];
    carom_index_cell *cell =
        add_cell(listing, node->centre, node->size, CAROM_INDEX_QUADTREE, node->depth);
    if (!cell) return;
    cell->bodies = node->count;
    for (uint32_t i = 0; node->children != NO_NODE && i < 1u << listing->dims; i++) {
        cell->bodies -= nodes[node->children + i].count;
        list_node(listing, tree, node->children + i);
    }
}

/* A tree chooses its extent only once it has cause to split. Until then its one node is shown as
 * the square that it would choose. */
static void list_tree(listing *listing, const quadtree *tree)
{
    if (tree->pool.count == 0) return;
    const quadtree_node *root = quadtree_nodes(tree);
    if (tree->settings.has_extent || root->children != NO_NODE) {
        list_node(listing, tree, 0);
        return;
    }
    const bounds extent = quadtree_measure_extent(tree);
    const float side = bounds_size(&extent, listing->dims);
    if (side == 0) return;
    float centre[3];
    for (int axis = 0; axis < 3; axis++) centre[axis] = bounds_centre(&extent, axis);
    carom_index_cell *cell = add_cell(listing, centre, side, CAROM_INDEX_QUADTREE, 0);
    if (cell) cell->bodies = root->count;
}

/* The cells of this bucket were all added from `first` on. */
static void count_in_cell(listing *listing, size_t first, const grid *grid, uint32_t level_number,
                          const bounds *box)
{
    const grid_level *level = &grid->levels[level_number];
    float centre[3];
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = (float)grid_cell(level, box->min[axis]) / level->rate;
    }
    carom_index_cell *cell =
        add_cell(listing, centre, 1 / level->rate, CAROM_INDEX_GRID, level_number);
    for (carom_index_cell *earlier = listing->cells + first; cell && earlier <= cell; earlier++) {
        if (!dvec_is_zero(dvec_sub(dvec_of(earlier->box.min), dvec_of(cell->box.min)))) continue;
        earlier->bodies++;
        listing->count -= earlier != cell;
        return;
    }
}

static void list_level(listing *listing, const grid *grid, uint32_t level_number)
{
    const grid_level *level = &grid->levels[level_number];
    for (uint32_t bucket = 0; bucket < level->buckets; bucket++) {
        size_t first = listing->count;
        for (uint32_t at = level->first + bucket; at != NO_BLOCK;) {
            const block *block = pool_block(&grid->pool, at, listing->dims);
            for (uint32_t lane = 0; lane < block->count; lane++) {
                bounds box = block_get(block, lane, listing->dims);
                count_in_cell(listing, first, grid, level_number, &box);
            }
            at = block->next;
        }
    }
}

size_t carom_world_index_cells(const carom_world *world, carom_aabb3 region,
                               carom_index_cell *cells, size_t capacity)
{
    listing listing = {bounds_of(region), world->dims, cells, 0, capacity};
    const broadphase *index = &world->index;
    list_tree(&listing, &index->tree);
    for (uint32_t level = 0; level + 1 < index->grid.level_count; level++) {
        list_level(&listing, &index->grid, level);
    }
    return listing.count;
}
