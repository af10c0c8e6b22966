#include "server/http/connection_lru.h"

lru_slot *connection_lru_add(connection_lru *lru, int socket)
{
    lru_slot *vacant = NULL;
    lru_slot *oldest = NULL;
    size_t taken = 0;
    uv_mutex_lock(&lru->mutex);
    for (lru_slot *each = lru->items; each < lru->items + LRU_MOST; each++) {
        if (each->state == LRU_SLOT_FREE) vacant = each;
        if (each->state != LRU_SLOT_TAKEN) continue;
        if (!oldest || each->last_use < oldest->last_use) oldest = each;
        taken++;
    }
    if (taken >= LRU_KEPT) {
        shutdown(oldest->socket, SHUT_RDWR);
        oldest->state = LRU_SLOT_LEAVING;
    }
    if (vacant) *vacant = (lru_slot){LRU_SLOT_TAKEN, socket, ++lru->uses};
    uv_mutex_unlock(&lru->mutex);
    return vacant;
}

void connection_lru_remove(connection_lru *lru, lru_slot *slot)
{
    uv_mutex_lock(&lru->mutex);
    if (slot) slot->state = LRU_SLOT_FREE;
    uv_mutex_unlock(&lru->mutex);
}

void connection_lru_touch(connection_lru *lru, lru_slot *slot)
{
    uv_mutex_lock(&lru->mutex);
    if (slot) slot->last_use = ++lru->uses;
    uv_mutex_unlock(&lru->mutex);
}
