/* One HTTP request and its answer, as a route sees them. */
#ifndef CAROM_SERVER_HTTP_EXCHANGE_H
#define CAROM_SERVER_HTTP_EXCHANGE_H

#include <microhttpd.h>

#include "proto/wire/buffer.h"
#include "server/host/server.h"

typedef struct exchange {
    server *server;
    struct MHD_Connection *connection;

    /* The answer, which starts as an empty 200 of plain text. */
    unsigned status;
    const char *type;
    proto_buffer body;
    uint64_t held_ns; /* for how long it held up a world */
} exchange;

typedef void route(exchange *exchange);

/* NULL if it is absent. */
const char *exchange_header(const exchange *exchange, const char *name);

/* Whether it has the header that the viewer's page sends. A link or another site cannot. */
bool exchange_is_from_page(const exchange *exchange);

/* A parameter of the address. Its `data` is NULL if it is absent, and otherwise a C string too. */
proto_text exchange_parameter(const exchange *exchange, const char *name);

/* With a value or without. */
bool exchange_has_parameter(const exchange *exchange, const char *name);

/* Appends a line or two to the body. */
__attribute__((format(printf, 2, 3))) void exchange_print(exchange *exchange, const char *format,
                                                          ...);

/* Replaces the answer with `reason` as plain text. Returns false. */
bool exchange_refuse(exchange *exchange, unsigned status, const char *reason);

/* Queues the answer, and takes over its body. */
enum MHD_Result exchange_send(exchange *exchange);

#endif
