/* A blocking connection to another node. */
#ifndef CAROM_SERVER_CLUSTER_PEER_H
#define CAROM_SERVER_CLUSTER_PEER_H

#include "proto/schema/schema.h"
#include "proto/wire/read.h"
#include "proto/wire/write.h"
#include "server/cluster/cluster.h"

enum { PEER_PATIENCE_MS = 5000 };

typedef struct peer {
    int socket;                  /* -1 once it has failed */
    const atomic_bool *stopping; /* ends any wait */
    char address[PROTO_MAX_ADDRESS];
    proto_buffer request, reply, tokens;
} peer;

/* Connects, and gives this server's token. Close it whatever the outcome. */
proto_code peer_open(peer *peer, const local_node *local, const char *address, proto_error *error);
void peer_close(peer *peer);

/* Starts a request, whose map of arguments goes next. `world.data` is NULL for a server method. */
proto_buffer *peer_begin(peer *peer, proto_method_id method, proto_text world);

/* Sends it, and waits. The result lasts until the next request. A connection that fails gives
 * PROTO_UNAVAILABLE; any other code is the peer's own. */
proto_code peer_ask(peer *peer, uint64_t timeout_ms, proto_cursor *result, proto_error *error);

/* Splits "host:port" or "[host]:port". False if it is neither. */
bool peer_split_address(const char *address, char host[PROTO_MAX_ADDRESS], const char **port);

#endif
