/* A place on a probe's path where bodies meet. What is surface there is found by trial: the path is
 * nudged a little to each side, clear of the seam, and swept again at the parts that meet. */
#ifndef CAROM_QUERY_SEAM_SITE_H
#define CAROM_QUERY_SEAM_SITE_H

#include "query/seam.h"
#include "shape/parts.h"

enum { SEAM_MAX_PARTS = 24, SEAM_MAX_SIDES = 16 };

/* In eps. A path that grazes one of two flush bodies is within 2 of the other. */
#define SEAM_GRAZE 2.25
#define SEAM_REACH 2.5
#define SEAM_SLACK 4.0
#define SEAM_NUDGE 16.0

/* Normals with a dot product above this are of one face. */
#define SAME_FACE 0.999

typedef struct seam_part {
    carom_id id;
    uint32_t slot, number, index;
    bool bounds_interior;    /* an edge, in 2D, of a shape that has an interior */
    dvec body_way, part_way; /* their `one_way`s */
    placed_shape placed;
} seam_part;

typedef struct seam_site {
    const obstacles *obstacles;
    const placed_shape *probe;
    dvec heading;    /* unit */
    dvec across;     /* unit, and square to that: toward side 0 */
    double distance; /* along the path */
    double eps;      /* the caller's, raised to that of the largest body here */
    double reach;    /* in eps: how near a part must be to be of the site */
    size_t count;
    seam_part parts[SEAM_MAX_PARTS]; /* by id and then index; of more, the first */
} seam_site;

/* A unit vector square to the unit vector `heading`. */
dvec seam_across(dvec heading, int dims);

/* Finds the parts that the probe touches at the site. The caller has set all that precedes `count`.
 * False unless they are of two bodies or more. */
bool seam_site_gather(seam_site *site);

static inline int seam_site_sides(const seam_site *site)
{
    return site->probe->dims == 2 ? 2 : SEAM_MAX_SIDES;
}

/* The sides are evenly spaced round the path. */
dvec seam_site_nudge(const seam_site *site, int side);

bool seam_part_blocks(const seam_part *part, dvec normal);

/* Whether the body that the part is of holds the point. */
bool seam_part_body_holds(const seam_site *site, const seam_part *part, dvec point);

typedef struct seam_surface {
    const seam_part *part;
    dvec normal, point;
    double depth; /* how far behind its plane the probe is at the site */
} seam_surface;

/* What the probe hits first on the path nudged to `side`. False if nothing, or if it starts inside.
 */
bool seam_site_survey(const seam_site *site, int side, seam_surface *surface);

#endif
