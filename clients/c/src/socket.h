/* Addresses, clocks and non-blocking stream sockets. */
#ifndef CAROM_CLIENT_SOCKET_H
#define CAROM_CLIENT_SOCKET_H

#include <carom/client.h>

/* Microseconds on a monotonic clock. */
typedef int64_t instant;
#define NEVER INT64_MAX

instant instant_now(void);

/* NEVER if `milliseconds` is negative. */
instant instant_after(instant from, int milliseconds);

/* As poll takes it: rounded up, never below 0, and -1 for NEVER. */
int milliseconds_until(instant deadline);

enum { ADDRESS_CAPACITY = 272 };
#define UNIX_PREFIX "unix:"

/* Writes an address with its port spelled out, so that one node has one name. */
carom_code address_normalise(const char *text, size_t size, char address[ADDRESS_CAPACITY],
                             carom_error *error);

/* Connects to a normalised address. Returns the socket, or -1 with `error` set. */
int socket_connect(const char *address, instant deadline, carom_error *error);

/* Waits for poll's `events`. Returns false once the deadline has passed. */
bool socket_wait(int socket, short events, instant deadline);

/* Sets `error` to "WHAT ADDRESS: " and the text of the errno value `cause`. */
carom_code socket_error(carom_error *error, carom_code code, const char *what, const char *address,
                        int cause);

#endif
