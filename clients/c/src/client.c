/* A client's life, and putting requests in its queue. */
#include "client.h"

#include "error.h"
#include "proto/schema/schema.h"
#include "value.h"

enum { DEFAULT_TIMEOUT_MS = 10000, ZONE_SIZE = 8192 };

static carom_code start(carom_client *client, const carom_client_options *options)
{
    cluster *cluster = &client->cluster;
    const char *addresses = options->address ? options->address : "127.0.0.1";
    carom_code code = cluster_init(cluster, addresses, options->token, &client->error);
    if (code) return code;
    if (!msgpack_zone_init(&client->zone, ZONE_SIZE)) return error_out_of_memory(&client->error);
    client->retry = !options->no_retry;
    carom_client_set_timeout(client, options->timeout_ms);

    instant deadline = instant_after(instant_now(), client->timeout_ms);
    for (size_t i = 0; i < cluster->named; i++) {
        cluster->home = cluster->nodes[i];
        code = cluster_open(cluster, cluster->home, deadline);
        if (code == CAROM_CODE_OK || code == CAROM_CODE_UNAUTHORIZED) break;
    }
    if (code) client->error = cluster->home->failure;
    return code;
}

carom_client *carom_client_connect(const carom_client_options *options, carom_error *error)
{
    carom_client *client = calloc(1, sizeof *client);
    if (!client) {
        if (error) error_out_of_memory(error);
        return NULL;
    }
    if (start(client, options ? options : &(carom_client_options){0}) == CAROM_CODE_OK) {
        return client;
    }
    if (error) *error = client->error;
    carom_client_close(client);
    return NULL;
}

void carom_client_close(carom_client *client)
{
    if (!client) return;
    for (size_t i = client->oldest; i < queue_end(client); i++) free(queue_items(client)[i].stash);
    cluster_free(&client->cluster);
    bytes_free(&client->output.bytes);
    bytes_free(&client->queue);
    zone_free(&client->zone);
    free(client->held);
    free(client);
}

const carom_error *carom_client_error(const carom_client *client)
{
    return &client->error;
}

void carom_client_set_timeout(carom_client *client, int timeout_ms)
{
    client->timeout_ms = timeout_ms ? timeout_ms : DEFAULT_TIMEOUT_MS;
}

size_t carom_client_pending(const carom_client *client)
{
    return queue_end(client) - client->oldest;
}

static size_t draft_size(const carom_client *client)
{
    return (size_t)(client->output_base + client->output.bytes.size - client->draft.offset);
}

void client_discard_draft(carom_client *client)
{
    if (client->drafting) client->output.bytes.size -= draft_size(client);
    client->drafting = client->output.failed = false;
}

carom_writer *carom_client_begin(carom_client *client, const char *method, const char *world)
{
    client_discard_draft(client);
    carom_writer *output = &client->output;
    const proto_method *schema = proto_method_find(proto_text_of(method));
    /* A method that is newer than this library may write, for all that it knows. */
    unsigned flags = schema ? schema->flags : PROTO_WRITES;
    client->drafting = true;
    client->draft = (request){
        .offset = client->output_base + output->bytes.size,
        .world = world ? world_key_of(world, strlen(world)) : NO_WORLD,
        .writes = (flags & PROTO_WRITES) || schema == proto_methods[METHOD_BATCH],
        .writes_if_asked = flags & PROTO_WRITES_IF_ASKED,
        .makes_world = flags & PROTO_MAKES_WORLD,
        .drains = schema == proto_methods[METHOD_DRAIN],
    };
    writer_start_request(output, client->oldest_id + (uint32_t)carom_client_pending(client),
                         method);
    client->params_at = draft_size(client);
    carom_write_array(output, world ? 1 : 0);
    if (world) carom_write_string(output, world);
    client->args_at = draft_size(client);
    return output;
}

/* Notes the keys that bear on sending: `from`, since a copy of a world has to be made on the node
 * that has the original, and the `apply` without which some methods only read. */
static void inspect_args(carom_client *client, const char *args, size_t size)
{
    request *draft = &client->draft;
    msgpack_zone_clear(&client->cluster.zone);
    msgpack_object map;
    if (msgpack_unpack(args, size, NULL, &client->cluster.zone, &map) != MSGPACK_UNPACK_SUCCESS) {
        return;
    }
    if (draft->writes_if_asked) {
        draft->writes = carom_value_bool(carom_value_get(value_of(&map), "apply"));
        return;
    }
    const char *name = carom_value_bytes(carom_value_get(value_of(&map), "from"), &size);
    if (name) draft->source = world_key_of(name, size);
}

static carom_code queue_draft(carom_client *client)
{
    request *draft = &client->draft;
    if (client->output.failed || !bytes_reserve(&client->queue, sizeof *draft)) {
        return error_out_of_memory(&client->error);
    }
    if (draft->drains && client->cluster.named > 1) {
        return error_set(&client->error, CAROM_CODE_MISUSE,
                         "drain acts on one node: connect to that node's address alone");
    }
    draft->size = draft_size(client);
    char *message = output_at(client, draft->offset);
    size_t args_size = draft->size - client->args_at;
    if (args_size) {
        /* A wrong count would make the server read the next request as part of this one. */
        proto_scan scan;
        proto_scan_reset(&scan);
        if (message_scan(&scan, message + client->args_at, args_size) != PROTO_SCAN_DONE ||
            scan.size != args_size) {
            return error_set(&client->error, CAROM_CODE_MISUSE,
                             "the arguments are not one whole value: check the counts of their "
                             "maps and arrays, and how deep they nest");
        }
        if (draft->makes_world || draft->writes_if_asked) {
            inspect_args(client, message + client->args_at, args_size);
        }
        writer_recount_array(message + client->params_at, draft->world == NO_WORLD ? 1 : 2);
    }
    bytes_append(&client->queue, draft, sizeof *draft);
    client->drafting = false;
    return CAROM_CODE_OK;
}

carom_code carom_client_send(carom_client *client)
{
    if (!client->drafting) {
        return error_set(&client->error, CAROM_CODE_MISUSE, "no request has been started");
    }
    carom_code code = queue_draft(client);
    client_discard_draft(client);
    return code;
}
