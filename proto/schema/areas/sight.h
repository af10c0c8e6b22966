/* The method that tells who sees whom. */
#ifndef CAROM_PROTO_AREAS_SIGHT_H
#define CAROM_PROTO_AREAS_SIGHT_H

#include <carom/sight.h>

#include "proto/schema/args.h"

#define PROTO_SIGHT_METHODS(X) \
    X(VISIBLE, visible)

enum { GIVEN_FOV = GIVEN_OWN << 0 };

typedef struct visible_args {
    filter_args filter;
    carom_sight sight;
    size_t dir_count;
} visible_args;

#endif
