#include "cluster.h"

#include "error.h"
#include "value.h"

enum {
    MAX_NODES = 4096,
    MAX_ROUTES = 1 << 20, /* slots; a table that outgrows this starts afresh */
    SHUN_MS = 1000,
    LOADS_LAST_MS = 5000,
};

world_key world_key_of(const char *name, size_t size)
{
    uint64_t hash = 0xCBF29CE484222325u; /* FNV-1a */
    for (size_t i = 0; i < size; i++) hash = (hash ^ (uint8_t)name[i]) * 0x100000001B3u;
    return hash == NO_WORLD ? 1 : hash;
}

static node *find_or_add(cluster *cluster, const char *text, size_t size, carom_error *error)
{
    char address[ADDRESS_CAPACITY] = "";
    if (address_normalise(text, size, address, error)) return NULL;
    for (size_t i = 0; i < cluster->count; i++) {
        if (strcmp(cluster->nodes[i]->address, address) == 0) return cluster->nodes[i];
    }
    size_t wanted = (cluster->count + 1) * sizeof(node *);
    node **nodes = cluster->count < MAX_NODES ? realloc(cluster->nodes, wanted) : NULL;
    if (nodes) cluster->nodes = nodes;
    node *added = nodes ? malloc(sizeof *added) : NULL;
    if (!added) {
        error_out_of_memory(error);
        return NULL;
    }
    *added = (node){.socket = -1, .load = -1};
    memcpy(added->address, address, sizeof address);
    return nodes[cluster->count++] = added;
}

carom_code cluster_init(cluster *cluster, const char *addresses, const char *token,
                        carom_error *error)
{
    *cluster = (struct cluster){0};
    if (!msgpack_zone_init(&cluster->zone, 256) || (token && !(cluster->token = strdup(token)))) {
        return error_out_of_memory(error);
    }
    for (const char *next = addresses;; next++) {
        next += strspn(next, " ");
        size_t size = strcspn(next, ",");
        const char *end = next + size;
        while (size && next[size - 1] == ' ') size--;
        if (!find_or_add(cluster, next, size, error)) return error->code;
        next = end;
        if (!*next) break;
    }
    cluster->named = cluster->count;
    cluster->home = cluster->nodes[0];
    return CAROM_CODE_OK;
}

void cluster_free(cluster *cluster)
{
    for (size_t i = 0; i < cluster->count; i++) {
        node_close(cluster->nodes[i]);
        bytes_free(&cluster->nodes[i]->input);
        free(cluster->nodes[i]);
    }
    free(cluster->nodes);
    free(cluster->routes);
    free(cluster->token);
    zone_free(&cluster->zone);
}

node *cluster_node_at(cluster *cluster, const carom_value *address)
{
    size_t size;
    const char *text = carom_value_bytes(address, &size);
    /* A server has no say in which local sockets get the token. */
    if (size >= strlen(UNIX_PREFIX) && memcmp(text, UNIX_PREFIX, strlen(UNIX_PREFIX)) == 0) {
        return NULL;
    }
    carom_error ignored;
    return find_or_add(cluster, text, size, &ignored);
}

/* ---- Routes ---- */

static route *route_slot(route *routes, size_t capacity, world_key world)
{
    size_t slot = (size_t)(world ^ world >> 32) & (capacity - 1);
    while (routes[slot].node && routes[slot].world != world) slot = (slot + 1) & (capacity - 1);
    return &routes[slot];
}

static node *known_owner(const cluster *cluster, world_key world)
{
    if (!cluster->routes) return NULL;
    return route_slot(cluster->routes, cluster->route_capacity, world)->node;
}

static bool grow_routes(cluster *cluster)
{
    bool afresh = !cluster->routes || cluster->route_capacity == MAX_ROUTES;
    size_t capacity = afresh ? 16 : cluster->route_capacity * 2;
    route *routes = calloc(capacity, sizeof *routes);
    if (!routes) return false;
    for (size_t i = 0; !afresh && i < cluster->route_capacity; i++) {
        route old = cluster->routes[i];
        if (old.node) *route_slot(routes, capacity, old.world) = old;
    }
    if (afresh) cluster->route_count = 0;
    free(cluster->routes);
    cluster->routes = routes;
    cluster->route_capacity = capacity;
    return true;
}

void cluster_remember(cluster *cluster, world_key world, node *node)
{
    if (world == NO_WORLD) return;
    if (cluster->route_count >= cluster->route_capacity / 2 && !grow_routes(cluster)) return;
    route *slot = route_slot(cluster->routes, cluster->route_capacity, world);
    if (!slot->node) cluster->route_count++;
    *slot = (route){world, node};
}

/* Among the first `count` nodes, one that is not shunned, or else the one shunned longest ago. */
static node *likeliest(const cluster *cluster, size_t count, node *preferred)
{
    instant now = preferred->shunned_until ? instant_now() : 0;
    node *best = preferred;
    for (size_t i = 0; i < count && best->shunned_until > now; i++) {
        if (cluster->nodes[i]->shunned_until < best->shunned_until) best = cluster->nodes[i];
    }
    return best;
}

node *cluster_route(cluster *cluster, world_key world)
{
    cluster->home = likeliest(cluster, cluster->named, cluster->home);
    if (world == NO_WORLD || cluster->count == 1) return cluster->home;
    node *owner = known_owner(cluster, world);
    if (!owner) owner = cluster->home;
    node *chosen = likeliest(cluster, cluster->count, owner);
    if (chosen != owner) cluster_remember(cluster, world, chosen);
    return chosen;
}

void cluster_route_past(cluster *cluster, world_key world, const node *node)
{
    instant now = instant_now();
    size_t at = 0;
    while (cluster->nodes[at] != node) at++;
    for (size_t step = 1; step < cluster->count; step++) {
        struct node *next = cluster->nodes[(at + step) % cluster->count];
        if (next->shunned_until > now) continue;
        cluster_remember(cluster, world, next);
        return;
    }
}

/* A silent node must not use up the time that the others need. */
static instant share_of(const cluster *cluster, instant deadline)
{
    enum { PATIENCE_MS = 5000 };
    if (cluster->count == 1) return deadline;
    instant now = instant_now();
    return deadline == NEVER ? instant_after(now, PATIENCE_MS) : now + (deadline - now) / 2;
}

carom_code cluster_open(cluster *cluster, node *node, instant deadline)
{
    carom_code code = node_open(node, cluster->token, &cluster->zone, share_of(cluster, deadline));
    node->shunned_until = code ? instant_after(instant_now(), SHUN_MS) : 0;
    node->connection = ++cluster->connections;
    return code;
}

/* ---- Placing new worlds ---- */

static void note_loads(cluster *cluster, const carom_value *nodes)
{
    for (size_t i = 0; i < cluster->count; i++) cluster->nodes[i]->load = -1;
    /* A lone server leaves no choice, and may not know the address that reaches it. */
    size_t count = carom_value_count(nodes) > 1 ? carom_value_count(nodes) : 0;
    double load = 0, worlds = 0;
    for (size_t i = 0; i < count; i++) {
        load += carom_value_real(carom_value_get(carom_value_at(nodes, i), "load"));
        worlds += carom_value_real(carom_value_get(carom_value_at(nodes, i), "worlds"));
    }
    /* What one more world is likely to add; it also orders idle nodes by their worlds. */
    cluster->load_per_world = load > 0 ? load / (worlds + 1) : 1;
    for (size_t i = 0; i < count; i++) {
        const carom_value *entry = carom_value_at(nodes, i);
        node *node = cluster_node_at(cluster, carom_value_get(entry, "address"));
        if (!node || carom_value_bool(carom_value_get(entry, "draining"))) continue;
        node->load = carom_value_real(carom_value_get(entry, load > 0 ? "load" : "worlds"));
    }
}

/* Asks on a connection of its own, because the usual one may have requests in flight. */
static void refresh_loads(cluster *cluster, instant deadline)
{
    node asked = {.socket = -1};
    memcpy(asked.address, cluster_route(cluster, NO_WORLD)->address, sizeof asked.address);
    const carom_value *nodes = NULL;
    deadline = share_of(cluster, deadline);
    if (node_open(&asked, cluster->token, &cluster->zone, deadline) == CAROM_CODE_OK) {
        node_ask(&asked, "nodes", NULL, &cluster->zone, deadline, &nodes);
    }
    note_loads(cluster, nodes);
    node_close(&asked);
    bytes_free(&asked.input);
    cluster->loads_expire = instant_after(instant_now(), LOADS_LAST_MS);
}

void cluster_place(cluster *cluster, world_key world, instant deadline)
{
    if (cluster->count == 1 || known_owner(cluster, world)) return;
    instant now = instant_now();
    if (now >= cluster->loads_expire) refresh_loads(cluster, deadline);
    node *lightest = NULL;
    for (size_t i = 0; i < cluster->count; i++) {
        node *node = cluster->nodes[i];
        if (node->load < 0 || node->shunned_until > now) continue;
        if (!lightest || node->load < lightest->load) lightest = node;
    }
    if (!lightest) return;
    lightest->load += cluster->load_per_world;
    cluster_remember(cluster, world, lightest);
}
