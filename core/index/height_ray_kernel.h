/* Defines the cast named HEIGHT_CAST, for the instruction set that the including file is built
 * with.
 *
 * Each level of the tree is cut into strips across the way that the ray mostly goes, so it is over
 * at most two blocks of any one. Eight strips are tested at once, in float and with no branch, and
 * for each that may be hit, the eight that make it up on the level below. */
#include "index/height_ray.h"
#include "index/lanes.h"

/* As a share of the coordinates: more than all the float steps of a test can lose. */
#define ROUNDING 0x1p-20

/* A march starts on the lowest level where it has about this many strips, or fewer. */
enum { SPAN = 24 };

enum { GROUP_WORK = 8 };

/* In cells. A box that is wider is no ray, since it would often be over three blocks of a strip. */
#define WIDEST 0.125f

enum { ACROSS, WITHIN, UP };

/* `extent` is the largest coordinate of the grid on this axis. */
static inline float_axis float_axis_of(const axis_path *axis, period during, double extent)
{
    double half = axis->half + (extent + axis->half) * ROUNDING;
    return (float_axis){(float)(axis->start + axis->speed * during.from),
                        (float)(axis->speed * (during.to - during.from)), (float)half};
}

/* ---- Testing strips ---- */

SPECIALISED floats clamped(floats values, float low, float high)
{
    return floats_min(floats_max(values, floats_of(low)), floats_of(high));
}

/* Lane by lane, since a gather instruction is slower. */
SPECIALISED floats floats_picked(const float *values, const uint32_t *places)
{
#ifdef __AVX2__
    return (floats){values[places[0]], values[places[1]], values[places[2]], values[places[3]],
                    values[places[4]], values[places[5]], values[places[6]], values[places[7]]};
#else
    return (floats){values[places[0]], values[places[1]], values[places[2]], values[places[3]]};
#endif
}

typedef struct spans {
    floats low, high;
} spans;

SPECIALISED spans spans_between(floats a, floats b)
{
    return (spans){floats_min(a, b), floats_max(a, b)};
}

SPECIALISED spans covered(const float_axis *axis, spans times)
{
    spans gone = spans_between(times.low * axis->way, times.high * axis->way);
    return (spans){gone.low + (axis->start - axis->half), gone.high + (axis->start + axis->half)};
}

/* Some strips of one level, and where the ray is over each. */
typedef struct strips {
    floats ahead;              /* from the ray's start to the strip's lower side, in cells */
    spans heights;             /* the ray's */
    truths first, last;        /* the blocks within it */
    uint32_t places[2][WIDTH]; /* of those two, in floats, among the ranges or else the samples */
} strips;

/* The strip that is `steps` on from `start`, in the ray's order. */
#define STRIP_AFTER(march, start, steps)                                                           \
    ((int32_t)(start) + (((steps) ^ (march)->sign) - (march)->sign))

/* Those of the ray's present group, from `lane` on. */
SPECIALISED void locate(const height_march *march, int lane, strips *strips, bool of_cells)
{
    int level = of_cells ? 0 : march->level;
    truths steps = lane_numbers() + lane;
    steps &= steps < __builtin_popcount(march->groups[level].lanes);
    truths numbers = STRIP_AFTER(march, march->groups[level].start, steps);

    const float size = (float)(1u << HEIGHT_TREE_SHIFT * level);
    const float_axis *across = &march->axes[ACROSS];
    floats ahead = __builtin_convertvector(numbers, floats) * size - across->start;
    spans times = spans_between(clamped((ahead - across->half) * march->slowness, 0, 1),
                                clamped((ahead + (size + across->half)) * march->slowness, 0, 1));
    strips->ahead = ahead;
    if (!of_cells) strips->heights = covered(&march->axes[UP], times);

    const height_level *blocks = &march->path.tree->levels[level];
    const uint32_t counts[] = {blocks->columns, blocks->rows};
    float last = (float)(counts[!march->by_rows] - 1);
    spans within = covered(&march->axes[WITHIN], times);
    strips->first = __builtin_convertvector(clamped(within.low * (1 / size), 0, last), truths);
    strips->last = __builtin_convertvector(clamped(within.high * (1 / size), 0, last), truths);
    const int32_t item = of_cells ? 1 : 2;
    const int32_t strides[] = {item, item * ((int32_t)blocks->columns + of_cells)};
    truths start = numbers * strides[march->by_rows];
    truths_to(strips->places[0], start + strips->first * strides[!march->by_rows]);
    truths_to(strips->places[1], start + strips->last * strides[!march->by_rows]);
}

/* Whether the ray is surely above or below both blocks. */
SPECIALISED truths misses_blocks(const height_march *march, const strips *strips)
{
    const float *ends = &march->path.tree->levels[march->level].ranges->low;
    const uint32_t(*places)[WIDTH] = strips->places;
    floats low = floats_min(floats_picked(ends, places[0]), floats_picked(ends, places[1]));
    floats high =
        floats_max(floats_picked(ends + 1, places[0]), floats_picked(ends + 1, places[1]));
    return (strips->heights.low > high) | (strips->heights.high < low);
}

/* Whether all six corners of the cells are on one side of a plane that holds the ray. The plane
 * leans within the strip as the ground does, so it parts the two unless they are very near. */
SPECIALISED truths misses_cells(const height_march *march, const strips *strips)
{
    const height_tree *tree = march->path.tree;
    const float_axis *axes = march->axes;
    const size_t strides[] = {1, (size_t)tree->levels[0].columns + 1};
    const truths lines[] = {strips->first, strips->last, strips->last + 1};
    floats corners[3][2];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        const float *heights = tree->heights + (i == 2 ? strides[!march->by_rows] : 0);
        corners[i][0] = floats_picked(heights, strips->places[i > 0]);
        corners[i][1] = floats_picked(heights + strides[march->by_rows], strips->places[i > 0]);
    }
    floats lean = corners[2][0] - corners[1][0];
    floats climb = axes[UP].way * march->slowness - lean * (axes[WITHIN].way * march->slowness);
    spans above = {floats_of(INFINITY), floats_of(-INFINITY)};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        floats aside = __builtin_convertvector(lines[i], floats) - axes[WITHIN].start;
        spans pair = spans_between(corners[i][0], corners[i][1] - climb);
        above.low = floats_min(above.low, pair.low - lean * aside);
        above.high = floats_max(above.high, pair.high - lean * aside);
    }
    floats plane = axes[UP].start + climb * strips->ahead;
    floats doubt = 2 * (axes[UP].half + floats_abs(climb) * axes[ACROSS].half +
                        floats_abs(lean) * (axes[ACROSS].half + axes[WITHIN].half));
    return (above.low > plane + doubt) | (above.high < plane - doubt);
}

SPECIALISED void prefetch_samples(const height_tree *tree, const strips *strips)
{
#pragma GCC unroll 8
    for (int lane = 0; lane < WIDTH; lane++)
        __builtin_prefetch(tree->heights + strips->places[1][lane]);
}

/* Drops from each ray's present group the strips that it misses. */
SPECIALISED void test_groups(height_march *const *marches, size_t count, bool of_cells)
{
    enum { PARTS = FAN / WIDTH };
    strips located[HEIGHT_BUNDLE_SIZE * PARTS];
    for (size_t i = 0; i < count * PARTS; i++) {
        locate(marches[i / PARTS], (int)(i % PARTS) * WIDTH, &located[i], of_cells);
        if (of_cells) prefetch_samples(marches[0]->path.tree, &located[i]);
    }
    for (size_t i = 0; i < count * PARTS; i++) {
        height_march *march = marches[i / PARTS];
        const strips *part = &located[i];
        size_t lane = i % PARTS * WIDTH;
        truths missed = of_cells ? misses_cells(march, part) : misses_blocks(march, part);
        missed &= part->last - part->first < 2;
        march->groups[of_cells ? 0 : march->level].lanes &= ~(truths_bits(missed) << lane);
        if (!of_cells) continue;
        truths_to(march->first_cells + lane, part->first);
        truths_to(march->last_cells + lane, part->last);
    }
}

/* ---- Marching ---- */

/* Returns false if a visit stopped it. */
static inline bool visit_cells(const height_march *march, uint32_t strip, int lane, period in_strip)
{
    const height_tree *tree = march->path.tree;
    height_walk *walk = march->path.walk;
    for (uint32_t block = march->first_cells[lane]; block <= march->last_cells[lane]; block++) {
        work_spend(walk->work, BLOCK_WORK);
        period over = while_between(march->within, block, block + 1.0, in_strip);
        const uint32_t at[] = {strip, block};
        uint32_t column = at[march->by_rows];
        uint32_t row = at[!march->by_rows];
        if (over.from > over.to || is_hole(tree, column, row)) continue;
        height_cell cell = height_tree_cell(tree, column, row);
        if (!walk->visit(walk, &cell, over.from, over.to)) return false;
    }
    return true;
}

static inline void take_group_at_top(height_march *march)
{
    uint32_t count = march->left_at_top < FAN ? march->left_at_top : FAN;
    march->groups[march->level] = (strip_group){march->next_at_top, (1u << count) - 1};
    march->next_at_top = (uint32_t)STRIP_AFTER(march, march->next_at_top, FAN);
    march->left_at_top -= count;
}

static inline void descend_into(height_march *march, uint32_t strip)
{
    int shift = HEIGHT_TREE_SHIFT * --march->level;
    uint32_t first = march->first >> shift;
    uint32_t last = march->last >> shift;
    first = first > strip * FAN ? first : strip * FAN;
    last = last < strip * FAN + FAN ? last : strip * FAN + FAN - 1;
    march->groups[march->level] =
        (strip_group){march->sign ? last : first, (2u << (last - first)) - 1};
}

/* Goes on until it has a new group to be tested. False if the march is over instead. */
static inline bool advance(height_march *march)
{
    for (;;) {
        strip_group *group = &march->groups[march->level];
        if (!group->lanes && march->level < march->top_level) {
            march->level++;
            continue;
        }
        bool at_top = !group->lanes;
        if (at_top && !march->left_at_top) return false;
        int lane = at_top ? 0 : __builtin_ctz(group->lanes);
        uint32_t strip =
            at_top ? march->next_at_top : (uint32_t)STRIP_AFTER(march, group->start, lane);
        double size = (double)(1u << HEIGHT_TREE_SHIFT * march->level);
        period in_strip =
            while_between(march->across, strip * size, strip * size + size, march->during);
        if (in_strip.from > march->path.walk->limit) return false;
        group->lanes &= group->lanes - 1;
        if (at_top) {
            take_group_at_top(march);
        } else if (march->level > 0) {
            descend_into(march, strip);
        } else if (visit_cells(march, strip, lane, in_strip)) {
            continue;
        } else {
            return false;
        }
        return true;
    }
}

static inline void aim(height_march *march)
{
    const height_tree *tree = march->path.tree;
    const axis_path *const level_axes[] = {&march->path.x, &march->path.z};
    const double counts[] = {tree->levels[0].columns, tree->levels[0].rows};
    bool by_rows = fabs(march->path.z.speed) > fabs(march->path.x.speed);
    march->by_rows = by_rows;
    march->across = level_axes[by_rows];
    march->within = level_axes[!by_rows];
    march->sign = -(signbit(march->across->speed) != 0);
    march->axes[ACROSS] = float_axis_of(march->across, march->during, counts[by_rows]);
    march->axes[WITHIN] = float_axis_of(march->within, march->during, counts[!by_rows]);
    march->axes[UP] = float_axis_of(&march->path.y, march->during, tree->magnitude);
    float way = march->axes[ACROSS].way;
    march->slowness = 1 / copysignf(fabsf(way) + 0x1p-60f, way);
    period extent = extent_during(march->across, march->during);
    march->first = (uint32_t)lesser(greater(extent.from, 0), counts[by_rows] - 1);
    march->last = (uint32_t)lesser(greater(extent.to, 0), counts[by_rows] - 1);
}

/* Gives it a first group, on the lowest level where it has only a few. */
static inline void set_out(height_march *march)
{
    uint32_t spans = (march->last - march->first) / SPAN;
    march->level = march->top_level = (31 - __builtin_clz(spans << 3 | 1)) / HEIGHT_TREE_SHIFT;
    const uint32_t ends[] = {march->first >> HEIGHT_TREE_SHIFT * march->level,
                             march->last >> HEIGHT_TREE_SHIFT * march->level};
    march->next_at_top = ends[-march->sign];
    march->left_at_top = ends[1] - ends[0] + 1;
    take_group_at_top(march);
}

/* Lists the marches that have a way to go, and returns how many. */
static size_t start_all(const height_tree *tree, height_march *marches, size_t count,
                        height_march **going)
{
    bool meets[HEIGHT_BUNDLE_SIZE];
    for (size_t i = 0; i < count; i++) {
        meets[i] = path_start(&marches[i].path, tree, marches[i].path.walk, &marches[i].during);
    }
    for (size_t i = 0; i < count; i++) {
        if (meets[i]) aim(&marches[i]);
    }
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        if (!meets[i]) continue;
        if (UNLIKELY(marches[i].axes[ACROSS].half + marches[i].axes[WITHIN].half > WIDEST)) {
            height_tree_walk_along(tree, marches[i].path.walk);
            continue;
        }
        set_out(&marches[i]);
        going[listed++] = &marches[i];
    }
    return listed;
}

void HEIGHT_CAST(const height_tree *tree, height_march *marches, size_t count)
{
    height_march *going[HEIGHT_BUNDLE_SIZE];
    count = start_all(tree, marches, count, going);
    while (count && work_spend(marches->path.walk->work, count * GROUP_WORK)) {
        /* Those at cells go to the front, and those at blocks to the back. */
        height_march *sorted[HEIGHT_BUNDLE_SIZE];
        size_t at_cells = 0;
        for (size_t i = 0; i < count; i++) {
            sorted[at_cells] = sorted[count - 1 - (i - at_cells)] = going[i];
            at_cells += going[i]->level == 0;
        }
        test_groups(sorted, at_cells, true);
        test_groups(sorted + at_cells, count - at_cells, false);
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            if (advance(sorted[i])) going[left++] = sorted[i];
        }
        count = left;
    }
}
