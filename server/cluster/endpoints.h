/* The members of etcd that --etcd names. */
#ifndef CAROM_SERVER_CLUSTER_ENDPOINTS_H
#define CAROM_SERVER_CLUSTER_ENDPOINTS_H

#include <stdatomic.h>
#include <stddef.h>

#include "server/base/options.h"
#include "server/cluster/resolver.h"

enum { MAX_ENDPOINTS = 16, ENDPOINT_MAX_URL = 400 };

typedef struct endpoint {
    char url[ENDPOINT_MAX_URL];       /* with a scheme, and no slash at the end */
    char authority[ENDPOINT_MAX_URL]; /* HOST:PORT */
    resolver *resolver;               /* NULL if the host is an address */
    atomic_bool version_checked;
} endpoint;

typedef struct endpoint_list {
    endpoint items[MAX_ENDPOINTS];
    size_t count;
} endpoint_list;

/* Fills a zeroed list, and starts to look its names up. Logs why not. Close it either way. */
bool endpoints_open(endpoint_list *list, const options *options);
void endpoints_close(endpoint_list *list);

#endif
