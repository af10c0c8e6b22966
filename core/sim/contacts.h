/* The contacts that a tick leaves, and the events that lead to them. */
#ifndef CAROM_SIM_CONTACTS_H
#define CAROM_SIM_CONTACTS_H

#include "world/tick_commit.h"

/* Sets the commit's contacts, and its report's `begin` and `end`. */
carom_status take_contacts(carom_context *context, const carom_world *world, tick_commit *commit);

/* NULL if none of these sorted contacts has the key. */
const contact *contact_with_key(const contact *contacts, size_t count, uint64_t key);

#endif
