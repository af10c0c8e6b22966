/* One cast through a sorted grid. Distances are along the cast's `way`. */
#ifndef CAROM_INDEX_SORTED_CAST_KERNELS_H
#define CAROM_INDEX_SORTED_CAST_KERNELS_H

#include "index/sorted_cast_lanes.h"

enum {
    NEARED_BATCH = 16,
    ROWS_A_STRETCH = 6 /* the length of a cast's first stretch */
};

/* The shapes that a cast comes near, and how soon. */
typedef struct neared {
    size_t count;
    uint32_t handles[NEARED_BATCH + LANES];
    uint32_t entries[NEARED_BATCH + LANES]; /* the bits of floats that are not negative */
} neared;

/* A part of a cast's way. */
typedef struct stretch {
    float from, to;
    float x, y, way_x, way_y; /* the cast's */
    float speed;              /* the length of that way */
    float half_x, half_y;     /* the cast's, with slack for all rounding up to `to` */
} stretch;

/* Nearest first, and one at a time, since the first mostly leaves the others out of reach. */
static inline bool hand_over(neared *neared, cast *cast)
{
    size_t count = neared->count;
    neared->count = 0;
    work_spend(cast->work, count);
    do {
        uint64_t least = UINT64_MAX;
        for (size_t i = 0; i < count; i++) {
            uint64_t key = (uint64_t)(neared->entries[i] & INT32_MAX) << 32 | i;
            least = key < least ? key : least;
        }
        size_t nearest = (uint32_t)least;
        float entry;
        memcpy(&entry, &neared->entries[nearest], sizeof entry);
        if (entry > cast->length) break;
        uint32_t handle = neared->handles[nearest] % MAX_HANDLES;
        cast_shorten(cast, cast->take(cast->user, &handle, 1));
        count--;
        neared->handles[nearest] = neared->handles[count];
        neared->entries[nearest] = neared->entries[count];
    } while (count);
    return cast->length >= 0 && !work_is_spent(cast->work);
}

SPECIALISED bool cast_at_span(const sorted_columns *columns, size_t begin, size_t end,
                              const stretch *way, cast *cast, neared *neared, sorted_form form)
{
    size_t block = begin;
    size_t count = neared->count;
    const float slowness = 1 / way->speed;
    const wide_way wide = {floats_of(way->x),
                           floats_of(way->y),
                           floats_of(way->way_x * slowness),
                           floats_of(way->way_y * slowness),
                           floats_of(way->half_x),
                           floats_of(way->half_y)};
    do {
        for (size_t at = block; at < block + LANES; at += WIDTH) {
            wide_shape shape = shapes_at(columns, at, form);
            floats entry;
            truths near =
                lanes_neared(&shape, &wide, floats_of(cast->length * way->speed), &entry, form) &
                first_lanes((int32_t)(end - at));
            truths_gather(near, (truths)(entry * slowness), neared->entries + count);
            count +=
                truths_gather(near, truths_from(columns->handles + at), neared->handles + count);
        }
        if (LIKELY(count < NEARED_BATCH)) continue;
        neared->count = count;
        count = 0;
        if (!hand_over(neared, cast)) return false;
    } while ((block += LANES) < end);
    neared->count = count;
    cast->work->left -= (int64_t)(block - begin) / LANES;
    return true;
}

/* Takes the rows in the order that the cast passes them, and of each the cells that it passes. */
SPECIALISED bool cast_stretch(const sorted_grid *grid, const sorted_level *level,
                              const stretch *way, cast *cast, neared *neared, sorted_form form)
{
    const float reach_x = level->reach + way->half_x;
    const float lead_x = copysignf(reach_x, way->way_x);
    const float lead_y = copysignf(level->reach + way->half_y, way->way_y);
    const bool falls = signbit(way->way_y);
    const cell_corners ends =
        sorted_cells_of(level, (corner){0, way->y + way->way_y * way->from - lead_y, 0,
                                        way->y + way->way_y * way->to + lead_y});
    const int32_t step = falls ? -1 : 1;
    const uint32_t *level_starts = sorted_starts(grid, level);

    /* A row is in reach from `lead_y` before its near side to as far beyond its other. */
    float enter = way->from;
    for (int32_t row = ends[1];; row += step) {
        float side = level->origin[1] + (float)(row + !falls) * level->row_height - way->y;
        float leave = row == ends[3] ? way->to : (side + lead_y) * cast->near_rate[1];
        leave = float_max(float_min(float_min(leave, way->to), cast->length), enter);
        float first = way->x + way->way_x * enter - lead_x;
        float last = way->x + way->way_x * leave + lead_x;
        cell_corners cells =
            sorted_cells_of(level, (corner){float_min(first, last), 0, float_max(first, last), 0});
        const uint32_t *starts = level_starts + (size_t)row * level->width;
        if (!cast_at_span(&grid->columns, starts[cells[0]], starts[cells[2] + 1], way, cast, neared,
                          form)) {
            return false;
        }
        if (neared->count && !hand_over(neared, cast)) return false;
        enter = float_max((side - lead_y) * cast->near_rate[1], way->from);
        if ((row == ends[3]) | (enter > cast->length)) return true;
    }
}

/* A cast along a row would scan all of it, however near its hit. So it goes in stretches, each
 * twice as long as the last. */
SPECIALISED bool cast_on_level(const sorted_grid *grid, const sorted_level *level, cast *cast,
                               neared *neared, sorted_form form)
{
    float enter = 0;
    float leave = cast->length;
    for (int axis = 0; axis < 2; axis++) {
        const float ends[] = {level->low[axis], level->high[axis]};
        float near = ends[cast->near_row[axis] & 1];
        float far = ends[~cast->near_row[axis] & 1];
        enter = float_max(enter, (near - cast->near[axis]) * cast->near_rate[axis]);
        leave = float_min(leave, (far - cast->far[axis]) * cast->far_rate[axis]);
    }
    if (!(enter <= leave)) return true;

    stretch way = {.to = enter,
                   .x = (float)cast->origin[0],
                   .y = (float)cast->origin[1],
                   .way_x = (float)cast->way[0],
                   .way_y = (float)cast->way[1]};
    way.speed = sqrtf(way.way_x * way.way_x + way.way_y * way.way_y);
    const float half[] = {(float)cast->half[0], (float)cast->half[1]};
    const float magnitude = fabsf(way.x) + fabsf(way.y) + half[0] + half[1] +
                            fabsf(level->origin[1]) + 2 * level->reach;
    float length = float_max(ROWS_A_STRETCH * level->row_height, enter * CAST_SLACK);
    do {
        way.from = way.to;
        way.to = float_min(way.from + length, float_min(leave, cast->length));
        length *= 2;
        float slack = (magnitude + 2 * way.to) * CAST_SLACK + SORTED_LEAST_SLACK;
        way.half_x = half[0] + slack;
        way.half_y = half[1] + slack;
        if (!cast_stretch(grid, level, &way, cast, neared, form)) return false;
    } while (way.to < float_min(leave, cast->length));
    return !work_is_spent(cast->work);
}

/* Large shapes first: they are the likeliest to cut the cast short. */
SPECIALISED bool cast_on_levels(const sorted_grid *grid, cast *cast, sorted_form form)
{
    neared neared;
    neared.count = 0;
    for (uint32_t i = grid->layout.level_count; i--;) {
        if (!cast_on_level(grid, &grid->layout.levels[i], cast, &neared, form)) return false;
    }
    return true;
}

static bool cast_in_sorted(const sorted_grid *grid, cast *cast)
{
    return FOR_FORM(grid->form, cast_on_levels, grid, cast);
}

#endif
