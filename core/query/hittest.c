/* The walk of a hit test. It never walks the tree: the index finds the few bodies near the point,
 * and a heap hands them out in the order that a walk would come to them. */
#include "geom/dvec2.h"
#include "query/pick.h"
#include "query/selector.h"

typedef struct candidate {
    uint32_t slot;
    uint32_t depth; /* how many ancestors it has */
} candidate;

typedef struct walk walk;
typedef bool (*target_test)(const walk *walk, const pick_target *target, carom_pick *pick);

struct walk {
    carom_context *context;
    const carom_world *world;
    const carom_hittest *hittest;
    target_test test;
    carom_body_test user_test;
    void *user;

    selector selector;
    uint32_t root; /* a slot, or NO_SLOT for the whole world */
    scratch_array array;
    candidate *candidates; /* its contents; NULL if it could not grow */
    size_t count;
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
    *root = NO_SLOT;
    if (hittest->root == CAROM_NONE) return CAROM_OK;
    return world_require(context, world, hittest->root, root);
}

/* ---- Finding the candidates ---- */

static uint32_t parent_of(const carom_world *world, uint32_t slot)
{
    return world_extra(world, slot)->parent;
}

static void load_target(const walk *walk, uint32_t slot, uint32_t depth, pick_target *target)
{
    work_spend(&walk->context->work, 16 + 8 * (uint64_t)depth);
    target->slot = slot;
    target->body = view_body(&walk->world->now, slot, &target->place);
    body_placed_shape(&target->body, &target->place, 2, &target->placed);
}

/* Whether a walk from the root would come to the body. Sets its depth. */
static bool is_reached(const walk *walk, uint32_t slot, uint32_t *depth)
{
    const uint32_t shown = BODY_VISIBLE | BODY_LISTENING;
    bool under_root = false;
    for (*depth = 0;; ++*depth) {
        work_spend(&walk->context->work, 4);
        if ((world_cores(walk->world)[slot].flags & shown) != shown) return false;
        slot = parent_of(walk->world, slot);
        if (slot == walk->root) under_root = walk->hittest->deep || *depth == 0;
        if (slot == NO_SLOT) return under_root;
    }
}

static bool gather(void *user, uint32_t *handles, size_t count)
{
    walk *walk = user;
    walk->candidates = scratch_reserve(walk->array, walk->count + count, sizeof(candidate));
    if (!walk->candidates) return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = handles[i] & ~FOUND_SURELY;
        uint32_t depth;
        if (!is_reached(walk, slot, &depth)) continue;
        if (!selector_takes(&walk->selector, slot, &world_cores(walk->world)[slot])) continue;
        pick_target target;
        load_target(walk, slot, depth, &target);
        if (!pick_is_near(&target, walk->hittest)) continue;
        walk->candidates[walk->count++] = (candidate){slot, depth};
    }
    return true;
}

/* Rounding to nearest keeps the order of values, so the region loses no box by it. */
static carom_status find_candidates(walk *walk)
{
    double reach = (grab_radius(walk->hittest) + walk->world->stroke_reach) * (1 + RELATIVE_EPS);
    reach = lesser(reach, BOUNDLESS);
    dbox2 region = dbox2_around(dvec2_of(walk->hittest->point), (dvec2){reach, reach});
    finder finder;
    finder_init(&finder, gather, walk, &walk->context->work);
    finder.region = bounds_of(
        (carom_aabb3){dvec_round(dvec2_lift(region.min)), dvec_round(dvec2_lift(region.max))});
    bool finished = view_search(&walk->world->now, &finder);
    TRY(context_check_work(walk->context));
    return finished ? CAROM_OK : context_out_of_memory(walk->context);
}

/* ---- Putting them in order ---- */

static bool is_above(const walk *walk, candidate a, candidate b)
{
    const carom_world *world = walk->world;
    work_spend(&walk->context->work, 4 + 2 * ((uint64_t)a.depth + b.depth));
    for (uint32_t depth = a.depth; depth > b.depth; depth--) a.slot = parent_of(world, a.slot);
    for (uint32_t depth = b.depth; depth > a.depth; depth--) b.slot = parent_of(world, b.slot);
    if (a.slot == b.slot) return a.depth > b.depth;

    while (parent_of(world, a.slot) != parent_of(world, b.slot)) {
        a.slot = parent_of(world, a.slot);
        b.slot = parent_of(world, b.slot);
    }
    float a_z = world_extra(world, a.slot)->z;
    float b_z = world_extra(world, b.slot)->z;
    return a_z != b_z ? a_z > b_z : world_orders(world)[a.slot] > world_orders(world)[b.slot];
}

static void sift_down(walk *walk, size_t at)
{
    candidate *heap = walk->candidates;
    candidate sinking = heap[at];
    for (size_t child = 2 * at + 1; child < walk->count; child = 2 * at + 1) {
        if (child + 1 < walk->count && is_above(walk, heap[child + 1], heap[child])) child++;
        if (!is_above(walk, heap[child], sinking)) break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = sinking;
}

static candidate take_topmost(walk *walk)
{
    candidate topmost = walk->candidates[0];
    walk->candidates[0] = walk->candidates[--walk->count];
    sift_down(walk, 0);
    return topmost;
}

/* ---- Testing them ---- */

static bool is_hit(const walk *walk, candidate candidate, carom_pick *pick)
{
    const carom_hittest *hittest = walk->hittest;
    if (hittest->match) {
        carom_body_state state;
        view_state(&walk->world->now, candidate.slot, &walk->context->work, &state);
        if (!hittest->match(hittest->match_user, &state)) return false;
    }
    pick_target target;
    load_target(walk, candidate.slot, candidate.depth, &target);
    *pick = (carom_pick){.id = target.body.core.id, .world_point = hittest->point};
    return walk->test(walk, &target, pick);
}

static carom_status run(walk *walk, carom_picks *result)
{
    carom_context *context = walk->context;
    TRY(check_hittest(context, walk->world, walk->hittest, &walk->root));
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    walk->array = scratch_array_in(scratch);
    TRY(selector_init(scratch, &walk->selector, &walk->world->now, &walk->hittest->filter));
    TRY(find_candidates(walk));
    for (size_t i = walk->count / 2; i > 0 && !work_is_spent(&context->work); i--) {
        sift_down(walk, i - 1);
    }

    scratch_array found = scratch_array_in(results);
    carom_pick *picks = NULL;
    size_t count = 0;
    while (walk->count && (walk->hittest->all || count == 0) && !work_is_spent(&context->work)) {
        carom_pick pick;
        if (!is_hit(walk, take_topmost(walk), &pick)) continue;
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
