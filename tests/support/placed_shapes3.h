/* 3D shapes in a line each, and the narrow phase without its bookkeeping. */
#ifndef CAROM_TESTS_PLACED_SHAPES3_H
#define CAROM_TESTS_PLACED_SHAPES3_H

#include "shape/narrow.h"
#include "support/check.h"
#include "support/counted_heap.h"

#define V(x, y, z) ((dvec){(x), (y), (z)})
#define ORIGIN V(0, 0, 0)
#define UP V(0, 1, 0)

#define assert_dvec(got, want, tolerance)                                                          \
    check_near(dvec_length(dvec_sub((got), (want))), 0, (tolerance), "the error in " #got,         \
               __FILE__, __LINE__)

static inline work *endless_work(work *work)
{
    work->left = INT64_MAX;
    return work;
}

#define ENDLESS endless_work(&(work){0})

static inline dvec random_dvec(rng *rng, double reach)
{
    double x = rng_real(rng, -reach, reach);
    double y = rng_real(rng, -reach, reach);
    return V(x, y, rng_real(rng, -reach, reach));
}

static inline affine random_rotation(rng *rng, dvec pos, double scale)
{
    carom_vec3 axis = dvec_round(random_dvec(rng, 1));
    return affine_3d(pos, (carom_quat){axis.x, axis.y, axis.z, rng_real(rng, 0.01, 1)}, scale);
}

static inline placed_shape placed(carom_shape given, affine place)
{
    placed_shape made;
    placed_shape_of_shape(&made, 3, &place, &given, NULL);
    return made;
}

static inline placed_shape box_between(dvec low, dvec high)
{
    placed_shape made;
    placed_shape_of_corners(&made, 3, (carom_aabb3){dvec_round(low), dvec_round(high)});
    return made;
}

static inline placed_shape ball_at(dvec centre, float radius)
{
    return placed((carom_shape){.type = CAROM_SHAPE_BALL, .radius = radius}, affine_shift(centre));
}

/* A capsule, segment or triangle. */
static inline placed_shape cornered(carom_shape_type type, dvec a, dvec b, dvec c, float radius)
{
    carom_shape given = {
        .type = type, .a = dvec_round(a), .b = dvec_round(b), .c = dvec_round(c), .radius = radius};
    return placed(given, affine_shift(ORIGIN));
}

static inline placed_shape capsule_between(dvec a, dvec b, float radius)
{
    return cornered(CAROM_SHAPE_CAPSULE, a, b, b, radius);
}

static inline placed_shape triangle_of(dvec a, dvec b, dvec c)
{
    return cornered(CAROM_SHAPE_TRIANGLE, a, b, c, 0);
}

static inline placed_shape plane_of(dvec normal, dvec point)
{
    carom_shape given = {
        .type = CAROM_SHAPE_PLANE, .normal = dvec_round(normal), .point = dvec_round(point)};
    return placed(given, affine_shift(ORIGIN));
}

static inline placed_shape moved(placed_shape from, dvec shift)
{
    placed_shape_move_to(&from, dvec_add(from.place.origin, shift));
    return from;
}

/* Each three corners are a triangle. End it with release_mesh. */
static inline placed_shape mesh_of(heap *heap, const carom_vec3 *corners, uint32_t count,
                                   affine place)
{
    uint32_t *indices = test_malloc(count * sizeof *indices);
    for (uint32_t i = 0; i < count; i++) indices[i] = i;
    carom_shape given = {.type = CAROM_SHAPE_MESH,
                         .vertices = corners,
                         .vertex_count = count,
                         .indices = indices,
                         .index_count = count};
    shape *made = shape_create_in(heap, &given, 3);
    test_free(indices);
    assert_non_null(made);
    placed_shape whole;
    placed_shape_of_shape(&whole, 3, &place, &made->given, made);
    return whole;
}

static inline void release_mesh(heap *heap, const placed_shape *mesh)
{
    shape_release((shape *)mesh->shape);
    assert_int_equal(heap->used, 0);
}

/* A miss has t = -1. */
static inline narrow_ray_hit cast(placed_shape target, dvec origin, dvec dir)
{
    narrow_ray ray = {origin, dir, INFINITY, false, false};
    narrow_ray_hit hit;
    return narrow_phase_3d.raycast(&target, &ray, ENDLESS, &hit) ? hit : (narrow_ray_hit){.t = -1};
}

/* A miss has t = -1. */
static inline narrow_impact swept(placed_shape mover, placed_shape obstacle, dvec delta)
{
    narrow_sweep way = {.delta = delta, .max_t = 1, .wants_point = true};
    narrow_impact impact;
    bool hit = narrow_phase_3d.sweep(&mover, &obstacle, &way, ENDLESS, &impact);
    return hit ? impact : (narrow_impact){.t = -1};
}

static inline narrow_push pushed(placed_shape a, placed_shape b)
{
    return narrow_phase_3d.push(&a, &b, ENDLESS);
}

static inline bool touching(placed_shape a, placed_shape b, double margin)
{
    bool touch = narrow_phase_3d.touches(&a, &b, margin, ENDLESS);
    assert_int_equal(narrow_phase_3d.touches(&b, &a, margin, ENDLESS), touch);
    return touch;
}

#endif
