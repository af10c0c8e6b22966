#include "geom/point_tree.h"

enum { LEAF_POINTS = 24 };

static point_box box_with(point_box box, dvec point)
{
    return (point_box){dvec_lesser(box.low, point), dvec_greater(box.high, point)};
}

static dvec longest_axis(const dvec *points, const uint32_t *order, uint32_t count)
{
    point_box box = {points[order[0]], points[order[0]]};
    for (uint32_t i = 1; i < count; i++) box = box_with(box, points[order[i]]);
    dvec size = dvec_sub(box.high, box.low);
    if (size.x >= greater(size.y, size.z)) return (dvec){1, 0, 0};
    return size.y >= size.z ? (dvec){0, 1, 0} : (dvec){0, 0, 1};
}

/* Hoare's selection: afterwards no point of the first half is beyond any of the second. */
static void split_at_median(const dvec *points, uint32_t *order, int count, dvec axis)
{
    int middle = count / 2;
    int low = 0;
    int high = count - 1;
    while (low < high) {
        double pivot = dvec_dot(points[order[middle]], axis);
        int left = low;
        int right = high;
        while (left <= right) {
            while (dvec_dot(points[order[left]], axis) < pivot) left++;
            while (dvec_dot(points[order[right]], axis) > pivot) right--;
            if (left > right) break;
            uint32_t moved = order[left];
            order[left++] = order[right];
            order[right--] = moved;
        }
        if (right < middle) low = left;
        if (middle < left) high = right;
    }
}

static void order_halves(const dvec *points, uint32_t *order, uint32_t count)
{
    if (count <= 2) return;
    split_at_median(points, order, (int)count, longest_axis(points, order, count));
    order_halves(points, order, count / 2);
    order_halves(points, order + count / 2, count - count / 2);
}

void point_tree_order(const dvec *points, uint32_t count, uint32_t *order)
{
    for (uint32_t i = 0; i < count; i++) order[i] = i;
    order_halves(points, order, count);
}

size_t point_tree_box_count(uint32_t point_count)
{
    size_t leaves = 1;
    while (leaves * LEAF_POINTS < point_count) leaves *= 2;
    return 2 * leaves - 1;
}

typedef struct branch {
    uint32_t box, first, count;
} branch;

static branch first_half(branch whole)
{
    return (branch){2 * whole.box + 1, whole.first, whole.count / 2};
}

static branch second_half(branch whole)
{
    uint32_t before = whole.count / 2;
    return (branch){2 * whole.box + 2, whole.first + before, whole.count - before};
}

static void fit_branch(point_tree *tree, branch at)
{
    const dvec *points = tree->points + at.first;
    point_box box = {points[0], points[0]};
    for (uint32_t i = 1; i < at.count; i++) box = box_with(box, points[i]);
    tree->boxes[at.box] = box;
    if (at.count <= LEAF_POINTS) return;
    fit_branch(tree, first_half(at));
    fit_branch(tree, second_half(at));
}

void point_tree_fit(point_tree *tree)
{
    fit_branch(tree, (branch){0, 0, tree->count});
}

typedef struct furthest {
    double reach;
    uint32_t index;
} furthest;

static double reach_of_box(const point_box *box, dvec dir)
{
    return greater(dir.x * box->low.x, dir.x * box->high.x) +
           greater(dir.y * box->low.y, dir.y * box->high.y) +
           greater(dir.z * box->low.z, dir.z * box->high.z);
}

static furthest search(const point_tree *tree, branch at, dvec dir, furthest best)
{
    if (at.count <= LEAF_POINTS) {
        for (uint32_t i = at.first; i < at.first + at.count; i++) {
            double reach = dvec_dot(dir, tree->points[i]);
            if (reach > best.reach) best = (furthest){reach, i};
        }
        return best;
    }
    const branch halves[2] = {first_half(at), second_half(at)};
    const double reaches[2] = {reach_of_box(&tree->boxes[halves[0].box], dir),
                               reach_of_box(&tree->boxes[halves[1].box], dir)};
    bool likelier = reaches[1] > reaches[0];
    if (reaches[likelier] > best.reach) best = search(tree, halves[likelier], dir, best);
    if (reaches[!likelier] > best.reach) best = search(tree, halves[!likelier], dir, best);
    return best;
}

uint32_t point_tree_furthest(const point_tree *tree, dvec dir)
{
    return search(tree, (branch){0, 0, tree->count}, dir, (furthest){-INFINITY, 0}).index;
}
