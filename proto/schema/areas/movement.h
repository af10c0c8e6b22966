/* The methods that move characters. */
#ifndef CAROM_PROTO_AREAS_MOVEMENT_H
#define CAROM_PROTO_AREAS_MOVEMENT_H

#include <carom/push.h>
#include <carom/slide.h>

#include "proto/schema/args.h"

#define PROTO_MOVEMENT_METHODS(X) \
    X(SLIDE, slide) \
    X(SLIDE_MANY, slide_many) \
    X(PUSH, push)

enum { GIVEN_DELTA = GIVEN_OWN << 0, GIVEN_VELOCITY = GIVEN_OWN << 1, GIVEN_DT = GIVEN_OWN << 2 };

/* Of a carom_slide_hit. */
extern const proto_record proto_surface;

/* Also of slide_many. */
typedef struct slide_args {
    carom_id id;
    carom_vec3 delta, velocity, pos;
    proto_u32s ids;
    proto_f32s deltas, velocities, places;
    carom_slide_options options;
    bool detail;
} slide_args;

typedef struct push_args {
    carom_id id;
    carom_vec3 pos;
    float angle;
    carom_quat rotation;
    carom_push_options options;
} push_args;

#endif
