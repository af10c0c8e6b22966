#include "query/ink.h"

#include "shape/narrow2_parts.h"
#include "shape/outline_parts.h"
#include "shape/tiles/grid.h"

static dbox2 box_between(dvec2 a, dvec2 b)
{
    return dbox2_with((dbox2){a, a}, b);
}

/* Whether its outline is one path. */
static bool is_round(const carom_shape *shape)
{
    return shape->type == CAROM_SHAPE_BALL || shape->type == CAROM_SHAPE_CAPSULE ||
           shape->type == CAROM_SHAPE_SEGMENT;
}

static ink_path path_of_round(const carom_shape *shape)
{
    return (ink_path){{shape->a.x, shape->a.y}, {shape->b.x, shape->b.y}, shape->radius};
}

static dbox2 box_of_half(carom_vec3 half)
{
    return dbox2_around((dvec2){0, 0}, (dvec2){half.x, half.y});
}

static dbox2 local_box(const pick_target *target, const carom_shape *shape)
{
    const outline *outline = outline_of(&target->placed);
    if (outline) return dbox2_of(outline->boxes[1]);
    if (target->placed.upright) {
        dbox2 corners = dbox2_drop(&target->placed.box);
        return box_between(place_to_local(&target->place, corners.min),
                           place_to_local(&target->place, corners.max));
    }
    if (shape->type == CAROM_SHAPE_BOX) return box_of_half(shape->half);
    if (is_round(shape)) {
        ink_path path = path_of_round(shape);
        return dbox2_grow(box_between(path.a, path.b), path.radius);
    }
    placed_shape unplaced = target->placed;
    unplaced.place = affine_shift((dvec){0, 0, 0});
    unplaced.descriptor->fit(&unplaced);
    return dbox2_drop(&unplaced.box);
}

bool ink_open(ink *ink, const pick_target *target, work *work)
{
    if (place_determinant(&target->place) == 0) return false;
    *ink = (struct ink){.target = target, .work = work, .shape = body_shape(&target->body)};
    ink->box = local_box(target, &ink->shape);
    return true;
}

/* ---- The outline ---- */

typedef struct path_walk {
    ink_path_visitor visit;
    void *user;
    work *work;
    dbox2 region;
} path_walk;

static bool visit_side(const path_walk *walk, dbox2 box, size_t number)
{
    const ink_path side = {box_corner(box, number), box_corner(box, number + 1), 0};
    return walk->visit(walk->user, &side);
}

static bool visit_sides(const path_walk *walk, dbox2 box)
{
    for (size_t i = 0; i < 4; i++) {
        if (!visit_side(walk, box, i)) return false;
    }
    return true;
}

typedef struct edge_search {
    part_search search;
    const path_walk *walk;
} edge_search;

static bool visit_edge(part_search *search, const shape_part *edge)
{
    const path_walk *walk = ((edge_search *)search)->walk;
    const ink_path path = {edge->convex2.corners[0], edge->convex2.corners[1], 0};
    return walk->visit(walk->user, &path);
}

/* Of any shape but tiles, with its origin at `centre`. */
static bool visit_outline(const path_walk *walk, const carom_shape *given, const shape *made,
                          dvec2 centre)
{
    if (given->type == CAROM_SHAPE_BOX) {
        return visit_sides(walk, dbox2_around(centre, box_of_half(given->half).max));
    }
    if (is_round(given)) {
        ink_path path = path_of_round(given);
        path = (ink_path){dvec2_add(path.a, centre), dvec2_add(path.b, centre), path.radius};
        return walk->visit(walk->user, &path);
    }
    affine place = affine_shift(dvec2_lift(centre));
    placed_shape placed;
    placed_shape_of_shape(&placed, 2, &place, given, made);
    edge_search edges = {{.visit = visit_edge, .work = walk->work}, walk};
    return !outline_of(&placed) || parts_in_region(&placed, walk->region, &edges.search);
}

typedef struct tile_search {
    cell_walk cells;
    const path_walk *walk;
    dvec2 size; /* of a cell */
} tile_search;

/* A face between two solid cells is no part of the outline. */
static bool visit_cell(cell_walk *cells, cell_index cell, uint32_t value)
{
    static const cell_face sides[4] = {{1, -1}, {0, 1}, {1, 1}, {0, -1}}; /* as box_corner goes */
    const tile_search *search = (tile_search *)cells;
    tile_grid *grid = &cells->grid;
    dvec2 low = {cell.at[0] * search->size.x, cell.at[1] * search->size.y};
    dbox2 box = {low, dvec2_add(low, search->size)};
    work_spend(search->walk->work, CELL_WORK);
    const shape *own = tile_shape(grid->map, value);
    if (own) return visit_outline(search->walk, &own->given, own, dbox2_centre(box));
    for (size_t i = 0; i < 4; i++) {
        if (tile_is_solid(grid->map, value) && tile_grid_hides(grid, cell, sides[i])) continue;
        if (!visit_side(search->walk, box, i)) return false;
    }
    return true;
}

static bool visit_tiles(const path_walk *walk, const ink *ink)
{
    const dvec2 size = {ink->shape.cell.x, ink->shape.cell.y};
    tile_search search = {.walk = walk, .size = size};
    cell_walk_open(&search.cells, &ink->target->placed, walk->work, visit_cell);
    const grid_box cells = {{walk->region.min.x / size.x, walk->region.min.y / size.y, 0},
                            {walk->region.max.x / size.x, walk->region.max.y / size.y, 0}};
    return cell_walk_box(&search.cells, &cells);
}

bool ink_each_path(const ink *ink, dbox2 region, ink_path_visitor visit, void *user)
{
    const path_walk walk = {visit, user, ink->work, region};
    const placed_shape *placed = &ink->target->placed;
    if (placed->upright) return visit_sides(&walk, ink->box);
    if (ink->shape.type == CAROM_SHAPE_TILES) return visit_tiles(&walk, ink);
    return visit_outline(&walk, &ink->shape, placed->shape, (dvec2){0, 0});
}

/* ---- The interior ---- */

bool ink_fills(const ink *ink, dvec2 world, dvec2 local, double slack)
{
    const placed_shape *placed = &ink->target->placed;
    if (!(ink->target->body.core.flags & BODY_FILLED)) return false;
    if (!placed_shape_is(placed, SHAPE_INTERIOR)) return false;
    if (placed->upright) return dbox2_meet(dbox2_drop(&placed->box), (dbox2){world, world});
    if (ink->shape.type == CAROM_SHAPE_BOX) {
        return dbox2_meet(dbox2_grow(ink->box, slack), (dbox2){local, local});
    }
    if (!is_round(&ink->shape)) return parts_of(placed) && parts2_contain(placed, world, ink->work);
    ink_path path = path_of_round(&ink->shape);
    return ink_path_distance(&path, local) - path.radius <= slack;
}
