/* From the queue to the sockets. It reads no reply and decides no retry: receive.c drives it. */
#ifndef CAROM_CLIENT_TRANSMIT_H
#define CAROM_CLIENT_TRANSMIT_H

#include "client.h"

/* Sends queued requests in order until a socket is full or a node cannot be reached. Returns that
 * node, or NULL if all went. */
node *client_transmit(carom_client *client, instant deadline);

/* Sends more of a half-sent request. Returns whether the node is ready for the next. */
bool client_finish_sending(carom_client *client, node *node);

#endif
