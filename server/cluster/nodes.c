#include "server/cluster/nodes.h"

#include <stdlib.h>

#include "server/cluster/member.h"

static bool add_node(void *user, const char *name, const kv_pair *pair)
{
    node_list *nodes = user;
    node_record *items = realloc(nodes->items, (nodes->count + 1) * sizeof *items);
    if (!items) {
        nodes->incomplete = true;
        return false;
    }
    nodes->items = items;
    if (node_record_read(name, &pair->value, &items[nodes->count])) nodes->count++;
    return true;
}

proto_code nodes_read(cluster *cluster, node_list *nodes, proto_error *error)
{
    *nodes = (node_list){0};
    PROTO_TRY(member_require(cluster, error));
    etcd_failure failure;
    const bool listed = kv_list(cluster->etcd, node_key(cluster, ""), add_node, nodes, &failure);
    if (listed && !nodes->incomplete) return PROTO_OK;
    nodes_free(nodes);
    if (!listed) return member_failed(&failure, error);
    return proto_fail(error, PROTO_OUT_OF_MEMORY, "there is no room for the list of nodes");
}

void nodes_free(node_list *nodes)
{
    free(nodes->items);
    *nodes = (node_list){0};
}

proto_code nodes_find(cluster *cluster, const char *name, node_record *node, bool *alive,
                      proto_error *error)
{
    kv_txn txn = {0};
    kv_pair pair;
    kv_outcome outcome = {.pairs = &pair};
    kv_get(&txn, node_key(cluster, name));
    PROTO_TRY(member_run(cluster, &txn, &outcome, error));
    *alive = node_record_read(name, &pair.value, node);
    return PROTO_OK;
}

node_record *nodes_choose(const cluster *cluster, node_list *nodes, bool durable)
{
    /* A world weighs what the average one does. Each weighs a little even when idle, and so that
     * noise decides nothing, loads count in steps. */
    enum { LOAD_STEP = 10 };
    uint64_t total_load = 0, total_worlds = 1;
    for (size_t i = 0; i < nodes->count; i++) {
        total_load += nodes->items[i].load_percent;
        total_worlds += nodes->items[i].worlds;
    }
    const double world_load = (double)total_load / (double)total_worlds;

    node_record *best = NULL;
    unsigned best_step = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        node_record *node = &nodes->items[i];
        if (node->draining || node->passed_over || (durable && !node->has_disk)) continue;
        if (strcmp(node->name, cluster->name) == 0) continue;
        const unsigned step = (unsigned)(node->load_percent + world_load * node->added) / LOAD_STEP;
        if (!best || step < best_step ||
            (step == best_step && node->worlds + node->added < best->worlds + best->added)) {
            best = node;
            best_step = step;
        }
    }
    if (best) best->added++;
    return best;
}

proto_code cluster_nodes(cluster *cluster, proto_arena *arena, cluster_node **listed, size_t *count,
                         proto_error *error)
{
    node_list nodes;
    PROTO_TRY(nodes_read(cluster, &nodes, error));
    const node_record self = node_record_of_self(cluster);
    *count = nodes.count;
    *listed = proto_arena_take(arena, (nodes.count + 1) * sizeof **listed);
    for (size_t i = 0; *listed && i < nodes.count; i++) {
        const node_record *node = strcmp(nodes.items[i].name, self.name) ? &nodes.items[i] : &self;
        cluster_node *item = &(*listed)[i];
        *item = (cluster_node){
            .worlds = node->worlds, .load = node->load_percent / 100.0, .draining = node->draining};
        memcpy(item->name, node->name, sizeof item->name);
        memcpy(item->address, node->address, sizeof item->address);
    }
    nodes_free(&nodes);
    if (*listed) return PROTO_OK;
    return proto_fail(error, PROTO_OUT_OF_MEMORY, "there is no room for the list of nodes");
}
