/* What the hull and the triangulation share. */
#ifndef CAROM_GEOM_POLYGON_H
#define CAROM_GEOM_POLYGON_H

#include <carom/polygon.h>

/* Exactly which way the path a, b, c turns: 1 to the left, -1 to the right, 0 on a line. */
int polygon_turn(carom_vec2 a, carom_vec2 b, carom_vec2 c);

carom_status polygon_check(const carom_vec2 *points, size_t count);

static inline bool same_point(carom_vec2 a, carom_vec2 b)
{
    return a.x == b.x && a.y == b.y;
}

#endif
