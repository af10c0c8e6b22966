#include "proto/schema/rows.h"

#define AREA "dumps"

#define HISTORY FLAG("history", history, false, "also save the past ticks and their events")
#define DURABLE_AS_DUMPED \
    KEY("durable", BOOL, durable, "whether to save the world in the server's `--data-dir`. " \
        "Left out, it is as the dumped world was, if the server has one", .mark = GIVEN_DURABLE)

#define ARGS dump_args
METHOD(DUMP, dump, PROTO_ON_WORLD | COPY, "Save a world as bytes",
    TAKES(HISTORY),
    RETURNS(BYTES, "a `bin` with the world's settings, bodies, tick and contacts"));
#undef ARGS

#define ARGS restore_args
METHOD(RESTORE, restore, MAKE, "Make a world from a dump. The name must be free",
    TAKES(
        NEEDED("dump", BYTES, dump, "what `dump` returned", .flags = PROTO_SUBJECT)
        DURABLE_AS_DUMPED),
    RETURNS(BOOL, "`true`"));

METHOD(RESTORE_CHUNK, restore_chunk, MAKE, "Make a world from a dump of any size, a piece at a time",
    TAKES(
        NEEDED("chunk", BYTES, dump, "the next bytes of the dump")
        NEEDED("size", INTEGER, size, "the bytes in the whole dump")
        OPTION("offset", INTEGER, offset, 0, "the bytes sent so far on this connection; 0 starts anew")
        DURABLE_AS_DUMPED),
    RETURNS(BOOL, "`false` while bytes are missing, and `true` once the world exists"));
#undef ARGS

static const proto_record chunk = {"Chunk", "a piece of a dump", HAS(
    FACT("size", INTEGER, "the bytes in the whole dump")
    FACT("chunk", BYTES, "those from `offset` on"))};

#define ARGS dump_args
METHOD(DUMP_CHUNK, dump_chunk, PROTO_ON_WORLD | COPY, "Save a world of any size, a piece at a time",
    TAKES(
        OPTION("offset", INTEGER, offset, 0, "where to go on; 0 takes a new dump, which this connection then holds")
        OPTION("limit", INTEGER, limit, 4 << 20, "the most bytes to return; fewer come if the reply has no room",
            .flags = PROTO_NOT_ZERO)
        HISTORY),
    RETURNS(RECORD, "the length of the whole dump, and up to `limit` of its bytes from `offset`", .record = &chunk));
#undef ARGS
