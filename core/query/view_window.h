/* What is not yet known to be hidden of a convex target. It starts as a rectangle that faces the
 * eye just in front of the target and covers all of it; in 2D that has no height. The shadow of
 * each triangle that is found in the way is cut out, so a wall of any number of triangles can hide
 * a target with no ray to each point.
 */
#ifndef CAROM_QUERY_VIEW_WINDOW_H
#define CAROM_QUERY_VIEW_WINDOW_H

#include "geom/dvec2.h"
#include "query/silhouette.h"

enum { WINDOW_PANES = 12, PANE_CORNERS = 10 };

/* Convex and counter-clockwise. */
typedef struct pane {
    uint32_t count;
    dvec2 corners[PANE_CORNERS];
} pane;

/* The point (u, v) is at centre + right * u + up * v, measured from the eye. */
typedef struct view_window {
    dvec centre, right, up;
    dbox2 frame;
    double eps; /* of the eye and the target */
    bool is_cut;
    uint32_t pane_count;
    pane panes[WINDOW_PANES];
} view_window;

void view_window_open(view_window *window, const sight_target *target);

static inline dvec view_window_point(const view_window *window, dvec2 at)
{
    return dvec_along(dvec_along(window->centre, window->right, at.x), window->up, at.y);
}

/* The ways to the corners of the frame. Returns how many there are. */
int view_window_corners(const view_window *window, dvec corners[4]);

/* The corners are measured from the eye, and `eps` is their body's. It may leave more than it must.
 */
void view_window_cut(view_window *window, const dvec corners[3], double eps);

/* Whether the way to a point of the target goes through what has been cut out. */
bool view_window_hides(const view_window *window, dvec way);

#endif
