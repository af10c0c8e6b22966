/* What the server gives up when memory is short, before it refuses anything. */
#ifndef CAROM_SERVER_HOST_SHEDDING_H
#define CAROM_SERVER_HOST_SHEDDING_H

#include "proto/methods/call.h"
#include "server/base/log.h"
#include "server/worlds/registry.h"

struct server;

/* A block that was refused, and who needs it. */
typedef struct shortage {
    memory_refusal refusal;
    unsigned attempt;       /* how often room has been made for this request already */
    const session *session; /* its client, which is not closed; or NULL */
    world_entry *held;      /* a world that the caller has locked and is not using, or NULL */
    bool is_urgent;         /* it may go on to use the memory that is kept for moves and ticks */
} shortage;

typedef struct shedding {
    uv_mutex_t mutex;              /* one thread sheds at a time */
    _Atomic uint64_t rounds;       /* that freed all they aimed for */
    _Atomic uint64_t barren_until; /* by clock_roughly: there was nothing to shed just before */

    /* Set by the loops. Closes clients that hold `wanted` bytes, and returns how many they held. */
    size_t (*close_clients)(void *user, const session *spared, size_t wanted);
    void *user;

    _Atomic uint64_t closed_clients, history_bytes;
    log_limit client_log, history_log;
} shedding;

/* Frees what is missing, and some more. False if asking again is of no use. It blocks, so a thread
 * that has a loop calls it only within a time slice. */
bool shedding_make_room(struct server *server, const shortage *shortage);

#endif
