#include "base/sort.h"

#include <string.h>

#include "base/scratch.h"

enum { FEW = 24, MANY = 1500, MAX_DIGIT_BITS = 11 };

/* Gives up, and returns false, once it has moved keys more than `allowed` times. */
static inline bool insertion_sort(uint64_t *keys, size_t count, size_t allowed)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        size_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
        keys[at] = key;
        if (i - at > allowed) return false;
        allowed -= i - at;
    }
    return true;
}

static int bit_length(uint64_t value)
{
    return 64 - __builtin_clzll(value);
}

/* A radix sort from the top that leaves runs of up to FEW keys unsorted. Its digits span only the
 * range that the keys really have, so ids counted up cost no more than random ones. */
static void scatter(uint64_t *keys, uint64_t *temporary, size_t count)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        least = keys[i] < least ? keys[i] : least;
        most = keys[i] > most ? keys[i] : most;
    }
    if (least == most) return;

    int digit_bits = bit_length(count) < MAX_DIGIT_BITS ? bit_length(count) : MAX_DIGIT_BITS;
    int range_bits = bit_length(most - least);
    int shift = range_bits > digit_bits ? range_bits - digit_bits : 0;
    size_t digits = (size_t)((most - least) >> shift) + 1;

    uint32_t ends[1 << MAX_DIGIT_BITS];
    memset(ends, 0, digits * sizeof *ends);
    for (size_t i = 0; i < count; i++) ends[(keys[i] - least) >> shift]++;
    uint32_t total = 0;
    uint32_t longest = 0;
    for (size_t digit = 0; digit < digits; digit++) {
        uint32_t length = ends[digit];
        longest = length > longest ? length : longest;
        ends[digit] = total;
        total += length;
    }
    for (size_t i = 0; i < count; i++) temporary[ends[(keys[i] - least) >> shift]++] = keys[i];
    memcpy(keys, temporary, count * sizeof *keys);

    for (size_t digit = 0, start = 0; longest > FEW && digit < digits; start = ends[digit++]) {
        if (ends[digit] - start > FEW) scatter(keys + start, temporary, ends[digit] - start);
    }
}

/* Where the top `bits` begin of those in which some values differ. */
static int top_shift(uint32_t differing, int bits)
{
    int length = bit_length(differing | 1);
    return length > bits ? length - bits : 0;
}

enum { DIGITS = 1 << MAX_DIGIT_BITS };

/* These loops read a group of keys before they write for any. A processor may not start a read
 * until it knows where each earlier write goes, and would otherwise take the keys one at a time. */
enum { GROUP = 4 };

SPECIALISED void count_digits(const uint64_t *keys, size_t count, const int shifts[3],
                              uint32_t counts[3][DIGITS])
{
    uint64_t group[GROUP];
    for (size_t i = 0; i < count; i++) group[i] = keys[i];
    for (size_t i = 0; i < count; i++) {
        for (int pass = 0; pass < 3; pass++) counts[pass][(group[i] >> shifts[pass]) % DIGITS]++;
    }
}

SPECIALISED void deal_group(const uint64_t *from, size_t count, int shift, uint32_t *starts,
                            uint64_t *to)
{
    uint64_t group[GROUP];
    size_t places[GROUP];
    for (size_t i = 0; i < count; i++) group[i] = from[i];
    for (size_t i = 0; i < count; i++) places[i] = starts[(group[i] >> shift) % DIGITS]++;
    for (size_t i = 0; i < count; i++) to[places[i]] = group[i];
}

/* One stable pass, by the digit whose counts are given. */
static void deal(const uint64_t *from, size_t count, int shift, uint32_t *counts, uint64_t *to)
{
    uint32_t total = 0;
#pragma GCC unroll 4
    for (size_t digit = 0; digit < DIGITS; digit++) {
        uint32_t length = counts[digit];
        counts[digit] = total;
        total += length;
    }
    size_t i = 0;
    for (; i + GROUP <= count; i += GROUP) deal_group(from + i, GROUP, shift, counts, to);
    for (; i < count; i++) deal_group(from + i, 1, shift, counts, to);
}

/* Many pairs share their high half, and sorting each such run by itself is slow. Three stable
 * passes, over the top of the low half and then of the high, leave nearly all of them in order. */
static void presort_pairs(uint64_t *keys, uint64_t *temporary, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++) differing |= keys[i] ^ keys[0];
    int high = 32 + top_shift((uint32_t)(differing >> 32), 2 * MAX_DIGIT_BITS);
    const int shifts[] = {top_shift((uint32_t)differing, MAX_DIGIT_BITS), high,
                          high + MAX_DIGIT_BITS};

    uint32_t counts[3][DIGITS] = {{0}};
    size_t i = 0;
    for (; i + GROUP <= count; i += GROUP) count_digits(keys + i, GROUP, shifts, counts);
    for (; i < count; i++) count_digits(keys + i, 1, shifts, counts);
    deal(keys, count, shifts[0], counts[0], temporary);
    deal(temporary, count, shifts[1], counts[1], keys);
    deal(keys, count, shifts[2], counts[2], temporary);
    memcpy(keys, temporary, count * sizeof *keys);
}

static void sort(uint64_t *keys, uint64_t *temporary, size_t count)
{
    if (count > FEW) scatter(keys, temporary, count);
    insertion_sort(keys, count, SIZE_MAX);
}

carom_status sort_keys(carom_context *context, uint64_t *keys, size_t count)
{
    if (count <= FEW) {
        insertion_sort(keys, count, SIZE_MAX);
        return CAROM_OK;
    }
    SCRATCH_SCOPE(scratch, context);
    uint64_t *temporary = scratch_alloc(scratch, count, sizeof *temporary);
    if (!temporary) return context_out_of_memory(context);
    if (count >= MANY) {
        presort_pairs(keys, temporary, count);
        if (insertion_sort(keys, count, 4 * count)) return CAROM_OK;
    }
    sort(keys, temporary, count);
    return CAROM_OK;
}

carom_status sort_ids(carom_context *context, uint32_t *ids, size_t count)
{
    if (count < 2) return CAROM_OK;
    SCRATCH_SCOPE(scratch, context);
    uint64_t *keys = scratch_alloc(scratch, count, 2 * sizeof *keys);
    if (!keys) return context_out_of_memory(context);
    for (size_t i = 0; i < count; i++) keys[i] = ids[i];
    sort(keys, keys + count, count);
    for (size_t i = 0; i < count; i++) ids[i] = (uint32_t)keys[i];
    return CAROM_OK;
}
