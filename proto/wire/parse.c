#include "proto/wire/parse.h"

#include <msgpack/unpack.h>
#include <msgpack/unpack_define.h>

/* The parser wants a type for the values that it builds. The tokens are kept outside it, and an
 * empty type costs nothing to hand around. */
__extension__ typedef struct {
} nothing;

typedef struct tape {
    proto_token *next;
    int64_t room;        /* for the children of containers that are still to come */
    const char *deepest; /* the last slot of the parser's stack that a container may take */
} tape;

static inline int add(tape *tape, proto_kind kind, uint32_t count)
{
    proto_token *token = tape->next++;
    token->kind = kind;
    token->count = count;
    return 0;
}

static inline int add_number(tape *tape, double number)
{
    tape->next->number = number;
    (tape->next++)->kind = KIND_NUMBER;
    return 0;
}

static inline int add_text(tape *tape, const char *bytes, uint32_t size)
{
    tape->next->bytes = bytes;
    return add(tape, KIND_BYTES, size);
}

/* Its children are paid for here, so no other callback has to look for room. */
static inline int add_container(tape *tape, proto_kind kind, uint32_t count, const nothing *slot)
{
    tape->room -= kind == KIND_MAP ? 2 * (int64_t)count : count;
    return tape->room < 0 || (const char *)slot > tape->deepest ? -1 : add(tape, kind, count);
}

#define on_root(user)                                                                              \
    __extension__(nothing)                                                                         \
    {                                                                                              \
    }
#define on_nil(user, value) ((void)(user), add(tape, KIND_NIL, 0))
#define on_true(user, value) add(tape, KIND_TRUE, 0)
#define on_false(user, value) add(tape, KIND_FALSE, 0)
#define on_uint8(user, number, value) add(tape, KIND_U32, number)
#define on_uint16 on_uint8
#define on_uint32 on_uint8
#define on_double(user, number, value) add_number(tape, (double)(number))
#define on_float on_double
#define on_uint64 on_double
#define on_int8 on_double
#define on_int16 on_double
#define on_int32 on_double
#define on_int64 on_double
/* For an empty one the parser's pointer is stale, and may be NULL. */
#define on_str(user, base, bytes, size, value) add_text(tape, (size) ? (bytes) : "", size)
#define on_bin on_str
/* The size includes the ext's type, so it is 0 only where 4 GiB wrapped around. */
#define on_ext(user, base, bytes, size, value) ((size) ? add(tape, KIND_EXT, 0) : -1)
#define on_array(user, count, slot) add_container(tape, KIND_ARRAY, count, slot)
#define on_map(user, count, slot) add_container(tape, KIND_MAP, count, slot)
#define on_array_item(user, array, item) 0
#define on_map_item(user, map, key, item) 0

/* The tape is a parameter of its own, and not the parser's `user`. That one lies beside the
 * parser's stack, where no compiler keeps it in registers. */
#define WITH_TAPE(...) (__attribute__((unused)) tape * tape, __VA_ARGS__)

#define msgpack_unpack_struct(name) struct parser##name
#define msgpack_unpack_func(type, name) static inline type parser##name WITH_TAPE
#define msgpack_unpack_callback(name) on##name
#define msgpack_unpack_object nothing
#define msgpack_unpack_user nothing
#include <msgpack/unpack_template.h>

/* Writes at most `max_values` tokens and KIND_END. Returns the value's size, or 0 if it stopped
 * short for any reason. */
static size_t tokenize(proto_token *tokens, const char *bytes, size_t available, size_t max_values,
                       size_t max_nesting)
{
    struct parser_context parser;
    tape tape = {tokens, (int64_t)max_values - 1, (const char *)&parser.stack[max_nesting - 1]};
    parser_init(&tape, &parser);
    size_t size = 0;
    const int status = parser_execute(&tape, &parser, bytes, available, &size);
    tape.next->kind = KIND_END;
    tape.next->bytes = bytes + size;
    return status > 0 ? size : 0;
}

static bool make_room(proto_buffer *tokens, size_t count)
{
    enum { SLACK = 16 * sizeof(proto_token) };
    if (count > SIZE_MAX / (2 * sizeof(proto_token))) return false;
    const size_t size = count * sizeof(proto_token);
    if (size <= tokens->capacity) return true;
    proto_buffer_free(tokens);
    return proto_buffer_resize(tokens, size + size / 8 + SLACK) ||
           proto_buffer_resize(tokens, size);
}

__attribute__((noinline)) static proto_scan_result scan_first(proto_buffer *tokens,
                                                              proto_scan *scan, const void *bytes,
                                                              size_t available,
                                                              const proto_scan_limits *limits)
{
    const proto_scan_result result = proto_scan_feed(scan, bytes, available, limits);
    if (result != PROTO_SCAN_DONE) return result;
    const size_t values = (size_t)scan->values + 1;
    if (!make_room(tokens, values + 1)) return PROTO_SCAN_NO_MEMORY;
    (void)tokenize((void *)tokens->data, bytes, scan->size, values, limits->max_nesting);
    return PROTO_SCAN_DONE;
}

__attribute__((flatten)) proto_scan_result proto_parse(proto_buffer *tokens, proto_scan *scan,
                                                       const void *bytes, size_t available,
                                                       const proto_scan_limits *limits)
{
    if (scan->size == 0 && tokens->capacity) {
        const size_t room = tokens->capacity / sizeof(proto_token) - 1;
        scan->size =
            tokenize((void *)tokens->data, bytes,
                     available < limits->max_bytes ? available : limits->max_bytes,
                     room < limits->max_values ? room : limits->max_values, limits->max_nesting);
        if (scan->size) return PROTO_SCAN_DONE;
    }
    return scan_first(tokens, scan, bytes, available, limits);
}

proto_cursor proto_parse_whole(proto_buffer *tokens, const void *bytes, size_t size)
{
    const proto_scan_limits limits = {size, INT32_MAX, PROTO_SCAN_DEPTH};
    proto_scan scan;
    proto_scan_reset(&scan);
    const proto_scan_result result = proto_parse(tokens, &scan, bytes, size, &limits);
    return result == PROTO_SCAN_DONE ? proto_first_token(tokens) : NULL;
}

void proto_parse_start(proto_token *tokens, const void *bytes, size_t size)
{
    (void)tokenize(tokens, bytes, size, INT32_MAX, PROTO_SCAN_DEPTH);
}
