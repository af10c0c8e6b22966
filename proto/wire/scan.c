#include "proto/wire/scan.h"

#include <msgpack/unpack.h>
#include <msgpack/unpack_define.h>

_Static_assert(MSGPACK_EMBED_STACK_SIZE == PROTO_SCAN_DEPTH, "the parser's stack is that deep");

/* The parser wants a type for the values that it builds. None are built. */
typedef char nothing;

typedef struct tally {
    uint64_t values;
    uint32_t max_values;
    proto_scan_result refusal;
    const nothing *deepest; /* the last slot of the parser's stack that a container may take */
} tally;

static int refuse(tally *tally, proto_scan_result refusal)
{
    tally->refusal = refusal;
    return -1;
}

static int count_children(tally *tally, uint64_t children, const nothing *slot)
{
    tally->values += children;
    if (tally->values >= tally->max_values) return refuse(tally, PROTO_SCAN_TOO_MANY);
    return slot > tally->deepest ? refuse(tally, PROTO_SCAN_TOO_DEEP) : 0;
}

#define on_root(tally) 0
#define on_nil(tally, value) (*(value) = 0)
#define on_true on_nil
#define on_false on_nil
#define on_uint8(tally, number, value) ((void)(number), *(value) = 0)
#define on_uint16 on_uint8
#define on_uint32 on_uint8
#define on_uint64 on_uint8
#define on_int8 on_uint8
#define on_int16 on_uint8
#define on_int32 on_uint8
#define on_int64 on_uint8
#define on_float on_uint8
#define on_double on_uint8
#define on_str(tally, base, bytes, size, value) (*(value) = 0)
#define on_bin on_str
/* The size includes the ext's type, so it is 0 only where 4 GiB wrapped around. */
#define on_ext(tally, base, bytes, size, value)                                                    \
    (*(value) = 0, (size) ? 0 : refuse(tally, PROTO_SCAN_TOO_LONG))
#define on_array(tally, count, slot) (*(slot) = 0, count_children(tally, count, slot))
#define on_map(tally, count, slot) (*(slot) = 0, count_children(tally, 2 * (uint64_t)(count), slot))
#define on_array_item(tally, array, item) 0
#define on_map_item(tally, map, key, item) 0

#define msgpack_unpack_struct(name) struct parser##name
#define msgpack_unpack_func(type, name) static inline type parser##name
#define msgpack_unpack_callback(name) on##name
#define msgpack_unpack_object nothing
#define msgpack_unpack_user tally
#include <msgpack/unpack_template.h>

typedef struct parser_context parser;

_Static_assert(sizeof(parser) <= sizeof((proto_scan){0}.suspended), "a scan holds the parser");

static bool is_in_payload(const parser *parser)
{
    return parser->cs == MSGPACK_ACS_STR_VALUE || parser->cs == MSGPACK_ACS_BIN_VALUE ||
           parser->cs == MSGPACK_ACS_EXT_VALUE;
}

/* Values that were announced and come after the one being read. Each takes a byte or more. */
static uint64_t values_ahead(const parser *parser)
{
    uint64_t ahead = 0;
    for (unsigned level = 0; level < parser->top; level++) {
        const struct parser_stack *open = &parser->stack[level];
        const uint64_t later = open->count - 1;
        ahead += open->ct == MSGPACK_CT_ARRAY_ITEM ? later
                                                   : 2 * later + (open->ct == MSGPACK_CT_MAP_KEY);
    }
    return ahead;
}

/* The parser waits for all of a str, bin or ext. Nothing reads one here, so it is told to wait for
 * the last byte alone, and the others need not be kept. */
static void suspend(proto_scan *scan, parser *parser, size_t at)
{
    scan->size = at;
    if (is_in_payload(parser)) {
        scan->size += parser->trail;
        parser->trail = 1;
    }
    memcpy(scan->suspended, parser, sizeof *parser);
}

/* Returns where to go on. */
static size_t resume(const proto_scan *scan, parser *parser)
{
    if (scan->size == 0) {
        parser_init(parser);
        parser->user.values = 0;
        return 0;
    }
    memcpy(parser, scan->suspended, sizeof *parser);
    return scan->size - is_in_payload(parser);
}

proto_scan_result proto_scan_feed(proto_scan *scan, const void *bytes, size_t available,
                                  const proto_scan_limits *limits)
{
    const size_t end = available < limits->max_bytes ? available : limits->max_bytes;
    if (scan->size > limits->max_bytes) return PROTO_SCAN_TOO_LONG;
    if (scan->size > end || available == 0) return PROTO_SCAN_MORE;

    parser parser;
    size_t at = resume(scan, &parser);
    parser.user.max_values = limits->max_values;
    parser.user.deepest = &parser.stack[limits->max_nesting - 1].obj;
    parser.user.refusal = PROTO_SCAN_MALFORMED;
    const int status = parser_execute(&parser, bytes, end, &at);
    scan->values = (uint32_t)parser.user.values;
    if (status > 0) {
        scan->size = at;
        return PROTO_SCAN_DONE;
    }

    /* This comes before any other fault, so that the answer is the same however the bytes come. */
    const unsigned awaited = status == 0 && parser.cs != MSGPACK_CS_HEADER ? parser.trail : 1;
    if (values_ahead(&parser) + awaited > limits->max_bytes - at) return PROTO_SCAN_TOO_LONG;
    if (status == MSGPACK_UNPACK_NOMEM_ERROR) return PROTO_SCAN_TOO_DEEP;
    if (status < 0) return parser.user.refusal;
    suspend(scan, &parser, at);
    return PROTO_SCAN_MORE;
}

size_t proto_measure(const void *bytes, size_t available)
{
    const proto_scan_limits limits = {available, PROTO_MAX_VALUES, PROTO_MAX_NESTING};
    proto_scan scan;
    proto_scan_reset(&scan);
    return proto_scan_feed(&scan, bytes, available, &limits) == PROTO_SCAN_DONE ? scan.size : 0;
}
