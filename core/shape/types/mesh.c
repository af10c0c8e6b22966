/* A triangle mesh, under a tree of boxes in its local space. It has no interior. */
#include <carom/geom3.h>

#include "index/bvh_ray.h"
#include "shape/local_frame.h"
#include "shape/materials.h"
#include "shape/parts.h"
#include "shape/triangle_ray.h"

_Static_assert((int)CAROM_MAX_TRIANGLES <= (int)BVH_MAX_TRIANGLES, "a tree must hold any mesh");

static inline void corners_of(const bvh *tree, uint32_t triangle, carom_vec3 corners[3])
{
    for (int k = 0; k < 3; k++) corners[k] = bvh_corner(tree, triangle, k);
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

static bool build(heap *heap, shape *shape)
{
    const carom_shape *given = &shape->given;
    bvh *tree = heap_alloc(heap, sizeof *tree);
    if (!tree) return false;
    if (!bvh_build(heap, tree, given->vertices, given->indices,
                   (uint32_t)(given->index_count / 3))) {
        heap_free(heap, tree, sizeof *tree);
        return false;
    }
    shape->built = tree;
    return true;
}

static void destroy(heap *heap, void *built)
{
    bvh_free(heap, built);
    heap_free(heap, built, sizeof(bvh));
}

/* ---- Bounds ---- */

static void fit(placed_shape *placed)
{
    const bvh *tree = placed->shape->built;
    placed->box = world_box_around(&placed->place, tree->bounds);
}

static double reach_along(const void *built, dvec dir, work *work)
{
    return bvh_reach(built, dir, work);
}

static carom_aabb3 tight_box(const placed_shape *placed, work *work)
{
    return world_box_by_reach(&placed->place, reach_along, placed->shape->built, work);
}

/* ---- Parts ---- */

SPECIALISED bool search_triangles(const placed_shape *whole, part_search *search, bool along)
{
    const bvh *tree = whole->shape->built;
    local_frame frame = local_frame_of(&whole->place);
    local_box box = local_box_of(&frame, search->probe, search->reach);
    bvh_walk walk;
    if (along) {
        bvh_walk_along(&walk, tree, box.centre, box.half, local_direction(&frame, search->dir));
    } else {
        bvh_walk_near(&walk, tree, box.centre, box.half);
    }
    shape_part part;
    part.one_way = (dvec){0, 0, 0};
    while (along ? bvh_next_along(&walk, search->limit, search->work, &part.index)
                 : bvh_next_near(&walk, search->limit * frame.shrink, search->work, &part.index)) {
        part.number = part.index;
        if (!search->skips_convex) {
            convex3_of_triangle(&part.convex3,
                                world_point(&frame, dvec_of(bvh_corner(tree, part.index, 0))),
                                world_point(&frame, dvec_of(bvh_corner(tree, part.index, 1))),
                                world_point(&frame, dvec_of(bvh_corner(tree, part.index, 2))));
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

static uint32_t list_in_box(const placed_shape *whole, dvec centre, dvec half, work *work,
                            uint32_t *numbers, uint32_t most)
{
    const bvh *tree = whole->shape->built;
    const local_frame frame = local_frame_of(&whole->place);
    const local_box box = local_box_around(&frame, centre, half);
    return bvh_kernels_for(tree, whole->simd)
        ->list_in_box(tree, box.centre, box.half, work, numbers, most);
}

static const shape_parts triangles = {
    .near = triangles_near,
    .along = triangles_along,
    .place = place_triangle,
    .triangle = triangle,
    .list_in_box = list_in_box,
};

static uint32_t material(const shape *shape, uint32_t part)
{
    return carom_materials_get(&shape->given.materials, part);
}

/* ---- Rays ---- */

typedef struct mesh_cast {
    bvh_cast local;
    const bvh *tree;
    triangle_ray *rays;
} mesh_cast;

static double cast_at_triangle(bvh_cast *local, uint32_t number, uint32_t triangle)
{
    const mesh_cast *cast = (mesh_cast *)local;
    triangle_ray *ray = &cast->rays[number];
    work_spend(local->work, RAY_TEST_WORK);
    carom_vec3 corners[3];
    corners_of(cast->tree, triangle, corners);
    triangle_ray_try(ray, corners, triangle);
    return triangle_ray_is_done(ray) ? -1 : ray->first.t;
}

static inline void make_local(bvh_ray *local, const triangle_ray *cast)
{
    local->origin = local_point(cast->frame, cast->ray->origin);
    local->dir = local_direction(cast->frame, cast->ray->dir);
    local->width = triangle_ray_reach(cast);
    local->max_t = cast->ray->max_t;
}

static bool raycast(const placed_shape *whole, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit)
{
    const bvh *tree = whole->shape->built;
    const triangle_target target = triangle_target_of(whole);
    triangle_ray exact;
    triangle_ray_start(&exact, &target, ray);
    bvh_ray local;
    make_local(&local, &exact);
    mesh_cast cast = {{cast_at_triangle, work, &local, 1, ray->stops_at_any}, tree, &exact};
    bvh_kernels_for(tree, whole->simd)->cast_one(tree, &cast.local);
    return triangle_ray_finish(&exact, hit);
}

_Static_assert((int)RAY_BUNDLE_SIZE <= (int)BVH_BUNDLE_SIZE, "a tree must take a whole bundle");

static void raycast_bundle(const placed_shape *whole, ray_bundle *bundle, work *work)
{
    const bvh *tree = whole->shape->built;
    const triangle_target target = triangle_target_of(whole);
    triangle_ray exact[RAY_BUNDLE_SIZE];
    bvh_ray local[RAY_BUNDLE_SIZE];
    for (uint32_t i = 0; i < bundle->count; i++) {
        triangle_ray_start(&exact[i], &target, &bundle->rays[i]);
        make_local(&local[i], &exact[i]);
    }
    const bool takes_any = bundle->rays[0].stops_at_any;
    mesh_cast cast = {{cast_at_triangle, work, local, bundle->count, takes_any}, tree, exact};
    bvh_kernels_for(tree, whole->simd)->cast_bundle(tree, &cast.local, bundle->room);
    for (uint32_t i = 0; i < bundle->count; i++) triangle_ray_finish(&exact[i], &bundle->hits[i]);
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
    .load = load_by_parts,
    .fit = fit,
    .tight_box = tight_box,
    .parts = &triangles,
    .material = material,
    .raycast = raycast,
    .raycast_bundle = raycast_bundle,
    .bundle_room = sizeof(bvh_bundle),
};
