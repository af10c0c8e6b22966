/* What stands between one eye and its targets.
 *
 * A ray settles most ways. If it misses everything and passes no seam, the way is free. If it hits,
 * what it hit often hides the whole target, and the next few as well:
 *
 * - a box, or a block of tiles, is remembered for the eye as an occluder;
 * - any convex shape hides the target if it hides the corners of the target's window;
 * - the triangles around a hit hide it if their shadow has no edge in the window, and otherwise
 *   are cut out of the window, so that only the points in what is left need rays.
 *
 * All of these only ever agree with sight_is_blocked, which has the last word. */
#ifndef CAROM_QUERY_COVER_H
#define CAROM_QUERY_COVER_H

#include "query/occluder.h"
#include "query/ray_search.h"
#include "query/view_window.h"

/* A body, and the root of its tree. */
typedef struct family {
    uint32_t slot, root;
} family;

family family_of(const carom_view *view, uint32_t slot, work *work);

/* A way is clearly past it if its dot product with `normal` is above `beyond`. */
typedef struct flat_wall {
    dvec normal; /* unit, away from the eye */
    double height, beyond;
} flat_wall;

enum { COVER_OCCLUDERS = 8 };

typedef struct cover {
    ray_search rays; /* its selector takes the bodies that may hide */

    /* The last mesh or height field that was hit. It is tried first, with no search. */
    uint32_t level_slot;
    placed_shape level;

    /* Of the present eye. */
    dvec eye;
    family viewer;           /* NO_SLOT for what the view does not have */
    uint32_t occluder_count; /* may be more than are kept */
    occluder occluders[COVER_OCCLUDERS];

    /* Of the present target. */
    family target;
    const sight_target *outline;
    bool is_first_way;
    bool rays_mislead; /* the last ray hit something that did not block its way */
    bool has_blocker;
    placed_shape blocker; /* the last convex shape in the way, unless it became an occluder */
    bool has_window;
    view_window window;
    uint32_t cuts_left;
    bool has_wall;
    flat_wall wall; /* every way to the target that goes past its plane goes through it */
} cover;

carom_status cover_open(scratch *scratch, cover *cover, const carom_view *view,
                        const carom_filter *filter, uint32_t layers);

/* Before about this many ways are asked about. */
static inline void cover_expect(cover *cover, size_t ways)
{
    ray_search_expect(&cover->rays, ways);
}

void cover_set_eye(cover *cover, carom_vec3 eye, family viewer);

/* `outline` must outlast the calls below. */
void cover_set_target(cover *cover, family target, const sight_target *outline);

/* The target's, which is opened when it is first needed. */
static inline view_window *cover_window(cover *cover)
{
    if (!cover->has_window) view_window_open(&cover->window, cover->outline);
    cover->has_window = true;
    return &cover->window;
}

/* These two go by what has been found so far, so false means only that it does not tell. A way is
 * measured from the eye, and ends at or behind the front of the target. */
static inline bool cover_hides_target(const cover *cover)
{
    return cover->has_window && cover->window.pane_count == 0;
}

static inline bool cover_hides_point(const cover *cover, dvec way)
{
    return cover->has_window && cover->window.is_cut && view_window_hides(&cover->window, way);
}

bool cover_blocks(cover *cover, dvec way);

#endif
