/* Points, rays and touches against the edges of a polygon or chain. A polygon is its edges and an
 * inside test, so it has no inner seams. */
#include <float.h>

#include "geom/box2.h"
#include "shape/narrow2.h"

/* ---- Inside ---- */

typedef struct parity {
    dvec2 point;
    bool inside;
} parity;

static bool count_crossing(void *user, const outline_edge *edge)
{
    parity *state = user;
    edge2_crossing crossing = edge2_cross_from(edge->a, edge->b, state->point);
    state->inside ^= crossing == EDGE2_CROSSED;
    return crossing != EDGE2_HOLDS_POINT;
}

bool narrow2_outline_contains(const placed_shape *edged, dvec2 point, work *work)
{
    dvec2 rounded = dvec2_of(dvec2_round(point));
    if (!narrow2_outline(edged)->has_interior) return false;
    if (!dbox2_meet(dbox2_drop(&edged->box), (dbox2){rounded, rounded})) return false;
    parity state = {point, false};
    dbox2 rightward = {point, {INFINITY, point.y}};
    return !narrow2_each_edge(edged, rightward, work, count_crossing, &state) || state.inside;
}

/* Where edges cross, the inside changes sides along an edge, so the winding cannot tell. */
bool narrow2_outline_outward(const placed_shape *edged, const outline_edge *edge, dvec2 point,
                             work *work, dvec2 *normal)
{
    dvec2 way = dvec2_sub(edge->b, edge->a);
    *normal = dvec2_is_zero(way) ? (dvec2){1, 0} : dvec2_unit(dvec2_right(way));
    dvec2 on_edge = edge2_closest(dvec2_along(edge->a, way, 1.0 / 64),
                                  dvec2_along(edge->b, way, -1.0 / 64), point);
    double step = narrow2_eps(edged, edged) * 0x1p-16;
    bool ahead = narrow2_outline_contains(edged, dvec2_along(on_edge, *normal, step), work);
    bool behind = narrow2_outline_contains(edged, dvec2_along(on_edge, *normal, -step), work);
    if (ahead) *normal = dvec2_negate(*normal);
    return ahead != behind;
}

/* ---- Nearest point ---- */

/* Its limit is the squared distance so far. */
typedef struct nearest_search {
    outline_search search;
    dvec2 from, nearest;
    outline_edge edge;
} nearest_search;

static double squared_distance(dvec2 a, dvec2 b)
{
    return dvec2_dot(dvec2_sub(a, b), dvec2_sub(a, b));
}

static double rank_by_distance(const outline_search *search, dbox2 box)
{
    dvec2 from = ((const nearest_search *)search)->from;
    return squared_distance(from, dbox2_closest(box, from));
}

static void keep_if_nearer(outline_search *search, const outline_edge *edge)
{
    nearest_search *state = (nearest_search *)search;
    dvec2 foot = edge2_closest(edge->a, edge->b, state->from);
    if (squared_distance(foot, state->from) >= search->limit) return;
    search->limit = squared_distance(foot, state->from);
    state->nearest = foot;
    state->edge = *edge;
}

dvec2 narrow2_outline_nearest(const placed_shape *edged, dvec2 point, work *work,
                              outline_edge *edge)
{
    nearest_search state = {{rank_by_distance, keep_if_nearer, INFINITY}, .from = point};
    outline_run(narrow2_outline(edged), &edged->place, &state.search, work);
    *edge = state.edge;
    return state.nearest;
}

/* ---- Rays ---- */

/* Its limit is the earliest t so far. */
typedef struct ray_search {
    outline_search search;
    dvec2 origin, dir;
    double padding; /* so that rounding cannot make a ray miss the box of an edge that it hits */
    double winding; /* its sign, for a convex polygon, whose far side need not be tried; else 0 */
    bool found;
    outline_edge edge;
} ray_search;

static double rank_by_entry(const outline_search *search, dbox2 box)
{
    const ray_search *state = (const ray_search *)search;
    return ray_enters_box2(state->origin, state->dir, dbox2_grow(box, state->padding)).t;
}

static void keep_if_earlier(outline_search *search, const outline_edge *edge)
{
    ray_search *state = (ray_search *)search;
    if (dvec2_cross(state->dir, dvec2_sub(edge->b, edge->a)) * state->winding > 0) return;
    double t = ray_meets_edge2(state->origin, state->dir, edge->a, edge->b);
    if (t < 0 || t > search->limit || (state->found && t == search->limit)) return;
    search->limit = t;
    state->found = true;
    state->edge = *edge;
}

bool narrow2_outline_raycast(const placed_shape *edged, const narrow_ray *ray, work *work,
                             impact2 *hit)
{
    const outline *outline = narrow2_outline(edged);
    const affine *place = &edged->place;
    ray_search state = {
        .search = {rank_by_entry, keep_if_earlier, lesser(ray->max_t, DBL_MAX)},
        .origin = dvec2_drop(ray->origin),
        .dir = dvec2_drop(ray->dir),
        .padding =
            (narrow2_eps(edged, edged) + dvec_magnitude(ray->origin) * RELATIVE_EPS) * 0x1p-20,
        .winding = outline->convex ? dvec2_cross(dvec2_drop(place->x), dvec2_drop(place->y)) : 0,
    };
    outline_run(outline, place, &state.search, work);
    if (!state.found) return false;
    hit->t = state.search.limit;
    hit->normal = edge2_normal_facing(state.edge.a, state.edge.b, state.dir);
    return true;
}

/* ---- Touching ---- */

typedef struct touch_test {
    const placed_shape *edged;
    double margin;
    work *work;
    const convex2 *part;
} touch_test;

static bool edge_is_clear(void *user, const outline_edge *edge)
{
    const touch_test *test = user;
    convex2 side;
    convex2_of_edge(&side, edge->a, edge->b, 0);
    work_spend(test->work, narrow2_walk_work(test->part));
    return convex2_gap(test->part, (dvec2){0, 0}, &side, NULL).distance > test->margin;
}

static bool part_is_clear(void *user, const convex2 *part)
{
    touch_test *test = user;
    test->part = part;
    dbox2 region = dbox2_grow(convex2_bounds(part), test->margin);
    return narrow2_each_edge(test->edged, region, test->work, edge_is_clear, test);
}

static dvec2 some_point_of(const placed_shape *placed)
{
    const outline *outline = narrow2_outline(placed);
    if (outline) return outline_point(outline, &placed->place, 0);
    bool centred = placed->type == CAROM_SHAPE_BOX || placed->type == CAROM_SHAPE_BALL;
    return dvec2_drop(centred ? placed->place.origin
                              : affine_point(&placed->place, dvec_of(placed->points[0])));
}

/* If no edge of one meets the other, either one is wholly inside or they are apart. */
bool narrow2_outline_touches(const placed_shape *other, const placed_shape *edged, double margin,
                             work *work)
{
    if (narrow2_outline_contains(edged, some_point_of(other), work)) return true;
    if (narrow2_goes_by_edges(other) &&
        narrow2_outline_contains(other, some_point_of(edged), work)) {
        return true;
    }
    touch_test test = {edged, margin, work, NULL};
    dbox2 region = dbox2_grow(dbox2_drop(&edged->box), margin);
    return !narrow2_each_part(other, region, work, part_is_clear, &test);
}

/* An inside tells which way is out, so a polygon goes before a chain; then the larger does. */
bool narrow2_searches_first(const placed_shape *a, const placed_shape *b)
{
    if (!narrow2_goes_by_edges(a) || !narrow2_goes_by_edges(b)) return narrow2_goes_by_edges(a);
    if (narrow2_outline(a)->has_interior != narrow2_outline(b)->has_interior)
        return narrow2_outline(a)->has_interior;
    return dvec2_length(dbox2_half(dbox2_drop(&a->box))) >
           dvec2_length(dbox2_half(dbox2_drop(&b->box)));
}
