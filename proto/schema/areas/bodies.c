#include "proto/schema/areas/body_keys.h"

#define AREA "bodies"

#define ARGS carom_body
const proto_record proto_body = {"Body", "a body to insert", TAKES(BODY(, 0, 0, 0))};
#undef ARGS

#define ARGS carom_body_state
const proto_record proto_stored_body = {"StoredBody", "a body as a world holds it, with every key that has a value",
    .report = true, TAKES(STORED_BODY)};
#undef ARGS

/* ---- Writing ---- */

#define TELEPORT \
    FLAG("teleport", teleport, false, "it jumped: neither swept as fast nor blended in a rewind", .group = "Teleport")
#define REPLACE \
    FLAG("replace", replace, false, "an existing body takes these keys and the defaults, and keeps its children", \
        .group = "Replace")

#define ARGS body_args
METHOD(INSERT, insert, WRITE | PROTO_LOADS, "Add a body",
    TAKES(BODY(body., 0, 0, PROTO_LEADING) REPLACE),
    RETURNS(INTEGER, "1"));

METHOD(UPDATE, update, WRITE, "Change any keys of a body. `false` takes away a `shape`, `parent`, `ttl` or `one_way`",
    TAKES(BODY(body., PROTO_CLEARABLE, PROTO_SUBJECT, 0) TELEPORT), .patches = true,
    RETURNS(INTEGER, "1"));
#undef ARGS

#define ARGS insert_many_args
METHOD(INSERT_MANY, insert_many, WRITE | PROTO_LOADS, "Add many bodies, all or none",
    TAKES(
        NEEDED("bodies", BODIES, bodies, "maps as for `insert`; a parent may be earlier in the list",
            .record = &proto_body, .flags = PROTO_SUBJECT)
        REPLACE),
    RETURNS(INTEGER, "how many there were"));
#undef ARGS

#define ARGS move_args
METHOD(MOVE, move, WRITE | PROTO_URGENT, "Set a body's place or rotation",
    TAKES(
        ONE_BODY
        KEY("pos", VEC, pos, "its new place in its parent", .mark = GIVEN_POS, .flags = PROTO_LEADING)
        TURN(, "its new", )
        TELEPORT),
    RETURNS(INTEGER, "1"));
#undef ARGS

#define ARGS ids_args
METHOD(MOVE_MANY, move_many, WRITE | PROTO_URGENT, "Set the places or rotations of many bodies",
    TAKES(
        MANY_BODIES
        KEY("pos", F32_COLUMN, pos, "a new place for each", OF(VECS), .flags = PROTO_LEADING)
        KEY("angles", F32_COLUMN, turns, "a new angle for each", .flags = PROTO_ONLY_2D)
        KEY("rotations", F32_COLUMN, turns, "a new quaternion for each", OF(QUATS), .flags = PROTO_ONLY_3D)
        TELEPORT
        SKIP_MISSING()),
    RETURNS(INTEGER, "how many entries were applied"));

METHOD(REMOVE, remove, WRITE | PROTO_FREES_MEMORY, "Remove a body with its descendants",
    TAKES(ONE_BODY),
    RETURNS(INTEGER, "how many bodies went"));

METHOD(REMOVE_MANY, remove_many, WRITE | PROTO_FREES_MEMORY, "Remove many bodies with their descendants",
    TAKES(MANY_BODIES SKIP_MISSING()),
    RETURNS(INTEGER, "how many bodies went, with none counted twice"));

/* ---- Reading ---- */

#define WHOLE_SHAPES FLAG("shapes", shapes, true, "false gives only the `type` of a shape")

METHOD(GET, get, READ, "Read a body, now or at a past tick",
    TAKES(ONE_BODY MOMENT(moment.) WHOLE_SHAPES),
    RETURNS(RECORD, NULL, .record = &proto_stored_body));

static const proto_record places = {"Places", "the places and rotations of bodies; NaN for an unknown id", HAS(
    FACT("pos", F32_COLUMN, "each body's place in its parent", OF(VECS))
    FACT("angles", F32_COLUMN, "each body's angle", .flags = PROTO_ONLY_2D)
    FACT("rotations", F32_COLUMN, "each body's rotation", OF(QUATS), .flags = PROTO_ONLY_3D))};

METHOD(GET_MANY, get_many, READ, "Read the places and rotations of many bodies",
    TAKES(MANY_BODIES MOMENT(moment.)),
    RETURNS(RECORD, NULL, .record = &places));
#undef ARGS

#define ARGS list_args
METHOD(LIST, list, READ, "Read bodies in the order of their ids",
    TAKES(
        OPTION("from", COUNT, from, 0, "the lowest id to return")
        OPTION("limit", COUNT, limit, 1000, "the most bodies to return, up to 100000")
        WHOLE_SHAPES),
    RETURNS(RECORD, NULL, .record = &proto_stored_body, .flags = PROTO_ARRAY));
#undef ARGS
