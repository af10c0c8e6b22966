/* For ear clipping: a k-d tree of the corners that can spoil an ear. */
#ifndef CAROM_GEOM_POLYGON_BLOCKERS_H
#define CAROM_GEOM_POLYGON_BLOCKERS_H

#include "geom/polygon.h"

/* The ring runs counter-clockwise, whichever way the points do. */
typedef struct corner {
    uint32_t before, after;
    uint32_t next_waiting;
    bool waiting, removed, convex;
} corner;

typedef struct extent {
    carom_vec2 min, max;
} extent;

/* A turned box: origin + along * way + across * (way turned left), over two ranges. It hugs a
 * slanted row of corners, whose extent a long, thin ear beside them would cut at every level. */
typedef struct strip {
    carom_vec2 origin;
    double way[2], along[2], across[2];
} strip;

/* A corner that was not convex at the start, as the root of a subtree of them. */
typedef struct blocker {
    uint32_t corner;
    extent extent; /* of the subtree */
    strip strip;   /* likewise */
    bool gone;     /* all of it is known to be removed */
} blocker;

/* A subtree is a run of the items, with its root in the middle. */
typedef struct blockers {
    const carom_vec2 *points;
    const corner *corners;
    blocker *items;
    size_t count;
} blockers;

/* The items need only their `corner`. */
void blockers_build(blockers *tree);

/* Whether one that is still in the ring and not convex is in or on the counter-clockwise triangle,
 * other than at its corners. */
bool blockers_in_ear(blockers *tree, carom_vec2 a, carom_vec2 b, carom_vec2 c);

#endif
