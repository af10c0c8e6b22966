#include "alarm.h"

static uint64_t nanoseconds_until(uint64_t when)
{
    uint64_t now = uv_hrtime();
    return when > now ? when - now : 1;
}

#ifdef __linux__

#include <sys/timerfd.h>
#include <unistd.h>

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    fine_alarm *alarm = poll->data;
    uint64_t expirations;
    if (read(alarm->descriptor, &expirations, sizeof expirations) > 0) alarm->ring(alarm->user);
}

int alarm_init(fine_alarm *alarm, uv_loop_t *loop, void (*ring)(void *user), void *user)
{
    *alarm = (fine_alarm){.ring = ring, .user = user};
    alarm->descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (alarm->descriptor < 0) return uv_translate_sys_error(errno);
    int status = uv_poll_init(loop, &alarm->handle.poll, alarm->descriptor);
    if (status) {
        close(alarm->descriptor);
        return status;
    }
    alarm->handle.poll.data = alarm;
    return uv_poll_start(&alarm->handle.poll, UV_READABLE, on_readable);
}

void alarm_set(fine_alarm *alarm, uint64_t when)
{
    uint64_t wait = nanoseconds_until(when);
    struct itimerspec setting = {
        .it_value = {.tv_sec = (time_t)(wait / 1000000000), .tv_nsec = (long)(wait % 1000000000)}};
    timerfd_settime(alarm->descriptor, 0, &setting, NULL);
}

void alarm_close(fine_alarm *alarm)
{
    uv_close((uv_handle_t *)&alarm->handle.poll, NULL);
    close(alarm->descriptor);
}

#else

static void on_timer(uv_timer_t *timer)
{
    fine_alarm *alarm = timer->data;
    alarm->ring(alarm->user);
}

int alarm_init(fine_alarm *alarm, uv_loop_t *loop, void (*ring)(void *user), void *user)
{
    *alarm = (fine_alarm){.ring = ring, .user = user};
    alarm->handle.timer.data = alarm;
    return uv_timer_init(loop, &alarm->handle.timer);
}

void alarm_set(fine_alarm *alarm, uint64_t when)
{
    uv_timer_start(&alarm->handle.timer, on_timer, nanoseconds_until(when) / 1000000 + 1, 0);
}

void alarm_close(fine_alarm *alarm)
{
    uv_close((uv_handle_t *)&alarm->handle.timer, NULL);
}

#endif
