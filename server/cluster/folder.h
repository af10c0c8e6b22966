/* What the cluster keeps in --data-dir beside the worlds. */
#ifndef CAROM_SERVER_CLUSTER_FOLDER_H
#define CAROM_SERVER_CLUSTER_FOLDER_H

#include "server/cluster/state.h"

/* The folder's id, made on first use, or a new one if there is no folder. Logs why not. */
bool folder_read_id(const char *path, node_id *id);

/* Saves a locked world as a dump that no server loads by itself. Logs where, or why not. */
bool folder_set_aside(const local_node *local, const world_entry *entry);

#endif
