/* The sending side of a hand-over: `migrate` and `drain`.
 *
 * The world is locked, which freezes it, and its dump goes to the other node's `adopt`. That node
 * swaps the key, on the condition that this node's term lasts. So whatever becomes of that request,
 * this node can end its term, read the key, and know for good which of the two owns the world. */
#include <carom/dump.h>

#include "server/base/log.h"
#include "server/cluster/member.h"
#include "server/cluster/nodes.h"
#include "server/cluster/peer.h"
#include "server/cluster/settle.h"

enum {
    MAX_CHUNK = 256 << 10,
    SLOWEST_BYTES_PER_MS = 5000, /* of restoring a dump and storing it */
};

/* Such a request holds a blocking thread here and needs one there. If they could take all, two
 * nodes that send to each other would both stall. */
enum { MAX_PEER_JOBS = 8 };

static proto_code start_peer_job(cluster *cluster, proto_error *error)
{
    if (++cluster->peer_jobs <= MAX_PEER_JOBS) return PROTO_OK;
    cluster->peer_jobs--;
    return proto_fail(error, PROTO_UNAVAILABLE, "this node is already moving %d worlds",
                      MAX_PEER_JOBS);
}

/* ---- One world ---- */

typedef struct shipment {
    cluster *cluster;
    world_entry *entry;
    peer *peer;
    term term;
    uint64_t size, sent;
    proto_buffer chunk;
    bool offered; /* the last chunk may have arrived */
    proto_code code;
    proto_error *error;
} shipment;

static proto_code send_chunk(shipment *shipment)
{
    const world_entry *entry = shipment->entry;
    const uint64_t idle_ms = entry->idle_ttl / MILLISECOND;
    proto_buffer *out = peer_begin(shipment->peer, METHOD_ADOPT, entry->name);
    proto_put_map(out, 9);
    proto_put_string(out, "chunk");
    proto_put_bin(out, shipment->chunk.data, shipment->chunk.size);
    proto_put_uint_key(out, "size", shipment->size);
    proto_put_uint_key(out, "offset", shipment->sent);
    proto_put_string_key(out, "owner", shipment->cluster->id.text);
    proto_put_uint_key(out, "term", (uint64_t)shipment->term.revision);
    proto_put_uint_key(out, "claim", (uint64_t)entry->claim);
    proto_put_uint_key(out, "epoch", entry->epoch);
    proto_put_uint_key(out, "idle_ms", idle_ms ? idle_ms : entry->idle_ttl > 0);
    proto_put_string(out, "durable");
    proto_put_bool(out, entry->journal != NULL);

    shipment->sent += shipment->chunk.size;
    shipment->chunk.size = 0;
    shipment->offered = shipment->sent == shipment->size;
    const uint64_t work_ms = shipment->offered ? shipment->size / SLOWEST_BYTES_PER_MS : 0;
    proto_cursor result;
    PROTO_TRY(peer_ask(shipment->peer, PEER_PATIENCE_MS + work_ms, &result, shipment->error));
    if (proto_peek(result) == (shipment->offered ? KIND_TRUE : KIND_FALSE)) return PROTO_OK;
    return proto_fail(shipment->error, PROTO_UNAVAILABLE, "the node at %s gave a wrong answer",
                      shipment->peer->address);
}

static bool measure(void *user, const void *bytes, size_t size)
{
    (void)bytes;
    ((shipment *)user)->size += size;
    return true;
}

static bool ship(void *user, const void *bytes, size_t size)
{
    shipment *shipment = user;
    proto_buffer *chunk = &shipment->chunk;
    for (const uint8_t *next = bytes; size && !shipment->code;) {
        const size_t piece = size < proto_buffer_room(chunk) ? size : proto_buffer_room(chunk);
        if (!proto_buffer_append(chunk, next, piece)) return false;
        next += piece;
        size -= piece;
        if (!proto_buffer_room(chunk) || shipment->sent + chunk->size == shipment->size) {
            shipment->code = send_chunk(shipment);
        }
    }
    return !shipment->code;
}

/* Dumping twice costs little, and spares a node that may be short of memory a copy of the world. */
static proto_code send_world(carom_context *context, shipment *shipment)
{
    const local_node *local = &shipment->cluster->local;
    const carom_world *world = shipment->entry->world;
    const uint64_t half_message = local->options->max_message / 2;
    shipment->chunk = proto_buffer_make(&local->memory->vital);
    shipment->chunk.limit = half_message < MAX_CHUNK ? half_message : MAX_CHUNK;

    memory_set_freeing(true);
    carom_status status =
        carom_world_dump_with(context, world, CAROM_DUMP_HISTORY, (carom_sink){measure, shipment});
    if (!status)
        status =
            carom_world_dump_with(context, world, CAROM_DUMP_HISTORY, (carom_sink){ship, shipment});
    memory_set_freeing(false);
    proto_buffer_free(&shipment->chunk);
    return shipment->code ? shipment->code : core_outcome(context, status, shipment->error);
}

/* The world is locked. After a failure it may be gone even so. */
static proto_code hand_over(cluster *cluster, carom_context *context, world_entry *entry,
                            peer *peer, proto_error *error)
{
    shipment shipment = {cluster, entry, peer, .error = error};
    PROTO_TRY(store_check_sound(entry, error));
    PROTO_TRY(cluster_check(cluster, entry, error));
    PROTO_TRY(member_term(cluster, &shipment.term, error));
    const proto_code code = send_world(context, &shipment);
    if (code == PROTO_OK) {
        settle_as_spare(cluster, entry);
    } else if (shipment.offered && code == PROTO_UNAVAILABLE) {
        /* With any other error, `adopt` has not tried to swap the key. */
        settle_transit(cluster, entry, shipment.term);
    }
    return code;
}

/* ---- migrate ---- */

static proto_code find_target(cluster *cluster, proto_text name, bool durable, node_record *node,
                              proto_error *error)
{
    char text[NODE_MAX_NAME + 1];
    bool alive = false;
    if (is_node_name(name)) {
        snprintf(text, sizeof text, "%.*s", (int)name.size, name.data);
        PROTO_TRY(nodes_find(cluster, text, node, &alive, error));
    }
    const char *fault = NULL;
    if (!alive) {
        fault = "is no live node";
    } else if (node->draining) {
        fault = "is draining";
    } else if (durable && !node->has_disk) {
        fault = "has no --data-dir for a durable world";
    }
    if (!fault) return PROTO_OK;
    return proto_fail(error, PROTO_BAD_ARGS, "to: %s %s", proto_quote(name).text, fault);
}

proto_code cluster_migrate(cluster *cluster, carom_context *context, world_entry *entry,
                           proto_text to, char *moved_to, proto_error *error)
{
    PROTO_TRY(start_peer_job(cluster, error));

    /* The match goes on until the other node is known to be listening. */
    node_record node;
    peer peer;
    world_entry_unlock(entry);
    const proto_code found = find_target(cluster, to, entry->durable, &node, error);
    proto_code code = found ? found : peer_open(&peer, &cluster->local, node.address, error);
    world_entry_lock(entry);

    if (code == PROTO_OK) {
        code = entry->world ? hand_over(cluster, context, entry, &peer, error)
                            : cluster_locate(cluster, entry->name, moved_to, error);
    }
    if (found == PROTO_OK) peer_close(&peer);
    cluster->peer_jobs--;
    return code;
}

/* ---- drain ---- */

typedef struct drain_state {
    cluster *cluster;
    carom_context *context;
    proto_error *error;
    node_list nodes;
    peer *peers; /* by node; one with no address has not been opened */
    uint64_t moved;
    uint32_t share, shares; /* unless 0, it takes just one share of the worlds */
} drain_state;

static proto_code offer(drain_state *drain, world_entry *entry, const node_record *node)
{
    peer *peer = &drain->peers[node - drain->nodes.items];
    if (!*peer->address)
        PROTO_TRY(peer_open(peer, &drain->cluster->local, node->address, drain->error));

    proto_code code = PROTO_OK;
    world_entry_lock(entry);
    if (entry->world) {
        code = hand_over(drain->cluster, drain->context, entry, peer, drain->error);
        if (!entry->world) drain->moved++;
    }
    world_entry_unlock(entry);
    return code;
}

/* Tries the nodes from the least loaded on. One that is unavailable is out for the rest of this
 * round; one that refuses this world may still take another. */
static void place(drain_state *drain, world_entry *entry)
{
    node_list *nodes = &drain->nodes;
    for (size_t i = 0; i < nodes->count; i++) nodes->items[i].passed_over = false;
    while (!*drain->cluster->local.stopping &&
           cluster_check(drain->cluster, entry, &(proto_error){0}) == PROTO_OK) {
        node_record *node = nodes_choose(drain->cluster, nodes, entry->durable);
        const proto_code code = node ? offer(drain, entry, node) : PROTO_OK;
        if (code == PROTO_OK) return;
        node->passed_over = true;
        node->draining = code == PROTO_UNAVAILABLE;
    }
}

static bool is_in_share(const drain_state *drain, proto_text name)
{
    return !drain->shares || carom_checksum(name.data, name.size) % drain->shares == drain->share;
}

static proto_code drain_round(drain_state *drain)
{
    const local_node *local = &drain->cluster->local;
    proto_error *error = drain->error;
    PROTO_TRY(nodes_read(drain->cluster, &drain->nodes, error));
    const size_t peers_size = (drain->nodes.count + 1) * sizeof(peer);
    drain->peers = memory_take(&local->memory->vital, peers_size);

    world_list worlds;
    const bool listed = drain->peers && registry_list(local->registry, &worlds);
    if (listed) {
        for (size_t i = 0; i < worlds.count && !*local->stopping; i++) {
            if (is_in_share(drain, worlds.items[i]->name)) place(drain, worlds.items[i]);
        }
        registry_list_free(local->registry, &worlds);
    }
    for (size_t i = 0; drain->peers && i < drain->nodes.count; i++) {
        if (*drain->peers[i].address) peer_close(&drain->peers[i]);
    }
    if (drain->peers) memory_give(&local->memory->vital, drain->peers, peers_size);
    nodes_free(&drain->nodes);
    return listed ? PROTO_OK : proto_fail(error, PROTO_OUT_OF_MEMORY, "cannot list the worlds");
}

/* Later rounds are for worlds that were still being made, and for passing faults. */
static proto_code drain_all(drain_state *drain)
{
    enum { MAX_IDLE_ROUNDS = 5 };
    const local_node *local = &drain->cluster->local;
    proto_error *error = drain->error;
    proto_fail(error, PROTO_UNAVAILABLE, "no other node can take them just now");

    for (unsigned idle = 0; idle < MAX_IDLE_ROUNDS && !*local->stopping;) {
        const uint64_t before = drain->moved;
        uv_sleep(idle * 100);
        (void)drain_round(drain);
        if (registry_count(local->registry) == 0) return PROTO_OK;
        idle = drain->moved > before ? 0 : idle + 1;
    }
    error->code = PROTO_UNAVAILABLE;
    return proto_fail_within(error, "%llu worlds were handed over and %zu remain: ",
                             (unsigned long long)drain->moved, registry_count(local->registry));
}

static void drain_share(void *user)
{
    drain_state *drain = user;
    proto_error error;
    drain->error = &error;
    drain->context = carom_context_create(&drain->cluster->local.memory->vital);
    if (drain->context) (void)drain_round(drain);
    carom_context_destroy(drain->context);
    drain->error = NULL;
}

/* A move is mostly waiting for etcd and for disks, so several at once fit more into a stop's few
 * seconds. Returns how many worlds went. */
static uint64_t drain_in_shares(cluster *cluster)
{
    drain_state shares[MAX_PEER_JOBS];
    uv_thread_t threads[MAX_PEER_JOBS];
    uint32_t started = 0;
    for (; started < MAX_PEER_JOBS; started++) {
        shares[started] = (drain_state){cluster, .share = started, .shares = MAX_PEER_JOBS};
        if (uv_thread_create(&threads[started], drain_share, &shares[started])) break;
    }
    uint64_t moved = 0;
    for (uint32_t i = 0; i < started; i++) {
        uv_thread_join(&threads[i]);
        moved += shares[i].moved;
    }
    return moved;
}

static proto_code require_successor(cluster *cluster, proto_error *error)
{
    node_list nodes;
    PROTO_TRY(nodes_read(cluster, &nodes, error));
    const bool found = nodes_choose(cluster, &nodes, false) != NULL;
    nodes_free(&nodes);
    if (found || registry_count(cluster->local.registry) == 0) return PROTO_OK;
    return proto_fail(error, PROTO_UNAVAILABLE, "no other node can take this one's worlds");
}

static proto_code run_drain(cluster *cluster, carom_context *context, bool hurried, uint64_t *moved,
                            proto_error *error)
{
    cluster->draining = true;
    member_publish(cluster);

    drain_state drain = {cluster, context, error, .moved = hurried ? drain_in_shares(cluster) : 0};
    const proto_code code = drain_all(&drain);
    if (!*cluster->local.stopping) member_publish(cluster);
    log_line(code ? LOG_WARNING : LOG_INFO, "drained %llu worlds, and %zu remain",
             (unsigned long long)drain.moved, registry_count(cluster->local.registry));
    *moved = drain.moved;
    return code;
}

proto_code cluster_drain(cluster *cluster, carom_context *context, uint64_t *moved,
                         proto_error *error)
{
    PROTO_TRY(require_successor(cluster, error));
    PROTO_TRY(start_peer_job(cluster, error));
    const proto_code code = run_drain(cluster, context, false, moved, error);
    cluster->peer_jobs--;
    return code;
}

void cluster_drain_to_stop(cluster *cluster)
{
    enum { FEW_WORLDS = 32 }; /* which are spread more evenly one at a time */
    const size_t count = registry_count(cluster->local.registry);
    if (count == 0) return;
    proto_error error;
    carom_context *context = carom_context_create(&cluster->local.memory->vital);
    proto_code code = context ? require_successor(cluster, &error)
                              : proto_fail(&error, PROTO_OUT_OF_MEMORY, "out of memory");
    if (code == PROTO_OK)
        code = run_drain(cluster, context, count > FEW_WORLDS, &(uint64_t){0}, &error);
    if (code != PROTO_OK) log_line(LOG_WARNING, "cannot drain: %s", error.message);
    carom_context_destroy(context);
}

/* ---- Copying another node's world ---- */

static proto_code fetch_dump(peer *peer, proto_text name, proto_buffer *dump, proto_error *error)
{
    for (int64_t size = 1; (int64_t)dump->size < size;) {
        proto_buffer *out = peer_begin(peer, METHOD_DUMP_CHUNK, name);
        proto_put_map(out, 1);
        proto_put_uint_key(out, "offset", dump->size);
        proto_cursor result;
        PROTO_TRY(peer_ask(peer, PEER_PATIENCE_MS, &result, error));

        proto_cursor size_at = proto_find(result, "size");
        proto_cursor chunk_at = proto_find(result, "chunk");
        proto_text chunk;
        if (!size_at || !chunk_at || !proto_read_integer(&size_at, 1, 0x1p53, &size) ||
            !proto_read_text(&chunk_at, &chunk) || !chunk.size) {
            return proto_fail(error, PROTO_UNAVAILABLE, "the node at %s gave no dump",
                              peer->address);
        }
        if (!proto_buffer_append(dump, chunk.data, chunk.size)) {
            return proto_fail(error, PROTO_OUT_OF_MEMORY, "there is no room for a copy of world %s",
                              proto_quote(name).text);
        }
    }
    return PROTO_OK;
}

proto_code cluster_fetch(cluster *cluster, carom_context *context, proto_text name,
                         carom_world **copy, char *moved_to, proto_error *error)
{
    proto_code code = cluster_locate(cluster, name, moved_to, error);
    if (code != PROTO_MOVED) return code;
    PROTO_TRY(start_peer_job(cluster, error));

    const local_node *local = &cluster->local;
    proto_buffer dump = proto_buffer_make(&local->memory->buffers);
    peer peer;
    code = peer_open(&peer, local, moved_to, error);
    if (code == PROTO_OK) code = fetch_dump(&peer, name, &dump, error);
    peer_close(&peer);
    cluster->peer_jobs--;
    if (code == PROTO_OK) {
        const carom_status status = carom_world_restore(
            context, dump.data, dump.size, local->options->simd, &local->memory->worlds, copy);
        code = core_outcome(context, status, error);
    }
    proto_buffer_free(&dump);
    return code;
}
