/* Finding the cells in a box, or along a box's path. */
#include "shape/tiles/grid.h"

static bool visit_chunk(void *user, const cell_node *chunk, const cell_box *box)
{
    cell_walk *walk = user;
    work *work = walk->grid.work;
    walk->chunk = chunk;
    const int32_t first = box->low.at[0];
    const int32_t last = box->high.at[0];
    for (int32_t z = box->low.at[2]; z <= box->high.at[2]; z++) {
        for (int32_t y = box->low.at[1]; y <= box->high.at[1]; y++) {
            if (!work_spend(work, 1 + (uint64_t)(last - first) / 4)) return true;
            uint32_t offset = chunk_offset(walk->grid.tree, (cell_index){{first, y, z}});
            for (int32_t x = first; x <= last; x++) {
                uint32_t value = chunk_value(chunk, offset++);
                if (value && !walk->visit(walk, (cell_index){{x, y, z}}, value)) return false;
            }
        }
    }
    return true;
}

/* For cells that are all in the grid. Most such boxes lie in one chunk. */
static bool visit_cells(cell_walk *walk, const cell_box *cells)
{
    cell_cursor *cursor = &walk->cursor;
    if (!cell_box_holds(&cursor->box, cells->low)) {
        cell_tree_seek(walk->grid.tree, cells->low, cursor);
    }
    if (cell_box_holds(&cursor->box, cells->high)) {
        return !cursor->chunk || visit_chunk(walk, cursor->chunk, cells);
    }
    return cell_tree_each_chunk(walk->grid.tree, cells, walk->grid.work, visit_chunk, walk);
}

bool cell_walk_cells(cell_walk *walk, cell_box cells)
{
    const cell_box all = cell_tree_box(walk->grid.tree);
    return !cell_box_clip(&cells, &all) || visit_cells(walk, &cells);
}

bool cell_walk_box(cell_walk *walk, const grid_box *box)
{
    cell_box cells;
    for (int axis = 0; axis < 3; axis++) {
        cells.low.at[axis] = cell_floor(box->low[axis]);
        cells.high.at[axis] = cell_floor(box->high[axis]);
    }
    return cell_walk_cells(walk, cells);
}

/* ---- Paths ---- */

/* Narrows the times to those at which the shifted box meets the grid. False if none are left. */
static bool clip_to_grid(const tile_grid *grid, const grid_box *box, const double dir[3],
                         double *from, double *until)
{
    for (int axis = 0; axis < grid->dims; axis++) {
        double to_start = -box->high[axis];
        double to_end = grid->tree->size[axis] - box->low[axis];
        if (dir[axis] == 0) {
            if (to_start > 0 || to_end < 0) return false;
            continue;
        }
        double first = to_start / dir[axis];
        double second = to_end / dir[axis];
        *from = greater(*from, lesser(first, second));
        *until = lesser(*until, greater(first, second));
    }
    return *from <= *until;
}

/* A path is walked layer by layer, across the axis along which it goes fastest. */
typedef struct path {
    const grid_box *box;
    const double *dir;
    int axis, heading;
    double pace; /* the time that it takes to go one cell along that axis, with its sign */
    double from, until;
} path;

/* When the box first meets a layer, and when it has left it. */
static double time_into(const path *path, int32_t layer)
{
    return path->heading > 0 ? (layer - path->box->high[path->axis]) * path->pace
                             : (layer + 1 - path->box->low[path->axis]) * path->pace;
}

static double time_out_of(const path *path, int32_t layer)
{
    return path->heading > 0 ? (layer + 1 - path->box->low[path->axis]) * path->pace
                             : (layer - path->box->high[path->axis]) * path->pace;
}

/* The hindmost layer that the box meets at that time. */
static int32_t layer_at(const path *path, double t)
{
    const double *back = path->heading > 0 ? path->box->low : path->box->high;
    return cell_floor(back[path->axis] + path->dir[path->axis] * t);
}

static cell_box cells_in_layer(const path *path, int32_t layer, double from, double until)
{
    cell_box cells;
    for (int axis = 0; axis < 3; axis++) {
        double first = path->dir[axis] * from;
        double last = path->dir[axis] * until;
        cells.low.at[axis] = cell_floor(path->box->low[axis] + lesser(first, last));
        cells.high.at[axis] = cell_floor(path->box->high[axis] + greater(first, last));
    }
    cells.low.at[path->axis] = layer;
    cells.high.at[path->axis] = layer;
    return cells;
}

/* From a layer that lay wholly in a stretch of zeros, to the first that may not. */
static int32_t layer_past(const path *path, const cell_tree *tree, const cell_box *zeros,
                          int32_t layer)
{
    double leaving = path->until;
    for (int axis = 0; axis < 3; axis++) {
        double speed = path->dir[axis];
        if (axis == path->axis) continue;
        if (speed > 0 && zeros->high.at[axis] + 1 < tree->size[axis]) {
            leaving = lesser(leaving, (zeros->high.at[axis] + 1 - path->box->high[axis]) / speed);
        } else if (speed < 0 && zeros->low.at[axis] > 0) {
            leaving = lesser(leaving, (zeros->low.at[axis] - path->box->low[axis]) / speed);
        }
    }
    int heading = path->heading;
    int32_t beyond = (heading > 0 ? zeros->high : zeros->low).at[path->axis] + heading;
    int32_t next = layer_at(path, leaving) - heading;
    if ((next - beyond) * heading > 0) next = beyond;
    return (next - layer) * heading > 0 ? next : layer + heading;
}

bool cell_walk_along(cell_walk *walk, const grid_box *box, const double dir[3], double from)
{
    const tile_grid *grid = &walk->grid;
    path path = {.box = box, .dir = dir, .from = from, .until = walk->limit};
    for (int axis = 1; axis < grid->dims; axis++) {
        if (fabs(dir[axis]) > fabs(dir[path.axis])) path.axis = axis;
    }
    if (dir[path.axis] == 0) return cell_walk_box(walk, box);
    if (!clip_to_grid(grid, box, dir, &path.from, &path.until)) return true;
    path.heading = dir[path.axis] > 0 ? 1 : -1;
    path.pace = 1 / dir[path.axis];

    const cell_box all = cell_tree_box(grid->tree);
    const int32_t last = all.high.at[path.axis];
    int32_t layer = layer_at(&path, path.from);
    layer = layer < 0 ? 0 : layer > last ? last : layer;
    while (layer >= 0 && layer <= last && work_spend(grid->work, 4)) {
        double until = lesser(path.until, walk->limit);
        double into = greater(time_into(&path, layer), path.from);
        if (into > until) break;
        cell_box cells =
            cells_in_layer(&path, layer, into, lesser(time_out_of(&path, layer), until));
        bool meets_grid = cell_box_clip(&cells, &all);
        if (meets_grid && !visit_cells(walk, &cells)) return false;
        bool among_zeros =
            meets_grid && !walk->cursor.chunk && cell_box_holds(&walk->cursor.box, cells.high);
        layer = among_zeros ? layer_past(&path, grid->tree, &walk->cursor.box, layer)
                            : layer + path.heading;
    }
    return true;
}
