/* Has every loop go through its connections, which no other thread may touch, and waits for that.
 */
#ifndef CAROM_SERVER_NET_ROLL_CALL_H
#define CAROM_SERVER_NET_ROLL_CALL_H

#include "server/net/worker.h"

typedef struct roll_call {
    uv_mutex_t calling; /* held for a whole roll call */
    uv_mutex_t mutex;   /* held to set the question and to answer it */
    uv_cond_t answered;
    _Atomic uint64_t number;
    void (*question)(worker *worker, void *user); /* NULL once the caller has stopped waiting */
    void *user;
} roll_call;

void roll_call_init(roll_call *roll_call);
void roll_call_free(roll_call *roll_call);

/* For the thread that has the worker's loop, outside a poll. */
static inline bool roll_call_is_due(const roll_call *roll_call, const worker *worker)
{
    return roll_call->number != worker->roll_call_answered;
}

void roll_call_answer(roll_call *roll_call, worker *worker);

/* ---- These block. `group` is the worker_group. ---- */

/* Counts it as a use of a world that a request to it is next on a connection. False if some loop
 * did not answer. */
bool roll_call_touch_awaited(void *group);

/* The first step of shedding: frees idle buffers, and closes clients for their unfinished messages
 * and unread replies. */
size_t roll_call_close_hoarders(void *group, const session *spared, size_t wanted);

#endif
