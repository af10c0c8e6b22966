/* What the parts of a node's cluster share, and the rules that they keep.
 *
 * A node serves a world while the world's key names it and its lease cannot have run out. The keys,
 * under --etcd-prefix:
 *
 *   nodes/NAME     a live node's address and load; on its lease
 *   terms/ID       on the same lease; its revision is the node's *term*
 *   worlds/NAME    the owner; on the owner's lease, unless the world is durable
 *   spares/ID/NAME the copy of a durable world on that node's disk is not the real one
 *
 * A node's id belongs to its data folder, so that its durable worlds go wherever the folder does.
 *
 * A write whose answer was lost may still land at any time. So each one that gives a world an owner
 * holds only in the term in which it was sent, and each that deletes a key only at that key's
 * revision. A node in doubt starts a new term, and what it reads after that is final. */
#ifndef CAROM_SERVER_CLUSTER_STATE_H
#define CAROM_SERVER_CLUSTER_STATE_H

#include "server/base/clock.h"
#include "server/cluster/cluster.h"
#include "server/cluster/kv.h"

enum { NODE_ID_DIGITS = 32, CLUSTER_MAX_PREFIX = 128 };

typedef struct node_id {
    char text[NODE_ID_DIGITS + 1];
} node_id;

typedef struct term {
    int64_t lease;
    int64_t revision; /* 0 from when it is given up until the next one starts */
} term;

/* A thread that does the same work again and again. */
typedef struct routine {
    uv_thread_t thread;
    bool started;
} routine;

struct cluster {
    /* ---- Read by every request ---- */
    _Atomic uint64_t serve_until; /* by lease_clock */
    _Atomic int64_t lease;        /* 0 unless the node's keys are on it */

    /* ---- Never changed ---- */
    local_node local;
    etcd *etcd;
    node_id id;
    char prefix[CLUSTER_MAX_PREFIX + 1];
    char name[NODE_MAX_NAME + 1];

    atomic_bool draining;
    atomic_bool unsettled;         /* some world may be waiting to be settled */
    atomic_bool closing;           /* ends the settling */
    atomic_bool leaving;           /* and then the renewing */
    atomic_int peer_jobs;          /* requests that wait for another node */
    _Atomic unsigned load_percent; /* of its threads' time */

    _Atomic uint64_t disk_rests_until; /* after it failed to let go of a world */
    _Atomic uint64_t doubts_until;     /* that a name with no key is no world's */

    uv_mutex_t term_mutex;
    term term;

    uv_mutex_t publish_mutex;
    kv_value published;

    uv_mutex_t mutex; /* for these two */
    uv_cond_t closed;
    struct leftover *leftovers;

    /* ---- For the routine that renews ---- */
    int64_t granted; /* a lease, perhaps with no keys yet */
    uint64_t next_renewal, sampled_at, sampled_cpu;
    unsigned missed_renewals; /* in a row; a pause of this process costs one at most */
    bool was_serving, has_joined;
    etcd_failure last_failure;

    /* ---- For the routine that settles ---- */
    bool surveyed;

    routine renewing, settling;
};

/* The outcome of a core call, with its message. */
static inline proto_code core_outcome(const carom_context *context, carom_status status,
                                      proto_error *error)
{
    if (status == CAROM_OK) return PROTO_OK;
    return proto_fail(error, (proto_code)status, "%s", carom_context_error(context));
}

/* Goes on while the machine is suspended, as etcd's clock does. */
static inline uint64_t lease_clock(void)
{
#ifdef CLOCK_BOOTTIME
    return clock_read(CLOCK_BOOTTIME);
#else
    return clock_now();
#endif
}

#endif
