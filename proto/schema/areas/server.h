/* The methods about the server itself. */
#ifndef CAROM_PROTO_AREAS_SERVER_H
#define CAROM_PROTO_AREAS_SERVER_H

#include "proto/schema/args.h"

#define PROTO_SERVER_METHODS(X) \
    X(PING, ping) \
    X(HELLO, hello) \
    X(WORLDS, worlds) \
    X(INFO, info)

typedef struct hello_args {
    proto_text token;
} hello_args;

#endif
