#include "proto/schema/rows.h"

#define AREA "sight"

static const proto_record sightings = {"Sightings", "the bodies that each of many eyes sees", HAS(
    FACT("counts", U32_COLUMN, "how many of `ids` belong to each eye in turn")
    FACT("ids", U32_COLUMN, "the bodies, eye after eye, and ascending for each", OF(IDS))
    FACT("exposure", F32_COLUMN, "with `exposure`, the share of each one's points that was seen", .flags = PROTO_SOMETIMES))};

#define ARGS visible_args
METHOD(VISIBLE, visible, READ, "Find the bodies that each of many bodies can see",
    TAKES(
        NEEDED("eyes", U32_COLUMN, sight.eyes, "the bodies that look, from where they are now, even with `at`",
            OF(IDS), COUNTED(sight.eye_count), .flags = PROTO_SUBJECT)
        NEEDED("sight", BITS, sight.sight, "the layers whose bodies hide what is behind them")
        KEY("offset", VEC, sight.offset, "where an eye is from its body's place, along the world's axes")
        KEY_OR("range", REAL, sight.range, INFINITY, "see no body whose nearest point is further than this",
            .flags = PROTO_ENDLESS)
        KEY("dirs", F32_COLUMN, sight.dirs, "the way that each eye looks; goes with `fov`", OF(VECS), COUNTED(dir_count))
        KEY("fov", REAL, sight.fov, "the whole angle of the cone around that way, in radians", .mark = GIVEN_FOV)
        OPTION("margin", REAL, sight.margin, 0, "take each target to be this much larger all round")
        OPTION("samples", COUNT, sight.samples, 16, "how many points of a target to try besides its nearest, from 8 to 256")
        FLAG("exposure", sight.exposure, false, "also return how much of each target is seen")
        FILTER),
    RETURNS(RECORD, NULL, .record = &sightings));
#undef ARGS
