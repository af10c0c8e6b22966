/* The HTTP connections that are open. When they are many, a new one pushes out the one that has
 * gone longest without an answer, so clients that idle or trickle cannot keep a health check out.
 */
#ifndef CAROM_SERVER_HTTP_CONNECTION_LRU_H
#define CAROM_SERVER_HTTP_CONNECTION_LRU_H

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

enum {
    LRU_KEPT = 64,
    LRU_MOST = 2 * LRU_KEPT, /* with those that were pushed out and have yet to close */
};

typedef enum lru_slot_state { LRU_SLOT_FREE, LRU_SLOT_TAKEN, LRU_SLOT_LEAVING } lru_slot_state;

typedef struct lru_slot {
    lru_slot_state state;
    int socket;
    uint64_t last_use; /* when it opened or was last served, by a count of such events */
} lru_slot;

typedef struct connection_lru {
    uv_mutex_t mutex;
    uint64_t uses;
    lru_slot items[LRU_MOST];
} connection_lru;

/* NULL if there is none left. The other calls take that too. */
lru_slot *connection_lru_add(connection_lru *lru, int socket);

/* Before the socket is closed. */
void connection_lru_remove(connection_lru *lru, lru_slot *slot);

/* Puts it last in line to be pushed out. */
void connection_lru_touch(connection_lru *lru, lru_slot *slot);

#endif
