/* The methods about a world as a whole. */
#ifndef CAROM_PROTO_AREAS_WORLDS_H
#define CAROM_PROTO_AREAS_WORLDS_H

#include "proto/schema/args.h"

#define PROTO_WORLDS_METHODS(X) \
    X(CREATE, create) \
    X(DROP, drop) \
    X(CLEAR, clear) \
    X(STATS, stats)

enum {
    GIVEN_DIMS = GIVEN_OWN << 0,
    GIVEN_INDEX = GIVEN_OWN << 1,
    GIVEN_CELL = GIVEN_OWN << 2,
    GIVEN_BOUNDS = GIVEN_OWN << 3,
    GIVEN_MAX_DEPTH = GIVEN_OWN << 4,
    GIVEN_CAPACITY = GIVEN_OWN << 5,
    GIVEN_HISTORY = GIVEN_OWN << 6,
};

/* By carom_index_kind; ends with NULL. */
extern const char *const proto_index_names[];

typedef struct create_args {
    uint32_t dims;
    carom_settings settings;
    proto_text from;
    float idle_ttl;
    bool durable, if_missing;
} create_args;

#endif
