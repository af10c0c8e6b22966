/* Every method, declared once. Decoding, batches, read-only tokens, metrics and the command line's
 * help and completion all read this table. */
#ifndef CAROM_PROTO_SCHEMA_H
#define CAROM_PROTO_SCHEMA_H

#include "proto/wire/text.h"

enum { PROTO_VERSION = 1, PROTO_DEFAULT_PORT = 7733 };

/* What a key takes on the wire, and the C type that it is decoded into. */
typedef enum proto_type {
    PROTO_BOOL,       /* bool */
    PROTO_ID,         /* carom_id */
    PROTO_COUNT,      /* uint32_t */
    PROTO_INTEGER,    /* uint64_t, below 2^53 */
    PROTO_BITS,       /* uint32_t; a negative int32 stands for the same bits */
    PROTO_REAL,       /* float */
    PROTO_MOMENT,     /* double: a tick with a fraction */
    PROTO_VEC,        /* carom_vec3 */
    PROTO_SCALE,      /* carom_vec3: one real or, in 2D, a vec */
    PROTO_QUAT,       /* carom_quat */
    PROTO_BOX,        /* carom_aabb3: [min, max] */
    PROTO_CHOICE,     /* an enum: the place of the word among `choices` */
    PROTO_STRING,     /* proto_text */
    PROTO_BYTES,      /* proto_text */
    PROTO_ANY,        /* proto_text: any value, still encoded */
    PROTO_U32_COLUMN, /* proto_u32s */
    PROTO_F32_COLUMN, /* proto_f32s */
    PROTO_POINTS,     /* proto_f32s: an array of vecs */
    PROTO_SHAPE,      /* carom_shape: a map of proto_shape_fields */
    PROTO_BODIES,     /* proto_list: an array of maps of proto_body_fields */
    PROTO_OPS,        /* proto_list: an array of [method, args] */
} proto_type;

/* A word or two for help text, such as "u32 column". */
const char *proto_type_name(proto_type type);

enum {
    PROTO_REQUIRED = 1 << 0,
    PROTO_ONLY_2D = 1 << 1,
    PROTO_ONLY_3D = 1 << 2,
    PROTO_CLEARABLE = 1 << 3, /* false stands for none */
    PROTO_OR_NONE = 1 << 4,   /* an id that may be 4294967295 */
    PROTO_NOT_ZERO = 1 << 5,  /* a number above 0, or a vec that has a direction */
};

typedef struct proto_field {
    proto_text name; /* `data` is also a C string */
    proto_type type;
    uint16_t flags;
    uint16_t offset;            /* in the method's struct of args.h */
    uint32_t mark;              /* the bit that reports it as given, where a handler must know */
    const char *const *choices; /* ends with NULL */
    const char *fallback;       /* the default, as JSON; NULL if `help` tells or there is none */
    const char *help;
} proto_field;

typedef struct proto_fields {
    const proto_field *items;
    size_t count;
    uint64_t required; /* a bit for each item that has PROTO_REQUIRED; those come first */
} proto_fields;

extern const proto_fields proto_body_fields;
extern const proto_fields proto_shape_fields;

/* The marks of proto_shape_fields that a shape of one type must have, and may have. */
typedef struct proto_shape_form {
    int type; /* a carom_shape_type */
    int dims; /* 0 for both */
    uint32_t required, optional;
} proto_shape_form;

/* In step with each other; the names end with NULL. */
extern const char *const proto_shape_names[];
extern const proto_shape_form proto_shape_forms[];

/* By carom_index_kind. */
extern const char *const proto_index_names[];

/* A `bin` in a result that holds numbers. */
typedef struct proto_result_column {
    const char *key; /* "" for the result itself; NULL ends a list */
    proto_type type; /* PROTO_U32_COLUMN or PROTO_F32_COLUMN */
} proto_result_column;

/* A method's traits. One with none runs on a loop, after a login, within the limits on work and
 * memory. */
enum {
    PROTO_ON_WORLD = 1 << 0, /* params are [world, args], not [args] */
    PROTO_WRITES = 1 << 1,   /* refused with the read-only token; a batch goes by its ops */
    PROTO_IN_BATCH = 1 << 2,
    PROTO_MAKES_WORLD = 1 << 3, /* the world need not exist */
    PROTO_MAY_BLOCK = 1 << 4,   /* may wait for the disk or the network, so never runs on a loop */
    PROTO_UNLIMITED_WORK = 1 << 5,  /* costs no more than the world that it copies is large */
    PROTO_FREES_MEMORY = 1 << 6,    /* may pass the limit on memory, since it ends with less */
    PROTO_BEFORE_LOGIN = 1 << 7,    /* needs no token */
    PROTO_WHEN_UNWRITABLE = 1 << 8, /* a write that a world which cannot be stored still takes */
    PROTO_BETWEEN_NODES = 1 << 9,   /* meant for the node that gets it, so never answered `moved` */
};

typedef struct proto_method {
    proto_text name; /* `data` is also a C string */
    unsigned flags;
    proto_fields fields;
    const proto_result_column *columns; /* NULL for none */
    const char *help;
    const char *result; /* a line about what it returns */
} proto_method;

/* X(constant, name), in the order of the manual. */
#define PROTO_METHODS(X)                                                                           \
    X(PING, ping)                                                                                  \
    X(HELLO, hello)                                                                                \
    X(WORLDS, worlds)                                                                              \
    X(INFO, info)                                                                                  \
    X(CREATE, create)                                                                              \
    X(DROP, drop)                                                                                  \
    X(CLEAR, clear)                                                                                \
    X(STATS, stats)                                                                                \
    X(DUMP, dump)                                                                                  \
    X(RESTORE, restore)                                                                            \
    X(DUMP_CHUNK, dump_chunk)                                                                      \
    X(RESTORE_CHUNK, restore_chunk)                                                                \
    X(INSERT, insert)                                                                              \
    X(INSERT_MANY, insert_many)                                                                    \
    X(MOVE, move)                                                                                  \
    X(MOVE_MANY, move_many)                                                                        \
    X(UPDATE, update)                                                                              \
    X(REMOVE, remove)                                                                              \
    X(REMOVE_MANY, remove_many)                                                                    \
    X(GET, get)                                                                                    \
    X(GET_MANY, get_many)                                                                          \
    X(LIST, list)                                                                                  \
    X(QUERY, query)                                                                                \
    X(QUERY_MANY, query_many)                                                                      \
    X(RAYCAST, raycast)                                                                            \
    X(RAYCAST_MANY, raycast_many)                                                                  \
    X(NEAREST, nearest)                                                                            \
    X(SWEEP, sweep)                                                                                \
    X(OVERLAPS, overlaps)                                                                          \
    X(HITTEST, hittest)                                                                            \
    X(PAIRS, pairs)                                                                                \
    X(CONTACTS, contacts)                                                                          \
    X(SLIDE, slide)                                                                                \
    X(SLIDE_MANY, slide_many)                                                                      \
    X(TICK, tick)                                                                                  \
    X(TOUCHING, touching)                                                                          \
    X(EVENTS, events)                                                                              \
    X(BATCH, batch)                                                                                \
    X(NODES, nodes)                                                                                \
    X(MIGRATE, migrate)                                                                            \
    X(DRAIN, drain)                                                                                \
    X(ADOPT, adopt)

typedef enum proto_method_id {
#define X(constant, name) METHOD_##constant,
    PROTO_METHODS(X)
#undef X
        METHOD_COUNT
} proto_method_id;

extern const proto_method proto_methods[METHOD_COUNT];

static inline proto_method_id proto_method_id_of(const proto_method *method)
{
    return (proto_method_id)(method - proto_methods);
}

/* NULL if there is none. */
const proto_method *proto_method_find(proto_text name);

/* How to read a `bin` under `key` in a result of `method`: as one of the column types, or as
 * PROTO_BYTES. The key is empty for the result itself, and counts at any depth but inside a body's
 * `data`. The results of a batch go by their own ops' methods. */
proto_type proto_result_type(const proto_method *method, proto_text key);

#endif
