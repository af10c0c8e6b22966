/* From a scanned message to its reply. */
#ifndef CAROM_SERVER_METHODS_DISPATCH_H
#define CAROM_SERVER_METHODS_DISPATCH_H

#include "proto/message.h"
#include "server/methods/call.h"

typedef struct outcome {
    size_t method; /* a proto_method_id, or METRICS_OTHER */
    proto_code code;
} outcome;

/* Runs one message and appends its reply, if it has one, to `out`. It waits for the world, the disk
 * and other nodes, so it is never called on a loop. */
outcome dispatch_blocking(server *server, session *session, proto_cursor message,
                          proto_buffer *out);

#endif
