#include "proto/schema/rows.h"

#define AREA "batches"

#define ARGS batch_args
METHOD(BATCH, batch, PROTO_ON_WORLD | PROTO_URGENT, "Run many methods on one world, with nothing in between",
    TAKES(
        NEEDED("ops", OPS, ops, "an array of `[method, args]`, run in order", .flags = PROTO_SUBJECT)
        FLAG("stop_on_error", stop_on_error, false, "end at the first op that fails, which is then the last in the result")
        KEY("if_tick", INTEGER, if_tick, "fail with `conflict`, and run nothing, unless this is the world's tick",
            .mark = GIVEN_IF_TICK)
        FLAG("compact", compact, false, "give slides, ray hits and ticks in their compact forms")),
    RETURNS(OUTCOMES, "an `[error, result]` for each op that ran"));
#undef ARGS
