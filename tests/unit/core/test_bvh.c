#include <stdlib.h>

#include "index/bvh.h"
#include "support/placed_shapes3.h"

enum { COUNT = 3000 };

typedef enum layout { SCATTERED, COINCIDENT, CROWDING, ON_A_LATTICE, LAYOUTS } layout;

static carom_aabb3 boxes[COUNT];

static carom_aabb3 box_of(const void *user, uint32_t handle)
{
    return ((const carom_aabb3 *)user)[handle];
}

static void lay_out(rng *rng, layout how)
{
    for (int i = 0; i < COUNT; i++) {
        dvec low = how == COINCIDENT ? UP : random_dvec(rng, 20);
        dvec size = how == COINCIDENT ? UP : dvec_absolute(random_dvec(rng, 3));
        if (how == CROWDING) {
            /* Every split by area peels off only the largest few. */
            low = dvec_scale(V(1, 1, 1), ldexp(1, 29 - i % 170));
            size = ORIGIN;
        } else if (how == ON_A_LATTICE) {
            low = V(round(low.x), 0, round(low.z));
            size = V(1, 0, 1);
        }
        boxes[i] = (carom_aabb3){dvec_round(low), dvec_round(dvec_add(low, size))};
    }
}

static int depth_under(const bvh *tree, uint32_t child)
{
    if (child & BVH_ITEM) return 0;
    const bvh_node *node = (const bvh_node *)tree->nodes.data + child;
    int deepest = 0;
    for (int lane = 0; node->lanes >> lane; lane++) {
        int depth = depth_under(tree, node->children[lane]);
        if (depth > deepest) deepest = depth;
    }
    return deepest + 1;
}

/* Each box that the probe reaches comes once, and none that it misses by far. */
static void check_walk(const bvh *tree, uint32_t count, dvec from, dvec dir, double radius)
{
    bool along = radius == 0;
    bool seen[COUNT] = {false};
    bvh_walk walk;
    if (along) {
        bvh_walk_along(&walk, tree, from, ORIGIN, dir);
    } else {
        bvh_walk_near(&walk, tree, from, ORIGIN);
    }
    uint32_t handle = 0;
    while (along ? bvh_next_along(&walk, INFINITY, ENDLESS, &handle)
                 : bvh_next_near(&walk, radius, ENDLESS, &handle)) {
        assert_true(handle < count && !seen[handle]);
        seen[handle] = true;
    }
    placed_shape ball = ball_at(from, (float)radius);
    for (uint32_t i = 0; i < count; i++) {
        dvec slack = dvec_scale(V(1, 1, 1), seen[i] ? 1e-3 + tree->magnitude * 1e-5 : 0);
        placed_shape box = box_between(dvec_sub(dvec_of(boxes[i].min), slack),
                                       dvec_add(dvec_of(boxes[i].max), slack));
        assert_int_equal(seen[i], along ? cast(box, from, dir).t >= 0 : touching(ball, box, 0));
    }
}

TEST(walks_find_what_a_scan_finds_however_the_boxes_lie)
{
    const uint32_t counts[] = {0, 1, 4, 5, 17, COUNT};
    heap heap = heap_make(NULL);
    rng rng = {7};
    for (int i = 0; i < LAYOUTS * 6; i++) {
        lay_out(&rng, (layout)(i / 6));
        bvh tree;
        assert_true(bvh_build(&heap, &tree, counts[i % 6], box_of, boxes));
        assert_in_range(depth_under(&tree, 0), 1, BVH_MAX_DEPTH);
        for (int k = 0; k < 24; k++) {
            dvec from = random_dvec(&rng, 20);
            dvec dir = random_dvec(&rng, 1);
            if (k & 1) from = V(round(from.x), round(from.y / 20), round(from.z));
            if (k & 2) dir = V(round(dir.x), round(dir.y), round(dir.z));
            check_walk(&tree, counts[i % 6], from, dir, k % 3 ? 0 : 4);
        }
        bvh_free(&heap, &tree);
        assert_int_equal(heap.used, 0);
    }
}

static void *refuse_after(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)old_size;
    if (new_size) return --*(int *)user < 0 ? NULL : realloc(block, new_size);
    free(block);
    return NULL;
}

TEST(a_build_that_runs_out_of_memory_keeps_nothing)
{
    rng rng = {8};
    lay_out(&rng, SCATTERED);
    bool built = false;
    for (int allowed = 0; !built; allowed++) {
        int left = allowed;
        heap heap = heap_make(&(carom_allocator){refuse_after, &left});
        bvh tree;
        built = bvh_build(&heap, &tree, COUNT, box_of, boxes);
        assert_int_equal(built, left >= 0);
        if (built) bvh_free(&heap, &tree);
        assert_int_equal(heap.used, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walks_find_what_a_scan_finds_however_the_boxes_lie),
        cmocka_unit_test(a_build_that_runs_out_of_memory_keeps_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
