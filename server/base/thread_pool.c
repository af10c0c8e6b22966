#include "server/base/thread_pool.h"

#include "server/base/clock.h"

#define IDLE_LIFE (30 * SECOND)

/* Nothing recurses far, and the usual 8 MiB each would use up a limit on address space. */
enum { STACK_BYTES = 1 << 20 };

/* NULL when the thread is to end. */
static task *await_task(thread_pool *pool)
{
    bool expired = false;
    while (!pool->first) {
        if (pool->ending || (expired && pool->threads > pool->least)) return NULL;
        pool->idle++;
        expired = uv_cond_timedwait(&pool->changed, &pool->mutex, IDLE_LIFE) != 0;
        pool->idle--;
    }
    task *next = pool->first;
    pool->first = next->next;
    pool->queued--;
    return next;
}

static void run_tasks(void *user)
{
    thread_pool *pool = user;
    uv_mutex_lock(&pool->mutex);
    for (task *next; (next = await_task(pool));) {
        uv_mutex_unlock(&pool->mutex);
        next->run(next);
        uv_mutex_lock(&pool->mutex);
    }
    const bool joins = pool->has_ended_thread;
    uv_thread_t before = pool->ended_thread;
    pool->has_ended_thread = true;
    pool->ended_thread = uv_thread_self();
    if (--pool->threads == 0) uv_cond_broadcast(&pool->changed);
    uv_mutex_unlock(&pool->mutex);
    if (joins) uv_thread_join(&before);
}

/* The caller has the mutex. */
static int add_thread(thread_pool *pool)
{
    const uv_thread_options_t options = {.flags = UV_THREAD_HAS_STACK_SIZE,
                                         .stack_size = STACK_BYTES};
    uv_thread_t thread;
    const int status = uv_thread_create_ex(&thread, &options, run_tasks, pool);
    pool->threads += status == 0;
    return status;
}

int thread_pool_init(thread_pool *pool, size_t least, size_t most)
{
    *pool = (thread_pool){.least = least, .most = most};
    int status = uv_mutex_init(&pool->mutex);
    if (status != 0) return status;
    status = uv_cond_init(&pool->changed);
    if (status != 0) {
        uv_mutex_destroy(&pool->mutex);
        return status;
    }
    uv_mutex_lock(&pool->mutex);
    while (status == 0 && pool->threads < least) status = add_thread(pool);
    uv_mutex_unlock(&pool->mutex);
    if (status != 0) thread_pool_free(pool);
    return status;
}

void thread_pool_submit(thread_pool *pool, task *task)
{
    task->next = NULL;
    uv_mutex_lock(&pool->mutex);
    *(pool->first ? &pool->last->next : &pool->first) = task;
    pool->last = task;
    if (++pool->queued > pool->idle && pool->threads < pool->most) (void)add_thread(pool);
    uv_cond_signal(&pool->changed);
    uv_mutex_unlock(&pool->mutex);
}

void thread_pool_free(thread_pool *pool)
{
    uv_mutex_lock(&pool->mutex);
    pool->ending = true;
    uv_cond_broadcast(&pool->changed);
    while (pool->threads) uv_cond_wait(&pool->changed, &pool->mutex);
    uv_mutex_unlock(&pool->mutex);
    if (pool->has_ended_thread) uv_thread_join(&pool->ended_thread);
    uv_cond_destroy(&pool->changed);
    uv_mutex_destroy(&pool->mutex);
}
