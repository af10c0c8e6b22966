#include "proto/wire/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <carom/base.h>

#include "proto/wire/text.h"

_Static_assert((int)PROTO_BAD_ARGS == CAROM_BAD_ARGS && (int)PROTO_UNKNOWN_ID == CAROM_UNKNOWN_ID &&
                   (int)PROTO_EXISTS == CAROM_EXISTS && (int)PROTO_EXPIRED == CAROM_EXPIRED &&
                   (int)PROTO_TOO_LARGE == CAROM_TOO_LARGE &&
                   (int)PROTO_OUT_OF_MEMORY == CAROM_OUT_OF_MEMORY,
               "a carom_status converts to a proto_code by a cast");

static const char *const names[PROTO_CODE_COUNT] = {"ok",
#define X(constant, code, meaning) code,
                                                    PROTO_ERRORS(X)
#undef X
};

const char *proto_code_name(proto_code code)
{
    return code < PROTO_CODE_COUNT ? names[code] : "unknown";
}

proto_code proto_code_find(const char *name, size_t size)
{
    for (int code = PROTO_OK + 1; code < PROTO_CODE_COUNT; code++) {
        if (proto_text_is((proto_text){name, size}, names[code])) return (proto_code)code;
    }
    return PROTO_CODE_COUNT;
}

/* A message that was cut short may end in part of a character. */
static void keep_valid(char *message)
{
    message[proto_utf8_prefix((proto_text){message, strlen(message)})] = '\0';
}

proto_code proto_fail(proto_error *error, proto_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    keep_valid(error->message);
    error->code = code;
    return code;
}

proto_code proto_fail_within(proto_error *error, const char *format, ...)
{
    char front[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(front, sizeof front, format, arguments);
    va_end(arguments);
    const proto_error inner = *error;
    return proto_fail(error, inner.code, "%s%s", front, inner.message);
}
