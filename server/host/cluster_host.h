/* The cluster, as the methods see it. */
#ifndef CAROM_SERVER_HOST_CLUSTER_HOST_H
#define CAROM_SERVER_HOST_CLUSTER_HOST_H

#include "proto/methods/host.h"

extern const host_cluster cluster_host;

#endif
