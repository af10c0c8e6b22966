/* The HTTP connections that are open. When they are many, a new one pushes out the one that has
 * gone longest without an answer, so clients that idle or trickle cannot keep a health check out.
 */
#ifndef CAROM_SERVER_HTTP_SEATS_H
#define CAROM_SERVER_HTTP_SEATS_H

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

enum {
    SEATS_KEPT = 64,
    SEATS_MOST = 2 * SEATS_KEPT, /* with those that were pushed out and have yet to close */
};

typedef enum seat_state { SEAT_FREE, SEAT_TAKEN, SEAT_LEAVING } seat_state;

typedef struct seat {
    seat_state state;
    int socket;
    uint64_t turn; /* when it opened or was last served, by a count of such events */
} seat;

typedef struct seats {
    uv_mutex_t mutex;
    uint64_t turns;
    seat items[SEATS_MOST];
} seats;

/* NULL if there is none left. The other calls take that too. */
seat *seats_take(seats *seats, int socket);

/* Before the socket is closed. */
void seats_leave(seats *seats, seat *seat);

/* Puts it last in line to be pushed out. */
void seats_renew(seats *seats, seat *seat);

#endif
