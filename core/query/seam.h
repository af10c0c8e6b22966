/* Flush bodies, which are those within eps of each other, act as one surface. The narrow phase sees
 * one body at a time, so it may report a face that the next body buries, and it lets a probe with
 * no thickness graze both. These calls put that right, and are made only where a seam may be. */
#ifndef CAROM_QUERY_SEAM_H
#define CAROM_QUERY_SEAM_H

#include "query/obstacles.h"

/* ---- Whether to look ---- */

enum { SEAM_CANDIDATES = 16 };

/* The boxes of the bodies that one cast has tested. */
typedef struct seam_candidates {
    uint32_t count; /* may be more than are kept */
    uint32_t slots[SEAM_CANDIDATES];
    carom_aabb3 boxes[SEAM_CANDIDATES];
} seam_candidates;

static inline void seam_candidates_add(seam_candidates *list, uint32_t slot, const carom_aabb3 *box)
{
    uint32_t at = list->count++ % SEAM_CANDIDATES;
    list->slots[at] = slot;
    list->boxes[at] = *box;
}

static inline const carom_aabb3 *seam_candidates_last(const seam_candidates *list)
{
    return &list->boxes[(list->count - 1) % SEAM_CANDIDATES];
}

/* Whether a body other than the one in `slot` may be within a few eps of `box`. */
bool seam_candidates_near(const seam_candidates *list, uint32_t slot, carom_aabb3 box);

/* ---- Buried faces ---- */

/* For a probe that hits, at `*t` along `delta`, a face of the body in `slot` with the normal
 * `*normal`. If that face is buried in a seam, gives the common surface's normal and time instead.
 * True if either changed. With `keeps_time`, a time that is right to within a few eps stays as it
 * is. */
bool seam_mend_hit(const obstacles *obstacles, uint32_t slot, const placed_shape *probe, dvec delta,
                   bool keeps_time, double *t, dvec *normal);

/* When the front of a probe comes level with `point`; 0 for one that is concave. */
double seam_time_to_reach(const placed_shape *probe, dvec delta, dvec point);

/* ---- Pinches: where a probe with no thickness would have bodies on opposite sides ---- */

typedef struct pinch {
    narrow_impact impact;
    uint32_t slot;         /* of the body that the impact is on */
    double instant;        /* the time that the probe takes to go eps */
    const uint32_t *slots; /* of all that pinch it, perhaps repeated */
    size_t count;
} pinch;

typedef struct pinch_search {
    const obstacles *obstacles;
    const placed_shape *probe;
    dvec delta;
    double max_t; /* a visit may lower it, and stops the search with a negative */
    void (*visit)(struct pinch_search *search, const pinch *pinch);
    void *user;
} pinch_search;

/* False if the probe is too thick to slip into a seam among coordinates this large. */
bool seam_may_admit(const placed_shape *probe, dvec delta, double magnitude);

/* Visits, in any order, the pinches that begin where the probe comes to `obstacle`. */
void seam_find_pinches(pinch_search *search, const placed_shape *obstacle);

/* The largest coordinate that a shape brings to eps. A plane's box brings none. */
static inline double seam_magnitude(const placed_shape *placed)
{
    return placed_shape_is(placed, SHAPE_BOUNDED) ? placed_shape_magnitude(placed) : 0;
}

#endif
