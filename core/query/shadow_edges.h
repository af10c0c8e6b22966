/* Whether some triangles of one body hide all of a view window, found without clipping.
 *
 * Each triangle's edges are taken counter-clockwise as the eye sees them, so two triangles that lie
 * side by side cancel the edge between them. The number of triangles over a point changes only at
 * an edge that is left. If none of those crosses the window, and one point of it is hidden, all of
 * it is. So a triangle that is overlooked, or a joint that is not exact, can only make it say no.
 */
#ifndef CAROM_QUERY_SHADOW_EDGES_H
#define CAROM_QUERY_SHADOW_EDGES_H

#include "index/float4.h"
#include "query/view_window.h"

enum { MAX_SHADOW_EDGES = 24 };

typedef struct shadow_edge {
    carom_vec3 from, to; /* in the body's own space */
} shadow_edge;

/* In the window's space the eye is at 0, and the window reaches from (-1, -1, 1) to (1, 1, 1). */
typedef struct shadow_edges {
    float4 eye[3];       /* in the body's space; each value is in every lane */
    float4 rows[3][3];   /* from there to the window's */
    float4 clearance[3]; /* a few eps, along each of the window's axes */
    uint32_t count;
    shadow_edge open[MAX_SHADOW_EDGES]; /* those that cross the window and are not cancelled */
} shadow_edges;

void shadow_edges_start(shadow_edges *edges, const view_window *window, const placed_shape *body,
                        dvec eye);

/* The corners are in the body's own space. False if the triangle is left out: it is not clearly
 * between the eye and the window, or there is no room for its edges. With `any_depth` it may also
 * be behind the window, so only the directions are covered, and the caller must see to the depth.
 */
bool shadow_edges_add(shadow_edges *edges, const carom_vec3 corners[3], bool any_depth);

#endif
