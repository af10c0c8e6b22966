#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "proto/wire/error.h"
#include "value.h"

static const char *const names[] = {
    [CAROM_CODE_OK] = "ok",
#define X(constant, code, meaning) [CAROM_CODE_##constant] = (code),
    PROTO_ERRORS(X)
#undef X
        [CAROM_CODE_OTHER] = "other",
    [CAROM_CODE_UNREACHABLE] = "unreachable",
    [CAROM_CODE_DISCONNECTED] = "disconnected",
    [CAROM_CODE_TIMEOUT] = "timeout",
    [CAROM_CODE_BAD_REPLY] = "bad_reply",
    [CAROM_CODE_MISUSE] = "misuse",
    [CAROM_CODE_NOT_READY] = "not_ready",
};

carom_code error_set(carom_error *error, carom_code code, const char *format, ...)
{
    error->code = code;
    error->outcome_unknown = false;
    (void)snprintf(error->name, sizeof error->name, "%s", names[code]);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return code;
}

carom_code error_out_of_memory(carom_error *error)
{
    return error_set(error, CAROM_CODE_OUT_OF_MEMORY, "the client ran out of memory");
}

void error_cast_doubt(carom_error *error)
{
    size_t length = strlen(error->message);
    (void)snprintf(error->message + length, sizeof error->message - length,
                   "; the write may or may not have happened");
    error->outcome_unknown = true;
}

carom_code error_code_of(const carom_value *wire)
{
    if (carom_value_type_of(wire) == CAROM_VALUE_NIL) return CAROM_CODE_OK;
    const carom_value *name = carom_value_get(wire, "code");
    for (int code = CAROM_CODE_BAD_REQUEST; code <= CAROM_CODE_UNAVAILABLE; code++) {
        if (carom_value_is(name, names[code])) return (carom_code)code;
    }
    return CAROM_CODE_OTHER;
}

carom_code error_from_wire(carom_error *error, const carom_value *wire)
{
    const carom_value *name = carom_value_get(wire, "code");
    if (!name) return error_set(error, CAROM_CODE_BAD_REPLY, "the server's error has no code");
    error->code = error_code_of(wire);
    error->outcome_unknown = error->code == CAROM_CODE_STORAGE;
    value_copy_text(name, error->name, sizeof error->name);
    value_copy_text(carom_value_get(wire, "message"), error->message, sizeof error->message);
    return error->code;
}
