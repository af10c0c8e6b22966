/* Every method, declared once: a row in one of the files of areas/. Decoding, batches, read-only
 * tokens, metrics and the command line read the rows, and `./dev generate` makes docs/schema.json,
 * the clients' types and the manual's tables from them. */
#ifndef CAROM_PROTO_SCHEMA_H
#define CAROM_PROTO_SCHEMA_H

#include "proto/schema/areas/batches.h"
#include "proto/schema/areas/bodies.h"
#include "proto/schema/areas/cluster.h"
#include "proto/schema/areas/dumps.h"
#include "proto/schema/areas/movement.h"
#include "proto/schema/areas/picking.h"
#include "proto/schema/areas/rays.h"
#include "proto/schema/areas/regions.h"
#include "proto/schema/areas/server.h"
#include "proto/schema/areas/sight.h"
#include "proto/schema/areas/sweeps.h"
#include "proto/schema/areas/ticks.h"
#include "proto/schema/areas/tiles.h"
#include "proto/schema/areas/worlds.h"
#include "proto/schema/field.h"

enum { PROTO_VERSION = 1, PROTO_DEFAULT_PORT = 7733 };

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
    PROTO_URGENT = 1 << 10,         /* keeps a match running, so it is refused memory last of all */
    PROTO_CLOSES_TICK = 1 << 11,    /* in a batch, draws on the ticks' own allowance of work */
    PROTO_LOADS = 1 << 12,          /* adds bodies, which a low limit on work must not prevent */
    PROTO_WRITES_IF_ASKED =
        1 << 13, /* a write only with some key, so its handler checks for that */
};

/* X(constant, name), in the order of the manual. */
#define PROTO_METHODS(X)                                                                           \
    PROTO_SERVER_METHODS(X)                                                                        \
    PROTO_WORLDS_METHODS(X)                                                                        \
    PROTO_DUMPS_METHODS(X)                                                                         \
    PROTO_BODIES_METHODS(X)                                                                        \
    PROTO_TILES_METHODS(X)                                                                         \
    PROTO_REGIONS_METHODS(X)                                                                       \
    PROTO_RAYS_METHODS(X)                                                                          \
    PROTO_SWEEPS_METHODS(X)                                                                        \
    PROTO_SIGHT_METHODS(X)                                                                         \
    PROTO_PICKING_METHODS(X)                                                                       \
    PROTO_MOVEMENT_METHODS(X)                                                                      \
    PROTO_TICKS_METHODS(X)                                                                         \
    PROTO_BATCHES_METHODS(X)                                                                       \
    PROTO_CLUSTER_METHODS(X)

typedef enum proto_method_id {
#define X(constant, name) METHOD_##constant,
    PROTO_METHODS(X)
#undef X
        METHOD_COUNT
} proto_method_id;

/* A value of one key that gives a method another type of result. */
typedef struct proto_mode {
    const char *key;  /* NULL ends a list */
    const char *word; /* NULL for true */
    proto_field result;
} proto_mode;

typedef struct proto_method {
    proto_text name; /* `data` is also a C string */
    proto_method_id id;
    unsigned flags;
    const char *area;
    const char *help;
    proto_fields fields;
    bool patches; /* a body's key that is left out keeps its value, whatever its default */
    proto_field result;
    const proto_mode *modes; /* NULL for none */
} proto_method;

#define X(constant, name) extern const proto_method proto_##name##_method;
PROTO_METHODS(X)
#undef X

extern const proto_method *const proto_methods[METHOD_COUNT];

/* NULL if there is none. */
const proto_method *proto_method_find(proto_text name);

#endif
