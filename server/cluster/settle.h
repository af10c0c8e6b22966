/* Bringing what a node holds and what etcd says back into agreement: after a start, a lost lease or
 * a hand-over with no clear end. */
#ifndef CAROM_SERVER_CLUSTER_SETTLE_H
#define CAROM_SERVER_CLUSTER_SETTLE_H

#include "server/cluster/state.h"

/* Lets a locked world be served: its key, at `revision`, names this node. */
static inline void settle_as_owner(world_entry *entry, term term, int64_t revision)
{
    entry->claim = revision;
    entry->in_transit = false;
    entry->lease = term.lease;
}

/* For a locked world that a hand-over in `term` may or may not have moved. Afterwards it is served,
 * or gone, or if etcd is away left for settle_all. */
void settle_transit(cluster *cluster, world_entry *entry, term term);

/* Ends a locked world that is known to be another node's. If its file cannot be deleted it stays,
 * unserved, for settle_all. */
void settle_as_spare(cluster *cluster, world_entry *entry);

/* Notes that keys may be left over from a world that this node no longer holds. */
void settle_later(cluster *cluster, proto_text name);

/* Takes up or gives up each world that is not known to be this node's on its current lease. */
void settle_held(cluster *cluster);

/* That, and clears leftovers away. One thread calls this, several times a second. */
void settle_all(cluster *cluster);

/* A last try at the leftovers, since a node that was drained may never start again. */
void settle_finish(cluster *cluster);

/* Whether the name is in the registry, if only reserved. A key of this node's that was read before
 * this gave false is a leftover. */
bool settle_is_held(cluster *cluster, proto_text name);

/* Deletes a key, or fails if it has changed since `pair` was read. */
proto_code settle_delete(cluster *cluster, kv_key key, const kv_pair *pair, proto_error *error);

#endif
