/* The methods that cast rays. */
#ifndef CAROM_PROTO_AREAS_RAYS_H
#define CAROM_PROTO_AREAS_RAYS_H

#include "proto/schema/args.h"

#define PROTO_RAYS_METHODS(X) \
    X(RAYCAST, raycast) \
    X(RAYCAST_MANY, raycast_many)

enum { GIVEN_TO = GIVEN_OWN << 0, GIVEN_DIR = GIVEN_OWN << 1, GIVEN_MAX_T = GIVEN_OWN << 2 };

/* Of a carom_ray_hit, with all of its members. */
extern const proto_record proto_ray_crossing;

typedef struct raycast_args {
    filter_args filter;
    carom_raycast ray;
    uint64_t limit;
    bool inside;
} raycast_args;

typedef struct raycast_many_args {
    filter_args filter;
    proto_f32s origins, dirs;
    proto_u32s skip, from;
    float min_t, max_t;
    carom_ray_mode mode;
    bool inside, detail;
} raycast_many_args;

#endif
