/* Affine maps in space, and the keys of a body that say the same. */
#ifndef CAROM_CLI_TRANSFORM_H
#define CAROM_CLI_TRANSFORM_H

#include "clients/cli/level/level.h"

/* By row, then column. The last column is the shift. */
typedef struct transform {
    double at[3][4];
} transform;

/* `inner` applies first. */
transform transform_within(const transform *outer, const transform *inner);

/* Leaves out the shift. */
void transform_way(const transform *transform, carom_vec3 way, double result[3]);

bool transform_mirrors(const transform *transform);

/* Sets the body's rotation and scale. Returns false, and sets nothing, if they cannot say it: the
 * map shears or flattens. */
bool transform_split(const transform *transform, level_body *body);

#endif
