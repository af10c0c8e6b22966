#include "server/net/worker_group.h"

#include <stdlib.h>

static int start_threads(worker_group *group, size_t loops)
{
    int status = thread_pool_init(&group->pool, 1, MAX_POOL_JOBS);
    if (status != 0) return status;
    status = thread_pool_init(&group->loop_threads, loops, loops + MAX_LONG_SLICES);
    if (status == 0) {
        status = watchdog_start(&group->watchdog, group->workers, loops);
        if (status == 0) return 0;
        thread_pool_free(&group->loop_threads);
    }
    thread_pool_free(&group->pool);
    return status;
}

int worker_group_start(worker_group *group, server *server)
{
    const size_t loops = server->options.threads;
    *group = (worker_group){.server = server, .workers = calloc(loops, sizeof(worker))};
    int status = group->workers ? start_threads(group, loops) : UV_ENOMEM;
    if (status != 0) {
        free(group->workers);
        *group = (worker_group){0};
        return status;
    }
    if (uv_sem_init(&group->loop_ended, 0) != 0) abort(); /* only a bad initial value can fail */
    roll_call_init(&group->roll_call);
    while (status == 0 && group->count < loops) {
        status = worker_start(&group->workers[group->count], group);
        group->count += status == 0;
    }
    server->shedding.user = group;
    server->shedding.close_clients = roll_call_close_hoarders;
    return status;
}

void worker_group_stop(worker_group *group)
{
    if (!group->workers) return;
    for (size_t i = 0; i < group->count; i++) worker_stop(&group->workers[i]);
    for (size_t i = 0; i < group->count; i++) uv_sem_wait(&group->loop_ended);
    thread_pool_free(&group->pool);

    shedding *shedding = &group->server->shedding;
    uv_mutex_lock(&shedding->mutex);
    shedding->close_clients = NULL;
    uv_mutex_unlock(&shedding->mutex);
    watchdog_stop(&group->watchdog);
    thread_pool_free(&group->loop_threads);
}

void worker_group_free(worker_group *group)
{
    if (!group->workers) return;
    for (size_t i = 0; i < group->count; i++) worker_free(&group->workers[i]);
    roll_call_free(&group->roll_call);
    uv_sem_destroy(&group->loop_ended);
    free(group->workers);
}
