/* Pairing the shapes of sorted grids: each shape of one level probes another level, or its own. */
#ifndef CAROM_INDEX_SORTED_PAIR_KERNELS_H
#define CAROM_INDEX_SORTED_PAIR_KERNELS_H

#include "index/sorted_touch_lanes.h"

enum { NEIGHBOURS = 4 };

typedef struct pairing {
    const sorted_grid *grid;
    const sorted_level *level;
    bool is_own_level;
    uint32_t doubted;
    collector *collector;

    uint32_t first;        /* where the batch begins in its columns */
    sorted_columns probes; /* from there on */
    probe_cells cells;
    span_list spans;
} pairing;

/* Takes the probes from this place in the grid's columns on. */
static inline void start_batch(pairing *pairing, const sorted_grid *grid, uint32_t at)
{
    const sorted_columns *all = &grid->columns;
    sorted_columns *probes = &pairing->probes;
    pairing->first = at;
    probes->x = all->x + at;
    probes->y = all->y + at;
    probes->radius = all->radius + at;
    probes->ids = all->ids + at;
    probes->handles = all->handles + at;
    probes->layers = grid->has_filters ? all->layers + at : NULL;
    probes->masks = grid->has_filters ? all->masks + at : NULL;
    probes->half_x = grid->form != SORTED_BALLS ? all->half_x + at : NULL;
    probes->half_y = grid->form != SORTED_BALLS ? all->half_y + at : NULL;
}

OUT_OF_LINE static void add_doubtful(collector *collector, uint32_t probe, const uint32_t *handles,
                                     uint32_t lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        collector->doubtful[collector->doubtful_count++] =
            (handle_pair){probe % MAX_HANDLES, handles[__builtin_ctz(lanes)] % MAX_HANDLES};
    }
}

/* `sure` has the lanes of each span of `found` that need no closer look. */
static inline bool collect_pairs(const pairing *pairing, const uint32_t *found,
                                 const uint32_t *sure, size_t count)
{
    const span_list *spans = &pairing->spans;
    const sorted_columns *shapes = &pairing->grid->columns;
    collector *collector = pairing->collector;
    size_t held = collector->sure_count;
    for (size_t i = 0; i < count; i++) {
        uint32_t probe = spans->probes[found[i]];
        size_t at = spans->begins[found[i]];
        uint32_t doubtful = spans->lanes[found[i]] ^ sure[i];
        block_fill(collector->probe_ids + held, pairing->probes.ids[probe]);
        held += block_gather(sure[i], shapes->ids + at, collector->ids + held);
        if (LIKELY(!doubtful && held < SORTED_BATCH)) continue;
        add_doubtful(collector, pairing->probes.handles[probe], shapes->handles + at, doubtful);
        if (held < SORTED_BATCH && collector->doubtful_count < SEARCH_BATCH) continue;
        collector->sure_count = held;
        held = 0;
        if (!collector_flush(collector)) return false;
    }
    collector->sure_count = held;
    return true;
}

/* Of the shapes that `lanes` says may touch their probes, collects those that may pair. */
SPECIALISED bool judge_spans(pairing *pairing, touch_forms forms)
{
    span_list *spans = &pairing->spans;
    const sorted_columns shapes = pairing->grid->columns;
    const sorted_columns probes = pairing->probes;
    const float *slack = pairing->cells.slack;
    uint32_t found[SPAN_ROOM + LANES];
    uint32_t sure[SPAN_ROOM];
    const size_t count = spans_with_finds(spans, found);
    const uint32_t doubted = pairing->doubted;
    for (size_t i = 0; probes.layers && i < count; i++) {
        size_t probe = spans->probes[found[i]];
        size_t at = spans->begins[found[i]];
        sure[i] = ~(block_lacks(shapes.layers + at, probes.masks[probe]) |
                    block_lacks(shapes.masks + at, probes.layers[probe]));
    }
    for (size_t i = 0; probes.layers && i < count; i++) spans->lanes[found[i]] &= sure[i];
    for (size_t i = 0; i < count; i++) {
        size_t probe = spans->probes[found[i]];
        size_t at = spans->begins[found[i]];
        sure[i] = spans->lanes[found[i]] &
                  block_lacks(shapes.handles + at, doubted | (probes.handles[probe] & SORTED_KIN)) &
                  block_touches(&shapes, at, &probes, probe, -slack[probe], forms);
    }
    return collect_pairs(pairing, found, sure, count);
}

SPECIALISED bool pair_round(pairing *pairing, touch_forms forms)
{
    span_list *spans = &pairing->spans;
    const sorted_columns shapes = pairing->grid->columns;
    const sorted_columns probes = pairing->probes;
    const float *slack = pairing->cells.slack;
    for (size_t i = 0; i < spans->count; i++) {
        size_t probe = spans->probes[i];
        spans->lanes[i] = span_lanes(spans, i) & block_touches(&shapes, spans->begins[i], &probes,
                                                               probe, slack[probe], forms);
    }
    return judge_spans(pairing, forms);
}

/* On their own level, a vector of probes is first tested against the next few shapes in the
 * columns, which takes no lookup. Mostly the one after those is past the probe's cells, and then
 * the probe is done with its first row. */
SPECIALISED bool pair_neighbours(pairing *pairing, size_t count, sorted_form form)
{
    const touch_forms forms = {form, form};
    const sorted_level level = *pairing->level;
    const sorted_columns probes = pairing->probes;
    probe_cells *cells = &pairing->cells;
    span_list *spans = &pairing->spans;
    for (size_t i = 0; i < count; i += WIDTH) {
        const wide_shape probe = shapes_at(&probes, i, form);
        const floats slack = floats_from(cells->slack + i);
        const truths rows = truths_from(cells->rows + i);
        truths lanes = {0};
#pragma GCC unroll 4
        for (size_t next = 0; next < NEIGHBOURS; next++) {
            wide_shape shape = shapes_at(&probes, i + 1 + next, form);
            lanes |= lanes_touch(&shape, &probe, slack, forms) & (int32_t)(1u << next);
        }
        truths_to(spans->lanes + i, lanes & (rows > 0));
        truths_to(spans->probes + i, lane_numbers() + (int32_t)i);
        truths_to(spans->begins + i, lane_numbers() + (int32_t)(pairing->first + i + 1));

        floats beyond = floats_from(probes.x + i + 1 + NEIGHBOURS);
        truths is_done =
            (lanes_cell(&level, beyond - level.drift, 0) > truths_from(cells->right + i)) &
            (beyond != SORTED_NOWHERE);
        truths_to(cells->rows + i, rows + is_done);
        truths_to(cells->first + i,
                  truths_from(cells->first + i) + (is_done & (int32_t)level.width));
    }
    const size_t left = level.end - pairing->first;
    for (size_t i = left > NEIGHBOURS ? left - NEIGHBOURS : 0; i < count; i++) {
        spans->lanes[i] &= (1u << (left - i - 1)) - 1;
    }
    spans->count = count;
    const bool going = work_spend(pairing->collector->work, count) && judge_spans(pairing, forms);
    spans->count = 0;
    return going;
}

/* On its own level a shape leaves those before it, which will have found it, and its neighbours. */
SPECIALISED bool pair_spans(pairing *pairing, touch_forms forms)
{
    span_list *spans = &pairing->spans;
    spans_look_up(spans, sorted_starts(pairing->grid, pairing->level));
    for (size_t i = 0; pairing->is_own_level && i < spans->count; i += WIDTH) {
        truths next = truths_from(spans->probes + i) + (int32_t)pairing->first + 1 + NEIGHBOURS;
        truths begins = truths_from(spans->begins + i);
        truths_to(spans->begins + i, begins + ((next - begins) & (next > begins)));
    }
    for (spans_advance(spans, 0); spans->count; spans_advance(spans, LANES)) {
        if (!work_spend(pairing->collector->work, spans->count)) return false;
        if (!pair_round(pairing, forms)) return false;
    }
    return true;
}

SPECIALISED bool pair_batch(pairing *pairing, size_t count, sorted_form probe_form,
                            sorted_form form)
{
    const touch_forms forms = {probe_form, form};
    const probe_cells *cells = &pairing->cells;
    span_list *spans = &pairing->spans;
    find_probe_cells(pairing->level, &pairing->probes, count, pairing->is_own_level,
                     &pairing->cells, probe_form);
    if (probe_form == form && pairing->is_own_level && !pair_neighbours(pairing, count, form)) {
        return false;
    }
    for (int32_t row = 0;; row++) {
        const int32_t offset = row * (int32_t)pairing->level->width;
        truths has_more = {0};
        size_t listed = spans->count;
        for (size_t i = 0; i < count; i += WIDTH) {
            truths rows = truths_from(cells->rows + i);
            truths first = truths_from(cells->first + i) + offset;
            listed = spans_add(spans, listed, rows > row, lane_numbers() + (int32_t)i, first,
                               first + truths_from(cells->columns + i));
            has_more |= rows > row + 1;
        }
        spans->count = listed;
        bool is_last = !truths_bits(has_more);
        if (!work_spend(pairing->collector->work, count / LANES + 1)) return false;
        if ((is_last || listed + count > SPAN_ROOM) && !pair_spans(pairing, forms)) return false;
        if (is_last) return true;
    }
}

static bool pair_sorted(const sorted_grid *asking, const sorted_level *askers,
                        const sorted_grid *grid, const sorted_level *level, uint32_t doubted,
                        collector *collector)
{
    if (!(askers->layers & level->masks) || !(askers->masks & level->layers)) return true;
    pairing pairing = {grid, level, askers == level, doubted | SORTED_LOOSE, collector, .first = 0};
    for (uint32_t first = askers->begin; first < askers->end; first += PROBE_BATCH) {
        size_t count = askers->end - first < PROBE_BATCH ? askers->end - first : PROBE_BATCH;
        start_batch(&pairing, asking, first);
        bool going = asking->form == SORTED_BALLS
                         ? FOR_FORM(grid->form, pair_batch, &pairing, count, SORTED_BALLS)
                         : FOR_FORM(grid->form, pair_batch, &pairing, count, SORTED_UPRIGHT);
        if (!going) return false;
    }
    return true;
}

#endif
