/* A handler for each method: handle_ping, handle_hello and so on. */
#ifndef CAROM_PROTO_METHODS_HANDLERS_H
#define CAROM_PROTO_METHODS_HANDLERS_H

#include "proto/methods/call.h"

#define X(constant, name) handler handle_##name;
PROTO_METHODS(X)
#undef X

#endif
