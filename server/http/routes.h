/* What is served. */
#ifndef CAROM_SERVER_HTTP_ROUTES_H
#define CAROM_SERVER_HTTP_ROUTES_H

#include "server/http/exchange.h"

/* Waits for no world. */
route route_metrics;

/* The viewer's own, which answer in MessagePack. viewer/api.js has their replies' types. */
route route_worlds, route_extent, route_pick, route_frame;

/* A file of the viewer. viewer.cmake writes the list, which a NULL path ends. */
typedef struct asset {
    const char *path, *type;
    const unsigned char *bytes;
    size_t size;
} asset;

extern const asset viewer_assets[];

#endif
