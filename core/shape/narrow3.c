/* The narrow phase in 3D: every figure but a mesh is one solid. */
#include "shape/narrow3_mesh.h"

static dvec world_point(const figure *figure, int number)
{
    return affine_point(&figure->place, dvec_of(figure->points[number]));
}

static void solid_of_box(solid *solid, const figure *box)
{
    if (box->upright) {
        solid_of_upright_box(solid, box->box);
        return;
    }
    const affine *place = &box->place;
    double scale = dvec_length(place->x);
    dvec axes[3] = {dvec_scale(place->x, 1 / scale), dvec_scale(place->y, 1 / scale),
                    dvec_scale(place->z, 1 / scale)};
    solid_of_turned_box(solid, place->origin, axes, dvec_scale(dvec_of(box->points[0]), scale));
}

static void solid_of_figure(solid *solid, const figure *figure)
{
    switch (figure->type) {
    case CAROM_SHAPE_BOX: solid_of_box(solid, figure); break;
    case CAROM_SHAPE_CAPSULE:
    case CAROM_SHAPE_SEGMENT:
        solid_of_capsule(solid, world_point(figure, 0), world_point(figure, 1),
                         figure->world_radius);
        break;
    case CAROM_SHAPE_TRIANGLE:
        solid_of_triangle(solid, world_point(figure, 0), world_point(figure, 1),
                          world_point(figure, 2));
        break;
    case CAROM_SHAPE_PLANE:
        solid_of_plane(solid, world_point(figure, 1),
                       dvec_unit(affine_direction(&figure->place, dvec_of(figure->points[0]))));
        break;
    default: solid_of_ball(solid, figure_ball_centre(figure), figure->world_radius); break;
    }
}

static bool is_mesh(const figure *figure)
{
    return figure->type == CAROM_SHAPE_MESH;
}

static bool touches(const figure *a, const figure *b, double margin, work *work)
{
    solid one;
    solid_of_figure(&one, is_mesh(a) ? b : a);
    if (is_mesh(a) || is_mesh(b)) return mesh_touches(is_mesh(a) ? a : b, &one, margin, work);
    solid other;
    solid_of_figure(&other, b);
    work_spend(work, SOLID_TEST_WORK);
    return solids_touch(&one, &other, margin);
}

static bool raycast(const figure *target, const narrow_ray *ray, work *work, narrow_ray_hit *hit)
{
    if (is_mesh(target)) return mesh_raycast(target, ray, work, hit);
    solid body;
    solid_of_figure(&body, target);
    work_spend(work, RAY_TEST_WORK);
    bool has_surface =
        body.face_count || target->type == CAROM_SHAPE_BALL || target->type == CAROM_SHAPE_CAPSULE;
    solid_hit found;
    if (!has_surface || !solid_raycast(&body, ray->origin, ray->dir, ray->max_t, &found))
        return false;
    if (ray->skip_inside && dvec_is_zero(found.normal)) return false;
    *hit = (narrow_ray_hit){found.t, found.normal, CAROM_NONE};
    return true;
}

static dvec closest(const figure *target, dvec point, work *work)
{
    if (is_mesh(target)) return mesh_closest(target, point, work);
    solid body;
    solid_of_figure(&body, target);
    work_spend(work, RAY_TEST_WORK);
    return solid_closest(&body, point);
}

/* `mover` is no mesh. */
static bool sweep_solid(const figure *mover, const figure *obstacle, const narrow_sweep *way,
                        work *work, narrow_impact *impact)
{
    solid moving;
    solid still;
    solid_hit hit;
    solid_of_figure(&moving, mover);
    if (is_mesh(obstacle)) {
        if (!mesh_sweep(obstacle, &moving, way, work, &hit, &still)) return false;
    } else {
        solid_of_figure(&still, obstacle);
        work_spend(work, SOLID_SWEEP_WORK);
        double eps = greater(moving.magnitude, still.magnitude) * RELATIVE_EPS;
        if (!solid_sweep(&moving, &still, way->delta, way->max_t, eps, &hit)) return false;
    }
    if (!one_way_blocks(way->one_way, hit.normal)) return false;
    *impact = (narrow_impact){hit.t, hit.normal, mover->place.origin, hit.at_corner, {0, 0, 0}};
    if (way->wants_point && !dvec_is_zero(hit.normal)) {
        impact->point = solid_contact(&moving, dvec_scale(way->delta, hit.t), &still, hit.normal);
    }
    return true;
}

static bool sweep(const figure *mover, const figure *obstacle, const narrow_sweep *way, work *work,
                  narrow_impact *impact)
{
    if (!is_mesh(mover)) return sweep_solid(mover, obstacle, way, work, impact);

    /* As the mesh sees it, the other moves the opposite way. */
    narrow_sweep back = *way;
    back.delta = dvec_scale(way->delta, -1);
    back.one_way = dvec_scale(way->one_way, -1);
    const figure *other = obstacle;
    const figure *mesh = mover;
    if (!sweep_solid(other, mesh, &back, work, impact)) return false;
    impact->normal = dvec_scale(impact->normal, -1);
    impact->point = dvec_along(impact->point, way->delta, impact->t);
    return true;
}

static narrow_push separation(const figure *a, const figure *b, work *work)
{
    solid of_a;
    solid of_b;
    solid_push way;
    if (is_mesh(a) || is_mesh(b)) {
        solid_of_figure(&of_a, is_mesh(a) ? b : a);
        way = mesh_push(is_mesh(a) ? a : b, &of_a, work);
        if (is_mesh(a)) way.normal = dvec_scale(way.normal, -1);
    } else {
        solid_of_figure(&of_a, a);
        solid_of_figure(&of_b, b);
        work_spend(work, SOLID_TEST_WORK);
        way = solid_separation(&of_a, &of_b);
    }
    return (narrow_push){way.normal, way.depth};
}

static narrow_push push(const figure *a, const figure *b, work *work)
{
    narrow_push way = separation(a, b, work);
    way.depth = greater(way.depth, 0);
    return way;
}

static void each_piece(const figure *whole, const carom_aabb3 *region, work *work,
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
