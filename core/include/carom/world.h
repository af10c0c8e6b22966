/* A world holds bodies, keeps them indexed, and remembers its last ticks.
 *
 * Calls that take a const world or a view may run on many threads at once, each with a context of
 * its own. Any other call needs the world to itself.
 *
 * A column is a flat array with as many floats to a vector as the world has dimensions. */
#ifndef CAROM_WORLD_H
#define CAROM_WORLD_H

#include <carom/body.h>
#include <carom/context.h>

CAROM_BEGIN_DECLS

typedef struct carom_world carom_world;

/* The bodies of a world at one moment: now, or a past tick. Queries read a view. */
typedef struct carom_view carom_view;

enum { CAROM_MAX_HISTORY = 1024, CAROM_MAX_QUADTREE_DEPTH = 20 };

typedef enum carom_index_kind {
    CAROM_INDEX_AUTO, /* static bodies in the quadtree, the rest in the grid hash */
    CAROM_INDEX_GRID,
    CAROM_INDEX_QUADTREE, /* an octree in 3D */
} carom_index_kind;

/* Start from carom_settings_default. All but `dims` and `history` change speed, never answers. */
typedef struct carom_settings {
    int dims;         /* 2 or 3 */
    uint32_t history; /* ticks kept for rewinding and carom_world_events */
    carom_index_kind index;
    float cell;         /* the grid's cell size; 0 follows the bodies */
    bool has_bounds;    /* false: the quadtree's extent follows the bodies */
    carom_aabb3 bounds; /* bodies outside it still work */
    uint32_t max_depth; /* of the quadtree */
    uint32_t capacity;  /* bodies in a quadtree node before it splits, at least 1 */
    bool simd;          /* false keeps to the portable kernels, which give the same bits */
} carom_settings;

CAROM_API carom_settings carom_settings_default(int dims);

/* The kernels that `simd` selects on this processor: "avx2" or "portable". */
CAROM_API const char *carom_simd_name(bool simd);

/* A world keeps equal shapes once. Worlds that have the same store also share theirs with each
 * other, on any threads, and a clone builds none again. Their shapes' memory then comes from this
 * allocator, which all those threads call. No answer shows any of it. NULL when out of memory. */
CAROM_API carom_shape_store *carom_shape_store_create(const carom_allocator *allocator);

/* After the last of its worlds. */
CAROM_API void carom_shape_store_destroy(carom_shape_store *store);

CAROM_API carom_status carom_world_create(carom_context *context, const carom_settings *settings,
                                          const carom_allocator *allocator, carom_world **world);

/* A new world at tick 0 with copies of the bodies of `source`, whose `dims` it must have. */
CAROM_API carom_status carom_world_clone(carom_context *context, const carom_world *source,
                                         const carom_settings *settings,
                                         const carom_allocator *allocator, carom_world **world);

CAROM_API void carom_world_destroy(carom_world *world);

/* Removes the bodies, contacts and history, and starts the ticks again. Returns how many bodies
 * there were. */
CAROM_API size_t carom_world_clear(carom_world *world);

/* Forgets all but the newest `keep` ticks of the history, and returns by how much its `memory`
 * fell. The last tick always stays, and later ticks fill the history again. Views of the past end,
 * as at a write. It cannot fail. */
CAROM_API size_t carom_world_trim_history(carom_world *world, uint32_t keep);

CAROM_API const carom_settings *carom_world_settings(const carom_world *world);

typedef struct carom_stats {
    size_t bodies;
    size_t contacts;       /* that the last tick left */
    uint64_t tick;         /* the last one closed; 0 before the first */
    uint64_t oldest_tick;  /* that can be rewound to; 0 if there is none */
    size_t memory;         /* bytes: each of its shapes once, shared or not, and the next two */
    size_t history_memory; /* the record of past ticks */
    size_t rewind_memory;  /* indexes of past ticks, kept while they are in use */
} carom_stats;

CAROM_API carom_stats carom_world_stats(const carom_world *world);

/* ---- Writing ---- */

/* Options of the calls below, as bits. */
enum {
    /* An existing body takes the new fields, but keeps its children, contacts and place in the
     * order. It counts as teleported. */
    CAROM_REPLACE = 1 << 0,
    /* The body and its descendants jumped: `fast` does not sweep them, nor rewind blend them. */
    CAROM_TELEPORT = 1 << 1,
    /* Unknown ids are passed over. */
    CAROM_SKIP_MISSING = 1 << 2,
};

/* Inserts all of `bodies` or none. A parent may be earlier in the list. Takes CAROM_REPLACE. */
CAROM_API carom_status carom_world_insert(carom_context *context, carom_world *world,
                                          const carom_body *bodies, size_t count, unsigned options);

/* Gives the body `body->id` those fields of `body` that the CAROM_KEY_ bits in `keys` name. Takes
 * CAROM_TELEPORT. */
CAROM_API carom_status carom_world_update(carom_context *context, carom_world *world,
                                          const carom_body *body, uint32_t keys, unsigned options);

typedef struct carom_moves {
    size_t count;
    const carom_id *ids; /* of repeated ids the last wins */
    const float *pos;    /* a column, or NULL to leave positions alone */
    const float *turns;  /* an angle each in 2D, a quaternion (x y z w) each in 3D; or NULL */
} carom_moves;

/* Sets local positions and rotations. `moved`, unless NULL, gets the number of entries applied.
 * Takes CAROM_TELEPORT and CAROM_SKIP_MISSING. Sending the same ids in the same order as last time
 * is fastest. */
CAROM_API carom_status carom_world_move(carom_context *context, carom_world *world,
                                        carom_moves moves, unsigned options, size_t *moved);

/* Removes bodies with their descendants. `removed`, unless NULL, gets how many went in all. Takes
 * CAROM_SKIP_MISSING. */
CAROM_API carom_status carom_world_remove(carom_context *context, carom_world *world,
                                          const carom_id *ids, size_t count, unsigned options,
                                          size_t *removed);

/* ---- Reading ---- */

/* The present. This view lasts as long as the world, and follows its changes. */
CAROM_API const carom_view *carom_world_now(const carom_world *world);

/* The bodies as they were when tick `at` closed. With a fraction, each is that far on its way to
 * the next tick. A tick that is too old is CAROM_EXPIRED and one yet to come CAROM_BAD_ARGS, unless
 * `clamp` takes the nearest held. The view lasts until the world is next written or rewound. */
CAROM_API carom_status carom_world_rewind(carom_context *context, carom_world *world, double at,
                                          bool clamp, const carom_view **view);

/* The same, but quicker, for queries that search only `layers`: their `mask` and `sight` must have
 * no other bit, or they may miss bodies. A body that is named by id is found on any layer. */
CAROM_API carom_status carom_world_rewind_layers(carom_context *context, carom_world *world,
                                                 double at, bool clamp, uint32_t layers,
                                                 const carom_view **view);

CAROM_API carom_status carom_view_get(carom_context *context, const carom_view *view, carom_id id,
                                      carom_body_state *state);

/* Local positions and rotations, in the columns of carom_moves. A missing id gets NaN. */
CAROM_API carom_status carom_view_get_poses(carom_context *context, const carom_view *view,
                                            const carom_id *ids, size_t count, carom_moves *poses);

typedef struct carom_ids {
    const carom_id *ids;
    size_t count;
} carom_ids;

/* The lowest `limit` ids that are at least `from`, ascending. Unlike other results, this one
 * outlasts calls of carom_view_get. */
CAROM_API carom_status carom_world_list(carom_context *context, const carom_world *world,
                                        carom_id from, size_t limit, carom_ids *result);

/* A quadtree node or an occupied grid cell. */
typedef struct carom_index_cell {
    carom_aabb3 box;
    carom_index_kind index; /* CAROM_INDEX_GRID or CAROM_INDEX_QUADTREE */
    uint32_t level;         /* the grid's size level, or the node's depth */
    uint32_t bodies;        /* held in this cell itself */
} carom_index_cell;

/* Writes up to `capacity` of the cells that meet `region`, for drawing. Returns how many. */
CAROM_API size_t carom_world_index_cells(const carom_world *world, carom_aabb3 region,
                                         carom_index_cell *cells, size_t capacity);

CAROM_END_DECLS

#endif
