/* A tile map placed in the world, for one query. Cells are searched for in grid space, where each
 * is a unit cube, and tested in the world's, where each answers as it would as a body by itself. */
#ifndef CAROM_SHAPE_TILES_GRID_H
#define CAROM_SHAPE_TILES_GRID_H

#include "shape/narrow.h"
#include "shape/tiles/map.h"

/* The work of placing a cell and making one test on it. */
enum { CELL_WORK = 12 };

typedef struct tile_grid {
    const placed_shape *whole;
    const tile_map *map;
    const cell_tree *tree;
    const narrow_phase *narrow;
    work *work;
    int dims;
    bool upright; /* its axes are the world's, though they may be scaled or mirrored */
    double origin[3];
    double step[3];    /* if upright: a cell's length along each axis, negative if mirrored */
    double density[3]; /* the cells along each axis that a unit of distance can span */
    dvec edges[3];     /* of a cell, in the world */
    dvec rows[3];      /* unless upright: the inverse of `edges` */
    cell_cursor cursor;
} tile_grid;

/* In grid space. */
typedef struct grid_box {
    double low[3], high[3];
} grid_box;

/* One of the 4 or 6 faces of a cell. */
typedef struct cell_face {
    int axis;
    int side; /* -1 or 1 */
} cell_face;

static inline void dvec_to_array(dvec v, double array[3])
{
    array[0] = v.x;
    array[1] = v.y;
    array[2] = v.z;
}

/* Rounded down, and held near enough to the grid for an int. */
static inline int32_t cell_floor(double coordinate)
{
    const double far = 0x1p29;
    double held = lesser(greater(coordinate, -far), far);
    int32_t whole = (int32_t)held;
    return whole - (held < whole);
}

void tile_grid_open(tile_grid *grid, const placed_shape *whole, work *work);

/* From the world to grid space. */
static inline void tile_grid_direction(const tile_grid *grid, dvec way, double in_grid[3])
{
    if (grid->upright) {
        in_grid[0] = way.x / grid->step[0];
        in_grid[1] = way.y / grid->step[1];
        in_grid[2] = way.z / grid->step[2];
    } else {
        for (int axis = 0; axis < 3; axis++) in_grid[axis] = dvec_dot(grid->rows[axis], way);
    }
}

static inline void tile_grid_point(const tile_grid *grid, dvec point, double in_grid[3])
{
    tile_grid_direction(grid, dvec_sub(point, grid->whole->place.origin), in_grid);
}

/* Around a box of the world. */
grid_box tile_grid_box(const tile_grid *grid, dvec low, dvec high);

/* Around a bounded shape. It is tight if that is convex. */
grid_box tile_grid_box_of_shape(const tile_grid *grid, const placed_shape *placed);

/* `margin` is a distance in the world. */
static inline grid_box tile_grid_grow(const tile_grid *grid, grid_box box, double margin)
{
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] -= margin * grid->density[axis];
        box.high[axis] += margin * grid->density[axis];
    }
    return box;
}

/* At least the eps between any cell and a shape near it, whose coordinates go up to `magnitude`. */
static inline double tile_grid_eps(const tile_grid *grid, double magnitude)
{
    dvec diagonal = dvec_add(dvec_add(dvec_absolute(grid->edges[0]), dvec_absolute(grid->edges[1])),
                             dvec_absolute(grid->edges[2]));
    return (magnitude + 2 * dvec_magnitude(diagonal)) * RELATIVE_EPS;
}

static inline uint32_t tile_grid_value(tile_grid *grid, cell_index cell)
{
    return cell_tree_get(grid->tree, cell, &grid->cursor);
}

/* Of a solid cell: whether another is against that face, which is then no surface. */
static inline bool tile_grid_hides(tile_grid *grid, cell_index cell, cell_face face)
{
    cell.at[face.axis] += face.side;
    return tile_is_solid(grid->map, tile_grid_value(grid, cell));
}

/* Unit, and out of the cell. */
dvec tile_grid_normal(const tile_grid *grid, cell_face face);

/* Whether a unit normal points out through either face of that axis; if so, `face` says which. */
static inline bool tile_grid_leans(const tile_grid *grid, dvec normal, int axis, cell_face *face)
{
    double lean = dvec_dot(normal, grid->edges[axis]);
    *face = (cell_face){axis, lean > 0 ? 1 : -1};
    return fabs(lean) > dvec_magnitude(grid->edges[axis]) * RELATIVE_EPS;
}

/* If upright: where the cells numbered `index` along an axis begin. It is rounded as a box's corner
 * is, and alike for the cells on both sides. */
static inline float tile_grid_plane(const tile_grid *grid, int axis, int32_t index)
{
    return (float)(grid->origin[axis] + grid->step[axis] * index) + 0.0f;
}

/* The box of an upright block. */
carom_aabb3 tile_grid_corners(const tile_grid *grid, const cell_box *block);

/* A block of whole cells, as one box. */
void tile_grid_place_block(const tile_grid *grid, const cell_box *block, placed_shape *placed);

/* What a cell with that value holds, as a shape by itself. */
void tile_grid_place_cell(const tile_grid *grid, cell_index cell, uint32_t value,
                          placed_shape *placed);

/* ---- Walking ---- */

struct cell_walk;

/* Returns false to stop. */
typedef bool (*cell_visitor)(struct cell_walk *walk, cell_index cell, uint32_t value);

/* The first member of a struct that holds the rest of one search's state. */
typedef struct cell_walk {
    cell_visitor visit;
    double limit; /* of a path: the last time that matters. A visit may lower it */
    tile_grid grid;
    cell_cursor cursor;
    const cell_node *chunk; /* of the cell that is being visited */
} cell_walk;

static inline void cell_walk_open(cell_walk *walk, const placed_shape *whole, work *work,
                                  cell_visitor visit)
{
    walk->visit = visit;
    walk->cursor = cell_cursor_none();
    tile_grid_open(&walk->grid, whole, work);
}

/* Each visits, once, every cell that is not empty in some part of the grid. They give up once the
 * work is spent, and return false only if a visit stopped them. */
bool cell_walk_cells(cell_walk *walk, cell_box cells);
bool cell_walk_box(cell_walk *walk, const grid_box *box);

/* Where `box` passes, shifted by dir * t from t = `from` to the walk's limit; roughly in order. */
bool cell_walk_along(cell_walk *walk, const grid_box *box, const double dir[3], double from);

#endif
