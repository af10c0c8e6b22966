/* The tree is searched in the mesh's own space, but triangles are tested in the world's, where each
 * gives the same answer as it would as a body by itself. */
#include "shape/narrow3_mesh.h"

#include <float.h>

#include <carom/geom3.h>

#include "shape/mesh.h"

typedef struct placed_mesh {
    const mesh *mesh;
    const affine *place;
    bool shifted_only; /* neither turned nor scaled */
    double shrink;     /* 1 / scale */
    double magnitude;  /* its largest coordinate in the world */
} placed_mesh;

typedef struct local_box {
    dvec centre, half;
} local_box;

static inline placed_mesh placed_mesh_of(const placed_shape *placed)
{
    const affine *place = &placed->place;
    bool shifted_only = place->x.x == 1 && place->y.y == 1 && place->z.z == 1 && place->x.y == 0 &&
                        place->x.z == 0 && place->y.z == 0;
    return (placed_mesh){placed->shape->mesh, place, shifted_only,
                         shifted_only ? 1 : 1 / dvec_length(place->x),
                         greater(dvec_magnitude(dvec_of(placed->box.min)),
                                 dvec_magnitude(dvec_of(placed->box.max)))};
}

static inline dvec local_direction(const placed_mesh *placed, dvec v)
{
    if (placed->shifted_only) return v;
    const affine *place = placed->place;
    dvec turned = {dvec_dot(place->x, v), dvec_dot(place->y, v), dvec_dot(place->z, v)};
    return dvec_scale(turned, placed->shrink * placed->shrink);
}

static inline dvec local_point(const placed_mesh *placed, dvec point)
{
    return local_direction(placed, dvec_sub(point, placed->place->origin));
}

/* Around the solid's core, grown by `reach`, which is in world units. */
static local_box local_box_of(const placed_mesh *placed, const convex3 *convex, double reach)
{
    span x = convex3_span(convex, placed->place->x);
    span y = convex3_span(convex, placed->place->y);
    span z = convex3_span(convex, placed->place->z);
    double halve = placed->shrink * placed->shrink / 2;
    dvec centre = dvec_scale((dvec){x.high + x.low, y.high + y.low, z.high + z.low}, halve);
    dvec half = dvec_scale((dvec){x.high - x.low, y.high - y.low, z.high - z.low}, halve);
    return (local_box){dvec_sub(centre, local_direction(placed, placed->place->origin)),
                       dvec_along(half, (dvec){1, 1, 1}, reach * placed->shrink)};
}

static inline dvec world_corner(const placed_mesh *placed, uint32_t triangle, int corner)
{
    dvec local = mesh_corner(placed->mesh, triangle, corner);
    return placed->shifted_only ? dvec_add(placed->place->origin, local)
                                : affine_point(placed->place, local);
}

static void convex3_of_part(convex3 *convex, const placed_mesh *placed, uint32_t triangle)
{
    convex3_of_triangle(convex, world_corner(placed, triangle, 0),
                        world_corner(placed, triangle, 1), world_corner(placed, triangle, 2));
}

static double eps_between(const placed_mesh *placed, const convex3 *other)
{
    return greater(placed->magnitude, other->magnitude) * RELATIVE_EPS;
}

static void walk_near(bvh_walk *walk, const placed_mesh *placed, const convex3 *other)
{
    local_box box = local_box_of(placed, other, other->magnitude * RELATIVE_EPS);
    bvh_walk_near(walk, &placed->mesh->tree, box.centre, box.half);
}

/* The next triangle that may be within `distance` of the core that the walk began with. */
static bool next_near(bvh_walk *walk, const placed_mesh *placed, double distance, work *work,
                      convex3 *triangle)
{
    uint32_t part = 0;
    if (!bvh_next_near(walk, distance * placed->shrink, work, &part)) return false;
    convex3_of_part(triangle, placed, part);
    return work_spend(work, CONVEX3_TEST_WORK);
}

bool mesh_touches(const placed_shape *mesh, const convex3 *other, double margin, work *work)
{
    placed_mesh placed = placed_mesh_of(mesh);
    bvh_walk walk;
    walk_near(&walk, &placed, other);
    convex3 triangle;
    while (next_near(&walk, &placed, other->radius + margin, work, &triangle)) {
        if (convex3_touches(other, &triangle, margin)) return true;
    }
    return false;
}

dvec mesh_closest(const placed_shape *mesh, dvec point, work *work)
{
    placed_mesh placed = placed_mesh_of(mesh);
    convex3 probe;
    convex3_of_ball(&probe, point, 0);
    bvh_walk walk;
    walk_near(&walk, &placed, &probe);
    convex3_gap nearest = {.on_b = mesh->place.origin, .distance = INFINITY};
    convex3 triangle;
    while (next_near(&walk, &placed, nearest.distance, work, &triangle)) {
        convex3_gap gap = convex3_core_gap(&probe, (dvec){0, 0, 0}, &triangle, INFINITY);
        if (gap.distance < nearest.distance) nearest = gap;
    }
    return nearest.on_b;
}

bool mesh_raycast(const placed_shape *mesh, const narrow_ray *ray, work *work, narrow_ray_hit *hit)
{
    placed_mesh placed = placed_mesh_of(mesh);
    double hair = greater(placed.magnitude, dvec_magnitude(ray->origin)) * RELATIVE_HAIR;
    bvh_walk walk;
    bvh_walk_along(&walk, &placed.mesh->tree, local_point(&placed, ray->origin),
                   dvec_scale((dvec){1, 1, 1}, hair * placed.shrink),
                   local_direction(&placed, ray->dir));

    narrow_ray_hit first = {ray->max_t, {0, 0, 0}, CAROM_NONE};
    uint32_t part = 0;
    while (bvh_next_along(&walk, first.t, work, &part) && work_spend(work, RAY_TEST_WORK)) {
        dvec corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = dvec_sub(world_corner(&placed, part, i), ray->origin);
        double t = ray_meets_triangle(ray->dir, ray->max_t, corners, hair);
        if (t < 0 || t > first.t || (t == first.t && part > first.part)) continue;
        first = (narrow_ray_hit){t, triangle_area_normal(corners[0], corners[1], corners[2]), part};
    }
    if (first.part == CAROM_NONE) return false;
    first.normal = normal_facing(first.normal, ray->dir);
    *hit = first;
    return true;
}

/* A rim that is met less than eps before a face is a seam, so it ranks that much later. A face that
 * is met at its very edge comes between the two. */
static double lateness(const convex3 *triangle, convex3_hit hit)
{
    if (!hit.at_corner) return 0;
    return convex3_match_face(triangle, &hit.normal) ? 0.5 : 1;
}

bool mesh_sweep(const placed_shape *mesh, const convex3 *mover, const narrow_sweep *sweep,
                work *work, convex3_hit *hit, convex3 *triangle)
{
    placed_mesh placed = placed_mesh_of(mesh);
    double eps = eps_between(&placed, mover);
    double instant = eps / greater(dvec_length(sweep->delta), eps + DBL_MIN);
    local_box box = local_box_of(&placed, mover, mover->radius + eps);
    bvh_walk walk;
    bvh_walk_along(&walk, &placed.mesh->tree, box.centre, box.half,
                   local_direction(&placed, sweep->delta));

    double best_rank = INFINITY;
    double earliest = INFINITY;
    double limit = lesser(sweep->max_t + instant, 1);
    uint32_t part = 0;
    while (bvh_next_along(&walk, limit, work, &part) && work_spend(work, CONVEX3_SWEEP_WORK)) {
        convex3 candidate;
        convex3_of_part(&candidate, &placed, part);
        convex3_hit found;
        if (!convex3_sweep(mover, &candidate, sweep->delta, limit, eps, &found)) continue;
        bool overlaps = dvec_is_zero(found.normal);
        if (!overlaps && !one_way_blocks(sweep->one_way, found.normal)) continue;
        earliest = lesser(earliest, found.t);
        double rank = found.t + instant * lateness(&candidate, found);
        if (rank >= best_rank && !overlaps) continue;
        best_rank = rank;
        limit = lesser(limit, rank);
        *hit = found;
        *triangle = candidate;
        if (overlaps) break;
    }
    hit->t = earliest;
    return earliest <= sweep->max_t;
}

/* Whether `other` reaches through the triangle, and more than `eps` out on both sides. Its depth
 * would not tell, since a segment is never deep near an edge. */
static bool pierces(const convex3 *other, const convex3 *triangle, double eps)
{
    if (!triangle->face_count) return false;
    slab across = convex3_slab(other, triangle, triangle->faces[0]);
    return lesser(-across.low, across.high) > eps && convex3_touches(other, triangle, 0);
}

/* Whether the push only takes `other` off the edge of one triangle and leaves it in the next. */
static bool crosses_seam(const placed_mesh *placed, const convex3 *other, const convex3 *from,
                         convex3_push push, work *work)
{
    double eps = eps_between(placed, other);
    convex3 pushed = *other;
    convex3_shift(&pushed, dvec_scale(push.normal, push.depth));
    convex3 contact;
    convex3_of_ball(&contact, convex3_contact(&pushed, (dvec){0, 0, 0}, from, push.normal), 0);
    /* A little further, it is clear of the edge, and of all that ends there. */
    convex3_shift(&pushed, dvec_scale(push.normal, eps));
    bvh_walk walk;
    walk_near(&walk, placed, &contact);
    convex3 next;
    while (next_near(&walk, placed, eps, work, &next)) {
        if (convex3_touches(&contact, &next, eps) && pierces(&pushed, &next, eps)) return true;
    }
    return false;
}

/* Out of the triangle that it is deepest in; among equals, by a face rather than a rim. */
convex3_push mesh_push(const placed_shape *mesh, const convex3 *other, work *work)
{
    placed_mesh placed = placed_mesh_of(mesh);
    double hair = greater(placed.magnitude, other->magnitude) * RELATIVE_HAIR;
    bvh_walk walk;
    walk_near(&walk, &placed, other);
    convex3_push deepest = {{1, 0, 0}, 0};
    double best_rank = -INFINITY;
    convex3 from = {.face_count = 0};
    convex3 triangle;
    while (next_near(&walk, &placed, other->radius, work, &triangle)) {
        convex3_push push = convex3_separation(other, &triangle);
        double rank = push.depth + (convex3_match_face(&triangle, &push.normal) ? hair : 0);
        if (rank <= best_rank) continue;
        best_rank = rank;
        deepest = push;
        from = triangle;
    }
    /* Less deep than its radius, it leaves from the mesh's nearest point, and that is no seam. */
    if (!from.face_count || deepest.depth < other->radius ||
        convex3_match_face(&from, &deepest.normal) ||
        !crosses_seam(&placed, other, &from, deepest, work)) {
        return deepest;
    }
    return slab_way_out(convex3_slab(other, &from, from.faces[0]), hair);
}

void mesh_each_piece(const placed_shape *mesh, const carom_aabb3 *region, work *work,
                     narrow_piece_visitor visit, void *user)
{
    placed_mesh placed = placed_mesh_of(mesh);
    convex3 probe;
    convex3_of_upright_box(&probe, *region);
    bvh_walk walk;
    walk_near(&walk, &placed, &probe);
    carom_shape given = {.type = CAROM_SHAPE_TRIANGLE};
    uint32_t part = 0;
    while (bvh_next_near(&walk, 0, work, &part) && work_spend(work, RAY_TEST_WORK)) {
        given.a = dvec_round(mesh_corner(placed.mesh, part, 0));
        given.b = dvec_round(mesh_corner(placed.mesh, part, 1));
        given.c = dvec_round(mesh_corner(placed.mesh, part, 2));
        placed_shape piece;
        placed_shape_of_shape(&piece, 3, &mesh->place, &given, NULL);
        if (carom_aabb3_overlaps(piece.box, *region) && !visit(user, &piece)) return;
    }
}
