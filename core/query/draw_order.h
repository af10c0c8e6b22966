/* The bodies near a region of a 2D world, from the topmost down. It never walks the tree: the index
 * finds the few that are near, and a heap hands them out in the order that a walk would come to
 * them. */
#ifndef CAROM_QUERY_DRAW_ORDER_H
#define CAROM_QUERY_DRAW_ORDER_H

#include "query/ink.h"
#include "query/selector.h"

typedef struct draw_entry {
    uint32_t slot;
    uint32_t depth; /* how many ancestors it has */
} draw_entry;

typedef struct draw_walk {
    /* The caller sets these. */
    carom_context *context;
    const carom_world *world;
    dvec2 centre, half; /* the region */
    uint32_t root;      /* a slot, or NO_SLOT for the whole world */
    bool deep;

    selector selector;
    scratch_array array;
    draw_entry *entries; /* its contents; NULL if it could not grow */
    size_t count;
} draw_walk;

/* Sets `root` to the slot of the id, which may be CAROM_NONE. */
carom_status draw_walk_find_root(carom_context *context, const carom_world *world, carom_id id,
                                 uint32_t *root);

/* Finds the bodies that are shown and pass the filter, and whose shape and stroke have a box that
 * meets the region. The walk lasts as long as `scratch`. */
carom_status draw_walk_open(scratch *scratch, draw_walk *walk, const carom_filter *filter);

/* False at the end, or when the work is spent. */
bool draw_walk_next(draw_walk *walk, pick_target *target);

#endif
