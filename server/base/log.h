/* Lines on stderr: the time, a level and a message. Any thread may log. */
#ifndef CAROM_SERVER_BASE_LOG_H
#define CAROM_SERVER_BASE_LOG_H

#include <stdatomic.h>
#include <stdint.h>

typedef enum log_level { LOG_INFO, LOG_WARNING, LOG_ERROR } log_level;

/* Control characters are replaced, so a message is always one line. Bytes from a client still go
 * through proto_quote first, which shows where they end. */
__attribute__((format(printf, 2, 3), cold)) void log_line(log_level level, const char *format, ...);

/* For a line that could come with every request. All zero is ready. */
typedef struct log_limit {
    _Atomic uint64_t next, held_back;
} log_limit;

/* Notes that it happened. Returns 0, or at most once in ten seconds how often it has since the last
 * line. */
uint64_t log_limit_pass(log_limit *limit);

#endif
