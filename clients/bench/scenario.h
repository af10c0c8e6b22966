/* The requests that each scenario makes, and what their answers must be. */
#ifndef CAROM_BENCH_SCENARIO_H
#define CAROM_BENCH_SCENARIO_H

#include <carom/client.h>

#include "check.h"

/* The one request at a time whose answer is worked out by brute force. */
typedef struct sample {
    bool under_way;
    uint64_t request, next_request;
    moment moment;
    size_t probe; /* which of the request's rays and boxes */
    carom_vec2 origin, dir;
    carom_aabb2 box;
} sample;

/* One connection's play. */
typedef struct game {
    const struct scenario *scenario;
    char world[64];
    scene scene;
    size_t probes;
    carom_vec2 *origins, *dirs, *deltas;
    carom_aabb2 *boxes;
    sample sample;
} game;

typedef struct verdict {
    bool checked;
    char fault[640]; /* empty for a good answer */
} verdict;

typedef struct scenario {
    const char *name;
    layout layout;
    uint32_t history;
    size_t usual_bodies;
    double usual_rate;
    size_t paced_pipeline;
    /* Requests are numbered from 0. `sampled` is true in both calls for the same request. */
    void (*ask)(game *game, carom_client *client, uint64_t request, bool sampled);
    /* Returns what is wrong, or NULL. */
    const char *(*judge)(game *game, const carom_value *result, uint64_t request, bool sampled);
} scenario;

const scenario *scenario_find(const char *name);

/* False if memory ran out. Free it either way. */
bool game_init(game *game, const scenario *scenario, size_t bodies, uint64_t seed);
void game_free(game *game);

/* Queues a request. */
carom_code game_ask(game *game, carom_client *client, uint64_t request);

/* For every request in turn. `error` is NULL unless the request failed. */
void game_judge(game *game, uint64_t request, const carom_error *error, const carom_value *result,
                verdict *verdict);

#endif
