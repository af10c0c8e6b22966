/* What stands between one eye and its targets.
 *
 * Most targets are hidden, and what hides one point tends to hide the next. So the body that last
 * blocked a way is tried first, with no search, and the triangles around a hit are cut out of the
 * target's window. Both only ever agree with sight_is_blocked, which has the last word. */
#ifndef CAROM_QUERY_COVER_H
#define CAROM_QUERY_COVER_H

#include "query/ray_search.h"
#include "query/view_window.h"

/* A body, and the root of its tree. */
typedef struct family {
    uint32_t slot, root;
} family;

family family_of(const carom_view *view, uint32_t slot, work *work);

typedef struct cover {
    ray_search rays; /* its selector takes the bodies that may hide */
    dvec eye;
    family viewer; /* NO_SLOT for what the view does not have */
    family target;
    const sight_target *outline;

    uint32_t body_slot; /* of the last blocker, or NO_SLOT */
    placed_shape body;
    bool was_free; /* the last way that was tried in full */
    bool has_window;
    view_window window;
} cover;

carom_status cover_open(scratch *scratch, cover *cover, const carom_view *view,
                        const carom_filter *filter, uint32_t layers);

void cover_set_eye(cover *cover, carom_vec3 eye, family viewer);

/* `outline` must outlast the calls below. */
void cover_set_target(cover *cover, family target, const sight_target *outline);

/* These two go by what has been found so far, so false means only that it does not tell. A way is
 * measured from the eye, and ends at or behind the front of the target. */
static inline bool cover_hides_target(const cover *cover)
{
    return cover->has_window && cover->window.pane_count == 0;
}

static inline bool cover_hides_point(const cover *cover, dvec way)
{
    return cover->has_window && view_window_hides(&cover->window, way);
}

bool cover_blocks(cover *cover, dvec way);

#endif
