/* Finds a body's slot by its id. An entry is only the slot and a few bits of the id's hash; the id
 * itself is checked in the body's core, which whoever asks is about to read anyway. */
#ifndef CAROM_WORLD_ID_TABLE_H
#define CAROM_WORLD_ID_TABLE_H

#include "index/blocks.h"
#include "world/body.h"

/* Open addressing with linear probing, at most half full. */
typedef struct id_table {
    buffer entries;
    uint32_t mask; /* the number of entries less one; 0 while there are none */
    uint64_t seed; /* keeps clients from choosing ids that collide. No answer depends on it */
} id_table;

#define ID_TABLE_EMPTY UINT32_MAX

static inline uint64_t id_hash(uint64_t seed, carom_id id)
{
    uint64_t hash = (id ^ seed) * 0x9E3779B97F4A7C15u;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93u;
    return hash ^ hash >> 32;
}

static inline uint32_t id_tag(uint64_t hash)
{
    return (uint32_t)(hash >> 32) & ~(MAX_HANDLES - 1);
}

static inline uint32_t id_table_find(const id_table *table, const body_core *cores, carom_id id)
{
    if (table->mask == 0) return NO_SLOT;
    const uint32_t *entries = table->entries.data;
    uint64_t hash = id_hash(table->seed, id);
    for (uint32_t at = (uint32_t)hash & table->mask;; at = (at + 1) & table->mask) {
        if (entries[at] == ID_TABLE_EMPTY) return NO_SLOT;
        uint32_t slot = entries[at] ^ id_tag(hash);
        if (slot < MAX_HANDLES && cores[slot].id == id) return slot;
    }
}

/* Makes room for `count` ids in all. The table holds exactly the ids of the first `slots` cores. */
bool id_table_reserve(heap *heap, id_table *table, const body_core *cores, uint32_t slots,
                      size_t count);

/* The core in `slot` has the id. */
void id_table_add(id_table *table, const body_core *cores, uint32_t slot);
void id_table_remove(id_table *table, const body_core *cores, uint32_t slot);

void id_table_free(heap *heap, id_table *table);

#endif
