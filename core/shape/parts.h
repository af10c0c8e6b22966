/* A shape with parts hands out the convex parts that are near a probe or along its path. The narrow
 * phase is written once for each dimension over this, and never sees how a type finds them.
 *
 * The parts make up the surface, and `contains` tells the interior. So a face that lies within the
 * shape is simply not handed out, and nothing can hit it. */
#ifndef CAROM_SHAPE_PARTS_H
#define CAROM_SHAPE_PARTS_H

#include "geom/convex2.h"
#include "geom/convex3.h"
#include "shape/placed_shape.h"

/* In world space. It lasts for one visit, and is too large to clear or copy. */
typedef struct shape_part {
    uint32_t number; /* what results report; CAROM_NONE if the type does not number its parts */
    uint32_t index;  /* the type's own handle for it. Several may share a number */
    dvec one_way;    /* unless zero, it blocks only a sweep whose hit's normal points this way */
    union {
        convex2 convex2;
        convex3 convex3;
    };
} shape_part;

struct part_search;

/* Returns false to stop. It may lower the search's `limit`, and it charges for its own tests. */
typedef bool (*part_visitor)(struct part_search *search, const shape_part *part);

/* The first member of a struct that holds the rest of one search's state. */
typedef struct part_search {
    part_visitor visit;
    work *work;
    double limit; /* a distance from the probe, or a time along its path */
    dvec dir;     /* of the path: the probe is shifted by dir * t. It may be zero */

    union {
        struct {
            dbox2 box;    /* the probe in 2D */
            dvec2 origin; /* of a path: `box` starts shifted by this */
        };
        struct {
            const convex3 *probe; /* in 3D: the core of this, without its radius, */
            double reach;         /* grown by this */
            bool skips_convex;    /* the visitor does not read a part's `convex3` */
        };
    };
} part_search;

/* The caller then sets the probe, and `dir` for a path. */
static inline void part_search_start(part_search *search, part_visitor visit, work *work,
                                     double limit)
{
    search->visit = visit;
    search->work = work;
    search->limit = limit;
}

typedef struct shape_parts {
    /* Each visits every part within `limit`, roughly nearest first, and may visit others. They
     * give up once the work is spent, and return false only if a visit stopped them. */
    bool (*near)(const placed_shape *whole, part_search *search);
    bool (*along)(const placed_shape *whole, part_search *search);

    /* The part as a shape by itself. */
    void (*place)(const placed_shape *whole, const shape_part *part, placed_shape *placed);

    /* Where the parts are triangles: the corners of the one with that number, in local space. */
    void (*triangle)(const shape *shape, uint32_t number, carom_vec3 corners[3]);

    /* With `triangle`: writes the numbers of those that may meet the box `centre` +- `half`, and
     * returns how many. It stops at `most`. */
    uint32_t (*list_in_box)(const placed_shape *whole, dvec centre, dvec half, work *work,
                            uint32_t *numbers, uint32_t most);

    /* With SHAPE_INTERIOR: whether the point is inside, and if so the number of the part there. A
     * point on the surface is. */
    bool (*contains)(const placed_shape *whole, dvec point, work *work, uint32_t *number);

    /* 2D. Steps from the edge `index` to the one that joins it at its second corner, if `forward`,
     * or at its first, and gives that one's far end. False if there is none. */
    bool (*follow)(const placed_shape *whole, uint32_t *index, bool forward, dvec2 *far_end);

    /* 2D. Any one edge, preferably long, of each unjoined ring of edges, counted from 0. False past
     * the last. */
    bool (*sample_edge)(const placed_shape *whole, uint32_t ring, dvec2 ends[2]);
} shape_parts;

static inline const shape_parts *parts_of(const placed_shape *whole)
{
    return whole->descriptor->parts;
}

/* The `load` of a type that is always taken by its parts. */
static inline void load_by_parts(placed_shape *placed, const carom_shape *given, const shape *made)
{
    (void)given;
    placed->shape = made;
    placed->concave = true;
    placed->by_parts = true;
    placed->simd = false;
}

/* For any shape with parts. `number` is set only if it does. */
static inline bool parts_contain(const placed_shape *whole, dvec point, work *work,
                                 uint32_t *number)
{
    return placed_shape_is(whole, SHAPE_INTERIOR) &&
           parts_of(whole)->contains(whole, point, work, number);
}

/* In 2D, a part with two corners and no radius. Only edges have joints. Those of a shape that is
 * not `concave` run counter-clockwise in its local space. */
static inline bool part_is_edge(const shape_part *part)
{
    return part->convex2.count == 2 && part->convex2.radius == 0;
}

/* In 2D: the parts whose boxes meet `region`. */
static inline bool parts_in_region(const placed_shape *whole, dbox2 region, part_search *search)
{
    search->box = region;
    search->limit = 0;
    return parts_of(whole)->near(whole, search);
}

#endif
