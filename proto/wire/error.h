/* The error codes of the wire. */
#ifndef CAROM_PROTO_ERROR_H
#define CAROM_PROTO_ERROR_H

#include <stddef.h>

/* X(constant, code, meaning). The first six are those of carom_status, with the same numbers. */
#define PROTO_ERRORS(X)                                                                            \
    X(BAD_ARGS, "bad_args", "a key is missing, unknown, mistyped or out of range")                 \
    X(UNKNOWN_ID, "unknown_id", "no body has that id")                                             \
    X(EXISTS, "exists", "that world or id is already there")                                       \
    X(EXPIRED, "expired", "the history no longer holds that tick")                                 \
    X(TOO_LARGE, "too_large", "past one of the server's limits")                                   \
    X(OUT_OF_MEMORY, "out_of_memory", "the server has no memory left for it")                      \
    X(BAD_REQUEST, "bad_request", "neither a request nor a notification")                          \
    X(UNKNOWN_METHOD, "unknown_method", "no method has that name")                                 \
    X(UNKNOWN_WORLD, "unknown_world", "no world has that name")                                    \
    X(CONFLICT, "conflict", "the world is not at the batch's if_tick")                             \
    X(UNAUTHORIZED, "unauthorized", "no valid token yet, or a write with the read-only token")     \
    X(STORAGE, "storage", "a durable world could not be written")                                  \
    X(MOVED, "moved", "the node at `address` owns the world")                                      \
    X(UNAVAILABLE, "unavailable", "the world's owner is not known just now; try again")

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
