/* What a tick does to a world once its outcome is known. */
#ifndef CAROM_WORLD_TICK_COMMIT_H
#define CAROM_WORLD_TICK_COMMIT_H

#include "world/remove.h"

typedef struct tick_commit {
    scratch *working; /* where its own arrays are */
    scratch *results; /* where the report's are */
    carom_tick report;
    pending_removal removal; /* the expired bodies and their descendants */
    const contact *contacts; /* from now on; not read if the report has `overflow` */
    size_t contact_count;
} tick_commit;

/* Marks for removal the bodies whose time is up at the next tick, and lists them in the report. The
 * commit starts with just its two scopes. After a failure the caller cancels the removal. */
carom_status tick_commit_begin(carom_context *context, carom_world *world, tick_commit *commit);

/* Removes the expired bodies, takes on the contacts and counts the tick; or fails and changes
 * nothing. */
carom_status tick_commit_finish(carom_context *context, carom_world *world,
                                const tick_commit *commit);

/* Whether one of the contact's bodies has been removed, or is about to be. */
static inline bool contact_is_severed(const carom_world *world, const contact *contact)
{
    const uint8_t *marks = world_marks(world);
    return contact->slots[0] == NO_SLOT || (marks[contact->slots[0]] | marks[contact->slots[1]]) &
                                               (MARK_REMOVED | MARK_PENDING_REMOVAL);
}

#endif
