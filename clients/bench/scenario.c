#include "scenario.h"

#include <carom/geom2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RAY_LENGTH = 100, REWIND_TICKS = 6, TICKS_A_SAMPLE = 16 };

/* ---- Writing ---- */

static carom_writer *key(carom_writer *writer, const char *name)
{
    carom_write_string(writer, name);
    return writer;
}

static void start_op(carom_writer *writer, const char *method, size_t keys)
{
    carom_write_array(writer, 2);
    carom_write_string(writer, method);
    carom_write_map(writer, keys);
}

static carom_writer *start_batch(const game *game, carom_client *client, size_t ops)
{
    carom_writer *writer = carom_client_begin(client, "batch", game->world);
    carom_write_map(writer, 1);
    carom_write_array(key(writer, "ops"), ops);
    return writer;
}

static void write_vec(carom_writer *writer, carom_vec2 vec)
{
    carom_write_floats(writer, (float[]){vec.x, vec.y}, 2);
}

/* Of every circle but the players. */
static void write_moves(game *game, carom_writer *writer)
{
    scene *scene = &game->scene;
    size_t first = scene->player_count, count = scene->circle_count - first;
    for (size_t i = first; i < scene->circle_count; i++) scene_step(scene, i);
    start_op(writer, "move_many", 2);
    carom_write_bytes(key(writer, "ids"), scene->ids + first, count * sizeof *scene->ids);
    carom_write_bytes(key(writer, "pos"), scene->pos + first, count * sizeof *scene->pos);
}

static void write_slides(game *game, carom_writer *writer)
{
    scene *scene = &game->scene;
    size_t count = scene->player_count;
    for (size_t i = 0; i < count; i++) {
        if (scene_below(scene, 60) == 0) scene->circles[i].velocity = scene_heading(scene, 0.15f);
        scene_step(scene, i);
        game->deltas[i] = scene->circles[i].velocity;
    }
    start_op(writer, "slide_many", 3);
    carom_write_bytes(key(writer, "ids"), scene->ids, count * sizeof *scene->ids);
    carom_write_bytes(key(writer, "deltas"), game->deltas, count * sizeof *game->deltas);
    carom_write_int(key(writer, "mask"), LAYER_WALL);
}

/* Two ops: rays, at the tick `at` unless that is 0, and then boxes. */
static void write_probes(game *game, carom_writer *writer, double at)
{
    scene *scene = &game->scene;
    size_t count = game->probes;
    for (size_t i = 0; i < count; i++) {
        game->origins[i] = scene_place(scene);
        game->dirs[i] = scene_heading(scene, RAY_LENGTH);
        game->boxes[i] = carom_aabb2_around(scene_place(scene), (carom_vec2){20, 20});
    }
    start_op(writer, "raycast_many", at > 0 ? 6 : 4);
    carom_write_bytes(key(writer, "origins"), game->origins, count * sizeof *game->origins);
    carom_write_bytes(key(writer, "dirs"), game->dirs, count * sizeof *game->dirs);
    carom_write_int(key(writer, "max_t"), 1);
    carom_write_bool(key(writer, "inside"), false);
    if (at > 0) {
        carom_write_double(key(writer, "at"), at);
        carom_write_bool(key(writer, "clamp"), true);
    }
    start_op(writer, "query_many", 1);
    carom_write_bytes(key(writer, "boxes"), game->boxes, count * sizeof *game->boxes);
}

/* ---- Judging ---- */

static const carom_value *op_result(const carom_value *batch, size_t op)
{
    return carom_value_at(carom_value_at(batch, op), 1);
}

static bool is_count(const carom_value *value, size_t count)
{
    return carom_value_type_of(value) == CAROM_VALUE_INT &&
           carom_value_int(value) == (int64_t)count;
}

static bool has_partners(game *game, const carom_value *pairs, size_t circle)
{
    const moment *moment = &game->sample.moment;
    bool right = true;
    for (size_t i = 0, count = carom_value_count(pairs); i < count; i++) {
        if (carom_value_u32_at(pairs, i) != circle) continue;
        right &= check_list(moment, carom_value_u32_at(pairs, i ^ 1));
    }
    return check_partners(moment, circle) && right;
}

/* Most circles touch nothing, so one that is said to is checked beside one picked blindly. */
static const char *judge_pairs(game *game, const carom_value *pairs)
{
    scene *scene = &game->scene;
    size_t count = carom_value_count(pairs) / 2;
    size_t paired = count ? carom_value_u32_at(pairs, 2 * scene_below(scene, count)) : 0;
    bool right = paired < scene->circle_count && has_partners(game, pairs, paired) &&
                 has_partners(game, pairs, scene_below(scene, scene->circle_count));
    return right ? NULL : "a body's pairs are not the bodies that it touches";
}

static const char *judge_probes(game *game, const carom_value *rays, const carom_value *boxes,
                                bool sampled)
{
    const carom_value *hits = carom_value_get(rays, "ids"), *ids = carom_value_get(boxes, "ids");
    const carom_value *counts = carom_value_get(boxes, "counts");
    if (carom_value_count(hits) != game->probes || carom_value_count(counts) != game->probes) {
        return "not every ray and box was answered";
    }
    if (!sampled) return NULL;

    const sample *sample = &game->sample;
    size_t probe = sample->probe, first = 0;
    float t = carom_value_f32_at(carom_value_get(rays, "t"), probe);
    if (!check_ray(&sample->moment, sample->origin, sample->dir, carom_value_u32_at(hits, probe),
                   t)) {
        return "a ray's hit is not the closest";
    }
    for (size_t i = 0; i < probe; i++) first += carom_value_u32_at(counts, i);
    size_t end = first + carom_value_u32_at(counts, probe);
    bool right = end <= carom_value_count(ids);
    for (size_t i = first; right && i < end; i++) {
        right = check_list(&sample->moment, carom_value_u32_at(ids, i));
    }
    right &= check_box(&sample->moment, sample->box);
    return right ? NULL : "a box did not find the bodies that it touches";
}

/* ---- The scenarios ---- */

static void ask_tick(game *game, carom_client *client, uint64_t request, bool sampled)
{
    (void)request;
    (void)sampled;
    carom_writer *writer = start_batch(game, client, 4);
    write_moves(game, writer);
    start_op(writer, "pairs", 0);
    write_probes(game, writer, 0);
}

static const char *judge_tick(game *game, const carom_value *result, uint64_t request, bool sampled)
{
    (void)request;
    if (!is_count(op_result(result, 0), game->scene.circle_count)) return "not every body moved";
    const char *fault = sampled ? judge_pairs(game, op_result(result, 1)) : NULL;
    return fault ? fault : judge_probes(game, op_result(result, 2), op_result(result, 3), sampled);
}

/* The tick goes before the shots, so that a world that has just changed nodes has a past. Only the
 * present is kept here, so a sample's shots are not rewound. */
static void ask_match(game *game, carom_client *client, uint64_t request, bool sampled)
{
    carom_writer *writer = start_batch(game, client, sampled ? 6 : 5);
    write_moves(game, writer);
    write_slides(game, writer);
    start_op(writer, "tick", 0);
    double at = (double)request + 1 - scene_real(&game->scene, 0, REWIND_TICKS);
    write_probes(game, writer, sampled ? 0 : at);
    if (sampled) start_op(writer, "touching", 0);
}

static const char *judge_match(game *game, const carom_value *result, uint64_t request,
                               bool sampled)
{
    scene *scene = &game->scene;
    const carom_value *places = carom_value_get(op_result(result, 1), "pos");
    if (!is_count(op_result(result, 0), scene->circle_count - scene->player_count) ||
        carom_value_count(places) != 2 * scene->player_count) {
        return "not every body moved";
    }
    for (size_t i = 0; i < scene->player_count; i++) {
        scene->pos[i].x = carom_value_f32_at(places, 2 * i);
        scene->pos[i].y = carom_value_f32_at(places, 2 * i + 1);
        if (sampled) game->sample.moment.pos[i] = scene->pos[i];
    }
    if (!is_count(carom_value_get(op_result(result, 2), "tick"), request + 1)) {
        return "a tick was lost or repeated";
    }
    const carom_value *contacts = carom_value_get(op_result(result, 5), "pairs");
    const char *fault = sampled ? judge_pairs(game, contacts) : NULL;
    return fault ? fault : judge_probes(game, op_result(result, 3), op_result(result, 4), sampled);
}

/* Queries and moves alternate. */
static void ask_single(game *game, carom_client *client, uint64_t request, bool sampled)
{
    (void)sampled;
    scene *scene = &game->scene;
    carom_writer *writer = carom_client_begin(client, request % 2 ? "move" : "query", game->world);
    if (request % 2) {
        size_t number = scene_below(scene, scene->circle_count);
        scene_step(scene, number);
        carom_write_map(writer, 2);
        carom_write_int(key(writer, "id"), scene->ids[number]);
        write_vec(key(writer, "pos"), scene->pos[number]);
        return;
    }
    game->boxes[0] = carom_aabb2_around(scene_place(scene), (carom_vec2){10, 10});
    carom_write_map(writer, 1);
    carom_write_array(key(writer, "box"), 2);
    write_vec(writer, game->boxes[0].min);
    write_vec(writer, game->boxes[0].max);
}

static const char *judge_single(game *game, const carom_value *result, uint64_t request,
                                bool sampled)
{
    if (request % 2) return is_count(result, 1) ? NULL : "a body did not move";
    bool right = carom_value_type_of(result) == CAROM_VALUE_ARRAY;
    if (sampled) {
        const moment *moment = &game->sample.moment;
        for (size_t i = 0; right && i < carom_value_count(result); i++) {
            right = check_list(moment, (uint64_t)carom_value_int(carom_value_at(result, i)));
        }
        right &= check_box(moment, game->sample.box);
    }
    return right ? NULL : "a box did not find the bodies that it touches";
}

static const scenario scenarios[] = {
    {"arena", LAYOUT_ARENA, 0, 10000, 0, 8, ask_tick, judge_tick},
    {"town", LAYOUT_TOWN, 0, 10000, 0, 8, ask_tick, judge_tick},
    {"match", LAYOUT_MATCH, REWIND_TICKS + 2, 200, 60, 8, ask_match, judge_match},
    {"requests", LAYOUT_ARENA, 0, 10000, 0, 1024, ask_single, judge_single},
};

const scenario *scenario_find(const char *name)
{
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(scenarios[i].name, name) == 0) return &scenarios[i];
    }
    return NULL;
}

/* ---- Games ---- */

static bool asks_singly(const game *game)
{
    return game->scenario->ask == ask_single;
}

bool game_init(game *game, const scenario *scenario, size_t bodies, uint64_t seed)
{
    *game = (struct game){.scenario = scenario};
    scene *scene = &game->scene;
    if (!scene_init(scene, scenario->layout, bodies, seed)) return false;
    game->probes = asks_singly(game) ? 1 : scene->player_count ? scene->player_count : 1000;
    game->origins = calloc(game->probes, sizeof *game->origins);
    game->dirs = calloc(game->probes, sizeof *game->dirs);
    game->deltas = calloc(game->probes, sizeof *game->deltas);
    game->boxes = calloc(game->probes, sizeof *game->boxes);
    moment *moment = &game->sample.moment;
    moment->scene = scene;
    moment->pos = calloc(scene->circle_count, sizeof *moment->pos);
    moment->listed = calloc(bodies, sizeof *moment->listed);
    return game->origins && game->dirs && game->deltas && game->boxes && moment->pos &&
           moment->listed;
}

void game_free(game *game)
{
    scene_free(&game->scene);
    free(game->origins);
    free(game->dirs);
    free(game->deltas);
    free(game->boxes);
    free(game->sample.moment.pos);
    free(game->sample.moment.listed);
}

/* Samples are far enough apart that scanning the bodies is a small share of the work, and fall at
 * random so that the connections do not all scan at once. */
static void take_sample(game *game, uint64_t request)
{
    sample *sample = &game->sample;
    scene *scene = &game->scene;
    size_t spacing = TICKS_A_SAMPLE + (asks_singly(game) ? scene->circle_count / 4 : 0);
    sample->under_way = true;
    sample->request = request;
    sample->next_request = request + 1 + scene_below(scene, 2 * spacing);
    sample->probe = scene_below(scene, game->probes);
    sample->origin = game->origins[sample->probe];
    sample->dir = game->dirs[sample->probe];
    sample->box = game->boxes[sample->probe];
    memcpy(sample->moment.pos, scene->pos, scene->circle_count * sizeof *scene->pos);
}

carom_code game_ask(game *game, carom_client *client, uint64_t request)
{
    bool sampled = !game->sample.under_way && request >= game->sample.next_request &&
                   !(asks_singly(game) && request % 2);
    game->scenario->ask(game, client, request, sampled);
    if (sampled) take_sample(game, request);
    return carom_client_send(client);
}

static bool describe_failed_op(const carom_value *batch, verdict *verdict)
{
    for (size_t i = 0; i < carom_value_count(batch); i++) {
        const carom_value *error = carom_value_at(carom_value_at(batch, i), 0);
        if (carom_value_type_of(error) == CAROM_VALUE_NIL) continue;
        size_t code_size, size;
        const char *code = carom_value_bytes(carom_value_get(error, "code"), &code_size);
        const char *message = carom_value_bytes(carom_value_get(error, "message"), &size);
        (void)snprintf(verdict->fault, sizeof verdict->fault, "%.*s: %.*s",
                       (int)(code_size < 32 ? code_size : 32), code ? code : "",
                       (int)(size < 512 ? size : 512), message ? message : "");
        return true;
    }
    return false;
}

void game_judge(game *game, uint64_t request, const carom_error *error, const carom_value *result,
                verdict *verdict)
{
    bool sampled = game->sample.under_way && game->sample.request == request;
    if (sampled) game->sample.under_way = false;
    verdict->checked = false;
    verdict->fault[0] = '\0';
    if (error) {
        (void)snprintf(verdict->fault, sizeof verdict->fault, "%s: %s", error->name,
                       error->message);
    } else if (asks_singly(game) || !describe_failed_op(result, verdict)) {
        const char *fault = game->scenario->judge(game, result, request, sampled);
        if (fault) (void)snprintf(verdict->fault, sizeof verdict->fault, "wrong answer: %s", fault);
        verdict->checked = sampled;
    }
}
