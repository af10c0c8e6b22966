#include "proto/schema/rows.h"

#define AREA "rays"

/* By carom_ray_mode. */
static const char *const modes[] = {"closest", "any", "all", NULL};

#define MAX_T(member, ...) \
    KEY_OR("max_t", REAL, member, INFINITY, "where a ray ends, in lengths of its direction; endless unless given", \
        .flags = PROTO_ENDLESS, .mark = GIVEN_MAX_T, __VA_ARGS__)
#define INSIDE FLAG("inside", inside, true, "`false` ignores the shapes that a ray starts in")

#define ARGS carom_ray_hit
const proto_record proto_ray_hit = {"RayHit", "where a ray meets a body", TAKES(
    KEY("id", ID, id, "the body")
    KEY("t", REAL, t, "how far along the ray, in lengths of its direction")
    KEY("point", VEC, point, "the place")
    KEY("normal", VEC, normal, "of length 1 and facing the ray, or zero for a start inside")
    PART_AND_MATERIAL())};
#undef ARGS

#define ARGS raycast_args
METHOD(RAYCAST, raycast, READ, "Cast a ray",
    TAKES(
        NEEDED("origin", VEC, ray.origin, "where the ray starts")
        KEY("dir", VEC, ray.dir, "its direction, of any length", .mark = GIVEN_DIR, .flags = PROTO_ONE_OF | PROTO_LEADING)
        MAX_T(ray.max_t, .with = "dir")
        KEY("to", VEC, ray.to, "where it ends", .mark = GIVEN_TO, .flags = PROTO_ONE_OF)
        INSIDE
        OPTION("mode", CHOICE, ray.mode, CAROM_RAY_CLOSEST, "which hits to return", .choices = modes)
        FILTER),
    RETURNS(RECORD, "the closest hit or any, if there is one", .record = &proto_ray_hit, .flags = PROTO_SOMETIMES),
    MODES({"mode", "all",
        RETURNS(RECORD, "the first hit on each body, in order along the ray", .record = &proto_ray_hit, .flags = PROTO_ARRAY)}));
#undef ARGS

static const proto_record ray_hits = {"RayHits", "the closest hit of each of many rays", HAS(
    FACT("ids", U32_COLUMN, "the body that each ray hit, or none", OF(IDS))
    FACT("t", F32_COLUMN, "how far along each ray; 0 for a miss")
    FACT("normals", F32_COLUMN, "the normal at each hit; zero for a miss", OF(VECS))
    PARTS_AND_MATERIALS("that each ray hit"))};

#define ARGS raycast_many_args
METHOD(RAYCAST_MANY, raycast_many, READ, "Find the closest hit of each of many rays",
    TAKES(
        NEEDED("origins", F32_COLUMN, origins, "where each ray starts", OF(VECS))
        NEEDED("dirs", F32_COLUMN, dirs, "the direction of each", OF(VECS))
        MAX_T(max_t, )
        INSIDE
        KEY("skip", U32_COLUMN, skip, "for each ray a body to exclude, or none", OF(IDS))
        DETAIL()
        FILTER),
    RETURNS(RECORD, NULL, .record = &ray_hits));
#undef ARGS
