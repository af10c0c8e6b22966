#include "sim/push_platform.h"

#include <float.h>

#include "query/pairs.h"
#include "world/move.h"
#include "world/tree.h"

#define TAU 6.283185307179586

/* In radians. A character does not turn with the platform, so a step can put a corner of it this
 * share of its size inside, from where it is lifted out again. */
#define MOST_STEP_TURN (1.0 / 32)

/* In eps: more than the reach of a mover's feel for ground. */
#define SEARCH_MARGIN 16

enum { SEARCH_WORK = 16 };

/* ---- Its way ---- */

/* In 3D this is up to a ninth too much, which spares an arc cosine. */
static double turn_between(body_rotation from, body_rotation to, int dims)
{
    if (dims == 2) {
        double turn = (double)to.parts[0] - from.parts[0];
        return fabs(turn - TAU * floor(turn / TAU + 0.5));
    }
    double apart = 0;
    double opposed = 0;
    for (int i = 0; i < 4; i++) {
        double difference = (double)to.parts[i] - from.parts[i];
        double sum = (double)to.parts[i] + from.parts[i];
        apart += difference * difference;
        opposed += sum * sum;
    }
    return 2.23 * sqrt(lesser(apart, opposed));
}

static affine place_now(const platform *platform)
{
    affine place;
    view_body(&platform->world->now, platform->root, &place);
    return place;
}

static void plan_steps(platform *platform, carom_moves move)
{
    int dims = platform->world->dims;
    body root = world_body(platform->world, platform->root);
    platform->start = platform->goal = (platform_pose){root.pos, root.form.rotation};
    if (move.pos) platform->goal.pos = vec_of_column(move.pos, dims);
    if (move.turns) platform->goal.rotation = rotation_of_column(move.turns, dims);
    platform->is_given_a_turn = move.turns != NULL;

    double turn = turn_between(platform->start.rotation, platform->goal.rotation, dims);
    bool shifts = !dvec_is_zero(dvec_sub(dvec_of(platform->goal.pos), dvec_of(root.pos)));
    platform->step_count = turn > 0 ? (int)ceil(turn / MOST_STEP_TURN) : shifts;
    platform->turn = turn;
    platform->share = platform->step_turn = 0;
    platform->first = platform->before = platform->now = place_now(platform);
}

static bool can_block(const carom_world *world, uint32_t slot)
{
    uint32_t flags = world_cores(world)[slot].flags;
    return flags & BODY_INDEXED && !(flags & BODY_SENSOR);
}

static void list_members(platform *platform)
{
    const carom_world *world = platform->world;
    const uint32_t root = platform->root;
    platform->member_count = 0;
    for (uint32_t slot = root; slot != NO_SLOT; slot = tree_next(world, root, slot)) {
        if (!can_block(world, slot)) continue;
        platform->members[platform->member_count++] =
            (platform_member){slot, world_bounds(world, slot)};
    }
}

carom_status platform_open(platform *platform, scratch *memory, carom_world *world,
                           carom_moves move)
{
    carom_context *context = memory->context;
    platform->context = context;
    platform->world = world;
    TRY(check_moves(context, move, world->dims));
    TRY(world_require(context, world, move.ids[0], &platform->root));
    TRY(world_prepare_moves(context, world, &platform->root, 1));
    if (move.turns) TRY(world_reserve(context, world, &(needs){.forms = true}));
    platform->body_count = tree_size(world, platform->root);
    platform->members = scratch_alloc(memory, platform->body_count, sizeof(platform_member));
    if (!platform->members) return context_out_of_memory(context);
    list_members(platform);
    plan_steps(platform, move);
    return CAROM_OK;
}

void platform_put(platform *platform, platform_pose pose)
{
    if (platform->is_given_a_turn) {
        world_turn_and_shift(platform->world, platform->root, pose.rotation, pose.pos);
    } else {
        world_shift(platform->world, platform->root, pose.pos);
    }
}

void platform_step(platform *platform, double share)
{
    platform_pose pose = share > 0 ? platform->goal : platform->start;
    if (share > 0 && share < 1) {
        dvec start = dvec_of(platform->start.pos);
        pose.pos = dvec_round(dvec_along(start, dvec_sub(dvec_of(pose.pos), start), share));
        if (platform->turn > 0) {
            int dims = platform->world->dims;
            pose.rotation = rotation_blend(platform->start.rotation, pose.rotation, share, dims);
        }
    }
    platform->step_turn = platform->turn * fabs(share - platform->share);
    platform->share = share;
    list_members(platform);
    platform_put(platform, pose);
    work_spend(&platform->context->work, REFRESH_WORK * platform->body_count);
    platform->before = platform->now;
    platform->now = place_now(platform);
}

dvec platform_follow(const platform *platform, const affine *then, dvec point)
{
    dvec offset = dvec_sub(point, then->origin);
    dvec across = dvec_cross(then->y, then->z);
    double volume = dvec_dot(then->x, across);
    if (platform->turn == 0 || !isnormal(volume)) {
        return dvec_add(platform->now.origin, offset);
    }
    dvec local = {dvec_dot(offset, across) / volume,
                  dvec_dot(offset, dvec_cross(then->z, then->x)) / volume,
                  dvec_dot(offset, dvec_cross(then->x, then->y)) / volume};
    return affine_point(&platform->now, local);
}

/* ---- Its bodies ---- */

bool platform_has(const platform *platform, uint32_t slot)
{
    const carom_world *world = platform->world;
    while (slot != platform->root) {
        if (!(world_cores(world)[slot].flags & BODY_CHILD)) return false;
        slot = world_extra(world, slot)->parent;
        work_spend(&platform->context->work, 1);
    }
    return true;
}

bool platform_would_block(const platform *platform, uint32_t slot)
{
    work *work = &platform->context->work;
    for (size_t i = 0; i < platform->member_count && work_spend(work, 1); i++) {
        if (may_meet(platform->world, slot, platform->members[i].slot, work)) return true;
    }
    return false;
}

/* ---- What is near ---- */

static dvec corner_at(const float *values)
{
    return (dvec){values[0], values[1], values[2]};
}

/* A plane's box is as large as floats go, and stays so. */
static carom_aabb3 box_with_margin(dvec low, dvec high, double margin, int dims)
{
    margin += SEARCH_MARGIN * RELATIVE_EPS * greater(dvec_magnitude(low), dvec_magnitude(high));
    const dvec ones = {1, 1, dims == 3};
    low = dvec_greater(dvec_along(low, ones, -margin), dvec_scale(ones, -FLT_MAX));
    high = dvec_lesser(dvec_along(high, ones, margin), dvec_scale(ones, FLT_MAX));
    return (carom_aabb3){dvec_round(low), dvec_round(high)};
}

static void search_box(const carom_world *world, carom_aabb3 box, work *work, slot_visitor visit,
                       void *user)
{
    finder finder;
    finder_init(&finder, visit, user, work);
    finder.region = bounds_of(box);
    if (work_spend(work, SEARCH_WORK)) view_search(&world->now, &finder);
}

void search_around(const carom_world *world, uint32_t slot, work *work, slot_visitor visit,
                   void *user)
{
    bounds box = world_bounds(world, slot);
    search_box(world, box_with_margin(corner_at(box.min), corner_at(box.max), 0, world->dims), work,
               visit, user);
}

typedef struct cast_search {
    slot_visitor visit;
    void *user;
} cast_search;

static double pass_on(void *user, uint32_t *slots, size_t count)
{
    const cast_search *search = user;
    return search->visit(search->user, slots, count) ? 1 : -1;
}

/* The box around a long way holds much that is far from it, so such a way is cast along. */
static void search_member(const platform *platform, const platform_member *member,
                          cast_search search)
{
    const carom_world *world = platform->world;
    work *work = &platform->context->work;
    const bounds after = world_bounds(world, member->slot);
    dvec low = corner_at(member->before.min);
    dvec high = corner_at(member->before.max);
    dvec middle = dvec_scale(dvec_add(low, high), 0.5);
    dvec way = dvec_sub(platform_follow(platform, &platform->before, middle), middle);
    double size = dvec_magnitude(dvec_sub(high, low));
    double length = dvec_magnitude(way);
    double turn = platform->step_turn;
    double margin = turn * (length + turn * size) + SEARCH_MARGIN * RELATIVE_EPS * length;
    if (length <= size) way = (dvec){0, 0, 0};
    low = dvec_lesser(low, dvec_sub(corner_at(after.min), way));
    high = dvec_greater(high, dvec_sub(corner_at(after.max), way));
    carom_aabb3 box = box_with_margin(low, high, margin, world->dims);
    if (dvec_is_zero(way)) {
        search_box(world, box, work, search.visit, search.user);
        return;
    }
    cast cast = {.take = pass_on, .user = &search, .work = work};
    cast_aim_box(&cast, box, (dvec){0, 0, 0}, way);
    if (work_spend(work, SEARCH_WORK)) view_cast(&world->now, &cast);
}

void platform_search(const platform *platform, slot_visitor visit, void *user)
{
    for (size_t i = 0; i < platform->member_count; i++) {
        if (!can_block(platform->world, platform->members[i].slot)) continue;
        search_member(platform, &platform->members[i], (cast_search){visit, user});
    }
}
