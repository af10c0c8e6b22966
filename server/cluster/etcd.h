/* Requests to etcd's v3 JSON gateway. Any thread may make them, and each blocks. */
#ifndef CAROM_SERVER_CLUSTER_ETCD_H
#define CAROM_SERVER_CLUSTER_ETCD_H

#include <jansson.h>
#include <stdatomic.h>

#include "server/base/options.h"

typedef struct etcd etcd;

typedef struct etcd_failure {
    bool refused; /* by the settings of either side, so trying again will not help */
    bool away;    /* it gave no answer, or has no leader */
    char reason[240];
} etcd_failure;

typedef struct etcd_request {
    const char *path; /* after /v3/ */
    json_t *body;     /* the call takes this; NULL stands for a failed allocation */
    bool once;        /* it must not reach etcd twice */
    long timeout_ms;  /* for each endpoint */
} etcd_request;

/* Checks the --etcd flags, and connects to nothing yet. Logs why not, and returns NULL. Once
 * `stopping` is set, no call waits out a second endpoint: the worlds have yet to be stored. */
etcd *etcd_open(const options *options, const atomic_bool *stopping);
void etcd_close(etcd *etcd);

/* Tries the endpoints in turn, from the last that worked, and logs in where need be. Returns the
 * reply, or NULL: a write may then have happened, and may still happen at any later time. */
json_t *etcd_call(etcd *etcd, etcd_request request, etcd_failure *failure);

/* For a request that can as well be made later. It asks one endpoint once, and its failure does
 * not count against etcd. After a timeout it fails at once, until etcd_call has had a reply. */
json_t *etcd_try(etcd *etcd, etcd_request request, etcd_failure *failure);

/* False from a request that found it away until one that does not. */
bool etcd_is_reachable(const etcd *etcd);

/* The gateway spells 64-bit integers as strings, and leaves out those that are 0. */
int64_t etcd_integer(const json_t *object, const char *key);
json_t *etcd_integer_of(int64_t value);

#endif
