/* A triangle mesh, under a tree of boxes in its local space. It has no interior. */
#include <carom/geom3.h>

#include "index/bvh.h"
#include "shape/local_frame.h"
#include "shape/materials.h"
#include "shape/parts.h"
#include "shape/triangle_ray.h"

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
    TRY(materials_check(context, &given->materials, count / 3, "triangles"));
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

static void fit(placed_shape *placed)
{
    const mesh *mesh = placed->shape->built;
    placed->box = world_box_around(&placed->place, mesh->tree.bounds);
}

static double reach_of_triangle(const void *user, uint32_t triangle, dvec dir)
{
    double reach = -INFINITY;
    for (int i = 0; i < 3; i++)
        reach = greater(reach, dvec_dot(dir, mesh_corner(user, triangle, i)));
    return reach;
}

static double reach_along(const void *built, dvec dir, work *work)
{
    const mesh *mesh = built;
    return bvh_reach(&mesh->tree, dir, reach_of_triangle, mesh, work);
}

static carom_aabb3 tight_box(const placed_shape *placed, work *work)
{
    return world_box_by_reach(&placed->place, reach_along, placed->shape->built, work);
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

static void triangle(const shape *shape, uint32_t number, carom_vec3 corners[3])
{
    const uint32_t *indices = &shape->given.indices[3 * (size_t)number];
    for (int i = 0; i < 3; i++) corners[i] = shape->given.vertices[indices[i]];
}

static void place_triangle(const placed_shape *whole, const shape_part *part, placed_shape *placed)
{
    carom_vec3 corners[3];
    triangle(whole->shape, part->index, corners);
    placed_shape_of_triangle(placed, &whole->place, corners[0], corners[1], corners[2]);
}

static const shape_parts triangles = {
    .near = triangles_near,
    .along = triangles_along,
    .place = place_triangle,
    .triangle = triangle,
};

static uint32_t material(const shape *shape, uint32_t part)
{
    return carom_materials_get(&shape->given.materials, part);
}

static bool raycast(const placed_shape *whole, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit)
{
    const mesh *mesh = whole->shape->built;
    triangle_ray cast;
    triangle_ray_start(&cast, whole, ray);
    double reach = cast.hair * cast.frame.shrink;
    bvh_walk walk;
    bvh_walk_along(&walk, &mesh->tree, local_point(&cast.frame, ray->origin),
                   (dvec){reach, reach, reach}, local_direction(&cast.frame, ray->dir));
    uint32_t part = 0;
    while (bvh_next_along(&walk, cast.first.t, work, &part) && work_spend(work, RAY_TEST_WORK)) {
        const uint32_t *at = &mesh->indices[3 * (size_t)part];
        const carom_vec3 corners[] = {mesh->vertices[at[0]], mesh->vertices[at[1]],
                                      mesh->vertices[at[2]]};
        triangle_ray_try(&cast, corners, part);
        if (triangle_ray_is_done(&cast)) break;
    }
    return triangle_ray_finish(&cast, hit);
}

const shape_descriptor mesh_descriptor = {
    .name = "mesh",
    .traits = SHAPE_IN_3D | SHAPE_BOUNDED | SHAPE_SCENERY | SHAPE_NUMBERED_PARTS,
    .fields = {SHAPE_ARRAY(FIELD_VEC3_ARRAY, vertices, vertex_count),
               SHAPE_ARRAY(FIELD_WORD_ARRAY, indices, index_count),
               SHAPE_LATER_ARRAY(FIELD_MATERIALS, materials.values, materials.count)},
    .check = check,
    .build = build,
    .destroy = destroy,
    .load = load,
    .fit = fit,
    .tight_box = tight_box,
    .parts = &triangles,
    .material = material,
    .raycast = raycast,
};
