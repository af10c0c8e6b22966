#include "proto/schema/rows.h"

#define AREA "worlds"

const char *const proto_index_names[] = {"auto", "grid", "quadtree", NULL};

/* The defaults of the index's settings are the core's, or those of the world that is copied. */
#define ARGS create_args
METHOD(CREATE, create, MAKE, "Make a world",
    TAKES(
        OPTION("dims", COUNT, dims, 2, "2, or 3 for a 3D world", .mark = GIVEN_DIMS, .alias = "Dims")
        OPTION("history", COUNT, settings.history, 0, "how many ticks to keep for `at` and `events`, up to 1024",
            .mark = GIVEN_HISTORY)
        KEY("from", STRING, from, "another world, whose bodies and settings are copied. The copy is at tick 0, "
            "other keys given here override the settings, and `durable` and `idle_ttl` are not copied")
        DURABLE()
        KEY("idle_ttl", REAL, idle_ttl, "drop the world once it has had no request for this many seconds. "
            "Not with `durable`", .flags = PROTO_NOT_ZERO)
        FLAG("if_missing", if_missing, false, "if the name is taken, do nothing and answer `false`")
        OPTION("index", CHOICE, settings.index, CAROM_INDEX_AUTO, "which index holds the bodies. `\"auto\"` gives "
            "static ones to the quadtree and the others to the grid",
            .mark = GIVEN_INDEX, .choices = proto_index_names, .alias = "IndexKind")
        KEY("cell", REAL, settings.cell, "the size of the grid's cells. It follows the bodies unless given",
            .mark = GIVEN_CELL, .flags = PROTO_NOT_ZERO)
        KEY("bounds", BOX, settings.bounds, "the box that the quadtree covers, though bodies beyond it are still "
            "found. It follows the bodies unless given", .mark = GIVEN_BOUNDS)
        OPTION("max_depth", COUNT, settings.max_depth, CAROM_MAX_QUADTREE_DEPTH,
            "the deepest that the quadtree goes, up to 20", .mark = GIVEN_MAX_DEPTH)
        KEY("capacity", COUNT, settings.capacity, "how many bodies make a quadtree node split. "
            "A tuned number unless given", .mark = GIVEN_CAPACITY)),
    RETURNS(BOOL, "`true`, or `false` if `if_missing` found the world already there"));
#undef ARGS

METHOD(DROP, drop, MANAGE | PROTO_MAY_BLOCK | PROTO_FREES_MEMORY | PROTO_WHEN_UNWRITABLE,
    "Delete a world, from the disk too",
    RETURNS(BOOL, "`true`"));

METHOD(CLEAR, clear, MANAGE | PROTO_FREES_MEMORY, "Remove every body, contact and past tick, and go back to tick 0",
    RETURNS(INTEGER, "how many bodies it removed"));

static const proto_record stats = {"Stats", "a world's size and settings", .report = true, HAS(
    FACT("bodies", INTEGER, "how many it has")
    FACT("contacts", INTEGER, "how many the last tick left")
    FACT("tick", INTEGER, "the number of the last tick")
    FACT("oldest_tick", INTEGER, "the earliest that `at` can reach, or 0 if none is held")
    FACT("epoch", INTEGER, "changes with each `create`, `clear` and `restore`")
    FACT("memory", INTEGER, "the bytes that it takes")
    FACT("history_memory", INTEGER, "the part of `memory` that holds past ticks")
    FACT("rewind_memory", INTEGER, "the part of `memory` that holds views of them")
    FACT("dims", COUNT, "as created", .alias = "Dims")
    FACT("index", CHOICE, "as created", .choices = proto_index_names, .alias = "IndexKind")
    FACT("history", COUNT, "as created")
    FACT("durable", BOOL, "as created")
    FACT("idle_ttl", REAL, "as created", .flags = PROTO_SOMETIMES))};

METHOD(STATS, stats, READ, "Report a world's size and settings",
    RETURNS(RECORD, NULL, .record = &stats));
