/* A node's standing in the cluster: its lease, its term, and the record that others see. */
#ifndef CAROM_SERVER_CLUSTER_MEMBER_H
#define CAROM_SERVER_CLUSTER_MEMBER_H

#include "server/cluster/state.h"

/* Joins or renews, if that is due. One thread calls this, several times a second. Where the node
 * does not serve afterwards, `last_failure` says why. */
void member_renew(cluster *cluster);

/* Gives up the lease, which frees at once the node's name and those of worlds not on disk. */
void member_leave(cluster *cluster);

/* Brings the node's record up to date. */
void member_publish(cluster *cluster);

static inline bool member_is_serving(const cluster *cluster)
{
    return lease_clock() < cluster->serve_until;
}

/* PROTO_UNAVAILABLE, at once, unless the node serves and etcd was there when last asked. */
proto_code member_require(cluster *cluster, proto_error *error);

/* PROTO_UNAVAILABLE, with the reason. */
proto_code member_failed(const etcd_failure *failure, proto_error *error);

/* A transaction that needs no term. */
proto_code member_run(cluster *cluster, kv_txn *txn, kv_outcome *outcome, proto_error *error);

/* The current term. If the last was given up, this starts the next. */
proto_code member_term(cluster *cluster, term *term, proto_error *error);

/* No term that member_term gives from now on is this one. */
void member_give_up(cluster *cluster, term term);

/* Runs a transaction on the further condition that `term` lasts, and fails if it did not. The
 * outcome needs room for one more pair. Any failure gives the term up. */
proto_code member_commit(cluster *cluster, term term, kv_txn *txn, kv_outcome *outcome,
                         proto_error *error);

#endif
