/* The sorted grid: for circles and boxes in 2D that move all at once, or not at all.
 *
 * Shapes are counting-sorted by the cell of their centre, row after row, into one column for each
 * of their values. The cells that a probe covers in a row are then one span of the columns, and it
 * is tested against the shapes themselves, a vector at a time. Rows are tall and cells narrow,
 * since a search pays for each row but not for each cell. The outermost cells have no end, so space
 * has no edge. Shapes of very different sizes are on different levels.
 *
 * Between sorts a shape can be taken out, or moved a little: it stays filed in the cell that it was
 * sorted into, and searches widen to allow for that. */
#ifndef CAROM_INDEX_SORTED_GRID_H
#define CAROM_INDEX_SORTED_GRID_H

#include "index/sorted_search.h"

enum { SORTED_MAX_LEVELS = 4 };

/* The most general shape in a grid, which says what columns it has. */
typedef enum sorted_form { SORTED_BALLS, SORTED_UPRIGHT, SORTED_ROTATED } sorted_form;

/* A circle or a box: either `radius` or `half` is zero. */
typedef struct sorted_shape {
    float x, y, radius;
    float half_x, half_y;
    float cosine, sine;
    uint32_t id, layer, mask;
    uint32_t tags;
} sorted_shape;

/* Each vector has x and y twice over, to serve a box's two corners at once. */
typedef struct sorted_level {
    corner origin, rate, last; /* a cell is (place - origin) * rate, from 0 to `last` */
    uint32_t width;            /* cells to a row */
    uint32_t first_cell, cell_count;
    float row_height;
    float limit;          /* it takes shapes that reach no further than this from their centre */
    float expected_reach; /* what its cells were chosen for */

    /* As of the last sort or refit. */
    uint32_t begin, end;    /* its span of the columns */
    float drift;            /* along an axis, no shape is further from where it was sorted */
    float reach;            /* nor does any extend further from there */
    float low[2], high[2];  /* around its shapes */
    uint32_t layers, masks; /* the bits that any of them has */
    float magnitude;        /* the largest of those coordinates */
} sorted_level;

typedef struct sorted_layout {
    uint32_t level_count, cell_count;
    sorted_level levels[SORTED_MAX_LEVELS];

    /* When it was chosen. */
    uint32_t count;
    float mates; /* how many others an average shape shared its cell with */
    uint32_t sorts_since;
} sorted_layout;

typedef struct sorted_grid {
    uint32_t count; /* less those taken out */
    sorted_form form;
    bool has_filters; /* false: it keeps no layers or masks, and a probe refuses nothing */
    const struct sorted_kernels *kernels;
    sorted_columns columns;
    buffer storage; /* of the columns */
    buffer starts;  /* by cell, and one more: where its shapes begin in the columns */
    buffer places;  /* by handle: where in the columns */
    sorted_layout layout;
} sorted_grid;

void sorted_grid_init(sorted_grid *grid, bool simd);

/* Leaves it empty, and ready for use. */
void sorted_grid_free(heap *heap, sorted_grid *grid);

void sorted_grid_remove(sorted_grid *grid, uint32_t handle);

/* How much further shapes may move along an axis before a sort is cheaper than wider searches. */
float sorted_grid_leeway(const sorted_grid *grid);

/* Allows for shapes whose `x` and `y` have each been changed by up to `step`. */
void sorted_grid_widen(sorted_grid *grid, float step);

/* ---- Cells ---- */

typedef int32_t cell_corners __attribute__((vector_size(16)));

/* It never falls as a place rises, which is all that makes searches right under rounding. */
SPECIALISED cell_corners sorted_cells_of(const sorted_level *level, corner places)
{
    corner cells = corner_max((places - level->origin) * level->rate, (corner){0});
    return __builtin_convertvector(corner_min(cells, level->last), cell_corners);
}

static inline const uint32_t *sorted_starts(const sorted_grid *grid, const sorted_level *level)
{
    return (const uint32_t *)grid->starts.data + level->first_cell;
}

/* Of a place in the columns of a grid that is not SORTED_ROTATED. Once its shape has been taken
 * out, that lies at SORTED_NOWHERE. */
SPECIALISED bounds sorted_bounds_at(const sorted_grid *grid, uint32_t at)
{
    const sorted_columns *columns = &grid->columns;
    float half_x = columns->radius[at] + (grid->form == SORTED_BALLS ? 0 : columns->half_x[at]);
    float half_y = columns->radius[at] + (grid->form == SORTED_BALLS ? 0 : columns->half_y[at]);
    return (bounds){{columns->x[at] - half_x, columns->y[at] - half_y, 0},
                    {columns->x[at] + half_x, columns->y[at] + half_y, 0}};
}

/* Beyond any probe, yet finite through a few sums. */
#define SORTED_NOWHERE 0x1p125f

static inline bool sorted_is_vacant(const sorted_grid *grid, uint32_t at)
{
    return grid->columns.x[at] == SORTED_NOWHERE;
}

/* ---- Searching ---- */

/* Like the other kernels, these are compiled for each instruction set, and every version finds the
 * same in the same order. They return false if stopped, and leave the last flush to the caller. */
typedef struct sorted_kernels {
    /* Sets the level's drift, reach, bounds, layers and masks. */
    void (*measure)(const sorted_grid *grid, sorted_level *level);

    /* By their boxes, as the other indexes do. Not for SORTED_ROTATED. */
    bool (*find)(const sorted_grid *grid, finder *finder);

    /* Only shapes that the cast comes near, which is fewer than their boxes would give. */
    bool (*cast)(const sorted_grid *grid, cast *cast);
    bool (*cast_batch)(const sorted_grid *grid, cast_batch *batch);

    /* Adds to `hits`, and sets `ends` to where each probe's ids end there. Once it has added
     * PROBE_HITS_ENOUGH, it cuts the batch short. It returns false only when out of memory. */
    bool (*probe)(const sorted_grid *grid, const sorted_level *level, probe_batch *batch,
                  probe_hits *hits, uint32_t *ends);

    /* The shapes of one level, which are not SORTED_ROTATED, probe another level or the same. */
    bool (*pair)(const sorted_grid *asking, const sorted_level *askers, const sorted_grid *grid,
                 const sorted_level *level, uint32_t doubted, collector *collector);
} sorted_kernels;

extern const sorted_kernels portable_sorted_kernels;
extern const sorted_kernels avx2_sorted_kernels;

static inline bool sorted_grid_find(const sorted_grid *grid, finder *finder)
{
    return grid->count == 0 || grid->kernels->find(grid, finder);
}

static inline bool sorted_grid_cast(const sorted_grid *grid, cast *cast)
{
    return grid->count == 0 || grid->kernels->cast(grid, cast);
}

static inline bool sorted_grid_cast_batch(const sorted_grid *grid, cast_batch *batch)
{
    return grid->count == 0 || grid->kernels->cast_batch(grid, batch);
}

/* These pair by layers and masks. A pair is doubtful too if the shape that was found is
 * SORTED_LOOSE or has a tag of `doubted`, or if both are SORTED_KIN. */
bool sorted_grid_pairs(const sorted_grid *grid, uint32_t doubted, collector *collector);
bool sorted_grid_pairs_with(const sorted_grid *asking, const sorted_grid *grid, uint32_t doubted,
                            collector *collector);

#endif
