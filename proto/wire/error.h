/* The error codes of the wire. */
#ifndef CAROM_PROTO_ERROR_H
#define CAROM_PROTO_ERROR_H

#include <stddef.h>

/* X(constant, code, meaning). The first six are those of carom_status, with the same numbers. */
#define PROTO_ERRORS(X)                                                                            \
    X(BAD_ARGS, "bad_args",                                                                        \
      "a key is missing, unknown, of the wrong type or out of range; two keys conflict; or the "   \
      "body does not suit the method")                                                             \
    X(UNKNOWN_ID, "unknown_id", "no body has that id")                                             \
    X(EXISTS, "exists", "the world's name or the body's id is taken")                              \
    X(EXPIRED, "expired", "the tick is older than the world's `history`")                          \
    X(TOO_LARGE, "too_large", "the request passed one of the server's limits")                     \
    X(OUT_OF_MEMORY, "out_of_memory",                                                              \
      "the server is at `--max-memory`, or the system has none left")                              \
    X(BAD_REQUEST, "bad_request", "the message is neither a request nor a notification")           \
    X(UNKNOWN_METHOD, "unknown_method",                                                            \
      "no method has that name. A notification with one is dropped silently")                      \
    X(UNKNOWN_WORLD, "unknown_world", "no world has that name")                                    \
    X(CONFLICT, "conflict", "the world is not at the batch's `if_tick`")                           \
    X(UNAUTHORIZED, "unauthorized",                                                                \
      "the server wants a token, or the token given allows only reading")                          \
    X(STORAGE, "storage",                                                                          \
      "a durable world could not be saved. The write may or may not last, and the world refuses "  \
      "writes until saving works again")                                                           \
    X(MOVED, "moved",                                                                              \
      "another node has the world. Ask again at the error's `address`, a `host:port`")             \
    X(UNAVAILABLE, "unavailable",                                                                  \
      "the world's node cannot be determined at present. Try again shortly")

typedef enum proto_code {
    PROTO_OK,
#define X(constant, code, meaning) PROTO_##constant,
    PROTO_ERRORS(X)
#undef X
        PROTO_CODE_COUNT
} proto_code;

/* As the wire spells it, such as "bad_args". */
const char *proto_code_name(proto_code code);

/* PROTO_CODE_COUNT for a name that this version does not know. */
proto_code proto_code_find(const char *name, size_t size);

/* Room for the HOST:PORT that goes with PROTO_MOVED, as a C string. */
enum { PROTO_MAX_ADDRESS = 300 };

/* Why something failed. The message is always valid UTF-8. */
typedef struct proto_error {
    proto_code code;
    char message[320];
} proto_error;

/* Fills in `error`, and returns `code`. Bytes from a client go through proto_quote first. */
__attribute__((format(printf, 3, 4), cold)) proto_code
proto_fail(proto_error *error, proto_code code, const char *format, ...);

/* Puts more text in front of the message, and returns the error's code. */
__attribute__((format(printf, 2, 3), cold)) proto_code proto_fail_within(proto_error *error,
                                                                         const char *format, ...);

/* Returns from the calling function unless `call` gives PROTO_OK. */
#define PROTO_TRY(call)                                                                            \
    do {                                                                                           \
        proto_code tried = (call);                                                                 \
        if (__builtin_expect(tried != PROTO_OK, 0)) return tried;                                  \
    } while (0)

#endif
