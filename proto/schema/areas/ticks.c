#include "proto/schema/rows.h"

#define AREA "ticks"

METHOD(PAIRS, pairs, READ, "Find every two bodies that touch and may pair",
    RETURNS(U32_COLUMN, "a column with two ids to a pair", OF(PAIRS)));

static const proto_record contacts = {"Contacts", "for each pair, how to push the lower id out of the higher", HAS(
    FACT("pairs", U32_COLUMN, "two ids to a pair, the lower first", OF(PAIRS))
    FACT("normals", F32_COLUMN, "which way to push", OF(VECS))
    FACT("depths", F32_COLUMN, "how far"))};

METHOD(CONTACTS, contacts, READ, "Find the pairs without a sensor, and how to part each",
    RETURNS(RECORD, NULL, .record = &contacts));

static const proto_record tick = {"Tick", "what happened in one tick. A pair is two ids, the lower first", HAS(
    FACT("tick", INTEGER, "its number")
    FACT("begin", U32_COLUMN, "the pairs whose contact began", OF(PAIRS))
    FACT("end", U32_COLUMN, "the pairs whose contact ended", OF(PAIRS))
    FACT("crossed", U32_COLUMN, "the pairs of which a fast body flew through the other", OF(PAIRS))
    FACT("crossed_t", F32_COLUMN, "when in the tick each of those did")
    FACT("expired", U32_COLUMN, "the bodies whose `ttl` ran out", OF(IDS))
    FACT("overflow", BOOL, "past a limit of the server's: contacts were left as they were", .flags = PROTO_SOMETIMES))};

METHOD(TICK, tick, WRITE | PROTO_URGENT | PROTO_CLOSES_TICK, "Close a frame, and report the contacts that began and ended",
    RETURNS(RECORD, NULL, .record = &tick));

static const proto_record touching = {"Touching", "the contacts as of a tick", HAS(
    FACT("tick", INTEGER, "the last tick's number")
    FACT("pairs", U32_COLUMN, "two ids to a pair, the lower first", OF(PAIRS)))};

#define ARGS touching_args
METHOD(TOUCHING, touching, READ, "List the contacts that the last tick left: all, or those of one body",
    TAKES(KEY_OR("id", ID, id, CAROM_NONE, "only this body's contacts", .flags = PROTO_OR_NONE | PROTO_SUBJECT)),
    RETURNS(RECORD, NULL, .record = &touching));
#undef ARGS

#define ARGS events_args
METHOD(EVENTS, events, READ, "Read again what recent ticks reported",
    TAKES(NEEDED("since", INTEGER, since, "the last tick that you have", .flags = PROTO_SUBJECT)),
    RETURNS(RECORD, "the result of each tick after `since`", .record = &tick, .flags = PROTO_ARRAY));
#undef ARGS
