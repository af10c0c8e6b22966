#include "index/grid_layout.h"

#include <stdlib.h>
#include <string.h>

#include "geom/dvec.h"

enum {
    FEW_BOXES = 64,       /* this many are quicker to scan than to look up */
    EXAMINED_BLOCKS = 128 /* enough to tell the boxes to a cell within a tenth */
};

/* How many others a box should find in its cell. Spread evenly, they fill a block well with few
 * cells spilling into a second. Where they gather in crowds, larger cells cost the crowds little
 * and storage searches many empty cells between them. */
#define EVEN_MATES 9.0
#define CROWD_MATES 40.0

/* Boxes fill out their extent if there are at least this many for each of its cells. */
#define COMPACT 2.5

static uint32_t mix(uint32_t value)
{
    value = (value ^ value >> 16) * 0x9E3779B1u;
    value = (value ^ value >> 15) * 0x85EBCA77u;
    return value ^ value >> 13;
}

/* The level that takes any box, with its one bucket at `first`. */
static grid_level grid_last_level(uint32_t first)
{
    return (grid_level){.limit = INFINITY, .first = first, .buckets = 1};
}

grid_layout grid_layout_initial(float cell)
{
    return (grid_layout){.cell = cell, .level_count = 1, .levels = {grid_last_level(0)}};
}

/* ---- When ---- */

static bool share_a_cell(const grid_level *level, const block *block, uint32_t lane, int dims)
{
    for (int axis = 0; axis < dims; axis++) {
        const float *mins = block->rows[2 * axis];
        if (grid_cell(level, mins[lane]) != grid_cell(level, mins[0])) return false;
    }
    return true;
}

static float count_occupancy(const grid_layout *layout, const pool *pool)
{
    uint32_t cells = 0;
    uint32_t boxes = 0;
    for (uint32_t i = 0; i < EXAMINED_BLOCKS && i < pool->used; i++) {
        uint32_t number = pool->used <= EXAMINED_BLOCKS ? i : mix(i) % pool->used;
        const block *block = pool_block(pool, number, pool->dims);
        if (block->count == 0) continue;
        uint32_t level = pool_places(pool)[block->handles[0]] >> PLACE_TAG_SHIFT;
        cells++;
        for (uint32_t lane = 0; lane < block->count; lane++) {
            boxes += share_a_cell(&layout->levels[level], block, lane, pool->dims);
        }
    }
    return cells ? (float)boxes / (float)cells : 1;
}

grid_health grid_layout_examine(const grid_layout *layout, const pool *pool)
{
    return (grid_health){.count = pool->count,
                         .misfits = layout->levels[layout->level_count - 1].count,
                         .overflow = (float)pool->overflow / (float)(pool->count + 1),
                         .occupancy = count_occupancy(layout, pool)};
}

bool grid_layout_is_outgrown(grid_layout *layout, const pool *pool)
{
    const grid_health *then = &layout->tuned;
    uint32_t count = pool->count;
    if (count > then->count + then->count / 4 + FEW_BOXES || count + FEW_BOXES < then->count / 3) {
        return true;
    }
    if (layout->changes < count / 3 + FEW_BOXES) return false;
    layout->changes = 0;

    grid_health now = grid_layout_examine(layout, pool);
    if (now.misfits > 2 * then->misfits + FEW_BOXES) return true;
    if (count < 2 * FEW_BOXES) return false;
    return fabsf(now.overflow - then->overflow) > 0.04f || now.occupancy > then->occupancy * 1.7f ||
           now.occupancy < then->occupancy / 1.5f;
}

/* ---- A sample of the boxes that have no level yet ---- */

typedef struct tally {
    uint32_t key, count;
} tally;

typedef struct sample {
    int dims;
    uint32_t population; /* the boxes that it stands for */
    uint32_t count, capacity;
    bounds *boxes;
    float *values; /* room for one a box */
    tally *tallies;
    uint32_t tally_count; /* a power of two, at least twice `capacity` */
} sample;

/* Large enough for about a hundred of its pairs to share a cell of the right size. */
static uint32_t sample_size(uint32_t population)
{
    return (uint32_t)sqrt(50.0 * population) + FEW_BOXES;
}

typedef struct census {
    uint32_t count;
    float largest;
    bounds corners; /* around their min corners */
} census;

/* Counts the boxes with a size above `floor` and up to `ceiling`; draws from them if asked. */
SPECIALISED census survey_in(const pool *pool, float floor, float ceiling, sample *drawn, int dims)
{
    census census = {.corners = bounds_empty()};
    double share = drawn ? 0.8 * sample_size(drawn->population) / drawn->population : 0;
    uint32_t luck = (uint32_t)(lesser(share, 1) * UINT32_MAX);
    for (uint32_t number = 0; number < pool->used; number++) {
        const block *block = pool_block(pool, number, dims);
        for (uint32_t lane = 0; lane < block->count; lane++) {
            bounds box = block_get(block, lane, dims);
            float size = bounds_size(&box, dims);
            if (size <= floor || size > ceiling) continue;
            if (drawn && UNLIKELY(mix(block->handles[lane]) <= luck) &&
                drawn->count < drawn->capacity) {
                drawn->boxes[drawn->count++] = block_get(block, lane, dims);
            }
            for (int axis = 0; axis < dims; axis++) box.max[axis] = box.min[axis];
            bounds_grow(&census.corners, &box, dims);
            census.largest = size > census.largest ? size : census.largest;
            census.count++;
        }
    }
    if (dims == 2) census.corners.min[2] = census.corners.max[2] = 0;
    return census;
}

static census survey(const pool *pool, float floor, float ceiling, sample *drawn)
{
    return pool->dims == 2 ? survey_in(pool, floor, ceiling, drawn, 2)
                           : survey_in(pool, floor, ceiling, drawn, 3);
}

/* How many others an average box shares its cell with, or its bucket if the level has any yet. */
static double count_mates(const sample *sample, const grid_level *level)
{
    memset(sample->tallies, 0, sample->tally_count * sizeof *sample->tallies);
    double pairs = 0;
    for (uint32_t i = 0; i < sample->count; i++) {
        int32_t cell[3];
        uint32_t key = 0;
        for (int axis = 0; axis < 3; axis++) {
            cell[axis] = grid_cell(level, sample->boxes[i].min[axis]);
            key = key * 0x2545F491u + (uint32_t)cell[axis];
        }
        if (level->buckets) key = grid_bucket(level, cell, sample->dims);

        uint32_t at = mix(key) & (sample->tally_count - 1);
        while (sample->tallies[at].count && sample->tallies[at].key != key) {
            at = (at + 1) & (sample->tally_count - 1);
        }
        sample->tallies[at].key = key;
        pairs += sample->tallies[at].count++;
    }
    return 2 * pairs / sample->count * (sample->population - 1) / greater(sample->count - 1, 1);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* ---- What ---- */

/* The finest cells that still tell apart the positions of all but a few strays. */
static double finest_cell(const sample *sample)
{
    for (uint32_t i = 0; i < sample->count; i++) {
        sample->values[i] = (float)dvec_magnitude(dvec_of(bounds_to_aabb(sample->boxes[i]).min));
    }
    qsort(sample->values, sample->count, sizeof(float), compare_floats);
    return greater(sample->values[sample->count - 1 - sample->count / 50] * 2 / GRID_MAX_CELL,
                   1e-9);
}

/* The cell that fits the median box and those like it, with room to rotate. */
static double snug_cell(const sample *sample)
{
    float *sizes = sample->values;
    for (uint32_t i = 0; i < sample->count; i++) sizes[i] = bounds_size(&sample->boxes[i], 3);
    qsort(sizes, sample->count, sizeof(float), compare_floats);
    uint32_t last = sample->count / 2;
    while (last + 1 < sample->count && sizes[last + 1] <= 3 * sizes[sample->count / 2]) last++;
    return sizes[last] * 1.2 / GRID_FILL;
}

/* The largest cell from `least` up with no more than `allowed` mates, by bisection. */
static double roomy_cell(const sample *sample, double least, double most, double allowed)
{
    /* Boxes piled on one spot are mates at any size, and must not hold the others' cells down. */
    double crowded = count_mates(sample, &(grid_level){.rate = (float)(1 / least)});
    if (crowded > 2 * CROWD_MATES) allowed += crowded;
    while (most > least * 1.06) {
        double middle = sqrt(least * most);
        if (count_mates(sample, &(grid_level){.rate = (float)(1 / middle)}) > allowed) {
            most = middle;
        } else {
            least = middle;
        }
    }
    return least;
}

/* Sets how many cells the census spans along each axis, and returns how many in all. */
static double count_cells(const census *census, const grid_level *level, double sides[3])
{
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = grid_cell(level, census->corners.max[axis]) -
                      grid_cell(level, census->corners.min[axis]) + 1;
    }
    return sides[0] * sides[1] * sides[2];
}

static double choose_cell(const sample *sample, const census *census, double least)
{
    double most = bounds_size(&census->corners, 3);
    double cell = roomy_cell(sample, least, most, EVEN_MATES);
    double sides[3];
    double cells = count_cells(census, &(grid_level){.rate = (float)(1 / cell)}, sides);
    return cells * COMPACT <= census->count ? cell : roomy_cell(sample, cell, most, CROWD_MATES);
}

static uint32_t prime_from(uint32_t number)
{
    for (uint32_t factor = 2; factor * factor <= number; factor++) {
        if (number % factor) continue;
        number++;
        factor = 1;
    }
    return number;
}

static void set_strides(grid_level *level, double width, double height)
{
    level->strides[0] = 1 % level->buckets;
    level->strides[1] = (uint32_t)((uint64_t)width % level->buckets);
    level->strides[2] = (uint32_t)((uint64_t)width * (uint64_t)height % level->buckets);
}

static void choose_buckets(const sample *sample, const census *taken, grid_level *level)
{
    /* Boxes that fill out their extent, or nearly, get a bucket for each cell of it. */
    double sides[3];
    double cells = count_cells(taken, level, sides);
    bool compact = cells <= taken->count / COMPACT + LANES;
    level->buckets = compact ? (uint32_t)cells : prime_from(taken->count / 4 + 2);
    set_strides(level, sides[0], sides[1]);
    if (compact) return;

    /* Others wrap around. A prime count spreads any straight line of cells over all the buckets. */
    double side = 1;
    while (side * side * (sample->dims == 3 ? side : 1) < level->buckets) side++;
    static const double stretches[] = {1, 0.71, 1.41, 0.55, 1.93};
    double fewest = INFINITY;
    grid_level trial = *level;
    for (size_t i = 0; i <= sizeof stretches / sizeof *stretches; i++) {
        double mates = count_mates(sample, &trial);
        if (mates < fewest * 0.9) {
            fewest = mates;
            *level = trial;
        }
        double width = ceil(side * stretches[i % (sizeof stretches / sizeof *stretches)]);
        set_strides(&trial, width, width);
    }
}

static void plan_levels(const pool *pool, sample *sample, grid_layout *planned)
{
    uint32_t left = pool->count;
    uint32_t first = 0;
    float floor = -1;
    float set_cell = planned->cell;
    planned->level_count = 0;
    while (left > FEW_BOXES && planned->level_count < GRID_MAX_LEVELS - 1) {
        sample->count = 0;
        sample->population = left;
        census rest = survey(pool, floor, BOUNDLESS, sample);
        if (rest.count <= FEW_BOXES || sample->count == 0) break;

        double finest = finest_cell(sample);
        double cell = set_cell > 0 ? greater(set_cell, finest)
                                   : choose_cell(sample, &rest, greater(snug_cell(sample), finest));
        set_cell = 0;
        grid_level level = {.rate = (float)(1 / cell), .limit = (float)cell * GRID_FILL};
        census taken = rest.largest <= level.limit ? rest : survey(pool, floor, level.limit, NULL);
        if (taken.count == 0) continue;

        choose_buckets(sample, &taken, &level);
        level.first = first;
        first += level.buckets;
        floor = level.limit;
        left = rest.count - taken.count;
        planned->levels[planned->level_count++] = level;
    }
    planned->levels[planned->level_count++] = grid_last_level(first);
}

bool grid_layout_choose(heap *heap, const pool *pool, grid_layout *planned)
{
    sample sample = {.dims = pool->dims, .capacity = sample_size(pool->count)};
    sample.tally_count = 1;
    while (sample.tally_count < 2 * sample.capacity) sample.tally_count *= 2;
    size_t bytes =
        sample.capacity * (sizeof(bounds) + sizeof(float)) + sample.tally_count * sizeof(tally);
    sample.boxes = heap_alloc(heap, bytes);
    if (!sample.boxes) return false;
    sample.values = (float *)(sample.boxes + sample.capacity);
    sample.tallies = (tally *)(sample.values + sample.capacity);

    plan_levels(pool, &sample, planned);
    heap_free(heap, sample.boxes, bytes);
    return true;
}
