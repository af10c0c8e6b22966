/* How a sorted grid is asked about many probes at once, and how it answers.
 *
 * Its tests are in float, so a shape that is within rounding of touching is left for the caller to
 * judge. Such a shape is doubtful, and its box may even miss the probe's. */
#ifndef CAROM_INDEX_SORTED_SEARCH_H
#define CAROM_INDEX_SORTED_SEARCH_H

#include "base/scratch.h"
#include "index/search.h"

/* Bits above a handle, by which a search can refuse shapes or ask for a closer look at them. */
enum sorted_tag {
    SORTED_SENSOR = MAX_HANDLES,
    SORTED_KIN = MAX_HANDLES << 4,   /* more than layers may keep it from another that has this */
    SORTED_ANY = MAX_HANDLES << 1,   /* on every shape */
    SORTED_LOOSE = MAX_HANDLES << 2, /* it is only a box around the real one */
};

/* A vector can be read from any of their shapes on. Those that are not needed are NULL. */
typedef struct sorted_columns {
    float *x, *y, *radius;
    uint32_t *ids, *handles; /* the handles have their tags */
    uint32_t *layers, *masks;
    float *half_x, *half_y;
    float *cosine, *sine;
} sorted_columns;

/* ---- Regions ---- */

enum { PROBE_BATCH = 128, PROBE_HITS_ENOUGH = 1 << 16 };

typedef struct probe_batch {
    size_t count;          /* up to PROBE_BATCH */
    sorted_columns probes; /* upright boxes, with a radius of zero, or circles */
    bool are_circles;
    uint32_t mask;    /* a shape's layer must meet it */
    uint32_t refused; /* tags */
    uint32_t doubted; /* tags: like a SORTED_LOOSE one, such a shape is never a sure hit */
    work *work;
} probe_batch;

/* Both are in the probes' order. */
typedef struct probe_hits {
    scratch_array ids; /* of the sure hits, with room for LANES more */
    size_t count;
    scratch_array doubtful; /* of handle_pair: a probe's number, and a shape's handle */
    size_t doubtful_count;
} probe_hits;

/* ---- Casts ---- */

enum { CAST_BATCH_SIZE = 128 };

/* Finds the shapes that rays or moving boxes may meet. It may find one twice. */
typedef struct cast_batch {
    /* Gets casts by number, each beside a shape, and may shorten them. False stops the search. */
    bool (*take)(struct cast_batch *batch, const uint32_t *casts, uint32_t *handles, size_t count);
    void *user;
    work *work;
    bool shortens;     /* then the nearest shapes come first */
    bool skips_inside; /* circles that a ray starts in may be left out */
    uint32_t refused;  /* tags */

    size_t count;
    uint32_t masks[CAST_BATCH_SIZE]; /* shapes on other layers may be left out */
    float x[CAST_BATCH_SIZE], y[CAST_BATCH_SIZE];
    float way_x[CAST_BATCH_SIZE], way_y[CAST_BATCH_SIZE]; /* 1 long */
    float half_x[CAST_BATCH_SIZE], half_y[CAST_BATCH_SIZE];
    float length[CAST_BATCH_SIZE]; /* negative once stopped */
    double speed[CAST_BATCH_SIZE];
} cast_batch;

static inline void cast_batch_shorten(cast_batch *batch, size_t i, double max_t)
{
    double length = max_t < 0 ? -1 : max_t * batch->speed[i] * (1 + 0x1p-18);
    batch->length[i] = (float)(length < batch->length[i] ? length : batch->length[i]);
}

/* Adds a cast, as cast_aim describes one. The batch must have been all zero at first. */
static inline void cast_batch_add(cast_batch *batch, dvec origin, dvec dir, dvec half, double max_t,
                                  uint32_t mask)
{
    size_t i = batch->count++;
    double speed = sqrt(dir.x * dir.x + dir.y * dir.y);
    double slowness = speed > 0 ? 1 / speed : 0;
    batch->masks[i] = mask;
    batch->x[i] = (float)origin.x;
    batch->y[i] = (float)origin.y;
    batch->way_x[i] = speed > 0 ? (float)(dir.x * slowness) : 1;
    batch->way_y[i] = (float)(dir.y * slowness);
    batch->half_x[i] = (float)half.x;
    batch->half_y[i] = (float)half.y;
    batch->speed[i] = speed;
    batch->length[i] = speed > 0 ? BOUNDLESS : 0;
    cast_batch_shorten(batch, i, max_t);
}

/* ---- Pairs ---- */

enum { SORTED_BATCH = 504 };

typedef struct collector {
    bool (*take)(void *user, const struct collector *collector); /* false stops the search */
    void *user;
    work *work;
    size_t sure_count, doubtful_count;
    uint32_t ids[SORTED_BATCH + LANES], probe_ids[SORTED_BATCH + LANES]; /* of the sure pairs */
    handle_pair doubtful[SEARCH_BATCH + LANES];
} collector;

static inline void collector_init(collector *collector,
                                  bool (*take)(void *, const struct collector *), void *user,
                                  work *work)
{
    collector->take = take;
    collector->user = user;
    collector->work = work;
    collector->sure_count = collector->doubtful_count = 0;
}

static inline bool collector_flush(collector *collector)
{
    bool going = work_spend(collector->work, collector->sure_count + collector->doubtful_count) &&
                 collector->take(collector->user, collector);
    collector->sure_count = collector->doubtful_count = 0;
    return going;
}

#endif
