#include "sim/push_crowd.h"

#include <string.h>

#include "base/sort.h"
#include "world/move.h"
#include "world/tree.h"

enum { LEAST_TABLE_SIZE = 16, BEGIN_WORK = 32 };

carom_status crowd_open(crowd *crowd, scratch *memory, const carom_push_options *options)
{
    crowd->context = memory->context;
    crowd->world = crowd->platform.world;
    crowd->status = CAROM_OK;
    crowd->step = 0;
    crowd->characters = NULL;
    crowd->list = NULL;
    crowd->count = crowd->table_size = crowd->list_number = 0;
    crowd->list_count = 0;
    crowd->round = 0;
    crowd->first_taken = crowd->last_taken = NOBODY;
    crowd->memory.characters = scratch_array_in(memory);
    crowd->memory.table = scratch_array_in(memory);
    crowd->memory.list = scratch_array_in(memory);
    crowd->memory.shoves = scratch_array_in(memory);

    const carom_slide_options moves = {
        .up = options->up, .max_slope = options->max_slope, .mask = UINT32_MAX};
    TRY(mover_open(&crowd->against, memory, crowd->world, &moves));
    TRY(mover_open(&crowd->behind, memory, crowd->world, &moves));
    TRY(mover_open(&crowd->among, memory, crowd->world, &moves));
    const carom_filter filter = {options->mask, false, options->exclude, options->exclude_count};
    return selector_init(memory, &crowd->selector, &crowd->world->now, &filter);
}

static bool succeeds(crowd *crowd, carom_status status)
{
    if (crowd->status == CAROM_OK) crowd->status = status;
    return crowd->status == CAROM_OK;
}

static bool has_memory(crowd *crowd, const void *reserved)
{
    return reserved || succeeds(crowd, context_out_of_memory(crowd->context));
}

bool crowd_has_failed(crowd *crowd)
{
    return !succeeds(crowd, crowd->against.scene.status) ||
           !succeeds(crowd, crowd->among.scene.status) ||
           !succeeds(crowd, crowd->behind.scene.status) ||
           !succeeds(crowd, context_check_work(crowd->context));
}

/* ---- Who is in it ---- */

/* The entry that has the slot, or else the empty one where it would go. */
static uint32_t *table_entry(const crowd *crowd, uint32_t slot)
{
    uint32_t at = (uint32_t)((uint64_t)(slot * 0x9E3779B1u) * crowd->table_size >> 32);
    while (crowd->table[at] != NOBODY && crowd->characters[crowd->table[at]].slot != slot) {
        at = (at + 1) & (crowd->table_size - 1);
    }
    return &crowd->table[at];
}

static bool make_room(crowd *crowd)
{
    if (crowd->count < crowd->table_size / 2) return true;
    uint32_t size = crowd->table_size ? 2 * crowd->table_size : LEAST_TABLE_SIZE;
    character *characters = scratch_reserve(crowd->memory.characters, size / 2, sizeof(character));
    if (!has_memory(crowd, characters)) return false;
    crowd->characters = characters;
    uint32_t *table = scratch_reserve(crowd->memory.table, size, sizeof *table);
    if (!has_memory(crowd, table)) return false;
    crowd->table = memset(table, 0xFF, size * sizeof *table);
    crowd->table_size = size;
    for (uint32_t i = 0; i < crowd->count; i++) *table_entry(crowd, characters[i].slot) = i;
    return true;
}

uint32_t crowd_find(const crowd *crowd, uint32_t slot)
{
    return crowd->count ? *table_entry(crowd, slot) : NOBODY;
}

uint32_t crowd_root_of(const crowd *crowd, uint32_t slot)
{
    while (world_cores(crowd->world)[slot].flags & BODY_CHILD) {
        slot = world_extra(crowd->world, slot)->parent;
        work_spend(&crowd->context->work, 1);
    }
    return slot;
}

uint32_t crowd_find_owner(const crowd *crowd, uint32_t slot)
{
    return crowd_find(crowd, crowd_root_of(crowd, slot));
}

bool crowd_admits(const crowd *crowd, uint32_t slot)
{
    const body_core *core = &world_cores(crowd->world)[slot];
    return !(core->flags & (BODY_STATIC | BODY_CHILD)) && slot != crowd->platform.root &&
           shape_is(body_type(core), SHAPE_SLIDES) &&
           selector_takes(&crowd->selector, slot, core) &&
           platform_would_block(&crowd->platform, slot);
}

uint32_t crowd_admit(crowd *crowd, uint32_t slot)
{
    uint32_t known = crowd_find(crowd, slot);
    if (known != NOBODY || !crowd_admits(crowd, slot) || !make_room(crowd)) return known;
    const body_core *core = &world_cores(crowd->world)[slot];
    crowd->characters[crowd->count] = (character){
        .slot = slot, .id = core->id, .start = core->pos, .next = NOBODY, .pusher = NOBODY};
    *table_entry(crowd, slot) = crowd->count;
    return crowd->count++;
}

/* ---- The list ---- */

void crowd_clear_list(crowd *crowd)
{
    crowd->list_count = 0;
    crowd->list_number++;
}

void crowd_list(crowd *crowd, uint32_t index)
{
    character *listed = &crowd->characters[index];
    if (listed->listed == crowd->list_number) return;
    uint64_t *list = scratch_reserve(crowd->memory.list, crowd->list_count + 1, sizeof *list);
    if (!has_memory(crowd, list)) return;
    listed->listed = crowd->list_number;
    crowd->list = list;
    list[crowd->list_count++] = (uint64_t)listed->id << 32 | index;
}

bool crowd_list_found(void *user, uint32_t *slots, size_t count)
{
    crowd *crowd = user;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = crowd_admit(crowd, slots[i] & ~FOUND_SURELY);
        if (index != NOBODY) crowd_list(crowd, index);
    }
    return work_spend(&crowd->context->work, 2 * count) && crowd->status == CAROM_OK;
}

void crowd_sort_list(crowd *crowd)
{
    if (crowd->list_count > 1)
        succeeds(crowd, sort_keys(crowd->context, crowd->list, crowd->list_count));
}

void crowd_list_near(crowd *crowd)
{
    crowd_clear_list(crowd);
    platform_search(&crowd->platform, crowd_list_found, crowd);
    for (uint32_t i = crowd->first_taken; i != NOBODY; i = crowd->characters[i].next) {
        if (crowd->characters[i].is_rider) crowd_list(crowd, i);
    }
    crowd_sort_list(crowd);
}

/* ---- Moving them ---- */

void crowd_take(crowd *crowd, uint32_t index)
{
    character *taken = &crowd->characters[index];
    if (taken->is_taken) return;
    taken->is_taken = true;
    if (crowd->last_taken == NOBODY) {
        crowd->first_taken = index;
    } else {
        crowd->characters[crowd->last_taken].next = index;
    }
    crowd->last_taken = index;
}

void crowd_put(crowd *crowd, uint32_t index, dvec pos)
{
    const character *moved = &crowd->characters[index];
    if (crowd_has_failed(crowd)) return;
    if (!(dvec_magnitude(pos) <= CAROM_MAX_REAL)) {
        crowd->status = context_fail(crowd->context, CAROM_BAD_ARGS,
                                     "the platform would take id %u beyond +-1e9", moved->id);
        return;
    }
    carom_vec3 rounded = dvec_round(pos);
    if (dvec_is_zero(dvec_sub(dvec_of(rounded), crowd_pos(crowd, index)))) return;
    if (!succeeds(crowd, world_prepare_moves(crowd->context, crowd->world, &moved->slot, 1)))
        return;
    work_spend(&crowd->context->work, REFRESH_WORK);
    world_shift(crowd->world, moved->slot, rounded);
}

void crowd_begin(crowd *crowd, mover *mover, bool (*ignores)(const void *, uint32_t),
                 uint32_t index, dvec pos, dvec delta)
{
    crowd->moving = index;
    mover->scene.ignores = ignores;
    mover->scene.user = crowd;
    work_spend(mover->work, BEGIN_WORK);
    mover_begin(mover, crowd->characters[index].slot, pos, delta);
    mover_stand_off(mover);
    crowd->characters[index].skin = greater(crowd->characters[index].skin, mover->skin);
}

static bool is_no_hitbox_of_shoved(const void *user, uint32_t slot)
{
    const crowd *crowd = user;
    const uint32_t root = crowd->characters[crowd->shoved].slot;
    return slot == root || crowd_root_of(crowd, slot) != root;
}

void crowd_begin_behind(crowd *crowd, uint32_t shoved, uint32_t pusher, dvec pos, dvec delta)
{
    crowd->shoved = shoved;
    crowd_begin(crowd, &crowd->behind, is_no_hitbox_of_shoved, pusher, pos, delta);
    crowd->moving = shoved;
}
