#include "server/net/watchdog.h"

#include <stdlib.h>

enum {
    LOOK_MS = 4, /* a slice that is seen twice has run for between one and two of these */
    QUIET_LOOKS = 50,
};

/* Whether any shared loop has run a request since the last look. */
static bool look(watchdog *watchdog)
{
    bool active = false;
    for (size_t i = 0; i < watchdog->count; i++) {
        worker *worker = &watchdog->workers[i];
        const uint64_t slice = worker->slice;
        const bool same = slice == watchdog->seen[i];
        watchdog->seen[i] = slice;
        if (!worker_is_shared(worker)) continue;
        if (same) worker_take_over(worker, slice);
        active |= !same || slice % 2;
    }
    return active;
}

/* A slice that began before `asleep` was set is found by the look after it. */
static void sleep_until_needed(watchdog *watchdog)
{
    watchdog->asleep = true;
    if (look(watchdog) && atomic_exchange(&watchdog->asleep, false)) return;
    uv_sem_wait(&watchdog->alarm);
    (void)look(watchdog);
}

static void watch(void *user)
{
    watchdog *watchdog = user;
    for (int quiet = 0; !watchdog->ending;) {
        uv_sleep(LOOK_MS);
        quiet = look(watchdog) ? 0 : quiet + 1;
        if (quiet < QUIET_LOOKS) continue;
        sleep_until_needed(watchdog);
        quiet = 0;
    }
}

int watchdog_start(watchdog *watchdog, worker *workers, size_t count)
{
    *watchdog = (struct watchdog){.workers = workers, .count = count};
    watchdog->seen = calloc(count, sizeof *watchdog->seen);
    if (!watchdog->seen) return UV_ENOMEM;
    int status = uv_sem_init(&watchdog->alarm, 0);
    if (status == 0) {
        status = uv_thread_create(&watchdog->thread, watch, watchdog);
        if (status == 0) return 0;
        uv_sem_destroy(&watchdog->alarm);
    }
    free(watchdog->seen);
    return status;
}

void watchdog_stop(watchdog *watchdog)
{
    watchdog->ending = true;
    uv_sem_post(&watchdog->alarm);
    uv_thread_join(&watchdog->thread);
    uv_sem_destroy(&watchdog->alarm);
    free(watchdog->seen);
}
