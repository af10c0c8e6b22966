#include "scene.h"

#include <carom/geom2.h>
#include <math.h>
#include <stdlib.h>

enum { CROWDS = 6 };

/* SplitMix64 */
static uint32_t next_random(scene *scene)
{
    uint64_t mixed = scene->random += 0x9E3779B97F4A7C15u;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9u;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBu;
    return (uint32_t)(mixed >> 32);
}

size_t scene_below(scene *scene, size_t count)
{
    return (size_t)((uint64_t)next_random(scene) * count >> 32);
}

float scene_real(scene *scene, float low, float high)
{
    return low + (high - low) * (float)(next_random(scene) * 0x1p-32);
}

carom_vec2 scene_heading(scene *scene, float length)
{
    float angle = scene_real(scene, (float)-M_PI, (float)M_PI);
    return (carom_vec2){length * cosf(angle), length * sinf(angle)};
}

static carom_vec2 point_in(scene *scene, carom_aabb2 box)
{
    float x = scene_real(scene, box.min.x, box.max.x);
    return (carom_vec2){x, scene_real(scene, box.min.y, box.max.y)};
}

static carom_aabb2 extent_of(const scene *scene)
{
    return (carom_aabb2){{0, 0}, {scene->side, scene->side}};
}

carom_vec2 scene_place(scene *scene)
{
    if (scene->player_count) return scene->pos[scene_below(scene, scene->player_count)];
    if (scene->layout == LAYOUT_TOWN && scene_below(scene, 2)) {
        return scene->pos[scene_below(scene, scene->circle_count)];
    }
    return point_in(scene, extent_of(scene));
}

static circle make_circle(scene *scene, size_t number, const carom_aabb2 *crowds)
{
    circle made = {.home = extent_of(scene), .radius = scene_real(scene, 0.5f, 1.5f)};
    float speed = scene_real(scene, 0, 1);
    if (scene->layout == LAYOUT_TOWN) {
        size_t kind = scene_below(scene, 100);
        if (kind <= 5) made.radius = kind < 5 ? 0.1f : scene_real(scene, 20, 40);
        if (scene_below(scene, 10) < 7) made.home = crowds[scene_below(scene, CROWDS)];
    } else if (scene->layout == LAYOUT_MATCH) {
        made.radius = number < scene->player_count ? 0.5f : 0.1f;
        speed = number < scene->player_count ? 0.15f : 1;
    }
    made.velocity = scene_heading(scene, speed);
    return made;
}

static wall make_wall(scene *scene)
{
    bool town = scene->layout == LAYOUT_TOWN;
    wall made = {.pos = point_in(scene, extent_of(scene))};
    made.half = point_in(scene, (carom_aabb2){{1, 0.25f}, {town ? 20 : 5, 1}});
    made.angle = town ? scene_real(scene, (float)-M_PI, (float)M_PI) : 0;
    made.cos = cos((double)made.angle);
    made.sin = sin((double)made.angle);
    return made;
}

bool scene_init(scene *scene, layout layout, size_t bodies, uint64_t seed)
{
    size_t walls = layout == LAYOUT_TOWN ? bodies / 2 : layout == LAYOUT_MATCH ? bodies / 4 : 0;
    size_t circles = bodies - walls;
    *scene = (struct scene){
        .layout = layout,
        .random = seed,
        .side = 10 * sqrtf((float)bodies),
        .circle_count = circles,
        .wall_count = walls,
        .player_count = layout == LAYOUT_MATCH ? (bodies + 11) / 12 : 0,
        .circles = calloc(circles, sizeof(circle)),
        .walls = calloc(walls + 1, sizeof(wall)),
        .ids = calloc(circles, sizeof(carom_id)),
        .pos = calloc(circles, sizeof(carom_vec2)),
    };
    if (!scene->circles || !scene->walls || !scene->ids || !scene->pos) return false;

    carom_aabb2 crowds[CROWDS], middle = carom_aabb2_expand(extent_of(scene), -scene->side / 10);
    carom_vec2 reach = {scene->side / 16, scene->side / 16};
    for (size_t i = 0; i < CROWDS; i++)
        crowds[i] = carom_aabb2_around(point_in(scene, middle), reach);
    for (size_t i = 0; i < circles; i++) {
        scene->ids[i] = (carom_id)i;
        scene->circles[i] = make_circle(scene, i, crowds);
        scene->pos[i] = point_in(scene, scene->circles[i].home);
    }
    for (size_t i = 0; i < walls; i++) scene->walls[i] = make_wall(scene);
    return true;
}

void scene_free(scene *scene)
{
    free(scene->circles);
    free(scene->walls);
    free(scene->ids);
    free(scene->pos);
}

carom_body scene_body(const scene *scene, size_t number)
{
    carom_body body = carom_body_default((carom_id)number);
    if (number < scene->circle_count) {
        body.pos = (carom_vec3){scene->pos[number].x, scene->pos[number].y, 0};
        body.shape.type = CAROM_SHAPE_BALL;
        body.shape.radius = scene->circles[number].radius;
        body.layer = LAYER_CIRCLE;
        body.fast = scene->layout == LAYOUT_MATCH && number >= scene->player_count;
        return body;
    }
    const wall *wall = &scene->walls[number - scene->circle_count];
    body.pos = (carom_vec3){wall->pos.x, wall->pos.y, 0};
    body.angle = wall->angle;
    body.shape.type = CAROM_SHAPE_BOX;
    body.shape.half = (carom_vec3){wall->half.x, wall->half.y, 0};
    body.layer = LAYER_WALL;
    body.is_static = true;
    return body;
}

static void bounce(float *place, float *speed, float low, float high)
{
    if (*place + *speed < low) *speed = fabsf(*speed);
    if (*place + *speed > high) *speed = -fabsf(*speed);
    *place += *speed;
}

void scene_step(scene *scene, size_t number)
{
    circle *circle = &scene->circles[number];
    bounce(&scene->pos[number].x, &circle->velocity.x, circle->home.min.x, circle->home.max.x);
    bounce(&scene->pos[number].y, &circle->velocity.y, circle->home.min.y, circle->home.max.y);
}
