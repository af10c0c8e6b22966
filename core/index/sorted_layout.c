#include "index/sorted_layout.h"

#include <stdlib.h>
#include <string.h>

enum {
    SAMPLE_SIZE = 128,
    FEW_SHAPES = 16, /* this many are quicker to scan than to look up */
    OCTAVES = 256,   /* one for each exponent of a float */
    MOST_CELLS_A_SIDE = 1 << 20,
    SORTS_A_LAYOUT = 256
};

/* A row's height, in distances between neighbours. */
#define ROW_HEIGHT 2.4

/* There is a cell for each shape, or up to this many where they gather in crowds. */
#define MOST_CELLS_A_SHAPE 4.0

/* With more mates than this, the grid hash does better. */
#define MOST_MATES 64

/* Squares of lengths up to this are finite. */
#define LARGEST_EXTENT 1e15f

/* ---- When ---- */

bool sorted_layout_is_due(const sorted_layout *layout, uint32_t count)
{
    return layout->level_count == 0 || layout->sorts_since >= SORTS_A_LAYOUT ||
           count > layout->count + layout->count / 2 || count < layout->count / 2;
}

bool sorted_layout_is_outgrown(const sorted_layout *layout, float mates)
{
    for (uint32_t i = 0; i < layout->level_count; i++) {
        const sorted_level *level = &layout->levels[i];
        if (level->cell_count > 1 && level->reach > 2 * level->expected_reach) return true;
    }
    return mates > 1.5f * layout->mates + 1;
}

bool sorted_layout_serves(const sorted_layout *layout, float mates)
{
    for (uint32_t i = 0; i < layout->level_count; i++) {
        if (layout->levels[i].magnitude > LARGEST_EXTENT) return false;
    }
    return mates <= MOST_MATES;
}

/* ---- Where the shapes are, and how large ---- */

typedef struct census {
    double low[2], size[2];    /* around the centres of all but strays */
    uint32_t octaves[OCTAVES]; /* how many shapes have a reach with each exponent */
} census;

static int octave_of(float reach)
{
    uint32_t bits;
    memcpy(&bits, &reach, sizeof bits);
    return (int)(bits >> 23) % OCTAVES;
}

/* Every reach of the octave is below this. */
static double octave_end(int octave)
{
    return ldexp(1, octave - 126);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void take_census(const sorted_source *source, census *census)
{
    *census = (struct census){.low = {0}};
    bounds centres = bounds_empty();
    float sample[2][SAMPLE_SIZE];
    uint32_t drawn = 0;
    for (uint32_t i = 0; i < source->count; i++) {
        sorted_shape shape = source->shape_of(source->user, source->handles[i]);
        census->octaves[octave_of(sorted_reach(&shape, source->form))]++;
        bounds_grow(&centres, &(bounds){{shape.x, shape.y}, {shape.x, shape.y}}, 2);
        if ((uint64_t)drawn * source->count > (uint64_t)i * SAMPLE_SIZE) continue;
        sample[0][drawn] = shape.x;
        sample[1][drawn++] = shape.y;
    }
    for (int axis = 0; axis < 2; axis++) {
        qsort(sample[axis], drawn, sizeof(float), compare_floats);
        double low = sample[axis][drawn / 32];
        double high = sample[axis][drawn - 1 - drawn / 32];
        double margin = (high - low) / 2;
        census->low[axis] = greater(low - margin, centres.min[axis]);
        census->size[axis] = lesser(high + margin, centres.max[axis]) - census->low[axis];
    }
}

/* ---- What ---- */

static void set_cells(sorted_level *level, const census *census, double cells)
{
    double reach = level->expected_reach;
    double width = greater(census->size[0], 2 * reach);
    double height = greater(census->size[1], 2 * reach);
    double row_height = greater(ROW_HEIGHT * sqrt(width * height / cells), 2 * reach);
    double rows = lesser(ceil(height / row_height), lesser(cells, MOST_CELLS_A_SIDE));
    double columns = ceil(lesser(lesser(cells / rows, 4 * width / reach), MOST_CELLS_A_SIDE));

    const float origin[] = {(float)census->low[0], (float)census->low[1]};
    const float rate[] = {(float)(columns / width), (float)(rows / height)};
    const float last[] = {(float)columns - 1, (float)rows - 1};
    level->origin = (corner){origin[0], origin[1], origin[0], origin[1]};
    level->rate = (corner){rate[0], rate[1], rate[0], rate[1]};
    level->last = (corner){last[0], last[1], last[0], last[1]};
    level->row_height = (float)(height / rows);
    level->width = (uint32_t)columns;
    level->cell_count = (uint32_t)(columns * rows);
}

/* A level takes the median of the shapes that are left, and those that cost it little more. Each
 * level's `end` is for now the number that it takes. */
static void choose_levels(sorted_layout *layout, const census *census, uint32_t left)
{
    layout->level_count = 0;
    for (int octave = 0; left;) {
        int median = octave;
        for (uint32_t below = 0; (below += census->octaves[median]) <= left / 2;) median++;
        double spacing = sqrt(census->size[0] * census->size[1] / left);
        bool is_last = left <= FEW_SHAPES || layout->level_count == SORTED_MAX_LEVELS - 1;
        double limit = is_last ? INFINITY : greater(2 * octave_end(median), spacing / 2);

        sorted_level level = {.expected_reach = 0};
        for (; octave < OCTAVES && octave_end(octave) <= limit; octave++) {
            level.end += census->octaves[octave];
            if (census->octaves[octave] == 0) continue;
            level.expected_reach = (float)lesser(greater(octave_end(octave), 1e-9), LARGEST_EXTENT);
        }
        left -= level.end;
        level.limit = left ? (float)lesser(octave_end(octave - 1), BOUNDLESS) : INFINITY;
        set_cells(&level, census, level.end > FEW_SHAPES ? level.end : 1);
        layout->levels[layout->level_count++] = level;
    }
}

static bool reserve_cells(heap *heap, sorted_grid *grid)
{
    sorted_layout *layout = &grid->layout;
    layout->cell_count = 0;
    for (uint32_t i = 0; i < layout->level_count; i++) {
        layout->levels[i].first_cell = layout->cell_count;
        layout->cell_count += layout->levels[i].cell_count;
    }
    return buffer_reserve(heap, &grid->starts, layout->cell_count + 1, sizeof(uint32_t));
}

/* Gives more cells to each level whose shapes turn out to be in crowds. */
static void refine_cells(sorted_grid *grid, const sorted_source *source, const census *census)
{
    sorted_layout *layout = &grid->layout;
    uint32_t *counts = grid->starts.data;
    memset(counts, 0, layout->cell_count * sizeof *counts);
    for (uint32_t i = 0; i < source->count; i++) {
        sorted_shape shape = source->shape_of(source->user, source->handles[i]);
        counts[sorted_cell_of(layout, &shape, source->form)]++;
    }
    for (sorted_level *level = layout->levels; level < layout->levels + layout->level_count;
         level++) {
        uint64_t squares = 0;
        for (uint32_t i = 0; i < level->cell_count; i++) {
            squares += (uint64_t)counts[level->first_cell + i] * counts[level->first_cell + i];
        }
        double mates = (double)squares / level->end - 1;
        if (level->end <= FEW_SHAPES || mates <= 2) continue;
        set_cells(level, census, level->end * lesser(mates / 2, MOST_CELLS_A_SHAPE));
    }
}

bool sorted_layout_choose(heap *heap, sorted_grid *grid, const sorted_source *source)
{
    census census;
    take_census(source, &census);
    choose_levels(&grid->layout, &census, source->count);
    grid->layout.count = source->count;
    grid->layout.sorts_since = 0;
    if (!reserve_cells(heap, grid)) return false;
    refine_cells(grid, source, &census);
    return reserve_cells(heap, grid);
}
