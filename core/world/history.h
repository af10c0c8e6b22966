/* What it takes to undo the last ticks.
 *
 * Frame n lists the bodies that changed between ticks n - 1 and n, as they were before. So a body
 * was at tick n what its first record in a later frame says, or else what it is now. A move costs
 * one short record, any other change a copy of the body, and a body that is left alone costs
 * nothing. */
#ifndef CAROM_WORLD_HISTORY_H
#define CAROM_WORLD_HISTORY_H

#include <carom/tick.h>

#include "index/blocks.h"
#include "shape/shape_set.h"
#include "world/body.h"

/* The local pose that a slot had before its first change in a frame. */
typedef struct pose_record {
    uint32_t slot;  /* and RECORD_ bits */
    float values[]; /* the position and then the rotation, as in columns */
} pose_record;

enum {
    RECORD_SLOT = MAX_HANDLES - 1,
    RECORD_EMPTY = 1 << 26,  /* the slot held no body */
    RECORD_WOKEN = 1 << 27,  /* the frame before has no record of this slot */
    RECORD_JUMPED = 1 << 28, /* the body did not glide from here to the next tick */
};

/* The other keys that a slot's body had before it was first updated or removed in a frame. */
typedef struct body_copy {
    uint32_t slot;
    body_core core;
    body_form form;
    body_extra extra; /* holds references to the shape and the data */
} body_copy;

typedef struct history_frame {
    buffer poses;
    uint32_t pose_count;
    uint32_t woken_begin, woken_end; /* no woken record is outside these */
    uint32_t copy_count;
    buffer copies;
    buffer events;     /* the arrays of `report` */
    carom_tick report; /* what closed it */
} history_frame;

typedef struct history {
    shape_set *shapes;     /* its world's */
    uint32_t length;       /* ticks kept */
    history_frame *frames; /* a ring of length + 1, so that the open frame has a place too */
    history_frame *open;   /* where changes go; NULL until there is a tick to rewind to */
    uint64_t first;        /* no older tick is held; 0 until one has closed */
} history;

SPECIALISED size_t record_size(int dims)
{
    return sizeof(pose_record) + ((size_t)dims + rotation_width(dims)) * sizeof(float);
}

SPECIALISED pose_record *frame_record(const history_frame *frame, uint32_t number, int dims)
{
    return (pose_record *)((char *)frame->poses.data + number * record_size(dims));
}

static inline history_frame *history_frame_of(const history *history, uint64_t tick)
{
    return &history->frames[tick % (history->length + 1)];
}

bool history_init(heap *heap, history *history, uint32_t length);

/* Forgets every tick. */
void history_clear(heap *heap, history *history);
void history_free(heap *heap, history *history);

/* The oldest tick held when `tick` is the last one closed, or 0 if none is. */
uint64_t history_oldest(const history *history, uint64_t tick);

/* Frees the frames of all but the newest `keep` ticks, or 1. Returns the oldest that is left. */
uint64_t history_trim(heap *heap, history *history, uint64_t tick, uint32_t keep);

/* Makes room in the open frame for this many records and copies in all. */
bool history_reserve(heap *heap, history *history, size_t poses, size_t copies, int dims);
void history_save_copy(history *history, uint32_t slot, const body *body);

/* The bytes in its arrays. */
size_t report_size(const carom_tick *report);

/* Makes room to keep `report`, and then keeps it and opens the next frame. */
bool history_reserve_report(heap *heap, history *history, const carom_tick *report);
void history_close_frame(heap *heap, history *history, const carom_tick *report, int dims);

size_t history_memory(const history *history);

#endif
