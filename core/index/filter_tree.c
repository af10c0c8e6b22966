#include "index/filter_tree.h"

enum {
    LEAF_BOXES = 8,
    MAX_DEPTH = 128 /* below it nodes are just halved, which bounds the recursion */
};

/* Nodes are in depth-first order, so the first child is the next node. */
typedef struct filter_node {
    bounds box;
    pair_filter filter;    /* whatever may pair with a box below may pair with this */
    uint32_t first, count; /* the boxes below */
    uint32_t after;        /* the first node outside its subtree */
} filter_node;

static bool filters_meet(pair_filter a, pair_filter b)
{
    return a.layer & b.mask && b.layer & a.mask && !(a.kinds & b.kinds) &&
           (a.group == 0 || a.group != b.group);
}

/* ---- Building ---- */

/* How some boxes differ. */
typedef struct spread {
    bounds centres;
    float largest;
    pair_filter differing; /* the bits that are not the same in all */
} spread;

static spread sum_up(const filtered_box *boxes, filter_node *node)
{
    const pair_filter first = boxes[0].filter;
    spread spread = {.centres = bounds_empty()};
    node->box = bounds_empty();
    for (uint32_t i = 0; i < node->count; i++) {
        const bounds *box = &boxes[i].box;
        bounds centre;
        for (int axis = 0; axis < 3; axis++) {
            centre.min[axis] = centre.max[axis] = bounds_centre(box, axis);
        }
        bounds_grow(&node->box, box, 3);
        bounds_grow(&spread.centres, &centre, 3);
        spread.largest = (float)greater(spread.largest, bounds_size(box, 3));
        spread.differing.layer |= boxes[i].filter.layer ^ first.layer;
        spread.differing.mask |= boxes[i].filter.mask ^ first.mask;
        spread.differing.group |= boxes[i].filter.group ^ first.group;
        spread.differing.kinds |= boxes[i].filter.kinds ^ first.kinds;
    }
    node->filter = (pair_filter){.layer = first.layer | spread.differing.layer,
                                 .mask = first.mask | spread.differing.mask,
                                 .group = spread.differing.group ? 0 : first.group,
                                 .kinds = first.kinds & ~spread.differing.kinds};
    return spread;
}

/* A box is on the far side of a split if its filter has the one bit of `bit`, or if its centre is
 * beyond `at` on `axis`. */
typedef struct split {
    pair_filter bit;
    int axis;
    float at;
} split;

static uint32_t lowest_bit(uint32_t bits)
{
    return bits & (0 - bits);
}

static split choose_split(const spread *spread)
{
    const pair_filter *differing = &spread->differing;
    const bounds *centres = &spread->centres;
    float width = bounds_size(centres, 3);
    if (width <= spread->largest) {
        if (differing->kinds) return (split){{.kinds = lowest_bit(differing->kinds)}, 0, INFINITY};
        if (differing->layer) return (split){{.layer = lowest_bit(differing->layer)}, 0, INFINITY};
        if (differing->mask) return (split){{.mask = lowest_bit(differing->mask)}, 0, INFINITY};
        if (differing->group) return (split){{.group = lowest_bit(differing->group)}, 0, INFINITY};
    }
    int axis = 0;
    while (axis < 2 && (float)(centres->max[axis] - centres->min[axis]) < width) axis++;
    return (split){.axis = axis, .at = bounds_centre(centres, axis)};
}

static bool is_beyond(const filtered_box *box, const split *split)
{
    const pair_filter *own = &box->filter;
    return (own->layer & split->bit.layer) | (own->mask & split->bit.mask) |
               (own->group & split->bit.group) | (own->kinds & split->bit.kinds) ||
           bounds_centre(&box->box, split->axis) > split->at;
}

/* Brings the boxes on the near side to the front, and returns how many they are. */
static uint32_t partition(filtered_box *boxes, uint32_t count, split split)
{
    uint32_t near = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (is_beyond(&boxes[i], &split)) continue;
        filtered_box box = boxes[i];
        boxes[i] = boxes[near];
        boxes[near++] = box;
    }
    return near;
}

/* False when out of memory or work. */
static bool add_subtree(filter_tree *tree, uint32_t first, uint32_t count, int depth, work *work)
{
    uint32_t number = tree->node_count++;
    if (!scratch_reserve(tree->nodes, tree->node_count, sizeof(filter_node))) return false;
    if (!work_spend(work, 2 * (uint64_t)count)) return false;
    filter_node node = {.first = first, .count = count};
    spread spread = sum_up(tree->boxes + first, &node);
    if (count > LEAF_BOXES) {
        uint32_t near = partition(tree->boxes + first, count, choose_split(&spread));
        if (near == 0 || near == count || depth > MAX_DEPTH) near = count / 2;
        if (!add_subtree(tree, first, near, depth + 1, work) ||
            !add_subtree(tree, first + near, count - near, depth + 1, work)) {
            return false;
        }
    }
    node.after = tree->node_count;
    ((filter_node *)scratch_data(tree->nodes))[number] = node;
    return true;
}

carom_status filter_tree_build(scratch *scratch, filtered_box *boxes, uint32_t count,
                               filter_tree *tree)
{
    carom_context *context = scratch->context;
    *tree = (filter_tree){boxes, count, scratch_array_in(scratch), 0};
    if (count == 0 || add_subtree(tree, 0, count, 0, &context->work)) return CAROM_OK;
    TRY(context_check_work(context));
    return context_out_of_memory(context);
}

/* ---- Searching ---- */

SPECIALISED bool search(const filter_tree *tree, pair_filter filter, work *work,
                        bool (*reaches)(const void *user, const bounds *box),
                        bool (*take)(void *user, uint32_t handle), void *user)
{
    const filter_node *nodes = scratch_data(tree->nodes);
    for (uint32_t number = 0; number < tree->node_count && work_spend(work, 1);) {
        const filter_node *node = &nodes[number];
        bool enters = filters_meet(filter, node->filter) && reaches(user, &node->box);
        number = enters ? number + 1 : node->after;
        if (!enters || node->count > LEAF_BOXES) continue;
        work_spend(work, node->count);
        for (uint32_t i = node->first; i < node->first + node->count; i++) {
            const filtered_box *box = &tree->boxes[i];
            if (!filters_meet(filter, box->filter) || !reaches(user, &box->box)) continue;
            if (!take(user, box->handle)) return false;
        }
    }
    return !work_is_spent(work);
}

static inline bool region_reaches(const void *user, const bounds *box)
{
    return bounds_meet(&((const finder *)user)->region, box, 3);
}

static inline bool take_found(void *user, uint32_t handle)
{
    finder *finder = user;
    finder->handles[finder->count++] = handle;
    return finder->count < SEARCH_BATCH || finder_flush(finder);
}

bool filter_tree_find(const filter_tree *tree, pair_filter filter, finder *finder)
{
    return search(tree, filter, finder->work, region_reaches, take_found, finder) &&
           finder_flush(finder);
}

static inline bool cast_reaches(const void *user, const bounds *box)
{
    const cast *cast = user;
    float enter = 0;
    float leave = cast->length;
    for (int axis = 0; axis < 3; axis++) {
        bool is_reversed = cast->near_row[axis] & 1;
        float near = (is_reversed ? box->max : box->min)[axis] - cast->near[axis];
        float far = (is_reversed ? box->min : box->max)[axis] - cast->far[axis];
        enter = (float)greater(enter, near * cast->near_rate[axis]);
        leave = (float)lesser(leave, far * cast->far_rate[axis]);
    }
    return enter <= leave;
}

static inline bool take_crossed(void *user, uint32_t handle)
{
    cast *cast = user;
    cast_shorten(cast, cast->take(cast->user, &handle, 1));
    return cast->length >= 0;
}

bool filter_tree_cast(const filter_tree *tree, pair_filter filter, cast *cast)
{
    return search(tree, filter, cast->work, cast_reaches, take_crossed, cast);
}
