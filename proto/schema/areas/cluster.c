#include "proto/schema/rows.h"

#define AREA "cluster"

static const proto_record node = {"NodeInfo", "a live node", .report = true, HAS(
    FACT("name", STRING, "unique in its cluster")
    FACT("address", STRING, "as `host:port`")
    FACT("worlds", INTEGER, "how many it holds")
    FACT("load", DOUBLE, "how busy it is")
    FACT("draining", BOOL, "it takes no new worlds"))};

METHOD(NODES, nodes, PROTO_MAY_BLOCK, "List the live nodes. A server without `--etcd` lists itself",
    RETURNS(RECORD, NULL, .record = &node, .flags = PROTO_ARRAY));

#define ARGS migrate_args
METHOD(MIGRATE, migrate, MANAGE | COPY | PROTO_WHEN_UNWRITABLE, "Hand a world to another node, with its history",
    TAKES(NEEDED("to", STRING, to, "the name of the node that takes it", .flags = PROTO_SUBJECT)),
    RETURNS(BOOL, "`true` once that node serves the world"));
#undef ARGS

METHOD(DRAIN, drain, PROTO_WRITES | COPY, "Have a node hand its worlds to the others, and take no new ones",
    RETURNS(INTEGER, "how many worlds it handed over"));

#define ARGS adopt_args
METHOD(ADOPT, adopt, MAKE | PROTO_BETWEEN_NODES, "Take over a world, a piece at a time. Only nodes send this, to each other",
    TAKES(
        NEEDED("chunk", BYTES, piece.dump, "the next bytes of the dump")
        NEEDED("size", INTEGER, piece.size, "the bytes in the whole dump")
        NEEDED("owner", STRING, owner, "the id of the node that gives the world up")
        NEEDED("term", INTEGER, term, "the revision in etcd of that node's term")
        NEEDED("claim", INTEGER, claim, "the revision in etcd of the world's key")
        NEEDED("epoch", INTEGER, epoch, "the world's epoch")
        OPTION("offset", INTEGER, piece.offset, 0, "the bytes sent so far on this connection")
        OPTION("idle_ms", INTEGER, idle_ms, 0, "its `idle_ttl` in milliseconds; 0 for none")
        DURABLE(piece.)),
    RETURNS(BOOL, "`false` until the last piece, then `true`"));
#undef ARGS
