#include "proto/schema/rows.h"

#define AREA "server"

METHOD(PING, ping, 0, "Check that the server answers",
    RETURNS(CHOICE, "`\"pong\"`", .choices = (const char *const[]){"pong", NULL}));

static const proto_record greeting = {"Greeting", "which server this is", .report = true, HAS(
    FACT("server", STRING, "`\"carom\"`")
    FACT("version", STRING, "the release")
    FACT("protocol", COUNT, "the protocol's version, which is 1")
    FACT("node", STRING, "the node's name"))};

#define ARGS hello_args
METHOD(HELLO, hello, PROTO_BEFORE_LOGIN, "Give a token, and learn which server this is",
    TAKES(KEY("token", STRING, token, "the server's token, or its read-only one")),
    RETURNS(RECORD, NULL, .record = &greeting));
#undef ARGS

METHOD(WORLDS, worlds, PROTO_MAY_BLOCK, "List one node's worlds",
    RETURNS(STRING, "their names, in byte order", .flags = PROTO_ARRAY));

static const proto_record info = {"Info", "one node's state", .report = true, HAS(
    FACT("version", STRING, "the release")
    FACT("node", STRING, "the node's name")
    FACT("uptime", DOUBLE, "in seconds")
    FACT("memory", INTEGER, "the bytes in use")
    FACT("simd", STRING, "the kernels in use")
    FACT("connections", INTEGER, "how many are open")
    FACT("worlds", INTEGER, "how many it holds")
    FACT("requests", INTEGER, "how many it has run")
    FACT("threads", COUNT, "the setting `--threads`")
    FACT("max_memory", INTEGER, "the setting `--max-memory`")
    FACT("max_message", INTEGER, "the setting `--max-message`"))};

METHOD(INFO, info, 0, "Report one node's state",
    RETURNS(RECORD, NULL, .record = &info));
