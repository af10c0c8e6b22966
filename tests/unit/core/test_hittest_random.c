/* Hit-testing against brute force: a plain walk of the tree, and outlines sampled point by point.
 */
#include "geom/edge2.h"
#include "geom/rim2.h"
#include "query/pick.h"
#include "support/check.h"

enum { BODIES = 80, CORNERS = 7 };

/* Ids are indexes, in the order of insertion. */
typedef struct scene {
    carom_world *world;
    carom_body bodies[BODIES];
    carom_vec2 points[BODIES][CORNERS];
} scene;

static bool one_in(rng *rng, uint32_t count)
{
    return rng_below(rng, count) == 0;
}

static carom_vec3 random_vec(rng *rng, double low, double high)
{
    float x = rng_real(rng, low, high);
    return (carom_vec3){x, rng_real(rng, low, high), 0};
}

static carom_shape random_shape(rng *rng, carom_vec2 points[CORNERS])
{
    carom_shape shape = {.points = points, .point_count = CORNERS};
    shape.type = (carom_shape_type)rng_below(rng, CAROM_SHAPE_POLYGON + 1);
    shape.radius = rng_real(rng, 0, 6);
    shape.half = random_vec(rng, 0, 8);
    shape.a = random_vec(rng, -8, 8);
    shape.b = random_vec(rng, -8, 8);
    shape.closed = one_in(rng, 2);
    for (int i = 0; i < CORNERS; i++) {
        carom_vec3 point = random_vec(rng, -10, 10);
        points[i] = (carom_vec2){point.x, point.y};
    }
    return shape;
}

static carom_body random_body(rng *rng, carom_id id, carom_vec2 points[CORNERS])
{
    carom_body body = carom_body_default(id);
    body.shape = random_shape(rng, points);
    body.pos = random_vec(rng, -20, 20);
    if (id > 0 && !one_in(rng, 3)) body.parent = rng_below(rng, id);
    if (one_in(rng, 2)) body.angle = rng_real(rng, -4, 4);
    if (one_in(rng, 3)) body.scale = random_vec(rng, 0.3, 2.5);
    if (one_in(rng, 6)) body.scale.x *= -1;
    if (one_in(rng, 3)) body.stroke_width = rng_real(rng, 0, 12);
    body.z = (float)rng_below(rng, 3);
    body.layer = 1 + rng_below(rng, 3);
    body.is_static = one_in(rng, 2);
    body.sensor = one_in(rng, 8);
    body.enabled = !one_in(rng, 25);
    body.visible = !one_in(rng, 25);
    body.listening = !one_in(rng, 25);
    body.filled = !one_in(rng, 3);
    return body;
}

static carom_hittest random_hittest(rng *rng)
{
    carom_vec3 point = random_vec(rng, -30, 30);
    carom_hittest hittest = carom_hittest_default((carom_vec2){point.x, point.y});
    hittest.tolerance = (float)rng_below(rng, 5);
    hittest.pixel_size = rng_real(rng, 0.2, 2);
    hittest.fill = !one_in(rng, 4);
    hittest.stroke = !one_in(rng, 4);
    hittest.vertices = one_in(rng, 2);
    hittest.bounds = one_in(rng, 4);
    hittest.deep = !one_in(rng, 6);
    hittest.all = !one_in(rng, 3);
    if (one_in(rng, 4)) hittest.root = rng_below(rng, 6);
    hittest.filter.mask = 1 + rng_below(rng, 3);
    hittest.filter.sensors = one_in(rng, 2);
    return hittest;
}

typedef struct plain_walk {
    const scene *scene;
    const carom_hittest *hittest;
    pick_space space;
    carom_pick picks[BODIES];
    size_t count;
} plain_walk;

static void try_body(plain_walk *walk, const carom_body *body)
{
    const carom_filter *filter = &walk->hittest->filter;
    if (body->shape.type == CAROM_SHAPE_NONE || !(body->layer & filter->mask)) return;
    if (body->sensor && !filter->sensors) return;
    const carom_world *world = walk->scene->world;
    pick_target target = {.slot = world_find(world, body->id)};
    target.body = view_body(&world->now, target.slot, &target.place);
    body_placed_shape(&target.body, &target.place, 2, &target.placed);
    carom_pick *pick = &walk->picks[walk->count];
    *pick = (carom_pick){.id = body->id, .world_point = walk->hittest->point};
    double grab = grab_radius(walk->hittest);
    dvec2 reach = dvec2_add((dvec2){grab, grab}, ink_reach(&target.place, ink_pen(&target)));
    dbox2 near = dbox2_around(dvec2_of(walk->hittest->point), reach);
    walk->count += dbox2_meet(dbox2_drop(&target.placed.box), near) &&
                   pick_test(&target, walk->hittest, walk->space, &(work){INT64_MAX}, pick);
}

static void walk_children(plain_walk *walk, carom_id parent, bool under_root)
{
    const carom_hittest *hittest = walk->hittest;
    bool searched = parent == hittest->root || (under_root && hittest->deep);
    for (int z = 2; z >= 0; z--) {
        for (carom_id id = BODIES; id-- > 0;) {
            const carom_body *body = &walk->scene->bodies[id];
            if (body->parent != parent || body->z != (float)z) continue;
            if (!body->enabled || !body->visible || !body->listening) continue;
            if (id == hittest->filter.exclude[0]) continue;
            walk_children(walk, id, searched);
            if (searched) try_body(walk, body);
        }
    }
}

/* Returns the number of hits. */
static size_t compare_with_walk(carom_context *context, const scene *scene, rng *rng)
{
    carom_hittest hittest = random_hittest(rng);
    carom_id excluded = rng_below(rng, BODIES);
    hittest.filter.exclude = &excluded;
    hittest.filter.exclude_count = 1;
    bool on_screen = one_in(rng, 2);
    plain_walk walk = {scene, &hittest,
                       .space = on_screen ? PICK_IN_WORLD_SPACE : PICK_IN_LOCAL_SPACE};
    walk_children(&walk, CAROM_NONE, false);

    carom_hit_tester tester = on_screen ? carom_hit_tester_screen() : carom_hit_tester_geometric();
    carom_picks got;
    assert_int_equal(carom_world_hittest(context, scene->world, &tester, &hittest, &got), CAROM_OK);
    assert_int_equal(got.count, hittest.all ? walk.count : walk.count > 0);
    if (got.count) assert_memory_equal(got.picks, walk.picks, got.count * sizeof *got.picks);
    return got.count;
}

TEST(the_index_gives_what_a_walk_of_the_tree_does)
{
    rng rng = {1};
    carom_context *context = carom_context_create(NULL);
    size_t hits = 0;
    for (int round = 0; round < 45; round++) {
        scene scene;
        carom_settings settings = carom_settings_default(2);
        settings.index = (carom_index_kind)(round % 3);
        assert_int_equal(carom_world_create(context, &settings, NULL, &scene.world), CAROM_OK);
        for (carom_id id = 0; id < BODIES; id++) {
            scene.bodies[id] = random_body(&rng, id, scene.points[id]);
        }
        assert_int_equal(carom_world_insert(context, scene.world, scene.bodies, BODIES, 0),
                         CAROM_OK);
        for (int i = 0; i < 100; i++) {
            carom_id id = rng_below(&rng, BODIES);
            float angle = rng_real(&rng, -4, 4);
            carom_moves rotation = {1, &id, NULL, &angle};
            assert_int_equal(carom_world_move(context, scene.world, rotation, 0, NULL), CAROM_OK);
            hits += compare_with_walk(context, &scene, &rng);
        }
        carom_world_destroy(scene.world);
    }
    assert_true(hits > 4000);
    carom_context_destroy(context);
}

/* What clicks all over a scene say of each body, for one lasso. */
typedef struct clicks {
    bool inside[BODIES], outside[BODIES];           /* it is hit there with no tolerance */
    bool near_inside[BODIES], near_outside[BODIES]; /* or at least within a step or two */
} clicks;

static void click(carom_context *context, const scene *scene, const carom_selection *selection,
                  carom_vec2 point, float step, clicks *clicks)
{
    bool inside = false;
    double to_edge = INFINITY;
    for (size_t i = 0; i < selection->lasso_count; i++) {
        dvec2 a = dvec2_of(selection->lasso[i]), at = dvec2_of(point);
        dvec2 b = dvec2_of(selection->lasso[(i + 1) % selection->lasso_count]);
        inside ^= edge2_cross_from(a, b, at) == EDGE2_CROSSED;
        to_edge = lesser(to_edge, dvec2_length(dvec2_sub(at, edge2_closest(a, b, at))));
    }
    carom_hittest hittest = carom_hittest_default(point);
    hittest.all = true;
    const carom_hit_tester screen = carom_hit_tester_screen();
    for (int loose = 0; loose < 2; loose++) {
        hittest.tolerance = loose ? step : 0;
        carom_picks found;
        assert_int_equal(carom_world_hittest(context, scene->world, &screen, &hittest, &found),
                         CAROM_OK);
        for (size_t i = 0; i < found.count; i++) {
            carom_id id = found.picks[i].id;
            clicks->inside[id] |= !loose && inside;
            clicks->outside[id] |= !loose && !inside;
            clicks->near_inside[id] |= inside || to_edge <= step;
            clicks->near_outside[id] |= !inside || to_edge <= step;
        }
    }
}

TEST(a_lasso_selects_what_clicks_in_it_find)
{
    rng rng = {3};
    carom_context *context = carom_context_create(NULL);
    size_t selected[2] = {0};
    for (int round = 0; round < 6; round++) {
        scene scene;
        carom_settings settings = carom_settings_default(2);
        assert_int_equal(carom_world_create(context, &settings, NULL, &scene.world), CAROM_OK);
        for (carom_id id = 0; id < BODIES; id++) {
            scene.bodies[id] = random_body(&rng, id, scene.points[id]);
            scene.bodies[id].parent = CAROM_NONE;
            scene.bodies[id].stroke_width /= 4;
        }
        assert_int_equal(carom_world_insert(context, scene.world, scene.bodies, BODIES, 0),
                         CAROM_OK);
        carom_vec2 lasso[8];
        for (int i = 0; i < 8; i++) {
            double angle = i * (round % 2 ? 0.78 : 2.36), radius = rng_real(&rng, 12, 40);
            lasso[i] = (carom_vec2){(float)(radius * cos(angle)), (float)(radius * sin(angle))};
        }
        carom_selection selection = carom_selection_default((carom_aabb2){0});
        selection.lasso = lasso;
        selection.lasso_count = 8;
        clicks clicks = {0};
        for (int x = -60; x <= 60; x++) {
            for (int y = -60; y <= 60; y++) {
                click(context, &scene, &selection, (carom_vec2){(float)x, (float)y}, 1, &clicks);
            }
        }
        for (int within = 0; within < 2; within++) {
            selection.within = within;
            carom_ids found;
            assert_int_equal(carom_world_select(context, scene.world, &selection, &found),
                             CAROM_OK);
            bool taken[BODIES] = {0};
            for (size_t i = 0; i < found.count; i++) taken[found.ids[i]] = true;
            selected[within] += found.count;
            for (carom_id id = 0; id < BODIES; id++) {
                bool must =
                    within ? clicks.near_inside[id] && !clicks.near_outside[id] : clicks.inside[id];
                bool may = clicks.near_inside[id] && !(within && clicks.outside[id]);
                assert_true(taken[id] ? may : !must);
            }
        }
        carom_world_destroy(scene.world);
    }
    assert_true(selected[0] > 150 && selected[1] > 30);
    carom_context_destroy(context);
}

/* The rim as a polygon of many sides. */
static double sampled_distance(const affine *place, dvec2 a, dvec2 b, double radius, dvec2 point)
{
    enum { STEPS = 2000 };
    double start = atan2(b.y - a.y, b.x - a.x) - acos(0);
    double nearest = INFINITY;
    dvec2 last = affine_point2(place, dvec2_along(a, (dvec2){cos(start), sin(start)}, radius));
    for (int end = 0; end < 2; end++) {
        for (int i = 0; i <= STEPS; i++) {
            double angle = start + acos(-1) * (end + (double)i / STEPS);
            dvec2 local = dvec2_along(end ? a : b, (dvec2){cos(angle), sin(angle)}, radius);
            dvec2 next = affine_point2(place, local);
            dvec2 foot = edge2_closest(last, next, point);
            nearest = lesser(nearest, dvec2_length(dvec2_sub(foot, point)));
            last = next;
        }
    }
    return nearest;
}

TEST(a_stretched_rim_is_as_far_as_its_samples)
{
    rng rng = {2};
    for (int i = 0; i < 600; i++) {
        affine place = affine_shift(dvec_of(random_vec(&rng, -5, 5)));
        place.x = dvec_of(random_vec(&rng, -4, 4));
        place.y = dvec_of(random_vec(&rng, -4, 4));
        dvec2 a = dvec2_drop(dvec_of(random_vec(&rng, -3, 3)));
        dvec2 b = i % 3 ? dvec2_drop(dvec_of(random_vec(&rng, -3, 3))) : a;
        double radius = i % 7 ? rng_real(&rng, 0, 4) : 0;
        dvec2 point = dvec2_drop(dvec_of(random_vec(&rng, -12, 12)));
        double distance = sampled_distance(&place, a, b, radius, point);
        work work = {INT64_MAX};
        assert_true(rim2_is_within(&place, a, b, radius, point, distance + 2e-5, &work));
        assert_false(rim2_is_within(&place, a, b, radius, point, distance - 2e-5, &work));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_index_gives_what_a_walk_of_the_tree_does),
        cmocka_unit_test(a_lasso_selects_what_clicks_in_it_find),
        cmocka_unit_test(a_stretched_rim_is_as_far_as_its_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
