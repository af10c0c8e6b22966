/* --http-port: health, metrics and the viewer, on threads of their own. */
#ifndef CAROM_SERVER_HTTP_HTTP_H
#define CAROM_SERVER_HTTP_HTTP_H

#include "server/host/server.h"

typedef struct http http;

/* Listens at `address`, and logs "http on HOST:PORT". Logs why not, and returns NULL. */
http *http_start(server *server, const struct sockaddr *address);

/* Waits for the requests in hand. */
void http_stop(http *http);

#endif
