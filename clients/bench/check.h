/* Checks answers by brute force in double precision, with none of the server's geometry. Where two
 * shapes graze, either answer passes. */
#ifndef CAROM_BENCH_CHECK_H
#define CAROM_BENCH_CHECK_H

#include "scene.h"

/* A scene as it was when a request was made. */
typedef struct moment {
    const scene *scene;
    carom_vec2 *pos;
    bool *listed; /* room for a mark on each body; all false between checks */
} moment;

/* Marks a body as part of an answer. False if it is no body, or is marked already. */
bool check_list(const moment *moment, uint64_t id);

/* Whether the marked bodies are those that touch a box, or one of the circles. Clears the marks. */
bool check_box(const moment *moment, carom_aabb2 box);
bool check_partners(const moment *moment, size_t circle);

/* For a ray that ends at t = 1, and passes out of bodies that it starts in. */
bool check_ray(const moment *moment, carom_vec2 origin, carom_vec2 dir, carom_id hit, double t);

#endif
