/* From a request's bytes to its reply's. dispatch_bytes does it all. A loop, which may have to wait
 * in between, takes the steps one by one: read it, find its world, answer it. */
#ifndef CAROM_PROTO_METHODS_DISPATCH_H
#define CAROM_PROTO_METHODS_DISPATCH_H

#include "proto/methods/call.h"
#include "proto/wire/message.h"
#include "proto/wire/scan.h"

typedef struct request {
    proto_request message;
    const proto_method *method; /* NULL if it names none */
    proto_text name;            /* of its world; `data` is NULL for a server method */
    proto_cursor args;
} request;

typedef struct outcome {
    const proto_method *method; /* NULL if the message named none */
    proto_code code;
    bool hang_up; /* the connection must end here */
} outcome;

/* Answers each message in `bytes`, and appends the replies to `call->out`. Bytes that are no whole
 * message are refused. It stops where a connection would end, and returns the last outcome. */
outcome dispatch_bytes(call *call, const void *bytes, size_t size);

/* The same for one message that has been scanned. Both wait for whatever the host waits for. */
outcome dispatch_message(call *call, proto_cursor message);

/* ---- The steps ---- */

/* The most bytes that the session may send as one message. */
static inline size_t dispatch_message_limit(const call *call)
{
    enum { LOGIN_MESSAGE = 4 << 10 };
    const size_t limit = clamp_size(call->host->max_message);
    return call->session->access == ACCESS_NONE && limit > LOGIN_MESSAGE ? LOGIN_MESSAGE : limit;
}

/* Why a scan gave no message, once no more bytes will come. */
void dispatch_describe_fault(const call *call, proto_scan_result scan, proto_error *error);

/* After a failure, the next step is dispatch_refuse. */
proto_code dispatch_read(call *call, proto_cursor message, request *request);

/* Fails with the error for a world that is not here. In a cluster it blocks. */
proto_code dispatch_miss(call *call, const request *request);

/* Runs the request, on the world that the call was given, and appends its reply to `call->out`. */
outcome dispatch_answer(call *call, const request *request);

/* Appends `call->error` as the reply. */
outcome dispatch_refuse(call *call, const request *request);

#endif
