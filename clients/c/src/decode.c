#include "decode.h"

#include "decode_record.h"
#include "error.h"
#include "proto/schema/schema.h"

carom_code decoding_check(const decoding *decoding, carom_error *error)
{
    if (decoding->code == CAROM_CODE_OK) return CAROM_CODE_OK;
    if (decoding->code == CAROM_CODE_OUT_OF_MEMORY) return error_out_of_memory(error);
    return error_set(error, decoding->code,
                     "a column of the result has the wrong length for a world of %zu dimensions",
                     decoding->dims);
}

static const char *text_at(decoding *decoding, const carom_value *map, const char *key)
{
    size_t size;
    return decoding_copy(decoding, carom_value_get(map, key), &size);
}

static const void *column_of(decoding *decoding, const carom_value *value, size_t count)
{
    size_t size;
    const void *numbers = decoding_copy(decoding, value, &size);
    if (numbers && size != count * sizeof(uint32_t)) decoding->code = CAROM_CODE_BAD_REPLY;
    return numbers;
}

static const void *column_at(decoding *decoding, const carom_value *map, const char *key,
                             size_t count)
{
    return column_of(decoding, carom_value_get(map, key), count);
}

static size_t count_at(const carom_value *map, const char *key)
{
    return carom_value_count(carom_value_get(map, key));
}

static uint64_t int_at(const carom_value *map, const char *key)
{
    return (uint64_t)carom_value_int(carom_value_get(map, key));
}

static bool flag_at(const carom_value *map, const char *key)
{
    return carom_value_bool(carom_value_get(map, key));
}

static float item_of(const carom_value *array, size_t index)
{
    return (float)carom_value_real(carom_value_at(array, index));
}

static carom_vec3 vec_of(const carom_value *array)
{
    return (carom_vec3){item_of(array, 0), item_of(array, 1), item_of(array, 2)};
}

static carom_vec3 vec_at(const carom_value *map, const char *key)
{
    return vec_of(carom_value_get(map, key));
}

/* Decodes each item of an array. A map counts as an array of itself, and nil as an empty one. */
static const void *list_of(decoding *decoding, const carom_value *value, decoder *decode_item,
                           size_t item_size, size_t *count)
{
    bool lone = carom_value_type_of(value) == CAROM_VALUE_MAP;
    *count = lone ? 1 : carom_value_count(value);
    char *items = decoding_allocate(decoding, *count * item_size);
    for (size_t i = 0; items && i < *count; i++) {
        decode_item(decoding, lone ? value : carom_value_at(value, i), items + i * item_size);
    }
    return items;
}

/* Defines the decoder of a struct that is an array, named `items`, and its `count`. */
#define STATIC_RECORD_DECODER(name, record) static RECORD_DECODER(name, record)

#define LIST_DECODER(name, type, items, decode_item)                                               \
    void name(decoding *decoding, const carom_value *value, void *result)                          \
    {                                                                                              \
        size_t count;                                                                              \
        type list = {0};                                                                           \
        list.items = list_of(decoding, value, decode_item, sizeof *list.items, &count);            \
        list.count = count;                                                                        \
        *(type *)result = list;                                                                    \
    }

/* Defines one that needs no memory. */
#define PLAIN_DECODER(name)                                                                        \
    void name(decoding *decoding __attribute__((unused)), const carom_value *value, void *result)

/* Defines one for a struct that the schema describes. */
#define RECORD_DECODER(name, record)                                                               \
    void name(decoding *decoding, const carom_value *value, void *result)                          \
    {                                                                                              \
        decode_record(decoding, &(record).fields, value, result);                                  \
    }

PLAIN_DECODER(decode_flag)
{
    *(bool *)result = carom_value_bool(value);
}

PLAIN_DECODER(decode_size)
{
    *(size_t *)result = (size_t)carom_value_int(value);
}

/* ---- The server and its worlds ---- */

void decode_greeting(decoding *decoding, const carom_value *value, void *result)
{
    *(carom_greeting *)result = (carom_greeting){.version = text_at(decoding, value, "version"),
                                                 .node = text_at(decoding, value, "node"),
                                                 .protocol = (uint32_t)int_at(value, "protocol")};
}

static void decode_name(decoding *decoding, const carom_value *value, void *result)
{
    size_t size;
    *(const char **)result = decoding_copy(decoding, value, &size);
}

LIST_DECODER(decode_names, carom_names, names, decode_name)

void decode_info(decoding *decoding, const carom_value *value, void *result)
{
    *(carom_server_info *)result =
        (carom_server_info){.uptime = carom_value_real(carom_value_get(value, "uptime")),
                            .memory = int_at(value, "memory"),
                            .connections = int_at(value, "connections"),
                            .worlds = int_at(value, "worlds"),
                            .requests = int_at(value, "requests"),
                            .simd = text_at(decoding, value, "simd")};
}

static void decode_node(decoding *decoding, const carom_value *value, void *result)
{
    *(carom_node *)result =
        (carom_node){.name = text_at(decoding, value, "name"),
                     .address = text_at(decoding, value, "address"),
                     .worlds = int_at(value, "worlds"),
                     .load = carom_value_real(carom_value_get(value, "load")),
                     .draining = carom_value_bool(carom_value_get(value, "draining"))};
}

LIST_DECODER(decode_nodes, carom_nodes, nodes, decode_node)

PLAIN_DECODER(decode_summary)
{
    *(carom_remote_summary *)result = (carom_remote_summary){
        .bodies = int_at(value, "bodies"),
        .tick = int_at(value, "tick"),
        .epoch = int_at(value, "epoch"),
        .memory = int_at(value, "memory"),
        .dims = (int)int_at(value, "dims"),
        .index = (carom_index_kind)choice_of(carom_value_get(value, "index"), proto_index_names),
        .contacts = int_at(value, "contacts"),
        .oldest_tick = int_at(value, "oldest_tick"),
        .history = (uint32_t)int_at(value, "history"),
        .durable = carom_value_bool(carom_value_get(value, "durable"))};
}

/* ---- Bodies ---- */

void decode_body(decoding *decoding, const carom_value *value, void *result)
{
    carom_body_state state;
    decode_record(decoding, &proto_stored_body.fields, value, &state);
    *(carom_remote_body *)result = (carom_remote_body){.body = state.body,
                                                       .world_pos = state.world_pos,
                                                       .has_box = state.has_box,
                                                       .box = state.box};
}

LIST_DECODER(decode_bodies, carom_remote_bodies, bodies, decode_body)

void decode_poses(decoding *decoding, const carom_value *value, void *result)
{
    size_t count = decoding->asked;
    carom_moves poses = {.count = count};
    poses.pos = column_at(decoding, value, "pos", count * decoding->dims);
    poses.turns = decoding->dims == 2 ? column_at(decoding, value, "angles", count)
                                      : column_at(decoding, value, "rotations", count * 4);
    *(carom_moves *)result = poses;
}

/* ---- Queries ---- */

static PLAIN_DECODER(decode_id)
{
    *(carom_id *)result = (carom_id)carom_value_int(value);
}

LIST_DECODER(decode_ids, carom_ids, ids, decode_id)

void decode_tile_values(decoding *decoding, const carom_value *value, void *result)
{
    const size_t count = carom_value_count(value);
    *(carom_tile_values *)result = (carom_tile_values){column_of(decoding, value, count), count};
}

void decode_id_lists(decoding *decoding, const carom_value *value, void *result)
{
    carom_id_lists lists = {.counts = column_at(decoding, value, "counts", decoding->asked)};
    for (size_t i = 0; !decoding->code && i < decoding->asked; i++)
        lists.id_count += lists.counts[i];
    lists.ids = column_at(decoding, value, "ids", lists.id_count);
    *(carom_id_lists *)result = lists;
}

void decode_sightings(decoding *decoding, const carom_value *value, void *result)
{
    carom_sightings *sightings = result;
    decode_id_lists(decoding, value, &sightings->seen);
    const bool exposed = carom_value_type_of(carom_value_get(value, "exposure")) != CAROM_VALUE_NIL;
    sightings->exposure =
        exposed ? column_at(decoding, value, "exposure", sightings->seen.id_count) : NULL;
}

void decode_parts(decoding *decoding, const carom_value *value, void *result)
{
    size_t count = carom_value_count(carom_value_get(value, "parts"));
    *(carom_parts *)result = (carom_parts){column_at(decoding, value, "parts", count),
                                           column_at(decoding, value, "materials", count), count};
}

STATIC_RECORD_DECODER(decode_ray_hit, proto_ray_crossing)
LIST_DECODER(decode_ray_hits, carom_ray_hits, hits, decode_ray_hit)

void decode_ray_columns(decoding *decoding, const carom_value *value, void *result)
{
    size_t count = decoding->asked;
    *(carom_ray_columns *)result = (carom_ray_columns){
        .ids = column_at(decoding, value, "ids", count),
        .t = column_at(decoding, value, "t", count),
        .normals = column_at(decoding, value, "normals", count * decoding->dims)};
    if (carom_value_type_of(carom_value_get(value, "parts")) == CAROM_VALUE_NIL) return;
    ((carom_ray_columns *)result)->parts = column_at(decoding, value, "parts", count);
    ((carom_ray_columns *)result)->materials = column_at(decoding, value, "materials", count);
}

STATIC_RECORD_DECODER(decode_neighbour, proto_neighbour)
LIST_DECODER(decode_neighbours, carom_neighbours, neighbours, decode_neighbour)

RECORD_DECODER(decode_sweep_hit, proto_sweep_hit)

STATIC_RECORD_DECODER(decode_overlap, proto_overlap)
LIST_DECODER(decode_overlaps, carom_overlaps, overlaps, decode_overlap)

STATIC_RECORD_DECODER(decode_pick, proto_pick)
LIST_DECODER(decode_picks, carom_picks, picks, decode_pick)

/* ---- Pairs, movement and ticks ---- */

void decode_pairs(decoding *decoding, const carom_value *value, void *result)
{
    size_t count = carom_value_count(value) / 2;
    *(carom_pairs *)result = (carom_pairs){column_of(decoding, value, count * 2), count};
}

void decode_sweep_columns(decoding *decoding, const carom_value *value, void *result)
{
    size_t count = decoding->asked;
    size_t reals = count * decoding->dims;
    carom_sweep_columns columns = {.ids = column_at(decoding, value, "ids", count),
                                   .t = column_at(decoding, value, "t", count),
                                   .pos = column_at(decoding, value, "pos", reals),
                                   .points = column_at(decoding, value, "points", reals),
                                   .normals = column_at(decoding, value, "normals", reals)};
    if (count_at(value, "parts")) {
        columns.parts = column_at(decoding, value, "parts", count);
        columns.materials = column_at(decoding, value, "materials", count);
    }
    *(carom_sweep_columns *)result = columns;
}

void decode_contacts(decoding *decoding, const carom_value *value, void *result)
{
    carom_contacts *contacts = result;
    decode_pairs(decoding, carom_value_get(value, "pairs"), &contacts->pairs);
    size_t count = contacts->pairs.count;
    contacts->normals = column_at(decoding, value, "normals", count * decoding->dims);
    contacts->depths = column_at(decoding, value, "depths", count);
}

STATIC_RECORD_DECODER(decode_slide_hit, proto_surface)

void decode_slide(decoding *decoding, const carom_value *value, void *result)
{
    carom_slide *slide = result;
    slide->pos = vec_at(value, "pos");
    slide->stuck = flag_at(value, "stuck");
    decode_slide_hit(decoding, carom_value_get(value, "ground"), &slide->ground);
    slide->hits = list_of(decoding, carom_value_get(value, "hits"), decode_slide_hit,
                          sizeof *slide->hits, &slide->hit_count);
    slide->velocity = vec_at(value, "velocity");
    slide->pushed_by = list_of(decoding, carom_value_get(value, "pushed_by"), decode_id,
                               sizeof *slide->pushed_by, &slide->pushed_by_count);
}

void decode_slide_columns(decoding *decoding, const carom_value *value, void *result)
{
    size_t hits = count_at(value, "hits") / 2;
    size_t reals = decoding->asked * decoding->dims;
    carom_slide_columns columns = {
        .pos = column_at(decoding, value, "pos", reals),
        .ground = column_at(decoding, value, "ground", decoding->asked),
        .hit_count = hits,
        .hits = column_at(decoding, value, "hits", hits * 2),
        .normals = column_at(decoding, value, "normals", hits * decoding->dims),
        .ground_normals = column_at(decoding, value, "ground_normals", reals),
        .parts = column_at(decoding, value, "parts", decoding->asked),
        .materials = column_at(decoding, value, "materials", decoding->asked),
        .stuck.count = count_at(value, "stuck")};
    columns.stuck.ids = column_at(decoding, value, "stuck", columns.stuck.count);
    decode_pairs(decoding, carom_value_get(value, "pushed_by"), &columns.pushed_by);
    if (count_at(value, "velocities")) {
        columns.velocities = column_at(decoding, value, "velocities", reals);
    }
    *(carom_slide_columns *)result = columns;
}

void decode_push(decoding *decoding, const carom_value *value, void *result)
{
    carom_push *push = result;
    *push = (carom_push){.moved.count = count_at(value, "ids"),
                         .crushed.count = count_at(value, "crushed"),
                         .blocked = flag_at(value, "blocked")};
    push->moved.ids = column_at(decoding, value, "ids", push->moved.count);
    push->pos = column_at(decoding, value, "pos", push->moved.count * decoding->dims);
    push->crushed.ids = column_at(decoding, value, "crushed", push->crushed.count);
}

void decode_tick(decoding *decoding, const carom_value *value, void *result)
{
    carom_tick *tick = result;
    *tick = (carom_tick){.tick = int_at(value, "tick"), .overflow = flag_at(value, "overflow")};
    decode_pairs(decoding, carom_value_get(value, "begin"), &tick->begin);
    decode_pairs(decoding, carom_value_get(value, "end"), &tick->end);
    decode_pairs(decoding, carom_value_get(value, "crossed"), &tick->crossed);
    tick->crossed_t = column_at(decoding, value, "crossed_t", tick->crossed.count);
    tick->expired.count = count_at(value, "expired");
    tick->expired.ids = column_at(decoding, value, "expired", tick->expired.count);
}

void decode_touching(decoding *decoding, const carom_value *value, void *result)
{
    carom_touching *touching = result;
    touching->tick = int_at(value, "tick");
    decode_pairs(decoding, carom_value_get(value, "pairs"), &touching->pairs);
}

LIST_DECODER(decode_ticks, carom_ticks, ticks, decode_tick)
