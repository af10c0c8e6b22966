/* The inside of a world: arrays by slot, and the steps that every write is made of.
 *
 * A write first checks its input, then reserves all the memory that it could need, and only then
 * changes anything. The steps that change things cannot fail. */
#ifndef CAROM_WORLD_WORLD_H
#define CAROM_WORLD_WORLD_H

#include <carom/dump.h>

#include "base/scratch.h"
#include "geom/box2.h"
#include "index/broadphase.h"
#include "shape/narrow.h"
#include "world/history.h"
#include "world/id_table.h"
#include "world/strokes.h"

/* Ticks are also given as doubles, which count exactly up to here. */
#define MAX_TICK ((uint64_t)1 << 53)

/* The top slot's entry in the id table could pass for an empty one. */
#define MAX_BODIES (MAX_HANDLES - 1)

enum { MAX_REWIND_INDEXES = 32 };

/* For `replay_work`: placing a body, and looking at a contact or a timer. */
enum { REPLAY_WORK_OF_MOVE = 16, REPLAY_WORK_OF_LOOK = 1 };

struct carom_view {
    const carom_world *world;
    struct rewind_index *past; /* NULL for now */
    double share;              /* of the way from that index's tick to the next */
};

/* What has happened to a slot since the last tick. Marks outlive the body in it. */
enum mark {
    MARK_TOUCHED = 1 << 0,  /* changed in any way: it is in `touched`, and has a pose record */
    MARK_SAVED = 1 << 1,    /* the history has a copy of its keys, or needs none */
    MARK_JUMPED = 1 << 2,   /* teleported, reparented or removed */
    MARK_REMOVED = 1 << 3,  /* the body that its contacts were with is gone */
    MARK_RECORDED = 1 << 4, /* the last closed frame has a record of it */
    MARK_PENDING_REMOVAL = 1 << 5, /* only within a call: about to be removed */
    MARK_PUT = 1 << 6, /* only within a call: its keys are set, and it awaits a refresh */
};

typedef struct timer {
    uint64_t expires;
    uint32_t slot;
} timer;

/* `key` has the lower id in its high half. A contact whose `slots[0]` is NO_SLOT has lost a body,
 * and waits for a tick that can report its end. */
typedef struct contact {
    uint64_t key;
    uint32_t slots[2];
} contact;

/* What holds of every body that has been in the index, which spares searches a look at each one. */
typedef struct filter_summary {
    uint32_t unshared_layers, unshared_masks; /* the bits that some body lacked */
    uint32_t flags;                           /* the bits that some body had */
    bool has_scenery;                         /* planes or meshes */
} filter_summary;

/* A wide body has a large eps, so this sets how far around it a mover with no thickness searches.
 * Any bound gives the same answers. */
typedef struct width_bound {
    float widest; /* no body but a plane or a sensor is longer, however it is rotated */
    size_t finds; /* of those searches, since it was last made tight */
} width_bound;

/* See bulk_moves.h. */
typedef struct bulk_state {
    buffer members; /* the slots in `sorted_movers` at its last sort */
    uint32_t member_count;
    bool has_boxes;
    uint32_t pause, pause_left; /* in bulk moves, after a sort that did not serve */
    uint64_t tree_version;      /* at the last bulk move */
    uint64_t sorted_since;      /* bodies sorted while it has been that */
} bulk_state;

struct carom_world {
    int dims;
    const narrow_phase *narrow;

    /* By slot. Slots below `slot_count` hold a body or are on the free list. */
    uint32_t slot_count, slot_room;
    uint32_t free_slot;
    buffer cores;
    buffer forms; /* empty while every body is an unrotated ball or has no shape, with no extra */
    buffer marks;
    buffer starts; /* a column: where a touched body's way since the last tick began */
    buffer orders; /* uint64_t: when it was inserted */

    uint32_t body_count, static_count, fast_count;
    uint64_t next_order;
    id_table ids;
    filter_summary filters;
    width_bound widths;
    stroke_census strokes;

    buffer extras;
    uint32_t extra_count;      /* entry 0, which stands for the defaults, included */
    uint32_t free_extra_count; /* on the free list, which is linked by `parent` */
    uint32_t free_extra;
    buffer timers;
    uint32_t timer_count;

    buffer touched; /* slots, in the order of the open frame's records */
    uint32_t touched_count;
    buffer moved; /* the slots of the last long move: a guess at those of the next */
    uint32_t moved_count;
    bool moved_are_found; /* none of them is NO_SLOT */

    uint64_t tick;
    buffer contacts; /* by key */
    size_t contact_count;
    bool contacts_stale; /* changes that are no longer marked may bear on them */

    carom_view now;
    history history;
    struct rewind_index *rewind_indexes[MAX_REWIND_INDEXES];
    uint64_t rewinds; /* orders the rewind indexes by their last use */

    carom_sink journal;
    uint64_t replay_work; /* see carom_world_replay_work */
    carom_settings settings;
    heap heap;
    shape_set shapes;
    bulk_state bulk;
    broadphase index;
};

static inline body_core *world_cores(const carom_world *world)
{
    return world->cores.data;
}

static inline uint8_t *world_marks(const carom_world *world)
{
    return world->marks.data;
}

static inline uint64_t *world_orders(const carom_world *world)
{
    return world->orders.data;
}

SPECIALISED float *world_start(const carom_world *world, uint32_t slot, int dims)
{
    return (float *)world->starts.data + (size_t)slot * (size_t)dims;
}

static inline body_form world_form(const carom_world *world, uint32_t slot)
{
    if (world->forms.data) return ((const body_form *)world->forms.data)[slot];
    return (body_form){.rotation = rotation_none(world->dims),
                       .size.x = world_cores(world)[slot].radius};
}

static inline const body_extra *world_extra(const carom_world *world, uint32_t slot)
{
    uint32_t extra = world->forms.data ? ((const body_form *)world->forms.data)[slot].extra : 0;
    return extra ? (const body_extra *)world->extras.data + extra : &default_extra;
}

static inline body world_body(const carom_world *world, uint32_t slot)
{
    const body_core *core = &world_cores(world)[slot];
    const body_extra *extra = world_extra(world, slot);
    return (body){*core, world_form(world, slot), core->flags & BODY_CHILD ? extra->pos : core->pos,
                  extra};
}

/* Of a body with BODY_ORIENTED: what the narrow phase would make of its placed shape. */
static inline oriented_box world_oriented_box(const carom_world *world, uint32_t slot)
{
    const body_core *core = &world_cores(world)[slot];
    const body_form *form = (const body_form *)world->forms.data + slot;
    dvec2 heading = {form->rotation.parts[1], form->rotation.parts[2]};
    return (oriented_box){
        {core->pos.x, core->pos.y}, heading, {-heading.y, heading.x}, {form->size.x, form->size.y}};
}

/* Asks ahead for what the narrow phase reads of these bodies, in a world too large for the cache.
 */
SPECIALISED void world_prefetch(const carom_world *world, const uint32_t *slots, size_t count)
{
    for (size_t i = 0; world->slot_count > 32768 && i < count; i++) {
        __builtin_prefetch(&world_cores(world)[slots[i]]);
        if (world->forms.data) __builtin_prefetch((const body_form *)world->forms.data + slots[i]);
    }
}

/* Of a body that is in the index. */
static inline bounds world_bounds(const carom_world *world, uint32_t slot)
{
    const body_core *core = &world_cores(world)[slot];
    if (core->flags & BODY_IN_SORTED) {
        return core->flags & BODY_ROUND ? ball_bounds(core->pos, core->radius, 2)
                                        : bounds_around(core->pos, world_form(world, slot).size, 2);
    }
    bool in_grid = core->flags & BODY_IN_GRID;
    return pool_get(in_grid ? &world->index.grid.pool : &world->index.tree.pool, slot);
}

/* NO_SLOT if no body has the id. */
static inline uint32_t world_find(const carom_world *world, carom_id id)
{
    return id_table_find(&world->ids, world_cores(world), id);
}

/* As world_find, but a missing id is CAROM_UNKNOWN_ID. */
carom_status world_require(carom_context *context, const carom_world *world, carom_id id,
                           uint32_t *slot);
carom_status fail_unknown_id(carom_context *context, carom_id id);

/* ---- Reserving ---- */

/* The most that a write may need beyond what is in use. */
typedef struct needs {
    size_t bodies;
    size_t statics, movers; /* bodies that may newly be of each kind */
    bool forms;
    size_t extras, timers;
    size_t touches; /* bodies changed, descendants included */
    size_t copies;  /* bodies updated or removed */
} needs;

carom_status world_reserve(carom_context *context, carom_world *world, const needs *needs);

/* ---- Changing ---- */

SPECIALISED void record_pose(const carom_world *world, uint32_t slot, uint8_t marks,
                             history_frame *open, uint32_t number, int dims)
{
    if (!(marks & MARK_RECORDED)) {
        if (open->woken_end == 0) open->woken_begin = number;
        open->woken_end = number + 1;
    }
    const body_core *core = &world_cores(world)[slot];
    pose_record *record = frame_record(open, number, dims);
    record->slot = slot | (marks & MARK_RECORDED ? 0 : RECORD_WOKEN) |
                   (core->id == CAROM_NONE ? RECORD_EMPTY : 0);
    vec_to_column(core->flags & BODY_CHILD ? world_extra(world, slot)->pos : core->pos,
                  record->values, dims);
    body_rotation rotation =
        world->forms.data ? world_form(world, slot).rotation : rotation_none(dims);
    for (size_t i = 0; i < rotation_width(dims); i++)
        record->values[(size_t)dims + i] = rotation.parts[i];
}

/* Call before any change to the bodies in these slots, their world positions included. Passes over
 * NO_SLOT. */
SPECIALISED void world_touch_all(carom_world *world, const uint32_t *slots, size_t count, int dims)
{
    const body_core *cores = world_cores(world);
    uint8_t *marks = world_marks(world);
    uint32_t *touched = world->touched.data;
    float *starts = world->starts.data;
    history_frame *open = world->history.open;
    uint32_t number = world->touched_count;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = slots[i];
        if (slot == NO_SLOT || marks[slot] & MARK_TOUCHED) continue;
        if (open) record_pose(world, slot, marks[slot], open, number, dims);
        marks[slot] |= MARK_TOUCHED;
        touched[number++] = slot;
        vec_to_column(cores[slot].pos, starts + (size_t)slot * (size_t)dims, dims);
    }
    world->touched_count = number;
    if (open) open->pose_count = number;
}

SPECIALISED void world_touch(carom_world *world, uint32_t slot, int dims)
{
    if (!(world_marks(world)[slot] & MARK_TOUCHED)) world_touch_all(world, &slot, 1, dims);
}

/* Call before a change to more than its pose. */
void world_save(carom_world *world, uint32_t slot);

/* Puts one more slot on the free list. */
void world_add_free_slot(carom_world *world);

/* Gives an id a slot, holding an enabled body with no shape. */
uint32_t world_add_slot(carom_world *world, carom_id id);

/* Frees the slot and all that its body owns. Its relatives are the caller's to see to. */
void world_drop_slot(carom_world *world, uint32_t slot);

/* The body's extra to write to; it gets one if it had none. */
body_extra *world_own_extra(carom_world *world, uint32_t slot);

/* `expires` is a tick, or 0 for none. */
void world_set_timer(carom_world *world, uint32_t slot, uint64_t expires);

/* Takes the body out of `strokes`, if it is there. */
void world_uncount_stroke(carom_world *world, uint32_t slot);

void world_unindex(carom_world *world, uint32_t slot);

/* Widens `filters` for a body that is searched for, now or in the past. */
void world_allow_for(carom_world *world, const body_core *core);

/* Adds to `widths.finds`, and tightens the bound whenever they have cost more than that does. */
void world_count_wide_finds(carom_world *world, size_t finds);

/* Brings the cores and the index in line with the keys, for a body and its descendants. */
void world_refresh(carom_world *world, uint32_t slot);

/* Lets the indexes adapt. Call at the end of a write. */
void world_settle(carom_world *world);

#endif
