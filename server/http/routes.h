/* What is served. */
#ifndef CAROM_SERVER_HTTP_ROUTES_H
#define CAROM_SERVER_HTTP_ROUTES_H

#include "server/http/exchange.h"

/* Waits for no world. */
route route_metrics;

/* The viewer's own, which pack a value for viewer_make_reply. viewer/api.js has their types. */
route route_worlds, route_extent, route_frame, route_shapes, route_blocks, route_calls;
route route_pause, route_resume;

/* A file of the viewer. viewer.cmake writes the lists, which a NULL path ends. */
typedef struct asset {
    const char *path, *type;
    const unsigned char *bytes;
    size_t size;
} asset;

extern const asset viewer_assets[], three_assets[];

#endif
