/* Checking, copying and placing shapes. */
#include <stdlib.h>
#include <string.h>

#include "shape/outline.h"
#include "shape/parts.h"
#include "support/placed_shapes2.h"

static const carom_vec2 ell[] = {{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}};
static const carom_vec3 corners[] = {{1, 0, 0}, {0, 2, 0}, {0, 0, 3}};
static const uint32_t indices[] = {0, 1, 2, 0, 1, 3};

static carom_shape mesh_of(size_t index_count)
{
    return (carom_shape){CAROM_SHAPE_MESH, .vertices = corners, .vertex_count = 3,
                         .indices = indices, .index_count = index_count};
}

TEST(a_bad_shape_is_refused_by_its_key)
{
    const struct {
        int dims;
        const char *key;
        carom_shape shape;
    } cases[] = {
        {2, "shape.half", {CAROM_SHAPE_BOX, .half = {1, -1, 0}}},
        {3, "shape.half", {CAROM_SHAPE_BOX, .half = {1, 1, NAN}}},
        {2, "shape.radius", {CAROM_SHAPE_CAPSULE, .radius = -2}},
        {2, "shape.b", {CAROM_SHAPE_SEGMENT, .b = {2e9f, 0, 0}}},
        {2, "shape.points", {CAROM_SHAPE_POLYGON, .points = ell, .point_count = 2}},
        {2, "shape.points", {CAROM_SHAPE_CHAIN, .point_count = 2}},
        {3, "shape.type", {CAROM_SHAPE_POLYGON, .points = ell, .point_count = 6}},
        {2, "shape.type", {.type = CAROM_SHAPE_TRIANGLE}},
        {2, "shape.type", {.type = (carom_shape_type)99}},
        {3, "shape.normal", {.type = CAROM_SHAPE_PLANE}},
        {3, "shape.indices", mesh_of(2)},
        {3, "shape.indices", mesh_of(6)},
    };
    carom_context *context = carom_context_create(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(shape_check(context, &cases[i].shape, cases[i].dims), CAROM_BAD_ARGS);
        assert_non_null(strstr(carom_context_error(context), cases[i].key));
    }
    carom_shape long_chain = {CAROM_SHAPE_CHAIN, .points = ell,
                              .point_count = CAROM_MAX_POINTS + 1};
    carom_shape large_mesh = mesh_of((size_t)3 * (CAROM_MAX_TRIANGLES + 1));
    assert_int_equal(shape_check(context, &long_chain, 2), CAROM_TOO_LARGE);
    assert_int_equal(shape_check(context, &large_mesh, 3), CAROM_TOO_LARGE);
    carom_context_destroy(context);
}

static void *rationed(void *user, void *block, size_t old_size __attribute__((unused)), size_t size)
{
    int *left = user;
    if (size > 0) return (*left)-- > 0 ? realloc(block, size) : NULL;
    free(block);
    return NULL;
}

TEST(running_out_of_memory_leaks_nothing)
{
    const carom_shape shapes[] = {{CAROM_SHAPE_POLYGON, .points = ell, .point_count = 6},
                                  mesh_of(3)};
    for (int i = 0; i < 2; i++) {
        shape *made = NULL;
        for (int ration = 0; !made; ration++) {
            int left = ration;
            heap heap = heap_make(&(carom_allocator){rationed, &left});
            made = shape_create_in(&heap, &shapes[i], 2 + i);
            assert_true(ration > 1 || !made);
            if (made) assert_near(made->reach, i ? 3 : sqrt(5), 1e-12);
            shape_release(made);
            assert_int_equal(heap.used, 0);
        }
    }
}

TEST(a_2d_placed_shape_has_no_z)
{
    carom_shape given = {CAROM_SHAPE_CAPSULE, 1, .a = {0, 0, NAN}, .b = {4, 0, 7}};
    affine place = affine_shift((dvec){1, 2, 9});
    placed_shape made;
    placed_shape_of_shape(&made, 2, &place, &given, NULL);
    const carom_aabb3 want = {{0, 1, 0}, {6, 3, 0}};
    assert_memory_equal(&made.box, &want, sizeof want);
}

TEST(boxes_of_balls_and_upright_boxes_are_exact)
{
    rng rng = {7};
    for (int i = 0; i < 2000; i++) {
        float x = rng_real(&rng, -1e4, 1e4);
        float size = rng_real(&rng, 0, 30);
        float scale = rng_real(&rng, 0.1, 3);
        placed_shape made;
        affine place = posed(x, 0, 0, -scale, 2);
        placed_shape_of_box(&made, 2, &place, (carom_vec3){size, 1, 0});
        assert_true(made.upright);
        assert_near(made.box.max.x, (float)(x + (double)size * scale), 0);

        place = posed(x + 0.1, 0, i, scale, -scale);
        placed_shape_of_ball(&made, 2, &place, size);
        assert_false(made.stretched);
        assert_near(made.box.min.x, (float)(x + 0.1) - size * scale, 0);
    }
}

TEST(only_a_convex_ring_is_taken_for_one)
{
    const struct {
        uint32_t corners;
        placed_shape placed;
    } cases[] = {
        {4, polygon(POINTS({0, 1}, {0, 2}, {2, 2}, {2, 2}, {2, 0}, {1, 0}, {0, 0}, {0, 1}))},
        {0, polygon(ell, 6)},
        {0, polygon(POINTS({0, 10}, {6, -8}, {-10, 3}, {10, 3}, {-6, -8}))},
        {0, polygon(POINTS({0, 0}, {4, 0}, {0, 4}, {0, 0}, {4, 0}, {0, 4}))},
        {0, polygon(POINTS({0, 0}, {4, 4}, {4, 0}, {0, 4}))},
        {0, polygon(POINTS({0, 0}, {4, 0}, {2, 0}))},
        {0, polygon(POINTS({1, 1}, {1, 1}, {1, 1}))},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const outline *made = cases[i].placed.shape->built;
        assert_int_equal(made->convex ? made->point_count : 0, cases[i].corners);
    }
}

static void check_rotated_bounds(rng *rng, const carom_vec2 *points, size_t count)
{
    heap heap = heap_make(NULL);
    const carom_shape chain = {CAROM_SHAPE_CHAIN, .points = points, .point_count = count};
    outline *made = outline_create(&heap, &chain);
    for (int i = 0; i < 24; i++) {
        dvec heading = i % 4 ? direction_of_angle(rng_real(rng, -4, 4)) : (dvec){0, 1, 0};
        affine place = affine_2d((dvec){3, -5, 0}, heading, rng_real(rng, -2, 2), i % 3 ? 1 : -3);
        dbox2 want = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
        for (size_t at = 0; at < count; at++) {
            want = dbox2_with(want, affine_point2(&place, dvec2_of(points[at])));
        }
        dbox2 got = outline_bounds(made, &place);
        assert_near(dvec2_magnitude(dvec2_sub(got.min, want.min)), 0, 1e-13);
        assert_near(dvec2_magnitude(dvec2_sub(got.max, want.max)), 0, 1e-13);
    }
    outline_destroy(&heap, made);
}

TEST(the_hull_gives_the_tight_box_of_a_rotated_outline)
{
    static carom_vec2 points[CAROM_MAX_POINTS];
    const size_t counts[] = {16, 17, 100, CAROM_MAX_POINTS};
    rng rng = {3};
    for (int kind = 0; kind < 4 * 5; kind++) {
        size_t count = counts[kind % 4];
        for (size_t i = 0; i < count; i++) {
            float a = (float)rng_below(&rng, 9);
            float b = (float)rng_below(&rng, 9);
            dvec round = direction_of_angle(6.28 * (double)i / (double)count);
            const carom_vec2 kinds[] = {
                {a, b}, {a, 1}, {1, a}, {a, a}, {(float)round.x, (float)round.y}};
            points[i] = kinds[kind / 4];
        }
        check_rotated_bounds(&rng, points, count);
    }
}

TEST(every_descriptor_has_what_its_traits_call_for)
{
    uint32_t type = CAROM_SHAPE_BOX;
    for (const shape_descriptor *it; (it = shape_descriptor_find(type)); type++) {
        assert_true(it->name && it->check && it->load && it->fit);
        assert_true(it->fields[0].kind ||
                    (it->create && it->write && it->read && it->hash && it->equal));
        assert_int_equal(it->fields[SHAPE_MAX_FIELDS].kind, FIELD_END);
        assert_int_equal(!it->build && !it->create, !it->destroy);
        assert_true(!it->tight_box || it->traits & SHAPE_SCENERY);
        const shape_parts *parts = it->parts;
        if (!parts) {
            assert_int_equal(!it->convex2, !(it->traits & SHAPE_IN_2D));
            assert_int_equal(!it->convex3, !(it->traits & SHAPE_IN_3D));
            continue;
        }
        assert_true(parts->near && (it->narrow || (parts->along && parts->place)));
        assert_true(parts->contains || !(it->traits & SHAPE_INTERIOR));
        assert_true(it->narrow || (parts->follow && parts->sample_edge) ||
                    !(it->traits & SHAPE_IN_2D));
        /* In 3D, two shapes with parts must never meet. */
        assert_true(!(it->traits & SHAPE_IN_3D) ||
                    (it->traits & SHAPE_SCENERY && !(it->traits & SHAPE_PROBES)));
    }
    assert_true(type > CAROM_SHAPE_MESH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_bad_shape_is_refused_by_its_key),
        CASE(every_descriptor_has_what_its_traits_call_for),
        CASE(running_out_of_memory_leaks_nothing),
        CASE(a_2d_placed_shape_has_no_z),
        CASE(boxes_of_balls_and_upright_boxes_are_exact),
        CASE(only_a_convex_ring_is_taken_for_one),
        CASE(the_hull_gives_the_tight_box_of_a_rotated_outline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
