/* Typed calls for every method, on the value types of libcarom.
 *
 * Each call waits for its answer and fills in its result, which may be NULL if it is not wanted.
 * Between carom_remote_begin_batch and _run_batch the same calls become the ops of one request, and
 * their results are filled in when that is answered. Arguments are copied at once. Failures are
 * described by carom_client_error. */
#ifndef CAROM_REMOTE_H
#define CAROM_REMOTE_H

#include <carom/client.h>
#include <carom/dump.h>
#include <carom/hittest.h>
#include <carom/push.h>
#include <carom/sight.h>
#include <carom/slide.h>
#include <carom/tick.h>
#include <carom/tiles.h>

CAROM_BEGIN_DECLS

/* ---- The server. These results last as long as those of carom_client_call. ---- */

typedef struct carom_greeting {
    const char *version;
    const char *node;
    uint32_t protocol;
} carom_greeting;

typedef struct carom_names {
    const char *const *names;
    size_t count;
} carom_names;

typedef struct carom_server_info {
    double uptime;   /* seconds */
    uint64_t memory; /* bytes */
    uint64_t connections, worlds, requests;
    const char *simd;
} carom_server_info;

typedef struct carom_node {
    const char *name;
    const char *address;
    uint64_t worlds;
    double load;
    bool draining;
} carom_node;

typedef struct carom_nodes {
    const carom_node *nodes;
    size_t count;
} carom_nodes;

CAROM_API carom_code carom_client_ping(carom_client *client);
CAROM_API carom_code carom_client_hello(carom_client *client, carom_greeting *result);
CAROM_API carom_code carom_client_worlds(carom_client *client, carom_names *result);
CAROM_API carom_code carom_client_info(carom_client *client, carom_server_info *result);
CAROM_API carom_code carom_client_nodes(carom_client *client, carom_nodes *result);

/* Only for a client that was given one address. */
CAROM_API carom_code carom_client_drain(carom_client *client, size_t *handed_over);

/* ---- Worlds ---- */

/* A world on the server. The arrays of its results are aligned, and last until its next answer. */
typedef struct carom_remote carom_remote;

/* Asks the server nothing. `dims` is 2 or 3, and says how vectors and columns are laid out. Returns
 * NULL on failure. Close it before its client; that leaves the world on the server. */
CAROM_API carom_remote *carom_remote_open(carom_client *client, const char *world, int dims);
CAROM_API void carom_remote_close(carom_remote *remote);

/* A field that is zero takes the default, or the value that `from` has. */
typedef struct carom_create_options {
    uint32_t history;
    carom_index_kind index;
    float cell;
    bool has_bounds;
    carom_aabb3 bounds;
    uint32_t max_depth, capacity;
    const char *from; /* a world whose settings and bodies to start with */
    float idle_ttl;   /* seconds */
    bool durable;
    bool if_missing; /* an existing world is no error, and `created` is false */
} carom_create_options;

typedef struct carom_remote_summary {
    uint64_t bodies, tick, epoch, memory;
    int dims;
    carom_index_kind index;
    uint64_t contacts;
    uint64_t oldest_tick; /* the earliest that can be rewound to, or 0 */
    uint32_t history;
    bool durable;
} carom_remote_summary;

/* Of these, only carom_remote_stats may be in a batch. `options` may be NULL. */
CAROM_API carom_code carom_remote_create(carom_remote *remote, const carom_create_options *options,
                                         bool *created);
CAROM_API carom_code carom_remote_drop(carom_remote *remote);
CAROM_API carom_code carom_remote_clear(carom_remote *remote, size_t *removed);
CAROM_API carom_code carom_remote_stats(carom_remote *remote, carom_remote_summary *result);
CAROM_API carom_code carom_remote_migrate(carom_remote *remote, const char *node);

/* Dumps and restores go a piece at a time, so a world may be larger than any message. A sink that
 * refuses gives CAROM_CODE_OUT_OF_MEMORY. */
CAROM_API carom_code carom_remote_dump(carom_remote *remote, carom_sink sink);
CAROM_API carom_code carom_remote_dump_with_history(carom_remote *remote, carom_sink sink);

/* `durable` is true, false, or CAROM_AS_DUMPED: as the dumped world was, if the server can. */
enum { CAROM_AS_DUMPED = -1 };
CAROM_API carom_code carom_remote_restore(carom_remote *remote, const void *dump, size_t size,
                                          int durable);

/* ---- Batches ---- */

typedef struct carom_batch_options {
    bool stop_on_error;
    bool has_if_tick; /* true: nothing runs unless the world is at tick `if_tick` */
    uint64_t if_tick;
} carom_batch_options;

/* Drops any ops that were gathered and not sent. `options` may be NULL. */
CAROM_API carom_code carom_remote_begin_batch(carom_remote *remote,
                                              const carom_batch_options *options);

/* Returns the code of the request, or else of the first op that failed. The other ops' results are
 * filled in all the same. */
CAROM_API carom_code carom_remote_run_batch(carom_remote *remote);

/* The same in two halves, to have the batches of many worlds under way at once. Receive them in the
 * order sent. Each world can have one. */
CAROM_API carom_code carom_remote_send_batch(carom_remote *remote);
CAROM_API carom_code carom_remote_receive_batch(carom_remote *remote);

/* How an op of the last batch went, counted from 0; `error` may be NULL. One that did not run has
 * the code of what stopped it. */
CAROM_API carom_code carom_remote_op_code(const carom_remote *remote, size_t op,
                                          carom_error *error);

/* ---- Bodies ----
 *
 * `options` are the bits of <carom/world.h>. A body's `data` travels as bytes; data that another
 * client stored as something else than bytes or text comes back as its MessagePack. */

/* A past tick, perhaps with a fraction. Wherever a pointer to one is NULL, it means now. */
typedef struct carom_moment {
    double tick;
    bool clamp; /* take the nearest tick held */
} carom_moment;

typedef struct carom_remote_body {
    carom_body body;
    carom_vec3 world_pos;
    bool has_box;
    carom_aabb3 box;
} carom_remote_body;

typedef struct carom_remote_bodies {
    const carom_remote_body *bodies;
    size_t count;
} carom_remote_bodies;

CAROM_API carom_code carom_remote_insert(carom_remote *remote, const carom_body *body,
                                         unsigned options);
CAROM_API carom_code carom_remote_insert_many(carom_remote *remote, const carom_body *bodies,
                                              size_t count, unsigned options);

/* `keys` are CAROM_KEY_ bits. */
CAROM_API carom_code carom_remote_update(carom_remote *remote, const carom_body *body,
                                         uint32_t keys, unsigned options);

/* `turn` is an angle in 2D and x y z w in 3D. It or `pos` may be NULL. */
CAROM_API carom_code carom_remote_move(carom_remote *remote, carom_id id, const carom_vec3 *pos,
                                       const float *turn, unsigned options);
CAROM_API carom_code carom_remote_move_many(carom_remote *remote, carom_moves moves,
                                            unsigned options, size_t *moved);
CAROM_API carom_code carom_remote_remove(carom_remote *remote, carom_id id, size_t *removed);
CAROM_API carom_code carom_remote_remove_many(carom_remote *remote, const carom_id *ids,
                                              size_t count, unsigned options, size_t *removed);
CAROM_API carom_code carom_remote_get(carom_remote *remote, carom_id id, const carom_moment *at,
                                      carom_remote_body *result);

/* The result has no `ids`; a missing body has NaN. */
CAROM_API carom_code carom_remote_get_many(carom_remote *remote, const carom_id *ids, size_t count,
                                           const carom_moment *at, carom_moves *result);
CAROM_API carom_code carom_remote_list(carom_remote *remote, carom_id from, size_t limit,
                                       carom_remote_bodies *result);

/* As carom_remote_get and carom_remote_list, but a shape comes back with only its `type`. */
CAROM_API carom_code carom_remote_get_brief(carom_remote *remote, carom_id id,
                                            const carom_moment *at, carom_remote_body *result);
CAROM_API carom_code carom_remote_list_brief(carom_remote *remote, carom_id from, size_t limit,
                                             carom_remote_bodies *result);

/* ---- Tiles, as in <carom/tiles.h> ---- */

CAROM_API carom_code carom_remote_set_tiles(carom_remote *remote, carom_id id,
                                            const carom_tile_edit *edit, size_t *count);
CAROM_API carom_code carom_remote_get_tiles(carom_remote *remote, carom_id id, const uint32_t *min,
                                            const uint32_t *size, const carom_moment *at,
                                            carom_tile_values *result);

/* ---- Queries, as in <carom/query.h>. `filter` may be NULL. ---- */

CAROM_API carom_code carom_remote_query(carom_remote *remote, const carom_probe *probe,
                                        const carom_filter *filter, const carom_moment *at,
                                        carom_query_options options, carom_ids *result);
CAROM_API carom_code carom_remote_query_parts(carom_remote *remote, carom_id of,
                                              const carom_probe *probe, const carom_moment *at,
                                              carom_parts *result);
CAROM_API carom_code carom_remote_query_boxes(carom_remote *remote, const float *boxes,
                                              size_t count, const carom_filter *filter,
                                              const carom_moment *at, carom_id_lists *result);
CAROM_API carom_code carom_remote_query_balls(carom_remote *remote, const float *balls,
                                              size_t count, const carom_filter *filter,
                                              const carom_moment *at, carom_id_lists *result);
CAROM_API carom_code carom_remote_raycast(carom_remote *remote, const carom_raycast *ray,
                                          const carom_filter *filter, const carom_moment *at,
                                          carom_ray_hits *result);
CAROM_API carom_code carom_remote_raycast_many(carom_remote *remote, const carom_rays *rays,
                                               const carom_filter *filter, const carom_moment *at,
                                               carom_ray_columns *result);
CAROM_API carom_code carom_remote_nearest(carom_remote *remote, const carom_nearest *nearest,
                                          const carom_filter *filter, const carom_moment *at,
                                          carom_neighbours *result);
CAROM_API carom_code carom_remote_sweep(carom_remote *remote, const carom_probe *probe,
                                        carom_vec3 delta, const carom_filter *filter,
                                        const carom_moment *at, carom_sweep_hit *result);
CAROM_API carom_code carom_remote_sweep_many(carom_remote *remote, const carom_sweeps *sweeps,
                                             bool apply, const carom_filter *filter,
                                             const carom_moment *at, carom_sweep_columns *result);
CAROM_API carom_code carom_remote_overlaps(carom_remote *remote, const carom_probe *probe,
                                           const carom_filter *filter, const carom_moment *at,
                                           carom_overlaps *result);

CAROM_API carom_code carom_remote_visible(carom_remote *remote, const carom_sight *sight,
                                          const carom_filter *filter, const carom_moment *at,
                                          carom_sightings *result);

/* `screen` chooses the screen tester over the geometric one. `match` must be NULL. */
CAROM_API carom_code carom_remote_hittest(carom_remote *remote, const carom_hittest *hittest,
                                          bool screen, carom_picks *result);
CAROM_API carom_code carom_remote_select(carom_remote *remote, const carom_selection *selection,
                                         carom_ids *result);

/* ---- Pairs, movement and ticks ---- */

typedef struct carom_slide_columns {
    const float *pos;       /* for each body; NaN if it was skipped */
    const carom_id *ground; /* for each body; CAROM_NONE in the air */
    size_t hit_count;
    const carom_id *hits; /* the mover and the blocker of each hit */
    const float *normals;
    const float *ground_normals; /* for each body; zero in the air */
    const float *velocities;     /* for each body; NULL without `dt` */
    carom_ids stuck;
    carom_pairs pushed_by;             /* the mover, and a blocker that it began inside */
    const uint32_t *parts, *materials; /* of each body's ground, or CAROM_NONE */
} carom_slide_columns;

typedef struct carom_touching {
    uint64_t tick;
    carom_pairs pairs;
} carom_touching;

typedef struct carom_ticks {
    const carom_tick *ticks;
    size_t count;
} carom_ticks;

CAROM_API carom_code carom_remote_pairs(carom_remote *remote, carom_pairs *result);
CAROM_API carom_code carom_remote_contacts(carom_remote *remote, carom_contacts *result);

/* `options` may be NULL. With its `dt`, the deltas are velocities. */
CAROM_API carom_code carom_remote_slide(carom_remote *remote, carom_id id, carom_vec3 delta,
                                        const carom_slide_options *options, carom_slide *result);
CAROM_API carom_code carom_remote_slide_many(carom_remote *remote, const carom_id *ids,
                                             const float *deltas, size_t count,
                                             const carom_slide_options *options,
                                             carom_slide_columns *result);

/* `pos` and `turn` are as for carom_remote_move. `options` may be NULL. */
CAROM_API carom_code carom_remote_push(carom_remote *remote, carom_id id, const carom_vec3 *pos,
                                       const float *turn, const carom_push_options *options,
                                       carom_push *result);
CAROM_API carom_code carom_remote_tick(carom_remote *remote, carom_tick *result);

/* Of every body if `id` is CAROM_NONE. */
CAROM_API carom_code carom_remote_touching(carom_remote *remote, carom_id id,
                                           carom_touching *result);
CAROM_API carom_code carom_remote_events(carom_remote *remote, uint64_t since, carom_ticks *result);

CAROM_END_DECLS

#endif
