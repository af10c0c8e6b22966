#include "server/http/http.h"

#include "server/log.h"

http *http_start(server *server, const struct sockaddr *address)
{
    (void)server, (void)address;
    log_line(LOG_ERROR, "this build does not serve --http-port");
    return NULL;
}

void http_stop(http *http)
{
    (void)http;
}
