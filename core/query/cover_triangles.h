/* What the triangles around one hit on a mesh or a height field hide of a target. */
#ifndef CAROM_QUERY_COVER_TRIANGLES_H
#define CAROM_QUERY_COVER_TRIANGLES_H

#include "query/cover.h"

/* Whether a ray's hit on `cover->level` surely blocks its way. If so, the cover also learns what
 * else of the target is hidden. */
bool cover_triangles_block(cover *cover, dvec way, const narrow_ray_hit *hit);

#endif
