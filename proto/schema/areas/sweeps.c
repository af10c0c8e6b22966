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

static const proto_record sweep_hits = {"SweepHits", "where each of many moving bodies stops", HAS(
    FACT("ids", U32_COLUMN, "the body that each one hit, or none", OF(IDS))
    FACT("t", F32_COLUMN, "the share of each delta travelled; 1 for a miss")
    FACT("pos", F32_COLUMN, "where each is then; NaN for one that was skipped", OF(VECS))
    FACT("points", F32_COLUMN, "a point of each contact; zero for a miss", OF(VECS))
    FACT("normals", F32_COLUMN, "the surface normal at each; zero for a miss", OF(VECS))
    PARTS_AND_MATERIALS("that each one hit"))};

#define ARGS sweep_many_args
METHOD(SWEEP_MANY, sweep_many, WRITE | PROTO_WRITES_IF_ASKED | PROTO_URGENT, "Sweep many bodies, which `apply` moves to where they stop",
    TAKES(
        MANY_BODIES
        NEEDED("deltas", F32_COLUMN, deltas, "how far each moves", OF(VECS))
        KEY("skip", U32_COLUMN, skip, "for each a body to exclude, such as its shooter, or none", OF(IDS))
        FLAG("apply", apply, false, "move each to its `pos`, in turn. Only this makes it a write")
        SKIP_MISSING()
        DETAIL()
        FILTER),
    RETURNS(RECORD, NULL, .record = &sweep_hits));
#undef ARGS
