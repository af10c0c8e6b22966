#include <stdlib.h>

#include "geom/triangle.h"
#include "index/bvh_ray.h"
#include "support/placed_shapes3.h"

enum { COUNT = 3000 };

typedef enum layout { SCATTERED, COINCIDENT, CROWDING, ON_A_LATTICE, FAR_AWAY, LAYOUTS } layout;

static const uint32_t counts[] = {0, 1, 8, 9, 65, COUNT};
static carom_vec3 vertices[3 * COUNT];
static uint32_t indices[3 * COUNT];

static void lay_out(rng *rng, layout how)
{
    for (uint32_t i = 0; i < COUNT; i++) {
        dvec start = how == COINCIDENT ? UP : random_dvec(rng, 20);
        dvec reaches[] = {ORIGIN, random_dvec(rng, 3), random_dvec(rng, i % 7 ? 3 : 0.01)};
        if (how == CROWDING) {
            /* Every split by area peels off only the largest few. */
            start = dvec_scale(V(1, 1, 1), ldexp(1, 29 - (int)(i % 170)));
            reaches[1] = reaches[2] = ORIGIN;
        } else if (how == FAR_AWAY) {
            start = dvec_add(start, V(1e5, -3e4, 0));
        } else if (how != SCATTERED) {
            start = how == COINCIDENT ? start : V(round(start.x), 0, round(start.z));
            reaches[1] = V(1, 0, 0);
            reaches[2] = V(0, 0, 1);
        }
        for (uint32_t k = 0; k < 3; k++) {
            indices[3 * i + k] = 3 * i + k;
            vertices[3 * i + k] = dvec_round(dvec_add(start, reaches[k]));
        }
    }
}

static dvec corner_at(uint32_t triangle, uint32_t k)
{
    return dvec_of(vertices[3 * triangle + k]);
}

static int depth_under(const bvh *tree, uint32_t child)
{
    if (child > BVH_NUMBER_MASK) return 0;
    const bvh_node *node = (const bvh_node *)tree->nodes.data + child;
    int deepest = 0;
    for (uint32_t lane = 0; lane < node->count; lane++) {
        int depth = depth_under(tree, node->children[lane]);
        if (depth > deepest) deepest = depth;
    }
    return deepest + 1;
}

/* Each box that the probe reaches comes once, and none that it misses by far. */
static void check_walk(const bvh *tree, uint32_t count, dvec from, dvec dir, double radius)
{
    bool along = radius == 0;
    bool seen[COUNT] = {false};
    bvh_walk walk;
    if (along) {
        bvh_walk_along(&walk, tree, from, ORIGIN, dir);
    } else {
        bvh_walk_near(&walk, tree, from, ORIGIN);
    }
    uint32_t handle = 0;
    while (along ? bvh_next_along(&walk, INFINITY, ENDLESS, &handle)
                 : bvh_next_near(&walk, radius, ENDLESS, &handle)) {
        assert_true(handle < count && !seen[handle]);
        seen[handle] = true;
    }
    placed_shape ball = ball_at(from, (float)radius);
    for (uint32_t i = 0; i < count; i++) {
        dvec slack = dvec_scale(V(1, 1, 1), seen[i] ? 0.3 + tree->magnitude * 0.005 : 0);
        dvec low = dvec_lesser(corner_at(i, 0), dvec_lesser(corner_at(i, 1), corner_at(i, 2)));
        dvec high = dvec_greater(corner_at(i, 0), dvec_greater(corner_at(i, 1), corner_at(i, 2)));
        placed_shape box = box_between(dvec_sub(low, slack), dvec_add(high, slack));
        assert_int_equal(seen[i], along ? cast(box, from, dir).t >= 0 : touching(ball, box, 0));
    }
}

TEST(walks_find_what_a_scan_finds_however_the_boxes_lie)
{
    heap heap = heap_make(NULL);
    rng rng = {7};
    for (int i = 0; i < LAYOUTS * 6; i++) {
        lay_out(&rng, (layout)(i / 6));
        bvh tree;
        assert_true(bvh_build(&heap, &tree, vertices, indices, counts[i % 6]));
        assert_in_range(depth_under(&tree, 0), 1, BVH_MAX_DEPTH);
        for (int k = 0; k < 24; k++) {
            dvec from = random_dvec(&rng, 20);
            dvec dir = random_dvec(&rng, 1);
            if (k & 1) from = V(round(from.x), round(from.y / 20), round(from.z));
            if (k & 2) dir = V(round(dir.x), round(dir.y), round(dir.z));
            check_walk(&tree, counts[i % 6], from, dir, k % 3 ? 0 : 4);
        }
        bvh_free(&heap, &tree);
        assert_int_equal(heap.used, 0);
    }
}

/* ---- Rays ---- */

typedef struct recorder {
    bvh_cast cast;
    bool shortens;
    uint64_t order; /* a hash of the visits */
    size_t visits;
    double first[BVH_BUNDLE_SIZE];
    uint32_t hits[BVH_BUNDLE_SIZE];
} recorder;

static double time_of_hit(const bvh_ray *ray, uint32_t triangle)
{
    dvec corners[3];
    for (uint32_t k = 0; k < 3; k++) corners[k] = dvec_sub(corner_at(triangle, k), ray->origin);
    return ray_meets_triangle(ray->dir, ray->max_t, corners, ray->width);
}

static double record(bvh_cast *cast, uint32_t ray, uint32_t triangle)
{
    recorder *seen = (recorder *)cast;
    seen->order = seen->order * 1000003 + (uint64_t)triangle * BVH_BUNDLE_SIZE + ray;
    seen->visits++;
    double t = time_of_hit(&cast->rays[ray], triangle);
    seen->hits[ray] += t >= 0;
    if (t >= 0) seen->first[ray] = lesser(seen->first[ray], t);
    return lesser(seen->shortens ? seen->first[ray] : INFINITY, cast->rays[ray].max_t);
}

static recorder start_recording(const bvh_ray *rays, uint32_t count, bool shortens, work *work)
{
    recorder seen = {.cast = {record, work, rays, count}, .shortens = shortens};
    for (uint32_t i = 0; i < count; i++) seen.first[i] = INFINITY;
    return seen;
}

/* At a corner, an edge or the middle of a triangle, from near or far, and often along an axis. */
static bvh_ray draw_ray(rng *rng, const bvh *tree, uint32_t count, uint32_t k)
{
    uint32_t triangle = count ? k * 7919 % count : 0;
    dvec aim = corner_at(triangle, 0);
    for (uint32_t i = 1; i <= k % 3; i++) {
        aim = dvec_along(aim, dvec_sub(corner_at(triangle, i), aim), 0.4);
    }
    dvec dir = random_dvec(rng, 1);
    if (k & 4) dir = V(round(dir.x), round(dir.y), round(dir.z));
    double distance = k % 11 ? k % 5 * 3 : 1e7;
    dvec origin = dvec_along(aim, dir, -distance);
    double width = greater(tree->magnitude, dvec_magnitude(origin)) * RELATIVE_HAIR;
    return (bvh_ray){origin, dir, width, k & 8 ? distance : INFINITY};
}

/* Casts the rays both ways on both instruction sets, and returns how many visits a bundle made. */
static size_t check_casts(const bvh *tree, const recorder *scan, bool shortens)
{
    static bvh_bundle room;
    const bvh_ray *rays = scan->cast.rays;
    work works[] = {{INT32_MAX}, {INT32_MAX}};
    recorder bundles[2];
    for (int simd = 0; simd < 2; simd++) {
        const bvh_ray_kernels *kernels = bvh_kernels_for(tree, simd);
        bundles[simd] = start_recording(rays, scan->cast.count, shortens, &works[simd]);
        kernels->cast_bundle(tree, &bundles[simd].cast, &room);
        for (uint32_t i = 0; i < scan->cast.count; i++) {
            recorder one = start_recording(&rays[i], 1, shortens, &works[simd]);
            kernels->cast_one(tree, &one.cast);
            assert_true(one.first[0] == scan->first[i] && bundles[simd].first[i] == scan->first[i]);
            assert_true(shortens || one.hits[0] == scan->hits[i]);
            assert_true(shortens || bundles[simd].hits[i] == scan->hits[i]);
            bundles[simd].order ^= one.order;
        }
    }
    assert_int_equal(bundles[0].order, bundles[1].order);
    assert_int_equal(works[0].left, works[1].left);
    return bundles[0].visits;
}

TEST(rays_hit_what_a_scan_hits_and_alike_on_every_instruction_set)
{
    heap heap = heap_make(NULL);
    rng rng = {9};
    for (uint32_t i = 0; i < LAYOUTS * 6; i++) {
        lay_out(&rng, (layout)(i / 6));
        uint32_t count = counts[i % 6];
        bvh tree;
        assert_true(bvh_build(&heap, &tree, vertices, indices, count));
        bvh_ray rays[BVH_BUNDLE_SIZE];
        recorder scan = start_recording(rays, BVH_BUNDLE_SIZE - i % 2 * 27, false, ENDLESS);
        for (uint32_t k = 0; k < scan.cast.count; k++) {
            rays[k] = draw_ray(&rng, &tree, count, k);
            for (uint32_t triangle = 0; triangle < count; triangle++) {
                record(&scan.cast, k, triangle);
            }
        }
        size_t all = check_casts(&tree, &scan, false);
        size_t nearest = check_casts(&tree, &scan, true);
        if (i / 6 == SCATTERED && count == COUNT) assert_true(nearest < all && all < 2 * COUNT);
        bvh_free(&heap, &tree);
    }
}

TEST(a_tree_over_a_grid_takes_little_memory)
{
    rng rng = {10};
    lay_out(&rng, ON_A_LATTICE);
    heap heap = heap_make(NULL);
    bvh tree;
    assert_true(bvh_build(&heap, &tree, vertices, indices, COUNT));
    assert_in_range(heap.used, 16 * COUNT, 36 * COUNT);
    bvh_free(&heap, &tree);
}

static void *refuse_after(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)old_size;
    if (new_size) return --*(int *)user < 0 ? NULL : realloc(block, new_size);
    free(block);
    return NULL;
}

TEST(a_build_that_runs_out_of_memory_keeps_nothing)
{
    rng rng = {8};
    lay_out(&rng, SCATTERED);
    bool built = false;
    for (int allowed = 0; !built; allowed++) {
        int left = allowed;
        heap heap = heap_make(&(carom_allocator){refuse_after, &left});
        bvh tree;
        built = bvh_build(&heap, &tree, vertices, indices, COUNT);
        assert_int_equal(built, left >= 0);
        if (built) bvh_free(&heap, &tree);
        assert_int_equal(heap.used, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walks_find_what_a_scan_finds_however_the_boxes_lie),
        cmocka_unit_test(rays_hit_what_a_scan_hits_and_alike_on_every_instruction_set),
        cmocka_unit_test(a_tree_over_a_grid_takes_little_memory),
        cmocka_unit_test(a_build_that_runs_out_of_memory_keeps_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
