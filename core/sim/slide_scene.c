#include "sim/slide_scene.h"

#include <string.h>

#include "base/sort.h"
#include "query/pairs.h"
#include "shape/parts.h"

enum {
    BLOCKER_WORK = 8,
    OBSTACLE_WORK = 8,
    NEAR_REACH = 6, /* in eps: more than a skin, at its corner, and the graze that a sweep allows */
};

carom_status scene_open(scene *scene, scratch *memory, const carom_world *world,
                        const carom_filter *filter)
{
    *scene = (struct scene){.context = memory->context, .world = world};
    scene->memory.keys = scratch_array_in(memory);
    scene->memory.blockers = scratch_array_in(memory);
    scene->memory.obstacles = scratch_array_in(memory);
    scene->memory.forms = scratch_array_in(memory);
    scene->memory.touched = scratch_array_in(memory);
    return selector_init(memory, &scene->selector, &world->now, filter);
}

void scene_begin(scene *scene, uint32_t mover_slot)
{
    scene->mover_slot = mover_slot;
    scene->covered = region_grown((region){{0, 0, 0}, {0, 0, 0}}, -INFINITY);
    scene->blocker_count = 0;
    scene->most_eps = 0;
    scene->obstacle_count = 0;
}

static bool blocks(const scene *scene, uint32_t slot)
{
    const carom_world *world = scene->world;
    const body_core *cores = world_cores(world);
    return slot != scene->mover_slot && cores[scene->mover_slot].flags & BODY_ACTIVE &&
           selector_takes(&scene->selector, slot, &cores[slot]) &&
           may_meet(world, scene->mover_slot, slot, &scene->context->work) &&
           !(scene->ignores && scene->ignores(scene->user, slot));
}

static void load_blocker(const scene *scene, uint32_t slot, blocker *blocker)
{
    view_placed_shape(&scene->world->now, slot, &scene->context->work, &blocker->placed);
    blocker->id = world_cores(scene->world)[slot].id;
    blocker->slot = slot;
    blocker->one_way = dvec_unit(dvec_of(world_extra(scene->world, slot)->one_way));
    blocker->eps = placed_shape_eps(&blocker->placed);
}

static bool fail_for_memory(scene *scene)
{
    scene->status = context_out_of_memory(scene->context);
    return false;
}

/* ---- Blockers ---- */

/* Each key is an id above its slot. */
typedef struct blocker_search {
    scene *scene;
    uint64_t *keys;
    size_t count;
} blocker_search;

static bool take_keys(void *user, uint32_t *slots, size_t count)
{
    blocker_search *found = user;
    scene *scene = found->scene;
    found->keys = scratch_reserve(scene->memory.keys, found->count + count, sizeof *found->keys);
    if (!found->keys) return fail_for_memory(scene);
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = slots[i] & ~FOUND_SURELY;
        if (!blocks(scene, slot)) continue;
        found->keys[found->count++] = (uint64_t)world_cores(scene->world)[slot].id << 32 | slot;
    }
    return true;
}

static carom_status gather_blockers(scene *scene, carom_aabb3 box)
{
    carom_context *context = scene->context;
    blocker_search found = {.scene = scene};
    finder finder;
    finder_init(&finder, take_keys, &found, &context->work);
    finder.region = bounds_of(box);
    view_search(&scene->world->now, &finder);
    TRY(scene->status);
    work_spend(&context->work, found.count * BLOCKER_WORK);
    TRY(context_check_work(context));
    if (found.count == 0) return CAROM_OK;

    TRY(sort_keys(context, found.keys, found.count));
    scene->blockers = scratch_reserve(scene->memory.blockers, found.count, sizeof(blocker));
    if (!scene->blockers) return context_out_of_memory(context);
    for (size_t i = 0; i < found.count; i++) {
        load_blocker(scene, (uint32_t)found.keys[i], &scene->blockers[i]);
        scene->most_eps = greater(scene->most_eps, scene->blockers[i].eps);
    }
    scene->blocker_count = found.count;
    return CAROM_OK;
}

/* ---- Obstacles ---- */

typedef struct obstacle_search {
    part_search search;
    scene *scene;
    blocker *blocker;
    size_t form_bytes;
} obstacle_search;

/* Forms are packed end to end, and a 2D one keeps only the corners that it uses. */
static bool keep_part(part_search *search, const shape_part *part)
{
    obstacle_search *state = (obstacle_search *)search;
    scene *scene = state->scene;
    bool is_2d = scene->world->dims == 2;
    size_t size =
        is_2d ? offsetof(convex2, corners) + part->convex2.count * sizeof(dvec2) : sizeof(convex3);
    size_t room = state->form_bytes + sizeof *part;
    char *forms = scratch_reserve(scene->memory.forms, room, 1);
    scene->obstacles =
        scratch_reserve(scene->memory.obstacles, scene->obstacle_count + 1, sizeof(obstacle));
    if (!forms || !scene->obstacles) return fail_for_memory(scene);
    if (is_2d) {
        memcpy(forms + state->form_bytes, &part->convex2, size);
    } else {
        memcpy(forms + state->form_bytes, &part->convex3, sizeof(convex3));
    }

    obstacle *kept = &scene->obstacles[scene->obstacle_count++];
    kept->blocker = state->blocker;
    kept->part = part->number;
    kept->index = part->index;
    kept->one_way =
        dvec_is_zero(part->one_way) ? state->blocker->one_way : dvec_unit(part->one_way);
    kept->form_offset = state->form_bytes;
    kept->by_face = kept->by_last = (gap_bound){{0, 0, 0}, INFINITY};
    kept->gap_stamp = 0;
    state->form_bytes += size;
    return work_spend(search->work, OBSTACLE_WORK);
}

static bool keep_parts(obstacle_search *state, carom_aabb3 box)
{
    const placed_shape *placed = &state->blocker->placed;
    part_search *search = &state->search;
    if (!placed->by_parts) {
        shape_part whole;
        whole.number = CAROM_NONE;
        whole.index = 0;
        whole.one_way = (dvec){0, 0, 0};
        if (placed->dims == 2) {
            placed->descriptor->convex2(&whole.convex2, placed);
        } else {
            placed->descriptor->convex3(&whole.convex3, placed);
            whole.convex3.work = search->work;
        }
        return keep_part(search, &whole);
    }
    if (placed->dims == 2) return parts_in_region(placed, dbox2_drop(&box), search);
    convex3 probe;
    convex3_of_upright_box(&probe, box);
    search->limit = 0;
    search->probe = &probe;
    search->reach = 0;
    search->skips_convex = false;
    return parts_of(placed)->near(placed, search);
}

static carom_status gather_obstacles(scene *scene, carom_aabb3 box)
{
    obstacle_search state = {.scene = scene};
    part_search_start(&state.search, keep_part, &scene->context->work, 0);
    for (size_t i = 0; i < scene->blocker_count; i++) {
        state.blocker = &scene->blockers[i];
        if (!keep_parts(&state, box)) break;
    }
    TRY(scene->status);
    TRY(context_check_work(scene->context));
    if (scene->obstacle_count == 0) return CAROM_OK;
    scene->touched =
        scratch_reserve(scene->memory.touched, scene->obstacle_count, sizeof(obstacle *));
    if (!scene->touched) return context_out_of_memory(scene->context);

    /* The forms may have moved while their array grew, so only now are they pointed to. */
    const char *forms = scratch_data(scene->memory.forms);
    for (size_t i = 0; i < scene->obstacle_count; i++) {
        obstacle *obstacle = &scene->obstacles[i];
        const void *form = forms + obstacle->form_offset;
        if (scene->world->dims == 2) {
            convex_of_2d(&obstacle->convex, form);
        } else {
            convex_of_3d(&obstacle->convex, form);
        }
    }
    return CAROM_OK;
}

/* Grown by more than rounding it to float can take away. */
static carom_aabb3 box_around(region region, int dims)
{
    double rounding = greater(dvec_magnitude(region.low), dvec_magnitude(region.high)) * 0x1p-22;
    region = region_grown(region, rounding);
    return (carom_aabb3){vec_in_dims(dvec_round(region.low), dims),
                         vec_in_dims(dvec_round(region.high), dims)};
}

void scene_gather(scene *scene, region region)
{
    scene_begin(scene, scene->mover_slot);
    scene->covered = region;
    if (scene->status != CAROM_OK) return;
    carom_aabb3 box = box_around(region, scene->world->dims);
    scene->status = gather_blockers(scene, box);
    if (scene->status == CAROM_OK) scene->status = gather_obstacles(scene, box);
    if (scene->status == CAROM_OK) return;
    scene->blocker_count = 0;
    scene->obstacle_count = 0;
}

/* ---- Long ways ---- */

typedef struct long_way {
    scene *scene;
    const placed_shape *mover;
    dvec delta;
    bool drop;
    double share, eps;
} long_way;

/* The side of a one-way body counts too, as it may be only the lip of a seam. Once the mover is at
 * the body or in it, the body's own rule holds, so that a long way through it can still be skipped.
 */
static bool sweep_blocker(const long_way *way, const blocker *blocker, narrow_impact *impact)
{
    const narrow_phase *narrow = way->scene->world->narrow;
    work *work = &way->scene->context->work;
    narrow_sweep sweep = {.delta = way->delta, .max_t = 1};
    sweep.one_way_parts = way->drop ? ONE_WAY_PARTS_PASSED : ONE_WAY_PARTS_IGNORED;
    if (!narrow->sweep(way->mover, &blocker->placed, &sweep, work, impact)) return false;
    if (way->drop || impact->t > 0) return true;
    sweep.one_way = blocker->one_way;
    sweep.one_way_parts = ONE_WAY_PARTS_OBEYED;
    return narrow->sweep(way->mover, &blocker->placed, &sweep, work, impact);
}

static double sweep_found(void *user, uint32_t *slots, size_t count)
{
    long_way *way = user;
    const scene *scene = way->scene;
    work *work = &scene->context->work;
    for (size_t i = 0; i < count; i++) {
        if (!blocks(scene, slots[i])) continue;
        blocker found;
        load_blocker(scene, slots[i], &found);
        if (way->drop && !dvec_is_zero(found.one_way)) continue;
        narrow_impact impact;
        if (!sweep_blocker(way, &found, &impact)) continue;
        if (impact.t > way->share || (impact.t == way->share && found.eps <= way->eps)) continue;
        way->share = impact.t;
        way->eps = found.eps;
    }
    return work_spend(work, count * BLOCKER_WORK) ? way->share : -1;
}

double scene_clear_share(scene *scene, const placed_shape *mover, dvec delta, bool drop,
                         double *eps)
{
    long_way way = {scene, mover, delta, drop, 1, 0};
    cast cast = {.take = sweep_found, .user = &way, .work = &scene->context->work};
    region around = {dvec_of(mover->box.min), dvec_of(mover->box.max)};
    around = region_grown(around, 2 * placed_shape_eps(mover));
    cast_aim_box(&cast, box_around(around, mover->dims), (dvec){0, 0, 0}, delta);
    view_cast(&scene->world->now, &cast);
    *eps = way.eps;
    return way.share;
}

static double graze_found(void *user, uint32_t *slots, size_t count)
{
    long_way *way = user;
    const scene *scene = way->scene;
    work *work = &scene->context->work;
    const dvec low = dvec_of(way->mover->box.min);
    const dvec half = dvec_scale(dvec_sub(dvec_of(way->mover->box.max), low), 0.5);
    const affine middle = affine_shift(dvec_add(low, half));
    way->scene->wide_finds += count;
    for (size_t i = 0; i < count; i++) {
        if (!blocks(scene, slots[i])) continue;
        blocker found;
        load_blocker(scene, slots[i], &found);
        if (found.eps <= way->eps) continue;

        placed_shape ball;
        placed_shape_of_ball(&ball, scene->world->dims, &middle,
                             (float)(dvec_length(half) + NEAR_REACH * found.eps));
        narrow_sweep sweep = {.delta = way->delta, .max_t = 1};
        sweep.one_way_parts = ONE_WAY_PARTS_IGNORED;
        narrow_impact impact;
        if (scene->world->narrow->sweep(&ball, &found.placed, &sweep, work, &impact))
            way->eps = found.eps;
    }
    return work_spend(work, count * BLOCKER_WORK) ? 1 : -1;
}

double scene_eps_along(scene *scene, const placed_shape *mover, dvec delta)
{
    long_way way = {scene, mover, delta, false, 1, 0};
    cast cast = {.take = graze_found, .user = &way, .work = &scene->context->work};
    region around = {dvec_of(mover->box.min), dvec_of(mover->box.max)};
    const double reach = dvec_length(dvec_sub(around.high, around.low));
    const double most_eps =
        placed_shape_eps(mover) +
        RELATIVE_EPS * (reach + dvec_magnitude(delta) + scene->world->widths.widest);
    around = region_grown(around, reach + NEAR_REACH * most_eps);
    cast_aim_box(&cast, box_around(around, mover->dims), (dvec){0, 0, 0}, delta);
    view_cast(&scene->world->now, &cast);
    return way.eps;
}
