#include "transmit.h"

/* After this long a quiet connection is checked before use, so that a server's restart between two
 * writes does not leave the second in doubt. Busy connections are spared the system call. */
enum { QUIET_MS = 1 };

static node *choose_node(carom_client *client, request *request, instant deadline)
{
    cluster *cluster = &client->cluster;
    if (request->source != NO_WORLD && cluster->count > 1) {
        cluster_remember(cluster, request->world, cluster_route(cluster, request->source));
    } else if (request->makes_world) {
        cluster_place(cluster, request->world, deadline);
    }
    /* From here on, a `moved` knows better. */
    request->makes_world = false;
    request->source = NO_WORLD;
    return request->node = cluster_route(cluster, request->world);
}

static bool make_ready(carom_client *client, node *node, instant deadline)
{
    if (node->socket >= 0 && node->in_flight == 0 &&
        instant_now() > instant_after(node->heard_at, QUIET_MS) && node_hung_up(node)) {
        node_close(node);
    }
    if (node->socket < 0) return cluster_open(&client->cluster, node, deadline) == CAROM_CODE_OK;
    return client_finish_sending(client, node);
}

bool client_finish_sending(carom_client *client, node *node)
{
    if (node->rest_size == 0) return true;
    size_t written = node_write(node, output_at(client, node->rest_offset), node->rest_size);
    node->rest_offset += written;
    node->rest_size -= written;
    return node->rest_size == 0;
}

/* Sends the next request, with those after it that go the same way, in one write. */
static bool send_run(carom_client *client, node *node, instant deadline)
{
    enum { ENOUGH = 1 << 18 };
    request *requests = queue_items(client);
    uint64_t start = requests[client->unsent].offset;
    size_t size = requests[client->unsent].size;
    for (size_t i = client->unsent + 1; i < queue_end(client) && size < ENOUGH; i++) {
        if (requests[i].state != REQUEST_QUEUED) break;
        if (choose_node(client, &requests[i], deadline) != node) break;
        size += requests[i].size;
    }
    size_t written = node_write(node, output_at(client, start), size);
    size_t begun = 0;
    for (; begun < written; client->unsent++) {
        requests[client->unsent].state = REQUEST_SENT;
        begun += requests[client->unsent].size;
        node->in_flight++;
    }
    node->rest_offset = start + written;
    node->rest_size = begun - written;
    return written == size;
}

node *client_transmit(carom_client *client, instant deadline)
{
    while (client->unsent < queue_end(client)) {
        request *next = &queue_items(client)[client->unsent];
        if (next->state != REQUEST_QUEUED) {
            client->unsent++;
            continue;
        }
        node *node = choose_node(client, next, deadline);
        /* Only the oldest request pays for trying a node that failed a moment ago. */
        bool shunned = node->socket < 0 && node->shunned_until > instant_now();
        if (shunned && client->unsent != client->oldest) return node;
        if (!make_ready(client, node, deadline) || !send_run(client, node, deadline)) return node;
    }
    return NULL;
}

void carom_client_flush(carom_client *client)
{
    instant now = instant_now();
    for (size_t i = 0; i < client->cluster.count; i++) {
        client_finish_sending(client, client->cluster.nodes[i]);
    }
    /* Nothing may overtake a request that is waiting to be sent again. */
    if (!carom_client_pending(client) || now < client->attempt.resume_at) return;
    if (queue_items(client)[client->oldest].state == REQUEST_REFUSED) return;
    client_transmit(client, instant_after(now, client->timeout_ms));
}
