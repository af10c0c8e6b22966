/* How an index is asked, and how it answers: in batches, so that it needs no memory of its own, may
 * be asked again from inside an answer, and costs one call for many boxes. */
#ifndef CAROM_INDEX_SEARCH_H
#define CAROM_INDEX_SEARCH_H

#include "base/work.h"
#include "geom/dvec.h"
#include "index/blocks.h"

enum { SEARCH_BATCH = 248 };

/* Set on a handle whose box lies within the region on all axes but one. A connected shape that
 * fills out such a box touches the region, and needs no closer look. */
#define FOUND_SURELY (1u << 31)

/* Finds the boxes that meet `region`, each once. */
typedef struct finder {
    bounds region;
    bool (*take)(void *user, uint32_t *handles, size_t count); /* false stops the search */
    void *user;
    work *work;
    size_t count;
    uint32_t handles[SEARCH_BATCH + LANES];
} finder;

static inline void finder_init(finder *finder, bool (*take)(void *, uint32_t *, size_t), void *user,
                               work *work)
{
    finder->take = take;
    finder->user = user;
    finder->work = work;
    finder->count = 0;
}

/* Hands over what has been found so far. */
static inline bool finder_flush(finder *finder)
{
    size_t count = finder->count;
    finder->count = 0;
    if (!work_spend(finder->work, count)) return false;
    return count == 0 || finder->take(finder->user, finder->handles, count);
}

/* Takes boxes that a cast may meet. Returns the latest t still of interest, or a negative to stop.
 */
typedef double (*cast_visitor)(void *user, uint32_t *handles, size_t count);

/* Finds the boxes that a ray or a moving box may meet, roughly nearest first. It errs toward
 * finding, and may find one twice. */
typedef struct cast {
    cast_visitor take;
    void *user;
    work *work;

    /* The path, with `way` scaled so that its longest axis, `major`, is 1 long. */
    double origin[3], way[3], half[3];
    double speed; /* what `way` was divided by */
    int major;
    float length; /* how far along `way` boxes still matter; negative once stopped */

    /* The slab test: a box is entered at (its row - near) * near_rate, and left likewise. */
    int near_row[3];
    float near[3], far[3], near_rate[3], far_rate[3];
} cast;

/* The box with the half size `half` moves from `origin` along `dir`, for t in 0..max_t. */
void cast_aim(cast *cast, dvec origin, dvec dir, dvec half, double max_t);

/* `box`, first shifted by `offset`, moves by `delta` for t in 0..1. */
void cast_aim_box(cast *cast, carom_aabb3 box, dvec offset, dvec delta);

static inline void cast_shorten(cast *cast, double max_t)
{
    double length = max_t * cast->speed * (1 + 0x1p-18);
    if (length < cast->length) cast->length = max_t < 0 ? -1 : (float)length;
}

typedef struct handle_pair {
    uint32_t a, b;
} handle_pair;

/* Finds the pairs of boxes that meet, each once. */
typedef struct pairer {
    bool (*take)(void *user, const handle_pair *pairs, size_t count); /* false stops the search */

    /* NULL, or drops from `handles` any that are of no interest to all of `members`, and returns
     * how many are left. It only saves time: the index need not ask. */
    size_t (*screen)(void *user, const uint32_t *members, size_t member_count, uint32_t *handles,
                     size_t count);

    void *user;
    work *work;
    size_t count;
    handle_pair pairs[SEARCH_BATCH + LANES * LANES];
} pairer;

static inline void pairer_init(pairer *pairer, bool (*take)(void *, const handle_pair *, size_t),
                               void *user, work *work)
{
    pairer->take = take;
    pairer->screen = NULL;
    pairer->user = user;
    pairer->work = work;
    pairer->count = 0;
}

static inline bool pairer_flush(pairer *pairer)
{
    size_t count = pairer->count;
    pairer->count = 0;
    if (!work_spend(pairer->work, count)) return false;
    return count == 0 || pairer->take(pairer->user, pairer->pairs, count);
}

#endif
