/* One body on the move. The same code serves 2D and 3D, and every convex shape.
 *
 * A mover of any thickness keeps no skin: it rests right on what blocks it, so it fits a gap of its
 * own width. Two rules keep it from catching on seams. A way that gets no more than an allowance of
 * about eps into something only grazes it. And where it is stopped, the surface is the plane that
 * has the most of what it touches behind it, which the hidden side of a seam never has.
 *
 * Eps is not the same all along a way: it shrinks toward the origin, and each body has its own. So
 * a mover that follows a flush surface can be further in it, or off it, than the eps of the place
 * where it has got to. It keeps the larger eps until the move ends, and is then put right on the
 * surface.
 *
 * Each file uses only those after it:
 *
 *   slide_move.c      the whole move: push out, travel, snap, settle, and the velocity to keep
 *   slide_travel.c    the way, leg by leg
 *   slide_step.c      up, forward and down, onto a ledge
 *   slide_ground.c    what it stands on
 *   slide_overlap.c   getting out of things, and coming to rest right on them
 *   slide_thin.c      the same for a mover with no thickness
 *   slide_cast.c      going straight until something is in the way
 *   slide_mover.c     its shape and place, and what it touches there
 *   slide_scene.c, slide_planes.c, slide_convex.c
 *
 * A mover changes nothing in the world. After any call, `scene.status` and the work allowance tell
 * whether its answer stands. */
#ifndef CAROM_SIM_SLIDE_MOVER_H
#define CAROM_SIM_SLIDE_MOVER_H

#include <carom/slide.h>

#include "sim/slide_planes.h"
#include "sim/slide_scene.h"

enum {
    GROUND_REACH = 4, /* in eps: ground this near below is stood on */
    MAX_SLIDE_HITS = MAX_PLANES,
    MAX_RESTS = 8, /* bodies that it comes to rest on at once */
};

/* In eps: how far a surface may stand proud of its neighbour's plane and be part of it. */
#define SEAM_SLACK 2

/* Normals with a dot product above this are of one surface, in which a curve may dip into a seam.
 */
#define ONE_SURFACE 0.98

typedef struct move_options {
    dvec up; /* unit, or zero */
    double max_slope, step_height, snap;
    bool drop;
} move_options;

/* Where the mover meets a blocker. */
typedef struct surface {
    carom_id id;
    uint32_t slot, part;
    dvec normal;
    bool is_face; /* of the blocker, rather than an edge, a corner or a curve */
} surface;

typedef enum footing {
    FOOTING_NONE,
    FOOTING_PIT, /* wedged between faces that are each too steep */
    FOOTING_RIM, /* on the edge of a ledge that it could step onto */
    FOOTING_GROUND,
} footing;

/* What holds the mover up. */
typedef struct support {
    footing footing;
    surface surface; /* the normal is that of the ledge's top at a rim, and `up` in a pit */
    dvec point;      /* of contact; on a face, any point of its plane */
    dvec slope;      /* the normal of the plane along which it walks on from here */
} support;

typedef struct mover {
    scene scene;
    work *work;
    move_options options;

    placed_shape placed;   /* wherever mover_placed last put it */
    convex convex;         /* at the origin, so that `pos` is its shift */
    double size;           /* its greatest extent along an axis */
    double thickness;      /* half of its least */
    double skin;           /* what was added to that, for a shape with next to none */
    dvec began, stood_off; /* with a skin: its place before and after making room for that */
    double least_level;    /* the lowest dot product of `up` and a ground's normal */

    dvec pos;       /* rounded to float only at the end, so that many short legs do not drift */
    double eps;     /* of its own coordinates there, or the one that its skin was made for */
    uint64_t stamp; /* changes with `pos`, and when the scene is gathered anew */
    uint64_t touched_stamp;
    size_t touched_count;
    double carried_eps;  /* its own largest on the way here, so it may be that deep in things */
    double met_eps;      /* the largest of what it has met: it may be that far off what follows */
    dvec heading;        /* of the last leg that it has gone in this move, or zero */
    bool began_standing; /* so a one-way face holds it even where another body lies on that */

    surface hits[MAX_SLIDE_HITS];
    size_t hit_count;

    union {
        convex3 form3;
        convex2 form2;
    };
} mover;

/* ---- slide_move.c ---- */

/* Checks the options. The mover lasts as long as `memory`, and serves any number of bodies in turn.
 * Between them the caller may change `options.drop`, and set `scene.ignores`. */
carom_status mover_open(mover *mover, scratch *memory, const carom_world *world,
                        const carom_slide_options *options);

typedef struct move_result {
    carom_vec3 pos;
    support ground;
    bool stuck;
    bool landed; /* something that it could stand on took its fall */
} move_result;

/* The whole move, by a mover that has begun. Its hits are left in the mover. */
move_result mover_slide(mover *mover, dvec delta);

/* What is left of the velocity by which it made that move. */
dvec mover_kept_velocity(const mover *mover, const move_result *result, dvec velocity);

/* ---- slide_travel.c ---- */

/* Where it last stood. */
typedef struct foothold {
    support support;
    dvec pos;
} foothold;

/* Goes along `delta`, sliding and stepping, and adds to the hits. `ground` is what it stands on,
 * before and after. The result has no footing if it stood on nothing on the way. */
foothold mover_travel(mover *mover, dvec delta, support *ground);

/* In 3D a walk beside a bank can run out of ground, and the bank then slides the walker back to
 * where it has already been, over and over. If that lies ahead of a mover that has just left `last`
 * by `delta`, this puts it back there, and sets `ground`. */
void mover_keep_to_ground(mover *mover, dvec delta, const foothold *last, support *ground);

/* ---- slide_step.c ---- */

/* If the ledge that it has just `met` can be stepped onto from `from`, goes up and along some of
 * the level `stride`. Returns the share of that which it used, or 0, with the mover where it was.
 * Walls that turned it on the way are added to the hits. */
double mover_step(mover *mover, const support *from, const surface *met, dvec stride);

/* ---- slide_ground.c ---- */

/* What it stands on, within `reach` eps below it. */
support mover_find_support(mover *mover, double reach);

/* The same where a move begins. This sets `began_standing`. */
support mover_take_footing(mover *mover, bool rising);

/* The support that a surface gives, where it has just met one that is not too steep. */
support mover_ground_at(mover *mover, const surface *ground);

/* Whether the point, on the edge of a ledge that faces along the level `out`, is no more than a
 * step above the ground at its foot. */
bool mover_is_step_above_foot(mover *mover, dvec edge, dvec out);

/* ---- slide_overlap.c ---- */

/* Whether it is more than eps inside this one of the scene's blockers, and is to be pushed out. */
bool mover_overlaps(mover *mover, const blocker *blocker);

/* Pushes it out of what it overlaps. Returns false, with it where it was, if that fails. */
bool mover_push_out(mover *mover);

/* Undoes even a depth within eps, since grazes add up, and eps shrinks toward the origin. Where
 * there is no room for that, as in a corridor of its own width, it stays. Returns whether it moved.
 */
bool mover_lift_out(mover *mover);

/* Where a seam has left it off the surface that it was following, which has this normal, takes it
 * back along `way`, a unit vector. Returns whether it moved. */
bool mover_close_up(mover *mover, dvec normal, dvec way);

/* Sinks it far enough into the one-way obstacles beneath it that they will not hold it again. */
void mover_drop_through(mover *mover, dvec down);

/* A mover that is passing through stacked one-way obstacles must not stop right on a face between
 * them, or it would stand there next time. This takes it a few eps on. */
void mover_leave_inner_face(mover *mover, bool rising);

/* Its place as floats, chosen so that it truly touches its ground and what it rests against. It has
 * come from `start`, and wished to go by `delta`. */
carom_vec3 mover_settle(mover *mover, const support *ground, dvec start, dvec delta);

/* ---- slide_thin.c ---- */

/* Follows mover_begin. Takes a mover with a skin far enough off what it rests on for that to fit.
 */
void mover_stand_off(mover *mover);

/* Whether its bare shape was more than eps inside the blocker before that. In a narrow wedge,
 * standing off one side takes it into the other. */
bool mover_began_in(mover *mover, const blocker *blocker);

/* Finds the place near a mover with a skin where its bare shape touches those of `rests` that it
 * safely can. False if there is none. This may end the life of every obstacle. */
bool mover_rest_bare(mover *mover, const obstacle *const *rests, int count, carom_vec3 *pos);

/* ---- slide_cast.c ---- */

/* Goes straight along `delta`, and sets `share` to how much of it. True if something stopped it;
 * unless NULL, `met` then gets the surface. Its id is CAROM_NONE if that was only the lip of a
 * seam, over which the mover has been lifted. */
bool mover_advance(mover *mover, dvec delta, double *share, surface *met);

/* The same for a `delta` of a few eps, but the mover stays where it is. */
bool mover_feel(mover *mover, dvec delta, surface *met);

/* Whether a one-way obstacle that it touches is of a piece with another that it is in. */
bool mover_is_passing(mover *mover, const obstacle *obstacle);

/* Whether an obstacle that the mover touches, with this normal, would hold it off. */
bool mover_is_held_by(mover *mover, const obstacle *obstacle, dvec normal);

/* A point where it touches a surface that it has just met. */
dvec mover_contact(mover *mover, const surface *met);

/* Casts a ball, which is no wider than the mover and near it, among the same obstacles. Moves
 * `centre` as far as it gets. On a hit, returns true and sets `normal`. */
bool mover_cast_ball(mover *mover, dvec *centre, double radius, dvec delta, dvec *normal);

/* ---- slide_mover.c ---- */

/* Takes the shape of the body in `slot`, which may slide, and starts at `pos` with no hits. It is
 * about to go by `delta`, or less. */
void mover_begin(mover *mover, uint32_t slot, dvec pos, dvec delta);

void mover_put(mover *mover, dvec pos);

/* Adds to its hits, unless the surface is among them. */
void mover_record_hit(mover *mover, const surface *met);

/* Its shape where it is now. */
const placed_shape *mover_placed(mover *mover);

/* A graze passes, so a shape that rounding could hide would slip through walls. This makes such a
 * one a few times `eps` thick. */
void mover_thicken(mover *mover, double eps);

/* Makes sure that the scene has all that meets the region. This may end the life of every obstacle
 * and blocker that it had. */
void mover_cover(mover *mover, const region *region);

/* Measures the gap from where it is now. */
gap mover_measure(mover *mover, obstacle *obstacle);

/* Sets the obstacle's `by_face`, if it is a triangle. Most near a mover are ruled out by that. */
void mover_bound_by_face(const mover *mover, obstacle *obstacle);

/* The obstacles that it is in, or within a few eps of, by id and then part. */
typedef struct obstacles {
    obstacle *const *list;
    size_t count;
} obstacles;

void mover_find_touched(mover *mover);

static inline obstacles mover_touched(mover *mover)
{
    if (mover->touched_stamp != mover->stamp) mover_find_touched(mover);
    return (obstacles){mover->scene.touched, mover->touched_count};
}

/* Of those, the nearest that has this id and part; or NULL. */
obstacle *mover_touched_at(mover *mover, const surface *surface);

/* The box of its shape without the radius, and with it. */
static inline region mover_core(const mover *mover)
{
    return (region){dvec_add(mover->convex.low, mover->pos),
                    dvec_add(mover->convex.high, mover->pos)};
}

static inline region mover_region(const mover *mover)
{
    return region_grown(mover_core(mover), mover->convex.radius);
}

static inline double mover_pair_eps(const mover *mover, const blocker *blocker)
{
    return greater(mover->carried_eps, blocker->eps);
}

/* However large eps is elsewhere, what is further off than this is not touched for its sake. */
static inline double mover_widest_seam(const mover *mover)
{
    return mover->size / 128;
}

/* How far a seam can have left it off a blocker that has this eps. */
static inline double mover_seam_reach(const mover *mover, double eps)
{
    return lesser(SEAM_SLACK * greater(mover->met_eps, eps), mover_widest_seam(mover));
}

/* How deep it may be in an obstacle and still only touch it. */
static inline double mover_allowance(const mover *mover, const obstacle *obstacle)
{
    return lesser(mover_pair_eps(mover, obstacle->blocker), mover->thickness * 0.4);
}

static inline gap mover_gap(mover *mover, obstacle *obstacle)
{
    return obstacle->gap_stamp == mover->stamp ? obstacle->gap : mover_measure(mover, obstacle);
}

static inline bool mover_is_ground(const mover *mover, dvec normal)
{
    return dvec_dot(normal, mover->options.up) >= mover->least_level;
}

/* Whether its last leg led away from a surface, by more than flush pieces differ. */
static inline bool mover_heads_off(const mover *mover, dvec normal)
{
    return dvec_dot(normal, mover->heading) > 0x1p-10 * dvec_magnitude(mover->heading);
}

/* The tangent of the steepest ground, within reason. */
static inline double mover_steepest_grade(const mover *mover)
{
    double level = greater(mover->least_level, 0.25);
    return sqrt(1 - level * level) / level;
}

static inline bool is_rising(dvec delta, dvec up)
{
    return dvec_dot(delta, up) > RELATIVE_EPS * dvec_magnitude(delta);
}

/* In eps. A body that rises has ground only if it still touches it. */
static inline double ground_reach(bool rising)
{
    return rising ? 0.5 : GROUND_REACH;
}

static inline bool is_same_surface(const surface *a, const surface *b)
{
    return a->id == b->id && dvec_magnitude(dvec_sub(a->normal, b->normal)) <= 0x1p-24;
}

static inline bool obstacle_is_one_way(const obstacle *obstacle)
{
    return !dvec_is_zero(obstacle->one_way);
}

/* Whether it blocks at a hit with this normal. A part and its body may each have a way. */
static inline bool obstacle_admits(const obstacle *obstacle, dvec normal)
{
    if (!obstacle_is_one_way(obstacle)) return true;
    const dvec body_way = obstacle->blocker->one_way;
    return dvec_dot(normal, obstacle->one_way) > RELATIVE_EPS &&
           (dvec_is_zero(body_way) || dvec_dot(normal, body_way) > RELATIVE_EPS);
}

/* Whether the mover, as last measured, is at a side of a one-way obstacle that blocks. */
static inline bool is_one_way_top(const obstacle *obstacle)
{
    return obstacle_is_one_way(obstacle) && obstacle_admits(obstacle, obstacle->gap.normal);
}

static inline bool obstacle_goes_before(const obstacle *a, const obstacle *b)
{
    if (a->blocker != b->blocker) return a->blocker < b->blocker;
    return a->part != b->part ? a->part < b->part : a->index < b->index;
}

#endif
