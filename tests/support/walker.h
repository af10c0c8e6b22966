/* A world with one character in it, for tests of the mover. In 3D, y is up. */
#ifndef CAROM_TESTS_WALKER_H
#define CAROM_TESTS_WALKER_H

#include <carom/carom.h>

#include "support/check.h"

typedef enum build { BUILD_BOX, BUILD_BALL, BUILD_CAPSULE, BUILD_COUNT } build;

/* The character has id 0, and the other bodies count up from 1. */
typedef struct walker {
    carom_context *context;
    carom_world *world;
    int dims;
    carom_id next_id;
    carom_slide_options options;
    float height; /* of its centre above its feet */
    carom_slide last;
} walker;

static inline walker walker_open(carom_settings settings)
{
    walker made = {carom_context_create(NULL), .dims = settings.dims, .next_id = 1,
                   .options = carom_slide_options_default()};
    assert_int_equal(carom_world_create(made.context, &settings, NULL, &made.world), CAROM_OK);
    return made;
}

static inline void walker_close(walker *walker)
{
    carom_world_destroy(walker->world);
    carom_context_destroy(walker->context);
}

static inline void walker_add(walker *walker, carom_body body)
{
    if (body.id == CAROM_NONE) body.id = walker->next_id++;
    assert_int_equal(carom_world_insert(walker->context, walker->world, &body, 1, CAROM_REPLACE),
                     CAROM_OK);
}

static inline carom_body body_with(carom_shape shape)
{
    carom_body body = carom_body_default(CAROM_NONE);
    body.shape = shape;
    return body;
}

/* In 3D it reaches 64 along z either way. */
static inline carom_body slab(double left, double bottom, double right, double top)
{
    carom_vec3 half = {(float)((right - left) / 2), (float)((top - bottom) / 2), 64};
    carom_body body = body_with((carom_shape){CAROM_SHAPE_BOX, .half = half});
    body.pos = (carom_vec3){(float)((left + right) / 2), (float)((bottom + top) / 2), 0};
    return body;
}

/* It is two sizes wide, and four high unless it is a ball. */
static inline void walker_stand(walker *walker, build build, double x, double y, float size)
{
    const carom_shape shapes[] = {
        {CAROM_SHAPE_BOX, .half = {size, 2 * size, size}},
        {CAROM_SHAPE_BALL, .radius = size},
        {CAROM_SHAPE_CAPSULE, size, .a = {0, -size, 0}, .b = {0, size, 0}}};
    carom_body body = body_with(shapes[build]);
    walker->height = build == BUILD_BALL ? size : 2 * size;
    body.id = 0;
    body.pos = (carom_vec3){(float)x, (float)(y + walker->height), 0};
    walker->last = (carom_slide){.pos = body.pos};
    walker_add(walker, body);
}

static inline void walker_go(walker *walker, double x, double y, double z)
{
    const float delta[] = {(float)x, (float)y, (float)z};
    const carom_slide *result;
    assert_int_equal(carom_world_slide(walker->context, walker->world, &(carom_id){0}, delta, 1,
                                       &walker->options, &result),
                     CAROM_OK);
    walker->last = *result;
}

#define assert_feet(walker, want_x, want_y, tolerance)                                             \
    do {                                                                                           \
        assert_false((walker).last.stuck);                                                         \
        assert_near((walker).last.pos.x, want_x, tolerance);                                       \
        assert_near((double)(walker).last.pos.y - (walker).height, want_y, tolerance);             \
    } while (0)

#endif
