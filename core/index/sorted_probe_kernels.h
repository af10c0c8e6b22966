/* Listing the shapes of a sorted grid's level that each probe of a batch touches. The lists must be
 * in the probes' order, so here a span is cut into its blocks beforehand. */
#ifndef CAROM_INDEX_SORTED_PROBE_KERNELS_H
#define CAROM_INDEX_SORTED_PROBE_KERNELS_H

#include "index/sorted_touch_lanes.h"

typedef struct probing {
    const sorted_grid *grid;
    const probe_batch *batch;
    probe_hits *hits;
    uint32_t *ends;
    probe_cells cells;
    span_list blocks;
} probing;

OUT_OF_LINE static bool list_doubtful(probing *probing, const uint32_t *sure)
{
    const span_list *blocks = &probing->blocks;
    probe_hits *hits = probing->hits;
    handle_pair *doubtful = scratch_reserve(
        hits->doubtful, hits->doubtful_count + blocks->count * LANES, sizeof *doubtful);
    for (size_t i = 0; doubtful && i < blocks->count; i++) {
        const uint32_t *handles = probing->grid->columns.handles + blocks->begins[i];
        for (uint32_t lanes = blocks->lanes[i] ^ sure[i]; lanes; lanes &= lanes - 1) {
            doubtful[hits->doubtful_count++] =
                (handle_pair){blocks->probes[i], handles[__builtin_ctz(lanes)] % MAX_HANDLES};
        }
    }
    return doubtful;
}

/* False when out of memory. */
SPECIALISED bool probe_blocks(probing *probing, touch_forms forms)
{
    span_list *blocks = &probing->blocks;
    const probe_batch *batch = probing->batch;
    const sorted_columns shapes = probing->grid->columns;
    const sorted_columns probes = batch->probes;
    const size_t count = blocks->count;
    const uint32_t doubted = batch->doubted;
    uint32_t sure[SPAN_ROOM + LANES];
    uint32_t doubtful = 0;
    for (size_t i = 0; i < count; i++) {
        size_t probe = blocks->probes[i];
        size_t at = blocks->begins[i];
        float slack = probing->cells.slack[probe];
        uint32_t maybe =
            span_lanes(blocks, i) & block_touches(&shapes, at, &probes, probe, slack, forms);
        uint32_t surely = block_touches(&shapes, at, &probes, probe, -slack, forms);
        if (shapes.layers) maybe &= block_passes(&shapes, at, batch->mask, batch->refused);
        if (forms.shapes != SORTED_BALLS || doubted)
            surely &= block_lacks(shapes.handles + at, doubted | SORTED_LOOSE);
        blocks->lanes[i] = maybe;
        sure[i] = maybe & surely;
        doubtful |= maybe & ~surely;
    }
    probe_hits *hits = probing->hits;
    uint32_t *ids = scratch_reserve(hits->ids, hits->count + (count + 2) * LANES, sizeof *ids);
    if (!ids || (doubtful && !list_doubtful(probing, sure))) return false;
    size_t listed = hits->count;
    uint32_t totals[SPAN_ROOM + LANES];
    for (size_t i = 0; i < count; i++) {
        listed += block_gather(sure[i], shapes.ids + blocks->begins[i], ids + listed);
        totals[i] = (uint32_t)listed;
    }
    for (size_t i = 0; i < count; i++) probing->ends[blocks->probes[i]] = totals[i];
    work_spend(batch->work, count + (listed - hits->count));
    hits->count = listed;
    blocks->count = 0;
    return true;
}

/* Adds up to LANES blocks of a span. */
SPECIALISED size_t add_blocks(span_list *blocks, size_t count, uint32_t probe, uint32_t begin,
                              uint32_t end)
{
    block_fill(blocks->probes + count, probe);
    block_fill(blocks->ends + count, end);
    for (int32_t lane = 0; lane < LANES; lane += WIDTH) {
        truths_to(blocks->begins + count + lane, (lane_numbers() + lane) * LANES + (int32_t)begin);
    }
    uint32_t needed = (end - begin + LANES - 1) / LANES;
    return count + (needed < LANES ? needed : LANES);
}

SPECIALISED bool probe_level_of(probing *probing, const sorted_level *level, size_t *done,
                                sorted_form probe_form, sorted_form form)
{
    const touch_forms forms = {probe_form, form};
    const probe_cells *cells = &probing->cells;
    const uint32_t *level_starts = sorted_starts(probing->grid, level);
    const size_t width = level->width;
    const size_t most = probing->hits->count + PROBE_HITS_ENOUGH;
    const size_t most_doubtful = probing->hits->doubtful_count + PROBE_HITS_ENOUGH;
    find_probe_cells(level, &probing->batch->probes, *done, false, &probing->cells, probe_form);
    size_t count = 0;
    for (uint32_t probe = 0; probe < *done; probe++) {
        const uint32_t *starts = level_starts + cells->first[probe];
        const size_t columns = cells->columns[probe];
        probing->batch->work->left -= cells->rows[probe];
        for (size_t row = 0; row < cells->rows[probe]; row++) {
            uint32_t begin = starts[row * width];
            uint32_t end = starts[row * width + columns];
            do {
                count = add_blocks(&probing->blocks, count, probe, begin, end);
                if (LIKELY(count < SPAN_ROOM)) continue;
                probing->blocks.count = count;
                count = 0;
                if (!probe_blocks(probing, forms)) return false;
                if (probing->hits->count > most || probing->hits->doubtful_count > most_doubtful ||
                    work_is_spent(probing->batch->work)) {
                    *done = probe + 1;
                }
            } while (UNLIKELY((begin += LANES * LANES) < end));
        }
    }
    probing->blocks.count = count;
    return probe_blocks(probing, forms);
}

static bool probe_sorted(const sorted_grid *grid, const sorted_level *level, probe_batch *batch,
                         probe_hits *hits, uint32_t *ends)
{
    probing probing;
    probing.grid = grid;
    probing.batch = batch;
    probing.hits = hits;
    probing.ends = ends;
    memset(ends, 0, batch->count * sizeof *ends);
    uint32_t end = (uint32_t)hits->count;
    size_t done = batch->count;
    bool has_memory =
        batch->are_circles
            ? FOR_FORM(grid->form, probe_level_of, &probing, level, &done, SORTED_BALLS)
            : FOR_FORM(grid->form, probe_level_of, &probing, level, &done, SORTED_UPRIGHT);
    for (size_t i = 0; i < done; i++) ends[i] = end = ends[i] > end ? ends[i] : end;
    batch->count = done;
    return has_memory;
}

#endif
