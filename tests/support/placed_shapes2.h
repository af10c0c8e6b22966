/* 2D shapes for tests of the narrow phase. Their shapes last until shapes_release. */
#ifndef CAROM_TESTS_PLACED_SHAPES2_H
#define CAROM_TESTS_PLACED_SHAPES2_H

#include "shape/narrow.h"
#include "support/check.h"
#include "support/counted_heap.h"

#define POINTS(...)                                                                                \
    (const carom_vec2[]){__VA_ARGS__}, sizeof(carom_vec2[]){__VA_ARGS__} / sizeof(carom_vec2)

#define UNLIMITED (&(work){INT64_MAX})

#define CASE(name) cmocka_unit_test_teardown(name, shapes_release)

static struct {
    heap heap;
    shape *shapes[64];
    size_t count;
} placed_shapes;

/* Also a cmocka teardown. */
static inline int shapes_release(void **state __attribute__((unused)))
{
    while (placed_shapes.count > 0) shape_release(placed_shapes.shapes[--placed_shapes.count]);
    return placed_shapes.heap.used == 0 ? 0 : 1;
}

static inline placed_shape placed(carom_shape given, affine place)
{
    if (placed_shapes.count == 0) placed_shapes.heap = heap_make(NULL);
    assert_true(placed_shapes.count < sizeof placed_shapes.shapes / sizeof *placed_shapes.shapes);
    shape *made = shape_create_in(&placed_shapes.heap, &given, 2);
    assert_non_null(made);
    placed_shapes.shapes[placed_shapes.count++] = made;
    placed_shape result;
    placed_shape_of_shape(&result, 2, &place, &made->given, made);
    return result;
}

static inline affine at(double x, double y)
{
    return affine_shift((dvec){x, y, 0});
}

static inline affine posed(double x, double y, double angle, double scale_x, double scale_y)
{
    return affine_2d((dvec){x, y, 0}, direction_of_angle(angle), scale_x, scale_y);
}

static inline placed_shape box(float left, float bottom, float right, float top)
{
    placed_shape result;
    placed_shape_of_corners(&result, 2, (carom_aabb3){{left, bottom, 0}, {right, top, 0}});
    return result;
}

static inline placed_shape ball(float x, float y, float radius)
{
    affine place = at(x, y);
    placed_shape result;
    placed_shape_of_ball(&result, 2, &place, radius);
    return result;
}

static inline placed_shape capsule(float ax, float ay, float bx, float by, float radius)
{
    carom_shape given = {CAROM_SHAPE_CAPSULE, radius, .a = {ax, ay, 0}, .b = {bx, by, 0}};
    return placed(given, at(0, 0));
}

static inline placed_shape segment(float ax, float ay, float bx, float by)
{
    return placed((carom_shape){CAROM_SHAPE_SEGMENT, .a = {ax, ay, 0}, .b = {bx, by, 0}}, at(0, 0));
}

static inline placed_shape polygon(const carom_vec2 *points, size_t count)
{
    carom_shape given = {CAROM_SHAPE_POLYGON, .points = points, .point_count = count};
    return placed(given, at(0, 0));
}

static inline placed_shape chain(const carom_vec2 *points, size_t count, bool closed)
{
    carom_shape given = {CAROM_SHAPE_CHAIN, .closed = closed, .points = points,
                         .point_count = count};
    return placed(given, at(0, 0));
}

static inline placed_shape moved(placed_shape original, dvec shift)
{
    placed_shape_move_to(&original, dvec_add(original.place.origin, shift));
    return original;
}

#endif
