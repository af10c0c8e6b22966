/* Threads that are started as tasks need them, and end when they have long been idle. libuv's pool
 * has a fixed size, so a few long tasks there would make every short one wait. */
#ifndef CAROM_SERVER_BASE_THREAD_POOL_H
#define CAROM_SERVER_BASE_THREAD_POOL_H

#include <stdbool.h>
#include <uv.h>

typedef struct task {
    struct task *next;
    void (*run)(struct task *task); /* may free the task, or submit it again */
} task;

typedef struct thread_pool {
    uv_mutex_t mutex;
    uv_cond_t changed;
    task *first, *last;
    size_t queued, idle, threads;
    size_t least, most;
    bool ending;
    bool has_ended_thread;
    uv_thread_t ended_thread; /* each thread that ends joins the one before */
} thread_pool;

/* Starts the `least` threads that it always has. Returns 0, or an error of libuv's and leaves
 * nothing to free. */
int thread_pool_init(thread_pool *pool, size_t least, size_t most);

/* Runs the task at once, unless `most` are running or the system gives no more threads. */
void thread_pool_submit(thread_pool *pool, task *task);

/* Waits for every task. */
void thread_pool_free(thread_pool *pool);

#endif
