/* A connection's time slice: its requests run one after another, and their replies leave in one
 * write. */
#ifndef CAROM_SERVER_NET_TIME_SLICE_H
#define CAROM_SERVER_NET_TIME_SLICE_H

#include "server/net/connection.h"

/* On the loop. False if the connection is in no state to run requests; it has been seen to. */
bool time_slice_begin(connection *connection, workspace *workspace);

/* Runs requests until there are none, one has to wait, or the time is up. The loop may be another
 * thread's meanwhile, so this touches only the workspace and the slice's part of the connection. */
void time_slice_run(workspace *workspace);

/* On the loop: sends the replies, and lets the connection go on. */
void time_slice_end(workspace *workspace);

/* Counts a request that has been answered, and moves on from it. The times are by clock_now. */
connection_state time_slice_finish_request(connection *connection, workspace *workspace,
                                           const request *request, outcome outcome,
                                           uint64_t started, uint64_t ended);

void time_slice_leave_gate(connection *connection);

#endif
