/* Hit-testing on worked cases. */
#include <carom/hittest.h>

#include "support/check.h"

/* What is under a point: a vertex's number, or one of these. */
enum { MISS = -1, FILL = -2, STROKE = -3, BOUNDS = -4 };

static const carom_vec2 square[] = {{0, 0}, {10, 0}, {10, 10}, {0, 10}};
static const carom_vec2 ell[] = {{0, 0}, {8, 0}, {8, 4}, {4, 4}, {4, 8}, {0, 8}};

static carom_context *context;
static carom_world *world;
static carom_hittest asked;
static carom_hit_tester tester;

static int set_up(void **state)
{
    (void)state;
    carom_settings settings = carom_settings_default(2);
    context = carom_context_create(NULL);
    asked = carom_hittest_default((carom_vec2){0, 0});
    tester = carom_hit_tester_geometric();
    return (int)carom_world_create(context, &settings, NULL, &world);
}

static int tear_down(void **state)
{
    (void)state;
    carom_world_destroy(world);
    carom_context_destroy(context);
    return 0;
}

static void put(carom_body body)
{
    assert_int_equal(carom_world_insert(context, world, &body, 1, CAROM_REPLACE), CAROM_OK);
}

static void put_shape(carom_shape shape, float scale_x, float scale_y, float stroke_width)
{
    carom_body body = carom_body_default(1);
    body.shape = shape;
    body.scale = (carom_vec3){scale_x, scale_y, 1};
    body.stroke_width = stroke_width;
    put(body);
}

static carom_shape polygon(const carom_vec2 *points, size_t count)
{
    return (carom_shape){CAROM_SHAPE_POLYGON, .points = points, .point_count = count};
}

static carom_body card(carom_id id, carom_id parent, float z)
{
    carom_body body = carom_body_default(id);
    body.shape = (carom_shape){CAROM_SHAPE_BOX, .half = {1, 1, 0}};
    body.parent = parent;
    body.z = z;
    return body;
}

static carom_picks pick(float x, float y)
{
    carom_picks result;
    asked.point = (carom_vec2){x, y};
    assert_int_equal(carom_world_hittest(context, world, &tester, &asked, &result), CAROM_OK);
    return result;
}

static int kind_at(float x, float y)
{
    carom_picks result = pick(x, y);
    if (result.count == 0) return MISS;
    carom_pick top = result.picks[0];
    return top.type == CAROM_PICK_VERTEX ? (int)top.vertex_index : FILL - (int)top.type;
}

/* The ids at the origin, topmost first, as the digits of one number. */
static unsigned stack(void)
{
    asked.all = false;
    carom_picks result = pick(0, 0);
    carom_id top = result.count ? result.picks[0].id : CAROM_NONE;
    assert_in_range(result.count, 0, 1);
    asked.all = true;
    result = pick(0, 0);
    assert_int_equal(top, result.count ? result.picks[0].id : CAROM_NONE);
    unsigned digits = 0;
    for (size_t i = 0; i < result.count; i++) digits = digits * 10 + result.picks[i].id;
    return digits;
}

TEST(tolerance_follows_the_determinant)
{
    asked.fill = asked.stroke = false;
    asked.vertices = true;
    asked.tolerance = 6;
    asked.pixel_size = 0.5f;
    put_shape(polygon(square, 4), 4, 4, 0);
    assert_int_equal(kind_at(43, 0), 1);
    assert_int_equal(kind_at(36, 0), MISS);

    asked.pixel_size = 1;
    put_shape(polygon(square, 4), 16, 1, 0);
    assert_int_equal(kind_at(20, 0), 0);
    assert_int_equal(kind_at(0, -2), MISS);
    assert_int_equal(kind_at(-20, 0), MISS);

    tester = carom_hit_tester_screen();
    assert_int_equal(kind_at(20, 0), MISS);
    assert_int_equal(kind_at(0, -6), 0);
    assert_int_equal(kind_at(-4.5f, -4.5f), MISS);
}

TEST(a_hit_has_its_local_point)
{
    carom_body parent = carom_body_default(1);
    parent.pos = (carom_vec3){100, 50, 0};
    parent.angle = 1.5707964f;
    parent.scale = (carom_vec3){2, 2, 1};
    carom_body child = card(2, 1, 0);
    child.shape = polygon(square, 4);
    child.pos.x = 5;
    child.scale.y = 3;
    put(parent);
    put(child);
    carom_picks result = pick(76, 66);
    assert_int_equal(result.count, 1);
    assert_int_equal(result.picks[0].id, 2);
    assert_near(result.picks[0].world_point.x, 76, 0);
    assert_near(result.picks[0].local_point.x, 3, 1e-4);
    assert_near(result.picks[0].local_point.y, 4, 1e-4);
}

TEST(fill_has_no_tolerance_and_no_seams)
{
    put_shape(polygon(ell, 6), 1, 1, 0);
    asked.tolerance = 0.5f;
    assert_int_equal(kind_at(8, 2), FILL);
    assert_int_equal(kind_at(8.1f, 2), STROKE);
    assert_int_equal(kind_at(5, 5), MISS);
    asked.fill = false;
    assert_int_equal(kind_at(2, 4), MISS);
    assert_int_equal(kind_at(3.5f, 6), STROKE);
}

TEST(an_exact_touch_counts_under_a_scale_of_thirds)
{
    const carom_hit_tester testers[] = {carom_hit_tester_geometric(), carom_hit_tester_screen()};
    for (int i = 0; i < 2; i++) {
        tester = testers[i];
        asked.tolerance = 1;
        put_shape((carom_shape){CAROM_SHAPE_BALL, .radius = 3}, 3, 3, 0);
        assert_int_equal(kind_at(6, 8), STROKE);
        assert_int_equal(kind_at(6, 8.0001f), MISS);
        asked.tolerance = 0;
        put_shape((carom_shape){CAROM_SHAPE_SEGMENT, .b = {7, 14, 0}}, 3, -3, 0);
        assert_int_equal(kind_at(10, -20), STROKE);
    }
}

TEST(an_unrotated_box_ends_at_its_float_corners)
{
    carom_body body = card(1, CAROM_NONE, 0);
    body.pos.x = 1000;
    body.shape.half.x = 0.3f;
    put(body);
    float edge = 1000 + 0.3f;
    assert_int_equal(kind_at(edge, 0), FILL);
    assert_int_equal(kind_at(nextafterf(edge, 2000), 0), MISS);
    asked.fill = false;
    assert_int_equal(kind_at(edge, 0), STROKE);
}

TEST(vertices_are_numbered_as_given)
{
    static const carom_vec2 repeats[] = {{0, 0}, {0, 5}, {0, 10}, {0, 10}, {10, 10}, {10, 0}};
    asked.vertices = true;
    asked.tolerance = 1;
    put_shape(polygon(repeats, 6), 1, 1, 0);
    assert_int_equal(kind_at(0, 5), 1);
    assert_int_equal(kind_at(0, 10), 2);
    assert_int_equal(kind_at(10, 10), 4);
    put_shape((carom_shape){CAROM_SHAPE_BOX, .half = {4, 2, 0}}, -1, 1, 0);
    assert_int_equal(kind_at(4, -2), 0);
    assert_int_equal(kind_at(-4, 2.5f), 2);
    put_shape((carom_shape){CAROM_SHAPE_CAPSULE, .radius = 2, .b = {9, 0, 0}}, 1, 1, 0);
    assert_int_equal(kind_at(9, 0), FILL);
}

TEST(bounds_come_last_and_leave_out_the_stroke)
{
    put_shape((carom_shape){CAROM_SHAPE_BALL, .radius = 10}, 1, 1, 4);
    assert_int_equal(kind_at(9.9f, 9.9f), MISS);
    asked.bounds = true;
    assert_int_equal(kind_at(9.9f, 9.9f), BOUNDS);
    assert_int_equal(kind_at(11, 0), STROKE);
    assert_int_equal(kind_at(11, 11), MISS);
}

TEST(a_stroke_is_found_after_its_parent_grows_and_rotates)
{
    carom_body parent = carom_body_default(1);
    carom_body child = card(2, 1, 0);
    child.stroke_width = 20;
    put(parent);
    put(child);
    parent.scale.x = 50;
    put(parent);
    carom_moves rotation = {1, &parent.id, NULL, &(float){1.5707964f}};
    assert_int_equal(carom_world_move(context, world, rotation, 0, NULL), CAROM_OK);
    assert_int_equal(kind_at(0, 549), STROKE);
    assert_int_equal(kind_at(0, 551), MISS);
}

TEST(extreme_scales_give_finite_answers)
{
    asked.tolerance = 1e9f;
    put_shape((carom_shape){CAROM_SHAPE_BALL, .radius = 1}, 1e-37f, 1e-37f, 0);
    assert_true(isfinite(pick(1e8f, 0).picks[0].local_point.x));
    for (carom_id id = 2; id < 20; id++) {
        carom_body body = card(id, id - 1, 0);
        body.scale = (carom_vec3){1e-37f, 1e-37f, 1};
        put(body);
    }
    asked.all = true;
    carom_picks result = pick(1, 1);
    assert_true(result.count > 0);
    for (size_t i = 0; i < result.count; i++) assert_true(isfinite(result.picks[i].local_point.y));
}

static void put_family(void)
{
    put(card(1, CAROM_NONE, 0));
    put(card(2, CAROM_NONE, 0));
    put(card(3, 1, 99));
    put(card(4, 2, -99));
    put(card(5, 4, 0));
    put(card(6, 2, 0));
}

TEST(the_order_is_that_of_the_tree)
{
    put_family();
    assert_int_equal(stack(), 654231);
    put(card(1, CAROM_NONE, 0));
    assert_int_equal(stack(), 654231);
    put(card(1, CAROM_NONE, 2));
    assert_int_equal(stack(), 316542);
}

TEST(root_and_deep_narrow_the_search)
{
    put_family();
    asked.root = 2;
    assert_int_equal(stack(), 654);
    asked.deep = false;
    assert_int_equal(stack(), 64);
    asked.root = CAROM_NONE;
    assert_int_equal(stack(), 21);
}

TEST(hiding_takes_the_subtree_and_filtering_does_not)
{
    put_family();
    carom_body body = card(2, CAROM_NONE, 0);
    body.sensor = true;
    put(body);
    assert_int_equal(stack(), 65431);
    body.listening = false;
    put(body);
    assert_int_equal(stack(), 31);
    asked.root = 4;
    assert_int_equal(stack(), 0);
}

static bool is_odd(void *user, const carom_body_state *state)
{
    ++*(int *)user;
    return state->body.id % 2;
}

TEST(match_is_asked_topmost_first_and_no_further)
{
    int calls = 0;
    put_family();
    asked.match = is_odd;
    asked.match_user = &calls;
    assert_int_equal(pick(0, 0).picks[0].id, 5);
    assert_int_equal(calls, 2);
    assert_int_equal(stack(), 531);
}

static bool is_a_child(void *user, const carom_hittest *hittest, const carom_body_state *state,
                       carom_pick *result)
{
    (void)hittest;
    result->type = *(carom_pick_type *)user;
    return state->body.parent != CAROM_NONE;
}

static carom_status pick_children(void *user, carom_context *given, const carom_world *within,
                                  const carom_hittest *hittest, carom_picks *result)
{
    return carom_hittest_walk(given, within, hittest, is_a_child, user, result);
}

TEST(a_tester_can_be_built_on_the_walk)
{
    put_family();
    carom_pick_type type = CAROM_PICK_BOUNDS;
    tester = (carom_hit_tester){pick_children, &type};
    assert_int_equal(stack(), 6543);
    assert_int_equal(kind_at(1, 1), BOUNDS);
    assert_int_equal(kind_at(2, 1), MISS);
}

static carom_status status_of(carom_hittest hittest)
{
    carom_picks result;
    return carom_world_hittest(context, world, NULL, &hittest, &result);
}

TEST(bad_arguments_are_refused)
{
    carom_hittest bad[] = {asked, asked, asked, asked};
    bad[0].pixel_size = 0;
    bad[1].tolerance = -1;
    bad[2].point.y = NAN;
    bad[3].root = 77;
    for (int i = 0; i < 3; i++) assert_int_equal(status_of(bad[i]), CAROM_BAD_ARGS);
    assert_int_equal(status_of(bad[3]), CAROM_UNKNOWN_ID);

    carom_world_destroy(world);
    carom_settings settings = carom_settings_default(3);
    assert_int_equal(carom_world_create(context, &settings, NULL, &world), CAROM_OK);
    assert_int_equal(status_of(asked), CAROM_BAD_ARGS);
}

TEST(work_follows_what_is_near_the_point)
{
    for (carom_id id = 0; id < 10000; id++) {
        carom_body body = card(id, CAROM_NONE, 0);
        carom_id row = id / 100;
        body.pos = (carom_vec3){(float)(id % 100) * 4, (float)row * 4, 0};
        body.stroke_width = 1;
        put(body);
    }
    carom_context_set_limits(context, (carom_limits){1000, SIZE_MAX, SIZE_MAX});
    assert_int_equal(pick(200, 200).picks[0].id, 5050);
    asked.tolerance = 1000;
    assert_int_equal(status_of(asked), CAROM_TOO_LARGE);

    asked.all = true;
    carom_context_set_limits(context, (carom_limits){INT64_MAX, SIZE_MAX, 1000});
    assert_int_equal(status_of(asked), CAROM_TOO_LARGE);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(tolerance_follows_the_determinant),
        CASE(a_hit_has_its_local_point),
        CASE(fill_has_no_tolerance_and_no_seams),
        CASE(an_exact_touch_counts_under_a_scale_of_thirds),
        CASE(an_unrotated_box_ends_at_its_float_corners),
        CASE(vertices_are_numbered_as_given),
        CASE(bounds_come_last_and_leave_out_the_stroke),
        CASE(a_stroke_is_found_after_its_parent_grows_and_rotates),
        CASE(extreme_scales_give_finite_answers),
        CASE(the_order_is_that_of_the_tree),
        CASE(root_and_deep_narrow_the_search),
        CASE(hiding_takes_the_subtree_and_filtering_does_not),
        CASE(match_is_asked_topmost_first_and_no_further),
        CASE(a_tester_can_be_built_on_the_walk),
        CASE(bad_arguments_are_refused),
        CASE(work_follows_what_is_near_the_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
