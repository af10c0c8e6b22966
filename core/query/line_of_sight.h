/* Whether the straight way between two points is free. It is blocked where a point that is swept
 * along it would hit, but a surface with no thickness hides nothing from an end that lies on it. */
#ifndef CAROM_QUERY_LINE_OF_SIGHT_H
#define CAROM_QUERY_LINE_OF_SIGHT_H

#include "query/obstacles.h"

bool sight_is_blocked(const obstacles *obstacles, dvec from, dvec way);

/* Whether a point's impact on `obstacle` is so far from both ends that it surely blocks sight. */
bool impact_blocks_sight(const narrow_impact *impact, const placed_shape *obstacle, dvec from,
                         dvec way);

#endif
