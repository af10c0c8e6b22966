/* The bodies that block one mover. A move asks about the same few many times, so they are gathered
 * from the index and placed just once. */
#ifndef CAROM_SIM_SLIDE_SCENE_H
#define CAROM_SIM_SLIDE_SCENE_H

#include <carom/slide.h>

#include "query/selector.h"

typedef struct blocker {
    placed_shape placed;
    carom_id id;
    uint32_t slot;
    carom_vec3 one_way;
} blocker;

/* By id, so that no answer depends on the index. They last until the scene is next asked. */
typedef struct blockers {
    const blocker *list;
    size_t count;
} blockers;

typedef struct scene {
    carom_context *context;
    const carom_world *world;
    selector selector;
    bool drop;           /* one-way bodies do not block */
    carom_status status; /* once it has failed the scene is empty, and the caller gives up */

    uint32_t mover_slot;
    double short_way; /* a longer one is cast through the index rather than gathered for */
    double slack;     /* how much more than is asked for is gathered */
    carom_aabb3 region;
    blockers gathered;        /* all that meet `region` */
    scratch_array keys, list; /* where they are sorted, and kept */
} scene;

static inline bool boxes_meet(const carom_aabb3 *a, const carom_aabb3 *b)
{
    return a->min.x <= b->max.x && b->min.x <= a->max.x && a->min.y <= b->max.y &&
           b->min.y <= a->max.y && a->min.z <= b->max.z && b->min.z <= a->max.z;
}

/* All that `box`, grown by `margin`, passes over as it moves by `delta`. */
static inline carom_aabb3 box_of_way(const carom_aabb3 *box, dvec delta, double margin, int dims)
{
    const dvec still = {0, 0, 0};
    dvec grown = {margin, margin, dims == 3 ? margin : 0};
    dvec back = dvec_sub(dvec_lesser(delta, still), grown);
    dvec forth = dvec_add(dvec_greater(delta, still), grown);
    return (carom_aabb3){dvec_round(dvec_add(dvec_of(box->min), back)),
                         dvec_round(dvec_add(dvec_of(box->max), forth))};
}

/* Starts on a new mover, whose box is `box` and which is likely to stay within `reach` of it. */
void scene_begin(scene *scene, uint32_t mover_slot, const carom_aabb3 *box, double reach);

void scene_load(const scene *scene, uint32_t slot, blocker *blocker);

/* Those that meet `box`, and maybe more. */
blockers scene_near(scene *scene, const carom_aabb3 *box);

/* Takes one blocker, and returns the latest t that is still of interest. */
typedef double (*blocker_visitor)(void *user, const blocker *blocker);

/* Visits the blockers that `box`, grown by `margin`, may meet as it moves by `delta`: in any order,
 * and maybe more than once. */
void scene_along(scene *scene, const carom_aabb3 *box, dvec delta, double margin,
                 blocker_visitor visit, void *user);

#endif
