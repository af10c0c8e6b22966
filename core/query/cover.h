/* What stands between one eye and its targets.
 *
 * Most targets are hidden, and what hides one point tends to hide the next. So whatever has blocked
 * a way is remembered and tried first: a triangle as the shadow that it casts, which can hide a
 * whole target at once, and any other body as its placed shape. Those only ever agree with a point
 * sweep, which has the last word. */
#ifndef CAROM_QUERY_COVER_H
#define CAROM_QUERY_COVER_H

#include "query/ray_search.h"
#include "query/silhouette.h"

enum { COVER_SHADOWS = 8 };

/* A body, and the root of its tree. */
typedef struct family {
    uint32_t slot, root;
} family;

family family_of(const carom_view *view, uint32_t slot, work *work);

/* The points p, measured from the eye, with dot(normals[i], p) > least[i] for every i. The first
 * plane is the triangle's, and the others go through the eye and an edge. */
typedef struct shadow {
    dvec normals[4]; /* unit */
    double least[4];
    uint32_t slot;
} shadow;

typedef struct cover {
    ray_search rays; /* its selector takes the bodies that may hide */
    dvec eye;
    family viewer; /* NO_SLOT for what the view does not have */
    family target; /* the caller sets it */

    shadow shadows[COVER_SHADOWS];
    uint32_t shadow_count, next_shadow;
    uint32_t body_slot; /* or NO_SLOT */
    placed_shape body;
    bool was_free; /* the last way that was tried in full */
} cover;

carom_status cover_open(scratch *scratch, cover *cover, const carom_view *view,
                        const carom_filter *filter, uint32_t layers);

void cover_set_eye(cover *cover, carom_vec3 eye, family viewer);

/* These two go by the known shadows alone, so false means only that they do not tell. A way is
 * measured from the eye. */
bool cover_shades_target(const cover *cover, const sight_target *target);
bool cover_shades_point(const cover *cover, dvec way);

bool cover_blocks(cover *cover, dvec way);

#endif
