#include "sim/slide_scene.h"

#include "base/sort.h"
#include "query/pairs.h"

enum {
    SHORT_WAY = 4,    /* in lengths of the mover */
    PLACING_WORK = 8, /* for each blocker gathered */
};

void scene_begin(scene *scene, uint32_t mover_slot, const carom_aabb3 *box, double reach)
{
    scene->mover_slot = mover_slot;
    scene->short_way = SHORT_WAY * dvec_magnitude(dvec_sub(dvec_of(box->max), dvec_of(box->min)));
    scene->slack = lesser(reach, scene->short_way);
    scene->region = bounds_to_aabb(bounds_empty());
    scene->gathered = (blockers){NULL, 0};
}

static bool blocks(const scene *scene, uint32_t slot)
{
    const carom_world *world = scene->world;
    const body_core *cores = world_cores(world);
    return slot != scene->mover_slot && cores[scene->mover_slot].flags & BODY_ACTIVE &&
           selector_takes(&scene->selector, slot, &cores[slot]) &&
           may_meet(world, scene->mover_slot, slot, &scene->context->work) &&
           (!scene->drop || dvec_is_zero(dvec_of(world_extra(world, slot)->one_way)));
}

void scene_load(const scene *scene, uint32_t slot, blocker *blocker)
{
    view_placed_shape(&scene->world->now, slot, &scene->context->work, &blocker->placed);
    blocker->id = world_cores(scene->world)[slot].id;
    blocker->slot = slot;
    blocker->one_way = world_extra(scene->world, slot)->one_way;
}

/* ---- Near the mover ---- */

/* Each key is an id above its slot. */
typedef struct gathering {
    scene *scene;
    uint64_t *keys;
    size_t count;
} gathering;

static bool take_keys(void *user, uint32_t *slots, size_t count)
{
    gathering *found = user;
    scene *scene = found->scene;
    found->keys = scratch_reserve(scene->keys, found->count + count, sizeof *found->keys);
    if (!found->keys) {
        scene->status = context_out_of_memory(scene->context);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = slots[i] & ~FOUND_SURELY;
        if (!blocks(scene, slot)) continue;
        found->keys[found->count++] = (uint64_t)world_cores(scene->world)[slot].id << 32 | slot;
    }
    return true;
}

static carom_status gather(scene *scene)
{
    carom_context *context = scene->context;
    gathering found = {.scene = scene};
    finder finder;
    finder_init(&finder, take_keys, &found, &context->work);
    finder.region = bounds_of(scene->region);
    view_search(&scene->world->now, &finder);
    TRY(scene->status);
    work_spend(&context->work, found.count * PLACING_WORK);
    TRY(context_check_work(context));
    if (found.count == 0) return CAROM_OK;

    TRY(sort_keys(context, found.keys, found.count));
    blocker *list = scratch_reserve(scene->list, found.count, sizeof *list);
    if (!list) return context_out_of_memory(context);
    for (size_t i = 0; i < found.count; i++) scene_load(scene, (uint32_t)found.keys[i], &list[i]);
    scene->gathered = (blockers){list, found.count};
    return CAROM_OK;
}

static bool has_gathered(const scene *scene, const carom_aabb3 *box)
{
    bounds inner = bounds_of(*box);
    bounds outer = bounds_of(scene->region);
    return bounds_axes_within(&inner, &outer, 3) == 3;
}

blockers scene_near(scene *scene, const carom_aabb3 *box)
{
    if (!has_gathered(scene, box) && scene->status == CAROM_OK) {
        scene->region = box_of_way(box, (dvec){0, 0, 0}, scene->slack, scene->world->dims);
        scene->gathered = (blockers){NULL, 0};
        scene->status = gather(scene);
    }
    if (!work_spend(&scene->context->work, 4 + scene->gathered.count)) scene->gathered.count = 0;
    return scene->gathered;
}

/* ---- Along a way ---- */

typedef struct long_way {
    const scene *scene;
    carom_aabb3 passed;
    blocker_visitor visit;
    void *user;
    double max_t;
} long_way;

static double visit_found(void *user, uint32_t *slots, size_t count)
{
    long_way *way = user;
    for (size_t i = 0; i < count; i++) {
        if (!blocks(way->scene, slots[i])) continue;
        blocker found;
        scene_load(way->scene, slots[i], &found);
        if (boxes_meet(&found.placed.box, &way->passed)) way->max_t = way->visit(way->user, &found);
    }
    return work_spend(&way->scene->context->work, count * PLACING_WORK) ? way->max_t : -1;
}

void scene_along(scene *scene, const carom_aabb3 *box, dvec delta, double margin,
                 blocker_visitor visit, void *user)
{
    int dims = scene->world->dims;
    carom_aabb3 passed = box_of_way(box, delta, margin, dims);
    if (dvec_magnitude(delta) > scene->short_way) {
        const dvec still = {0, 0, 0};
        long_way way = {scene, passed, visit, user, 1};
        cast cast = {.take = visit_found, .user = &way, .work = &scene->context->work};
        cast_aim_box(&cast, box_of_way(box, still, margin, dims), still, delta);
        view_cast(&scene->world->now, &cast);
        return;
    }
    blockers near = scene_near(scene, &passed);
    for (size_t i = 0; i < near.count; i++) {
        if (boxes_meet(&near.list[i].placed.box, &passed)) visit(user, &near.list[i]);
    }
}
