/* Shapes that stand for another body's: turning them into real ones as they come in, and real ones
 * into them for the journal. */
#ifndef CAROM_WORLD_LIKE_H
#define CAROM_WORLD_LIKE_H

#include "world/insert.h"

/* The present shape of the body that `like` names. `made` gets NULL for a box or a ball. */
carom_status like_find(carom_context *context, const carom_world *world, carom_id like,
                       carom_shape *given, shape **made);

/* Leaves the list with real shapes, and with their sources if any was CAROM_SHAPE_LIKE. The shapes
 * need not have been checked. After a failure `failed` is the number of the body at fault. */
carom_status like_resolve(scratch *scratch, const carom_world *world, put_list *list,
                          size_t *failed);

/* For each body, the id of one that has the same large shape just before it goes in, or CAROM_NONE.
 * `likes` gets NULL if none has such a shape. */
carom_status like_abbreviate(scratch *scratch, carom_world *world, const put_list *list,
                             const owned_resources *owned, carom_id **likes);

#endif
