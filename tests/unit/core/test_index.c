/* The grid and the quadtree against brute force, with every set of kernels. */
#include <string.h>

#include "base/sort.h"
#include "index/broadphase.h"
#include "support/allocator.h"

enum { BOXES = 700 };

typedef enum layout {
    SPREAD,
    LINE,
    DIAGONAL,
    TWO_CROWDS,
    MIXED_SIZES,
    LATTICE,
    FAR_OUT,
    LAYOUTS
} layout;

typedef struct scene {
    int dims;
    layout layout;
    rng rng;
    ledger ledger;
    heap heap;
    broadphase index[2]; /* with and without SIMD */
    bounds boxes[BOXES];
    bool present[BOXES];
    int tree_share; /* of 2: the handles that go to the quadtree */
} scene;

static bounds random_box(scene *scene, float grow)
{
    rng *rng = &scene->rng;
    bounds box = {{0}, {0}};
    float along = rng_real(rng, -900, 900);
    float scale = scene->layout == MIXED_SIZES ? powf(10, rng_real(rng, -2, 2.5)) : 3;
    float crowd = scene->layout == TWO_CROWDS && rng_below(rng, 2) ? 1e6f : 0;
    bool stray = scene->layout == FAR_OUT && rng_below(rng, 80) == 0;
    for (int axis = 0; axis < scene->dims; axis++) {
        float low = rng_real(rng, -60, 60) + crowd;
        float side = rng_real(rng, 0, scale) * grow;
        if (scene->layout == LINE) low = axis == 1 ? along : 0;
        if (scene->layout == DIAGONAL) low = along;
        if (stray) low *= 1.5e7f;
        box.min[axis] = scene->layout == LATTICE ? floorf(low) : low;
        box.max[axis] = box.min[axis] + (scene->layout == LATTICE ? floorf(side) : side);
    }
    return box;
}

static void put(scene *scene, uint32_t handle, bool present, bounds box)
{
    for (broadphase *index = scene->index; index < scene->index + 2; index++) {
        bool was = scene->present[handle];
        if ((int)(handle % 2) < scene->tree_share) {
            if (was && present) quadtree_move(&scene->heap, &index->tree, handle, &box);
            if (was && !present) quadtree_remove(&index->tree, handle);
            if (!was && present) quadtree_insert(&scene->heap, &index->tree, handle, &box);
        } else {
            if (was && present && scene->dims == 2) grid_move(&index->grid, handle, &box, 2);
            if (was && present && scene->dims == 3) grid_move(&index->grid, handle, &box, 3);
            if (was && !present) grid_remove(&index->grid, handle);
            if (!was && present) grid_insert(&index->grid, handle, &box);
        }
        grid_settle(&scene->heap, &index->grid);
        quadtree_settle(&scene->heap, &index->tree);
    }
    scene->present[handle] = present;
    scene->boxes[handle] = box;
}

static void churn(scene *scene, uint32_t kept_of_8)
{
    for (uint32_t handle = 0; handle < BOXES; handle++) {
        bounds box = random_box(scene, 1);
        if (scene->present[handle] && rng_below(&scene->rng, 4)) {
            box = scene->boxes[handle];
            float step = (float)rng_below(&scene->rng, 3) - 1;
            box.min[1] += step;
            box.max[1] += step;
        }
        put(scene, handle, rng_below(&scene->rng, 8) < kept_of_8, box);
    }
}

typedef struct haul {
    uint32_t times[BOXES];
    bool surely[BOXES];
    uint64_t order;
} haul;

static bool take_found(void *user, uint32_t *handles, size_t count)
{
    haul *haul = user;
    for (size_t i = 0; i < count; i++) {
        haul->times[handles[i] & ~FOUND_SURELY]++;
        haul->surely[handles[i] & ~FOUND_SURELY] = handles[i] & FOUND_SURELY;
        haul->order = haul->order * 31 + handles[i];
    }
    return true;
}

static void check_find(scene *scene, bounds region)
{
    haul hauls[2] = {0};
    for (int i = 0; i < 2; i++) {
        finder finder;
        finder_init(&finder, take_found, &hauls[i], &(work){INT64_MAX});
        finder.region = region;
        assert_true(broadphase_find(&scene->index[i], &finder));
    }
    assert_int_equal(hauls[0].order, hauls[1].order);
    for (uint32_t handle = 0; handle < BOXES; handle++) {
        const bounds *box = &scene->boxes[handle];
        bool meets = scene->present[handle] && bounds_meet(box, &region, 3);
        assert_int_equal(hauls[0].times[handle], meets);
        assert_int_equal(hauls[0].surely[handle],
                         meets && bounds_axes_within(box, &region, 3) >= 2);
    }
}

static double take_crossed(void *user, uint32_t *handles, size_t count)
{
    take_found(user, handles, count);
    return INFINITY;
}

static bool sweep_meets(const bounds *mover, const double delta[3], const bounds *box)
{
    double enter = 0;
    double leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        double near = (double)box->min[axis] - mover->max[axis];
        double far = (double)box->max[axis] - mover->min[axis];
        if (delta[axis] == 0 && (near > 0 || far < 0)) return false;
        if (delta[axis] == 0) continue;
        enter = greater(enter, lesser(near / delta[axis], far / delta[axis]));
        leave = lesser(leave, greater(near / delta[axis], far / delta[axis]));
    }
    return enter <= leave;
}

static void check_cast(scene *scene, bounds mover)
{
    bounds target = random_box(scene, 1);
    double delta[3] = {0};
    for (int axis = 0; axis < scene->dims; axis++) {
        if (rng_below(&scene->rng, 5)) delta[axis] = (double)target.min[axis] - mover.min[axis];
    }
    haul hauls[2] = {0};
    for (int i = 0; i < 2; i++) {
        cast cast = {.take = take_crossed, .user = &hauls[i], .work = &(work){INT64_MAX}};
        cast_aim_box(&cast, bounds_to_aabb(mover), (dvec){0}, (dvec){delta[0], delta[1], delta[2]});
        assert_true(broadphase_cast(&scene->index[i], &cast));
    }
    assert_int_equal(hauls[0].order, hauls[1].order);
    for (uint32_t handle = 0; handle < BOXES; handle++) {
        if (!scene->present[handle]) {
            assert_int_equal(hauls[0].times[handle], 0);
        } else if (sweep_meets(&mover, delta, &scene->boxes[handle])) {
            assert_true(hauls[0].times[handle] > 0);
        }
    }
}

typedef uint8_t pair_table[BOXES][BOXES];

static bool take_pairs(void *user, const handle_pair *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        (*(pair_table *)user)[pairs[i].a][pairs[i].b]++;
        (*(pair_table *)user)[pairs[i].b][pairs[i].a]++;
    }
    return true;
}

static void check_pairs(scene *scene)
{
    static pair_table times[2];
    memset(times, 0, sizeof times);
    for (int i = 0; i < 2; i++) {
        pairer pairer;
        pairer_init(&pairer, take_pairs, &times[i], &(work){INT64_MAX});
        assert_true(broadphase_pairs(&scene->index[i], &pairer));
    }
    assert_true(memcmp(times[0], times[1], sizeof times[0]) == 0);
    for (uint32_t a = 0; a < BOXES; a++) {
        for (uint32_t b = a; b < BOXES; b++) {
            bool meet = a != b && scene->present[a] && scene->present[b] &&
                        bounds_meet(&scene->boxes[a], &scene->boxes[b], 3);
            if (times[0][a][b] != meet) fail_msg("%u and %u: found %d times", a, b, times[0][a][b]);
        }
    }
}

static void play(scene *scene, float cell, const quadtree_settings *tree, bool starved)
{
    carom_allocator allocator = ledger_allocator(&scene->ledger);
    scene->heap = heap_make(&allocator);
    for (int i = 0; i < 2; i++) {
        grid_init(&scene->index[i].grid, scene->dims, cell, i == 0);
        quadtree_init(&scene->index[i].tree, scene->dims, tree, i == 0);
        assert_true(grid_reserve(&scene->heap, &scene->index[i].grid, BOXES, BOXES));
        assert_true(quadtree_reserve(&scene->heap, &scene->index[i].tree, BOXES, BOXES));
    }
    const uint32_t kept_of_8[] = {8, 7, 1};
    for (int round = 0; round < 3; round++) {
        churn(scene, kept_of_8[round]);
        for (int i = 0; i < 24; i++) check_find(scene, random_box(scene, i % 3 ? 4 : 40));
        for (int i = 0; i < 24; i++) check_cast(scene, random_box(scene, (float)(i % 3)));
        check_pairs(scene);
        if (starved) scene->ledger.fail_from = 1;
    }
    for (int i = 0; i < 2; i++) {
        grid_free(&scene->heap, &scene->index[i].grid);
        quadtree_free(&scene->heap, &scene->index[i].tree);
    }
    assert_int_equal(scene->ledger.bytes, 0);
}

static void play_all(int tree_share, float cell, quadtree_settings tree, bool starved)
{
    static scene stage;
    for (int dims = 2; dims <= 3; dims++) {
        for (layout layout = SPREAD; layout < LAYOUTS; layout++) {
            stage =
                (scene){.dims = dims, .layout = layout, .rng = {layout}, .tree_share = tree_share};
            play(&stage, cell, &tree, starved);
        }
    }
}

static const quadtree_settings following = {.max_depth = 20, .capacity = 12};

TEST(a_grid_that_tunes_itself_matches_brute_force)
{
    play_all(0, 0, following, false);
}

TEST(a_grid_with_a_set_cell_matches_brute_force)
{
    play_all(0, 4, following, false);
}

TEST(a_quadtree_that_follows_its_boxes_matches_brute_force)
{
    play_all(2, 0, following, false);
}

TEST(a_quadtree_with_the_wrong_bounds_matches_brute_force)
{
    play_all(2, 0, (quadtree_settings){true, {{0, 0, 0}, {16, 16, 0}}, 20, 1}, false);
}

TEST(both_together_keep_working_with_no_more_memory)
{
    play_all(1, 0, following, true);
}

TEST(keys_sort_however_they_are_spread)
{
    static uint64_t keys[5000];
    carom_context *context = carom_context_create(NULL);
    rng rng = {1};
    for (int round = 0; round < 64; round++) {
        size_t count = rng_below(&rng, round % 2 ? 60 : 5000);
        uint64_t sum = 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t high = rng_next(&rng) >> round / 2;
            keys[i] = high << 32 | rng_next(&rng) >> rng_below(&rng, 32);
            sum += keys[i] * keys[i];
        }
        assert_int_equal(sort_keys(context, keys, count), CAROM_OK);
        for (size_t i = 0; i < count; i++) {
            assert_true(i == 0 || keys[i - 1] <= keys[i]);
            sum -= keys[i] * keys[i];
        }
        assert_int_equal(sum, 0);
    }
    carom_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_that_tunes_itself_matches_brute_force),
        cmocka_unit_test(a_grid_with_a_set_cell_matches_brute_force),
        cmocka_unit_test(a_quadtree_that_follows_its_boxes_matches_brute_force),
        cmocka_unit_test(a_quadtree_with_the_wrong_bounds_matches_brute_force),
        cmocka_unit_test(both_together_keep_working_with_no_more_memory),
        cmocka_unit_test(keys_sort_however_they_are_spread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
