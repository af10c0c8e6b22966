/* Casting a batch at a sorted grid, with every cast a step at a time. Distances are true lengths.
 */
#ifndef CAROM_INDEX_SORTED_RAY_KERNELS_H
#define CAROM_INDEX_SORTED_RAY_KERNELS_H

#include "index/sorted_cast_lanes.h"
#include "index/sorted_spans.h"

enum { CANDIDATE_ROOM = 256, NEAREST_FIRST_ROUNDS = 3 };

/* In row heights. Each later stretch is twice as long. */
#define FIRST_STRETCH 2.0f

typedef struct batch_casting {
    const sorted_grid *grid;
    const sorted_level *level;
    cast_batch *batch;

    /* By cast: its present stretch, where it leaves the level, and the rows of the stretch. */
    float from[CAST_BATCH_SIZE], to[CAST_BATCH_SIZE], leave[CAST_BATCH_SIZE];
    float rate_y[CAST_BATCH_SIZE];
    float half_x[CAST_BATCH_SIZE], half_y[CAST_BATCH_SIZE]; /* with slack */
    uint32_t first_row[CAST_BATCH_SIZE], rows[CAST_BATCH_SIZE];
    span_list spans;

    /* The shapes that casts come near, and the bits of how soon. */
    size_t count;
    uint32_t casts[CANDIDATE_ROOM + LANES], handles[CANDIDATE_ROOM + LANES];
    uint32_t entries[CANDIDATE_ROOM + LANES];
} batch_casting;

/* ---- Candidates ---- */

/* Drops those beyond the end of their cast. */
static inline void drop_far_candidates(batch_casting *casting)
{
    for (size_t i = 0; i < casting->count; i++) {
        float entry;
        memcpy(&entry, &casting->entries[i], sizeof entry);
        casting->casts[i] |= (uint32_t) !(entry <= casting->batch->length[casting->casts[i]]) << 31;
    }
    size_t kept = 0;
    for (size_t i = 0; i < casting->count; i += WIDTH) {
        truths casts = truths_from(casting->casts + i);
        truths handles = truths_from(casting->handles + i);
        truths entries = truths_from(casting->entries + i);
        uint32_t bits = truths_bits((casts >= 0) & first_lanes((int32_t)(casting->count - i)));
        bits_gather(bits, casts, casting->casts + kept);
        bits_gather(bits, handles, casting->handles + kept);
        kept += bits_gather(bits, entries, casting->entries + kept);
    }
    casting->count = kept;
}

/* Hands over the nearest candidate of each cast, and marks it as out of reach. */
static inline bool hand_over_nearest(batch_casting *casting)
{
    _Static_assert(CANDIDATE_ROOM + LANES <= 512, "a candidate's number takes 9 bits of a key");
    cast_batch *batch = casting->batch;
    uint32_t nearest[CAST_BATCH_SIZE + LANES];
    memset(nearest, 0xFF, sizeof nearest);
    for (uint32_t i = 0; i < casting->count; i++) {
        uint32_t key = (casting->entries[i] & INT32_MAX & ~511u) | i;
        uint32_t *least = &nearest[casting->casts[i]];
        *least = key < *least ? key : *least;
    }
    uint32_t casts[CAST_BATCH_SIZE + LANES];
    uint32_t chosen[CAST_BATCH_SIZE + LANES];
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i += WIDTH) {
        truths keys = truths_from(nearest + i);
        truths_gather(keys >= 0, lane_numbers() + (int32_t)i, casts + count);
        count += truths_gather(keys >= 0, keys & 511, chosen + count);
    }
    uint32_t handles[CAST_BATCH_SIZE];
    for (size_t i = 0; i < count; i++) handles[i] = casting->handles[chosen[i]];
    for (size_t i = 0; i < count; i++) casting->entries[chosen[i]] = 0x7F800000; /* infinity */
    return batch->take(batch, casts, handles, count);
}

/* The nearest mostly leaves the others out of reach. */
OUT_OF_LINE static bool hand_over_candidates(batch_casting *casting)
{
    cast_batch *batch = casting->batch;
    if (!work_spend(batch->work, casting->count)) return false;
    for (size_t i = 0; i < casting->count; i++) casting->handles[i] %= MAX_HANDLES;
    for (int round = 0; batch->shortens && casting->count && round < NEAREST_FIRST_ROUNDS;
         round++) {
        if (!hand_over_nearest(casting)) return false;
        drop_far_candidates(casting);
    }
    size_t count = casting->count;
    casting->count = 0;
    return count == 0 || batch->take(batch, casting->casts, casting->handles, count);
}

/* ---- Spans ---- */

/* A bit for each shape of a span's first block that its cast comes near; `entries` may be NULL. */
SPECIALISED uint32_t block_neared(const batch_casting *casting, const sorted_columns *shapes,
                                  size_t span, uint32_t *entries, sorted_form form)
{
    const cast_batch *batch = casting->batch;
    size_t i = casting->spans.probes[span];
    const wide_way way = {floats_of(batch->x[i]),        floats_of(batch->y[i]),
                          floats_of(batch->way_x[i]),    floats_of(batch->way_y[i]),
                          floats_of(casting->half_x[i]), floats_of(casting->half_y[i])};
    uint32_t bits = 0;
    for (size_t lane = 0; lane < LANES; lane += WIDTH) {
        wide_shape shape = shapes_at(shapes, casting->spans.begins[span] + lane, form);
        floats entry;
        truths near = lanes_neared(&shape, &way, floats_of(batch->length[i]), &entry, form);
        if (entries) truths_to(entries + lane, (truths)entry);
        if (entries && batch->skips_inside) near &= ~lanes_hold_origin(&shape, &way);
        bits |= truths_bits(near) << lane;
    }
    return bits;
}

SPECIALISED bool cast_round(batch_casting *casting, sorted_form form)
{
    span_list *spans = &casting->spans;
    const cast_batch *batch = casting->batch;
    const sorted_columns shapes = casting->grid->columns;
    for (size_t i = 0; i < spans->count; i++) {
        spans->lanes[i] = span_lanes(spans, i) & block_neared(casting, &shapes, i, NULL, form);
    }
    uint32_t found[SPAN_ROOM + LANES];
    const size_t count = spans_with_finds(spans, found);
    enum { GROUP = 32 };
    for (size_t first = 0; first < count; first += GROUP) {
        const size_t size = count - first < GROUP ? count - first : GROUP;
        uint32_t lanes[GROUP];
        uint32_t entries[GROUP][LANES];
        for (size_t i = 0; i < size; i++) {
            size_t span = found[first + i];
            lanes[i] = spans->lanes[span] & block_neared(casting, &shapes, span, entries[i], form);
            if (!shapes.layers) continue;
            lanes[i] &= block_passes(&shapes, spans->begins[span],
                                     batch->masks[spans->probes[span]], batch->refused);
        }
        size_t held = casting->count;
        for (size_t i = 0; i < size; i++) {
            size_t span = found[first + i];
            block_fill(casting->casts + held, spans->probes[span]);
            block_gather(lanes[i], entries[i], casting->entries + held);
            held += block_gather(lanes[i], shapes.handles + spans->begins[span],
                                 casting->handles + held);
            if (LIKELY(held < CANDIDATE_ROOM)) continue;
            casting->count = held;
            held = 0;
            if (!hand_over_candidates(casting)) return false;
        }
        casting->count = held;
    }
    return true;
}

SPECIALISED bool cast_rounds(batch_casting *casting, sorted_form form)
{
    span_list *spans = &casting->spans;
    spans_look_up(spans, sorted_starts(casting->grid, casting->level));
    for (spans_advance(spans, 0); spans->count; spans_advance(spans, LANES)) {
        if (!work_spend(casting->batch->work, spans->count)) return false;
        if (!cast_round(casting, form)) return false;
    }
    return true;
}

/* ---- Stretches ---- */

/* Sets `to` and `leave` to where each cast enters the level's bounds and leaves them. */
static inline void clip_to_level(batch_casting *casting)
{
    const cast_batch *batch = casting->batch;
    const sorted_level *level = casting->level;
    for (size_t i = 0; i < batch->count; i += WIDTH) {
        const floats origins[] = {floats_from(batch->x + i), floats_from(batch->y + i)};
        const floats ways[] = {floats_from(batch->way_x + i), floats_from(batch->way_y + i)};
        const floats halves[] = {floats_from(batch->half_x + i), floats_from(batch->half_y + i)};
        floats slack = (floats_abs(origins[0]) + floats_abs(origins[1]) + halves[0] + halves[1] +
                        level->magnitude) *
                           CAST_SLACK +
                       SORTED_LEAST_SLACK;
        floats enter = floats_of(0);
        floats leave = floats_from(batch->length + i);
        for (int axis = 0; axis < 2; axis++) {
            float low = level->low[axis] / 2;
            float high = level->high[axis] / 2;
            lanes_clip(low + high - origins[axis], high - low + halves[axis] + slack, ways[axis],
                       &enter, &leave);
        }
        floats_to(casting->to + i, enter);
        floats_to(casting->leave + i, leave);
        floats_to(casting->rate_y + i,
                  1 / with_sign(floats_max(floats_abs(ways[1]), floats_of(1e-20f)), ways[1]));
    }
}

/* Moves each cast on to its next stretch. False if none has any of its way left. */
static inline bool begin_stretches(batch_casting *casting, float length, bool is_first)
{
    const cast_batch *batch = casting->batch;
    const sorted_level level = *casting->level;
    truths any = {0};
    for (size_t i = 0; i < batch->count; i += WIDTH) {
        floats y = floats_from(batch->y + i);
        floats way_y = floats_from(batch->way_y + i);
        floats from = floats_from(casting->to + i);
        floats end = floats_min(floats_from(casting->leave + i), floats_from(batch->length + i));
        truths goes_on = first_lanes((int32_t)(batch->count - i)) & (from <= end);
        if (!is_first) goes_on &= from < end;
        floats to = floats_max(floats_min(from + from * CAST_SLACK + length, end), from);
        floats half_x = floats_from(batch->half_x + i);
        floats half_y = floats_from(batch->half_y + i);
        floats slack = (floats_abs(floats_from(batch->x + i)) + floats_abs(y) + half_x + half_y +
                        2 * to + (fabsf(level.origin[1]) + 2 * level.reach)) *
                           CAST_SLACK +
                       SORTED_LEAST_SLACK;
        floats lead_y = with_sign(half_y + slack + level.reach, way_y);
        truths first = lanes_cell(&level, y + way_y * from - lead_y, 1);
        truths last = lanes_cell(&level, y + way_y * to + lead_y, 1);
        truths falls = (truths)way_y < 0;
        floats_to(casting->from + i, from);
        floats_to(casting->to + i, to);
        floats_to(casting->half_x + i, half_x + slack);
        floats_to(casting->half_y + i, half_y + slack);
        truths_to(casting->first_row + i, first);
        truths_to(casting->rows + i, (((last - first) ^ falls) - falls + 1) & goes_on);
        any |= goes_on;
    }
    return truths_bits(any);
}

/* Lists the cells that each stretch passes in the `step`th of its rows. False if that was the last
 * for all. */
static inline bool list_row_spans(batch_casting *casting, int32_t step)
{
    const cast_batch *batch = casting->batch;
    const sorted_level level = *casting->level;
    size_t listed = casting->spans.count;
    truths has_more = {0};
    for (size_t i = 0; i < batch->count; i += WIDTH) {
        truths rows = truths_from(casting->rows + i);
        floats rate = floats_from(casting->rate_y + i);
        truths falls = (truths)rate < 0;
        truths row =
            truths_from(casting->first_row + i) + (((step ^ falls) - falls) & (rows > step));

        /* A row is in reach while the cast is within `band` of its middle. The first and the last
         * may be ones that have no end. */
        floats middle = (__builtin_convertvector(row, floats) + 0.5f) * level.row_height +
                        level.origin[1] - floats_from(batch->y + i);
        floats band = with_sign(
            floats_from(casting->half_y + i) + (level.reach + level.row_height / 2), rate);
        floats from = floats_from(casting->from + i);
        floats to = floats_from(casting->to + i);
        floats enter = from;
        if (step) enter = floats_min(floats_max((middle - band) * rate, from), to);
        floats leave = floats_max(floats_min((middle + band) * rate, to), from);
        leave = floats_max(leave, (floats)((truths)to & (rows == step + 1)));

        floats x = floats_from(batch->x + i);
        floats way_x = floats_from(batch->way_x + i);
        floats reach = floats_from(casting->half_x + i) + level.reach;
        truths left = lanes_cell(&level, x + floats_min(way_x * enter, way_x * leave) - reach, 0);
        truths right = lanes_cell(&level, x + floats_max(way_x * enter, way_x * leave) + reach, 0);
        truths first = row * (int32_t)level.width;
        listed = spans_add(&casting->spans, listed, rows > step, lane_numbers() + (int32_t)i,
                           first + left, first + right + 1);
        has_more |= rows > step + 1;
    }
    casting->spans.count = listed;
    return truths_bits(has_more);
}

static bool cast_stretches(batch_casting *casting)
{
    cast_batch *batch = casting->batch;
    for (int32_t step = 0, has_more = true; has_more; step++) {
        has_more = list_row_spans(casting, step);
        if (!work_spend(batch->work, batch->count / LANES + 1)) return false;
        if (has_more && casting->spans.count + batch->count <= SPAN_ROOM) continue;
        if (!FOR_FORM(casting->grid->form, cast_rounds, casting)) return false;
    }
    return hand_over_candidates(casting);
}

/* Large shapes first: they are the likeliest to cut a cast short. */
static bool cast_batch_in_sorted(const sorted_grid *grid, cast_batch *batch)
{
    batch_casting casting;
    casting.grid = grid;
    casting.batch = batch;
    casting.count = casting.spans.count = 0;
    uint32_t masks = 0;
    for (size_t i = 0; i < batch->count; i++) masks |= batch->masks[i];
    for (uint32_t i = grid->layout.level_count; i--;) {
        casting.level = &grid->layout.levels[i];
        if (casting.level->begin == casting.level->end || !(casting.level->layers & masks))
            continue;
        clip_to_level(&casting);
        float length =
            casting.level->cell_count > 1 ? FIRST_STRETCH * casting.level->row_height : BOUNDLESS;
        for (bool is_first = true; begin_stretches(&casting, length, is_first); is_first = false) {
            if (!cast_stretches(&casting)) return false;
            length *= 2;
        }
    }
    return true;
}

#endif
