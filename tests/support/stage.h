/* A scene for characters that is written in metres with y up, and put in a world at some scale,
 * place and tilt. Arguments and results are in the scene's terms; in 2D, z is ignored. */
#ifndef CAROM_TESTS_STAGE_H
#define CAROM_TESTS_STAGE_H

#include <carom/carom.h>

#include "geom/dvec.h"
#include "support/check.h"

#define STAGE_DT (1.0 / 60)
#define STAGE_GRAVITY 20.0
#define STAGE_RADIUS 0.4
#define STAGE_STEP 0.35
#define STAGE_DEGREE 0.017453292519943295

/* Characters block no one. */
enum { LAYER_SOLID = 1, LAYER_ONE_WAY = 2, LAYER_CHARACTER = 4 };

enum { FIRST_SCENERY_ID = 100, STAGE_MAX_PROFILE = 256 };

/* Each is 0.8 wide, and 1.8 tall unless it is a ball. In 2D a cylinder or a hull is a box. */
typedef enum figure {
    FIGURE_BOX,
    FIGURE_BALL,
    FIGURE_CAPSULE,
    FIGURE_CYLINDER,
    FIGURE_HULL,
    FIGURE_COUNT
} figure;

typedef struct stage {
    carom_context *context;
    carom_world *world;
    int dims;
    figure figure;
    bool has_hulls; /* in place of boxes */
    float scale;
    dvec shift;
    double yaw, roll; /* about y, and then about z */
    double eps;       /* in metres, for coordinates as large as the scene has */
    carom_slide_options options;
    carom_id next_id;
    carom_slide last; /* in the world's terms */
} stage;

static inline dvec turned_about_z(dvec v, double angle)
{
    return (dvec){v.x * cos(angle) - v.y * sin(angle), v.x * sin(angle) + v.y * cos(angle), v.z};
}

static inline dvec turned_about_y(dvec v, double angle)
{
    return (dvec){v.x * cos(angle) + v.z * sin(angle), v.y, v.z * cos(angle) - v.x * sin(angle)};
}

static inline dvec stage_direction(const stage *stage, dvec v)
{
    if (stage->dims == 2) v.z = 0;
    return turned_about_z(turned_about_y(v, stage->yaw), stage->roll);
}

static inline carom_vec3 stage_vec(const stage *stage, dvec v)
{
    return dvec_round(dvec_scale(stage_direction(stage, v), stage->scale));
}

static inline carom_vec3 stage_point(const stage *stage, dvec point)
{
    return dvec_round(dvec_along(stage->shift, stage_direction(stage, point), stage->scale));
}

static inline dvec scene_direction(const stage *stage, dvec v)
{
    return turned_about_y(turned_about_z(v, -stage->roll), -stage->yaw);
}

static inline dvec scene_vec(const stage *stage, dvec v)
{
    return dvec_scale(scene_direction(stage, v), 1.0 / stage->scale);
}

static inline double stage_half_height(const stage *stage)
{
    return stage->figure == FIGURE_BALL ? STAGE_RADIUS : 0.9;
}

/* The middle of the underside of a character at `pos`. */
static inline dvec stage_feet(const stage *stage, carom_vec3 pos)
{
    dvec middle = scene_vec(stage, dvec_sub(dvec_of(pos), stage->shift));
    return (dvec){middle.x, middle.y - stage_half_height(stage), middle.z};
}

/* Successive numbers go through every figure in both dimensions. It is up to `away` metres out. */
static inline stage stage_open(rng *rng, uint32_t number, double away)
{
    static const float scales[] = {1, 1, 0.01f, 0.25f, 16, 37.3f, 1000};
    stage made = {.context = carom_context_create(NULL), .next_id = FIRST_SCENERY_ID};
    made.dims = 2 + (int)(number % 2);
    made.figure = (figure)(number / 2 % FIGURE_COUNT);
    made.has_hulls = made.dims == 3 && number / (2 * FIGURE_COUNT) % 2;
    made.scale = scales[rng_below(rng, sizeof scales / sizeof *scales)];
    away *= (double[]){0, 0.1, 1}[rng_below(rng, 3)];
    made.shift.x = rng_real(rng, -away, away) * made.scale;
    made.shift.y = rng_real(rng, -away, away) * made.scale;
    if (made.dims == 3) made.shift.z = rng_real(rng, -away, away) * made.scale;
    if (made.dims == 3 && rng_below(rng, 2)) made.yaw = rng_real(rng, -3, 3);
    if (rng_below(rng, 3) == 0) made.roll = rng_real(rng, -3, 3);
    made.eps = RELATIVE_EPS * (away + 48);

    made.options = carom_slide_options_default();
    made.options.up = dvec_round(stage_direction(&made, (dvec){0, 1, 0}));
    made.options.step_height = made.options.snap = (float)(STAGE_STEP * made.scale);
    carom_settings settings = carom_settings_default(made.dims);
    assert_int_equal(carom_world_create(made.context, &settings, NULL, &made.world), CAROM_OK);
    return made;
}

static inline void stage_close(stage *stage)
{
    carom_world_destroy(stage->world);
    carom_context_destroy(stage->context);
}

/* ---- Bodies ---- */

static inline carom_quat quat_product(carom_quat a, carom_quat b)
{
    return (carom_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline carom_quat quat_about_z(double angle)
{
    return (carom_quat){0, 0, (float)sin(angle / 2), (float)cos(angle / 2)};
}

/* Static scenery with the next id, not yet inserted. `tilt` is about the scene's z. */
static inline carom_body stage_body(stage *stage, carom_shape shape, dvec pos, double tilt)
{
    carom_body body = carom_body_default(stage->next_id++);
    body.shape = shape;
    body.pos = stage_point(stage, pos);
    body.scale = (carom_vec3){stage->scale, stage->scale, stage->scale};
    body.angle = (float)(stage->roll + tilt);
    carom_quat yaw = {0, (float)sin(stage->yaw / 2), 0, (float)cos(stage->yaw / 2)};
    body.rotation = quat_product(quat_about_z(stage->roll), quat_product(yaw, quat_about_z(tilt)));
    body.is_static = true;
    return body;
}

static inline carom_id stage_add(stage *stage, carom_body body, bool one_way)
{
    if (one_way) {
        body.one_way = stage->options.up;
        body.layer = LAYER_ONE_WAY;
    }
    assert_int_equal(carom_world_insert(stage->context, stage->world, &body, 1, CAROM_REPLACE),
                     CAROM_OK);
    return body.id;
}

static inline carom_id stage_box(stage *stage, dvec low, dvec high, bool one_way)
{
    carom_shape box = {CAROM_SHAPE_BOX, .half = dvec_round(dvec_scale(dvec_sub(high, low), 0.5))};
    carom_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        dvec signs = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        corners[i] = dvec_round(dvec_multiply(signs, dvec_of(box.half)));
    }
    if (stage->has_hulls)
        box = (carom_shape){CAROM_SHAPE_HULL, .vertices = corners, .vertex_count = 8};
    return stage_add(stage, stage_body(stage, box, dvec_scale(dvec_add(low, high), 0.5), 0),
                     one_way);
}

static inline carom_id stage_floor(stage *stage)
{
    return stage_box(stage, (dvec){-30, -1, -30}, (dvec){30, 0, 30}, false);
}

/* A side view, from `pos` on: a chain, or in 3D a mesh that reaches `depth` along z either way. */
static inline carom_id stage_strip(stage *stage, const carom_vec2 *profile, uint32_t count,
                                   dvec pos, float depth, bool one_way)
{
    carom_vec3 vertices[2 * STAGE_MAX_PROFILE];
    uint32_t indices[6 * STAGE_MAX_PROFILE];
    assert_true(count <= STAGE_MAX_PROFILE);
    for (uint32_t i = 0; i < 2 * count; i++) {
        vertices[i] = (carom_vec3){profile[i / 2].x, profile[i / 2].y, i % 2 ? depth : -depth};
    }
    for (uint32_t i = 0; i < 6 * (count - 1); i++) indices[i] = i / 3 + i % 3;
    carom_shape chain = {CAROM_SHAPE_CHAIN, .points = profile, .point_count = count};
    carom_shape mesh = {CAROM_SHAPE_MESH, .vertices = vertices, .vertex_count = 2 * (size_t)count,
                        .indices = indices, .index_count = 6 * ((size_t)count - 1)};
    return stage_add(stage, stage_body(stage, stage->dims == 2 ? chain : mesh, pos, 0), one_way);
}

static inline carom_shape stage_figure(const stage *stage)
{
    const float radius = (float)STAGE_RADIUS;
    static const carom_vec3 prism[] = {
        {0.4f, -0.9f, 0.2f},  {0.4f, -0.9f, -0.2f}, {0, -0.9f, -0.4f},   {-0.4f, -0.9f, -0.2f},
        {-0.4f, -0.9f, 0.2f}, {0, -0.9f, 0.4f},     {0.4f, 0.9f, 0.2f},  {0.4f, 0.9f, -0.2f},
        {0, 0.9f, -0.4f},     {-0.4f, 0.9f, -0.2f}, {-0.4f, 0.9f, 0.2f}, {0, 0.9f, 0.4f}};
    switch (stage->dims == 2 && stage->figure >= FIGURE_CYLINDER ? FIGURE_BOX : stage->figure) {
    case FIGURE_CYLINDER:
        return (carom_shape){CAROM_SHAPE_CYLINDER, radius, .a = {0, -0.9f, 0}, .b = {0, 0.9f, 0}};
    case FIGURE_HULL: return (carom_shape){CAROM_SHAPE_HULL, .vertices = prism, .vertex_count = 12};
    case FIGURE_BOX: return (carom_shape){CAROM_SHAPE_BOX, .half = {radius, 0.9f, radius}};
    case FIGURE_BALL: return (carom_shape){CAROM_SHAPE_BALL, .radius = radius};
    default:
        return (carom_shape){CAROM_SHAPE_CAPSULE, radius, .a = {0, -0.5f, 0}, .b = {0, 0.5f, 0}};
    }
}

/* Inserts a character, or starts it afresh. Its id is below FIRST_SCENERY_ID. */
static inline void stage_character(stage *stage, carom_id id, dvec feet)
{
    feet.y += stage_half_height(stage);
    carom_body body = stage_body(stage, stage_figure(stage), feet, 0);
    stage->next_id--;
    body.id = id;
    body.is_static = false;
    body.layer = LAYER_CHARACTER;
    body.mask = LAYER_SOLID | LAYER_ONE_WAY;
    stage_add(stage, body, false);
    stage->last = (carom_slide){.pos = body.pos, .ground.id = CAROM_NONE};
}

/* ---- Moving ---- */

/* By a velocity, or by a delta if `dt` is 0. Returns where its feet end. */
static inline dvec stage_slide(stage *stage, carom_id id, dvec vector, double dt)
{
    carom_vec3 given = stage_vec(stage, vector);
    carom_slide_options options = stage->options;
    options.dt = (float)dt;
    const carom_slide *result;
    assert_int_equal(carom_world_slide(stage->context, stage->world, &id,
                                       (float[]){given.x, given.y, given.z}, 1, &options, &result),
                     CAROM_OK);
    stage->last = *result;
    return stage_feet(stage, result->pos);
}

static inline bool stage_is_grounded(const stage *stage)
{
    return stage->last.ground.id != CAROM_NONE;
}

/* The part along y of a hit's normal. */
static inline double stage_level(const stage *stage, carom_slide_hit hit)
{
    return scene_direction(stage, dvec_of(hit.normal)).y;
}

/* A face that is a hair short of 45 degrees may count as a wall, or as ground. */
static inline bool stage_hit_a_wall(const stage *stage)
{
    for (size_t i = 0; i < stage->last.hit_count; i++) {
        if (stage_level(stage, stage->last.hits[i]) < 0.7072) return true;
    }
    return false;
}

static inline bool stage_pairs(const stage *stage, carom_id character, carom_id other)
{
    carom_pairs pairs;
    assert_int_equal(carom_world_pairs(stage->context, stage->world, &pairs), CAROM_OK);
    for (size_t i = 0; i < pairs.count; i++) {
        if (pairs.ids[2 * i] == character && pairs.ids[2 * i + 1] == other) return true;
    }
    return false;
}

#endif
