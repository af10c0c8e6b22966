/* What each method's arguments are decoded into. Decoding leaves absent keys alone, so a handler
 * starts from the core's own defaults, and a client gets what an embedder gets. */
#ifndef CAROM_PROTO_ARGS_H
#define CAROM_PROTO_ARGS_H

#include <carom/hittest.h>
#include <carom/slide.h>

#include "proto/wire/read.h"

/* Aligned, and not NULL once given, even if empty. */
typedef struct proto_u32s {
    const uint32_t *values;
    size_t count;
} proto_u32s;

typedef struct proto_f32s {
    const float *values;
    size_t count;
} proto_f32s;

/* Marks of the keys that were given. Those of a body are the CAROM_KEY_ bits, below these. */
enum {
    GIVEN_ID = 1 << 20,
    GIVEN_POINT = 1 << 21,
    GIVEN_BOX = 1 << 22,
    GIVEN_AT = 1 << 23,
    GIVEN_LIMIT = 1 << 24,
    GIVEN_TO = 1 << 25,
    GIVEN_DIR = 1 << 26,
    GIVEN_MAX_T = 1 << 27,
    GIVEN_IF_TICK = 1 << 28,
};

enum {
    GIVEN_DIMS = 1 << 0,
    GIVEN_INDEX = 1 << 1,
    GIVEN_CELL = 1 << 2,
    GIVEN_BOUNDS = 1 << 3,
    GIVEN_MAX_DEPTH = 1 << 4,
    GIVEN_CAPACITY = 1 << 5,
    GIVEN_HISTORY = 1 << 6,
};

typedef struct hello_args {
    proto_text token;
} hello_args;

typedef struct create_args {
    uint32_t dims;
    carom_settings settings;
    proto_text from;
    float idle_ttl;
    bool durable, if_missing;
} create_args;

/* Also of restore_chunk. */
typedef struct restore_args {
    proto_text dump;
    uint64_t size, offset;
    bool durable;
} restore_args;

typedef struct dump_chunk_args {
    uint64_t offset, limit;
} dump_chunk_args;

typedef struct shape_args {
    int form;
    carom_shape shape;
    proto_f32s points, vertices;
    proto_u32s indices;
} shape_args;

/* Of insert and update, and each body of insert_many. */
typedef struct body_args {
    carom_body body;
    proto_text data;
    bool replace, teleport;
} body_args;

typedef struct insert_many_args {
    proto_list bodies;
    bool replace;
} insert_many_args;

typedef struct move_args {
    carom_id id;
    carom_vec3 pos;
    float angle;
    carom_quat rotation;
    bool teleport;
} move_args;

typedef struct moment_args {
    double at;
    bool clamp;
} moment_args;

/* Of the methods that name one body, or a column of them, and little else. */
typedef struct ids_args {
    carom_id id;
    proto_u32s ids;
    proto_f32s pos, turns;
    moment_args moment;
    bool teleport, skip_missing;
} ids_args;

typedef struct list_args {
    uint32_t from, limit;
} list_args;

typedef struct filter_args {
    uint32_t mask;
    bool sensors;
    proto_u32s exclude;
    moment_args moment;
} filter_args;

/* Of query, sweep and overlaps. */
typedef struct probe_args {
    filter_args filter;
    carom_probe probe;
    carom_vec3 delta;
    uint64_t limit;
    bool sort, within;
    carom_shape shape; /* last: it is large, and written only if given */
} probe_args;

typedef struct query_many_args {
    filter_args filter;
    proto_f32s boxes, circles;
} query_many_args;

typedef struct raycast_args {
    filter_args filter;
    carom_raycast ray;
    bool inside;
} raycast_args;

typedef struct raycast_many_args {
    filter_args filter;
    proto_f32s origins, dirs;
    proto_u32s skip;
    float max_t;
    bool inside;
} raycast_many_args;

typedef struct nearest_args {
    filter_args filter;
    carom_nearest nearest;
    uint64_t k;
} nearest_args;

typedef enum tester_choice { TESTER_GEOMETRIC, TESTER_SCREEN } tester_choice;

typedef struct hittest_args {
    filter_args filter;
    carom_vec3 point;
    carom_hittest hittest;
    tester_choice tester;
} hittest_args;

/* Also of slide_many. */
typedef struct slide_args {
    carom_id id;
    carom_vec3 delta;
    proto_u32s ids, exclude;
    proto_f32s deltas;
    carom_slide_options options;
} slide_args;

typedef struct events_args {
    uint64_t since;
} events_args;

typedef struct batch_args {
    proto_list ops;
    uint64_t if_tick;
    bool stop_on_error;
} batch_args;

typedef struct migrate_args {
    proto_text to;
} migrate_args;

typedef struct adopt_args {
    restore_args piece;
    proto_text owner;
    uint64_t term, claim, epoch, idle_ms;
} adopt_args;

#endif
