/* Who may ask. */
#ifndef CAROM_SERVER_HTTP_GUARD_H
#define CAROM_SERVER_HTTP_GUARD_H

#include "server/http/exchange.h"

/* Checks the token, and that no other site's page is asking through a browser. If not, refuses. */
bool guard_admit(exchange *exchange);

#endif
