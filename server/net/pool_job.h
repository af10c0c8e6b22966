/* A request that may wait for the disk or the network, and so runs on a thread of the pool. Its
 * connection neither reads nor runs meanwhile, so the message, session and gate are the job's. */
#ifndef CAROM_SERVER_NET_POOL_JOB_H
#define CAROM_SERVER_NET_POOL_JOB_H

#include "server/net/connection.h"

/* Within a time slice: sets `connection->job`. False when out of memory. */
bool pool_job_prepare(connection *connection, const request *request);

/* On the loop, once the slice has ended. The connection is woken when the job is done. */
void pool_job_submit(connection *connection);

/* On the loop, when it has been woken: sends the reply, and lets the connection go on. */
void pool_job_finish(connection *connection);

/* Ends the session. A dump that it holds may be as large as a world, so the pool frees that. */
void pool_job_end_session(worker *worker, session *session);

#endif
