/* The characters that one push has come across, and the movers that move them.
 *
 * In each step the platform goes first. Its riders then follow as far as they can, and whoever it
 * has run into is shoved. A character only ever moves by a cast among all other bodies as they then
 * stand, so nothing but the platform can end up inside it. Each file uses only those after it:
 *
 *   push.c            the call: its steps, coming to rest, and undoing or recording it all
 *   push_carry.c      who rides, and taking them along
 *   push_shove.c      getting out of the way of the platform, or of another character
 *   push_crowd.c, push_platform.c */
#ifndef CAROM_SIM_PUSH_CROWD_H
#define CAROM_SIM_PUSH_CROWD_H

#include <carom/push.h>

#include "sim/push_platform.h"
#include "sim/slide_mover.h"

/* Characters go by their index in the crowd, since its array moves as it grows. */
#define NOBODY UINT32_MAX

typedef struct character {
    uint32_t slot;
    carom_id id;
    carom_vec3 start;
    uint32_t next;   /* in the order in which they were first taken along */
    uint32_t listed; /* the number of the last list that it was put on */
    bool is_taken;   /* it has been carried or shoved */
    bool is_crushed;
    bool is_settled;

    /* Carrying. */
    bool is_rider;
    bool awaits_carry;
    bool is_held;              /* it fell short in this step, */
    bool is_held_by_character; /* and might get further once the shoving is over */
    uint32_t waiting;          /* the rider that it has to make room for first */

    /* Shoving. */
    carom_vec3 before;   /* a rider's place at the start of the step */
    dvec swept_from;     /* where it would be, had it gone along with the platform in this step */
    bool awaits_shove;   /* the platform has jumped onto or past it, and does not block it yet */
    bool is_busy;        /* it is on the move, or waits for another to yield to it */
    uint32_t yields;     /* how often it has been asked to make room, */
    uint64_t round;      /* in this round */
    uint32_t pusher;     /* the character that shoved it last, or NOBODY for the platform, */
    dvec pressed;        /* along this normal, */
    int pressed_in_step; /* in this step */
    bool is_pressed_at_hitbox;
    double skin;      /* the thickest that it has had, if it has no thickness of its own */
    double shortfall; /* by how much it did not take up the room that others made for it */
} character;

typedef struct crowd {
    carom_context *context;
    carom_world *world;
    platform platform;
    selector selector;
    carom_status status; /* once it has failed, every loop ends */
    int step;

    character *characters;
    uint32_t count;
    uint32_t first_taken, last_taken;
    uint32_t *table; /* of indexes, hashed by slot */
    uint32_t table_size;

    /* Keys to sort by, each with an index in its low half. */
    uint64_t *list;
    size_t list_count;
    uint32_t list_number;

    /* One meets only what shoves the character, and the other everything else. */
    mover against, among;
    mover behind;    /* a character that shoves, which meets only the other's descendants */
    uint32_t shoved; /* for `behind` */
    uint32_t moving; /* the character that a mover last began with */
    uint32_t pusher; /* for `against`: a character, or NOBODY for the platform */
    uint64_t round;  /* changes whenever a character that the platform shoves has got further */
    bool has_given;  /* some character has made room since the last retry */

    struct {
        scratch_array characters, table, list, shoves;
    } memory;
} crowd;

/* ---- push_carry.c ---- */

/* Before the first step: marks who stands on the platform, or on another who does. */
void crowd_find_riders(crowd *crowd);

void crowd_carry(crowd *crowd);

/* Lets riders go on that were held back by characters who have since been shoved. */
void crowd_catch_up(crowd *crowd);

/* ---- push_shove.c ---- */

/* Takes the list that crowd_list_near made for this step. */
void crowd_shove(crowd *crowd);

/* ---- push_crowd.c ---- */

/* The platform must be open. The crowd lasts as long as `memory`. */
carom_status crowd_open(crowd *crowd, scratch *memory, const carom_push_options *options);

/* Sets `status` if a mover has failed or the work is spent. */
bool crowd_has_failed(crowd *crowd);

/* NOBODY if it has not come across the body. */
uint32_t crowd_find(const crowd *crowd, uint32_t slot);

uint32_t crowd_root_of(const crowd *crowd, uint32_t slot);

/* crowd_find for the body's root, which is how a character's hitboxes lead to it. */
uint32_t crowd_find_owner(const crowd *crowd, uint32_t slot);

bool crowd_admits(const crowd *crowd, uint32_t slot);

/* Finds or adds the body. NOBODY if it is no character. */
uint32_t crowd_admit(crowd *crowd, uint32_t slot);

void crowd_clear_list(crowd *crowd);

/* Lists a character by its id, once. */
void crowd_list(crowd *crowd, uint32_t index);

/* A slot_visitor that lists the characters among the slots. */
bool crowd_list_found(void *user, uint32_t *slots, size_t count);

void crowd_sort_list(crowd *crowd);

/* Lists the riders, and all whom the platform has come near in this step, by id. */
void crowd_list_near(crowd *crowd);

/* Gives it its place in the order of those taken along, if it has none. */
void crowd_take(crowd *crowd, uint32_t index);

/* Moves one that has been taken, in the world. */
void crowd_put(crowd *crowd, uint32_t index, dvec pos);

/* Starts a mover on a character, a few eps from `pos` if it has no thickness. `ignores` gets the
 * crowd. */
void crowd_begin(crowd *crowd, mover *mover, bool (*ignores)(const void *, uint32_t),
                 uint32_t index, dvec pos, dvec delta);

/* Starts `behind` on the pusher, at `pos`, among the descendants of the one that it shoves. */
void crowd_begin_behind(crowd *crowd, uint32_t shoved, uint32_t pusher, dvec pos, dvec delta);

static inline dvec crowd_pos(const crowd *crowd, uint32_t index)
{
    return dvec_of(world_cores(crowd->world)[crowd->characters[index].slot].pos);
}

/* This and the next take the crowd, and can serve as `ignores`. */
static inline bool crowd_is_of_platform(const void *user, uint32_t slot)
{
    return platform_has(&((const crowd *)user)->platform, slot);
}

/* Whether the body is of the platform, and the character on the move may be inside that. */
static inline bool crowd_is_within(const void *user, uint32_t slot)
{
    const crowd *crowd = user;
    const character *moving = &crowd->characters[crowd->moving];
    return (moving->awaits_shove || moving->is_crushed) && platform_has(&crowd->platform, slot);
}

#endif
