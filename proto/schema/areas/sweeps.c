#include "proto/schema/rows.h"

#define AREA "sweeps"

#define ARGS carom_sweep_hit
const proto_record proto_sweep_hit = {"SweepHit", "where a moving probe meets a body", TAKES(
    KEY_OR("id", ID, id, CAROM_NONE, "the body")
    KEY("t", REAL, t, "the share of `delta` travelled, from 0 to 1")
    KEY("pos", VEC, pos, "where the probe is then; for a `box`, its centre. It may be up to eps short")
    KEY("point", VEC, point, "a point of contact")
    KEY("normal", VEC, normal, "the body's surface normal there")
    PART_AND_MATERIAL())};
#undef ARGS

#define ARGS carom_overlap
const proto_record proto_overlap = {"Overlap", "how to push a probe out of a body", TAKES(
    KEY("id", ID, id, "the body")
    KEY("normal", VEC, normal, "which way")
    KEY("depth", REAL, depth, "how far")
    PART_AND_MATERIAL())};
#undef ARGS

#define ARGS probe_args
METHOD(SWEEP, sweep, READ, "Move a probe until it would enter a body",
    TAKES(NEEDED("delta", VEC, delta, "how far the probe moves") PROBE FILTER),
    RETURNS(RECORD, "the first hit, if the way is not free", .record = &proto_sweep_hit, .flags = PROTO_SOMETIMES));

METHOD(OVERLAPS, overlaps, READ, "Find how to push a probe out of each body that it touches",
    TAKES(PROBE FILTER),
    RETURNS(RECORD, "a push for each body, by ascending id", .record = &proto_overlap, .flags = PROTO_ARRAY));
#undef ARGS
