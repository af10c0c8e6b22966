/* Sorting 64-bit keys: pairs of ids, or an ordering in the high half and a payload in the low. */
#ifndef CAROM_BASE_SORT_H
#define CAROM_BASE_SORT_H

#include "base/context.h"

/* Ascending. These fail only for want of scratch memory, and then leave the input as it was. */
carom_status sort_keys(carom_context *context, uint64_t *keys, size_t count);
carom_status sort_ids(carom_context *context, uint32_t *ids, size_t count);

#endif
