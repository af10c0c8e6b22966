/* From a scanned message to its reply: read it, find its world, answer it. A loop takes these steps
 * one by one, since it may have to wait in between. */
#ifndef CAROM_SERVER_METHODS_DISPATCH_H
#define CAROM_SERVER_METHODS_DISPATCH_H

#include "proto/wire/message.h"
#include "server/methods/call.h"

typedef struct request {
    proto_request message;
    const proto_method *method; /* NULL if it names none */
    proto_text name;            /* of its world; `data` is NULL for a server method */
    proto_cursor args;
} request;

typedef struct outcome {
    size_t method; /* a proto_method_id, or METRICS_OTHER */
    proto_code code;
    bool hang_up; /* the connection must end here */
} outcome;

/* After a failure, the next step is dispatch_refuse. */
proto_code dispatch_read(call *call, proto_cursor message, request *request);

/* Whether the method may wait for the disk or the network, or take long over a whole world. */
bool dispatch_may_block(const proto_method *method);

/* The world that such a request will wait for, with a reference for the caller; or NULL. */
world_entry *dispatch_awaited_world(call *call, const request *request);

/* Fails with the error for a world that is not here. In a cluster it blocks. */
proto_code dispatch_miss(call *call, const request *request);

/* Runs the request, on the world that the call was given, and appends its reply to `call->out`. */
outcome dispatch_answer(call *call, const request *request);

/* Appends `call->error` as the reply. */
outcome dispatch_refuse(call *call, const request *request);

/* All of the steps. It waits for the world, the disk and other nodes, so it is never called on a
 * loop. */
outcome dispatch_blocking(server *server, session *session, proto_cursor message,
                          proto_buffer *out);

#endif
