/* Builds from the top down, splitting where the surface area heuristic says, over a few bins. */
#include <float.h>

#include "index/bvh.h"
#include "index/float4.h"
#include "index/kernels.h"

enum {
    MAX_BINS = 16,
    /* From here down, ranges are just cut in eight, which BVH_MAX_TRIANGLES survives 8 times.
     * So no input makes the tree deep or the build slow. */
    MAX_HEURISTIC_DEPTH = BVH_MAX_DEPTH - 10,
    /* A range this small is likely to fit the leaves of one node. */
    TWIG_SIZE = 48,
};

/* An item keeps its triangle's number in the spare lane of `min`, where a float holds it exactly.
 * The caller's allocator need not align for vectors, so items live in a buffer. */
typedef struct extent {
    float4 min, max;
} extent;

typedef struct range {
    extent box;
    extent *items;
    uint32_t count;
} range;

typedef struct bin {
    extent box;
    uint32_t count;
} bin;

/* Sorts items into bins by their centres along one axis. Centres are kept doubled. */
typedef struct binning {
    int axis;
    int count;
    float start, density;
} binning;

static extent extent_empty(void)
{
    return (extent){float4_all(FLT_MAX), float4_all(-FLT_MAX)};
}

static extent extent_merge(extent a, extent b)
{
    return (extent){float4_lesser(a.min, b.min), float4_greater(a.max, b.max)};
}

static float half_area(extent box)
{
    float4 size = box.max - box.min;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

static range range_of(extent *items, uint32_t count)
{
    extent box = extent_empty();
    for (uint32_t i = 0; i < count; i++) box = extent_merge(box, items[i]);
    return (range){box, items, count};
}

/* False if the centres are too close together to tell apart. */
static bool choose_binning(const range *whole, binning *bins)
{
    extent centres = extent_empty();
    for (uint32_t i = 0; i < whole->count; i++) {
        float4 centre = whole->items[i].min + whole->items[i].max;
        centres = extent_merge(centres, (extent){centre, centre});
    }
    float4 spread = centres.max - centres.min;
    int axis = spread[1] > spread[0];
    if (spread[2] > spread[axis]) axis = 2;
    if (spread[axis] < 0x1p-100f) return false;

    int count = whole->count < MAX_BINS ? (int)whole->count : MAX_BINS;
    *bins = (binning){axis, count, centres.min[axis], ((float)count - 0.01f) / spread[axis]};
    return true;
}

static int bin_of(const binning *bins, const extent *item)
{
    return (int)((item->min[bins->axis] + item->max[bins->axis] - bins->start) * bins->density);
}

static bin bin_merge(bin a, bin b)
{
    return (bin){extent_merge(a.box, b.box), a.count + b.count};
}

/* Counts whole leaves, which favours splits that leave them full. */
static float bin_cost(bin side)
{
    uint32_t leaves = (side.count + BVH_WIDTH - 1) / BVH_WIDTH;
    return half_area(side.box) * (float)leaves;
}

/* Returns the first bin of the upper side. The end bins are never empty, so neither side is. */
static int cheapest_cut(const bin *filled, int count, bin sides[2])
{
    bin above[MAX_BINS];
    above[count - 1] = filled[count - 1];
    for (int i = count - 2; i > 0; i--) above[i] = bin_merge(above[i + 1], filled[i]);

    int cut = 1;
    float least = INFINITY;
    bin below = filled[0];
    sides[0] = below;
    for (int i = 1; i < count; i++) {
        float cost = bin_cost(below) + bin_cost(above[i]);
        if (cost < least) {
            least = cost;
            cut = i;
            sides[0] = below;
        }
        below = bin_merge(below, filled[i]);
    }
    sides[1] = above[cut];
    return cut;
}

static void split_by_area(range whole, const binning *bins, range *lower, range *upper)
{
    bin filled[MAX_BINS];
    for (int i = 0; i < MAX_BINS; i++) filled[i] = (bin){extent_empty(), 0};
    for (uint32_t i = 0; i < whole.count; i++) {
        bin *into = &filled[bin_of(bins, &whole.items[i])];
        *into = bin_merge(*into, (bin){whole.items[i], 1});
    }
    bin sides[2];
    int cut = cheapest_cut(filled, bins->count, sides);

    /* Swapping every item costs less than a branch that cannot be predicted. */
    uint32_t placed = 0;
    for (uint32_t i = 0; i < whole.count; i++) {
        extent item = whole.items[i];
        bool is_lower = bin_of(bins, &whole.items[i]) < cut;
        whole.items[i] = whole.items[placed];
        whole.items[placed] = item;
        placed += is_lower;
    }
    *lower = (range){sides[0].box, whole.items, placed};
    *upper = (range){sides[1].box, whole.items + placed, whole.count - placed};
}

static void split(range whole, bool by_area, range *lower, range *upper)
{
    binning bins;
    if (by_area && choose_binning(&whole, &bins)) {
        split_by_area(whole, &bins, lower, upper);
        return;
    }
    uint32_t half = (whole.count / 2 + BVH_WIDTH - 1) / BVH_WIDTH * BVH_WIDTH;
    *lower = range_of(whole.items, half);
    *upper = range_of(whole.items + half, whole.count - half);
}

/* The part most worth splitting, or -1 if none has more than `small` items. */
static int largest_part(const range *parts, int count, bool by_area, uint32_t small)
{
    int largest = -1;
    float most = -1;
    for (int i = 0; i < count; i++) {
        float size = by_area ? half_area(parts[i].box) : (float)parts[i].count;
        if (parts[i].count <= small || size <= most) continue;
        largest = i;
        most = size;
    }
    return largest;
}

/* Returns the number of parts. */
static int divide(range whole, bool by_area, range parts[BVH_WIDTH])
{
    /* Splitting a twig from above would make two nodes that are half empty. */
    uint32_t small = whole.count > BVH_WIDTH * BVH_WIDTH ? TWIG_SIZE : BVH_WIDTH;
    int count = whole.count > 0;
    parts[0] = whole;
    for (; count < BVH_WIDTH; count++) {
        int largest = largest_part(parts, count, by_area, small);
        if (largest < 0) break;
        split(parts[largest], by_area, &parts[largest], &parts[count]);
    }
    return count;
}

static float4 vertex_of(const bvh *tree, uint32_t triangle, int corner)
{
    carom_vec3 vertex = bvh_corner(tree, triangle, corner);
    return (float4){vertex.x, vertex.y, vertex.z, 0};
}

static void fill_leaf(const bvh *tree, range whole, bvh_leaf *leaf)
{
    /* 255 steps reach past the box however they round, and no product of two steps underflows. */
    float4 step = (whole.box.max - whole.box.min) * (1 / 254.99f);
    step = float4_greater(step, float4_all(0x1p-50f));
    float4 density = 1 / step;
    *leaf = (bvh_leaf){.origin = {whole.box.min[0], whole.box.min[1], whole.box.min[2]},
                       .step = {step[0], step[1], step[2]}};
    for (uint32_t lane = 0; lane < whole.count; lane++) {
        leaf->triangles[lane] = (uint32_t)whole.items[lane].min[3];
        for (int k = 0; k < 3; k++) {
            float4 steps = (vertex_of(tree, leaf->triangles[lane], k) - whole.box.min) * density;
            for (int axis = 0; axis < 3; axis++) {
                leaf->corners[axis][k][lane] = (uint8_t)(steps[axis] + 0.5f);
            }
        }
    }
}

static bool build_leaf(heap *heap, bvh *tree, range whole, uint32_t *child)
{
    uint32_t number = tree->leaf_count++;
    if (!buffer_reserve(heap, &tree->leaves, tree->leaf_count, sizeof(bvh_leaf))) return false;
    fill_leaf(tree, whole, (bvh_leaf *)tree->leaves.data + number);
    *child = whole.count << BVH_KIND_SHIFT | number;
    return true;
}

/* Appends the node for `whole`, and then all that are under it. */
static bool build_node(heap *heap, bvh *tree, range whole, int depth)
{
    uint32_t number = tree->node_count++;
    if (!buffer_reserve(heap, &tree->nodes, tree->node_count, sizeof(bvh_node))) return false;

    range parts[BVH_WIDTH];
    int count = divide(whole, depth < MAX_HEURISTIC_DEPTH, parts);
    bvh_node node = {.count = (uint32_t)count};
    for (int i = 0; i < BVH_WIDTH; i++) {
        extent box = i < count ? parts[i].box : extent_empty();
        for (size_t axis = 0; axis < 3; axis++) {
            node.sides[2 * axis][i] = box.min[axis];
            node.sides[2 * axis + 1][i] = box.max[axis];
        }
    }
    for (int i = 0; i < count; i++) {
        node.children[i] = tree->node_count;
        bool built = parts[i].count <= BVH_WIDTH
                         ? build_leaf(heap, tree, parts[i], &node.children[i])
                         : build_node(heap, tree, parts[i], depth + 1);
        if (!built) return false;
    }
    ((bvh_node *)tree->nodes.data)[number] = node;
    return true;
}

static bool build_over(heap *heap, bvh *tree, range all)
{
    if (all.count) {
        tree->bounds = (carom_aabb3){{all.box.min[0], all.box.min[1], all.box.min[2]},
                                     {all.box.max[0], all.box.max[1], all.box.max[2]}};
        tree->magnitude = greater(dvec_magnitude(dvec_of(tree->bounds.min)),
                                  dvec_magnitude(dvec_of(tree->bounds.max)));
    }
    /* Most meshes need less room than this at first, so the arrays seldom have to grow. */
    return buffer_resize(heap, &tree->nodes, (all.count / 24 + 1) * sizeof(bvh_node)) &&
           buffer_resize(heap, &tree->leaves, (all.count / 6 + 1) * sizeof(bvh_leaf)) &&
           build_node(heap, tree, all, 0) &&
           buffer_resize(heap, &tree->nodes, tree->node_count * sizeof(bvh_node)) &&
           (!all.count || buffer_resize(heap, &tree->leaves, tree->leaf_count * sizeof(bvh_leaf)));
}

static extent item_of(const bvh *tree, uint32_t triangle)
{
    extent item = extent_empty();
    for (int k = 0; k < 3; k++) {
        float4 corner = vertex_of(tree, triangle, k) + 0.0f; /* so that no bound is -0 */
        item = extent_merge(item, (extent){corner, corner});
    }
    item.min[3] = (float)triangle;
    return item;
}

bool bvh_build(heap *heap, bvh *tree, const carom_vec3 *vertices, const uint32_t *indices,
               uint32_t count)
{
    *tree = (bvh){.vertices = vertices, .indices = indices, .has_avx2 = has_avx2()};
    buffer scratch = {0};
    if (!buffer_reserve(heap, &scratch, count, sizeof(extent))) return false;
    extent *items = scratch.data;
    for (uint32_t i = 0; i < count; i++) items[i] = item_of(tree, i);
    bool built = build_over(heap, tree, range_of(items, count));
    buffer_free(heap, &scratch);
    if (!built) bvh_free(heap, tree);
    return built;
}

void bvh_free(heap *heap, bvh *tree)
{
    buffer_free(heap, &tree->nodes);
    buffer_free(heap, &tree->leaves);
    *tree = (bvh){0};
}
