/* A dump that comes in chunks, for the methods that take one. */
#ifndef CAROM_PROTO_METHODS_DUMPS_H
#define CAROM_PROTO_METHODS_DUMPS_H

#include "proto/methods/call.h"

/* Adds a chunk to the connection's transfer. After the last, `whole` is the dump until the caller
 * calls session_end; before that its `data` is NULL. */
proto_code dumps_gather(call *call, const restore_args *args, proto_text *whole);

#endif
