/* Where Tiled draws the cells and objects of each kind of map, in pixels. */
#ifndef CAROM_CLI_TILED_PROJECTION_H
#define CAROM_CLI_TILED_PROJECTION_H

#include "clients/cli/level/flat/drawing.h"
#include "clients/cli/level/reader.h"

typedef enum orientation { ORTHOGONAL, ISOMETRIC, STAGGERED, HEXAGONAL } orientation;

typedef struct projection {
    orientation orientation;
    point tile; /* the map's tile size */
    point cell; /* the size of a cell's bounds, which staggering may round down from that */
    frame view; /* from an object's coordinates */

    /* Unless it is orthogonal, a cell's corners within its bounds. */
    point outline[6];
    size_t corner_count;

    /* If it is staggered or hexagonal. */
    bool shifts_columns, shifts_even;
    double step; /* from one shifted line of cells to the next, unshifted one */
} projection;

bool projection_read(reader *reader, const json_t *map, projection *projection);

/* The top left of a cell's bounds. */
point projection_corner(const projection *projection, double column, double row);

/* For diamonds of size `tile`, with the top of the first at (`top_x`, 0). Objects count the tile's
 * height along both of its axes. */
frame isometric_view(point tile, double top_x);

#endif
