/* Holding the members of a party against the boxes near them. */
#ifndef CAROM_INDEX_PARTY_KERNELS_H
#define CAROM_INDEX_PARTY_KERNELS_H

#include "index/block_kernels.h"
#include "index/party.h"

/* A meeting is a nearby box's handle, under the member's number. */
#define MEETING_MEMBER_SHIFT 26
_Static_assert((MAX_HANDLES - 1) >> MEETING_MEMBER_SHIFT == 0 && PARTY_MEMBERS <= 64,
               "a meeting fits 32 bits");

static inline bool report_meetings(const outing *outing, const uint32_t *meetings, size_t count)
{
    pairer *pairer = outing->pairer;
    size_t held = pairer->count;
    for (size_t i = 0; i < count; i++) {
        pairer->pairs[held++] = (handle_pair){outing->members[meetings[i] >> MEETING_MEMBER_SHIFT],
                                              meetings[i] % MAX_HANDLES};
        if (LIKELY(held < SEARCH_BATCH)) continue;
        pairer->count = held;
        held = 0;
        if (!pairer_flush(pairer)) return false;
    }
    pairer->count = held;
    return true;
}

SPECIALISED bool pair_outing(const outing *outing, int dims)
{
    uint32_t meetings[2 * PARTY_NEARBY];
    size_t count = 0;
    const int nearby = (int)outing->nearby_count;
    for (uint32_t member = 0; nearby && member < outing->count; member++) {
        wide_box box = widen(&outing->boxes[member], dims);
        int32_t tag = (int32_t)(member << MEETING_MEMBER_SHIFT);
        for (int at = 0; at < nearby; at += WIDTH) {
            truths meet = ~(truths){0};
            for (int axis = 0; axis < dims; axis++) {
                meet &= floats_at(outing->rows[2 * axis], at) <= box.max[axis];
                meet &= floats_at(outing->rows[2 * axis + 1], at) >= box.min[axis];
            }
            truths handles = *(const truths *)(outing->nearby + at);
            count += truths_gather(meet, handles | tag, meetings + count);
        }
        if (count < PARTY_NEARBY) continue;
        if (!report_meetings(outing, meetings, count)) return false;
        count = 0;
    }
    return report_meetings(outing, meetings, count) &&
           work_spend(outing->pairer->work, outing->count * outing->nearby_count / (2 * LANES));
}

#endif
