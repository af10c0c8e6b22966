/* 2D figures for tests of the narrow phase. Their shapes last until figures_release. */
#ifndef CAROM_TESTS_FLAT_FIGURES_H
#define CAROM_TESTS_FLAT_FIGURES_H

#include "shape/narrow.h"
#include "support/check.h"

#define POINTS(...)                                                                                \
    (const carom_vec2[]){__VA_ARGS__}, sizeof(carom_vec2[]){__VA_ARGS__} / sizeof(carom_vec2)

#define UNLIMITED (&(work){INT64_MAX})

#define CASE(name) cmocka_unit_test_teardown(name, figures_release)

static struct {
    heap heap;
    shape *shapes[64];
    size_t count;
} figures;

/* Also a cmocka teardown. */
static inline int figures_release(void **state __attribute__((unused)))
{
    while (figures.count > 0) shape_release(&figures.heap, figures.shapes[--figures.count]);
    return figures.heap.used == 0 ? 0 : 1;
}

static inline figure placed(carom_shape given, affine place)
{
    if (figures.count == 0) figures.heap = heap_make(NULL);
    assert_true(figures.count < sizeof figures.shapes / sizeof *figures.shapes);
    shape *made = shape_create(&figures.heap, &given, 2);
    assert_non_null(made);
    figures.shapes[figures.count++] = made;
    figure result;
    figure_of_shape(&result, 2, &place, &made->given, made);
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

static inline figure box(float left, float bottom, float right, float top)
{
    figure result;
    figure_of_corners(&result, 2, (carom_aabb3){{left, bottom, 0}, {right, top, 0}});
    return result;
}

static inline figure ball(float x, float y, float radius)
{
    affine place = at(x, y);
    figure result;
    figure_of_ball(&result, 2, &place, radius);
    return result;
}

static inline figure capsule(float ax, float ay, float bx, float by, float radius)
{
    carom_shape given = {CAROM_SHAPE_CAPSULE, radius, .a = {ax, ay, 0}, .b = {bx, by, 0}};
    return placed(given, at(0, 0));
}

static inline figure segment(float ax, float ay, float bx, float by)
{
    return placed((carom_shape){CAROM_SHAPE_SEGMENT, .a = {ax, ay, 0}, .b = {bx, by, 0}}, at(0, 0));
}

static inline figure polygon(const carom_vec2 *points, size_t count)
{
    carom_shape given = {CAROM_SHAPE_POLYGON, .points = points, .point_count = count};
    return placed(given, at(0, 0));
}

static inline figure chain(const carom_vec2 *points, size_t count, bool closed)
{
    carom_shape given = {CAROM_SHAPE_CHAIN, .closed = closed, .points = points,
                         .point_count = count};
    return placed(given, at(0, 0));
}

static inline figure moved(figure original, dvec shift)
{
    figure_move_to(&original, dvec_add(original.place.origin, shift));
    return original;
}

#endif
