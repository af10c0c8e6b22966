#include "geom/polygon.h"

#include "base/heap.h"
#include "geom/edge2.h"

/* ---- Exact signs ---- */

/* A sum with no rounding, as parts that ascend in size and share no bits. Products of floats span
 * fewer than 600 bits, and so does any sum of them that fits in memory. */
typedef struct exact_sum {
    double parts[640];
    size_t count;
} exact_sum;

static void exact_add(exact_sum *sum, double term)
{
    size_t kept = 0;
    for (size_t i = 0; i < sum->count; i++) {
        double total = term + sum->parts[i];
        double from_part = total - term;
        double lost = (term - (total - from_part)) + (sum->parts[i] - from_part);
        if (lost != 0) sum->parts[kept++] = lost;
        term = total;
    }
    if (term != 0) sum->parts[kept++] = term;
    sum->count = kept;
}

/* The shoelace formula. A product of two floats is exact in a double. */
static double exact_twice_area(const carom_vec2 *points, size_t count)
{
    exact_sum sum;
    sum.count = 0;
    for (size_t i = 0, before = count - 1; i < count; before = i++) {
        exact_add(&sum, (double)points[before].x * points[i].y);
        exact_add(&sum, -(double)points[before].y * points[i].x);
    }
    double total = 0;
    for (size_t i = 0; i < sum.count; i++) total += sum.parts[i];
    return total;
}

/* Right to a float's precision, and 0 only if it truly is. A fan from the first point keeps the
 * terms small; the slow sum is for when they cancel all the same. */
static double twice_area(const carom_vec2 *points, size_t count)
{
    double sum = 0, size = 0;
    for (size_t i = 2; i < count; i++) {
        dvec2 a = dvec2_sub(dvec2_of(points[i - 1]), dvec2_of(points[0]));
        dvec2 b = dvec2_sub(dvec2_of(points[i]), dvec2_of(points[0]));
        sum += dvec2_cross(a, b);
        size += fabs(a.x * b.y) + fabs(a.y * b.x);
    }
    bool doubtful = fabs(sum) < size * (double)(count + 4) * 0x1p-28 && isfinite(size);
    return doubtful ? exact_twice_area(points, count) : sum;
}

static int sign_of(double value)
{
    return (value > 0) - (value < 0);
}

int polygon_turn(carom_vec2 a, carom_vec2 b, carom_vec2 c)
{
    return sign_of(twice_area((carom_vec2[]){a, b, c}, 3));
}

/* ---- Measures ---- */

float carom_polygon_area(const carom_vec2 *points, size_t count)
{
    return (float)(twice_area(points, count) / 2);
}

carom_winding carom_polygon_winding(const carom_vec2 *points, size_t count)
{
    return (carom_winding)sign_of(twice_area(points, count));
}

bool carom_polygon_centroid(const carom_vec2 *points, size_t count, carom_vec2 *centroid)
{
    double area = twice_area(points, count);
    if (sign_of(area) == 0) return false;
    dvec2 first = dvec2_of(points[0]), moment = {0, 0};
    for (size_t i = 2; i < count; i++) {
        dvec2 a = dvec2_sub(dvec2_of(points[i - 1]), first);
        dvec2 b = dvec2_sub(dvec2_of(points[i]), first);
        moment = dvec2_along(moment, dvec2_add(a, b), dvec2_cross(a, b));
    }
    *centroid = dvec2_round(dvec2_along(first, moment, 1 / (3 * area)));
    return true;
}

bool carom_polygon_contains(const carom_vec2 *points, size_t count, carom_vec2 point)
{
    bool inside = false;
    for (size_t i = 0, before = count - 1; i < count; before = i++) {
        edge2_crossing crossing =
            edge2_cross_from(dvec2_of(points[before]), dvec2_of(points[i]), dvec2_of(point));
        if (crossing == EDGE2_HOLDS_POINT) return true;
        inside ^= crossing == EDGE2_CROSSED;
    }
    return inside;
}

/* ---- The convex hull ---- */

carom_status polygon_check(const carom_vec2 *points, size_t count)
{
    if (count > (size_t)1 << 27) return CAROM_TOO_LARGE;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(points[i].x) || !isfinite(points[i].y)) return CAROM_BAD_ARGS;
    }
    return CAROM_OK;
}

static bool comes_before(const carom_vec2 *points, uint32_t a, uint32_t b)
{
    if (points[a].x != points[b].x) return points[a].x < points[b].x;
    return points[a].y != points[b].y ? points[a].y < points[b].y : a < b;
}

static void sift_down(const carom_vec2 *points, uint32_t *indices, size_t at, size_t count)
{
    uint32_t sinking = indices[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && comes_before(points, indices[child], indices[child + 1])) child++;
        if (!comes_before(points, sinking, indices[child])) break;
        indices[at] = indices[child];
    }
    indices[at] = sinking;
}

/* By x, then y, then index. A heapsort, since qsort may allocate behind the caller's back. */
static void sort_indices(const carom_vec2 *points, uint32_t *indices, size_t count)
{
    for (size_t at = count / 2; at > 0; at--) sift_down(points, indices, at - 1, count);
    for (; count > 1; count--) {
        uint32_t last = indices[0];
        indices[0] = indices[count - 1];
        indices[count - 1] = last;
        sift_down(points, indices, 0, count - 1);
    }
}

/* Drops corners from the end of the chain, down to `fixed`, until it turns left toward `next`. */
static size_t trim_chain(const carom_vec2 *points, const uint32_t *chain, size_t length,
                         size_t fixed, uint32_t next)
{
    while (length > fixed &&
           polygon_turn(points[chain[length - 2]], points[chain[length - 1]], points[next]) <= 0) {
        length--;
    }
    return length;
}

/* Andrew's monotone chain over at least two distinct points in order: along the bottom, and back
 * along the top. Each point goes to one side only, so the chain never outgrows `count`. */
static size_t wrap(const carom_vec2 *points, const uint32_t *order, size_t count, uint32_t *hull)
{
    carom_vec2 left = points[order[0]], right = points[order[count - 1]];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        if (polygon_turn(left, right, points[order[i]]) > 0) continue;
        length = trim_chain(points, hull, length, 1, order[i]);
        hull[length++] = order[i];
    }
    size_t bottom = length;
    for (size_t i = count - 2; i > 0; i--) {
        if (polygon_turn(left, right, points[order[i]]) <= 0) continue;
        length = trim_chain(points, hull, length, bottom, order[i]);
        hull[length++] = order[i];
    }
    return trim_chain(points, hull, length, bottom, order[0]);
}

carom_status carom_polygon_convex_hull(const carom_vec2 *points, size_t count,
                                       const carom_allocator *allocator, uint32_t *indices,
                                       size_t *index_count)
{
    carom_status status = polygon_check(points, count);
    if (status != CAROM_OK) return status;
    if (count == 0) {
        *index_count = 0;
        return CAROM_OK;
    }
    heap heap = heap_make(allocator);
    uint32_t *order = heap_alloc(&heap, count * sizeof *order);
    if (!order) return CAROM_OUT_OF_MEMORY;
    for (size_t i = 0; i < count; i++) order[i] = (uint32_t)i;
    sort_indices(points, order, count);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++) {
        if (!same_point(points[order[i]], points[order[distinct - 1]])) {
            order[distinct++] = order[i];
        }
    }
    indices[0] = order[0];
    *index_count = distinct == 1 ? 1 : wrap(points, order, distinct, indices);
    heap_free(&heap, order, count * sizeof *order);
    return CAROM_OK;
}
