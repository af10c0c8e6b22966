#include "remote.h"

#include "client.h"
#include "error.h"

typedef struct op {
    expected expected;
    bool answered;
    const carom_error *error; /* NULL if it worked */
} op;

carom_remote *carom_remote_open(carom_client *client, const char *world, int dims)
{
    if (dims != 2 && dims != 3) {
        error_set(&client->error, CAROM_CODE_MISUSE, "dims must be 2 or 3, got %d", dims);
        return NULL;
    }
    size_t size = strlen(world) + 1;
    carom_remote *remote = calloc(1, sizeof *remote + size);
    if (!remote || !msgpack_zone_init(&remote->results, 1024)) {
        free(remote);
        error_out_of_memory(&client->error);
        return NULL;
    }
    remote->client = client;
    remote->dims = (size_t)dims;
    memcpy(remote->name, world, size);
    return remote;
}

void carom_remote_close(carom_remote *remote)
{
    if (!remote) return;
    msgpack_zone_destroy(&remote->results);
    bytes_free(&remote->encoded_ops.bytes);
    bytes_free(&remote->ops);
    free(remote);
}

static carom_code misuse(const carom_remote *remote, const char *message)
{
    return error_set(&remote->client->error, CAROM_CODE_MISUSE, "%s", message);
}

static decoding start_decoding(carom_remote *remote)
{
    zone_fit(&remote->results, remote->results_size);
    msgpack_zone_clear(&remote->results);
    return (decoding){.zone = &remote->results, .dims = remote->dims};
}

static void decode(decoding *decoding, const carom_value *value, expected expected)
{
    decoding->asked = expected.asked;
    if (expected.result) expected.decode(decoding, value, expected.result);
}

static bool joins_batch(const carom_remote *remote)
{
    return remote->state == BATCH_OPEN && (remote->method->flags & PROTO_IN_BATCH);
}

map call_open(carom_remote *remote, proto_method_id method)
{
    remote->method = proto_methods[method];
    const char *name = remote->method->name.data;
    if (!joins_batch(remote)) {
        return map_open(carom_client_begin(remote->client, name, remote->name), remote->dims);
    }
    carom_write_array(&remote->encoded_ops, 2);
    carom_write_string(&remote->encoded_ops, name);
    return map_open(&remote->encoded_ops, remote->dims);
}

carom_code call_wait(carom_remote *remote, const carom_value **result)
{
    if (remote->state != BATCH_OPEN) return carom_client_call(remote->client, result);
    client_discard_draft(remote->client);
    return error_set(&remote->client->error, CAROM_CODE_MISUSE, "%s cannot be part of a batch",
                     remote->method->name.data);
}

carom_code call_close(carom_remote *remote, expected expected)
{
    if (joins_batch(remote)) {
        unsigned writing = remote->method->flags & (PROTO_WRITES | PROTO_WRITES_IF_ASKED);
        remote->writes |= writing == PROTO_WRITES;
        op added = {.expected = expected};
        if (!bytes_append(&remote->ops, &added, sizeof added)) remote->encoded_ops.failed = true;
        return remote->encoded_ops.failed ? error_out_of_memory(&remote->client->error)
                                          : CAROM_CODE_OK;
    }
    const carom_value *value = NULL;
    carom_code code = call_wait(remote, &value);
    if (code) return code;
    remote->ops.size = 0; /* their errors were among the results */
    decoding decoding = start_decoding(remote);
    decode(&decoding, value, expected);
    remote->results_size = decoding.used;
    return decoding_check(&decoding, &remote->client->error);
}

/* ---- Batches ---- */

static size_t op_count(const carom_remote *remote)
{
    return remote->ops.size / sizeof(op);
}

static op *op_at(const carom_remote *remote, size_t index)
{
    return (op *)(void *)remote->ops.data + index;
}

carom_code carom_remote_begin_batch(carom_remote *remote, const carom_batch_options *options)
{
    if (remote->state == BATCH_SENT) return misuse(remote, "receive this world's last batch first");
    remote->state = BATCH_OPEN;
    remote->options = options ? *options : (carom_batch_options){0};
    remote->ops.size = remote->encoded_ops.bytes.size = 0;
    remote->writes = remote->encoded_ops.failed = false;
    return CAROM_CODE_OK;
}

/* Ends a batch none of whose ops has an outcome, for the reason in the client's error. */
static carom_code fail_batch(carom_remote *remote)
{
    remote->state = BATCH_NONE;
    remote->stopper = remote->client->error;
    return remote->stopper.code;
}

carom_code carom_remote_send_batch(carom_remote *remote)
{
    if (remote->state != BATCH_OPEN) return misuse(remote, "no batch has been begun");
    carom_client *client = remote->client;
    map args = map_open(carom_client_begin(client, "batch", remote->name), remote->dims);
    put_flag(args, "stop_on_error", remote->options.stop_on_error, false);
    if (remote->options.has_if_tick) put_int(args, "if_tick", remote->options.if_tick);
    carom_write_array(put_key(args, "ops"), op_count(remote));
    carom_write_encoded(args.writer, remote->encoded_ops.bytes.data,
                        remote->encoded_ops.bytes.size);
    args.writer->failed |= remote->encoded_ops.failed;
    client->draft.writes = remote->writes;
    remote->request_id = client->oldest_id + (uint32_t)carom_client_pending(client);
    remote->state = BATCH_SENT;
    return carom_client_send(client) ? fail_batch(remote) : CAROM_CODE_OK;
}

/* An op's error lives with the results. If there is no room there, the op shares the stopper's. */
static void note_failure(carom_remote *remote, op *failed, const carom_error *error)
{
    carom_error *kept = msgpack_zone_malloc(&remote->results, sizeof *kept);
    if (kept) *kept = *error;
    failed->error = kept ? kept : &remote->stopper;
    remote->stopper = *error;
}

static carom_code read_outcomes(carom_remote *remote, const carom_value *outcomes)
{
    decoding decoding = start_decoding(remote);
    carom_code first = CAROM_CODE_OK;
    size_t count = carom_value_count(outcomes);
    for (size_t i = 0; i < count && i < op_count(remote); i++) {
        const carom_value *outcome = carom_value_at(outcomes, i);
        op *op = op_at(remote, i);
        op->answered = true;
        carom_error error;
        if (error_code_of(carom_value_at(outcome, 0))) {
            error_from_wire(&error, carom_value_at(outcome, 0));
        } else {
            decoding.code = CAROM_CODE_OK;
            decode(&decoding, carom_value_at(outcome, 1), op->expected);
            if (!decoding_check(&decoding, &error)) continue;
        }
        note_failure(remote, op, &error);
        decoding.used += sizeof error + MSGPACK_ZONE_ALIGN;
        if (first) continue;
        first = error.code;
        remote->client->error = error;
    }
    remote->results_size = decoding.used;
    if (first || count == op_count(remote)) return first;
    error_set(&remote->client->error, CAROM_CODE_BAD_REPLY, "a batch of %zu ops got %zu answers",
              op_count(remote), count);
    return fail_batch(remote);
}

carom_code carom_remote_receive_batch(carom_remote *remote)
{
    if (remote->state != BATCH_SENT) return misuse(remote, "this world has no batch under way");
    uint32_t ahead = remote->request_id - remote->client->oldest_id;
    if (ahead >= carom_client_pending(remote->client)) {
        misuse(remote, "the batch's answer was taken by another call");
        return fail_batch(remote);
    }
    if (ahead) return misuse(remote, "receive the answers to earlier requests first");
    const carom_value *outcomes;
    if (carom_client_receive(remote->client, &outcomes)) return fail_batch(remote);
    remote->state = BATCH_NONE;
    return read_outcomes(remote, outcomes);
}

carom_code carom_remote_run_batch(carom_remote *remote)
{
    if (remote->state == BATCH_OPEN && carom_client_pending(remote->client)) {
        return misuse(remote, "receive the pending answers before running a batch");
    }
    carom_code code = carom_remote_send_batch(remote);
    return code ? code : carom_remote_receive_batch(remote);
}

carom_code carom_remote_op_code(const carom_remote *remote, size_t op, carom_error *error)
{
    carom_error unwanted;
    if (!error) error = &unwanted;
    if (remote->state != BATCH_NONE || op >= op_count(remote)) {
        return error_set(error, CAROM_CODE_MISUSE, "the last answer has no op %zu", op);
    }
    const carom_error *failure =
        op_at(remote, op)->answered ? op_at(remote, op)->error : &remote->stopper;
    if (failure) *error = *failure;
    return failure ? failure->code : CAROM_CODE_OK;
}
