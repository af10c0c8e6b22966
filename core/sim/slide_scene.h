/* What is around one mover. A move asks about the same few things many times, so the bodies that
 * block it, and their convex parts, are gathered once and kept for as long as it stays among them.
 * No answer depends on how much was gathered, or in what order. */
#ifndef CAROM_SIM_SLIDE_SCENE_H
#define CAROM_SIM_SLIDE_SCENE_H

#include "query/selector.h"
#include "sim/slide_convex.h"

/* A body that blocks the mover. */
typedef struct blocker {
    placed_shape placed;
    carom_id id;
    uint32_t slot;
    dvec one_way; /* unit, or zero */
    double eps;
} blocker;

/* With the mover at any `pos`, a gap is at least dvec_dot(normal, pos) - offset. */
typedef struct gap_bound {
    dvec normal;
    double offset; /* infinite while it is unknown */
} gap_bound;

static inline double gap_bound_at(const gap_bound *bound, dvec pos)
{
    return dvec_dot(bound->normal, pos) - bound->offset;
}

/* A convex blocker, or one convex part of any other. */
typedef struct obstacle {
    convex convex;
    const blocker *blocker;
    uint32_t part, index; /* as in a shape_part */
    dvec one_way;         /* its own, or else its blocker's */
    size_t form_offset;

    /* These spare most measuring: its face, if it is a triangle, and the plane last measured. */
    gap_bound by_face, by_last;

    gap gap;            /* as last measured, */
    uint64_t gap_stamp; /* at the place with this stamp; 0 for none */
} obstacle;

/* From low to high. */
typedef struct region {
    dvec low, high;
} region;

typedef struct scene {
    carom_context *context;
    const carom_world *world;
    selector selector;
    carom_status status; /* once it has failed the scene is empty, and the caller gives up */

    /* Optional: whether a body that would block is to be passed through. */
    bool (*ignores)(const void *user, uint32_t slot);
    const void *user;

    size_t wide_finds; /* by scene_eps_along, for world_count_wide_finds */

    uint32_t mover_slot;
    region covered;    /* all that meets this has been gathered */
    blocker *blockers; /* by id */
    size_t blocker_count;
    double most_eps; /* of theirs */
    obstacle *obstacles;
    size_t obstacle_count;
    obstacle **touched; /* room for as many, for the mover's use */

    struct {
        scratch_array keys, blockers, obstacles, forms, touched;
    } memory;
} scene;

/* A plane has no coordinates to speak of. */
static inline double placed_shape_eps(const placed_shape *placed)
{
    if (!placed_shape_is(placed, SHAPE_BOUNDED)) return 0;
    return RELATIVE_EPS * placed_shape_magnitude(placed);
}

/* Whether the shape's core comes within its radius of the region on every axis. */
static inline bool region_meets(const region *region, const convex *convex)
{
    dvec apart =
        dvec_greater(dvec_sub(convex->low, region->high), dvec_sub(region->low, convex->high));
    return greater(apart.x, greater(apart.y, apart.z)) <= convex->radius;
}

/* Whether the shape may be within `distance` of the region. */
static inline bool region_is_near(const region *region, const convex *convex, double distance)
{
    /* Put so that it needs no branch, which a comparison with 0 would become. */
    dvec from = dvec_greater(convex->low, region->low);
    dvec apart = dvec_sub(from, dvec_lesser(from, dvec_lesser(convex->high, region->high)));
    distance += convex->radius;
    return dvec_dot(apart, apart) <= distance * distance;
}

static inline region region_grown(region region, double margin)
{
    dvec each_way = {margin, margin, margin};
    return (struct region){dvec_sub(region.low, each_way), dvec_add(region.high, each_way)};
}

/* All that it passes over as it moves by `delta`. */
static inline region region_swept(region region, dvec delta)
{
    return (struct region){dvec_lesser(region.low, dvec_add(region.low, delta)),
                           dvec_greater(region.high, dvec_add(region.high, delta))};
}

static inline bool scene_covers(const scene *scene, const region *region)
{
    dvec out = dvec_greater(dvec_sub(scene->covered.low, region->low),
                            dvec_sub(region->high, scene->covered.high));
    return greater(out.x, greater(out.y, out.z)) <= 0;
}

/* Only bodies that pass `filter` will block. The scene lasts as long as `memory`. */
carom_status scene_open(scene *scene, scratch *memory, const carom_world *world,
                        const carom_filter *filter);

/* Starts on a new mover, with nothing gathered. */
void scene_begin(scene *scene, uint32_t mover_slot);

/* Gathers all that meets the region, in place of what it had. */
void scene_gather(scene *scene, region region);

/* For a way too long to gather: the share of `delta` that `mover` can go before it hits anything.
 * `eps` gets that of what it hits, or 0. With `drop`, one-way bodies are passed through. */
double scene_clear_share(scene *scene, const placed_shape *mover, dvec delta, bool drop,
                         double *eps);

/* The largest eps of the blockers that come within a few of theirs of `mover` on its way, or 0.
 * It could slip down a crack between two of them without touching either. */
double scene_eps_along(scene *scene, const placed_shape *mover, dvec delta);

#endif
