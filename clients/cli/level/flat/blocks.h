/* Merging upright boxes into few that cover the same ground. */
#ifndef CAROM_CLI_BLOCKS_H
#define CAROM_CLI_BLOCKS_H

#include "drawing.h"

/* Index 0 is x, and 1 is y. */
typedef struct block {
    double min[2], max[2];
} block;

typedef struct blocks {
    bytes list;
    bool may_join[2]; /* along each axis */
} blocks;

/* Returns false unless the sketch comes out as an upright box that is more than a point. */
bool sketch_as_block(const sketch *sketch, frame frame, block *block);

bool blocks_add(blocks *blocks, block added);

/* The result is in the list, which takes no more after this. */
const block *blocks_merge(blocks *blocks, size_t *count);

#endif
