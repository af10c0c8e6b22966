/* A platform on its way from one pose to another. It goes in steps, in each of which it turns so
 * little that every point of it can be taken to go straight. */
#ifndef CAROM_SIM_PUSH_PLATFORM_H
#define CAROM_SIM_PUSH_PLATFORM_H

#include "world/view.h"

/* In its parent. */
typedef struct platform_pose {
    carom_vec3 pos;
    body_rotation rotation;
} platform_pose;

/* One of its bodies that can block. */
typedef struct platform_member {
    uint32_t slot;
    bounds before; /* at the start of the step */
} platform_member;

typedef struct platform {
    carom_context *context;
    carom_world *world;
    uint32_t root;
    size_t body_count;
    platform_member *members;
    size_t member_count;

    platform_pose start, goal;
    bool is_given_a_turn;
    int step_count;   /* that its turn calls for; 0 if it stays as it is */
    double turn;      /* at least the radians of its whole way; 0 if it does not turn */
    double share;     /* of that way, so far */
    double step_turn; /* the part of `turn` in the last step */

    affine first, before, now; /* in the world: at the start, a step ago, and now */
} platform;

/* `move` is of one body. Checks it, and reserves what making it takes. */
carom_status platform_open(platform *platform, scratch *memory, carom_world *world,
                           carom_moves move);

/* Puts it in the world where it is after this share of its way. */
void platform_step(platform *platform, double share);

void platform_put(platform *platform, platform_pose pose);

/* Whether the body is the root, or under it. */
bool platform_has(const platform *platform, uint32_t slot);

bool platform_would_block(const platform *platform, uint32_t slot);

/* Where the point of it is now that was at `point` while it had the place `then`. */
dvec platform_follow(const platform *platform, const affine *then, dvec point);

/* Takes slots, which may have FOUND_SURELY set and may come twice. False stops the search. */
typedef bool (*slot_visitor)(void *user, uint32_t *slots, size_t count);

/* Finds at least the bodies that it has come near in the last step, or before the first, is near.
 */
void platform_search(const platform *platform, slot_visitor visit, void *user);

/* The same for those near one body. */
void search_around(const carom_world *world, uint32_t slot, work *work, slot_visitor visit,
                   void *user);

#endif
