#include "server/http/exchange.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/base/clock.h"

/* Trusted Types make the browser refuse any text that a script tries to turn into markup. */
static const char *const fixed_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types painter"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
};

const char *exchange_header(const exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

bool exchange_is_from_page(const exchange *exchange)
{
    return exchange_header(exchange, "Carom-Viewer") != NULL;
}

proto_text exchange_parameter(const exchange *exchange, const char *name)
{
    proto_text value = {NULL, 0};
    MHD_lookup_connection_value_n(exchange->connection, MHD_GET_ARGUMENT_KIND, name, strlen(name),
                                  &value.data, &value.size);
    return value;
}

bool exchange_has_parameter(const exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value_n(exchange->connection, MHD_GET_ARGUMENT_KIND, name,
                                         strlen(name), NULL, NULL) == MHD_YES;
}

void exchange_print(exchange *exchange, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    proto_buffer_append(&exchange->body, text, strlen(text));
}

bool exchange_refuse(exchange *exchange, unsigned status, const char *reason)
{
    exchange->status = status;
    exchange->type = NULL;
    proto_buffer_rewind(&exchange->body, 0);
    exchange_print(exchange, "%s\n", reason);
    return false;
}

static void free_body(void *body)
{
    proto_buffer_free(body);
    free(body);
}

/* The body stays on the server's memory account until the last of it is sent. */
static struct MHD_Response *wrap_body(proto_buffer *body)
{
    proto_buffer *kept = malloc(sizeof *kept);
    if (!kept) {
        proto_buffer_free(body);
        return NULL;
    }
    *kept = *body;
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback_cls(
        kept->size, kept->data, free_body, kept);
    if (!response) free_body(kept);
    return response;
}

static bool add_headers(const exchange *exchange, struct MHD_Response *response)
{
    const char *type = exchange->type ? exchange->type : "text/plain; charset=utf-8";
    bool added = MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < sizeof fixed_headers / sizeof *fixed_headers; i++) {
        added &= MHD_add_response_header(response, fixed_headers[i][0], fixed_headers[i][1]);
    }
    /* A challenge to the page would raise the browser's login box at each try. */
    if (exchange->status == MHD_HTTP_UNAUTHORIZED && !exchange_is_from_page(exchange)) {
        added &= MHD_add_response_header(response, "WWW-Authenticate",
                                         "Basic realm=\"Carom\", charset=\"UTF-8\"");
    }
    if (exchange->status == MHD_HTTP_METHOD_NOT_ALLOWED) {
        added &= MHD_add_response_header(response, "Allow", "GET, HEAD");
    }
    if (exchange->held_ns) {
        char timing[64];
        snprintf(timing, sizeof timing, "world;dur=%.3f",
                 (double)exchange->held_ns / (double)MILLISECOND);
        added &= MHD_add_response_header(response, "Server-Timing", timing);
    }
    return added;
}

enum MHD_Result exchange_send(exchange *exchange)
{
    if (exchange->body.failure) {
        exchange_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "The server is out of memory.");
    }
    struct MHD_Response *response = wrap_body(&exchange->body);
    if (!response) return MHD_NO;
    enum MHD_Result result = MHD_NO;
    if (add_headers(exchange, response)) {
        result = MHD_queue_response(exchange->connection, exchange->status, response);
    }
    MHD_destroy_response(response);
    return result;
}
