#include "proto/schema/rows.h"

#define AREA "rays"

/* By carom_ray_mode. */
static const char *const modes[] = {"closest", "any", "all", "surfaces", NULL};
static const char *const modes_of_many[] = {"closest", "any", NULL};

#define MAX_T(member, ...) \
    KEY_OR("max_t", REAL, member, INFINITY, "where a ray ends, in lengths of its direction; endless unless given", \
        .flags = PROTO_ENDLESS, .mark = GIVEN_MAX_T, __VA_ARGS__)
#define MIN_T(member) OPTION("min_t", REAL, member, 0, "where a ray begins; `t` still counts from its origin")
#define INSIDE FLAG("inside", inside, true, "`false` ignores the shapes that a ray starts in")

#define ARGS carom_ray_hit
static const proto_record ray_hit = {"RayHit", "where a ray meets a body", TAKES(
    KEY("id", ID, id, "the body")
    KEY("t", REAL, t, "how far along the ray, in lengths of its direction")
    KEY("point", VEC, point, "the place")
    KEY("normal", VEC, normal, "of length 1 and facing the ray, or zero for a start inside")
    PART_AND_MATERIAL())};

const proto_record proto_ray_crossing = {"RayCrossing", "where a ray crosses a body's surface", TAKES(
    KEY("id", ID, id, "the body")
    KEY("t", REAL, t, "how far along the ray, in lengths of its direction")
    KEY("point", VEC, point, "the place")
    KEY("normal", VEC, normal, "of length 1 and facing the ray")
    KEY("enters", BOOL, enters, "it goes into an interior, or through the front of a shape that has none")
    PART_AND_MATERIAL())};
#undef ARGS

#define ARGS raycast_args
METHOD(RAYCAST, raycast, READ, "Cast a ray",
    TAKES(
        KEY("origin", VEC, ray.origin, "where the ray starts, or its offset from `from`. One of the two is required",
            .mark = GIVEN_POINT, .flags = PROTO_LEADING)
        KEY("dir", VEC, ray.dir, "its direction, of any length", .mark = GIVEN_DIR, .flags = PROTO_ONE_OF | PROTO_LEADING)
        MAX_T(ray.max_t, .with = "dir")
        KEY("to", VEC, ray.to, "where it ends", .mark = GIVEN_TO, .flags = PROTO_ONE_OF)
        KEY("from", ID, ray.from, "start from where this body is now, and exclude it with its descendants", .mark = GIVEN_FROM)
        MIN_T(ray.min_t)
        INSIDE
        OPTION("mode", CHOICE, ray.mode, CAROM_RAY_CLOSEST, "which hits to return", .choices = modes)
        KEY("limit", INTEGER, limit, "with the mode `surfaces` or `all`, return only this many, the first", .mark = GIVEN_LIMIT)
        FILTER),
    RETURNS(RECORD, "the closest hit or any, if there is one", .record = &ray_hit, .flags = PROTO_SOMETIMES),
    MODES({"mode", "all",
        RETURNS(RECORD, "the first hit on each body, in order along the ray", .record = &ray_hit, .flags = PROTO_ARRAY)},
        {"mode", "surfaces",
        RETURNS(RECORD, "every surface crossed, in order along the ray", .record = &proto_ray_crossing, .flags = PROTO_ARRAY)}));
#undef ARGS

static const proto_record ray_hits = {"RayHits", "a hit of each of many rays", HAS(
    FACT("ids", U32_COLUMN, "the body that each ray hit, or none", OF(IDS))
    FACT("t", F32_COLUMN, "how far along each ray; 0 for a miss")
    FACT("normals", F32_COLUMN, "the normal at each hit; zero for a miss", OF(VECS))
    PARTS_AND_MATERIALS("that each ray hit"))};

#define ARGS raycast_many_args
METHOD(RAYCAST_MANY, raycast_many, READ, "Find the closest hit, or any, of each of many rays",
    TAKES(
        KEY("origins", F32_COLUMN, origins, "where each ray starts, or its offset from `from`. One of the two is required",
            OF(VECS), .flags = PROTO_LEADING)
        KEY("dirs", F32_COLUMN, dirs, "the direction of each; required", OF(VECS), .flags = PROTO_LEADING)
        KEY("from", U32_COLUMN, from, "for each ray a body to start from and exclude, or none", OF(IDS))
        MIN_T(min_t)
        MAX_T(max_t, )
        INSIDE
        OPTION("mode", CHOICE, mode, CAROM_RAY_CLOSEST, "which hit of each to return", .choices = modes_of_many)
        KEY("skip", U32_COLUMN, skip, "for each ray a body to exclude, or none", OF(IDS))
        DETAIL()
        FILTER),
    RETURNS(RECORD, NULL, .record = &ray_hits));
#undef ARGS
