/* Taking, finding and giving up the names of worlds. */
#include "server/cluster/member.h"
#include "server/cluster/nodes.h"
#include "server/cluster/settle.h"

enum { RELEASE_TIMEOUT_MS = 150 };

bool cluster_is_serving(const cluster *cluster)
{
    return member_is_serving(cluster);
}

bool cluster_is_draining(const cluster *cluster)
{
    return cluster->draining;
}

proto_code cluster_check(cluster *cluster, const world_entry *entry, proto_error *error)
{
    /* In this order, since a new lease is set before its time is. */
    if (!member_is_serving(cluster)) {
        return proto_fail(error, PROTO_UNAVAILABLE, "this node could not renew its lease in etcd");
    }
    if (entry->lease && entry->lease == cluster->lease) return PROTO_OK;
    cluster->unsettled = true;
    return proto_fail(error, PROTO_UNAVAILABLE, "this node is asking etcd whether it owns world %s",
                      proto_quote(entry->name).text);
}

static proto_code send_to(char *moved_to, const char *address)
{
    snprintf(moved_to, PROTO_MAX_ADDRESS, "%s", address);
    return PROTO_MOVED;
}

/* The error for a world whose key names another node. */
static proto_code refer(cluster *cluster, proto_text name, const kv_pair *pair, char *moved_to,
                        proto_error *error)
{
    owner_record owner;
    const proto_quoted world = proto_quote(name);
    if (!owner_record_read(&pair->value, &owner)) {
        return proto_fail(error, PROTO_UNAVAILABLE, "the key of world %s in etcd is damaged",
                          world.text);
    }
    const proto_quoted node_name = proto_quote(proto_text_of(owner.node));

    /* The key of any other world would have gone with its node. */
    node_record node;
    bool alive = true;
    if (owner.durable) PROTO_TRY(nodes_find(cluster, owner.node, &node, &alive, error));
    if (owner.durable && (!alive || strcmp(node.id.text, owner.id.text))) {
        return proto_fail(error, PROTO_UNAVAILABLE, "world %s is on the disk of node %s, %s",
                          world.text, node_name.text,
                          alive ? "which now has another --data-dir" : "which is down");
    }
    const char *address = owner.durable ? node.address : owner.address;
    if (strcmp(address, cluster->local.address) == 0) {
        return proto_fail(error, PROTO_UNAVAILABLE,
                          "world %s belongs to node %s, which had this node's address", world.text,
                          node_name.text);
    }
    proto_fail(error, PROTO_MOVED, "world %s is on node %s", world.text, node_name.text);
    return send_to(moved_to, address);
}

static proto_code locate(cluster *cluster, proto_text name, bool reserved, char *moved_to,
                         proto_error *error)
{
    kv_txn txn = {0};
    kv_pair pair;
    kv_outcome outcome = {.pairs = &pair};
    kv_get(&txn, world_key(cluster, name));
    PROTO_TRY(member_run(cluster, &txn, &outcome, error));

    if (owner_is_self(cluster, &pair)) {
        /* Either it has come since the request did, or it has ended and its key is left over. */
        if (!reserved && settle_is_held(cluster, name)) {
            return proto_fail(error, PROTO_UNAVAILABLE, "world %s is just arriving",
                              proto_quote(name).text);
        }
        PROTO_TRY(settle_delete(cluster, world_key(cluster, name), &pair, error));
    } else if (pair.revision) {
        return refer(cluster, name, &pair, moved_to, error);
    }
    return proto_fail(error, PROTO_UNKNOWN_WORLD, "there is no world %s", proto_quote(name).text);
}

proto_code cluster_locate(cluster *cluster, proto_text name, char *moved_to, proto_error *error)
{
    const bool in_doubt = clock_now() < cluster->doubts_until;
    const proto_code code = locate(cluster, name, false, moved_to, error);
    if (code != PROTO_UNKNOWN_WORLD || !in_doubt) return code;
    return proto_fail(
        error, PROTO_UNAVAILABLE,
        "this node has only just rejoined, and the owner of world %s may not have yet",
        proto_quote(name).text);
}

static proto_code admit(cluster *cluster, proto_text name, bool durable, bool reserved,
                        char *moved_to, proto_error *error)
{
    const proto_code code = locate(cluster, name, reserved, moved_to, error);
    if (code != PROTO_UNKNOWN_WORLD) return code;
    if (!cluster->draining) return PROTO_OK;

    node_list nodes;
    PROTO_TRY(nodes_read(cluster, &nodes, error));
    const node_record *other = nodes_choose(cluster, &nodes, durable);
    if (other) send_to(moved_to, other->address);
    proto_fail(error, other ? PROTO_MOVED : PROTO_UNAVAILABLE, "this node is draining, and %s",
               other ? "takes no new world" : "no other can take it");
    nodes_free(&nodes);
    return error->code;
}

proto_code cluster_admit(cluster *cluster, proto_text name, bool durable, char *moved_to,
                         proto_error *error)
{
    return admit(cluster, name, durable, false, moved_to, error);
}

/* Takes the key if it is at `pair->revision`, and leaves in `pair` how it is afterwards. */
static proto_code take(cluster *cluster, world_entry *entry, bool durable, kv_pair *pair,
                       proto_error *error)
{
    term term;
    PROTO_TRY(member_term(cluster, &term, error));
    kv_txn txn = {0};
    kv_if_revision(&txn, world_key(cluster, entry->name), pair->revision);
    owner_put(cluster, &txn, term, entry->name, durable);
    if (durable) kv_delete(&txn, spare_key(cluster, &cluster->id, entry->name));
    kv_get(&txn, world_key(cluster, entry->name));

    kv_pair pairs[2];
    kv_outcome outcome = {.pairs = pairs};
    if (member_commit(cluster, term, &txn, &outcome, error)) {
        settle_later(cluster, entry->name);
        return error->code;
    }
    if (outcome.held) settle_as_owner(entry, term, outcome.revision);
    *pair = pairs[0];
    return PROTO_OK;
}

proto_code cluster_claim(cluster *cluster, world_entry *entry, bool durable, char *moved_to,
                         proto_error *error)
{
    if (cluster->draining) return admit(cluster, entry->name, durable, true, moved_to, error);
    kv_pair pair = {0};
    /* The second round is for a key of this node's that was left over, and the third for its
     * having been cleared away meanwhile. */
    for (int round = 0; round < 3; round++) {
        PROTO_TRY(take(cluster, entry, durable, &pair, error));
        if (entry->lease) return PROTO_OK;
        if (pair.revision && !owner_is_self(cluster, &pair)) break;
    }
    return refer(cluster, entry->name, &pair, moved_to, error);
}

/* Any later claim changes the key's revision, so this needs no term. The lease is there because
 * revisions start again in an etcd that has lost its data.
 *
 * A healthy etcd frees the name before `drop` is answered. For any other the key is left over, so
 * that the requests behind this one do not wait. */
void cluster_release(cluster *cluster, world_entry *entry)
{
    const kv_key key = world_key(cluster, entry->name);
    kv_txn txn = {0};
    kv_if_lease(&txn, term_key(cluster, &cluster->id), entry->lease);
    kv_if_revision(&txn, key, entry->claim);
    kv_delete(&txn, key);
    kv_outcome outcome = {.timeout_ms = RELEASE_TIMEOUT_MS, .deferrable = true};
    proto_error error;
    if (member_run(cluster, &txn, &outcome, &error) || !outcome.held) {
        settle_later(cluster, entry->name);
    }
}
