/* The methods that find what a user points at. */
#ifndef CAROM_PROTO_AREAS_PICKING_H
#define CAROM_PROTO_AREAS_PICKING_H

#include <carom/hittest.h>

#include "proto/schema/args.h"

#define PROTO_PICKING_METHODS(X) \
    X(HITTEST, hittest) \
    X(SELECT, select)

/* Of a carom_pick. */
extern const proto_record proto_pick;

/* By carom_pick_type; ends with NULL. */
extern const char *const proto_pick_types[];

typedef enum tester_choice { TESTER_GEOMETRIC, TESTER_SCREEN } tester_choice;

typedef struct hittest_args {
    carom_hittest hittest;
    tester_choice tester;
} hittest_args;

typedef struct select_args {
    carom_selection selection;
    carom_aabb3 box;
} select_args;

#endif
