/* Hit tests: each body near the point, from the topmost down, goes to a test. */
#include "query/draw_order.h"
#include "query/pick.h"

typedef struct walk walk;
typedef bool (*target_test)(const walk *walk, const pick_target *target, carom_pick *pick);

struct walk {
    carom_context *context;
    const carom_world *world;
    const carom_hittest *hittest;
    target_test test;
    carom_body_test user_test;
    void *user;
};

carom_hittest carom_hittest_default(carom_vec2 point)
{
    return (carom_hittest){.point = point,
                           .pixel_size = 1,
                           .fill = true,
                           .stroke = true,
                           .root = CAROM_NONE,
                           .deep = true,
                           .filter = carom_filter_default()};
}

/* Sets the slot of the root. */
static carom_status check_hittest(carom_context *context, const carom_world *world,
                                  const carom_hittest *hittest, uint32_t *root)
{
    if (world->dims != 2) return context_fail(context, CAROM_BAD_ARGS, "hittest needs a 2D world");
    TRY(check_vec(context, "point", (carom_vec3){hittest->point.x, hittest->point.y, 0}, 2));
    TRY(check_not_negative(context, "tolerance", hittest->tolerance));
    TRY(check_reals(context, "pixel_size", &hittest->pixel_size, 1));
    if (hittest->pixel_size <= 0) {
        return context_fail(context, CAROM_BAD_ARGS, "pixel_size must be > 0, got %g",
                            (double)hittest->pixel_size);
    }
    return draw_walk_find_root(context, world, hittest->root, root);
}

static bool is_hit(const walk *walk, const pick_target *target, carom_pick *pick)
{
    const carom_hittest *hittest = walk->hittest;
    if (hittest->match) {
        carom_body_state state;
        view_state(&walk->world->now, target->slot, &walk->context->work, &state);
        if (!hittest->match(hittest->match_user, &state)) return false;
    }
    *pick = (carom_pick){.id = target->body.core.id, .world_point = hittest->point};
    return walk->test(walk, target, pick);
}

static carom_status run(const walk *walk, carom_picks *result)
{
    carom_context *context = walk->context;
    const carom_hittest *hittest = walk->hittest;
    double grab = grab_radius(hittest);
    draw_walk bodies = {
        context, walk->world, dvec2_of(hittest->point), {grab, grab}, .deep = hittest->deep};
    TRY(check_hittest(context, walk->world, hittest, &bodies.root));
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    TRY(draw_walk_open(scratch, &bodies, &hittest->filter));

    scratch_array found = scratch_array_in(results);
    carom_pick *picks = NULL;
    size_t count = 0;
    pick_target target;
    while ((hittest->all || count == 0) && draw_walk_next(&bodies, &target)) {
        carom_pick pick;
        if (!is_hit(walk, &target, &pick)) continue;
        TRY(context_check_result(context, (count + 1) * sizeof pick));
        picks = scratch_reserve(found, count + 1, sizeof pick);
        if (!picks) return context_out_of_memory(context);
        picks[count++] = pick;
    }
    TRY(context_check_work(context));
    *result = (carom_picks){picks, count};
    return CAROM_OK;
}

static bool test_as_told(const walk *walk, const pick_target *target, carom_pick *pick)
{
    carom_body_state state;
    view_state(&walk->world->now, target->slot, &walk->context->work, &state);
    return walk->user_test(walk->user, walk->hittest, &state, pick);
}

carom_status carom_hittest_walk(carom_context *context, const carom_world *world,
                                const carom_hittest *hittest, carom_body_test test, void *user,
                                carom_picks *result)
{
    walk walk = {context, world, hittest, test_as_told, .user_test = test, .user = user};
    return run(&walk, result);
}

/* ---- The two testers ---- */

static bool test_locally(const walk *walk, const pick_target *target, carom_pick *pick)
{
    return pick_test(target, walk->hittest, PICK_IN_LOCAL_SPACE, &walk->context->work, pick);
}

static bool test_on_screen(const walk *walk, const pick_target *target, carom_pick *pick)
{
    return pick_test(target, walk->hittest, PICK_IN_WORLD_SPACE, &walk->context->work, pick);
}

static carom_status run_geometric(void *user, carom_context *context, const carom_world *world,
                                  const carom_hittest *hittest, carom_picks *result)
{
    return run(&(walk){context, world, hittest, test_locally, .user = user}, result);
}

static carom_status run_screen(void *user, carom_context *context, const carom_world *world,
                               const carom_hittest *hittest, carom_picks *result)
{
    return run(&(walk){context, world, hittest, test_on_screen, .user = user}, result);
}

carom_hit_tester carom_hit_tester_geometric(void)
{
    return (carom_hit_tester){run_geometric, NULL};
}

carom_hit_tester carom_hit_tester_screen(void)
{
    return (carom_hit_tester){run_screen, NULL};
}

carom_status carom_world_hittest(carom_context *context, const carom_world *world,
                                 const carom_hit_tester *tester, const carom_hittest *hittest,
                                 carom_picks *result)
{
    if (!tester) return run_geometric(NULL, context, world, hittest, result);
    uint32_t root;
    TRY(check_hittest(context, world, hittest, &root));
    return tester->test(tester->user, context, world, hittest, result);
}
