/* Sorting 64-bit keys: pairs of ids, or an ordering in the high half and a payload in the low. */
#ifndef CAROM_BASE_SORT_H
#define CAROM_BASE_SORT_H

#include "base/context.h"

/* Ascending. These fail only for want of scratch memory, and then leave the input as it was. */
carom_status sort_keys(carom_context *context, uint64_t *keys, size_t count);
carom_status sort_ids(carom_context *context, uint32_t *ids, size_t count);

/* Where `key` is, or would go, among sorted keys. */
static inline size_t keys_lower_bound(const uint64_t *keys, size_t count, uint64_t key)
{
    size_t low = 0;
    while (count) {
        size_t half = count / 2;
        bool below = keys[low + half] < key;
        low += below ? half + 1 : 0;
        count = below ? count - half - 1 : half;
    }
    return low;
}

#endif
