/* The rows of a body's keys. */
#ifndef CAROM_PROTO_AREAS_BODY_KEYS_H
#define CAROM_PROTO_AREAS_BODY_KEYS_H

#include "proto/schema/rows.h"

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
    OPTION("angle", REAL, in angle, 0, "its rotation in radians, from +x toward +y", IS(TURN), .flags = PROTO_ONLY_2D) \
    OPTION_OF("rotation", QUAT, in rotation, (0, 0, 0, 1), "its rotation, which is normalised", \
        IS(TURN), .flags = PROTO_ONLY_3D) \
    FLAG("static", in is_static, false, "marks level geometry. It can still be moved, but does not pair with other " \
        "static bodies", IS(STATIC)) \
    OPTION("layer", BITS, in layer, 1, "bits for what it is. Query masks and other bodies' masks select by them", IS(LAYER)) \
    OPTION("mask", BITS, in mask, UINT32_MAX, "the layers that it pairs with", IS(MASK)) \
    OPTION("group", COUNT, in group, 0, "two bodies that share a group other than 0 do not pair", IS(GROUP)) \
    ROW(0, (.args.in scale = {1, 1, 1}, .args.in axis_scale = {1, 1, 1},), "scale", SCALE, AT(in scale), \
        .presence = PROTO_DEFAULTED, HELP "a real or a vec, where a negative part mirrors and 0 is refused. In 3D " \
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
    FLAG("filled", in filled, true, "`false` makes `hittest` and `select` pass over its interior", IS(FILLED)) \
    KEY("data", ANY, in data, "any value of yours that encodes in at most 1 KiB. It comes back byte for byte", \
        IS(DATA), COUNTED(in data_size), .flags = PROTO_SOMETIMES)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Of a carom_body_state. */
#define STORED_BODY \
    BODY(body., 0, 0, 0) \
    KEY("world_pos", VEC, world_pos, "its place in the world") \
    KEY("box", BOX, box, "the smallest world-space box around its own shape; a plane has none", \
        .flags = PROTO_SOMETIMES, .has_offset = offsetof(ARGS, has_box))

#endif
