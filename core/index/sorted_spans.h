/* The spans of a sorted grid's columns that a batch of probes has yet to scan.
 *
 * One search is a chain of steps that each wait for the last, and ends in branches that no
 * processor predicts. So a batch takes each step for all its probes before the next, in short flat
 * loops. A round tests the first block of every span, and the longer spans stay for another. */
#ifndef CAROM_INDEX_SORTED_SPANS_H
#define CAROM_INDEX_SORTED_SPANS_H

#include "index/sorted_lanes.h"

enum { SPAN_ROOM = 384 };

typedef struct span_list {
    size_t count;
    uint32_t probes[SPAN_ROOM + LANES]; /* numbers in the batch */
    uint32_t begins[SPAN_ROOM + LANES], ends[SPAN_ROOM + LANES];
    uint32_t lanes[SPAN_ROOM + LANES]; /* bits: what a round found in the first block */
} span_list;

/* Until spans_look_up, a span runs between cells. */
SPECIALISED size_t spans_add(span_list *spans, size_t count, truths chosen, truths probes,
                             truths begins, truths ends)
{
    uint32_t bits = truths_bits(chosen);
    bits_gather(bits, probes, spans->probes + count);
    bits_gather(bits, begins, spans->begins + count);
    return count + bits_gather(bits, ends, spans->ends + count);
}

SPECIALISED void spans_look_up(span_list *spans, const uint32_t *starts)
{
#pragma GCC unroll 2
    for (size_t i = 0; i < spans->count; i++) {
        spans->begins[i] = starts[spans->begins[i]];
        spans->ends[i] = starts[spans->ends[i]];
    }
}

/* Takes `step` shapes off the front of each span, and drops those that are then empty. */
SPECIALISED void spans_advance(span_list *spans, int32_t step)
{
    size_t kept = 0;
    const size_t count = spans->count;
    for (size_t i = 0; i < count; i += WIDTH) {
        truths begins = truths_from(spans->begins + i) + step;
        truths ends = truths_from(spans->ends + i);
        kept = spans_add(spans, kept, (begins < ends) & first_lanes((int32_t)(count - i)),
                         truths_from(spans->probes + i), begins, ends);
    }
    spans->count = kept;
}

/* A bit for each lane of a span's first block that is part of it. */
SPECIALISED uint32_t span_lanes(const span_list *spans, size_t i)
{
    uint32_t length = spans->ends[i] - spans->begins[i];
    return (1u << (length < LANES ? length : LANES)) - 1;
}

/* Lists the numbers of the spans with any `lanes`, and returns how many. */
SPECIALISED size_t spans_with_finds(const span_list *spans, uint32_t *numbers)
{
    size_t found = 0;
    for (size_t i = 0; i < spans->count; i += WIDTH) {
        truths any =
            (truths_from(spans->lanes + i) != 0) & first_lanes((int32_t)(spans->count - i));
        found += truths_gather(any, lane_numbers() + (int32_t)i, numbers + found);
    }
    return found;
}

/* Writes the chosen lanes of a block of a column to `out`, and returns how many. */
SPECIALISED size_t block_gather(uint32_t lanes, const uint32_t *values, uint32_t *out)
{
    size_t count = 0;
    for (int lane = 0; lane < LANES; lane += WIDTH) {
        uint32_t bits = (lanes >> lane) % (1u << WIDTH);
        count += bits_gather(bits, truths_from(values + lane), out + count);
    }
    return count;
}

SPECIALISED void block_fill(uint32_t *out, uint32_t value)
{
    for (int lane = 0; lane < LANES; lane += WIDTH)
        truths_to(out + lane, (truths){0} + (int32_t)value);
}

#endif
