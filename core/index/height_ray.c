/* A ray over a height tree. Each level is cut into strips across the way that the ray mostly goes,
 * so it is over at most two blocks of any one. Eight strips are tested at once, in float and with no
 * branch, and for each that may be hit, the eight that make it up on the level below. */
#include <string.h>

#include "base/compiler.h"
#include "index/float4.h"
#include "index/height_path.h"

/* As a share of the coordinates: more than all the float steps of a test can lose. */
#define ROUNDING 0x1p-20

/* A march starts on the lowest level where it has no more strips than this. */
enum { SPAN = 24 };

enum { ACROSS, WITHIN, UP };

/* Along one axis the ray goes from `start` to `start + way`, as its own time goes from 0 to 1. */
typedef struct float_axis {
    float start, way, half;
} float_axis;

typedef struct march {
    path path;
    period during;
    bool by_rows; /* the strips are rows, not columns */
    bool backward;
    const axis_path *across, *within;
    float_axis axes[3];
    float slowness;       /* 1 / way, across */
    uint32_t first, last; /* the strips of cells that it is over */
    bool stopped;         /* by a visit */
} march;

/* `extent` is the largest coordinate of the grid on this axis. */
static inline float_axis float_axis_of(const axis_path *axis, period during, double extent)
{
    double half = axis->half + (extent + axis->half) * ROUNDING;
    return (float_axis){(float)(axis->start + axis->speed * during.from),
                        (float)(axis->speed * (during.to - during.from)), (float)half};
}

static inline float4 clamp4(float4 values, float low, float high)
{
    return float4_lesser(float4_greater(values, float4_all(low)), float4_all(high));
}

typedef struct span4 {
    float4 low, high;
} span4;

static inline span4 span_of(float4 a, float4 b)
{
    return (span4){float4_lesser(a, b), float4_greater(a, b)};
}

static inline span4 covered(const float_axis *axis, span4 times)
{
    span4 gone = span_of(times.low * axis->way, times.high * axis->way);
    return (span4){gone.low + (axis->start - axis->half), gone.high + (axis->start + axis->half)};
}

/* The two floats at each of two places. */
static inline float4 load_pairs(const void *one, const void *other)
{
    typedef double double2 __attribute__((vector_size(16)));
    double pairs[2];
    memcpy(&pairs[0], one, sizeof(double));
    memcpy(&pairs[1], other, sizeof(double));
    return (float4)(double2){pairs[0], pairs[1]};
}

/* Halves the lanes of two spans, and puts them side by side. */
static inline span4 fold(span4 a, span4 b)
{
    return (span4){
        float4_lesser(FLOAT4_PICK(a.low, b.low, 0, 2), FLOAT4_PICK(a.low, b.low, 1, 3)),
        float4_greater(FLOAT4_PICK(a.high, b.high, 0, 2), FLOAT4_PICK(a.high, b.high, 1, 3))};
}

/* The blocks of a strip that the ray is over. */
typedef struct blocks4 {
    truth4 first, last;
} blocks4;

/* A bit for each of four strips in which the ray may meet the ground. */
SPECIALISED unsigned test_strips(const march *march, int level, truth4 strips, blocks4 *blocks,
                                 bool of_cells)
{
    const height_tree *tree = march->path.tree;
    const uint32_t counts[] = {tree->levels[level].columns, tree->levels[level].rows};
    const size_t strides[] = {1, (size_t)counts[0] + of_cells};
    const float size = of_cells ? 1 : (float)(1u << HEIGHT_TREE_SHIFT * level);
    const float_axis *across = &march->axes[ACROSS];
    float4 ahead = __builtin_convertvector(strips, float4) * size - across->start;
    span4 times = span_of(clamp4((ahead - across->half) * march->slowness, 0, 1),
                          clamp4((ahead + (size + across->half)) * march->slowness, 0, 1));
    span4 within = covered(&march->axes[WITHIN], times);
    float last = (float)(counts[!march->by_rows] - 1);
    blocks->first = __builtin_convertvector(clamp4(within.low * (1 / size), 0, last), truth4);
    blocks->last = __builtin_convertvector(clamp4(within.high * (1 / size), 0, last), truth4);

    span4 found[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        size_t start = (uint32_t)strips[i] * strides[march->by_rows];
        size_t one = start + (uint32_t)blocks->first[i] * strides[!march->by_rows];
        size_t other = start + (uint32_t)blocks->last[i] * strides[!march->by_rows];
        if (of_cells) {
            const float *next_row = tree->heights + strides[1];
            found[i] = span_of(load_pairs(tree->heights + one, next_row + one),
                               load_pairs(tree->heights + other, next_row + other));
        } else {
            const height_range *ranges = tree->levels[level].ranges;
            found[i].low = found[i].high = load_pairs(ranges + one, ranges + other);
        }
    }
    span4 ground = fold(fold(found[0], found[1]), fold(found[2], found[3]));
    span4 heights = covered(&march->axes[UP], times);
    return truth4_bits(((heights.low <= ground.high) & (heights.high >= ground.low)) |
                       (blocks->last - blocks->first > 1));
}

static inline period while_over(const march *march, int level, uint32_t strip)
{
    double size = (double)(1u << HEIGHT_TREE_SHIFT * level);
    return while_between(march->across, strip * size, strip * size + size, march->during);
}

/* Returns false once the march is over. */
static inline bool visit_cells(march *march, uint32_t strip, period in_strip, uint32_t first,
                               uint32_t last)
{
    const height_tree *tree = march->path.tree;
    height_walk *walk = march->path.walk;
    for (uint32_t block = first; block <= last; block++) {
        period over = while_between(march->within, block, block + 1.0, in_strip);
        const uint32_t at[] = {strip, block};
        uint32_t column = at[march->by_rows];
        uint32_t row = at[!march->by_rows];
        if (over.from > over.to || is_hole(tree, column, row)) continue;
        height_cell cell = height_tree_cell(tree, column, row);
        march->stopped = !walk->visit(walk, &cell, over.from, over.to);
        if (march->stopped) return false;
    }
    return work_spend(walk->work, (uint64_t)BLOCK_WORK * (last - first + 1));
}

static inline bool cross_group(march *march, int level, uint32_t group);

/* Through up to eight strips. Returns false once the march is over. */
SPECIALISED bool cross(march *march, int level, uint32_t first, uint32_t last, bool of_cells)
{
    int32_t count = (int32_t)(last - first + 1);
    int32_t start = (int32_t)(march->backward ? last : first);
    int32_t sign = -(int32_t)march->backward;
    truth4 strips[2];
    blocks4 blocks[2];
    unsigned lanes = 0;
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        truth4 steps = (truth4){0, 1, 2, 3} + 4 * i;
        strips[i] = start + (((steps & (steps < count)) ^ sign) - sign);
        lanes |= test_strips(march, level, strips[i], &blocks[i], of_cells) << 4 * i;
    }
    if (!work_spend(march->path.walk->work, (uint64_t)BLOCK_WORK * FAN / 2)) return false;
    for (lanes &= (1u << count) - 1; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctz(lanes);
        uint32_t strip = (uint32_t)strips[lane / 4][lane % 4];
        period in_strip = while_over(march, level, strip);
        if (in_strip.from > march->path.walk->limit) return false;
        bool goes_on =
            of_cells ? visit_cells(march, strip, in_strip, (uint32_t)blocks[lane / 4].first[lane % 4],
                                   (uint32_t)blocks[lane / 4].last[lane % 4])
                     : cross_group(march, level - 1, strip);
        if (!goes_on) return false;
    }
    return true;
}

static bool cross_cells(march *march, uint32_t first, uint32_t last)
{
    return cross(march, 0, first, last, true);
}

static bool cross_strips(march *march, int level, uint32_t first, uint32_t last)
{
    return level == 0 ? cross_cells(march, first, last) : cross(march, level, first, last, false);
}

/* Through the strips that make up one of the level above. */
static inline bool cross_group(march *march, int level, uint32_t group)
{
    uint32_t first = march->first >> HEIGHT_TREE_SHIFT * level;
    uint32_t last = march->last >> HEIGHT_TREE_SHIFT * level;
    return cross_strips(march, level, first > group * FAN ? first : group * FAN,
                        last < group * FAN + FAN ? last : group * FAN + FAN - 1);
}

static inline void aim(march *march)
{
    const height_tree *tree = march->path.tree;
    const axis_path *const level_axes[] = {&march->path.x, &march->path.z};
    const double counts[] = {tree->levels[0].columns, tree->levels[0].rows};
    bool by_rows = fabs(march->path.z.speed) > fabs(march->path.x.speed);
    march->by_rows = by_rows;
    march->across = level_axes[by_rows];
    march->within = level_axes[!by_rows];
    march->backward = signbit(march->across->speed);
    march->axes[ACROSS] = float_axis_of(march->across, march->during, counts[by_rows]);
    march->axes[WITHIN] = float_axis_of(march->within, march->during, counts[!by_rows]);
    march->axes[UP] = float_axis_of(&march->path.y, march->during, tree->magnitude);
    float way = march->axes[ACROSS].way;
    march->slowness = 1 / copysignf(fabsf(way) + 0x1p-60f, way);
    period extent = extent_during(march->across, march->during);
    march->first = (uint32_t)lesser(greater(extent.from, 0), counts[by_rows] - 1);
    march->last = (uint32_t)lesser(greater(extent.to, 0), counts[by_rows] - 1);
    march->stopped = false;
}

bool height_tree_cast(const height_tree *tree, height_walk *walk)
{
    march march;
    if (!path_start(&march.path, tree, walk, &march.during)) return true;
    aim(&march);
    if (UNLIKELY(march.axes[ACROSS].half + march.axes[WITHIN].half > 0.125f)) {
        return height_tree_walk_along(tree, walk);
    }
    int level = 0;
    while (level < tree->top && (march.last - march.first) >> HEIGHT_TREE_SHIFT * level > SPAN) level++;
    uint32_t first = march.first >> HEIGHT_TREE_SHIFT * level;
    uint32_t last = march.last >> HEIGHT_TREE_SHIFT * level;
    for (uint32_t done = 0; done <= last - first; done += FAN) {
        uint32_t more = last - first - done < FAN ? last - first - done : FAN - 1;
        uint32_t from = march.backward ? last - done - more : first + done;
        if (!cross_strips(&march, level, from, from + more)) break;
    }
    return !march.stopped;
}
