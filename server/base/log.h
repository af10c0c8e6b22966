/* Lines on stderr: the time, a level and a message. Any thread may log. */
#ifndef CAROM_SERVER_BASE_LOG_H
#define CAROM_SERVER_BASE_LOG_H

typedef enum log_level { LOG_INFO, LOG_WARNING, LOG_ERROR } log_level;

/* Control characters are replaced, so a message is always one line. Bytes from a client still go
 * through proto_quote first, which shows where they end. */
__attribute__((format(printf, 2, 3), cold)) void log_line(log_level level, const char *format, ...);

#endif
