#include "geom/polygon_blockers.h"

#include <math.h>

#include "geom/dvec.h"

static float coordinate(const blockers *tree, size_t blocker, bool along_x)
{
    carom_vec2 point = tree->points[tree->items[blocker].corner];
    return along_x ? point.x : point.y;
}

/* Hoare's selection of the middle one. Outlines rise and fall in step with their order, which
 * defeats any fixed choice of pivot. */
static void split_blockers(blockers *tree, size_t first, size_t end, bool along_x)
{
    const size_t middle = first + (end - first) / 2;
    uint32_t dice = 1;
    for (size_t last = end - 1; first < last;) {
        dice = dice * 1664525 + 1013904223;
        size_t chosen = first + (size_t)((uint64_t)dice * (last - first) >> 32);
        float pivot = coordinate(tree, chosen, along_x);
        size_t low = first, high = last;
        for (;; low++, high--) {
            while (coordinate(tree, low, along_x) < pivot) low++;
            while (coordinate(tree, high, along_x) > pivot) high--;
            if (low >= high) break;
            uint32_t lower = tree->items[high].corner;
            tree->items[high].corner = tree->items[low].corner;
            tree->items[low].corner = lower;
        }
        if (middle <= high) {
            last = high;
        } else {
            first = high + 1;
        }
    }
}

static void widen(extent *extent, carom_vec2 point)
{
    if (point.x < extent->min.x) extent->min.x = point.x;
    if (point.y < extent->min.y) extent->min.y = point.y;
    if (point.x > extent->max.x) extent->max.x = point.x;
    if (point.y > extent->max.y) extent->max.y = point.y;
}

static void include(double range[2], double value)
{
    range[0] = lesser(range[0], value);
    range[1] = greater(range[1], value);
}

static strip strip_around(const blockers *tree, size_t first, size_t end, bool along_x)
{
    size_t low = first, high = first;
    for (size_t i = first; i < end; i++) {
        if (coordinate(tree, i, along_x) < coordinate(tree, low, along_x)) low = i;
        if (coordinate(tree, i, along_x) > coordinate(tree, high, along_x)) high = i;
    }
    carom_vec2 from = tree->points[tree->items[low].corner];
    carom_vec2 to = tree->points[tree->items[high].corner];
    strip strip = {.origin = from, .way = {(double)to.x - from.x, (double)to.y - from.y}};
    double square = strip.way[0] * strip.way[0] + strip.way[1] * strip.way[1];
    for (size_t i = first; square > 0 && i < end; i++) {
        carom_vec2 point = tree->points[tree->items[i].corner];
        double x = (double)point.x - from.x, y = (double)point.y - from.y;
        include(strip.along, (x * strip.way[0] + y * strip.way[1]) / square);
        include(strip.across, (y * strip.way[0] - x * strip.way[1]) / square);
    }
    return strip;
}

static void build_tree(blockers *tree, size_t first, size_t end)
{
    if (first == end) return;
    carom_vec2 any = tree->points[tree->items[first].corner];
    extent all = {any, any};
    for (size_t i = first; i < end; i++) widen(&all, tree->points[tree->items[i].corner]);
    size_t middle = first + (end - first) / 2;
    bool along_x = (double)all.max.x - all.min.x >= (double)all.max.y - all.min.y;
    split_blockers(tree, first, end, along_x);
    tree->items[middle].strip = strip_around(tree, first, end, along_x);
    tree->items[middle].extent = all;
    tree->items[middle].gone = false;
    build_tree(tree, first, middle);
    build_tree(tree, middle + 1, end);
}

void blockers_build(blockers *tree)
{
    build_tree(tree, 0, tree->count);
}

typedef struct ear {
    carom_vec2 corners[3];
    extent extent;
} ear;

/* Whether any of the extent may be in the ear; for a single point, whether it is. Where the outline
 * touches itself, a point at one of the ear's own corners is not in its way. */
static bool may_reach(const ear *ear, extent extent)
{
    if (extent.min.x > ear->extent.max.x || extent.max.x < ear->extent.min.x ||
        extent.min.y > ear->extent.max.y || extent.max.y < ear->extent.min.y) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        carom_vec2 from = ear->corners[(i + 2) % 3], to = ear->corners[i];
        if (same_point(extent.min, to) && same_point(extent.max, to)) return false;
        carom_vec2 innermost = {to.y > from.y ? extent.min.x : extent.max.x,
                                to.x > from.x ? extent.max.y : extent.min.y};
        if (polygon_turn(from, to, innermost) < 0) return false;
    }
    return true;
}

/* Whether the strip is beyond one of the ear's edges, by far more than rounding could make it. */
static bool is_clear_of(const ear *ear, const strip *strip)
{
    for (int i = 0; i < 3; i++) {
        carom_vec2 from = ear->corners[(i + 2) % 3], to = ear->corners[i];
        double edge_x = (double)to.x - from.x, edge_y = (double)to.y - from.y;
        double x = (double)strip->origin.x - from.x, y = (double)strip->origin.y - from.y;
        double along = edge_x * strip->way[1] - edge_y * strip->way[0];
        double across = edge_x * strip->way[0] + edge_y * strip->way[1];
        double inmost = edge_x * y - edge_y * x + along * strip->along[along > 0] +
                        across * strip->across[across > 0];
        double reach = fabs(x) + fabs(y) + fabs(strip->way[0]) + fabs(strip->way[1]);
        if (inmost < -1e-12 * (fabs(edge_x) + fabs(edge_y)) * reach) return true;
    }
    return false;
}

static bool is_gone(const blockers *tree, size_t first, size_t end)
{
    return first == end || tree->items[first + (end - first) / 2].gone;
}

static bool is_blocked(blockers *tree, const ear *ear, size_t first, size_t end)
{
    if (is_gone(tree, first, end)) return false;
    size_t middle = first + (end - first) / 2;
    blocker *root = &tree->items[middle];
    if (is_clear_of(ear, &root->strip) || !may_reach(ear, root->extent)) return false;
    const corner *own = &tree->corners[root->corner];
    carom_vec2 point = tree->points[root->corner];
    if (!own->removed && !own->convex && may_reach(ear, (extent){point, point})) return true;
    if (is_blocked(tree, ear, first, middle) || is_blocked(tree, ear, middle + 1, end)) {
        return true;
    }
    root->gone = own->removed && is_gone(tree, first, middle) && is_gone(tree, middle + 1, end);
    return false;
}

bool blockers_in_ear(blockers *tree, carom_vec2 a, carom_vec2 b, carom_vec2 c)
{
    ear ear = {{a, b, c}, {a, a}};
    widen(&ear.extent, b);
    widen(&ear.extent, c);
    return is_blocked(tree, &ear, 0, tree->count);
}
