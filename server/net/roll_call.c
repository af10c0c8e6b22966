#include "server/net/roll_call.h"

#include <stdlib.h>

#include "server/base/clock.h"
#include "server/net/connection.h"
#include "server/net/worker_group.h"

/* A loop fails to answer only if there is no thread to take it over, or it has ended. */
#define PATIENCE (250 * MILLISECOND)

enum { SMALL_HOARD = 4 << 10 }; /* closing a client for less would gain nothing */

void roll_call_init(roll_call *roll_call)
{
    *roll_call = (struct roll_call){0};
    /* With default attributes these allocate nothing. */
    if (uv_mutex_init(&roll_call->calling) != 0 || uv_mutex_init(&roll_call->mutex) != 0 ||
        uv_cond_init(&roll_call->answered) != 0) {
        abort();
    }
}

void roll_call_free(roll_call *roll_call)
{
    uv_cond_destroy(&roll_call->answered);
    uv_mutex_destroy(&roll_call->mutex);
    uv_mutex_destroy(&roll_call->calling);
}

/* Closed connections give their memory back in the poll. */
void roll_call_answer(roll_call *roll_call, worker *worker)
{
    uv_mutex_lock(&roll_call->mutex);
    const uint64_t number = roll_call->number;
    if (roll_call->question) roll_call->question(worker, roll_call->user);
    uv_mutex_unlock(&roll_call->mutex);
    uv_run(&worker->loop, UV_RUN_NOWAIT);

    uv_mutex_lock(&roll_call->mutex);
    worker->roll_call_answered = number;
    uv_cond_signal(&roll_call->answered);
    uv_mutex_unlock(&roll_call->mutex);
}

/* Takes over the loops that are in a time slice, as the caller's own may be. */
static bool hurry_the_rest(worker_group *group)
{
    bool any = false;
    for (worker *each = group->workers; each < group->workers + group->count; each++) {
        if (!roll_call_is_due(&group->roll_call, each)) continue;
        worker_take_over(each, each->slice);
        any = true;
    }
    return any;
}

/* The loops run `question` one at a time. */
static bool ask(worker_group *group, void (*question)(worker *worker, void *user), void *user)
{
    roll_call *roll_call = &group->roll_call;
    uv_mutex_lock(&roll_call->calling);
    uv_mutex_lock(&roll_call->mutex);
    roll_call->question = question;
    roll_call->user = user;
    roll_call->number++;
    for (size_t i = 0; i < group->count; i++) worker_nudge(&group->workers[i]);

    const uint64_t deadline = clock_now() + PATIENCE;
    bool waiting;
    while ((waiting = hurry_the_rest(group)) && clock_now() < deadline) {
        (void)uv_cond_timedwait(&roll_call->answered, &roll_call->mutex, MILLISECOND);
    }
    roll_call->question = NULL;
    uv_mutex_unlock(&roll_call->mutex);
    uv_mutex_unlock(&roll_call->calling);
    return !waiting;
}

/* ---- Worlds that are waited for ---- */

static void touch_awaited(worker *worker, void *user)
{
    (void)user;
    for (connection *each = worker->connections; each; each = each->next) {
        connection_touch_awaited(each);
    }
}

bool roll_call_touch_awaited(void *group)
{
    return ask(group, touch_awaited, NULL);
}

/* ---- Clients that hold memory ---- */

typedef struct cull {
    const session *spared;
    size_t wanted, freed;
    size_t too_much;      /* a client that holds this is closed, even if it is making progress */
    size_t left, largest; /* of what the others hold */
} cull;

static void cull_connection(cull *cull, connection *connection)
{
    if (&connection->session == cull->spared) return;
    cull->freed += connection_free_idle(connection);
    const size_t hoard = connection_hoard(connection);
    if (hoard <= SMALL_HOARD) return;
    if (cull->freed < cull->wanted &&
        (hoard >= cull->too_much || connection_is_stalled(connection))) {
        connection_evict(connection);
        cull->freed += hoard;
        return;
    }
    cull->left += hoard;
    if (hoard > cull->largest) cull->largest = hoard;
}

static void cull_worker(worker *worker, void *user)
{
    cull *cull = user;
    const memory *memory = &worker->server->memory;
    const size_t before = memory_used(memory);
    worker_trim(worker);
    const size_t after = memory_used(memory);
    if (after < before) cull->freed += before - after;
    for (connection *each = worker->connections; each; each = each->next) {
        cull_connection(cull, each);
    }
}

/* A message or reply that is on its way is in no one's way, unless such things fill much of the
 * memory. Then the largest go. */
size_t roll_call_close_hoarders(void *group, const session *spared, size_t wanted)
{
    const size_t fair_share = ((worker_group *)group)->server->memory.limit / 4;
    cull cull = {.spared = spared, .wanted = wanted, .too_much = SIZE_MAX};
    while (ask(group, cull_worker, &cull) && cull.freed < wanted && cull.left > fair_share) {
        cull.too_much = cull.largest - cull.largest / 4;
        cull.left = cull.largest = 0;
    }
    return cull.freed;
}
