/* The character mover. */
#ifndef CAROM_SLIDE_H
#define CAROM_SLIDE_H

#include <carom/query.h>

CAROM_BEGIN_DECLS

/* Start from carom_slide_options_default. */
typedef struct carom_slide_options {
    carom_vec3 up;   /* zero for a top-down game: nothing is ground, and the next three are idle */
    float max_slope; /* the steepest ground in radians, inclusive */
    float step_height; /* ledges this high are stepped onto from the ground */
    float snap;        /* a body that has stood during the move follows the ground down this far */
    bool drop;         /* one-way bodies do not block */
    bool apply;        /* false: report, but leave the bodies where they were */
    bool skip_missing; /* unknown ids are passed over */
    uint32_t mask;     /* only bodies with a layer bit in it block */
    const carom_id *exclude;
    size_t exclude_count;
    float dt;              /* above 0, the call's `deltas` are velocities, for this long */
    const float *pos;      /* unless NULL, a column of the places that the bodies move to first */
    const carom_id *drops; /* the bodies for which `drop` holds, whatever that says */
    size_t drop_count;
} carom_slide_options;

CAROM_API carom_slide_options carom_slide_options_default(void);

typedef struct carom_slide_hit {
    carom_id id;
    carom_vec3 normal;
    uint32_t part, material; /* each CAROM_NONE if the shape has none */
} carom_slide_hit;

typedef struct carom_slide {
    carom_vec3 pos;              /* NaN for a body that was skipped */
    carom_slide_hit ground;      /* what it ends standing on; the id is CAROM_NONE in the air */
    bool stuck;                  /* it could not be pushed free, and stayed where it was */
    const carom_slide_hit *hits; /* in the order met */
    size_t hit_count;
    carom_vec3 velocity;       /* with `dt`: the one to keep for the next frame */
    const carom_id *pushed_by; /* the blockers that it began inside, ascending */
    size_t pushed_by_count;
} carom_slide;

/* Moves each body in turn by its vector of the column `deltas`: first out of what it overlaps, then
 * along, sliding on whatever it may pair with, sensors aside. Each must be a box, ball, capsule,
 * cylinder or hull with no parent. It ends touching what it rests on or against. `results` gets one
 * entry an id. */
CAROM_API carom_status carom_world_slide(carom_context *context, carom_world *world,
                                         const carom_id *ids, const float *deltas, size_t count,
                                         const carom_slide_options *options,
                                         const carom_slide **results);

CAROM_END_DECLS

#endif
