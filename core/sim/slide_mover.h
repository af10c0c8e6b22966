/* One body on the move, and how it feels its way. The same code serves 2D and 3D.
 *
 * The mover keeps no skin: it rests right on what blocks it, so it fits a gap of its own width.
 * What stops it catching on seams is that a sweep lets a graze pass. */
#ifndef CAROM_SIM_SLIDE_MOVER_H
#define CAROM_SIM_SLIDE_MOVER_H

#include "sim/slide_scene.h"

/* Directions whose sine is below this are the same but for the rounding of doubles. */
#define SAME_WAY 0x1p-32

enum { MAX_SLIDE_HITS = 48 };

/* The options of one call, made ready. */
typedef struct move_options {
    dvec up; /* unit, or zero */
    double max_slope, step_height, snap;
    double least_level; /* for this mover, the lowest dot product of `up` and a ground's normal */
} move_options;

typedef struct mover {
    scene *scene;
    const narrow_phase *narrow;
    work *work;
    move_options gait;

    dvec pos; /* rounded to float only at the end, so that many short legs do not drift */
    placed_shape placed;
    double radius; /* of its rounded underside; 0 for a box */

    carom_slide_hit hits[MAX_SLIDE_HITS];
    size_t hit_count;
} mover;

/* A surface that the mover meets. */
typedef struct surface {
    carom_id id;
    uint32_t slot;
    dvec normal; /* zero if the mover is inside it */
    dvec point;  /* set only for a round mover that may step */
    double t;
    double eps;
    bool at_corner;    /* it may be the hidden side of a seam */
    dvec other_normal; /* there, unless zero, that of the face on the corner's other side */
} surface;

typedef enum footing {
    FOOTING_NONE,
    FOOTING_RIM, /* a round mover on the edge of a ledge that it may step onto */
    FOOTING_GROUND,
} footing;

/* Where the mover last stood during a move, on ground or a rim. */
typedef struct foothold {
    bool found;
    dvec pos;
    dvec point; /* as in a surface */
} foothold;

static inline dvec level_part(dvec delta, dvec up)
{
    return dvec_along(delta, up, -dvec_dot(delta, up));
}

static inline bool is_rising(const move_options *gait, dvec delta)
{
    return dvec_dot(delta, gait->up) > RELATIVE_EPS * dvec_magnitude(delta);
}

static inline void mover_put(mover *mover, dvec pos)
{
    mover->pos = pos;
    placed_shape_move_to(&mover->placed, pos);
}

static inline double placed_shape_eps(const placed_shape *placed)
{
    if (!placed_shape_is(placed, SHAPE_BOUNDED)) return 0;
    return RELATIVE_EPS * greater(dvec_magnitude(dvec_of(placed->box.min)),
                                  dvec_magnitude(dvec_of(placed->box.max)));
}

/* Of a place with no shear, as a body with no parent has. */
static inline double least_scale(const affine *place)
{
    return sqrt(lesser(dvec_dot(place->x, place->x), dvec_dot(place->y, place->y)));
}

/* ---- slide_probe.c ---- */

/* The first surface on the way by `delta`, if there is one. The mover stays where it is. */
bool mover_cast(mover *mover, dvec delta, surface *first);

/* Lowers it by up to `depth`, inclusive. Returns false, and leaves it, if nothing is that near. */
bool mover_lower(mover *mover, double depth);

/* A round mover that is almost over a seam meets the next tile's corner at a slight tilt. Given a
 * surface that it touches while heading along `way`, this puts the face beneath in its place. */
void mover_prefer_face(mover *mover, dvec way, surface *touched);

/* Unless NULL, `normal` gets that of the ground, which at a rim is the ledge's top. */
footing mover_footing(mover *mover, const surface *touched, dvec *normal);

/* What it stands on, with the normal of the ground. */
bool mover_find_ground(mover *mover, surface *ground);
bool mover_starts_on_ground(mover *mover);

/* A sweep lets a graze pass, so a mover with no thickness would slip out where two walls meet. This
 * makes such a one a few eps thick, going by what it touches and what it would meet first. */
void mover_thicken(mover *mover, dvec delta);

/* Pushes it out of what it overlaps. Returns false, with it where it was, if that fails. */
bool mover_push_out(mover *mover);

/* ---- slide_travel.c ---- */

typedef enum travel_end { UNTIL_DONE, UNTIL_LANDED } travel_end;

/* Goes along `delta`, adding to the mover's hits. */
foothold mover_travel(mover *mover, dvec delta, travel_end end);

/* ---- slide_settle.c ---- */

/* The whole move. It sets all of `result` but the hits, which are left in the mover. */
void mover_slide(mover *mover, dvec delta, carom_slide *result);

#endif
