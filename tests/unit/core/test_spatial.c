/* The public grid and quadtree. */
#include <carom/spatial.h>

#include "support/allocator.h"

static carom_aabb2 box(float x0, float y0, float x1, float y1)
{
    return (carom_aabb2){{x0, y0}, {x1, y1}};
}

/* Items are small numbers; each sets its bit, and may do so only once. */
static bool note_item(void *user, carom_handle handle, const void *item)
{
    (void)handle;
    uint64_t bit = 1ull << *(const int64_t *)item;
    assert_false(*(uint64_t *)user & bit);
    *(uint64_t *)user |= bit;
    return true;
}

static uint64_t in_grid(const carom_grid *grid, carom_aabb2 region)
{
    uint64_t found = 0;
    assert_int_equal(carom_grid_query(grid, region, note_item, &found), CAROM_OK);
    return found;
}

static uint64_t in_tree(const carom_quadtree *tree, carom_aabb2 region)
{
    uint64_t found = 0;
    assert_int_equal(carom_quadtree_query(tree, region, note_item, &found), CAROM_OK);
    return found;
}

static bool count_pair(void *user, carom_handle a, carom_handle b)
{
    assert_true(a < b);
    ++*(size_t *)user;
    return true;
}

/* A row of 60 boxes that each touch the next, and one over them all. */
static void fill(carom_grid *grid)
{
    for (int64_t i = 0; i <= 60; i++) {
        carom_handle handle;
        float x = 20 * (float)i - 300;
        carom_aabb2 own = i < 60 ? box(x, 0, x + 20, 20) : box(-9000, -9000, 9000, 9000);
        assert_int_equal(carom_grid_insert(grid, &i, own, &handle), CAROM_OK);
        assert_int_equal(handle, i);
    }
}

TEST(a_grid_refilled_each_frame_finds_each_pair_once_and_allocates_nothing)
{
    ledger ledger = {0};
    carom_allocator allocator = ledger_allocator(&ledger);
    carom_grid *grid;
    assert_int_equal(carom_grid_create(32, sizeof(int64_t), &allocator, &grid), CAROM_OK);
    assert_near(carom_grid_cell_size(grid), 32, 0);
    for (int frame = 0; frame < 6; frame++) {
        if (frame == 2) ledger.calls = 0;
        carom_grid_clear(grid);
        assert_int_equal(carom_grid_count(grid), 0);
        assert_null(carom_grid_get(grid, 0));
        fill(grid);
        size_t pairs = 0;
        carom_grid_pairs(grid, count_pair, &pairs);
        assert_int_equal(pairs, 59 + 60);
        assert_int_equal(in_grid(grid, box(-280, 20, -279, 24)), 1ull << 60 | 3);
    }
    assert_int_equal(ledger.calls, 0);
    carom_grid_destroy(grid);
    assert_int_equal(ledger.bytes, 0);
}

static bool query_again(void *grid, carom_handle handle, const void *item)
{
    carom_aabb2 own;
    assert_int_equal(carom_grid_box_of(grid, handle, &own), CAROM_OK);
    assert_ptr_equal(carom_grid_get(grid, handle), item);
    assert_true(in_grid(grid, own) >> handle & 1);
    return true;
}

static bool stop_at_once(void *user, carom_handle handle, const void *item)
{
    (void)handle;
    (void)item;
    ++*(int *)user;
    return false;
}

TEST(queries_nest_and_stop)
{
    carom_grid *grid;
    assert_int_equal(carom_grid_create(32, sizeof(int64_t), NULL, &grid), CAROM_OK);
    fill(grid);
    assert_int_equal(carom_grid_query(grid, box(-999, 0, 999, 1), query_again, grid), CAROM_OK);
    int visits = 0;
    assert_int_equal(carom_grid_query(grid, box(-999, 0, 999, 1), stop_at_once, &visits), CAROM_OK);
    assert_int_equal(visits, 1);
    assert_int_equal(carom_grid_move(grid, 3, box(0, 500, 1, 501)), CAROM_OK);
    assert_int_equal(carom_grid_remove(grid, 60, NULL), CAROM_OK);
    assert_int_equal(in_grid(grid, box(-5, 400, 5, 600)), 1 << 3);
    carom_grid_destroy(grid);
}

TEST(a_quadtree_item_is_inserted_moved_and_removed)
{
    carom_quadtree *tree;
    assert_int_equal(
        carom_quadtree_create(box(0, 0, 4096, 4096), 8, 4, sizeof(int64_t), NULL, &tree), CAROM_OK);
    carom_handle handle;
    int64_t item = 42;
    assert_int_equal(carom_quadtree_insert(tree, &item, box(8, 8, 9, 9), &handle), CAROM_OK);
    assert_int_equal(carom_quadtree_move(tree, handle, box(80, 8, 81, 9)), CAROM_OK);
    assert_int_equal(in_tree(tree, box(0, 0, 20, 20)), 0);
    assert_int_equal(in_tree(tree, box(0, 0, 80, 20)), 1ull << 42);
    item = 0;
    assert_int_equal(carom_quadtree_remove(tree, handle, &item), CAROM_OK);
    assert_int_equal(item, 42);

    carom_aabb2 held;
    assert_int_equal(carom_quadtree_remove(tree, handle, NULL), CAROM_UNKNOWN_ID);
    assert_int_equal(carom_quadtree_move(tree, handle, box(0, 0, 1, 1)), CAROM_UNKNOWN_ID);
    assert_int_equal(carom_quadtree_box_of(tree, 77, &held), CAROM_UNKNOWN_ID);
    assert_null(carom_quadtree_get(tree, handle));
    carom_quadtree_destroy(tree);
}

TEST(items_on_split_lines_and_outside_are_found_once_and_the_tree_merges_back)
{
    const carom_aabb2 boxes[] = {box(32, 10, 32, 10), box(0, 64, 20, 64), box(32, 32, 32, 32),
                                 box(70, 70, 72, 72), box(4, 4, 6, 6),    box(50, 50, 52, 52)};
    for (uint32_t capacity = 1; capacity <= 6; capacity++) {
        carom_quadtree *tree;
        assert_int_equal(carom_quadtree_create(box(0, 0, 64, 64), 20, capacity, 8, NULL, &tree),
                         CAROM_OK);
        for (int64_t item = 1; item <= 6; item++) {
            assert_int_equal(carom_quadtree_insert(tree, &item, boxes[item - 1], NULL), CAROM_OK);
        }
        assert_int_equal(in_tree(tree, box(0, 0, 32, 32)), 1 << 1 | 1 << 3 | 1 << 5);
        assert_int_equal(in_tree(tree, box(32, 0, 64, 32)), 1 << 1 | 1 << 3);
        assert_int_equal(in_tree(tree, box(0, 60, 8, 64)), 1 << 2);
        assert_int_equal(in_tree(tree, box(64, 64, 70, 70)), 1 << 4);
        assert_int_equal(in_tree(tree, box(0, 0, 64, 64)), 0x6E);
        size_t pairs = 0;
        carom_quadtree_pairs(tree, count_pair, &pairs);
        assert_int_equal(pairs, 0);

        for (carom_handle handle = 0; carom_quadtree_count(tree) > capacity; handle++) {
            assert_true(carom_quadtree_node_count(tree) >= 5);
            assert_int_equal(carom_quadtree_remove(tree, handle, NULL), CAROM_OK);
        }
        assert_int_equal(carom_quadtree_node_count(tree), 1);
        carom_quadtree_clear(tree);
        assert_int_equal(in_tree(tree, box(0, 0, 99, 99)), 0);
        carom_quadtree_destroy(tree);
    }
}

TEST(bad_settings_and_boxes_are_refused)
{
    carom_grid *grid;
    carom_quadtree *tree;
    assert_int_equal(carom_grid_create(0, 0, NULL, &grid), CAROM_BAD_ARGS);
    assert_int_equal(carom_grid_create(NAN, 0, NULL, &grid), CAROM_BAD_ARGS);
    assert_int_equal(carom_quadtree_create(box(0, 0, 1, 1), 21, 4, 0, NULL, &tree), CAROM_BAD_ARGS);
    assert_int_equal(carom_quadtree_create(box(0, 0, 1, 1), 8, 0, 0, NULL, &tree), CAROM_BAD_ARGS);
    assert_int_equal(carom_quadtree_create(box(2, 0, 1, 1), 8, 4, 0, NULL, &tree), CAROM_BAD_ARGS);
    assert_int_equal(carom_grid_create(1, 0, NULL, &grid), CAROM_OK);
    assert_int_equal(carom_grid_insert(grid, NULL, box(0, 0, NAN, 1), NULL), CAROM_BAD_ARGS);
    assert_int_equal(carom_grid_insert(grid, NULL, box(0, 0, 1, 2e9f), NULL), CAROM_BAD_ARGS);
    assert_int_equal(carom_grid_insert(grid, NULL, box(0, 0, 1, 1), NULL), CAROM_OK);
    assert_int_equal(carom_grid_count(grid), 1);
    carom_grid_destroy(grid);
}

TEST(a_stored_item_can_be_inserted_again)
{
    carom_grid *grid;
    const int64_t item = 42;
    assert_int_equal(carom_grid_create(1, sizeof item, NULL, &grid), CAROM_OK);
    assert_int_equal(carom_grid_insert(grid, &item, box(0, 0, 1, 1), NULL), CAROM_OK);
    for (carom_handle handle = 0; handle < 1000; handle++) {
        const void *stored = carom_grid_get(grid, 0);
        assert_int_equal(carom_grid_insert(grid, stored, box(0, 0, 1, 1), NULL), CAROM_OK);
        assert_memory_equal(carom_grid_get(grid, handle + 1), &item, sizeof item);
    }
    carom_grid_destroy(grid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_refilled_each_frame_finds_each_pair_once_and_allocates_nothing),
        cmocka_unit_test(queries_nest_and_stop),
        cmocka_unit_test(a_quadtree_item_is_inserted_moved_and_removed),
        cmocka_unit_test(items_on_split_lines_and_outside_are_found_once_and_the_tree_merges_back),
        cmocka_unit_test(bad_settings_and_boxes_are_refused),
        cmocka_unit_test(a_stored_item_can_be_inserted_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
