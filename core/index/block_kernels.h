/* Tests on the eight boxes of a block at once. */
#ifndef CAROM_INDEX_BLOCK_KERNELS_H
#define CAROM_INDEX_BLOCK_KERNELS_H

#include "index/kernels.h"
#include "index/lanes.h"

/* One box, in every lane. */
typedef struct wide_box {
    floats min[3], max[3];
} wide_box;

SPECIALISED wide_box widen(const bounds *box, int dims)
{
    wide_box wide = {{{0}}, {{0}}};
    for (int axis = 0; axis < dims; axis++) {
        wide.min[axis] = floats_of(box->min[axis]);
        wide.max[axis] = floats_of(box->max[axis]);
    }
    return wide;
}

SPECIALISED truths handles_at(const block *block, int lane)
{
    return *(const truths *)(block->handles + lane);
}

SPECIALISED truths lanes_meet(const block *block, int lane, const wide_box *box, int dims)
{
    truths meet = ~(truths){0};
    for (int axis = 0; axis < dims; axis++) {
        meet &= floats_at(block->rows[2 * axis], lane) <= box->max[axis];
        meet &= floats_at(block->rows[2 * axis + 1], lane) >= box->min[axis];
    }
    return meet;
}

/* A bit for each lane whose box meets `box`. */
SPECIALISED uint32_t block_meets(const block *block, const wide_box *box, int dims)
{
    uint32_t bits = 0;
    for (int lane = 0; lane < LANES; lane += WIDTH) {
        bits |= truths_bits(lanes_meet(block, lane, box, dims)) << lane;
    }
    return bits;
}

/* The handles, with FOUND_SURELY set where it applies. */
SPECIALISED truths lanes_found(const block *block, int lane, const wide_box *region, int dims)
{
    truths within[3] = {{0}};
    for (int axis = 0; axis < dims; axis++) {
        within[axis] = (floats_at(block->rows[2 * axis], lane) >= region->min[axis]) &
                       (floats_at(block->rows[2 * axis + 1], lane) <= region->max[axis]);
    }
    truths surely = dims == 2 ? within[0] | within[1]
                              : (within[0] & within[1]) | ((within[0] | within[1]) & within[2]);
    return handles_at(block, lane) | (surely & INT32_MIN);
}

/* ---- Regions ---- */

/* A finder's running state, apart from it so that it can stay in registers. */
typedef struct finding {
    finder *finder;
    wide_box region;
    size_t count;
    uint64_t blocks;
} finding;

SPECIALISED finding finding_begin(finder *finder, int dims)
{
    return (finding){finder, widen(&finder->region, dims), finder->count, 0};
}

SPECIALISED bool finding_end(const finding *finding)
{
    finding->finder->count = finding->count;
    return work_spend(finding->finder->work, finding->blocks);
}

SPECIALISED void finding_keep(finding *finding, const block *block, int lane, truths kept, int dims)
{
    finding->count += truths_gather(kept, lanes_found(block, lane, &finding->region, dims),
                                    finding->finder->handles + finding->count);
}

/* Call after each block. */
SPECIALISED bool finding_make_room(finding *finding)
{
    finding->blocks++;
    if (LIKELY(finding->count < SEARCH_BATCH)) return true;
    finding->finder->count = finding->count;
    finding->count = 0;
    return finder_flush(finding->finder);
}

SPECIALISED bool find_in_chain(const pool *pool, uint32_t number, finding *finding, int dims)
{
    do {
        const block *block = pool_block(pool, number, dims);
        for (int lane = 0; lane < LANES; lane += WIDTH) {
            finding_keep(finding, block, lane, lanes_meet(block, lane, &finding->region, dims),
                         dims);
        }
        if (!finding_make_room(finding)) return false;
        number = block->next;
    } while (number != NO_BLOCK);
    return true;
}

/* ---- Casts ---- */

/* A cast's slab test, in every lane. */
typedef struct wide_cast {
    size_t near_row[3], far_row[3];
    floats near[3], far[3], near_rate[3], far_rate[3];
} wide_cast;

SPECIALISED wide_cast widen_cast(const cast *cast, int dims)
{
    wide_cast wide = {.near_row = {0}};
    for (int axis = 0; axis < dims; axis++) {
        wide.near_row[axis] = (size_t)cast->near_row[axis];
        wide.far_row[axis] = (size_t)cast->near_row[axis] ^ 1;
        wide.near[axis] = floats_of(cast->near[axis]);
        wide.far[axis] = floats_of(cast->far[axis]);
        wide.near_rate[axis] = floats_of(cast->near_rate[axis]);
        wide.far_rate[axis] = floats_of(cast->far_rate[axis]);
    }
    return wide;
}

/* Which lanes the cast meets within `length`, and how far along it enters them. */
SPECIALISED truths lanes_crossed(const block *block, int lane, const wide_cast *cast, float length,
                                 floats *entry, int dims)
{
    floats enter = floats_of(0);
    floats leave = floats_of(length);
    for (int axis = 0; axis < dims; axis++) {
        floats near = floats_at(block->rows[cast->near_row[axis]], lane);
        floats far = floats_at(block->rows[cast->far_row[axis]], lane);
        enter = floats_max(enter, (near - cast->near[axis]) * cast->near_rate[axis]);
        leave = floats_min(leave, (far - cast->far[axis]) * cast->far_rate[axis]);
    }
    *entry = enter;
    return enter <= leave;
}

typedef struct casting {
    cast *cast;
    size_t count;
    uint64_t blocks;
    uint32_t *handles; /* room for CAST_BATCH + LANES */
    wide_cast wide;
} casting;

/* Small, because each batch may shorten the cast. */
enum { CAST_BATCH = 24 };

SPECIALISED bool casting_flush(casting *casting)
{
    cast *cast = casting->cast;
    size_t count = casting->count;
    if (count == 0) return true;
    casting->count = 0;
    cast_shorten(cast, cast->take(cast->user, casting->handles, count));
    return work_spend(cast->work, count) && cast->length >= 0;
}

SPECIALISED bool casting_end(casting *casting)
{
    return casting_flush(casting) && work_spend(casting->cast->work, casting->blocks);
}

SPECIALISED bool cast_at_chain(const pool *pool, uint32_t number, casting *casting, int dims)
{
    do {
        const block *block = pool_block(pool, number, dims);
        for (int lane = 0; lane < LANES; lane += WIDTH) {
            floats entry;
            truths crossed =
                lanes_crossed(block, lane, &casting->wide, casting->cast->length, &entry, dims);
            casting->count +=
                truths_gather(crossed, handles_at(block, lane), casting->handles + casting->count);
        }
        casting->blocks++;
        if (UNLIKELY(casting->count >= CAST_BATCH) && !casting_flush(casting)) return false;
        number = block->next;
    } while (number != NO_BLOCK);
    return true;
}

/* ---- Pairs ---- */

/* Bit LANES * i + j is set where lane i of `a` meets lane j of `b`, for i below `rows`. */
SPECIALISED uint64_t blocks_meet(const block *a, const block *b, uint32_t rows, int dims)
{
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < rows; lane++) {
        bounds box = block_get(a, lane, dims);
        wide_box wide = widen(&box, dims);
        bits |= (uint64_t)block_meets(b, &wide, dims) << LANES * lane;
    }
    return bits;
}

/* Takes bits as blocks_meet gives them. */
SPECIALISED bool add_pairs(pairer *pairer, const block *a, const block *b, uint64_t bits)
{
    size_t count = pairer->count;
    for (; bits; bits &= bits - 1) {
        int bit = __builtin_ctzll(bits);
        pairer->pairs[count++] = (handle_pair){a->handles[bit / LANES], b->handles[bit % LANES]};
    }
    pairer->count = count;
    return LIKELY(count < SEARCH_BATCH) || pairer_flush(pairer);
}

/* Pairs the boxes of a block with each other, and with those of the later blocks of its chain. */
SPECIALISED bool pair_along_chain(const pool *pool, const block *first, pairer *pairer, int dims)
{
    const uint64_t above_diagonal = 0x0080C0E0F0F8FCFEu;
    if (!add_pairs(pairer, first, first,
                   blocks_meet(first, first, LANES - 1, dims) & above_diagonal)) {
        return false;
    }
    for (uint32_t number = first->next; number != NO_BLOCK;) {
        const block *later = pool_block(pool, number, dims);
        if (!add_pairs(pairer, first, later, blocks_meet(first, later, LANES, dims))) return false;
        if (!work_spend(pairer->work, LANES)) return false;
        number = later->next;
    }
    return true;
}

#endif
