/* Shapes are tested in their body's local space, where an ellipse is a circle and a stroke has one
 * width. Only a tolerance that is measured in world space has to look at the stretched outline. */
#include "query/pick.h"

#include <float.h>

#include "geom/edge2.h"
#include "geom/rim2.h"
#include "shape/narrow2_parts.h"
#include "shape/outline_parts.h"
#include "shape/tiles/grid.h"

/* As a share of the coordinates: more than going to local space loses, so an exact touch counts. */
#define ROUNDING_SHARE 0x1p-44

/* Scales nested until the local point is this far out leave nothing that can be measured. */
#define FURTHEST_LOCAL 1e100

/* The point and its tolerance, as one body sees them. Of `tolerance` and `grab`, one is 0. */
typedef struct picker {
    const pick_target *target;
    work *work;
    carom_shape shape;
    dvec2 world, local;
    dbox2 box;        /* of the shape, in local space */
    double pen;       /* half the stroke's width, in local units */
    double tolerance; /* in local units */
    double grab;      /* in world units */
    dvec2 grab_reach; /* how far `grab` goes along each local axis */
    double slack;     /* in local units, for rounding */
} picker;

bool pick_is_near(const pick_target *target, const carom_hittest *hittest)
{
    const affine *place = &target->place;
    double pen = 0.5 * target->body.extra->stroke_width;
    double grab = grab_radius(hittest);
    dvec2 reach = {grab + pen * dvec2_length((dvec2){place->x.x, place->y.x}),
                   grab + pen * dvec2_length((dvec2){place->x.y, place->y.y})};
    return dbox2_meet(dbox2_drop(&target->placed.box),
                      dbox2_around(dvec2_of(hittest->point), reach));
}

static double determinant(const affine *place)
{
    return dvec2_cross(dvec2_drop(place->x), dvec2_drop(place->y));
}

static dvec2 to_local(const affine *place, dvec2 point)
{
    dvec2 offset = dvec2_sub(point, dvec2_drop(place->origin));
    return (dvec2){dvec2_cross(offset, dvec2_drop(place->y)) / determinant(place),
                   dvec2_cross(dvec2_drop(place->x), offset) / determinant(place)};
}

static dvec2 flat_point(carom_vec3 point)
{
    return (dvec2){point.x, point.y};
}

static dbox2 box_between(dvec2 a, dvec2 b)
{
    return dbox2_with((dbox2){a, a}, b);
}

/* Whether it is all the points within `radius` of the line from `a` to `b`. */
static bool is_round(const carom_shape *shape)
{
    return shape->type == CAROM_SHAPE_BALL || shape->type == CAROM_SHAPE_CAPSULE ||
           shape->type == CAROM_SHAPE_SEGMENT;
}

static dbox2 local_box(const pick_target *target, const carom_shape *shape)
{
    const outline *outline = outline_of(&target->placed);
    if (outline) return dbox2_of(outline->boxes[1]);
    if (target->placed.upright) {
        dbox2 corners = dbox2_drop(&target->placed.box);
        return box_between(to_local(&target->place, corners.min),
                           to_local(&target->place, corners.max));
    }
    if (shape->type == CAROM_SHAPE_BOX) return dbox2_around((dvec2){0, 0}, flat_point(shape->half));
    if (is_round(shape)) {
        return dbox2_grow(box_between(flat_point(shape->a), flat_point(shape->b)), shape->radius);
    }
    placed_shape unplaced = target->placed;
    unplaced.place = affine_shift((dvec){0, 0, 0});
    unplaced.descriptor->fit(&unplaced);
    return dbox2_drop(&unplaced.box);
}

static bool picker_init(picker *picker, const pick_target *target, const carom_hittest *hittest,
                        pick_space space, work *work)
{
    const affine *place = &target->place;
    double area = fabs(determinant(place));
    if (area == 0) return false;
    dvec2 per_world_unit = {dvec_length(place->y) / area, dvec_length(place->x) / area};
    *picker = (struct picker){.target = target,
                              .work = work,
                              .shape = body_shape(&target->body),
                              .world = dvec2_of(hittest->point),
                              .local = to_local(place, dvec2_of(hittest->point)),
                              .pen = 0.5 * target->body.extra->stroke_width};
    picker->box = local_box(target, &picker->shape);
    if (space == PICK_IN_LOCAL_SPACE) {
        picker->tolerance = grab_radius(hittest) / sqrt(area);
    } else {
        picker->grab = grab_radius(hittest);
        picker->grab_reach = dvec2_scale(per_world_unit, picker->grab);
    }
    picker->slack =
        ROUNDING_SHARE * (dvec2_magnitude(picker->local) + dbox2_magnitude(picker->box));
    return dvec2_magnitude(picker->local) < FURTHEST_LOCAL;
}

/* In the order that a box's vertices are numbered. */
static dvec2 box_corner(dbox2 box, size_t number)
{
    number %= 4;
    return (dvec2){number == 1 || number == 2 ? box.max.x : box.min.x,
                   number >= 2 ? box.max.y : box.min.y};
}

static double distance_to_edge(const picker *picker, dvec2 a, dvec2 b)
{
    return dvec2_length(dvec2_sub(picker->local, edge2_closest(a, b, picker->local)));
}

/* Whether the tolerance covers a gap of this many local units. */
static bool tolerates(const picker *picker, double gap)
{
    return gap <= picker->tolerance + picker->slack;
}

/* Whether the grab radius reaches the rim of a local capsule. */
static bool grabs(const picker *picker, dvec2 a, dvec2 b, double radius)
{
    return picker->grab > 0 && rim2_is_within(&picker->target->place, a, b, radius, picker->world,
                                              picker->grab, picker->work);
}

static bool reaches_edge(const picker *picker, dvec2 a, dvec2 b, double pen)
{
    return tolerates(picker, distance_to_edge(picker, a, b) - pen) || grabs(picker, a, b, pen);
}

static bool reaches_sides(const picker *picker, double pen)
{
    for (size_t i = 0; i < 4; i++) {
        if (reaches_edge(picker, box_corner(picker->box, i), box_corner(picker->box, i + 1), pen)) {
            return true;
        }
    }
    return false;
}

/* The local box that holds all that the tolerance, and then `pen`, can reach from the point. */
static dbox2 surroundings(const picker *picker, double pen)
{
    dbox2 grabbed = dbox2_around(picker->local, dvec2_scale(picker->grab_reach, 1 + RELATIVE_EPS));
    return dbox2_grow(grabbed, picker->tolerance + picker->slack + pen);
}

/* ---- The four kinds of hit ---- */

static size_t vertex_count(const carom_shape *shape)
{
    if (shape->type == CAROM_SHAPE_BOX) return 4;
    return shape->type == CAROM_SHAPE_SEGMENT ? 2
                                              : shape->point_count + shape->hole_rings.point_count;
}

static dvec2 vertex(const picker *picker, size_t number)
{
    const carom_shape *shape = &picker->shape;
    if (shape->type == CAROM_SHAPE_BOX) return box_corner(picker->box, number);
    if (shape->type == CAROM_SHAPE_SEGMENT) return flat_point(number ? shape->b : shape->a);
    if (number < shape->point_count) return dvec2_of(shape->points[number]);
    return dvec2_of(shape->hole_rings.points[number - shape->point_count]);
}

static bool hits_vertex(const picker *picker, uint32_t *index)
{
    size_t count = vertex_count(&picker->shape);
    dbox2 region = surroundings(picker, 0);
    work_spend(picker->work, count);
    for (size_t i = 0; i < count; i++) {
        dvec2 at = vertex(picker, i);
        if (dbox2_meet(region, (dbox2){at, at}) && reaches_edge(picker, at, at, 0)) {
            *index = (uint32_t)i;
            return true;
        }
    }
    return false;
}

/* How far outside a ball or capsule the point is; negative inside. */
static double distance_to_round(const picker *picker)
{
    const carom_shape *shape = &picker->shape;
    return distance_to_edge(picker, flat_point(shape->a), flat_point(shape->b)) - shape->radius;
}

static bool box_holds(dbox2 box, dvec2 point)
{
    return dbox2_meet(box, (dbox2){point, point});
}

static bool hits_fill(const picker *picker)
{
    const placed_shape *placed = &picker->target->placed;
    if (placed->upright) return box_holds(dbox2_drop(&placed->box), picker->world);
    switch (picker->shape.type) {
    case CAROM_SHAPE_BOX: return box_holds(dbox2_grow(picker->box, picker->slack), picker->local);
    case CAROM_SHAPE_BALL:
    case CAROM_SHAPE_CAPSULE: return distance_to_round(picker) <= picker->slack;
    default: return parts_of(placed) && parts2_contain(placed, picker->world, picker->work);
    }
}

typedef struct stroke_search {
    part_search search;
    const picker *picker;
} stroke_search;

static bool edge_is_missed(part_search *search, const shape_part *edge)
{
    const picker *picker = ((stroke_search *)search)->picker;
    return !reaches_edge(picker, edge->convex2.corners[0], edge->convex2.corners[1], picker->pen);
}

/* Of any shape but tiles. */
static bool hits_outline(picker *picker)
{
    const carom_shape *shape = &picker->shape;
    if (shape->type == CAROM_SHAPE_BOX) return reaches_sides(picker, picker->pen);
    if (outline_of(&picker->target->placed)) {
        placed_shape unplaced = picker->target->placed;
        unplaced.place = affine_shift((dvec){0, 0, 0});
        stroke_search stroke = {{.visit = edge_is_missed, .work = picker->work}, picker};
        return !parts_in_region(&unplaced, surroundings(picker, picker->pen), &stroke.search);
    }
    if (!is_round(shape)) return false;
    double distance = distance_to_round(picker);
    if (tolerates(picker, fabs(distance) - picker->pen)) return true;
    double nearer_rim = shape->radius + (distance > 0 ? picker->pen : -picker->pen);
    return grabs(picker, flat_point(shape->a), flat_point(shape->b), nearer_rim);
}

/* A palette's shape is picked as a body of its own would be, placed at the cell's centre. */
static bool hits_tile_outline(const picker *whole, const shape *own, dvec2 centre)
{
    pick_target target = {.place = whole->target->place};
    target.place.origin = affine_point(&target.place, dvec2_lift(centre));
    placed_shape_of_shape(&target.placed, 2, &target.place, &own->given, own);
    picker tile = *whole;
    tile.target = &target;
    tile.shape = own->given;
    tile.local = dvec2_sub(whole->local, centre);
    tile.box = local_box(&target, &tile.shape);
    return hits_outline(&tile);
}

typedef struct tile_stroke_walk {
    cell_walk walk;
    const picker *picker;
} tile_stroke_walk;

static bool cell_is_missed(cell_walk *walk, cell_index cell, uint32_t value)
{
    static const cell_face sides[4] = {{1, -1}, {0, 1}, {1, 1}, {0, -1}}; /* as box_corner goes */
    const picker *picker = ((tile_stroke_walk *)walk)->picker;
    tile_grid *grid = &walk->grid;
    dvec2 size = flat_point(picker->shape.cell);
    dvec2 low = {cell.at[0] * size.x, cell.at[1] * size.y};
    dbox2 box = {low, dvec2_add(low, size)};
    work_spend(picker->work, CELL_WORK);
    const shape *own = tile_shape(grid->map, value);
    if (own) return !hits_tile_outline(picker, own, dbox2_centre(box));
    for (size_t i = 0; i < 4; i++) {
        if (tile_is_solid(grid->map, value) && tile_grid_hides(grid, cell, sides[i])) continue;
        if (reaches_edge(picker, box_corner(box, i), box_corner(box, i + 1), picker->pen)) {
            return false;
        }
    }
    return true;
}

static bool hits_stroke(picker *picker)
{
    if (picker->shape.type != CAROM_SHAPE_TILES) return hits_outline(picker);
    tile_stroke_walk stroke = {.picker = picker};
    cell_walk_open(&stroke.walk, &picker->target->placed, picker->work, cell_is_missed);
    dbox2 region = surroundings(picker, picker->pen);
    dvec2 size = flat_point(picker->shape.cell);
    const grid_box cells = {{region.min.x / size.x, region.min.y / size.y, 0},
                            {region.max.x / size.x, region.max.y / size.y, 0}};
    return !cell_walk_box(&stroke.walk, &cells);
}

static bool hits_bounds(const picker *picker)
{
    dbox2 grown = dbox2_grow(picker->box, picker->tolerance + picker->slack);
    return box_holds(grown, picker->local) || (picker->grab > 0 && reaches_sides(picker, 0));
}

bool pick_test(const pick_target *target, const carom_hittest *hittest, pick_space space,
               work *work, carom_pick *pick)
{
    picker picker;
    work_spend(work, 32);
    if (!picker_init(&picker, target, hittest, space, work)) return false;
    if (hittest->vertices && hits_vertex(&picker, &pick->vertex_index)) {
        pick->type = CAROM_PICK_VERTEX;
    } else if (hittest->fill && hits_fill(&picker)) {
        pick->type = CAROM_PICK_FILL;
    } else if (hittest->stroke && hits_stroke(&picker)) {
        pick->type = CAROM_PICK_STROKE;
    } else if (hittest->bounds && hits_bounds(&picker)) {
        pick->type = CAROM_PICK_BOUNDS;
    } else {
        return false;
    }
    dbox2 floats = {{-FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX}};
    pick->local_point = dvec2_round(dbox2_closest(floats, picker.local));
    return true;
}
