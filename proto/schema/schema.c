#include "proto/schema/schema.h"

const proto_method *const proto_methods[METHOD_COUNT] = {
#define X(constant, name) &proto_##name##_method,
    PROTO_METHODS(X)
#undef X
};

/* Each name is a constant here, so the compiler turns the chain into a few compares of words. */
const proto_method *proto_method_find(proto_text name)
{
#define X(constant, word)                                                                          \
    if (proto_text_equal((proto_text)PROTO_TEXT(#word), name)) return &proto_##word##_method;
    PROTO_METHODS(X)
#undef X
    return NULL;
}
