/* The character mover on seams at many scales, and on random walks among clutter. */
#include <stdlib.h>

#include "support/walker.h"

enum { ROUNDS = 1 };

#define EPS 0x1p-20

static const carom_vec3 up = {0, 1, 0};

static carom_slide_options platformer(float reach)
{
    carom_slide_options options = carom_slide_options_default();
    options.up = up;
    options.step_height = reach;
    options.snap = reach;
    return options;
}

/* ---- Seams ---- */

enum { TILES = 120 };

typedef enum paving { PAVING_TILES, PAVING_OUTLINE, PAVING_COUNT } paving;

/* Joints lie `size` apart on a line through `origin` with the given slope. */
typedef struct road {
    double origin, size, slope;
} road;

static double road_height(road road, double x)
{
    return road.origin / 4 + (x - road.origin) * road.slope;
}

/* One chain, or one mesh. */
static void pave_in_one_piece(walker *w, road road)
{
    carom_vec2 points[TILES + 1];
    carom_vec3 vertices[2 * (TILES + 1)];
    uint32_t indices[6 * TILES];
    for (uint32_t i = 0; i <= TILES; i++) {
        float x = (float)(road.origin + (i - TILES / 2.0) * road.size);
        points[i] = (carom_vec2){x, (float)road_height(road, x)};
        vertices[2 * i] = (carom_vec3){x, points[i].y, (float)-road.size};
        vertices[2 * i + 1] = (carom_vec3){x, points[i].y, (float)road.size};
    }
    for (uint32_t i = 0; i < 6 * TILES; i++) indices[i] = i / 3 + i % 3;
    carom_shape chain = {CAROM_SHAPE_CHAIN, .points = points, .point_count = TILES + 1};
    carom_shape mesh = {CAROM_SHAPE_MESH, .vertices = vertices, .vertex_count = 2 * (TILES + 1),
                        .indices = indices, .index_count = 6 * TILES};
    walker_add(w, body_with(w->dims == 2 ? chain : mesh));
}

/* In an order that has nothing to do with their places. */
static void pave_with_tiles(walker *w, road road)
{
    for (int i = 0; i < TILES; i++) {
        double left = road.origin + (i * 49 % TILES - TILES / 2.0) * road.size;
        carom_body tile =
            slab(left, road.origin / 4 - road.size, left + road.size, road.origin / 4);
        tile.shape.half.z = (float)road.size;
        tile.is_static = true;
        walker_add(w, tile);
    }
}

/* Strides are short, long, or end with the middle or an edge of the mover on a seam. */
static double next_stride(rng *rng, road road, double x, double half)
{
    double seam = road.origin + (round((x - road.origin) / road.size) + 2) * road.size;
    switch (rng_below(rng, 4)) {
    case 0: return rng_real(rng, 0.01, 1) * road.size;
    case 1: return rng_real(rng, 1, 9) * road.size;
    case 2: return seam + rng_real(rng, -0.03, 0.03) * road.size - x;
    default: return seam + ((double)rng_below(rng, 3) - 1) * half - x;
    }
}

static void run_along(rng *rng, int dims, build build, paving paving, road road)
{
    walker w = walker_open(carom_settings_default(dims));
    if (paving == PAVING_TILES) pave_with_tiles(&w, road);
    if (paving == PAVING_OUTLINE) pave_in_one_piece(&w, road);
    float half = (float)(0.375 * road.size);
    double start = road.origin - (TILES / 2.0 - 2) * road.size;
    double tolerance = 8 * EPS * (fabs(road.origin) + TILES / 2.0 * road.size);
    walker_stand(&w, build, start, road_height(road, start) + half, half);
    w.options = platformer(0);
    walker_go(&w, 0, -road.size, 0);
    double clearance = w.last.pos.y - w.height - road_height(road, start);

    while (w.last.pos.x < road.origin + (TILES / 2.0 - 12) * road.size) {
        double x = w.last.pos.x;
        double stride = next_stride(rng, road, x, half);
        double press = rng_real(rng, 0.02, 1) * road.size;
        uint32_t style = road.slope == 0 ? rng_below(rng, 3) : 0;
        w.options = style ? platformer(style == 1 ? 0 : half) : carom_slide_options_default();
        walker_go(&w, stride + press * road.slope, stride * road.slope - press, 0);

        /* Rounded corners tilt each edge of a slope, which turns some of the press along it. */
        double drift = road.slope == 0 ? 0 : tolerance;
        assert_feet(w, x + stride, road_height(road, x + stride) + clearance, tolerance + drift);
        assert_near(w.last.pos.z, 0, tolerance);
        if (style) assert_near(w.last.ground.normal.y, 1, 1e-3);
    }
    walker_close(&w);
}

TEST(seams_never_catch_or_bump)
{
    const road roads[] = {{0, 16, 0},     {0, 0.1, 0},    {0, 0.001, 0},
                          {0, 3333.3, 0}, {1000, 0.7, 0}, {-2e5, 16.1, 0},
                          {0, 1.3, 0.4},  {0, 1.3, -0.7}, {500, 1.3, 0.4}};
    rng rng = {11};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        for (size_t i = 0; i < sizeof roads / sizeof *roads * BUILD_COUNT; i++) {
            road road = roads[i / BUILD_COUNT];
            build build = (enum build)(i % BUILD_COUNT);
            if (road.slope == 0) run_along(&rng, 2 + round % 2, build, PAVING_TILES, road);
            run_along(&rng, 2 + round % 2, build, PAVING_OUTLINE, road);
        }
    }
}

/* ---- Random walks ---- */

#define ROOM 12.0f

static carom_vec3 random_vec(rng *rng, double reach)
{
    float x = rng_real(rng, -reach, reach);
    float y = rng_real(rng, -reach, reach);
    return (carom_vec3){x, y, rng_real(rng, -reach, reach)};
}

/* Walls of no thickness, so that any leak shows. */
static void add_room(walker *w)
{
    for (int i = 0; i < 2 * w->dims; i++) {
        float half[3] = {ROOM, ROOM, ROOM};
        float pos[3] = {0, 0, 0};
        half[i / 2] = 0;
        pos[i / 2] = i % 2 ? ROOM : -ROOM;
        carom_body wall =
            body_with((carom_shape){CAROM_SHAPE_BOX, .half = {half[0], half[1], half[2]}});
        wall.pos = (carom_vec3){pos[0], pos[1], pos[2]};
        walker_add(w, wall);
    }
}

static void add_clutter(walker *w, rng *rng)
{
    const carom_shape_type types[2][6] = {
        {CAROM_SHAPE_BOX, CAROM_SHAPE_BALL, CAROM_SHAPE_CAPSULE, CAROM_SHAPE_SEGMENT,
         CAROM_SHAPE_CHAIN, CAROM_SHAPE_POLYGON},
        {CAROM_SHAPE_BOX, CAROM_SHAPE_BALL, CAROM_SHAPE_CAPSULE, CAROM_SHAPE_SEGMENT,
         CAROM_SHAPE_TRIANGLE, CAROM_SHAPE_MESH}};
    static const uint32_t indices[] = {0, 1, 2, 2, 1, 3, 2, 3, 4};
    carom_vec3 vertices[5];
    carom_vec2 points[5];
    for (int i = 0; i < 5; i++) {
        vertices[i] = random_vec(rng, 3);
        points[i] = (carom_vec2){vertices[i].x, vertices[i].y};
    }
    carom_vec3 size = random_vec(rng, 2);
    carom_body body = body_with((carom_shape){types[w->dims - 2][rng_below(rng, 6)],
                                              fabsf(size.x) / 2,
                                              {fabsf(size.x), fabsf(size.y), fabsf(size.z)},
                                              vertices[0],
                                              vertices[1],
                                              vertices[2],
                                              .points = points,
                                              .point_count = 5,
                                              .vertices = vertices,
                                              .vertex_count = 5,
                                              .indices = indices,
                                              .index_count = 9});
    do {
        body.pos = random_vec(rng, ROOM);
    } while (hypotf(body.pos.x, body.pos.y) < 7.5f);
    if (rng_below(rng, 3)) {
        body.angle = size.z * 2;
        body.rotation = (carom_quat){size.x, size.y, size.z, 1};
    }
    body.is_static = rng_below(rng, 2);
    walker_add(w, body);
}

static void assert_in_the_open(const walker *w)
{
    carom_vec3 pos = w->last.pos;
    assert_false(w->last.stuck);
    assert_true(fabsf(pos.x) < ROOM && fabsf(pos.y) < ROOM && fabsf(pos.z) < ROOM);
    carom_overlaps found;
    assert_int_equal(carom_view_overlaps(w->context, carom_world_now(w->world),
                                         &(carom_probe){.type = CAROM_PROBE_BODY, .id = 0}, NULL,
                                         &found),
                     CAROM_OK);
    for (size_t i = 0; i < found.count; i++)
        assert_near(found.overlaps[i].depth, 0, 4 * EPS * ROOM);
}

/* Returns where it ends. */
static carom_vec3 walk_at_random(carom_settings settings, uint64_t seed)
{
    rng rng = {seed};
    walker w = walker_open(settings);
    add_room(&w);
    for (int i = 0; i < 16 * (w.dims - 1) * (w.dims - 1); i++) add_clutter(&w, &rng);
    walker_stand(&w, (build)(seed % BUILD_COUNT), 0, 0, 0.6f);
    if (seed % 2) w.options = platformer(0.5f);
    for (int i = 0; i < 100; i++) {
        const double reaches[] = {0.3, 3, 10, 40};
        carom_vec3 delta = random_vec(&rng, reaches[rng_below(&rng, 4)]);
        for (int repeat = 0; repeat < 3; repeat++) {
            carom_vec3 from = w.last.pos;
            walker_go(&w, delta.x, delta.y, delta.z);
            assert_in_the_open(&w);
            float gone =
                hypotf(hypotf(w.last.pos.x - from.x, w.last.pos.y - from.y), w.last.pos.z - from.z);
            assert_true(seed % 2 || gone <= hypotf(hypotf(delta.x, delta.y), delta.z) + 1e-4);
        }
    }
    walker_close(&w);
    return w.last.pos;
}

TEST(a_random_walk_never_ends_in_a_wall_whatever_the_index)
{
    for (uint64_t seed = 0; seed < 24 * ROUNDS; seed++) {
        carom_settings settings = carom_settings_default(2 + (int)(seed / 6 % 2));
        carom_vec3 end = walk_at_random(settings, seed);
        settings.index = seed / 12 % 2 ? CAROM_INDEX_GRID : CAROM_INDEX_QUADTREE;
        carom_vec3 again = walk_at_random(settings, seed);
        assert_memory_equal(&end, &again, sizeof end);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seams_never_catch_or_bump),
        cmocka_unit_test(a_random_walk_never_ends_in_a_wall_whatever_the_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
