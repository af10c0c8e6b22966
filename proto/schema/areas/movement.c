#include "proto/schema/rows.h"

#define AREA "movement"

#define SHARED .group = "SlideOptions"
#define SLIDE_OPTIONS \
    KEY("up", VEC, options.up, "which way is up; without it nothing is ground", .flags = PROTO_NOT_ZERO, SHARED) \
    OPTION("max_slope", REAL, options.max_slope, 0.785398163F, "the steepest ground, in radians", SHARED) \
    OPTION("step_height", REAL, options.step_height, 0, "the highest ledge that is stepped onto", SHARED) \
    OPTION("snap", REAL, options.snap, 0, "how far a grounded body follows the ground down", SHARED) \
    FLAG("drop", options.drop, false, "fall through one-way bodies", SHARED) \
    FLAG("apply", options.apply, true, "`false` reports the move without making it", SHARED) \
    MASK_AND_EXCLUDE(options., "SlideOptions")

#define ARGS carom_slide_hit
const proto_record proto_surface = {"Surface", "a body that a slide met", TAKES(
    KEY_OR("id", ID, id, CAROM_NONE, "the body")
    KEY("normal", VEC, normal, "of its surface there")
    PART_AND_MATERIAL())};
#undef ARGS

static const proto_record slide = {"Slide", "where a slide ended, and what it met", HAS(
    FACT("pos", VEC, "where the body is now")
    FACT("hits", RECORD, "what blocked it, in order", .record = &proto_surface, .flags = PROTO_ARRAY)
    FACT("ground", RECORD, "what it stands on", .record = &proto_surface, .flags = PROTO_SOMETIMES)
    FACT("stuck", BOOL, "it started inside a body and could not get out")
    FACT("velocity", VEC, "the one to keep for the next frame, if one was given", .flags = PROTO_SOMETIMES)
    FACT("pushed_by", ID, "the blockers that it started inside, ascending", .flags = PROTO_ARRAY | PROTO_SOMETIMES))};

static const proto_record slides = {"Slides", "where many slides ended, and what they met", HAS(
    FACT("pos", F32_COLUMN, "each body's place; NaN for one that was skipped", OF(VECS))
    FACT("ground", U32_COLUMN, "what each body stands on, or none", OF(IDS))
    FACT("hits", U32_COLUMN, "the mover and then the blocker of each hit", OF(PAIRS))
    FACT("normals", F32_COLUMN, "the normal of each hit", OF(VECS))
    FACT("stuck", U32_COLUMN, "the bodies that could not get out of what they started inside", OF(IDS))
    FACT("ground_normals", F32_COLUMN, "the normal of each body's ground; zero in the air", OF(VECS))
    FACT("pushed_by", U32_COLUMN, "each mover that started inside a blocker, and then that blocker", OF(PAIRS))
    FACT("velocities", F32_COLUMN, "the one for each body to keep, if they were given", OF(VECS), .flags = PROTO_SOMETIMES)
    PARTS_AND_MATERIALS("that each body stands on"))};

#define DT(key) \
    KEY("dt", REAL, options.dt, "the time for which it goes at that velocity", .mark = GIVEN_DT, \
        .flags = PROTO_NOT_ZERO | PROTO_TOGETHER, .with = (key))

#define ARGS slide_args
METHOD(SLIDE, slide, WRITE | PROTO_URGENT, "Move a body as a character moves, sliding along what blocks it",
    TAKES(
        ONE_BODY
        KEY("delta", VEC, delta, "how far it tries to go", .mark = GIVEN_DELTA, .flags = PROTO_ONE_OF | PROTO_LEADING)
        KEY("velocity", VEC, velocity, "how fast it tries to go", .mark = GIVEN_VELOCITY, .flags = PROTO_ONE_OF)
        DT("velocity")
        KEY("pos", VEC, pos, "where it moves to first", .mark = GIVEN_POS)
        SLIDE_OPTIONS),
    RETURNS(RECORD, NULL, .record = &slide));

METHOD(SLIDE_MANY, slide_many, WRITE | PROTO_URGENT, "Slide many bodies in turn",
    TAKES(
        MANY_BODIES
        KEY("deltas", F32_COLUMN, deltas, "how far each tries to go", OF(VECS), .mark = GIVEN_DELTA,
            .flags = PROTO_ONE_OF | PROTO_LEADING)
        KEY("velocities", F32_COLUMN, velocities, "how fast each tries to go", OF(VECS), .mark = GIVEN_VELOCITY,
            .flags = PROTO_ONE_OF)
        DT("velocities")
        KEY("pos", F32_COLUMN, places, "where each moves to at the start of its turn", OF(VECS), .mark = GIVEN_POS)
        KEY("drops", U32_COLUMN, options.drops, "the bodies for which `drop` holds", OF(IDS), COUNTED(options.drop_count))
        SLIDE_OPTIONS
        DETAIL()
        SKIP_MISSING(options.)),
    RETURNS(RECORD, NULL, .record = &slides));
#undef ARGS

static const proto_record push = {"Push", "whom a platform took along, and whom it crushed", HAS(
    FACT("ids", U32_COLUMN, "the characters that moved, ascending", OF(IDS))
    FACT("pos", F32_COLUMN, "the place of each", OF(VECS))
    FACT("crushed", U32_COLUMN, "the characters that could not get out of the way, ascending", OF(IDS))
    FACT("blocked", BOOL, "`block` kept everything where it was"))};

#define ARGS push_args
METHOD(PUSH, push, WRITE | PROTO_URGENT, "Move a platform, carrying and shoving characters",
    TAKES(
        ONE_BODY
        KEY("pos", VEC, pos, "its new place in its parent", .mark = GIVEN_POS, .flags = PROTO_LEADING)
        TURN(, "its new", )
        KEY("up", VEC, options.up, "which way is up; without it no one is carried", .flags = PROTO_NOT_ZERO)
        OPTION("max_slope", REAL, options.max_slope, 0.785398163F, "the steepest ground, in radians", )
        MASK_AND_EXCLUDE(options., NULL)
        FLAG("block", options.block, false, "move nothing rather than crush anyone", )),
    RETURNS(RECORD, NULL, .record = &push));
#undef ARGS
