#include "world/rewind_index.h"

#include "base/sort.h"

/* A recorded rotation was normalised already, and is mostly the one that the body still has. */
static body_rotation recorded_rotation(const pose_record *record, body_rotation likely, int dims)
{
    const float *values = record->values + dims;
    return is_same_rotation(values, likely.parts, dims) ? likely : rotation_of_column(values, dims);
}

static carom_vec3 blend(carom_vec3 from, carom_vec3 to, double share)
{
    return dvec_round(dvec_along(dvec_of(from), dvec_sub(dvec_of(to), dvec_of(from)), share));
}

body rewind_index_body(const carom_world *world, const rewind_entry *entry, double share)
{
    int dims = world->dims;
    body body = world_body(world, entry->slot & RECORD_SLOT);
    carom_vec3 next_pos = body.pos;
    body_rotation next_rotation = body.form.rotation;
    if (entry->keys.frame != NO_FRAME) {
        const body_copy *copy = copy_at(world, entry->keys);
        body = (struct body){.core = copy->core, .form = copy->form, .extra = &copy->extra};
    }
    const pose_record *record = record_at(world, entry->pose, dims);
    body.pos = vec_of_column(record->values, dims);
    body.form.rotation = recorded_rotation(record, body.form.rotation, dims);
    if (share == 0 || entry->slot & RECORD_JUMPED) return body;

    if (entry->next_pose.frame != NO_FRAME) {
        record = record_at(world, entry->next_pose, dims);
        next_pos = vec_of_column(record->values, dims);
        next_rotation = recorded_rotation(record, body.form.rotation, dims);
    }
    body.pos = blend(body.pos, next_pos, share);
    if (!is_same_rotation(body.form.rotation.parts, next_rotation.parts, dims)) {
        body.form.rotation = rotation_blend(body.form.rotation, next_rotation, share, dims);
    }
    return body;
}

uint32_t rewind_index_find_id(const carom_world *world, const rewind_index *past, carom_id id)
{
    const uint64_t *former = past->former_ids.data;
    size_t at = keys_lower_bound(former, past->former_count, (uint64_t)id << 32);
    if (at < past->former_count && former[at] >> 32 == id) return (uint32_t)former[at];

    uint32_t slot = world_find(world, id);
    const rewind_entry *entry = slot == NO_SLOT ? NULL : rewind_index_find(past, slot);
    bool is_newer = entry && (entry->slot & RECORD_EMPTY || entry->keys.frame != NO_FRAME);
    return is_newer ? NO_SLOT : slot;
}

bool rewind_index_plain_ball(const carom_world *world, const rewind_entry *entry, double share,
                             body_core *ball)
{
    carom_vec3 from;
    carom_vec3 to;
    const body_core *core = plain_ball_way(world, entry, &from, &to, world->dims);
    if (!core) return false;
    *ball = *core;
    ball->pos = share == 0 || entry->slot & RECORD_JUMPED ? from : blend(from, to, share);
    return true;
}
