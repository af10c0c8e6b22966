#include "proto/schema/rows.h"

#define AREA "bodies"

/* NOLINTBEGIN(bugprone-macro-parentheses): `in` is a designator */
#define IS(bit) .body_key = CAROM_KEY_##bit, .group = "Body"

/* `in` is the path to a carom_body. `clearable` flags the keys that may have no value, and
 * `subject` and `leading` those that a call takes first. The commonest keys come first, as they are
 * looked for in this order. */
#define BODY(in, clearable, subject, leading) \
    NEEDED("id", ID, in id, "the body's number, of your choosing and unique in its world", \
        .flags = subject, .group = "Body") \
    KEY("pos", VEC, in pos, "where it is in its parent, or in the world if it has none. The origin unless given", IS(POS)) \
    KEY("shape", SHAPE, in shape, "in the body's own space. Without one, the body only carries its children", \
        IS(SHAPE), .flags = PROTO_SOMETIMES | clearable | leading) \
    OPTION("angle", REAL, in angle, 0, "its turn in radians, from +x toward +y", IS(TURN), .flags = PROTO_ONLY_2D) \
    OPTION_OF("rotation", QUAT, in rotation, (0, 0, 0, 1), "its turn, which is normalised", \
        IS(TURN), .flags = PROTO_ONLY_3D) \
    FLAG("static", in is_static, false, "marks level geometry. It can still be moved, but does not pair with other " \
        "static bodies", IS(STATIC)) \
    OPTION("layer", BITS, in layer, 1, "bits for what it is. Query masks and other bodies' masks select by them", IS(LAYER)) \
    OPTION("mask", BITS, in mask, UINT32_MAX, "the layers that it pairs with", IS(MASK)) \
    OPTION("group", COUNT, in group, 0, "two bodies that share a group other than 0 do not pair", IS(GROUP)) \
    ROW(0, (.args.in scale = {1, 1, 1}, .args.in axis_scale = {1, 1, 1},), "scale", SCALE, AT(in scale), \
        .presence = PROTO_DEFAULTED, .help = "a real or a vec, where a negative part mirrors and 0 is refused. In 3D " \
        "a real must be above 0, and an uneven or mirrored body may have no children, and no sphere, capsule, " \
        "cylinder or plane", IS(SCALE)) \
    KEY_OR("parent", ID, in parent, CAROM_NONE, "the body that it moves and is removed with", \
        IS(PARENT), .flags = PROTO_SOMETIMES | PROTO_OR_NONE | clearable) \
    FLAG("enabled", in enabled, true, "`false` takes it and its descendants out of all queries and pairs", IS(ENABLED)) \
    FLAG("sensor", in sensor, false, "it pairs, but blocks no movement, and queries see it only with `sensors`", IS(SENSOR)) \
    KEY("one_way", VEC, in one_way, "a direction in world space. It stops a `sweep` or `slide` only at a hit whose " \
        "normal leans that way, and never one that starts inside it", \
        IS(ONE_WAY), .flags = PROTO_SOMETIMES | PROTO_NOT_ZERO | clearable) \
    OPTION("margin", REAL, in margin, 0, "how far apart it and another body get before their contact ends", IS(MARGIN)) \
    FLAG("fast", in fast, false, "each tick reports what it flew through", IS(FAST)) \
    KEY("ttl", COUNT, in ttl, "the number of ticks after which it is removed", \
        IS(TTL), .flags = PROTO_SOMETIMES | PROTO_NOT_ZERO | clearable) \
    OPTION("z", REAL, in z, 0, "for `hittest`: of two siblings the higher is on top, and of equals the one inserted " \
        "later", IS(Z)) \
    FLAG("visible", in visible, true, "`false` hides it and its descendants from `hittest`", IS(VISIBLE)) \
    FLAG("listening", in listening, true, "`false` makes `hittest` pass over it and its descendants", IS(LISTENING)) \
    OPTION("stroke_width", REAL, in stroke_width, 0, "for `hittest`: the width of its outline, in its own units", \
        IS(STROKE_WIDTH)) \
    KEY("data", ANY, in data, "any value of yours that encodes in at most 1 KiB. It comes back byte for byte", \
        IS(DATA), COUNTED(in data_size), .flags = PROTO_SOMETIMES)
/* NOLINTEND(bugprone-macro-parentheses) */

#define ARGS carom_body
const proto_record proto_body = {"Body", "a body to insert", TAKES(BODY(, 0, 0, 0))};
#undef ARGS

#define ARGS carom_body_state
const proto_record proto_stored_body = {"StoredBody", "a body as a world holds it, with every key that has a value",
    .report = true, TAKES(
    BODY(body., 0, 0, 0)
    KEY("world_pos", VEC, world_pos, "its place in the world")
    KEY("box", BOX, box, "the smallest world-space box around its own shape; a plane has none",
        .flags = PROTO_SOMETIMES, .has_offset = offsetof(ARGS, has_box)))};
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
METHOD(MOVE, move, WRITE | PROTO_URGENT, "Set a body's place or turn",
    TAKES(
        ONE_BODY
        KEY("pos", VEC, pos, "its new place in its parent", .mark = GIVEN_POS, .flags = PROTO_LEADING)
        TURN(, "its new", )
        TELEPORT),
    RETURNS(INTEGER, "1"));
#undef ARGS

#define ARGS ids_args
METHOD(MOVE_MANY, move_many, WRITE | PROTO_URGENT, "Set the places or turns of many bodies",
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

static const proto_record places = {"Places", "the places and turns of bodies; NaN for an unknown id", HAS(
    FACT("pos", F32_COLUMN, "each body's place in its parent", OF(VECS))
    FACT("angles", F32_COLUMN, "each body's turn", .flags = PROTO_ONLY_2D)
    FACT("rotations", F32_COLUMN, "each body's turn", OF(QUATS), .flags = PROTO_ONLY_3D))};

METHOD(GET_MANY, get_many, READ, "Read the places and turns of many bodies",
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
