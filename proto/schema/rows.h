/* What the tables of areas/ are written with. A table defines AREA as its name, and ARGS as the
 * struct that the keys which follow fill. Keys follow one another with no comma, the required ones
 * first, and what comes after a `help` is designated, as in `.flags = PROTO_NOT_ZERO`.
 *
 * Help is a phrase with no full stop, in which `backticks` mark keys and values. It is shown by the
 * command line, in the clients' doc comments and in the manual. */
#ifndef CAROM_PROTO_ROWS_H
#define CAROM_PROTO_ROWS_H

#include <math.h>

#include "proto/schema/schema.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are designators and lists */

/* Comes before a help's text. WebAssembly shows none, so players need not download it. */
#ifdef __wasm__
#define HELP .help = 1 ? "" :
#else
#define HELP .help =
#endif

/* ---- Keys: (name, type, member of ARGS, [default,] help, ...) ---- */

#define NEEDED(key, type, member, ...) ROW(1, (), key, type, AT(member), .presence = PROTO_REQUIRED, HELP __VA_ARGS__)

/* Left out, its member is zero. */
#define KEY(key, type, member, ...) ROW(0, (), key, type, AT(member), HELP __VA_ARGS__)

/* Left out, its member is `none`, such as CAROM_NONE or INFINITY, which no client is told of. */
#define KEY_OR(key, type, member, none, ...) ROW(0, (.args.member = none,), key, type, AT(member), HELP __VA_ARGS__)

#define OPTION(key, type, member, initial, ...) \
    ROW(0, (.args.member = initial,), key, type, AT(member), .presence = PROTO_DEFAULTED, HELP __VA_ARGS__)

/* For a default of several numbers, which go in parentheses. */
#define OPTION_OF(key, type, member, numbers, ...) \
    ROW(0, (.args.member = {SPREAD numbers},), key, type, AT(member), .presence = PROTO_DEFAULTED, HELP __VA_ARGS__)

#define FLAG(key, member, initial, ...) OPTION(key, BOOL, member, initial, __VA_ARGS__)

/* A key of a result that no struct holds. */
#define FACT(key, type, ...) ROW(0, (), key, type, HELP __VA_ARGS__)

/* A key that a request may not give. The error quotes its help, so every build has that. */
#define RETURNED(key, type, member, text) ROW(0, (), key, type, AT(member), .help = text, .flags = PROTO_ONLY_RETURNED)

/* After a help. With COUNTED the key's own member is a pointer, and `member` counts elements. */
#define COUNTED(member) .count_offset = offsetof(ARGS, member)
#define OF(elements) .element = PROTO_OF_##elements

/* ---- Methods: METHOD(CONSTANT, name, traits, help, [TAKES,] RETURNS[, MODES]) ---- */

#define METHOD(constant, word, traits, ...) \
    const proto_method proto_##word##_method = { \
        .name = PROTO_TEXT(#word), .id = METHOD_##constant, .flags = traits, .area = AREA, HELP __VA_ARGS__}

/* Also in a proto_record or a proto_shape_form. */
#define TAKES(keys) .fields = { \
    ITEMS(keys), .required = ((uint64_t)1 << (0 EACH(NEEDED_A keys))) - 1, .size = sizeof(ARGS), \
    .defaults = &(const struct { char unused; ARGS args; }){.unused = 0, EACH(DEFAULTS_A keys)}.args}

/* In a proto_record of FACTs. */
#define HAS(keys) .fields = {ITEMS(keys)}

#define RETURNS(kind, ...) .result = {.type = PROTO_##kind, HELP __VA_ARGS__}

/* MODES({"mode", "all", RETURNS(...)}, ...) */
#define MODES(...) .modes = (const proto_mode[]){__VA_ARGS__, {0}}

enum {
    READ = PROTO_ON_WORLD | PROTO_IN_BATCH,
    WRITE = READ | PROTO_WRITES,
    MANAGE = PROTO_ON_WORLD | PROTO_WRITES,
    COPY = PROTO_MAY_BLOCK | PROTO_UNLIMITED_WORK,
    MAKE = MANAGE | COPY | PROTO_MAKES_WORLD,
};

/* ---- Keys that areas share. `in` is the path to their members, with its dot. ---- */

#define ONE_BODY NEEDED("id", ID, id, "the body", .flags = PROTO_SUBJECT)
#define MANY_BODIES NEEDED("ids", U32_COLUMN, ids, "the bodies", OF(IDS), .flags = PROTO_SUBJECT)
#define DETAIL(in) FLAG("detail", in detail, false, "also return the columns `parts` and `materials`")
#define SKIP_MISSING(in) \
    FLAG("skip_missing", in skip_missing, false, "pass over unknown ids", .group = "SkipMissing")
#define DURABLE(in) \
    FLAG("durable", in durable, false, "save the world in the server's `--data-dir`, which must be set")

#define TURN(in, whose, ...) \
    KEY("angle", REAL, in angle, whose " rotation in radians, from +x toward +y", \
        .flags = PROTO_ONLY_2D, .mark = GIVEN_TURN, __VA_ARGS__) \
    ROW(0, (.args.in rotation.w = 1,), "rotation", QUAT, AT(in rotation), HELP whose " rotation, as a quaternion", \
        .flags = PROTO_ONLY_3D, .mark = GIVEN_TURN, __VA_ARGS__)

#define MOMENT(in) \
    KEY("at", DOUBLE, in at, "a past tick to ask about, perhaps with a fraction", .mark = GIVEN_AT, .group = "Moment") \
    FLAG("clamp", in clamp, false, "take the nearest tick held if `at` is not", .group = "Moment")

/* Of anything with the members of a carom_filter. */
#define MASK_AND_EXCLUDE(in, shared) \
    OPTION("mask", BITS, in mask, UINT32_MAX, "only bodies whose `layer` has one of these bits count", .group = shared) \
    KEY("exclude", U32_COLUMN, in exclude, "ids to ignore, with their descendants. They need not exist", \
        OF(IDS), COUNTED(in exclude_count), .group = shared)

#define FILTER_NOW(in) \
    MASK_AND_EXCLUDE(in, "Filter") FLAG("sensors", in sensors, false, "sensors count too", .group = "Filter")

/* Of a filter_args named `filter`. */
#define FILTER FILTER_NOW(filter.bodies.) MOMENT(filter.moment.)

/* Of a carom_probe named `probe`, and its `shape`. */
#define PROBE \
    KEY("box", BOX, probe.box, "probe with this box", .mark = GIVEN_BOX, .flags = PROTO_ONE_OF, .group = "Probe") \
    KEY("point", VEC, probe.pos, "probe with this point", .mark = GIVEN_POINT, .flags = PROTO_ONE_OF, .group = "Probe") \
    KEY("shape", SHAPE, shape, "probe with this shape", .mark = GIVEN_SHAPE, .flags = PROTO_ONE_OF, .group = "Probe") \
    KEY("pos", VEC, probe.pos, "the shape's place", .mark = GIVEN_POS, .with = "shape", .group = "Probe") \
    TURN(probe., "the shape's", .with = "shape", .group = "Probe") \
    KEY("id", ID, probe.id, "probe with this body's shape at its present place, even with `at`. " \
        "The body and its descendants are not reported", .mark = GIVEN_ID, .flags = PROTO_ONE_OF, .group = "Probe")

/* In a result that has a place on a body. */
#define PART_AND_MATERIAL(in) \
    KEY_OR("part", ID, in part, CAROM_NONE, "the number of the triangle or cell there", .flags = PROTO_SOMETIMES) \
    KEY_OR("material", ID, in material, CAROM_NONE, "that part's material", .flags = PROTO_SOMETIMES)

/* In the result of a method that takes DETAIL. */
#define PARTS_AND_MATERIALS(where) \
    FACT("parts", U32_COLUMN, "with `detail`, the triangle or cell " where ", or none", .flags = PROTO_SOMETIMES) \
    FACT("materials", U32_COLUMN, "with `detail`, the material of each of those, or none", .flags = PROTO_SOMETIMES)

/* ---- How it works ----
 *
 * One key yields both a proto_field and a line of the struct of defaults, so that the decoder
 * applies them all with one copy. For that, a key expands to (is required, (default), field...) and
 * a list of keys to a run of such groups. `NAME_A` takes the first group and leaves `NAME_B` to take
 * the next, which leaves `NAME_A`, and so on; EACH turns the last of them into nothing. */

#define ROW(needed, initial, key, kind, ...) (needed, initial, .name = PROTO_TEXT(key), .type = PROTO_##kind, __VA_ARGS__)
#define AT(member) .offset = offsetof(ARGS, member)
#define SPREAD(...) __VA_ARGS__
#define EACH(...) EACH_EXPANDED(__VA_ARGS__)
#define EACH_EXPANDED(...) __VA_ARGS__##_END
#define ROWS(keys) EACH(ITEMS_A keys)
#define ITEMS(keys) .items = (const proto_field[]){ROWS(keys)}, .count = 0 EACH(COUNT_A keys)

#define ITEMS_A(needed, initial, ...) {__VA_ARGS__}, ITEMS_B
#define ITEMS_B(needed, initial, ...) {__VA_ARGS__}, ITEMS_A
#define COUNT_A(...) + 1 COUNT_B
#define COUNT_B(...) + 1 COUNT_A
#define NEEDED_A(needed, ...) + needed NEEDED_B
#define NEEDED_B(needed, ...) + needed NEEDED_A
#define DEFAULTS_A(needed, initial, ...) SPREAD initial DEFAULTS_B
#define DEFAULTS_B(needed, initial, ...) SPREAD initial DEFAULTS_A
#define ITEMS_A_END
#define ITEMS_B_END
#define COUNT_A_END
#define COUNT_B_END
#define NEEDED_A_END
#define NEEDED_B_END
#define DEFAULTS_A_END
#define DEFAULTS_B_END

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
