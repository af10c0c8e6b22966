/* What one kind of tile puts into the level, wherever it is placed. */
#ifndef CAROM_CLI_STAMP_H
#define CAROM_CLI_STAMP_H

#include "canvas.h"

typedef struct stamp_part {
    sketch sketch; /* its points are borrowed */
    verdict verdict;
} stamp_part;

/* Start from all zero, and free `parts`. */
typedef struct stamp {
    bytes parts;       /* those that are taken */
    const char *class; /* may be NULL */
    bool left_out;     /* some of it is, and deserves a word */
} stamp;

static inline size_t stamp_part_count(const stamp *stamp)
{
    return stamp->parts.size / sizeof(stamp_part);
}

static inline const stamp_part *stamp_part_at(const stamp *stamp, size_t index)
{
    return (const stamp_part *)(void *)stamp->parts.data + index;
}

#endif
