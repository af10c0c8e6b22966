/* The allowance that bounds what a request may cost. It is counted, never timed, so the same
 * request runs out at the same point on every machine. */
#ifndef CAROM_BASE_WORK_H
#define CAROM_BASE_WORK_H

#include <stdbool.h>
#include <stdint.h>

/* A unit is a few nanoseconds: a block of boxes, a candidate, an edge or a triangle. */
typedef struct work {
    int64_t left;
} work;

static inline bool work_is_spent(const work *work)
{
    return work->left < 0;
}

/* Returns false once the allowance is gone. A loop then stops with any answer: whoever set the
 * allowance checks it and throws that answer away. */
static inline bool work_spend(work *work, uint64_t units)
{
    work->left -= (int64_t)units;
    return !work_is_spent(work);
}

#endif
