/* Reading bodies back as the caller gave them. */
#include "base/sort.h"
#include "world/body_keys.h"
#include "world/view.h"

/* All but `parent`. */
SPECIALISED void load_own_keys(const body *body, int dims, uint64_t tick, carom_body *loaded)
{
    const body_extra *extra = body->extra;
    bool is_2d = dims == 2;
    loaded->id = body->core.id;
    loaded->shape = body_shape(body);
    loaded->pos = body->pos;
    loaded->angle = is_2d ? body->form.rotation.parts[0] : 0;
    loaded->rotation = rotation_quat(is_2d ? rotation_none(3) : body->form.rotation);
    loaded->ttl = extra->expires ? (uint32_t)(extra->expires - tick) : 0;
    loaded->data = extra->data ? extra->data->bytes : NULL;
    loaded->data_size = extra->data ? extra->data->size : 0;
    body_keys_load(body, dims, loaded);
}

SPECIALISED void load_keys(const carom_view *view, const body *body, carom_body *loaded)
{
    const carom_world *world = view->world;
    load_own_keys(body, world->dims, view->past ? view->past->tick : world->tick, loaded);
    loaded->parent =
        body->core.flags & BODY_CHILD ? view_keyed_core(view, body->extra->parent)->id : CAROM_NONE;
}

void body_copy_keys(const body_copy *copy, int dims, uint64_t tick, carom_body *loaded)
{
    body body = {.core = copy->core, .form = copy->form, .extra = &copy->extra};
    body.form.rotation = rotation_none(dims);
    load_own_keys(&body, dims, tick, loaded);
}

void view_keys(const carom_view *view, uint32_t slot, carom_body *loaded)
{
    body body = view_local_body(view, slot);
    load_keys(view, &body, loaded);
}

void view_state(const carom_view *view, uint32_t slot, work *work, carom_body_state *state)
{
    affine place;
    body body = view_body(view, slot, &place);
    carom_shape_type type = body_type(&body.core);
    *state = (carom_body_state){

        .world_pos = body.core.pos,
        .world_axes = {dvec_round(place.x), dvec_round(place.y), dvec_round(place.z)}};
    load_keys(view, &body, &state->body);

    state->has_box = shape_is(type, SHAPE_BOUNDED) && place_is_in_range(&place);
    if (!state->has_box) return;
    placed_shape placed;
    body_placed_shape(&body, &place, view->world->dims, &placed);
    state->box = placed_shape_tight_box(&placed, work);
}

carom_status carom_view_get(carom_context *context, const carom_view *view, carom_id id,
                            carom_body_state *state)
{
    uint32_t slot = view_find(view, id);
    if (slot == NO_SLOT) return fail_unknown_id(context, id);
    view_state(view, slot, &context->work, state);
    return CAROM_OK;
}

carom_status carom_view_get_poses(carom_context *context, const carom_view *view,
                                  const carom_id *ids, size_t count, carom_moves *poses)
{
    int dims = view->world->dims;
    size_t width = rotation_width(dims);
    TRY(context_check_result(context, count * ((size_t)dims + width) * sizeof(float)));
    RESULT_SCOPE(results, context);
    float *pos = scratch_alloc(results, count, (size_t)dims * sizeof(float));
    float *rotations = scratch_alloc(results, count, width * sizeof(float));
    if (!pos || !rotations) return context_out_of_memory(context);

    const body missing = {.form.rotation = {{NAN, NAN, NAN, NAN}}, .pos = {NAN, NAN, NAN}};
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = view_find(view, ids[i]);
        body body = slot == NO_SLOT ? missing : view_local_body(view, slot);
        vec_to_column(body.pos, pos + i * (size_t)dims, dims);
        for (size_t part = 0; part < width; part++) {
            rotations[i * width + part] = body.form.rotation.parts[part];
        }
    }
    *poses = (carom_moves){count, ids, pos, rotations};
    return CAROM_OK;
}

/* Keeps at most twice `limit` ids, and cuts them back to the lowest half whenever they fill up. */
carom_status carom_world_list(carom_context *context, const carom_world *world, carom_id from,
                              size_t limit, carom_ids *result)
{
    if (limit > world->body_count) limit = world->body_count;
    RESULT_SCOPE(results, context);
    carom_id *ids = scratch_alloc(results, limit, 2 * sizeof *ids);
    if (!ids) return context_out_of_memory(context);
    work_spend(&context->work, world->slot_count / 2);
    TRY(context_check_work(context));

    size_t count = 0;
    carom_id ceiling = CAROM_NONE;
    for (uint32_t slot = 0; limit && slot < world->slot_count; slot++) {
        carom_id id = world_cores(world)[slot].id;
        if (id < from || id >= ceiling) continue;
        ids[count++] = id;
        if (count < 2 * limit) continue;
        TRY(sort_ids(context, ids, count));
        count = limit;
        ceiling = ids[limit];
    }
    TRY(sort_ids(context, ids, count));
    *result = (carom_ids){ids, count < limit ? count : limit};
    return CAROM_OK;
}
