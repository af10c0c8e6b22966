/* Putting bodies in, and changing their keys. */
#include "world/insert.h"

#include <string.h>

#include "shape/tiles/edit.h"
#include "world/body_keys.h"
#include "world/like.h"
#include "world/record.h"
#include "world/tree.h"
#include "world/validate.h"
#include "world/view.h"

/* Resolving `like` copies the list. A level's worth of that takes more room than its bodies do in
 * the world, so it is not kept for the next call. */
enum { KEPT_COPY_BYTES = 256 << 10 };

static void release_owned_resources(carom_world *world, const owned_resources *all, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        shape_set_release(&world->shapes, all[i].shape);
        blob_release(&world->heap, all[i].data);
    }
}

static bool has_source(const put_list *list, size_t number)
{
    if (LIKELY(!list->sources)) return false;
    return list->sources[number].made || list->sources[number].like != CAROM_NONE;
}

/* NULL when out of memory. */
static shape *take_shape(carom_world *world, const put_list *list, const owned_resources *all,
                         size_t number)
{
    if (!has_source(list, number)) {
        return shape_set_intern(&world->shapes, &list->bodies[number].shape);
    }
    const shape_source *source = &list->sources[number];
    shape *taken = source->made ? source->made : all[source->entry].shape;
    if (!shape_set_hold(&world->shapes, taken)) return NULL;
    if (!taken->by_content) tiles_charge(&world->shapes, taken);
    return taken;
}

static bool make_owned_resources(carom_world *world, const put_list *list, uint32_t keys,
                                 owned_resources *all, size_t number)
{
    const carom_body *body = &list->bodies[number];
    owned_resources *made = &all[number];
    *made = (owned_resources){0};
    if (keys & CAROM_KEY_SHAPE && !shape_is(body->shape.type, SHAPE_INLINE)) {
        made->shape = take_shape(world, list, all, number);
        if (!made->shape) return false;
    }
    if (keys & CAROM_KEY_DATA && body->data_size) {
        made->data = heap_alloc(&world->heap, sizeof(blob) + body->data_size);
        if (!made->data) return false;
        *made->data = (blob){.references = 1, .size = (uint32_t)body->data_size};
        memcpy(made->data->bytes, body->data, body->data_size);
    }
    return true;
}

static void assign_extra(carom_world *world, uint32_t slot, const carom_body *body, uint32_t keys,
                         const owned_resources *owned)
{
    body_extra *extra = world_own_extra(world, slot);
    if (keys & CAROM_KEY_SHAPE) {
        shape_set_release(&world->shapes, extra->shape);
        extra->shape = owned->shape;
    }
    if (keys & CAROM_KEY_DATA) {
        blob_release(&world->heap, extra->data);
        extra->data = owned->data;
    }
    body_keys_to_extra(body, world->dims, extra);
    extra->pos = world_cores(world)[slot].pos;
    world_set_timer(world, slot, body->ttl ? world->tick + body->ttl : 0);

    uint32_t parent = body->parent == CAROM_NONE ? NO_SLOT : world_find(world, body->parent);
    if (parent == extra->parent) return;
    tree_set_parent(world, slot, parent);
    world_marks(world)[slot] |= MARK_JUMPED;
}

/* Gives the slot all the keys of `body`, but its shape's arrays and its data only if `keys` says
 * so. It is left out of the index until it is refreshed. */
static void assign(carom_world *world, uint32_t slot, const carom_body *body, uint32_t keys,
                   const owned_resources *owned)
{
    world_save(world, slot);
    world_unindex(world, slot);
    body_core *core = &world_cores(world)[slot];
    world->static_count += (uint32_t)body->is_static - ((core->flags & BODY_STATIC) != 0);
    world->fast_count += (uint32_t)body->fast - ((core->flags & BODY_FAST) != 0);

    float radius = body->shape.type == CAROM_SHAPE_BALL ? body->shape.radius : 0;
    uint32_t tree_flags = core->flags & (BODY_CHILD | BODY_PARENT);
    *core = body_keys_to_core(body);
    core->flags |= (uint32_t)body->shape.type | tree_flags;
    core->pos = vec_in_dims(body->pos, world->dims);
    core->radius = radius;
    if (!world->forms.data) return;

    body_form *form = (body_form *)world->forms.data + slot;
    form->rotation = rotation_of(body->angle, body->rotation, world->dims);
    form->size = body->shape.type == CAROM_SHAPE_BOX ? vec_in_dims(body->shape.half, world->dims)
                                                     : (carom_vec3){radius, 0, 0};
    if (form->extra || body_needs_extra(body, world->dims)) {
        assign_extra(world, slot, body, keys, owned);
    }
}

/* A refresh takes in all descendants, so a body whose parent was put too needs none of its own. */
static void refresh_all(carom_world *world, const owned_resources *owned, size_t count,
                        unsigned options)
{
    uint8_t *marks = world_marks(world);
    for (size_t i = 0; i < count; i++) marks[owned[i].slot] |= MARK_PUT;
    for (size_t i = 0; i < count; i++) {
        uint32_t parent = world_extra(world, owned[i].slot)->parent;
        if (parent != NO_SLOT && marks[parent] & MARK_PUT) continue;
        world_refresh(world, owned[i].slot);
        if (options & CAROM_TELEPORT) tree_teleport(world, owned[i].slot);
    }
    for (size_t i = 0; i < count; i++) marks[owned[i].slot] &= (uint8_t)~MARK_PUT;
}

/* The last step that can fail. */
static carom_status record(carom_context *context, carom_world *world, const put_list *list,
                           const owned_resources *owned, uint32_t keys, unsigned options)
{
    SCRATCH_SCOPE(scratch, context);
    carom_id *likes;
    TRY(like_abbreviate(scratch, world, list, owned, &likes));
    record_put(world, list->bodies, likes, list->count, keys, options);
    return CAROM_OK;
}

/* The bodies' values have been checked. */
static carom_status put(carom_context *context, carom_world *world, const put_list *list,
                        uint32_t keys, unsigned options)
{
    const carom_body *bodies = list->bodies;
    const size_t count = list->count;
    needs needs = {0};
    TRY(validate_bodies(context, world, bodies, count, options & CAROM_REPLACE, &needs));
    SCRATCH_SCOPE(scratch, context);
    owned_resources *owned = scratch_alloc(scratch, count, sizeof *owned);
    if (!owned) return context_out_of_memory(context);
    TRY(world_reserve(context, world, &needs));
    for (size_t i = 0; i < count; i++) {
        if (make_owned_resources(world, list, keys, owned, i)) continue;
        release_owned_resources(world, owned, i + 1);
        return context_out_of_memory(context);
    }
    if (world->journal.write && record(context, world, list, owned, keys, options) != CAROM_OK) {
        release_owned_resources(world, owned, count);
        return context_out_of_memory(context);
    }

    for (size_t i = 0; i < count; i++) {
        uint32_t slot = needs.copies ? world_find(world, bodies[i].id) : NO_SLOT;
        owned[i].slot = slot == NO_SLOT ? world_add_slot(world, bodies[i].id) : slot;
        assign(world, owned[i].slot, &bodies[i], keys, &owned[i]);
    }

    /* Only the finished tree is known not to be too deep. */
    refresh_all(world, owned, count, options);
    world_settle(world);
    return CAROM_OK;
}

/* Says which body of several the error is about. */
static carom_status name_body(carom_context *context, carom_status status, const put_list *list,
                              size_t number)
{
    if (list->count == 1 || status == CAROM_OUT_OF_MEMORY) return status;
    char cause[sizeof context->error];
    memcpy(cause, context->error, sizeof cause);
    return context_fail(context, status, "body %u: %s", list->bodies[number].id, cause);
}

/* A shape that has a source was checked there. */
static carom_status check_keys(carom_context *context, const put_list *list, size_t number,
                               uint32_t keys, int dims)
{
    if (has_source(list, number)) keys &= ~(uint32_t)CAROM_KEY_SHAPE;
    return body_keys_check(context, &list->bodies[number], keys, dims);
}

carom_status world_insert(carom_context *context, carom_world *world, const put_list *list,
                          unsigned options)
{
    for (size_t i = 0; i < list->count; i++) {
        carom_status status = check_keys(context, list, i, ALL_KEYS, world->dims);
        if (status != CAROM_OK) return name_body(context, status, list, i);
    }
    return put(context, world, list, ALL_KEYS, (options & CAROM_REPLACE) | CAROM_TELEPORT);
}

carom_status carom_world_insert(carom_context *context, carom_world *world,
                                const carom_body *bodies, size_t count, unsigned options)
{
    if (count > MAX_BODIES) {
        return context_fail(context, CAROM_TOO_LARGE, "bodies must be at most %u", MAX_BODIES);
    }
    SCRATCH_SCOPE(scratch, context);
    put_list list = {bodies, NULL, count};
    size_t failed = 0;
    carom_status status = like_resolve(scratch, world, &list, &failed);
    status = status == CAROM_OK ? world_insert(context, world, &list, options)
                                : name_body(context, status, &list, failed);
    scratch_trim(scratch, KEPT_COPY_BYTES);
    return status;
}

carom_status carom_world_update(carom_context *context, carom_world *world, const carom_body *body,
                                uint32_t keys, unsigned options)
{
    SCRATCH_SCOPE(scratch, context);
    put_list list = {body, NULL, 1};
    if (keys & CAROM_KEY_SHAPE) TRY(like_resolve(scratch, world, &list, &(size_t){0}));
    TRY(check_keys(context, &list, 0, keys, world->dims));
    uint32_t slot;
    TRY(world_require(context, world, body->id, &slot));
    carom_body updated;
    view_keys(&world->now, slot, &updated);
    body_keys_copy(&updated, list.bodies, keys);
    list.bodies = &updated;
    return put(context, world, &list, keys, (options & CAROM_TELEPORT) | CAROM_REPLACE);
}
