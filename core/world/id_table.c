#include "world/id_table.h"

#include <string.h>

bool id_table_reserve(heap *heap, id_table *table, const body_core *cores, uint32_t slots,
                      size_t count)
{
    if (2 * count <= (size_t)table->mask + 1) return true;
    size_t size = 16;
    while (size < 2 * count) size *= 2;
    buffer entries = {0};
    if (!buffer_resize(heap, &entries, size * sizeof(uint32_t))) return false;
    memset(entries.data, 0xFF, entries.capacity);

    buffer_free(heap, &table->entries);
    table->entries = entries;
    table->mask = (uint32_t)size - 1;
    for (uint32_t slot = 0; slot < slots; slot++) {
        if (cores[slot].id != CAROM_NONE) id_table_add(table, cores, slot);
    }
    return true;
}

void id_table_add(id_table *table, const body_core *cores, uint32_t slot)
{
    uint32_t *entries = table->entries.data;
    uint64_t hash = id_hash(table->seed, cores[slot].id);
    uint32_t at = (uint32_t)hash & table->mask;
    while (entries[at] != ID_TABLE_EMPTY) at = (at + 1) & table->mask;
    entries[at] = id_tag(hash) | slot;
}

static uint32_t home_of(const id_table *table, const body_core *cores, uint32_t entry)
{
    return (uint32_t)id_hash(table->seed, cores[entry % MAX_HANDLES].id) & table->mask;
}

/* Later entries shift back into the hole, so that no tombstones slow the table down. */
void id_table_remove(id_table *table, const body_core *cores, uint32_t slot)
{
    uint32_t *entries = table->entries.data;
    uint32_t mask = table->mask;
    uint32_t hole = home_of(table, cores, slot);
    while (entries[hole] % MAX_HANDLES != slot) hole = (hole + 1) & mask;
    for (uint32_t at = (hole + 1) & mask; entries[at] != ID_TABLE_EMPTY; at = (at + 1) & mask) {
        if (((at - home_of(table, cores, entries[at])) & mask) < ((at - hole) & mask)) continue;
        entries[hole] = entries[at];
        hole = at;
    }
    entries[hole] = ID_TABLE_EMPTY;
}

void id_table_free(heap *heap, id_table *table)
{
    buffer_free(heap, &table->entries);
    table->mask = 0;
}
