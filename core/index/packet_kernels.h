/* Testing the members of a packet against the boxes near them. */
#ifndef CAROM_INDEX_PACKET_KERNELS_H
#define CAROM_INDEX_PACKET_KERNELS_H

#include "index/block_kernels.h"
#include "index/kernels.h"

/* A meeting is a nearby box's handle, under the member's number. */
#define MEETING_MEMBER_SHIFT 26
_Static_assert((MAX_HANDLES - 1) >> MEETING_MEMBER_SHIFT == 0 && PACKET_MEMBERS <= 64,
               "a meeting fits 32 bits");

static inline bool report_meetings(const candidate_batch *candidates, const uint32_t *meetings,
                                   size_t count)
{
    pairer *pairer = candidates->pairer;
    size_t held = pairer->count;
    for (size_t i = 0; i < count; i++) {
        pairer->pairs[held++] = (handle_pair){
            candidates->members[meetings[i] >> MEETING_MEMBER_SHIFT], meetings[i] % MAX_HANDLES};
        if (LIKELY(held < SEARCH_BATCH)) continue;
        pairer->count = held;
        held = 0;
        if (!pairer_flush(pairer)) return false;
    }
    pairer->count = held;
    return true;
}

SPECIALISED bool pair_candidates(const candidate_batch *candidates, int dims)
{
    uint32_t meetings[2 * PACKET_NEARBY];
    size_t count = 0;
    const int nearby = (int)candidates->nearby_count;
    for (uint32_t member = 0; nearby && member < candidates->count; member++) {
        wide_box box = widen(&candidates->boxes[member], dims);
        int32_t tag = (int32_t)(member << MEETING_MEMBER_SHIFT);
        for (int at = 0; at < nearby; at += WIDTH) {
            truths meet = ~(truths){0};
            for (int axis = 0; axis < dims; axis++) {
                meet &= floats_at(candidates->rows[2 * axis], at) <= box.max[axis];
                meet &= floats_at(candidates->rows[2 * axis + 1], at) >= box.min[axis];
            }
            truths handles = *(const truths *)(candidates->nearby + at);
            count += truths_gather(meet, handles | tag, meetings + count);
        }
        if (count < PACKET_NEARBY) continue;
        if (!report_meetings(candidates, meetings, count)) return false;
        count = 0;
    }
    return report_meetings(candidates, meetings, count) &&
           work_spend(candidates->pairer->work,
                      candidates->count * candidates->nearby_count / (2 * LANES));
}

#endif
