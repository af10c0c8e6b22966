#include "server/worlds/history_shedding.h"

/* A guess, from figures that were published, which takes all ticks to be of one size. */
static size_t bytes_beyond(const world_entry *entry, uint32_t keep)
{
    const uint32_t held = entry->ticks_held;
    return held > keep ? (size_t)(entry->history_memory / held * (held - keep)) : 0;
}

/* The most ticks that each world can keep, if `wanted` bytes are to go. */
static uint32_t choose_length(world_entry *const *entries, size_t count, size_t wanted)
{
    uint32_t low = 1;
    uint32_t high = CAROM_MAX_HISTORY;
    while (low < high) {
        const uint32_t middle = high - (high - low) / 2;
        size_t bytes = 0;
        for (size_t i = 0; i < count && bytes < wanted; i++) {
            bytes += bytes_beyond(entries[i], middle);
        }
        if (bytes >= wanted) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

/* False if the world is in use. */
static bool cut(world_entry *entry, const world_entry *held, uint32_t keep, history_shed *shed)
{
    if (entry != held && !world_entry_try_lock(entry, NULL)) {
        shed->promised += bytes_beyond(entry, keep);
        atomic_store(&entry->ticks_to_keep, keep);
        return false;
    }
    shed->freed += world_entry_trim_history(entry, keep);
    if (entry != held) world_entry_unlock(entry);
    return true;
}

history_shed history_shed_oldest(registry *registry, world_entry *held, size_t wanted,
                                 bool count_promises)
{
    history_shed shed = {0};
    world_list list;
    if (held) world_entry_publish(held);
    if (!registry_list_with_history(registry, &list)) return shed;

    /* Those that are in use go to the end of the list, and take no part in later rounds. */
    size_t count = list.count;
    uint32_t keep = CAROM_MAX_HISTORY;
    for (size_t gained = 0; keep > 1 && gained < wanted;) {
        const uint32_t chosen = choose_length(list.items, count, wanted - gained);
        keep = chosen < keep ? chosen : keep - 1;
        for (size_t i = count; i-- > 0;) {
            world_entry *entry = list.items[i];
            if (entry->ticks_held <= keep || cut(entry, held, keep, &shed)) continue;
            list.items[i] = list.items[--count];
            list.items[count] = entry;
        }
        gained = shed.freed + (count_promises ? shed.promised : 0);
    }
    registry_list_free(registry, &list);
    return shed;
}
