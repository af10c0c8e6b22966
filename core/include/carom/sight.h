/* Who sees whom: what to tell a player of, what a guard notices, whom a blast reaches. */
#ifndef CAROM_SIGHT_H
#define CAROM_SIGHT_H

#include <carom/query.h>

CAROM_BEGIN_DECLS

enum { CAROM_MIN_SIGHT_SAMPLES = 8, CAROM_MAX_SIGHT_SAMPLES = 256 };

/* Start from carom_sight_default. */
typedef struct carom_sight {
    const carom_id *eyes; /* each is where that body is now, in any view, plus `offset` */
    size_t eye_count;
    carom_vec3 offset;
    uint32_t sight; /* layers whose bodies hide what is behind them; sensors hide nothing */
    float range;    /* to a target's nearest point, inclusive; INFINITY for none */

    const float *dirs; /* NULL, or a column with the way that each eye looks */
    float fov;         /* with `dirs`: the whole angle of the cone, in radians */

    float margin;     /* targets count as this much larger */
    uint32_t samples; /* the points tried on a target, besides its nearest */
    bool exposure;    /* try them all, and report the share that is seen */
} carom_sight;

/* Endless sight in all directions, with 16 samples. */
CAROM_API carom_sight carom_sight_default(const carom_id *eyes, size_t eye_count, uint32_t sight);

typedef struct carom_sightings {
    carom_id_lists seen;   /* for each eye in turn, ascending */
    const float *exposure; /* one for each id; NULL unless it was asked for */
} carom_sightings;

/* The targets are the bodies that pass the filter, but for planes, meshes, height fields, tiles and
 * the eye's own tree. Bodies in the tree of the eye or of the target hide nothing, unless they are
 * static. A target that is wholly hidden is never seen, and one that shows a tenth of its breadth
 * past a straight edge always is; with under 16 samples, a fifth. */
CAROM_API carom_status carom_view_visible(carom_context *context, const carom_view *view,
                                          const carom_sight *sight, const carom_filter *filter,
                                          carom_sightings *result);

CAROM_END_DECLS

#endif
