/* A triangle mesh, under a tree of boxes in its local space. It has no interior. */
#include <carom/geom3.h>

#include "index/bvh.h"
#include "shape/local_frame.h"
#include "shape/narrow.h"
#include "shape/parts.h"

_Static_assert((int)CAROM_MAX_TRIANGLES <= (int)BVH_MAX_ITEMS, "a tree must hold any mesh");

typedef struct mesh {
    bvh tree; /* a handle is a triangle's number */
    const carom_vec3 *vertices;
    const uint32_t *indices;
} mesh;

static inline dvec mesh_corner(const mesh *mesh, uint32_t triangle, int corner)
{
    return dvec_of(mesh->vertices[mesh->indices[3 * (size_t)triangle + (size_t)corner]]);
}

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    (void)dims;
    size_t count = given->indices ? given->index_count : 0;
    size_t vertex_count = given->vertices ? given->vertex_count : 0;
    if (count / 3 > CAROM_MAX_TRIANGLES) {
        return context_fail(context, CAROM_TOO_LARGE,
                            "shape.indices must have at most %d triangles, got %zu",
                            CAROM_MAX_TRIANGLES, count / 3);
    }
    if (count == 0 || count % 3 != 0) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.indices must have 3 for each of 1 or more triangles, got %zu",
                            count);
    }
    for (size_t i = 0; i < count; i++) {
        if (given->indices[i] < vertex_count) continue;
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.indices must be below %zu, the number of shape.vertices, got %u",
                            vertex_count, (unsigned)given->indices[i]);
    }
    return check_reals(context, "shape.vertices", (const float *)given->vertices, 3 * vertex_count);
}

/* ---- Building ---- */

static carom_aabb3 box_of_triangle(const void *user, uint32_t triangle)
{
    dvec a = mesh_corner(user, triangle, 0);
    dvec b = mesh_corner(user, triangle, 1);
    dvec c = mesh_corner(user, triangle, 2);
    return (carom_aabb3){dvec_round(dvec_lesser(a, dvec_lesser(b, c))),
                         dvec_round(dvec_greater(a, dvec_greater(b, c)))};
}

static bool build(heap *heap, shape *shape)
{
    mesh *made = heap_alloc(heap, sizeof *made);
    if (!made) return false;
    *made = (mesh){.vertices = shape->given.vertices, .indices = shape->given.indices};
    uint32_t count = (uint32_t)(shape->given.index_count / 3);
    if (!bvh_build(heap, &made->tree, count, box_of_triangle, made)) {
        heap_free(heap, made, sizeof *made);
        return false;
    }
    shape->built = made;
    return true;
}

static void destroy(heap *heap, void *built)
{
    mesh *mesh = built;
    bvh_free(heap, &mesh->tree);
    heap_free(heap, mesh, sizeof *mesh);
}

/* ---- Bounds ---- */

static void load(placed_shape *placed, const carom_shape *given, const shape *made)
{
    (void)given;
    placed->shape = made;
    placed->concave = true;
    placed->by_parts = true;
}

/* The box around its placed local box, which is loose if it is rotated. */
static void fit(placed_shape *placed)
{
    const mesh *mesh = placed->shape->built;
    const affine *place = &placed->place;
    carom_aabb3 own = mesh->tree.bounds;
    const dvec ends[3][2] = {{dvec_scale(place->x, own.min.x), dvec_scale(place->x, own.max.x)},
                             {dvec_scale(place->y, own.min.y), dvec_scale(place->y, own.max.y)},
                             {dvec_scale(place->z, own.min.z), dvec_scale(place->z, own.max.z)}};
    dvec low = {0, 0, 0};
    dvec high = low;
    for (int axis = 0; axis < 3; axis++) {
        low = dvec_add(low, dvec_lesser(ends[axis][0], ends[axis][1]));
        high = dvec_add(high, dvec_greater(ends[axis][0], ends[axis][1]));
    }
    placed->box = (carom_aabb3){dvec_round(dvec_add(place->origin, low)),
                                dvec_round(dvec_add(place->origin, high))};
}

static double reach_of_triangle(const void *user, uint32_t triangle, dvec dir)
{
    double reach = -INFINITY;
    for (int i = 0; i < 3; i++)
        reach = greater(reach, dvec_dot(dir, mesh_corner(user, triangle, i)));
    return reach;
}

/* How far the placed mesh reaches from its origin along each world axis, the way `sign` says. */
static dvec reaches(const mesh *mesh, const affine *place, double sign, work *work)
{
    const dvec rows[3] = {{place->x.x, place->y.x, place->z.x},
                          {place->x.y, place->y.y, place->z.y},
                          {place->x.z, place->y.z, place->z.z}};
    double along[3];
    for (int i = 0; i < 3; i++) {
        double reach =
            bvh_reach(&mesh->tree, dvec_scale(rows[i], sign), reach_of_triangle, mesh, work);
        along[i] = isinf(reach) ? 0 : reach * sign;
    }
    return (dvec){along[0], along[1], along[2]};
}

static carom_aabb3 tight_box(const placed_shape *placed, work *work)
{
    const mesh *mesh = placed->shape->built;
    const affine *place = &placed->place;
    return (carom_aabb3){dvec_round(dvec_add(place->origin, reaches(mesh, place, -1, work))),
                         dvec_round(dvec_add(place->origin, reaches(mesh, place, 1, work)))};
}

/* ---- Parts ---- */

SPECIALISED bool search_triangles(const placed_shape *whole, part_search *search, bool along)
{
    const mesh *mesh = whole->shape->built;
    local_frame frame = local_frame_of(&whole->place);
    local_box box = local_box_of(&frame, search->probe, search->reach);
    bvh_walk walk;
    if (along) {
        bvh_walk_along(&walk, &mesh->tree, box.centre, box.half,
                       local_direction(&frame, search->dir));
    } else {
        bvh_walk_near(&walk, &mesh->tree, box.centre, box.half);
    }
    shape_part part;
    part.one_way = (dvec){0, 0, 0};
    while (along ? bvh_next_along(&walk, search->limit, search->work, &part.index)
                 : bvh_next_near(&walk, search->limit * frame.shrink, search->work, &part.index)) {
        part.number = part.index;
        if (!search->skips_convex) {
            convex3_of_triangle(&part.convex3,
                                world_point(&frame, mesh_corner(mesh, part.index, 0)),
                                world_point(&frame, mesh_corner(mesh, part.index, 1)),
                                world_point(&frame, mesh_corner(mesh, part.index, 2)));
        }
        if (!search->visit(search, &part)) return false;
    }
    return true;
}

static bool triangles_near(const placed_shape *whole, part_search *search)
{
    return search_triangles(whole, search, false);
}

static bool triangles_along(const placed_shape *whole, part_search *search)
{
    return search_triangles(whole, search, true);
}

static void place_triangle(const placed_shape *whole, const shape_part *part, placed_shape *placed)
{
    const mesh *mesh = whole->shape->built;
    const uint32_t *corners = &mesh->indices[3 * (size_t)part->index];
    placed_shape_of_triangle(placed, &whole->place, mesh->vertices[corners[0]],
                             mesh->vertices[corners[1]], mesh->vertices[corners[2]]);
}

static const shape_parts triangles = {
    .near = triangles_near,
    .along = triangles_along,
    .place = place_triangle,
};

/* It works on bare corners, which saves making a convex form for each triangle. */
static bool raycast(const placed_shape *whole, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit)
{
    const mesh *mesh = whole->shape->built;
    local_frame frame = local_frame_of(&whole->place);
    double hair =
        greater(placed_shape_magnitude(whole), dvec_magnitude(ray->origin)) * RELATIVE_HAIR;
    bvh_walk walk;
    bvh_walk_along(&walk, &mesh->tree, local_point(&frame, ray->origin),
                   dvec_scale((dvec){1, 1, 1}, hair * frame.shrink),
                   local_direction(&frame, ray->dir));

    narrow_ray_hit first = {ray->max_t, {0, 0, 0}, CAROM_NONE};
    uint32_t part = 0;
    while (bvh_next_along(&walk, first.t, work, &part) && work_spend(work, RAY_TEST_WORK)) {
        dvec corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = dvec_sub(world_point(&frame, mesh_corner(mesh, part, i)), ray->origin);
        double t = ray_meets_triangle(ray->dir, ray->max_t, corners, hair);
        if (t < 0 || t > first.t || (t == first.t && part > first.part)) continue;
        first = (narrow_ray_hit){t, triangle_area_normal(corners[0], corners[1], corners[2]), part};
    }
    if (first.part == CAROM_NONE) return false;
    first.normal = normal_facing(first.normal, ray->dir);
    *hit = first;
    return true;
}

const shape_descriptor mesh_descriptor = {
    .name = "mesh",
    .traits = SHAPE_IN_3D | SHAPE_BOUNDED | SHAPE_SCENERY | SHAPE_NUMBERED_PARTS,
    .fields = {SHAPE_ARRAY(FIELD_VEC3_ARRAY, vertices, vertex_count),
               SHAPE_ARRAY(FIELD_WORD_ARRAY, indices, index_count)},
    .check = check,
    .build = build,
    .destroy = destroy,
    .load = load,
    .fit = fit,
    .tight_box = tight_box,
    .parts = &triangles,
    .raycast = raycast,
};
