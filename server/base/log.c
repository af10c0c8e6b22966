#include "server/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "server/base/clock.h"

uint64_t log_limit_pass(log_limit *limit)
{
    const uint64_t now = clock_roughly();
    uint64_t next = limit->next;
    limit->held_back++;
    if (now < next || !atomic_compare_exchange_strong(&limit->next, &next, now + 10 * SECOND)) {
        return 0;
    }
    return atomic_exchange(&limit->held_back, 0);
}

void log_line(log_level level, const char *format, ...)
{
    static const char *const levels[] = {"info", "warning", "error"};
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '\x7f') *at = '?';
    }

    struct timespec now;
    struct tm parts;
    char stamp[32] = "";
    clock_gettime(CLOCK_REALTIME, &now);
    if (gmtime_r(&now.tv_sec, &parts)) (void)strftime(stamp, sizeof stamp, "%FT%T", &parts);
    (void)fprintf(stderr, "%s.%03ldZ %s: %s\n", stamp, now.tv_nsec / 1000000, levels[level],
                  message);
}
