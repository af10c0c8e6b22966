/* Pairing the boxes of one level of the grid. */
#ifndef CAROM_INDEX_GRID_PAIR_KERNELS_H
#define CAROM_INDEX_GRID_PAIR_KERNELS_H

#include "index/grid_kernels.h"

/* Half of a cell's neighbours, so that each pair of cells is looked at from one side. */
typedef struct neighbour {
    int32_t offset[3];
    uint32_t stride; /* from a bucket to the neighbour's */
    uint32_t needs;  /* the axes on which a box must reach into the next cell to meet its boxes */
} neighbour;

typedef struct neighbourhood {
    uint32_t count;
    neighbour neighbours[13];
} neighbourhood;

SPECIALISED uint32_t list_neighbours(const grid_level *level, neighbour neighbours[13], int dims)
{
    const int32_t here[3] = {0};
    uint32_t home = grid_bucket(level, here, dims);
    uint32_t count = 0;
    for (int code = 14; code < (dims == 2 ? 18 : 27); code++) {
        neighbour next = {.offset = {code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1}};
        next.stride =
            (grid_bucket(level, next.offset, dims) + level->buckets - home) % level->buckets;
        for (int axis = 0; axis < dims; axis++)
            next.needs |= (uint32_t)(next.offset[axis] > 0) << axis;
        /* One that shares the cell's own bucket is paired along the chain. */
        if (next.stride) neighbours[count++] = next;
    }
    return count;
}

/* Only the few boxes that reach out of their cell look at its neighbours. Lists their places, each
 * tagged with the axes on which it does, and returns how many. */
SPECIALISED size_t list_reachers(const grid_level *level, const block *block, uint32_t number,
                                 uint32_t *reachers, int dims)
{
    static _Alignas(32) const int32_t lane_numbers[LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    size_t count = 0;
    for (int lane = 0; lane < LANES; lane += WIDTH) {
        truths axes = {0};
        for (int axis = 0; axis < dims; axis++) {
            floats min = floats_at(block->rows[2 * axis], lane) * level->rate + GRID_ROUNDER;
            floats max = floats_at(block->rows[2 * axis + 1], lane) * level->rate + GRID_ROUNDER;
            const int32_t tag = 1 << (PLACE_TAG_SHIFT + axis);
            axes |= (min < max) & tag;
        }
        truths places = *(const truths *)(lane_numbers + lane) + (int32_t)(number * LANES);
        count += truths_gather(axes != 0, places | axes, reachers + count);
    }
    return count;
}

/* Of the lanes of `other` in `bits`, those that really are in the neighbouring cell. */
SPECIALISED uint32_t keep_neighbours(const grid_level *level, const bounds *box,
                                     const neighbour *neighbour, const block *other, uint32_t bits,
                                     int dims)
{
    int32_t cell[3];
    for (int axis = 0; axis < dims; axis++) {
        cell[axis] = grid_cell(level, box->min[axis]) + neighbour->offset[axis];
    }
    uint32_t inside = 0;
    for (int lane = 0; lane < LANES; lane += WIDTH) {
        inside |= truths_bits(lanes_in_cell(level, other, lane, cell, dims)) << lane;
    }
    return bits & inside;
}

enum { REACHER_BATCH = 24, CALL_ROOM = 512 };
_Static_assert((REACHER_BATCH + LANES) * 13 < CALL_ROOM, "a batch's calls fit");

/* A box's look at one block of a neighbouring cell. */
typedef struct neighbour_call {
    uint32_t place; /* tagged with the neighbour's number */
    uint32_t block;
} neighbour_call;

/* Keeps its calls in a ring, for the reason that an agenda does. */
SPECIALISED bool pair_reachers(const pool *pool, const grid_level *level,
                               const neighbourhood *around, const uint32_t *reachers,
                               size_t reacher_count, pairer *pairer, int dims)
{
    neighbour_call calls[CALL_ROOM];
    size_t count = 0;
    for (size_t i = 0; i < reacher_count; i++) {
        uint32_t axes = reachers[i] >> PLACE_TAG_SHIFT;
        uint32_t place = reachers[i] ^ axes << PLACE_TAG_SHIFT;
        uint32_t bucket = pool_block(pool, place / LANES, dims)->owner - level->first;
        for (uint32_t n = 0; n < around->count; n++) {
            const neighbour *neighbour = &around->neighbours[n];
            calls[count].place = place | n << PLACE_TAG_SHIFT;
            calls[count].block = level->first + bucket_after(level, bucket, neighbour->stride);
            count += !(neighbour->needs & ~axes);
        }
    }
    for (size_t done = 0; done < count; done++) {
        uint32_t place = calls[done % CALL_ROOM].place;
        const block *own = pool_block(pool, place_block(place), dims);
        const block *other = pool_block(pool, calls[done % CALL_ROOM].block, dims);
        calls[count % CALL_ROOM].place = place;
        calls[count % CALL_ROOM].block = other->next;
        count += other->next != NO_BLOCK;

        bounds box = block_get(own, place % LANES, dims);
        wide_box wide = widen(&box, dims);
        uint64_t bits = block_meets(other, &wide, dims);
        if (LIKELY(!bits)) continue;
        bits = keep_neighbours(level, &box, &around->neighbours[place >> PLACE_TAG_SHIFT], other,
                               (uint32_t)bits, dims);
        if (!add_pairs(pairer, own, other, bits << LANES * (place % LANES))) return false;
    }
    return work_spend(pairer->work, count);
}

SPECIALISED bool pair_on_level(const pool *pool, const grid_level *level, pairer *pairer, int dims)
{
    neighbourhood around;
    around.count = list_neighbours(level, around.neighbours, dims);
    uint32_t reachers[REACHER_BATCH + LANES];
    size_t count = 0;
    for (uint32_t bucket = 0; bucket < level->buckets; bucket++) {
        for (uint32_t number = level->first + bucket; number != NO_BLOCK;) {
            const block *own = pool_block(pool, number, dims);
            count += list_reachers(level, own, number, reachers + count, dims);
            if (!pair_along_chain(pool, own, pairer, dims)) return false;
            if (!work_spend(pairer->work, LANES / 2)) return false;
            number = own->next;
            if (count < REACHER_BATCH) continue;
            if (!pair_reachers(pool, level, &around, reachers, count, pairer, dims)) return false;
            count = 0;
        }
    }
    return pair_reachers(pool, level, &around, reachers, count, pairer, dims);
}

#endif
