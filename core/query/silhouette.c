#include "query/silhouette.h"

#include <string.h>

#include "geom/convex3_general.h"
#include "shape/narrow2_parts.h"

enum { RIM_POINT_WORK = 12 };

/* ---- In 2D, the rim is the two points where a line from the eye is tangent ---- */

/* From -2 to 2, in the order of the angles from -pi to pi. It needs no trigonometry, whose last
 * bits differ between systems. */
static double pseudo_angle(dvec2 axis, dvec2 way)
{
    double ahead = dvec2_dot(axis, way);
    double aside = dvec2_cross(axis, way);
    double size = fabs(ahead) + fabs(aside);
    return size > 0 ? copysign(1 - ahead / size, aside) : 0;
}

static dvec2 way_of_pseudo_angle(dvec2 axis, double angle)
{
    double ahead = 1 - fabs(angle);
    return dvec2_along(dvec2_scale(axis, ahead), dvec2_right(axis),
                       -copysign(1 - fabs(ahead), angle));
}

typedef struct tangent_search {
    part_search search;
    silhouette *silhouette;
} tangent_search;

static void widen_to_disc(silhouette *silhouette, dvec2 centre, double radius)
{
    double squared = dvec2_dot(centre, centre);
    double tangent_squared = squared - radius * radius;
    if (tangent_squared <= 0) return;
    dvec2 foot = dvec2_scale(centre, tangent_squared / squared);
    double aside = radius * sqrt(tangent_squared) / squared;
    for (int side = 0; side < 2; side++) {
        dvec2 point = dvec2_along(foot, dvec2_right(centre), side ? -aside : aside);
        double angle = pseudo_angle(dvec2_drop(silhouette->target->axis), point);
        if (side ? angle <= silhouette->angles[1] : angle >= silhouette->angles[0]) continue;
        silhouette->angles[side] = angle;
        silhouette->rim[side] = dvec2_lift(point);
    }
}

static bool widen_to_part(part_search *search, const shape_part *part)
{
    silhouette *silhouette = ((tangent_search *)search)->silhouette;
    const sight_target *target = silhouette->target;
    const convex2 *convex = &part->convex2;
    for (uint32_t i = 0; i < convex->count; i++) {
        widen_to_disc(silhouette, dvec2_sub(convex2_corner(convex, i), dvec2_drop(target->eye)),
                      convex->radius + target->margin);
    }
    return work_spend(search->work, (uint64_t)RIM_POINT_WORK * convex->count);
}

static void trace_in_2d(silhouette *silhouette)
{
    const sight_target *target = silhouette->target;
    silhouette->rim_count = 2;
    silhouette->rim[0] = silhouette->rim[1] = dvec_scale(target->axis, target->distance);
    silhouette->angles[0] = silhouette->angles[1] = 0;
    tangent_search search = {{.visit = widen_to_part, .work = target->work}, silhouette};
    dbox2 box = dbox2_drop(&target->placed->box);
    parts2_each(target->placed, dbox2_grow(box, dbox2_magnitude(box) * RELATIVE_EPS),
                &search.search);
}

/* ---- In 3D, it is a polygon that is refined where most of the target shows past it ---- */

/* Along a unit vector, and measured from the eye. */
static dvec sight_target_furthest(const sight_target *target, dvec way)
{
    dvec point = dvec_along(furthest_point(&target->convex, way), way, target->convex.radius);
    return dvec_sub(point, target->eye);
}

/* What shows past the plane through the eye and one edge of the polygon. */
typedef struct overhang {
    double height;
    double breadth; /* of the whole target, across that plane */
    dvec furthest;
} overhang;

static overhang overhang_past(const sight_target *target, dvec from, dvec to)
{
    dvec normal = dvec_cross(to, from);
    double length = dvec_length(normal);
    if (length <= dvec_dot(from, from) * 0x1p-40) return (overhang){0, INFINITY, from};
    normal = dvec_scale(normal, 1 / length);
    dvec furthest = sight_target_furthest(target, normal);
    double height = dvec_dot(furthest, normal);
    double depth = dvec_dot(sight_target_furthest(target, dvec_scale(normal, -1)), normal);
    bool is_rounding = height <= dvec_magnitude(furthest) * 0x1p-30;
    return (overhang){is_rounding ? 0 : height, height - depth, furthest};
}

/* The point where a plane that is hinged at the eye, and swung toward `outward`, leaves the target.
 * From near by that is not the furthest that way. Each step swings the plane onto the last point.
 */
static dvec tangent_point(const sight_target *target, dvec point, dvec outward)
{
    dvec hinge = dvec_cross(target->axis, outward);
    for (int step = 0; step < 4; step++) {
        dvec normal = dvec_unit(dvec_cross(hinge, point));
        dvec further = sight_target_furthest(target, normal);
        double height = dvec_dot(further, normal);
        if (height > 0) point = further;
        if (height <= fabs(dvec_dot(point, target->axis) - target->distance) * 0x1p-8) break;
    }
    return point;
}

/* The two extremes along whichever of two ways across the view they are further apart in. */
static void start_rim(silhouette *silhouette)
{
    const sight_target *target = silhouette->target;
    dvec axis = target->axis;
    dvec ways[2] = {sight_target_sideways(target)};
    ways[1] = dvec_cross(axis, ways[0]);
    double widest = -1;
    dvec across = ways[0];
    for (int i = 0; i < 2; i++) {
        dvec first = sight_target_furthest(target, ways[i]);
        dvec last = sight_target_furthest(target, dvec_scale(ways[i], -1));
        double width = dvec_dot(dvec_sub(first, last), ways[i]);
        if (width <= widest) continue;
        widest = width;
        across = ways[i];
        silhouette->rim[0] = first;
        silhouette->rim[1] = last;
    }
    silhouette->rim[0] = tangent_point(target, silhouette->rim[0], across);
    silhouette->rim[1] = tangent_point(target, silhouette->rim[1], dvec_scale(across, -1));
    silhouette->rim_count = 2;
}

/* The edge with the greatest share of the breadth past it, or `count` if none has more than
 * `tolerance`. The target can be narrower between two edges' planes than across either, so once all
 * pass by their own breadths, they are held to the least. */
static uint32_t worst_edge(const overhang *edges, uint32_t count, double tolerance)
{
    uint32_t worst = count, highest = 0;
    double most = tolerance, least_breadth = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        least_breadth = lesser(least_breadth, edges[i].breadth);
        if (edges[i].height > edges[highest].height) highest = i;
        if (edges[i].height == 0 || edges[i].height <= most * edges[i].breadth) continue;
        most = edges[i].height / edges[i].breadth;
        worst = i;
    }
    return worst == count && edges[highest].height > greater(tolerance * least_breadth, 0) ? highest
                                                                                           : worst;
}

static bool is_past(dvec from, dvec to, dvec point)
{
    return dvec_dot(dvec_cross(to, from), point) > 0;
}

/* Puts the point that is furthest past an edge in its place, and drops the corners that it makes
 * hollow. The polygon then starts after the new point, and ends with it. */
static void add_to_rim(silhouette *silhouette, overhang *edges, uint32_t edge)
{
    dvec *rim = silhouette->rim;
    uint32_t count = silhouette->rim_count;
    dvec point = edges[edge].furthest;
    dvec corners[SILHOUETTE_MAX_RIM];
    overhang after[SILHOUETTE_MAX_RIM];
    for (uint32_t i = 0, from = edge; i < count; i++) {
        from = from + 1 < count ? from + 1 : 0;
        corners[i] = rim[from];
        after[i] = edges[from];
    }
    uint32_t first = 0, last = count - 1;
    while (last - first > 1 && is_past(corners[first], corners[first + 1], point)) first++;
    while (last - first > 1 && is_past(corners[last - 1], corners[last], point)) last--;
    count = last - first + 1;
    memcpy(rim, corners + first, count * sizeof *rim);
    memcpy(edges, after + first, count * sizeof *edges);
    rim[count] = point;
    edges[count - 1] = overhang_past(silhouette->target, rim[count - 1], point);
    edges[count] = overhang_past(silhouette->target, point, rim[0]);
    silhouette->rim_count = count + 1;
}

static void refine_rim(silhouette *silhouette)
{
    const sight_target *target = silhouette->target;
    uint32_t most = silhouette->count < SILHOUETTE_MAX_RIM ? silhouette->count : SILHOUETTE_MAX_RIM;
    double tolerance = lesser(0.04, 0.64 / silhouette->count);
    overhang edges[SILHOUETTE_MAX_RIM];
    edges[0] = overhang_past(target, silhouette->rim[0], silhouette->rim[1]);
    edges[1] = overhang_past(target, silhouette->rim[1], silhouette->rim[0]);
    for (uint32_t step = 0; step < 2 * most && silhouette->rim_count < most; step++) {
        uint32_t worst = worst_edge(edges, silhouette->rim_count, tolerance);
        if (worst == silhouette->rim_count) break;
        add_to_rim(silhouette, edges, worst);
        work_spend(target->work, RIM_POINT_WORK);
    }
}

static void measure_fan(silhouette *silhouette)
{
    const dvec *rim = silhouette->rim;
    uint32_t count = silhouette->rim_count;
    dvec sum = {0, 0, 0};
    for (uint32_t i = 0; i < count; i++) sum = dvec_add(sum, rim[i]);
    silhouette->middle = dvec_scale(sum, 1.0 / count);
    double area = 0;
    for (uint32_t i = 0; i < count; i++) {
        dvec normal = dvec_cross(rim[i], rim[i + 1 < count ? i + 1 : 0]);
        area += count == 2 ? 1 : fabs(dvec_dot(normal, silhouette->middle));
        silhouette->areas[i] = area;
    }
}

/* A sunflower's spiral, bent to the rim: each step goes round by the golden ratio. */
static dvec way_in_fan(const silhouette *silhouette, uint32_t step, double share)
{
    uint32_t count = silhouette->rim_count;
    if (count == 2) {
        return dvec_along(silhouette->rim[0], dvec_sub(silhouette->rim[1], silhouette->rim[0]),
                          share);
    }
    double round = (uint32_t)((step + 1) * 0x9E3779B9u) * 0x1p-32 * silhouette->areas[count - 1];
    uint32_t edge = 0;
    while (edge + 1 < count && silhouette->areas[edge] <= round) edge++;
    double before = edge ? silhouette->areas[edge - 1] : 0;
    double span = silhouette->areas[edge] - before;
    dvec from = silhouette->rim[edge];
    dvec on_rim = dvec_along(from, dvec_sub(silhouette->rim[(edge + 1) % count], from),
                             span > 0 ? (round - before) / span : 0);
    return dvec_along(silhouette->middle, dvec_sub(on_rim, silhouette->middle), sqrt(share));
}

/* ---- Both ---- */

void silhouette_trace(silhouette *silhouette, const sight_target *target, uint32_t count)
{
    silhouette->target = target;
    silhouette->count = count;
    if (target->placed->dims == 2) {
        trace_in_2d(silhouette);
        return;
    }
    start_rim(silhouette);
    refine_rim(silhouette);
    measure_fan(silhouette);
}

dvec silhouette_way(const silhouette *silhouette, uint32_t number)
{
    if (number < silhouette->rim_count) return silhouette->rim[number];
    uint32_t step = number - silhouette->rim_count;
    uint32_t steps = silhouette->count - silhouette->rim_count;
    const sight_target *target = silhouette->target;
    if (target->placed->dims == 3) return way_in_fan(silhouette, step, (step + 0.5) / steps);
    const double *angles = silhouette->angles;
    double angle = angles[0] + (angles[1] - angles[0]) * (step + 1) / (steps + 1);
    dvec2 way = dvec2_unit(way_of_pseudo_angle(dvec2_drop(target->axis), angle));
    return dvec_scale(dvec2_lift(way), dvec_length(silhouette->rim[angle > 0]));
}

dvec silhouette_sample(const silhouette *silhouette, uint32_t number, dvec way)
{
    if (number < silhouette->rim_count) return way;
    const sight_target *target = silhouette->target;
    const narrow_phase *narrow = narrow_phase_of(target->placed->dims);
    const narrow_ray ray = {.origin = target->eye, .dir = way, .max_t = INFINITY};
    narrow_ray_hit hit;
    work_spend(target->work, CONVEX3_TEST_WORK);
    if (narrow->raycast(target->placed, &ray, target->work, &hit)) {
        return dvec_scale(way, hit.t - target->margin / dvec_length(way));
    }
    /* The way passes through the margin, or through a gap in a concave shape. */
    dvec beside = dvec_add(target->eye, way);
    dvec nearest = narrow->closest(target->placed, beside, target->work).point;
    dvec out = dvec_sub(beside, nearest);
    if (dvec_length(out) <= target->margin) return way;
    return dvec_sub(dvec_along(nearest, dvec_unit(out), target->margin), target->eye);
}
