/* One method being run, as its handler sees it.
 *
 * A handler decodes its arguments, makes a core call and writes one value to `out`. If it fails,
 * or `out` does, what it wrote is taken back and the error is sent instead. So a handler that
 * writes to the world must know first that its result will fit: see call_reserve. */
#ifndef CAROM_PROTO_METHODS_CALL_H
#define CAROM_PROTO_METHODS_CALL_H

#include "proto/methods/host.h"
#include "proto/schema/decode.h"
#include "proto/schema/host_limits.h"
#include "proto/wire/write.h"

/* What a client's requests leave for its later ones. */
typedef struct session {
    access_level access;
    struct transfer *transfer; /* a dump on its way out or in, or NULL */
} session;

/* Frees its transfer, if any. */
void session_end(session *session);

struct call {
    host *host;
    void *user; /* for the host */
    session *session;
    carom_context *context; /* holds what is left of the request's allowance of work */
    proto_arena arena;      /* reset after each request, and each op of a batch */
    proto_buffer tokens;    /* of the request that dispatch_bytes is running */
    proto_buffer *out;      /* its limit is where this reply would pass max_message */

    const proto_method *method;
    proto_cursor args; /* the map, or NULL if it was left out */

    /* Of a world method. With PROTO_MAKES_WORLD there is only the name, which is valid. */
    proto_text name;
    void *entry; /* as in host_world */
    carom_world *world;
    int dims;
    bool compact; /* as a batch's key of that name asks */

    proto_error error;
    char address[PROTO_MAX_ADDRESS]; /* goes with PROTO_MOVED */
};

/* One call serves any number of requests, on one thread. False when out of memory. */
bool call_init(call *call, host *host);
void call_free(call *call);

/* Frees the buffers that are larger than `keep_bytes`. */
void call_trim(call *call, size_t keep_bytes);

static inline void call_set_world(call *call, host_world held)
{
    call->entry = held.entry;
    call->world = held.world;
    call->dims = held.world ? carom_world_settings(held.world)->dims : 0;
}

static inline void call_release(const call *call, host_world held)
{
    if (held.entry && call->host->release) call->host->release(held.entry);
}

static inline void call_set_freeing(const call *call, bool freeing)
{
    if (call->host->set_freeing) call->host->set_freeing(freeing);
}

static inline void call_use_reserve(const call *call, bool use)
{
    if (call->host->use_reserve) call->host->use_reserve(call, use);
}

/* The work that a request with these traits may do, or all such ops of one batch together. Inserts
 * count only what they do to bodies that are there already, and only a higher limit applies. */
static inline uint64_t call_allowance(const call *call, unsigned traits)
{
    const uint64_t work = call->host->max_work;
    if (!(traits & (PROTO_UNLIMITED_WORK | PROTO_LOADS))) return work;
    if (traits & PROTO_UNLIMITED_WORK) return UINT64_MAX;
    return work > PROTO_DEFAULT_MAX_WORK ? work : PROTO_DEFAULT_MAX_WORK;
}

typedef proto_code handler(call *call);

static inline proto_decoder call_decoder(call *call)
{
    return (proto_decoder){.dims = call->dims, .arena = &call->arena, .error = &call->error};
}

/* As call_decode, for a handler that then reads what the decoder learnt. */
static inline proto_code call_decode_with(call *call, proto_decoder *decoder, void *args,
                                          uint32_t *given)
{
    static const proto_token empty_map[] = {{.kind = KIND_MAP}};
    proto_cursor at = call->args ? call->args : empty_map;
    return proto_decode(decoder, &at, &call->method->fields, args, given);
}

/* Sets all of the struct that the method's row names: to the keys given, or else the defaults. */
static inline proto_code call_decode(call *call, void *args, uint32_t *given)
{
    proto_decoder decoder = call_decoder(call);
    return call_decode_with(call, &decoder, args, given);
}

/* For a method that takes no keys. */
static inline proto_code call_decode_nothing(call *call)
{
    uint32_t given;
    return call->args ? call_decode(call, NULL, &given) : PROTO_OK;
}

/* The outcome of a core call, with its message. */
static inline proto_code call_status(call *call, carom_status status)
{
    if (status == CAROM_OK) return PROTO_OK;
    return proto_fail(&call->error, (proto_code)status, "%s", carom_context_error(call->context));
}

/* The error that stands for the failure of `out`. */
proto_code call_reply_failed(call *call);

/* Makes sure that `size` more bytes of result can be written. */
static inline proto_code call_reserve(call *call, size_t size)
{
    return proto_buffer_reserve(call->out, size) ? PROTO_OK : call_reply_failed(call);
}

/* Refuses a write that the token or the world cannot take. For a handler that is
 * PROTO_WRITES_IF_ASKED; call_run does it for any other. */
proto_code call_check_write(call *call);

/* Runs `method` with `args`, as a request or as an op of a batch: checks the token's rights and
 * that a durable world can be written, reserves CALL_SMALL_RESULT bytes, tells the context how
 * large a result may be, and calls the handler, again if the host can make room for it. After a
 * failure `out` is as it was, and the message starts with the method's name. */
proto_code call_run(call *call, const proto_method *method, proto_cursor args);

enum { CALL_SMALL_RESULT = 64 };

/* For a limit from the wire, which may be past a size_t of 32 bits, as WebAssembly's is. */
static inline size_t clamp_size(uint64_t size)
{
    return size < SIZE_MAX ? (size_t)size : SIZE_MAX;
}

#endif
