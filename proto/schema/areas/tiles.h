/* The methods on the cells of a tiles shape. */
#ifndef CAROM_PROTO_AREAS_TILES_H
#define CAROM_PROTO_AREAS_TILES_H

#include <carom/tiles.h>

#include "proto/schema/args.h"

#define PROTO_TILES_METHODS(X) \
    X(SET_TILES, set_tiles) \
    X(GET_TILES, get_tiles)

enum { GIVEN_MIN = GIVEN_OWN << 0, GIVEN_SIZE = GIVEN_OWN << 1, GIVEN_VALUE = GIVEN_OWN << 2 };

typedef struct set_tiles_args {
    carom_id id;
    carom_tile_edit edit;
} set_tiles_args;

typedef struct get_tiles_args {
    carom_id id;
    uint32_t min[3], size[3];
    moment_args moment;
} get_tiles_args;

#endif
