/* Typed calls about the server, and about worlds as wholes. */
#include "client.h"
#include "error.h"
#include "remote.h"

enum { LARGEST_CHUNK = 4 << 20, SMALLEST_CHUNK = 256 };

static carom_code ask_server(carom_client *client, const char *method, decoder *decode,
                             void *result)
{
    const carom_value *value;
    carom_client_begin(client, method, NULL);
    carom_code code = carom_client_call(client, &value);
    if (code || !result) return code;
    decoding decoding = {.zone = &client->zone};
    decode(&decoding, value, result);
    return decoding_check(&decoding, &client->error);
}

carom_code carom_client_ping(carom_client *client)
{
    return ask_server(client, "ping", NULL, NULL);
}

carom_code carom_client_hello(carom_client *client, carom_greeting *result)
{
    return ask_server(client, "hello", decode_greeting, result);
}

carom_code carom_client_worlds(carom_client *client, carom_names *result)
{
    return ask_server(client, "worlds", decode_names, result);
}

carom_code carom_client_info(carom_client *client, carom_server_info *result)
{
    return ask_server(client, "info", decode_info, result);
}

carom_code carom_client_nodes(carom_client *client, carom_nodes *result)
{
    return ask_server(client, "nodes", decode_nodes, result);
}

carom_code carom_client_drain(carom_client *client, size_t *handed_over)
{
    return ask_server(client, "drain", decode_size, handed_over);
}

carom_code carom_remote_create(carom_remote *remote, const carom_create_options *options,
                               bool *created)
{
    static const carom_create_options defaults = {0};
    if (!options) options = &defaults;
    map args = call_open(remote, METHOD_CREATE);
    put_int(args, "dims", remote->dims);
    put_int_unless(args, "history", options->history, 0);
    if (options->index != CAROM_INDEX_AUTO) {
        bool known = options->index <= CAROM_INDEX_QUADTREE;
        put_string(args, "index", known ? proto_index_names[options->index] : "");
    }
    put_real_unless(args, "cell", options->cell, 0);
    if (options->has_bounds) put_box(args, "bounds", options->bounds);
    put_int_unless(args, "max_depth", options->max_depth, 0);
    put_int_unless(args, "capacity", options->capacity, 0);
    if (options->from) put_string(args, "from", options->from);
    put_real_unless(args, "idle_ttl", options->idle_ttl, 0);
    put_flag(args, "durable", options->durable, false);
    put_flag(args, "if_missing", options->if_missing, false);
    return call_close(remote, (expected){decode_flag, created, 0});
}

carom_code carom_remote_drop(carom_remote *remote)
{
    call_open(remote, METHOD_DROP);
    return call_close(remote, (expected){0});
}

carom_code carom_remote_clear(carom_remote *remote, size_t *removed)
{
    call_open(remote, METHOD_CLEAR);
    return call_close(remote, (expected){decode_size, removed, 0});
}

carom_code carom_remote_stats(carom_remote *remote, carom_remote_summary *result)
{
    call_open(remote, METHOD_STATS);
    return call_close(remote, (expected){decode_summary, result, 0});
}

carom_code carom_remote_migrate(carom_remote *remote, const char *node)
{
    put_string(call_open(remote, METHOD_MIGRATE), "to", node);
    return call_close(remote, (expected){0});
}

static carom_code dump_in_chunks(carom_remote *remote, bool history, carom_sink sink)
{
    carom_error *error = &remote->client->error;
    for (uint64_t offset = 0;;) {
        const carom_value *piece = NULL;
        map args = call_open(remote, METHOD_DUMP_CHUNK);
        put_int(args, "offset", offset);
        put_flag(args, "history", history, false);
        carom_code code = call_wait(remote, &piece);
        if (code) return code;
        size_t size;
        const void *chunk = carom_value_bytes(carom_value_get(piece, "chunk"), &size);
        uint64_t total = (uint64_t)carom_value_int(carom_value_get(piece, "size"));
        offset += size;
        if (size == 0 || offset > total) {
            return error_set(error, CAROM_CODE_BAD_REPLY, "the pieces of the dump do not add up");
        }
        if (!sink.write(sink.user, chunk, size)) {
            return error_set(error, CAROM_CODE_OUT_OF_MEMORY, "the sink refused the dump");
        }
        if (offset == total) return CAROM_CODE_OK;
    }
}

carom_code carom_remote_dump(carom_remote *remote, carom_sink sink)
{
    return dump_in_chunks(remote, false, sink);
}

carom_code carom_remote_dump_with_history(carom_remote *remote, carom_sink sink)
{
    return dump_in_chunks(remote, true, sink);
}

static carom_code restore_in_chunks(carom_remote *remote, const char *dump, size_t size,
                                    int durable, size_t chunk)
{
    size_t offset = 0;
    carom_code code;
    do {
        size_t length = size - offset < chunk ? size - offset : chunk;
        map args = call_open(remote, METHOD_RESTORE_CHUNK);
        put_int(args, "size", size);
        put_int(args, "offset", offset);
        if (durable != CAROM_AS_DUMPED) carom_write_bool(put_key(args, "durable"), durable);
        carom_write_bytes(put_key(args, "chunk"), dump + offset, length);
        code = call_wait(remote, NULL);
        offset += length;
    } while (code == CAROM_CODE_OK && offset < size);
    return code;
}

carom_code carom_remote_restore(carom_remote *remote, const void *dump, size_t size, int durable)
{
    /* The server's limit on a message is not known until a piece is past it. */
    for (size_t chunk = size < LARGEST_CHUNK ? size : LARGEST_CHUNK;; chunk /= 4) {
        carom_code code = restore_in_chunks(remote, size ? dump : "", size, durable, chunk);
        if (code != CAROM_CODE_TOO_LARGE || chunk <= SMALLEST_CHUNK) return code;
    }
}
