/* A hull in the world. Directions are taken to its own space, and results brought back. */
#include "base/compiler.h"
#include "geom/convex3_general.h"

/* As a share of the coordinates: more than going to the hull's space loses. */
#define ROUNDING_SHARE 0x1p-46

/* A way that grazes an edge halves its distance with each step; any other needs a few. */
enum { MAX_STEPS = 64 };

static dvec to_world(const convex3 *hull, dvec v)
{
    return dvec_along(dvec_along(dvec_scale(hull->axes[0], v.x), hull->axes[1], v.y), hull->axes[2],
                      v.z);
}

/* The transpose of to_world, which takes a normal to the hull's space. */
static dvec along_axes(const convex3 *hull, dvec v)
{
    return (dvec){dvec_dot(hull->axes[0], v), dvec_dot(hull->axes[1], v),
                  dvec_dot(hull->axes[2], v)};
}

static dvec squared_scales(const convex3 *hull)
{
    const dvec *axes = hull->axes;
    return (dvec){dvec_dot(axes[0], axes[0]), dvec_dot(axes[1], axes[1]),
                  dvec_dot(axes[2], axes[2])};
}

/* The axes are at right angles, so this makes their transpose an inverse. */
static dvec unscale(const convex3 *hull, dvec v)
{
    dvec squares = squared_scales(hull);
    return (dvec){v.x / squares.x, v.y / squares.y, v.z / squares.z};
}

static double least_scale(const convex3 *hull)
{
    dvec squares = squared_scales(hull);
    return sqrt(lesser(squares.x, lesser(squares.y, squares.z)));
}

void convex3_of_hull(convex3 *convex, const hull3 *hull, const affine *place, double magnitude)
{
    const point_tree *corners = &hull->corners;
    if (corners->count <= 2) {
        convex3_of_capsule(convex, affine_point(place, corners->points[0]),
                           affine_point(place, corners->points[corners->count - 1]), 0);
        return;
    }
    convex3_of_ball(convex, affine_point(place, hull->centre), 0);
    convex->axes[0] = place->x;
    convex->axes[1] = place->y;
    convex->axes[2] = place->z;
    /* Nested scales can shrink a hull to a point. */
    if (least_scale(convex) < 1e-100) return;
    convex->core = CONVEX3_HULL;
    convex->magnitude = magnitude;
    convex->points[1] = place->origin;
    convex->hull = hull;
}

dvec hull_furthest_point(const convex3 *hull, dvec dir)
{
    const point_tree *corners = &hull->hull->corners;
    dvec corner = corners->points[point_tree_furthest(corners, along_axes(hull, dir))];
    return dvec_add(hull->points[1], to_world(hull, corner));
}

span convex3_hull_span(const convex3 *hull, dvec axis)
{
    if (hull->work) work_spend(hull->work, 2 * (uint64_t)point_tree_work(&hull->hull->corners));
    return (span){dvec_dot(hull_furthest_point(hull, dvec_scale(axis, -1)), axis),
                  dvec_dot(hull_furthest_point(hull, axis), axis)};
}

dvec hull_face_normal(const convex3 *hull, uint32_t face)
{
    return dvec_unit(to_world(hull, unscale(hull, hull->hull->normals.points[face])));
}

bool hull_match_face(const convex3 *hull, dvec *normal)
{
    uint32_t face = point_tree_furthest(&hull->hull->normals, along_axes(hull, *normal));
    dvec nearest = hull_face_normal(hull, face);
    if (dvec_dot(nearest, *normal) < 1 - SAME_WAY) return false;
    *normal = nearest;
    return true;
}

double hull_inradius(const convex3 *hull)
{
    return hull->hull->inradius * least_scale(hull);
}

/* ---- Rays ---- */

static double local_magnitude(const hull3 *hull)
{
    const point_box *box = &hull->corners.boxes[0];
    return greater(dvec_magnitude(box->low), dvec_magnitude(box->high));
}

static bool clip_to_planes(const convex3 *hull, dvec origin, dvec dir, double max_t,
                           convex3_hit *hit)
{
    const hull3 *own = hull->hull;
    dvec start = unscale(hull, along_axes(hull, dvec_sub(origin, hull->points[1])));
    dvec way = unscale(hull, along_axes(hull, dir));
    double slack = greater(dvec_magnitude(start), local_magnitude(own)) * ROUNDING_SHARE;
    if (hull->work) work_spend(hull->work, own->normals.count / 2);

    /* The planes are `slack` further out for telling whether it hits, but not for telling when.
     * Which way each one faces is a toss-up, so the loop has no branch on that. */
    double enter = 0;
    double leave = max_t;
    uint32_t face = UINT32_MAX;
    for (uint32_t i = 0; i < own->normals.count; i++) {
        double clear = dvec_dot(own->normals.points[i], start) - own->offsets[i] - slack;
        double speed = -dvec_dot(own->normals.points[i], way);
        if (UNLIKELY(speed == 0)) {
            if (clear > 0) return false;
            continue;
        }
        double crossing = clear / speed;
        double side = copysign(INFINITY, speed);
        double entry = lesser(crossing, side);
        face = entry > enter ? i : face;
        enter = greater(entry, enter);
        leave = lesser(greater(crossing, side), leave);
        if (enter > leave) return false;
    }
    *hit = (convex3_hit){0, {0, 0, 0}, false};
    if (face == UINT32_MAX) return true;
    dvec normal = own->normals.points[face];
    double t = (own->offsets[face] - dvec_dot(normal, start)) / dvec_dot(normal, way);
    *hit = (convex3_hit){lesser(t, leave), hull_face_normal(hull, face), false};
    return true;
}

/* Conservative advancement: the ray cannot meet the hull before the plane at its nearest point. */
static bool advance_to_surface(const convex3 *hull, dvec origin, dvec dir, double max_t,
                               convex3_hit *hit)
{
    double magnitude = greater(hull->magnitude, dvec_magnitude(origin));
    convex3 start;
    convex3_of_ball(&start, origin, 0);
    convex3_hit found = {0, {0, 0, 0}, false};
    for (int step = 0; step < MAX_STEPS; step++) {
        convex3_gap gap = convex3_core_gap(&start, dvec_scale(dir, found.t), hull, INFINITY);
        if (gap.distance <= magnitude * RELATIVE_HAIR) break;
        found.normal = dvec_unit(gap.apart);
        double speed = -dvec_dot(found.normal, dir);
        if (!(speed > 0) || found.t >= max_t) return false;
        found.t = lesser(found.t + gap.distance / speed, max_t);
        if (found.t * dvec_magnitude(dir) > 4 * magnitude) return false; /* beyond all of it */
    }
    if (!dvec_is_zero(found.normal)) hull_match_face(hull, &found.normal);
    *hit = found;
    return true;
}

bool hull_raycast(const convex3 *hull, dvec origin, dvec dir, double max_t, convex3_hit *hit)
{
    /* Moving the planes out by some share of the inradius moves a corner by that share of the size.
     */
    double size = local_magnitude(hull->hull) * sqrt(dvec_magnitude(squared_scales(hull)));
    bool is_thin = hull->hull->thin || hull_inradius(hull) < size * RELATIVE_EPS;
    return is_thin ? advance_to_surface(hull, origin, dir, max_t, hit)
                   : clip_to_planes(hull, origin, dir, max_t, hit);
}
