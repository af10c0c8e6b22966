/* The addresses of one host name. Look-ups run on a thread of their own, since nothing can cut
 * getaddrinfo short, and the last answer stands until another comes. Any thread may ask. */
#ifndef CAROM_SERVER_CLUSTER_RESOLVER_H
#define CAROM_SERVER_CLUSTER_RESOLVER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { RESOLVER_MAX_TEXT = 400 };

typedef struct resolver resolver;

typedef struct resolution {
    char addresses[RESOLVER_MAX_TEXT]; /* with commas between, and IPv6 in brackets; or empty */
    const char *failure;               /* why it is empty; a constant */
} resolution;

/* Starts the first look-up. NULL if memory is short. */
resolver *resolver_open(const char *host);

/* Does not wait for a look-up that is running. */
void resolver_close(resolver *resolver);

/* The addresses last found. Only while there have been none does it wait, until the look-up has
 * run for `patience` nanoseconds. */
resolution resolver_get(resolver *resolver, uint64_t patience);

/* For when the addresses did not answer: looks again, and waits for that if it is quick. */
resolution resolver_refresh(resolver *resolver);

/* One look-up, for a host that is not asked for again. It waits until `stopping` is set. */
resolution resolve_once(const char *host, const atomic_bool *stopping);

#endif
