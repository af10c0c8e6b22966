/* The nearest point of a tile map: down its tree, the nearest node first. */
#include "shape/tiles/narrow.h"

typedef struct nearest_search {
    tile_grid grid;
    dvec point;
    double at[3];      /* the point in grid space */
    double spacing[3]; /* between the faces of a cell */
    bool is_sheared;
    double squared; /* the distance so far */
    cell_index cell;
    uint32_t value;
} nearest_search;

static double squared_gap(const nearest_search *search, int axis, int32_t low, int32_t high)
{
    double cells = greater(greater(low - search->at[axis], search->at[axis] - (high + 1)), 0);
    return cells * search->spacing[axis] * cells * search->spacing[axis];
}

/* From the squared gaps along two axes. It is exact, but under a shear only a lower bound. */
static double combine(const nearest_search *search, double first, double second)
{
    return search->is_sheared ? greater(first, second) : first + second;
}

static double squared_distance(const nearest_search *search, const cell_box *box)
{
    double squared = 0;
    for (int axis = 0; axis < search->grid.dims; axis++) {
        squared = combine(search, squared,
                          squared_gap(search, axis, box->low.at[axis], box->high.at[axis]));
    }
    return squared;
}

static dvec closest_in_cell(const nearest_search *search, cell_index cell, uint32_t value)
{
    placed_shape placed;
    tile_grid_place_cell(&search->grid, cell, value, &placed);
    return search->grid.narrow->closest(&placed, search->point, search->grid.work).point;
}

static void search_row(nearest_search *search, const cell_node *chunk, cell_index cell,
                       int32_t last, double aside)
{
    uint32_t offset = chunk_offset(search->grid.tree, cell);
    for (; cell.at[0] <= last; cell.at[0]++) {
        uint32_t value = chunk_value(chunk, offset++);
        if (!value) continue;
        double squared = combine(search, aside, squared_gap(search, 0, cell.at[0], cell.at[0]));
        if (squared >= search->squared) continue;
        if (search->is_sheared || tile_shape(search->grid.map, value)) {
            dvec way = dvec_sub(closest_in_cell(search, cell, value), search->point);
            squared = dvec_dot(way, way);
            if (squared >= search->squared) continue;
        }
        search->squared = squared;
        search->cell = cell;
        search->value = value;
    }
}

static void search_chunk(nearest_search *search, const cell_node *chunk, const cell_box *box)
{
    work_spend(search->grid.work, CHUNK_CELLS / 2);
    for (int32_t z = box->low.at[2]; z <= box->high.at[2]; z++) {
        double across = search->grid.dims == 3 ? squared_gap(search, 2, z, z) : 0;
        for (int32_t y = box->low.at[1]; y <= box->high.at[1]; y++) {
            double aside = combine(search, across, squared_gap(search, 1, y, y));
            if (aside >= search->squared) continue;
            search_row(search, chunk, (cell_index){{box->low.at[0], y, z}}, box->high.at[0], aside);
        }
    }
}

static void search_branch(nearest_search *search, const cell_branch *branch, int height,
                          cell_index low)
{
    const cell_tree *tree = search->grid.tree;
    double distances[BRANCH_CHILDREN];
    for (uint32_t i = 0; i < BRANCH_CHILDREN; i++) {
        distances[i] = INFINITY;
        if (!branch->children[i]) continue;
        cell_box box = cell_tree_child_box(tree, height, low, i);
        distances[i] = squared_distance(search, &box);
    }
    while (work_spend(search->grid.work, 2 * BRANCH_CHILDREN)) {
        uint32_t next = 0;
        for (uint32_t i = 1; i < BRANCH_CHILDREN; i++)
            next = distances[i] < distances[next] ? i : next;
        if (!(distances[next] < search->squared)) return;
        distances[next] = INFINITY;
        cell_box box = cell_tree_child_box(tree, height, low, next);
        if (height == 1) {
            search_chunk(search, branch->children[next], &box);
        } else {
            search_branch(search, (const cell_branch *)branch->children[next], height - 1, box.low);
        }
    }
}

narrow_closest tiles_closest(const placed_shape *whole, dvec point, work *work)
{
    nearest_search search;
    tile_grid *grid = &search.grid;
    tile_grid_open(grid, whole, work);
    tile_grid_point(grid, point, search.at);
    for (int axis = 0; axis < grid->dims; axis++) search.spacing[axis] = 1 / grid->density[axis];
    search.is_sheared = fabs(dvec_dot(grid->edges[0], grid->edges[1])) >
                        search.spacing[0] * search.spacing[1] * RELATIVE_EPS / 4;
    search.point = point;
    search.squared = INFINITY;
    search.value = 0;

    const cell_tree *tree = grid->tree;
    const cell_box all = cell_tree_box(tree);
    if (tree->root && tree->height == 0) search_chunk(&search, tree->root, &all);
    if (tree->root && tree->height > 0) {
        search_branch(&search, (const cell_branch *)tree->root, tree->height, all.low);
    }
    if (!search.value) return narrow_closest_of_nothing();
    return (narrow_closest){closest_in_cell(&search, search.cell, search.value),
                            cell_number(tree, search.cell)};
}
