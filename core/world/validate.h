/* Deciding whether bodies may go into a world, before anything is changed. */
#ifndef CAROM_WORLD_VALIDATE_H
#define CAROM_WORLD_VALIDATE_H

#include "world/world.h"

/* Checks that the bodies, put in one after another, have free ids (unless `replace`), parents that
 * exist, no cycle and no subtree too deep. Adds to `needs` all that putting them in takes. */
carom_status validate_bodies(carom_context *context, const carom_world *world,
                             const carom_body *bodies, size_t count, bool replace, needs *needs);

/* Whether the body has any key that is kept in an extra. */
bool body_needs_extra(const carom_body *body, int dims);

#endif
