#include "proto/schema/schema.h"

#include "proto/schema/args.h"

/* The tables are laid out by hand, a key or a method to a row. */
/* clang-format off */

/* Each table defines ARGS as the struct that it fills. What follows `help` is designated. */
#define KEY(key, kind, member, ...) \
    {.name = PROTO_TEXT(key), .type = PROTO_##kind, .offset = offsetof(ARGS, member), .help = __VA_ARGS__}
#define FLAG(key, member, initially, text) KEY(key, BOOL, member, text, .fallback = #initially)
#define NEEDED(key, kind, member, text) KEY(key, kind, member, text, .flags = PROTO_REQUIRED)
#define FIELDS(table, needed) {table, sizeof(table) / sizeof *(table), (1U << (needed)) - 1}
#define NO_FIELDS {NULL, 0, 0}

const char *const proto_index_names[] = {"auto", "grid", "quadtree", NULL};
static const char *const ray_modes[] = {"closest", "any", "all", NULL};
static const char *const testers[] = {"geometric", "screen", NULL};

/* ---- Shapes ---- */

enum {
    HALF = 1 << 0, RADIUS = 1 << 1, A = 1 << 2, B = 1 << 3, C = 1 << 4, POINTS = 1 << 5,
    CLOSED = 1 << 6, NORMAL = 1 << 7, POINT = 1 << 8, VERTICES = 1 << 9, INDICES = 1 << 10,
};

const char *const proto_shape_names[] = {
    "box", "circle", "sphere", "capsule", "segment", "chain", "polygon", "triangle", "plane", "mesh", NULL,
};

const proto_shape_form proto_shape_forms[] = {
    {CAROM_SHAPE_BOX, 0, HALF, 0},
    {CAROM_SHAPE_BALL, 0, RADIUS, 0},
    {CAROM_SHAPE_BALL, 0, RADIUS, 0},
    {CAROM_SHAPE_CAPSULE, 0, A | B | RADIUS, 0},
    {CAROM_SHAPE_SEGMENT, 0, A | B, 0},
    {CAROM_SHAPE_CHAIN, 2, POINTS, CLOSED},
    {CAROM_SHAPE_POLYGON, 2, POINTS, 0},
    {CAROM_SHAPE_TRIANGLE, 3, A | B | C, 0},
    {CAROM_SHAPE_PLANE, 3, NORMAL | POINT, 0},
    {CAROM_SHAPE_MESH, 3, VERTICES | INDICES, 0},
};

#define ARGS shape_args
static const proto_field shape[] = {
    KEY("type", CHOICE, form, "the kind of shape", .flags = PROTO_REQUIRED, .choices = proto_shape_names),
    KEY("radius", REAL, shape.radius, "of a circle, sphere or capsule", .mark = RADIUS),
    KEY("half", VEC, shape.half, "half the size of a box", .mark = HALF),
    KEY("a", VEC, shape.a, "an end of a capsule or segment, or a corner of a triangle", .mark = A),
    KEY("b", VEC, shape.b, "the other end, or the second corner", .mark = B),
    KEY("c", VEC, shape.c, "the third corner of a triangle", .mark = C),
    KEY("points", POINTS, points, "of a chain or polygon", .mark = POINTS),
    KEY("closed", BOOL, shape.closed, "join a chain's last point to its first", .mark = CLOSED, .fallback = "false"),
    KEY("normal", VEC, shape.normal, "of a plane", .mark = NORMAL),
    KEY("point", VEC, shape.point, "any point on a plane", .mark = POINT),
    KEY("vertices", F32_COLUMN, vertices, "of a mesh", .mark = VERTICES),
    KEY("indices", U32_COLUMN, indices, "of a mesh, three to a triangle", .mark = INDICES),
};
#undef ARGS
const proto_fields proto_shape_fields = FIELDS(shape, 1);

/* ---- The server and its worlds ---- */

#define ARGS hello_args
static const proto_field hello[] = {
    KEY("token", STRING, token, "the server's token, or its read-only one"),
};
#undef ARGS

#define DURABLE FLAG("durable", durable, false, "keep the world on disk; needs --data-dir")

#define ARGS create_args
static const proto_field create[] = {
    KEY("dims", COUNT, dims, "2 or 3", .mark = GIVEN_DIMS, .fallback = "2"),
    KEY("index", CHOICE, settings.index, "where bodies go; auto puts static ones in the quadtree, the rest in the grid",
        .mark = GIVEN_INDEX, .choices = proto_index_names, .fallback = "\"auto\""),
    KEY("cell", REAL, settings.cell, "the grid's cell size; follows the bodies unless given",
        .mark = GIVEN_CELL, .flags = PROTO_NOT_ZERO),
    KEY("bounds", BOX, settings.bounds, "the quadtree's extent; follows the bodies unless given", .mark = GIVEN_BOUNDS),
    KEY("max_depth", COUNT, settings.max_depth, "the quadtree's depth, at most 20", .mark = GIVEN_MAX_DEPTH),
    KEY("capacity", COUNT, settings.capacity, "bodies in a quadtree node before it splits", .mark = GIVEN_CAPACITY),
    KEY("history", COUNT, settings.history, "ticks kept for rewinding and events, at most 1024",
        .mark = GIVEN_HISTORY, .fallback = "0"),
    KEY("from", STRING, from, "a world whose settings and bodies to start with"),
    KEY("idle_ttl", REAL, idle_ttl, "drop the world after this many seconds without a request", .flags = PROTO_NOT_ZERO),
    DURABLE,
    FLAG("if_missing", if_missing, false, "leave an existing world as it is, without an error"),
};
#undef ARGS

#define ARGS restore_args
static const proto_field restore[] = {
    NEEDED("dump", BYTES, dump, "what dump returned"),
    DURABLE,
};
static const proto_field restore_chunk[] = {
    NEEDED("chunk", BYTES, dump, "the next bytes of the dump"),
    NEEDED("size", INTEGER, size, "the bytes in the whole dump"),
    KEY("offset", INTEGER, offset, "the bytes sent so far on this connection; 0 starts anew", .fallback = "0"),
    DURABLE,
};
#undef ARGS

#define ARGS dump_chunk_args
static const proto_field dump_chunk[] = {
    KEY("offset", INTEGER, offset, "where to go on; 0 takes a new dump, which this connection then holds", .fallback = "0"),
    KEY("limit", INTEGER, limit, "the most bytes to return; fewer come if the reply has no room",
        .flags = PROTO_NOT_ZERO, .fallback = "4194304"),
};
#undef ARGS

/* ---- Bodies ---- */

#define TELEPORT FLAG("teleport", teleport, false, "it jumped: neither swept as fast nor blended in a rewind")
#define REPLACE FLAG("replace", replace, false, "an existing body takes these keys and keeps its children")
#define SKIP_MISSING(member) FLAG("skip_missing", member, false, "pass over unknown ids")
#define BODY_KEY(key, kind, member, bit, initially, text) \
    KEY(key, kind, body.member, text, .mark = CAROM_KEY_##bit, .fallback = (initially))
#define TURN(member, what) \
    KEY("angle", REAL, member angle, what "turn in radians, from +x toward +y", .mark = CAROM_KEY_TURN, .flags = PROTO_ONLY_2D), \
    KEY("rotation", QUAT, member rotation, what "turn, as [x, y, z, w]", .mark = CAROM_KEY_TURN, .flags = PROTO_ONLY_3D)

/* `none` is the flag of the keys that may have no value. */
#define BODY(none) \
    NEEDED("id", ID, body.id, "the body's number, of your choosing"), \
    KEY("pos", VEC, body.pos, "its place in its parent", .mark = CAROM_KEY_POS), \
    KEY("shape", SHAPE, body.shape, "without one it only holds children", .mark = CAROM_KEY_SHAPE, .flags = (none)), \
    TURN(body., "its "), \
    BODY_KEY("static", BOOL, is_static, STATIC, "false", "it seldom moves; two static bodies never pair"), \
    BODY_KEY("layer", BITS, layer, LAYER, "1", "what it is"), \
    BODY_KEY("mask", BITS, mask, MASK, "4294967295", "the layers that it pairs with"), \
    BODY_KEY("group", COUNT, group, GROUP, "0", "bodies of one group, other than 0, never pair"), \
    BODY_KEY("scale", SCALE, scale, SCALE, "1", "never 0; in 2D a negative one mirrors"), \
    KEY("parent", ID, body.parent, "the body that it moves and is removed with", \
        .mark = CAROM_KEY_PARENT, .flags = PROTO_OR_NONE | (none)), \
    BODY_KEY("enabled", BOOL, enabled, ENABLED, "true", "false hides it and its descendants from queries and pairs"), \
    BODY_KEY("sensor", BOOL, sensor, SENSOR, "false", "it pairs but blocks nothing, and queries skip it unless asked"), \
    BODY_KEY("margin", REAL, margin, MARGIN, "0", "its contacts last until the gap is wider than this"), \
    BODY_KEY("fast", BOOL, fast, FAST, "false", "a tick reports what it flew through"), \
    KEY("ttl", COUNT, body.ttl, "the ticks until it is removed", .mark = CAROM_KEY_TTL, .flags = PROTO_NOT_ZERO | (none)), \
    KEY("one_way", VEC, body.one_way, "it blocks only where a hit's normal points this way", \
        .mark = CAROM_KEY_ONE_WAY, .flags = PROTO_NOT_ZERO | (none)), \
    BODY_KEY("z", REAL, z, Z, "0", "its order among siblings; the higher is on top"), \
    BODY_KEY("visible", BOOL, visible, VISIBLE, "true", "false hides its subtree from hittest"), \
    BODY_KEY("listening", BOOL, listening, LISTENING, "true", "false makes hittest pass over its subtree"), \
    BODY_KEY("stroke_width", REAL, stroke_width, STROKE_WIDTH, "0", "of its outline, for hittest"), \
    KEY("data", ANY, data, "any value of up to 1 KiB, returned untouched", .mark = CAROM_KEY_DATA)

#define ARGS body_args
static const proto_field body[] = {BODY(0)};
static const proto_field insert[] = {BODY(0), REPLACE};
static const proto_field update[] = {BODY(PROTO_CLEARABLE), TELEPORT};
#undef ARGS
const proto_fields proto_body_fields = FIELDS(body, 1);

#define ARGS insert_many_args
static const proto_field insert_many[] = {
    NEEDED("bodies", BODIES, bodies, "maps as for insert; a parent may be earlier in the list"),
    REPLACE,
};
#undef ARGS

#define ARGS move_args
static const proto_field move[] = {
    NEEDED("id", ID, id, "the body"),
    KEY("pos", VEC, pos, "its new place in its parent", .mark = CAROM_KEY_POS),
    TURN(, "its new "),
    TELEPORT,
};
#undef ARGS

/* NOLINTBEGIN(bugprone-macro-parentheses): `member` is a designator */
#define MOMENT(member) \
    KEY("at", MOMENT, member.at, "a past tick, perhaps with a fraction; now unless given", .mark = GIVEN_AT), \
    FLAG("clamp", member.clamp, false, "take the nearest tick held if `at` is not")
/* NOLINTEND(bugprone-macro-parentheses) */

#define ARGS ids_args
#define ONE_BODY NEEDED("id", ID, id, "the body")
#define MANY_BODIES NEEDED("ids", U32_COLUMN, ids, "the bodies")
static const proto_field move_many[] = {
    MANY_BODIES,
    KEY("pos", F32_COLUMN, pos, "a new place for each"),
    KEY("angles", F32_COLUMN, turns, "a new angle for each", .flags = PROTO_ONLY_2D),
    KEY("rotations", F32_COLUMN, turns, "a new quaternion for each", .flags = PROTO_ONLY_3D),
    TELEPORT,
    SKIP_MISSING(skip_missing),
};
static const proto_field remove_one[] = {ONE_BODY};
static const proto_field remove_many[] = {MANY_BODIES, SKIP_MISSING(skip_missing)};
static const proto_field get[] = {ONE_BODY, MOMENT(moment)};
static const proto_field get_many[] = {MANY_BODIES, MOMENT(moment)};
static const proto_field touching[] = {KEY("id", ID, id, "only this body's contacts", .flags = PROTO_OR_NONE)};
#undef ARGS

#define ARGS list_args
static const proto_field list[] = {
    KEY("from", COUNT, from, "the lowest id to return", .fallback = "0"),
    KEY("limit", COUNT, limit, "the most bodies to return, at most 100000", .fallback = "1000"),
};
#undef ARGS

/* ---- Queries ---- */

#define MASK(member) KEY("mask", BITS, member, "only bodies on one of these layers", .fallback = "4294967295")
#define EXCLUDE(member) KEY("exclude", U32_COLUMN, member, "ids to skip, each with its descendants")
#define FILTER_NOW MASK(filter.mask), EXCLUDE(filter.exclude), FLAG("sensors", filter.sensors, false, "sensors count too")
#define FILTER FILTER_NOW, MOMENT(filter.moment)
#define PROBE \
    KEY("box", BOX, probe.box, "probe with this box", .mark = GIVEN_BOX), \
    KEY("point", VEC, probe.pos, "probe with this point", .mark = GIVEN_POINT), \
    KEY("shape", SHAPE, shape, "probe with this shape", .mark = CAROM_KEY_SHAPE), \
    KEY("pos", VEC, probe.pos, "the shape's place", .mark = CAROM_KEY_POS), \
    TURN(probe., "the shape's "), \
    KEY("id", ID, probe.id, "probe with this body, which is left out with its descendants", .mark = GIVEN_ID)

#define ARGS probe_args
static const proto_field query[] = {
    PROBE,
    FLAG("sort", sort, false, "ascending ids"),
    KEY("limit", INTEGER, limit, "keep only this many, the lowest", .mark = GIVEN_LIMIT),
    FLAG("within", within, false, "only bodies wholly inside the box"),
    FILTER,
};
static const proto_field sweep[] = {NEEDED("delta", VEC, delta, "how far the probe moves"), PROBE, FILTER};
static const proto_field overlaps[] = {PROBE, FILTER};
#undef ARGS

#define ARGS query_many_args
static const proto_field query_many[] = {
    KEY("boxes", F32_COLUMN, boxes, "the min and then the max of each probe"),
    KEY("circles", F32_COLUMN, circles, "or the centre and then the radius of each"),
    FILTER,
};
#undef ARGS

#define RAY_OPTIONS(length) \
    KEY("max_t", REAL, length, "where a ray ends, in lengths of its direction; endless unless given", .mark = GIVEN_MAX_T), \
    FLAG("inside", inside, true, "a ray hits a shape that it starts in")

#define ARGS raycast_args
static const proto_field raycast[] = {
    NEEDED("origin", VEC, ray.origin, "where the ray starts"),
    KEY("dir", VEC, ray.dir, "its direction, of any length", .mark = GIVEN_DIR),
    RAY_OPTIONS(ray.max_t),
    KEY("to", VEC, ray.to, "where it ends, in place of dir and max_t", .mark = GIVEN_TO),
    KEY("mode", CHOICE, ray.mode, "which hits to return", .choices = ray_modes, .fallback = "\"closest\""),
    FILTER,
};
#undef ARGS

#define ARGS raycast_many_args
static const proto_field raycast_many[] = {
    NEEDED("origins", F32_COLUMN, origins, "where each ray starts"),
    NEEDED("dirs", F32_COLUMN, dirs, "the direction of each"),
    RAY_OPTIONS(max_t),
    KEY("skip", U32_COLUMN, skip, "for each ray a body to exclude, or 4294967295"),
    FILTER,
};
#undef ARGS

#define ARGS nearest_args
static const proto_field nearest[] = {
    NEEDED("point", VEC, nearest.point, "where to measure from"),
    KEY("k", INTEGER, k, "the most bodies to return", .fallback = "1"),
    KEY("max_distance", REAL, nearest.max_distance, "look no further than this"),
    KEY("sight", BITS, nearest.sight, "layers whose bodies hide what is behind them", .fallback = "0"),
    FILTER,
};
#undef ARGS

#define ARGS hittest_args
static const proto_field hittest[] = {
    NEEDED("point", VEC, point, "where to pick"),
    KEY("tolerance", REAL, hittest.tolerance, "the grab radius in screen pixels", .fallback = "0"),
    KEY("pixel_size", REAL, hittest.pixel_size, "world units to a screen pixel", .fallback = "1"),
    FLAG("fill", hittest.fill, true, "test interiors"),
    FLAG("stroke", hittest.stroke, true, "test outlines"),
    FLAG("vertices", hittest.vertices, false, "test vertices"),
    FLAG("bounds", hittest.bounds, false, "test local bounding boxes"),
    KEY("root", ID, hittest.root, "search only this body's descendants", .flags = PROTO_OR_NONE),
    FLAG("deep", hittest.deep, true, "false searches only the root's own children"),
    FLAG("all", hittest.all, false, "return every hit, topmost first"),
    KEY("tester", CHOICE, tester, "screen keeps the grab radius round under uneven scale",
        .choices = testers, .fallback = "\"geometric\""),
    FILTER_NOW,
};
#undef ARGS

/* ---- Movement, ticks and batches ---- */

#define SLIDE_OPTIONS \
    KEY("up", VEC, options.up, "which way is up; without it nothing is ground", .flags = PROTO_NOT_ZERO), \
    KEY("max_slope", REAL, options.max_slope, "the steepest ground, in radians", .fallback = "0.7853982"), \
    KEY("step_height", REAL, options.step_height, "the highest ledge that is stepped onto", .fallback = "0"), \
    KEY("snap", REAL, options.snap, "how far a grounded body follows the ground down", .fallback = "0"), \
    FLAG("drop", options.drop, false, "fall through one-way bodies"), \
    FLAG("apply", options.apply, true, "false reports the move without making it"), \
    MASK(options.mask), \
    EXCLUDE(exclude)

#define ARGS slide_args
static const proto_field slide[] = {ONE_BODY, NEEDED("delta", VEC, delta, "how far it tries to go"), SLIDE_OPTIONS};
static const proto_field slide_many[] = {
    MANY_BODIES,
    NEEDED("deltas", F32_COLUMN, deltas, "how far each tries to go"),
    SLIDE_OPTIONS,
    SKIP_MISSING(options.skip_missing),
};
#undef ARGS

#define ARGS events_args
static const proto_field events[] = {NEEDED("since", INTEGER, since, "the last tick that you have")};
#undef ARGS

#define ARGS batch_args
static const proto_field batch[] = {
    NEEDED("ops", OPS, ops, "[method, args] pairs, run in order"),
    FLAG("stop_on_error", stop_on_error, false, "end with the first op that fails"),
    KEY("if_tick", INTEGER, if_tick, "run nothing unless the world is at this tick", .mark = GIVEN_IF_TICK),
};
#undef ARGS

#define ARGS migrate_args
static const proto_field migrate[] = {NEEDED("to", STRING, to, "the name of the node that takes it")};
#undef ARGS

#define ARGS adopt_args
static const proto_field adopt[] = {
    NEEDED("chunk", BYTES, piece.dump, "the next bytes of the dump"),
    NEEDED("size", INTEGER, piece.size, "the bytes in the whole dump"),
    NEEDED("owner", STRING, owner, "the id of the node that gives the world up"),
    NEEDED("term", INTEGER, term, "the revision in etcd of that node's term"),
    NEEDED("claim", INTEGER, claim, "the revision in etcd of the world's key"),
    NEEDED("epoch", INTEGER, epoch, "the world's epoch"),
    KEY("offset", INTEGER, piece.offset, "the bytes sent so far on this connection", .fallback = "0"),
    KEY("idle_ms", INTEGER, idle_ms, "its idle_ttl in milliseconds; 0 for none", .fallback = "0"),
    FLAG("durable", piece.durable, false, "keep the world on disk"),
};
#undef ARGS

/* ---- Methods ---- */

#define U32(key) {key, PROTO_U32_COLUMN}
#define F32(key) {key, PROTO_F32_COLUMN}
#define COLUMNS(...) (const proto_result_column[]){__VA_ARGS__, {NULL, PROTO_BYTES}}
#define BODY_COLUMNS COLUMNS(F32("vertices"), U32("indices"))
#define TICK_COLUMNS COLUMNS(U32("begin"), U32("end"), U32("crossed"), F32("crossed_t"), U32("expired"))

enum {
    READ = PROTO_ON_WORLD | PROTO_IN_BATCH,
    WRITE = READ | PROTO_WRITES,
    MANAGE = PROTO_ON_WORLD | PROTO_WRITES,
    COPY = PROTO_MAY_BLOCK | PROTO_UNLIMITED_WORK,
    MAKE = MANAGE | COPY | PROTO_MAKES_WORLD,
};

const proto_method proto_methods[METHOD_COUNT] = {
    [METHOD_PING] = {PROTO_TEXT("ping"), 0, NO_FIELDS, NULL,
        "Check that the server answers", "\"pong\""},
    [METHOD_HELLO] = {PROTO_TEXT("hello"), PROTO_BEFORE_LOGIN, FIELDS(hello, 0), NULL,
        "Give a token, and learn which server this is", "{server, version, protocol, node}"},
    [METHOD_WORLDS] = {PROTO_TEXT("worlds"), PROTO_MAY_BLOCK, NO_FIELDS, NULL,
        "List this node's worlds", "their names, ascending"},
    [METHOD_INFO] = {PROTO_TEXT("info"), 0, NO_FIELDS, NULL,
        "Report the server's state", "{uptime, memory, simd, connections, worlds, requests, ...}"},

    [METHOD_CREATE] = {PROTO_TEXT("create"), MAKE, FIELDS(create, 0), NULL,
        "Make a world", "true, or false if if_missing found it there"},
    [METHOD_DROP] = {PROTO_TEXT("drop"), MANAGE | PROTO_MAY_BLOCK | PROTO_FREES_MEMORY | PROTO_WHEN_UNWRITABLE, NO_FIELDS, NULL,
        "Delete a world", "true"},
    [METHOD_CLEAR] = {PROTO_TEXT("clear"), MANAGE | PROTO_FREES_MEMORY, NO_FIELDS, NULL,
        "Remove every body, contact and past tick", "the number of bodies removed"},
    [METHOD_STATS] = {PROTO_TEXT("stats"), READ, NO_FIELDS, NULL,
        "Report a world's size and settings", "{bodies, tick, epoch, memory, dims, index, ...}"},
    [METHOD_DUMP] = {PROTO_TEXT("dump"), PROTO_ON_WORLD | COPY, NO_FIELDS, NULL,
        "Save a world as bytes", "the dump"},
    [METHOD_RESTORE] = {PROTO_TEXT("restore"), MAKE, FIELDS(restore, 1), NULL,
        "Make a world from a dump", "true"},
    [METHOD_DUMP_CHUNK] = {PROTO_TEXT("dump_chunk"), PROTO_ON_WORLD | COPY, FIELDS(dump_chunk, 0), NULL,
        "Save a world of any size, a piece at a time", "{size, chunk}: the whole dump's size, and its bytes from offset"},
    [METHOD_RESTORE_CHUNK] = {PROTO_TEXT("restore_chunk"), MAKE, FIELDS(restore_chunk, 2), NULL,
        "Make a world from a dump of any size, a piece at a time", "false until the last piece makes the world, then true"},

    [METHOD_INSERT] = {PROTO_TEXT("insert"), WRITE, FIELDS(insert, 1), NULL,
        "Add a body", "1"},
    [METHOD_INSERT_MANY] = {PROTO_TEXT("insert_many"), WRITE, FIELDS(insert_many, 1), NULL,
        "Add many bodies, all or none", "their number"},
    [METHOD_MOVE] = {PROTO_TEXT("move"), WRITE, FIELDS(move, 1), NULL,
        "Set a body's place or turn", "1"},
    [METHOD_MOVE_MANY] = {PROTO_TEXT("move_many"), WRITE, FIELDS(move_many, 1), NULL,
        "Set the places or turns of many bodies", "the number of entries applied"},
    [METHOD_UPDATE] = {PROTO_TEXT("update"), WRITE, FIELDS(update, 1), NULL,
        "Change any keys of a body; false clears shape, parent, ttl or one_way", "1"},
    [METHOD_REMOVE] = {PROTO_TEXT("remove"), WRITE | PROTO_FREES_MEMORY, FIELDS(remove_one, 1), NULL,
        "Remove a body with its descendants", "the number removed"},
    [METHOD_REMOVE_MANY] = {PROTO_TEXT("remove_many"), WRITE | PROTO_FREES_MEMORY, FIELDS(remove_many, 1), NULL,
        "Remove many bodies with their descendants", "the number removed"},
    [METHOD_GET] = {PROTO_TEXT("get"), READ, FIELDS(get, 1), BODY_COLUMNS,
        "Read a body", "its keys, with world_pos and box"},
    [METHOD_GET_MANY] = {PROTO_TEXT("get_many"), READ, FIELDS(get_many, 1),
        COLUMNS(F32("pos"), F32("angles"), F32("rotations")),
        "Read the places and turns of many bodies", "{pos, angles} or {pos, rotations}; NaN for a missing id"},
    [METHOD_LIST] = {PROTO_TEXT("list"), READ, FIELDS(list, 0), BODY_COLUMNS,
        "Read bodies in the order of their ids", "an array of bodies, as get gives them"},

    [METHOD_QUERY] = {PROTO_TEXT("query"), READ, FIELDS(query, 0), NULL,
        "Find the bodies that a point, box, shape or body touches", "an array of ids"},
    [METHOD_QUERY_MANY] = {PROTO_TEXT("query_many"), READ, FIELDS(query_many, 0), COLUMNS(U32("counts"), U32("ids")),
        "Find the bodies that each of many boxes or circles touches", "{counts, ids}"},
    [METHOD_RAYCAST] = {PROTO_TEXT("raycast"), READ, FIELDS(raycast, 1), NULL,
        "Cast a ray", "{id, t, point, normal, part?} or nil; an array of them in mode all"},
    [METHOD_RAYCAST_MANY] = {PROTO_TEXT("raycast_many"), READ, FIELDS(raycast_many, 2),
        COLUMNS(U32("ids"), F32("t"), F32("normals")),
        "Find the closest hit of each of many rays", "{ids, t, normals}; a miss has the id 4294967295"},
    [METHOD_NEAREST] = {PROTO_TEXT("nearest"), READ, FIELDS(nearest, 1), NULL,
        "Find the bodies nearest to a point", "an array of {id, distance, point}"},
    [METHOD_SWEEP] = {PROTO_TEXT("sweep"), READ, FIELDS(sweep, 1), NULL,
        "Move a probe until it would enter a body", "{id, t, pos, point, normal} or nil"},
    [METHOD_OVERLAPS] = {PROTO_TEXT("overlaps"), READ, FIELDS(overlaps, 0), NULL,
        "Find how to push a probe out of each body that it touches", "an array of {id, normal, depth}"},
    [METHOD_HITTEST] = {PROTO_TEXT("hittest"), READ, FIELDS(hittest, 1), NULL,
        "Pick the topmost body under a point in a 2D world",
        "{id, type, world_point, local_point, vertex_index?} or nil; an array of them with all"},

    [METHOD_PAIRS] = {PROTO_TEXT("pairs"), READ, NO_FIELDS, COLUMNS(U32("")),
        "Find every two bodies that touch and may pair", "a column of ids, two to a pair"},
    [METHOD_CONTACTS] = {PROTO_TEXT("contacts"), READ, NO_FIELDS, COLUMNS(U32("pairs"), F32("normals"), F32("depths")),
        "Find the pairs without a sensor, and how to part each", "{pairs, normals, depths}"},
    [METHOD_SLIDE] = {PROTO_TEXT("slide"), WRITE, FIELDS(slide, 2), NULL,
        "Move a body as a character moves, sliding along what blocks it", "{pos, hits, ground?, stuck}"},
    [METHOD_SLIDE_MANY] = {PROTO_TEXT("slide_many"), WRITE, FIELDS(slide_many, 2),
        COLUMNS(F32("pos"), U32("ground"), U32("hits"), F32("normals")),
        "Slide many bodies in turn", "{pos, ground, hits, normals}"},

    [METHOD_TICK] = {PROTO_TEXT("tick"), WRITE, NO_FIELDS, TICK_COLUMNS,
        "Close a frame, and report the contacts that began and ended",
        "{tick, begin, end, crossed, crossed_t, expired, overflow?}"},
    [METHOD_TOUCHING] = {PROTO_TEXT("touching"), READ, FIELDS(touching, 0), COLUMNS(U32("pairs")),
        "List the contacts that the last tick left", "{tick, pairs}"},
    [METHOD_EVENTS] = {PROTO_TEXT("events"), READ, FIELDS(events, 1), TICK_COLUMNS,
        "Read again what recent ticks reported", "an array of tick's results"},
    [METHOD_BATCH] = {PROTO_TEXT("batch"), PROTO_ON_WORLD, FIELDS(batch, 1), NULL,
        "Run many methods on one world, with nothing in between", "an [error, result] for each op"},

    [METHOD_NODES] = {PROTO_TEXT("nodes"), PROTO_MAY_BLOCK, NO_FIELDS, NULL,
        "List the live nodes", "an array of {name, address, worlds, load, draining}"},
    [METHOD_MIGRATE] = {PROTO_TEXT("migrate"), MANAGE | COPY | PROTO_WHEN_UNWRITABLE, FIELDS(migrate, 1), NULL,
        "Hand a world to another node", "true"},
    [METHOD_DRAIN] = {PROTO_TEXT("drain"), PROTO_WRITES | COPY, NO_FIELDS, NULL,
        "Hand every world to other nodes, and take no new ones", "the number of worlds handed over"},
    [METHOD_ADOPT] = {PROTO_TEXT("adopt"), MAKE | PROTO_BETWEEN_NODES, FIELDS(adopt, 6), NULL,
        "Take over a world; only nodes send this, to each other", "false until the last piece, then true"},
};

static const char *const type_names[] = {
    [PROTO_BOOL] = "boolean", [PROTO_ID] = "id", [PROTO_COUNT] = "integer", [PROTO_INTEGER] = "integer",
    [PROTO_BITS] = "bits", [PROTO_REAL] = "real", [PROTO_MOMENT] = "tick", [PROTO_VEC] = "vec",
    [PROTO_SCALE] = "real or vec", [PROTO_QUAT] = "quaternion", [PROTO_BOX] = "[min, max]",
    [PROTO_CHOICE] = "word", [PROTO_STRING] = "string", [PROTO_BYTES] = "bytes", [PROTO_ANY] = "any",
    [PROTO_U32_COLUMN] = "u32 column", [PROTO_F32_COLUMN] = "f32 column", [PROTO_POINTS] = "vecs",
    [PROTO_SHAPE] = "shape", [PROTO_BODIES] = "bodies", [PROTO_OPS] = "ops",
};

/* clang-format on */

const char *proto_type_name(proto_type type)
{
    return type_names[type];
}

/* Each name is a constant here, so the compiler turns the chain into a few compares of words. */
const proto_method *proto_method_find(proto_text name)
{
#define X(constant, word)                                                                          \
    if (proto_text_equal((proto_text)PROTO_TEXT(#word), name))                                     \
        return &proto_methods[METHOD_##constant];
    PROTO_METHODS(X)
#undef X
    return NULL;
}

proto_type proto_result_type(const proto_method *method, proto_text key)
{
    for (const proto_result_column *column = method->columns; column && column->key; column++) {
        if (proto_text_is(key, column->key)) return column->type;
    }
    return PROTO_BYTES;
}
