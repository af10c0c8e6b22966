/* The methods that add, change, remove and read bodies. */
#ifndef CAROM_PROTO_AREAS_BODIES_H
#define CAROM_PROTO_AREAS_BODIES_H

#include "proto/schema/args.h"

#define PROTO_BODIES_METHODS(X) \
    X(INSERT, insert) \
    X(INSERT_MANY, insert_many) \
    X(MOVE, move) \
    X(MOVE_MANY, move_many) \
    X(UPDATE, update) \
    X(REMOVE, remove) \
    X(REMOVE_MANY, remove_many) \
    X(GET, get) \
    X(GET_MANY, get_many) \
    X(LIST, list)

/* Of a carom_body, as insert_many takes it, and of a carom_body_state, as get gives it. */
extern const proto_record proto_body, proto_stored_body;

/* Of insert and update. */
typedef struct body_args {
    carom_body body;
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

/* Of the methods that name one body, or a column of them, and little else. */
typedef struct ids_args {
    carom_id id;
    proto_u32s ids;
    proto_f32s pos, turns;
    moment_args moment;
    bool teleport, skip_missing, shapes;
} ids_args;

typedef struct list_args {
    uint32_t from, limit;
    bool shapes;
} list_args;

#endif
