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

typedef struct level_listing {
    listing *listing;
    const grid *grid;
    uint32_t level;
    size_t first; /* where the cells of this bucket begin */
} level_listing;

static bool count_in_cell(void *user, uint32_t handle)
{
    const level_listing *walk = user;
    listing *listing = walk->listing;
    const grid_level *level = &walk->grid->layout.levels[walk->level];
    const bounds box = pool_get(&walk->grid->pool, handle);
    float centre[3];
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = (float)grid_cell(level, box.min[axis]) / level->rate;
    }
    carom_index_cell *cell =
        add_cell(listing, centre, 1 / level->rate, CAROM_INDEX_GRID, walk->level);
    for (carom_index_cell *earlier = listing->cells + walk->first; cell && earlier <= cell;
         earlier++) {
        if (!dvec_is_zero(dvec_sub(dvec_of(earlier->box.min), dvec_of(cell->box.min)))) continue;
        earlier->bodies++;
        listing->count -= earlier != cell;
        break;
    }
    return true;
}

static bool end_bucket(void *user)
{
    level_listing *walk = user;
    walk->first = walk->listing->count;
    return true;
}

/* Cells are narrow, so those of a row are listed in runs that are about square. */
static void list_sorted_level(listing *listing, const sorted_grid *grid, uint32_t number)
{
    const sorted_level *level = &grid->layout.levels[number];
    const uint32_t run =
        (uint32_t)lesser(greater(level->row_height * level->rate[0], 1), level->width);
    for (uint32_t cell = 0; cell < level->cell_count && listing->count < listing->capacity;) {
        uint32_t row = cell / level->width;
        uint32_t column = cell % level->width;
        uint32_t cells = column + run < level->width ? run : level->width - column;
        const uint32_t *starts = sorted_starts(grid, level) + cell;
        uint32_t bodies = 0;
        for (uint32_t at = starts[0]; at < starts[cells]; at++)
            bodies += !sorted_is_vacant(grid, at);
        bounds box = {{level->origin[0] + (float)column / level->rate[0],
                       level->origin[1] + (float)row * level->row_height},
                      {level->origin[0] + (float)(column + cells) / level->rate[0],
                       level->origin[1] + (float)(row + 1) * level->row_height}};
        cell += cells;
        if (bodies == 0 || !bounds_meet(&box, &listing->region, 2)) continue;
        listing->cells[listing->count++] =
            (carom_index_cell){bounds_to_aabb(box), CAROM_INDEX_GRID, number, bodies};
    }
}

size_t carom_world_index_cells(const carom_world *world, carom_aabb3 region,
                               carom_index_cell *cells, size_t capacity)
{
    listing listing = {bounds_of(region), world->dims, cells, 0, capacity};
    const broadphase *index = &world->index;
    list_tree(&listing, &index->tree);
    for (uint32_t level = 0; level + 1 < index->grid.layout.level_count; level++) {
        level_listing walk = {&listing, &index->grid, level, listing.count};
        grid_visit_level(&index->grid, &index->grid.layout.levels[level], count_in_cell, end_bucket,
                         &walk);
    }
    for (uint32_t level = 0; level < index->sorted_movers.layout.level_count; level++) {
        list_sorted_level(&listing, &index->sorted_movers, level);
    }
    return listing.count;
}
