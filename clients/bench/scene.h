/* What a connection's world holds: circles that move, among walls that do not. A body's id is its
 * number, with the circles first. */
#ifndef CAROM_BENCH_SCENE_H
#define CAROM_BENCH_SCENE_H

#include <carom/body.h>

enum { LAYER_CIRCLE = 1, LAYER_WALL = 2 };

typedef enum layout { LAYOUT_ARENA, LAYOUT_TOWN, LAYOUT_MATCH } layout;

typedef struct circle {
    carom_vec2 velocity;
    carom_aabb2 home; /* it bounces about in here */
    float radius;
} circle;

typedef struct wall {
    carom_vec2 pos, half;
    float angle;
    double cos, sin;
} wall;

typedef struct scene {
    layout layout;
    uint64_t random;
    float side;
    size_t circle_count, wall_count;
    size_t player_count; /* the first circles of a match, which the server moves by sliding */
    circle *circles;
    wall *walls;
    carom_id *ids; /* the circles' columns */
    carom_vec2 *pos;
} scene;

/* False if memory ran out. Free it either way. */
bool scene_init(scene *scene, layout layout, size_t bodies, uint64_t seed);
void scene_free(scene *scene);

carom_body scene_body(const scene *scene, size_t number);

/* Moves a circle a step on. */
void scene_step(scene *scene, size_t number);

size_t scene_below(scene *scene, size_t count);
float scene_real(scene *scene, float low, float high);
carom_vec2 scene_heading(scene *scene, float length);

/* Where a ray starts, or a query looks. */
carom_vec2 scene_place(scene *scene);

#endif
