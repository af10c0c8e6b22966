/* What a hit test does with one body. */
#ifndef CAROM_QUERY_PICK_H
#define CAROM_QUERY_PICK_H

#include <carom/hittest.h>

#include "query/ink.h"

/* Where a tolerance is measured. */
typedef enum pick_space { PICK_IN_LOCAL_SPACE, PICK_IN_WORLD_SPACE } pick_space;

/* In world units. */
static inline double grab_radius(const carom_hittest *hittest)
{
    return (double)hittest->tolerance * hittest->pixel_size;
}

/* Whether the body is hit. If so, sets the type, the local point and the vertex of `pick`. */
bool pick_test(const pick_target *target, const carom_hittest *hittest, pick_space space,
               work *work, carom_pick *pick);

#endif
