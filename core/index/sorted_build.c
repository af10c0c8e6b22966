#include "index/sorted_build.h"

#include <string.h>

/* Hands out the columns in turn. Each is padded, for those who read ahead. */
typedef struct column_maker {
    char *next;
    size_t count, stride;
} column_maker;

static void *next_column(column_maker *maker, bool is_needed)
{
    if (!is_needed) return NULL;
    char *column = maker->next;
    memset(column + maker->count * sizeof(float), 0, SORTED_LOOK_AHEAD * sizeof(float));
    maker->next += maker->stride;
    return column;
}

bool sorted_grid_reserve(heap *heap, sorted_grid *grid, const sorted_source *source)
{
    /* An odd number of cache lines keeps the columns from competing for the same ones. */
    size_t stride = (((source->count + SORTED_LOOK_AHEAD) * sizeof(float) / 64 + 1) | 1) * 64;
    size_t column_count = 5 + 2 * (size_t)source->has_filters + 2 * (size_t)source->form;
    if (!buffer_reserve(heap, &grid->storage, column_count, stride) ||
        !buffer_reserve(heap, &grid->places, source->handle_count, sizeof(uint32_t))) {
        return false;
    }
    column_maker maker = {grid->storage.data, source->count, stride};
    sorted_columns *columns = &grid->columns;
    columns->x = next_column(&maker, true);
    columns->y = next_column(&maker, true);
    columns->radius = next_column(&maker, true);
    columns->ids = next_column(&maker, true);
    columns->handles = next_column(&maker, true);
    columns->layers = next_column(&maker, source->has_filters);
    columns->masks = next_column(&maker, source->has_filters);
    columns->half_x = next_column(&maker, source->form >= SORTED_UPRIGHT);
    columns->half_y = next_column(&maker, source->form >= SORTED_UPRIGHT);
    columns->cosine = next_column(&maker, source->form == SORTED_ROTATED);
    columns->sine = next_column(&maker, source->form == SORTED_ROTATED);
    grid->count = source->count;
    grid->form = source->form;
    grid->has_filters = source->has_filters;
    return true;
}

/* The loops below read a few places before they write to any. A processor may not start a read
 * until it knows where each earlier write goes, and would otherwise take the shapes one at a time.
 */
enum { GROUP = 4 };

static void count_cells(uint32_t *counts, const uint32_t *cells, size_t count)
{
    size_t i = 0;
    for (; i + GROUP <= count; i += GROUP) {
        const size_t group[GROUP] = {cells[i], cells[i + 1], cells[i + 2], cells[i + 3]};
        for (size_t j = 0; j < GROUP; j++) counts[group[j]]++;
    }
    for (; i < count; i++) counts[cells[i]]++;
}

/* Turns counts into where each cell ends, and returns the sum of their squares. */
static uint64_t sum_counts(uint32_t *counts, size_t count)
{
    uint64_t squares = 0;
    uint32_t total = 0;
#pragma GCC unroll 4
    for (size_t cell = 0; cell < count; cell++) {
        squares += (uint64_t)counts[cell] * counts[cell];
        counts[cell] = total += counts[cell];
    }
    return squares;
}

/* Turns cells into places, and each cell's end into its start. */
static void take_places(uint32_t *ends, uint32_t *cells, size_t count)
{
    size_t i = 0;
    for (; i + GROUP <= count; i += GROUP) {
        const size_t group[GROUP] = {cells[i], cells[i + 1], cells[i + 2], cells[i + 3]};
        for (size_t j = 0; j < GROUP; j++) cells[i + j] = --ends[group[j]];
    }
    for (; i < count; i++) cells[i] = --ends[cells[i]];
}

/* Sets `to[at[i]]` to `values[i]`. */
static void scatter(uint32_t *to, const uint32_t *at, const uint32_t *values, size_t count)
{
    size_t i = 0;
    for (; i + GROUP <= count; i += GROUP) {
        const size_t group[GROUP] = {at[i], at[i + 1], at[i + 2], at[i + 3]};
        for (size_t j = 0; j < GROUP; j++) to[group[j]] = values[i + j];
    }
    for (; i < count; i++) to[at[i]] = values[i];
}

float sorted_grid_place(sorted_grid *grid, const sorted_source *source)
{
    sorted_layout *layout = &grid->layout;
    uint32_t *starts = grid->starts.data;
    uint32_t *cells = grid->columns.ids;
    memset(starts, 0, (layout->cell_count + 1) * sizeof *starts);
    count_cells(starts, cells, source->count);
    uint64_t squares = sum_counts(starts, layout->cell_count + 1);
    take_places(starts, cells, source->count);
    scatter(grid->columns.handles, cells, source->handles, source->count);
    scatter(grid->places.data, source->handles, cells, source->count);
    for (sorted_level *level = layout->levels; level < layout->levels + layout->level_count;
         level++) {
        level->begin = starts[level->first_cell];
        level->end = starts[level->first_cell + level->cell_count];
    }
    return (float)squares / (float)source->count - 1;
}
