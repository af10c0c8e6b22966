/* The narrow phase in 3D: every placed shape but a mesh is one solid. */
#include "shape/narrow3_mesh.h"

static dvec world_point(const placed_shape *placed, int number)
{
    return affine_point(&placed->place, dvec_of(placed->points[number]));
}

static void convex3_of_box(convex3 *convex, const placed_shape *box)
{
    if (box->upright) {
        convex3_of_upright_box(convex, box->box);
        return;
    }
    const affine *place = &box->place;
    double scale = dvec_length(place->x);
    dvec axes[3] = {dvec_scale(place->x, 1 / scale), dvec_scale(place->y, 1 / scale),
                    dvec_scale(place->z, 1 / scale)};
    convex3_of_oriented_box(convex, place->origin, axes,
                            dvec_scale(dvec_of(box->points[0]), scale));
}

static void convex3_of_placed_shape(convex3 *convex, const placed_shape *placed)
{
    switch (placed->type) {
    case CAROM_SHAPE_BOX: convex3_of_box(convex, placed); break;
    case CAROM_SHAPE_CAPSULE:
    case CAROM_SHAPE_SEGMENT:
        convex3_of_capsule(convex, world_point(placed, 0), world_point(placed, 1),
                           placed->world_radius);
        break;
    case CAROM_SHAPE_TRIANGLE:
        convex3_of_triangle(convex, world_point(placed, 0), world_point(placed, 1),
                            world_point(placed, 2));
        break;
    case CAROM_SHAPE_PLANE:
        convex3_of_plane(convex, world_point(placed, 1),
                         dvec_unit(affine_direction(&placed->place, dvec_of(placed->points[0]))));
        break;
    default: convex3_of_ball(convex, placed_shape_ball_centre(placed), placed->world_radius); break;
    }
}

static bool is_mesh(const placed_shape *placed)
{
    return placed->type == CAROM_SHAPE_MESH;
}

static bool touches(const placed_shape *a, const placed_shape *b, double margin, work *work)
{
    convex3 one;
    convex3_of_placed_shape(&one, is_mesh(a) ? b : a);
    if (is_mesh(a) || is_mesh(b)) return mesh_touches(is_mesh(a) ? a : b, &one, margin, work);
    convex3 other;
    convex3_of_placed_shape(&other, b);
    work_spend(work, CONVEX3_TEST_WORK);
    return convex3_touches(&one, &other, margin);
}

static bool raycast(const placed_shape *target, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit)
{
    if (is_mesh(target)) return mesh_raycast(target, ray, work, hit);
    convex3 body;
    convex3_of_placed_shape(&body, target);
    work_spend(work, RAY_TEST_WORK);
    bool has_surface =
        body.face_count || target->type == CAROM_SHAPE_BALL || target->type == CAROM_SHAPE_CAPSULE;
    convex3_hit found;
    if (!has_surface || !convex3_raycast(&body, ray->origin, ray->dir, ray->max_t, &found))
        return false;
    if (ray->skip_inside && dvec_is_zero(found.normal)) return false;
    *hit = (narrow_ray_hit){found.t, found.normal, CAROM_NONE};
    return true;
}

static dvec closest(const placed_shape *target, dvec point, work *work)
{
    if (is_mesh(target)) return mesh_closest(target, point, work);
    convex3 body;
    convex3_of_placed_shape(&body, target);
    work_spend(work, RAY_TEST_WORK);
    return convex3_closest(&body, point);
}

/* `mover` is no mesh. */
static bool sweep_convex(const placed_shape *mover, const placed_shape *obstacle,
                         const narrow_sweep *way, work *work, narrow_impact *impact)
{
    convex3 moving;
    convex3 still;
    convex3_hit hit;
    convex3_of_placed_shape(&moving, mover);
    if (is_mesh(obstacle)) {
        if (!mesh_sweep(obstacle, &moving, way, work, &hit, &still)) return false;
    } else {
        convex3_of_placed_shape(&still, obstacle);
        work_spend(work, CONVEX3_SWEEP_WORK);
        double eps = greater(moving.magnitude, still.magnitude) * RELATIVE_EPS;
        if (!convex3_sweep(&moving, &still, way->delta, way->max_t, eps, &hit)) return false;
    }
    if (!one_way_blocks(way->one_way, hit.normal)) return false;
    *impact = (narrow_impact){hit.t, hit.normal, mover->place.origin, hit.at_corner, {0, 0, 0}};
    if (way->wants_point && !dvec_is_zero(hit.normal)) {
        impact->point = convex3_contact(&moving, dvec_scale(way->delta, hit.t), &still, hit.normal);
    }
    return true;
}

static bool sweep(const placed_shape *mover, const placed_shape *obstacle, const narrow_sweep *way,
                  work *work, narrow_impact *impact)
{
    if (!is_mesh(mover)) return sweep_convex(mover, obstacle, way, work, impact);

    /* As the mesh sees it, the other moves the opposite way. */
    narrow_sweep back = *way;
    back.delta = dvec_scale(way->delta, -1);
    back.one_way = dvec_scale(way->one_way, -1);
    const placed_shape *other = obstacle;
    const placed_shape *mesh = mover;
    if (!sweep_convex(other, mesh, &back, work, impact)) return false;
    impact->normal = dvec_scale(impact->normal, -1);
    impact->point = dvec_along(impact->point, way->delta, impact->t);
    return true;
}

static narrow_push separation(const placed_shape *a, const placed_shape *b, work *work)
{
    convex3 of_a;
    convex3 of_b;
    convex3_push way;
    if (is_mesh(a) || is_mesh(b)) {
        convex3_of_placed_shape(&of_a, is_mesh(a) ? b : a);
        way = mesh_push(is_mesh(a) ? a : b, &of_a, work);
        if (is_mesh(a)) way.normal = dvec_scale(way.normal, -1);
    } else {
        convex3_of_placed_shape(&of_a, a);
        convex3_of_placed_shape(&of_b, b);
        work_spend(work, CONVEX3_TEST_WORK);
        way = convex3_separation(&of_a, &of_b);
    }
    return (narrow_push){way.normal, way.depth};
}

static narrow_push push(const placed_shape *a, const placed_shape *b, work *work)
{
    narrow_push way = separation(a, b, work);
    way.depth = greater(way.depth, 0);
    return way;
}

static void each_piece(const placed_shape *whole, const carom_aabb3 *region, work *work,
                       narrow_piece_visitor visit, void *user)
{
    if (is_mesh(whole)) {
        mesh_each_piece(whole, region, work, visit, user);
    } else {
        visit(user, whole);
    }
}

const narrow_phase narrow_phase_3d = {
    .touches = touches,
    .raycast = raycast,
    .closest = closest,
    .sweep = sweep,
    .push = push,
    .separation = separation,
    .each_piece = each_piece,
};
