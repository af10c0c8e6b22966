/* The rays that report more than one hit. */
#ifndef CAROM_QUERY_RAY_LISTS_H
#define CAROM_QUERY_RAY_LISTS_H

#include "query/ray_search.h"

/* The hits of an aimed search, by t and then id, in `results`: with `surfaces` every one crossed,
 * and otherwise the first on each body. Only the first `limit` are kept. */
carom_status ray_list_hits(scratch *results, ray_search *search, bool surfaces, size_t limit,
                           carom_ray_hits *result);

#endif
