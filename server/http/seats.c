#include "server/http/seats.h"

seat *seats_take(seats *seats, int socket)
{
    seat *vacant = NULL;
    seat *oldest = NULL;
    size_t taken = 0;
    uv_mutex_lock(&seats->mutex);
    for (seat *each = seats->items; each < seats->items + SEATS_MOST; each++) {
        if (each->state == SEAT_FREE) vacant = each;
        if (each->state != SEAT_TAKEN) continue;
        if (!oldest || each->turn < oldest->turn) oldest = each;
        taken++;
    }
    if (taken >= SEATS_KEPT) {
        shutdown(oldest->socket, SHUT_RDWR);
        oldest->state = SEAT_LEAVING;
    }
    if (vacant) *vacant = (seat){SEAT_TAKEN, socket, ++seats->turns};
    uv_mutex_unlock(&seats->mutex);
    return vacant;
}

void seats_leave(seats *seats, seat *seat)
{
    uv_mutex_lock(&seats->mutex);
    if (seat) seat->state = SEAT_FREE;
    uv_mutex_unlock(&seats->mutex);
}

void seats_renew(seats *seats, seat *seat)
{
    uv_mutex_lock(&seats->mutex);
    if (seat) seat->turn = ++seats->turns;
    uv_mutex_unlock(&seats->mutex);
}
