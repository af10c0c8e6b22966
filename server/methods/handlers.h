/* A handler for each method: handle_ping, handle_hello and so on. */
#ifndef CAROM_SERVER_METHODS_HANDLERS_H
#define CAROM_SERVER_METHODS_HANDLERS_H

#include "server/methods/call.h"

#define X(constant, name) handler handle_##name;
PROTO_METHODS(X)
#undef X

#endif
