#include "world/validate.h"

#include "shape/tiles/map.h"
#include "world/body_keys.h"
#include "world/body_list.h"
#include "world/tree.h"

bool body_needs_extra(const carom_body *body, int dims)
{
    return !shape_is(body->shape.type, SHAPE_INLINE) || body->parent != CAROM_NONE ||
           body->data_size || body->ttl || body_keys_need_extra(body, dims);
}

static bool needs_form(const carom_body *body, int dims)
{
    carom_quat rotation = body->rotation;
    bool rotated = dims == 2
                       ? body->angle != 0
                       : rotation.x != 0 || rotation.y != 0 || rotation.z != 0 || rotation.w != 1;
    return rotated || body->shape.type == CAROM_SHAPE_BOX;
}

/* The tree as it would be with the bodies validated so far. */
typedef struct plan {
    const carom_world *world;
    body_list list;
} plan;

static bool plan_has(const plan *plan, carom_id id)
{
    return *body_list_entry(&plan->list, id) != NOT_LISTED ||
           world_find(plan->world, id) != NO_SLOT;
}

static carom_id plan_parent(const plan *plan, carom_id id)
{
    uint32_t listed = *body_list_entry(&plan->list, id);
    if (listed != NOT_LISTED) return plan->list.bodies[listed].parent;
    uint32_t parent = world_extra(plan->world, world_find(plan->world, id))->parent;
    return parent == NO_SLOT ? CAROM_NONE : world_cores(plan->world)[parent].id;
}

static carom_status check_ancestry(carom_context *context, const plan *plan, carom_id id)
{
    int depth = 1;
    for (carom_id above = plan_parent(plan, id); above != CAROM_NONE;
         above = plan_parent(plan, above)) {
        if (above == id) {
            return context_fail(context, CAROM_BAD_ARGS,
                                "parent would make body %u its own ancestor", id);
        }
        if (++depth > CAROM_MAX_TREE_DEPTH) {
            return context_fail(context, CAROM_TOO_LARGE,
                                "parent would put body %u more than %d deep in the tree", id,
                                CAROM_MAX_TREE_DEPTH);
        }
    }
    work_spend(&context->work, 4 * (uint64_t)(depth - 1));
    return CAROM_OK;
}

static carom_status validate_one(carom_context *context, plan *plan, uint32_t number, bool replace,
                                 needs *needs)
{
    const carom_body *body = &plan->list.bodies[number];
    bool exists = plan_has(plan, body->id);
    if (exists && !replace) {
        return context_fail(context, CAROM_EXISTS, "a body with the id %u exists already",
                            body->id);
    }
    *body_list_entry(&plan->list, body->id) = number;
    if (body->parent != CAROM_NONE) {
        if (!plan_has(plan, body->parent)) {
            return context_fail(context, CAROM_UNKNOWN_ID, "parent: no body has the id %u",
                                body->parent);
        }
        TRY(check_ancestry(context, plan, body->id));
    }

    bool has_extra = body_needs_extra(body, plan->world->dims);
    needs->bodies += !exists;
    needs->copies += exists;
    needs->touches++;
    needs->statics += body->is_static;
    needs->movers += !body->is_static;
    needs->forms = needs->forms || has_extra || needs_form(body, plan->world->dims);
    needs->extras += (size_t)has_extra + (body->parent != CAROM_NONE);
    needs->timers += body->ttl != 0;
    return CAROM_OK;
}

/* A replaced body carries its descendants along, and may carry them too deep. */
static carom_status validate_descendants(carom_context *context, const plan *plan, carom_id id,
                                         needs *needs)
{
    const carom_world *world = plan->world;
    TRY(check_ancestry(context, plan, id));
    uint32_t root = world_find(world, id);
    if (root == NO_SLOT) return CAROM_OK;
    bool has_parent = plan_parent(plan, id) != CAROM_NONE;
    for (uint32_t slot = root; (slot = tree_next(world, root, slot)) != NO_SLOT;) {
        if (has_parent) TRY(check_ancestry(context, plan, world_cores(world)[slot].id));
        needs->touches++;
        if (!work_spend(&context->work, REFRESH_WORK)) break;
    }
    return context_check_work(context);
}

static carom_status refuse_child(carom_context *context, carom_id parent, carom_id child)
{
    return context_fail(context, CAROM_BAD_ARGS,
                        "body %u cannot be the parent of %u: its scale is uneven or mirrored",
                        parent, child);
}

static carom_vec3 plan_scale(const plan *plan, carom_id id)
{
    uint32_t listed = *body_list_entry(&plan->list, id);
    if (listed != NOT_LISTED) return body_scale3(&plan->list.bodies[listed]);
    return world_extra(plan->world, world_find(plan->world, id))->scale;
}

/* In 3D an uneven scale would shear a child, and make a round shape an ellipsoid. Parents are
 * judged in the finished tree. */
static carom_status validate_scale(carom_context *context, const plan *plan, uint32_t number)
{
    const carom_body *body = &plan->list.bodies[number];
    bool is_even = scale_is_even(body_scale3(body));
    if (LIKELY(is_even && body->parent == CAROM_NONE)) return CAROM_OK;
    if (!is_even && shape_is(body->shape.type, SHAPE_EVEN_SCALE)) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "scale must be even and positive for the %s of body %u",
                            shape_descriptor_of(body->shape.type)->name, body->id);
    }
    if (!is_even && body->shape.type == CAROM_SHAPE_TILES &&
        tiles_palette_traits(&body->shape, 3) & SHAPE_EVEN_SCALE) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "scale must be even and positive for body %u, whose palette has a "
                            "sphere, capsule or cylinder",
                            body->id);
    }
    if (*body_list_entry(&plan->list, body->id) != number) return CAROM_OK;
    if (body->parent != CAROM_NONE && !scale_is_even(plan_scale(plan, body->parent))) {
        return refuse_child(context, body->parent, body->id);
    }
    const carom_world *world = plan->world;
    uint32_t slot = is_even ? NO_SLOT : world_find(world, body->id);
    if (slot == NO_SLOT) return CAROM_OK;
    for (uint32_t child = world_extra(world, slot)->first_child; child != NO_SLOT;
         child = world_extra(world, child)->next_sibling) {
        carom_id id = world_cores(world)[child].id;
        if (plan_parent(plan, id) == body->id) return refuse_child(context, body->id, id);
    }
    return CAROM_OK;
}

carom_status validate_bodies(carom_context *context, const carom_world *world,
                             const carom_body *bodies, size_t count, bool replace, needs *needs)
{
    SCRATCH_SCOPE(scratch, context);
    plan plan = {.world = world};
    TRY(body_list_open(scratch, world, bodies, count, &plan.list));

    for (uint32_t i = 0; i < count; i++) TRY(validate_one(context, &plan, i, replace, needs));
    for (uint32_t i = 0; world->dims == 3 && i < count; i++) TRY(validate_scale(context, &plan, i));
    for (size_t i = 0; needs->copies && i < count; i++) {
        TRY(validate_descendants(context, &plan, bodies[i].id, needs));
    }
    return context_check_work(context);
}
