/* Worlds as bytes: whole in one message, or in chunks that a connection holds on to meanwhile. */
#include "proto/methods/dumps.h"

#include <carom/dump.h>
#include <inttypes.h>

#include "proto/methods/handlers.h"
#include "proto/methods/worlds.h"

typedef struct transfer {
    bool incoming;
    uint64_t size; /* of the whole dump */
    proto_buffer bytes;
    char name[PROTO_MAX_WORLD_NAME + 1];
} transfer;

void session_end(session *session)
{
    transfer *transfer = session->transfer;
    if (!transfer) return;
    const carom_allocator *allocator = transfer->bytes.allocator;
    proto_buffer_free(&transfer->bytes);
    allocator->resize(allocator->user, transfer, sizeof *transfer, 0);
    session->transfer = NULL;
}

static proto_code out_of_memory(call *call)
{
    return proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory for the dump");
}

/* Takes the place of any that the connection had. */
static proto_code begin_transfer(call *call, bool incoming)
{
    const carom_allocator *allocator = call->host->buffers;
    transfer *transfer = allocator->resize(allocator->user, NULL, 0, sizeof *transfer);
    if (!transfer) return out_of_memory(call);
    *transfer = (struct transfer){.incoming = incoming, .bytes = proto_buffer_make(allocator)};
    memcpy(transfer->name, call->name.data, call->name.size);
    session_end(call->session);
    call->session->transfer = transfer;
    return PROTO_OK;
}

static proto_code check_transfer(call *call, bool incoming)
{
    const transfer *transfer = call->session->transfer;
    if (transfer && transfer->incoming == incoming && proto_text_is(call->name, transfer->name)) {
        return PROTO_OK;
    }
    return proto_fail(&call->error, PROTO_BAD_ARGS,
                      "offset must be 0: this connection has no such dump under way");
}

static carom_status dump_into(call *call, const dump_args *args, proto_buffer *bytes)
{
    const unsigned flags = (args->history ? CAROM_DUMP_HISTORY : 0u) |
                           (call->host->terms(call).durable ? CAROM_DUMP_DURABLE : 0u);
    const carom_sink sink = {proto_buffer_append, bytes};
    return carom_world_dump_with(call->context, call->world, flags, sink);
}

proto_code handle_dump(call *call)
{
    dump_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    proto_buffer *out = call->out;
    const size_t start = proto_open_bin(out);
    const carom_status status = dump_into(call, &args, out);
    if (out->failure == PROTO_TOO_LARGE) {
        return proto_fail(&call->error, PROTO_TOO_LARGE,
                          "the dump is larger than max-message allows; use dump_chunk");
    }
    PROTO_TRY(call_status(call, status));
    proto_close_bin(out, start);
    return PROTO_OK;
}

static proto_code take_dump(call *call, const dump_args *args)
{
    PROTO_TRY(begin_transfer(call, false));
    transfer *transfer = call->session->transfer;
    const carom_status status = dump_into(call, args, &transfer->bytes);
    transfer->size = transfer->bytes.size;
    if (status != CAROM_OK) session_end(call->session);
    return call_status(call, status);
}

proto_code handle_dump_chunk(call *call)
{
    dump_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    PROTO_TRY(args.offset ? check_transfer(call, false) : take_dump(call, &args));
    const transfer *transfer = call->session->transfer;
    if (args.offset > transfer->size) {
        return proto_fail(&call->error, PROTO_BAD_ARGS,
                          "offset is past the dump's %" PRIu64 " bytes", transfer->size);
    }
    proto_buffer *out = call->out;
    const size_t room = proto_buffer_room(out) - CALL_SMALL_RESULT;
    size_t size = (size_t)(transfer->size - args.offset);
    if (size > args.limit) size = (size_t)args.limit;
    if (size > room) size = room;

    proto_put_map(out, 2);
    proto_put_uint_key(out, "size", transfer->size);
    proto_put_string(out, "chunk");
    proto_put_bin(out, transfer->bytes.data + args.offset, size);
    if (!out->failure && args.offset + size == transfer->size) {
        session_end(call->session);
    }
    return PROTO_OK;
}

/* `dump` may be just its first bytes. */
static bool is_to_be_durable(const call *call, const restore_args *args, uint32_t given,
                             proto_text dump)
{
    if (given & GIVEN_DURABLE) return args->durable;
    return call->host->commit && carom_dump_flags(dump.data, dump.size) & CAROM_DUMP_DURABLE;
}

static proto_code restore(call *call, const void *dump, size_t size, bool durable)
{
    const host *host = call->host;
    carom_world *world;
    PROTO_TRY(worlds_check_new(call, durable));
    PROTO_TRY(call_status(
        call, carom_world_restore(call->context, dump, size, host->simd, host->worlds, &world)));
    PROTO_TRY(host->add(call, world, (host_terms){.durable = durable}));
    proto_put_bool(call->out, true);
    return PROTO_OK;
}

proto_code handle_restore(call *call)
{
    restore_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    return restore(call, args.dump.data, args.dump.size,
                   is_to_be_durable(call, &args, given, args.dump));
}

/* Finds or starts the transfer that a chunk belongs to. */
static proto_code place_chunk(call *call, const restore_args *args)
{
    if (args->offset + args->dump.size > args->size) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "chunk goes past size");
    }
    if (args->offset == 0) {
        PROTO_TRY(begin_transfer(call, true));
        call->session->transfer->size = args->size;
        call->session->transfer->bytes.limit = clamp_size(args->size);
    }
    PROTO_TRY(check_transfer(call, true));
    const transfer *transfer = call->session->transfer;
    if (args->offset == transfer->bytes.size && args->size == transfer->size) return PROTO_OK;
    return proto_fail(&call->error, PROTO_BAD_ARGS, "offset must be %zu, and size %" PRIu64,
                      transfer->bytes.size, transfer->size);
}

proto_code dumps_gather(call *call, const restore_args *args, proto_text *whole)
{
    *whole = (proto_text){NULL, 0};
    PROTO_TRY(place_chunk(call, args));
    proto_buffer *bytes = &call->session->transfer->bytes;
    if (!proto_buffer_append(bytes, args->dump.data, args->dump.size)) {
        session_end(call->session);
        return out_of_memory(call);
    }
    if (bytes->size == args->size) {
        *whole = (proto_text){bytes->size ? (const char *)bytes->data : "", bytes->size};
    }
    return PROTO_OK;
}

proto_code handle_restore_chunk(call *call)
{
    restore_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    if (args.offset == 0) {
        /* A client can follow `moved` only before the first chunk is taken. */
        const bool durable = is_to_be_durable(call, &args, given, args.dump);
        PROTO_TRY(worlds_check_new(call, durable));
        const host_cluster *cluster = call->host->cluster;
        if (cluster) PROTO_TRY(cluster->admit(call, durable));
    }
    proto_text dump;
    PROTO_TRY(dumps_gather(call, &args, &dump));
    if (!dump.data) {
        proto_put_bool(call->out, false);
        return PROTO_OK;
    }
    const proto_code code =
        restore(call, dump.data, dump.size, is_to_be_durable(call, &args, given, dump));
    session_end(call->session);
    return code;
}
