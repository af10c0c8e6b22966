/* Selecting with a box or a lasso. The region's edges are taken to each body's local space, and
 * held against the paths of its outline there. */
#include <carom/hittest.h>

#include "query/draw_order.h"
#include "query/probe.h"
#include "shape/narrow2_parts.h"

enum { EDGE_WORK = 16 };

typedef struct selection {
    const placed_shape *region; /* a polygon */
    work *work;
    ink ink;
    const affine *place;
    double pen;
    double slack; /* in local units, for rounding */
    double step;  /* in world units: a little less than float can tell apart */
    bool has_ink;
} selection;

/* ---- The region ---- */

typedef struct edge_search edge_search;

/* Takes an edge of the region, in world space. Returns true to stop at it. */
typedef bool (*edge_test)(const edge_search *search, dvec2 from, dvec2 to);

struct edge_search {
    part_search search;
    const selection *selection;
    edge_test test;
    const ink_path *path;
};

static bool edge_fails(part_search *search, const shape_part *edge)
{
    const edge_search *state = (edge_search *)search;
    work_spend(search->work, EDGE_WORK);
    return !state->test(state, edge->convex2.corners[0], edge->convex2.corners[1]);
}

static bool any_edge(const selection *selection, dbox2 near, edge_test test, const ink_path *path)
{
    edge_search state = {{.visit = edge_fails, .work = selection->work}, selection, test, path};
    return !parts_in_region(selection->region, dbox2_grow(near, selection->step), &state.search);
}

static bool any_edge_near_path(const selection *selection, const ink_path *path, edge_test test)
{
    dvec2 reach = ink_reach(selection->place, path->radius + selection->pen);
    dbox2 near = dbox2_merge(dbox2_around(affine_point2(selection->place, path->a), reach),
                             dbox2_around(affine_point2(selection->place, path->b), reach));
    return any_edge(selection, near, test, path);
}

/* A point that rounding has put just beside an edge is not outside. */
static bool is_outside(const selection *selection, dvec2 point)
{
    if (parts2_contain(selection->region, point, selection->work)) return false;
    dvec2 nearest = parts2_find_nearest(selection->region, point, selection->work).point;
    return dvec2_length(dvec2_sub(nearest, point)) > selection->step * 0x1p-18;
}

/* Finds a point that is just outside the region, beside the edge. There is none if the lasso went
 * back over that edge with the inside on both hands. The shares are odd ones, since regular shapes
 * cross their own edges at the simple ones. */
static bool find_outside(const selection *selection, dvec2 from, dvec2 to, dvec2 *point)
{
    dvec2 way = dvec2_sub(to, from);
    dvec2 side = dvec2_scale(dvec2_unit(dvec2_right(way)), selection->step);
    for (int i = 0; i < 4; i++) {
        *point = dvec2_along(dvec2_along(from, way, i < 2 ? 0.3137 : 0.7411), side, i % 2 ? 1 : -1);
        if (is_outside(selection, *point)) return true;
    }
    return false;
}

/* ---- An edge and a path ---- */

/* How far the edge stays from the path; negative by as much as it can be sure to cross a rim. */
static double gap_to_path(const selection *selection, const ink_path *path, dvec2 from, dvec2 to)
{
    const ink_path edge = {place_to_local(selection->place, from),
                           place_to_local(selection->place, to), 0};
    double at_a = ink_path_distance(path, edge.a);
    double at_b = ink_path_distance(path, edge.b);
    double least = lesser(lesser(at_a, at_b), lesser(ink_path_distance(&edge, path->a),
                                                     ink_path_distance(&edge, path->b)));
    double crossing = ray_meets_edge2(edge.a, dvec2_sub(edge.b, edge.a), path->a, path->b);
    if (crossing >= 0 && crossing <= 1) least = 0;
    return greater(least - path->radius, path->radius - greater(at_a, at_b));
}

/* One of four points around the path, in world space. */
static dvec2 point_of_path(const selection *selection, const ink_path *path, int number)
{
    static const dvec2 ways[] = {{0.96, 0.28}, {-0.96, -0.28}, {-0.28, 0.96}, {0.28, -0.96}};
    double ahead = dvec2_dot(ways[number], dvec2_sub(path->b, path->a));
    bool at_b = ahead == 0 ? number % 2 : ahead > 0;
    return affine_point2(selection->place,
                         dvec2_along(at_b ? path->b : path->a, ways[number], path->radius));
}

/* ---- Ink in the region ---- */

static bool edge_touches(const edge_search *search, dvec2 from, dvec2 to)
{
    const selection *selection = search->selection;
    return gap_to_path(selection, search->path, from, to) <= selection->pen + selection->slack;
}

static bool path_misses(void *user, const ink_path *path)
{
    const selection *selection = user;
    return !parts2_contain(selection->region, point_of_path(selection, path, 0), selection->work) &&
           !any_edge_near_path(selection, path, edge_touches);
}

static bool fills(const selection *selection, dvec2 point)
{
    return ink_fills(&selection->ink, point, place_to_local(selection->place, point),
                     selection->slack);
}

/* A region that no path meets is all in the interior or all out of it, so one corner tells. */
static bool has_ink_inside(selection *selection, dbox2 local_region)
{
    return fills(selection, dvec2_of(selection->region->shape->given.points[0])) ||
           !ink_each_path(&selection->ink,
                          dbox2_grow(local_region, selection->pen + selection->slack), path_misses,
                          selection);
}

/* ---- Ink outside it ---- */

/* For a line with no width, which may run along an edge: whether it goes out where they meet. */
static bool line_leaves(const selection *selection, const ink_path *path, dvec2 from, dvec2 to)
{
    dvec2 start = affine_point2(selection->place, path->a);
    dvec2 way = dvec2_sub(affine_point2(selection->place, path->b), start);
    double t = ray_meets_edge2(start, way, from, to);
    if (t < 0 || t > 1) return false;
    double step = selection->step / dvec2_length(way);
    return is_outside(selection, dvec2_along(start, way, greater(t - step, 0))) ||
           is_outside(selection, dvec2_along(start, way, lesser(t + step, 1)));
}

static bool edge_cuts(const edge_search *search, dvec2 from, dvec2 to)
{
    const selection *selection = search->selection;
    const ink_path *path = search->path;
    if (path->radius == 0 && selection->pen <= selection->slack) {
        return line_leaves(selection, path, from, to);
    }
    dvec2 outside;
    return gap_to_path(selection, path, from, to) < selection->pen - selection->slack &&
           find_outside(selection, from, to, &outside);
}

static bool path_is_within(void *user, const ink_path *path)
{
    selection *selection = user;
    selection->has_ink = true;
    for (int i = 0; i < (path->radius > 0 ? 4 : 2); i++) {
        if (is_outside(selection, point_of_path(selection, path, i))) return false;
    }
    return !any_edge_near_path(selection, path, edge_cuts);
}

static bool edge_bares_fill(const edge_search *search, dvec2 from, dvec2 to)
{
    const selection *selection = search->selection;
    dvec2 middle = dvec2_along(from, dvec2_sub(to, from), 0.5);
    dvec2 outside;
    return fills(selection, middle) && find_outside(selection, from, to, &outside) &&
           fills(selection, outside);
}

/* With the whole outline inside, the region may still have a hole over the interior. */
static bool is_within(selection *selection)
{
    selection->has_ink = false;
    return ink_each_path(&selection->ink, dbox2_grow(selection->ink.box, selection->slack),
                         path_is_within, selection) &&
           selection->has_ink &&
           !any_edge(selection, dbox2_drop(&selection->ink.target->placed.box), edge_bares_fill,
                     NULL);
}

/* ---- The call ---- */

static bool is_selected(const placed_shape *region, const pick_target *target, bool within,
                        work *work)
{
    selection selection = {region, work, .place = &target->place, .pen = ink_pen(target)};
    if (!ink_open(&selection.ink, target, work)) return false;
    dbox2 around = dbox2_drop(&region->box);
    dvec2 corner = place_to_local(selection.place, around.min);
    dbox2 local = {corner, corner};
    for (size_t i = 1; i < 4; i++) {
        local = dbox2_with(local, place_to_local(selection.place, box_corner(around, i)));
    }
    selection.slack =
        ROUNDING_SHARE * (dbox2_magnitude(local) + dbox2_magnitude(selection.ink.box));
    selection.step = narrow2_eps(region, &target->placed) / 4;
    return within ? is_within(&selection) : has_ink_inside(&selection, local);
}

static carom_status check_region(carom_context *context, const carom_selection *given)
{
    if (!given->lasso && given->lasso_count == 0) {
        const carom_aabb2 box = given->box;
        return check_box(context, "box",
                         (carom_aabb3){{box.min.x, box.min.y, 0}, {box.max.x, box.max.y, 0}}, 2);
    }
    size_t count = given->lasso ? given->lasso_count : 0;
    if (count < 3 || count > CAROM_MAX_POINTS) {
        return context_fail(context, count < 3 ? CAROM_BAD_ARGS : CAROM_TOO_LARGE,
                            "lasso must have 3 to %d points, got %zu", CAROM_MAX_POINTS, count);
    }
    return check_reals(context, "lasso", (const float *)given->lasso, 2 * count);
}

static carom_status gather(scratch *results, draw_walk *bodies, const placed_shape *region,
                           bool within, carom_ids *result)
{
    carom_context *context = bodies->context;
    carom_id *ids = scratch_alloc(results, bodies->count, sizeof *ids);
    if (!ids) return context_out_of_memory(context);
    size_t count = 0;
    pick_target target;
    while (draw_walk_next(bodies, &target)) {
        if (is_selected(region, &target, within, &context->work))
            ids[count++] = target.body.core.id;
    }
    TRY(context_check_work(context));
    *result = (carom_ids){ids, count};
    return context_check_result(context, count * sizeof *ids);
}

carom_selection carom_selection_default(carom_aabb2 box)
{
    return (carom_selection){
        .box = box, .root = CAROM_NONE, .deep = true, .filter = carom_filter_default()};
}

carom_status carom_world_select(carom_context *context, const carom_world *world,
                                const carom_selection *selection, carom_ids *result)
{
    if (world->dims != 2) return context_fail(context, CAROM_BAD_ARGS, "select needs a 2D world");
    TRY(check_region(context, selection));
    draw_walk bodies = {context, world, .deep = selection->deep};
    TRY(draw_walk_find_root(context, world, selection->root, &bodies.root));

    const carom_aabb2 box = selection->box;
    const carom_vec2 corners[] = {box.min, {box.max.x, box.min.y}, box.max, {box.min.x, box.max.y}};
    const carom_shape polygon = {CAROM_SHAPE_POLYGON,
                                 .points = selection->lasso ? selection->lasso : corners,
                                 .point_count = selection->lasso ? selection->lasso_count : 4};
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    probe region;
    TRY(probe_open(scratch, &region, &world->now,
                   &(carom_probe){CAROM_PROBE_SHAPE, .shape = &polygon}, NULL));
    bodies.centre = dbox2_centre(dbox2_drop(&region.placed.box));
    bodies.half = dbox2_half(dbox2_drop(&region.placed.box));
    carom_status status = draw_walk_open(scratch, &bodies, &selection->filter);
    if (status == CAROM_OK)
        status = gather(results, &bodies, &region.placed, selection->within, result);
    probe_close(&region);
    return status;
}
