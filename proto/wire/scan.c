#include "proto/wire/scan.h"

#include "proto/wire/head.h"

/* The position is kept in locals and stored once: this loop runs for every value of every request.
 */
proto_scan_result proto_scan_feed(proto_scan *scan, const void *bytes, size_t available,
                                  const proto_scan_limits *limits)
{
    const uint8_t *start = bytes;
    const size_t end = available < limits->max_bytes ? available : limits->max_bytes;
    size_t at = scan->size;
    uint32_t depth = at ? scan->depth : 0;
    uint32_t left = at ? scan->left[depth] : 1;
    size_t values = at ? scan->values : 0;
    size_t unread_head = 1;

    for (;;) {
        while (left == 0 && depth > 0) left = scan->left[--depth];
        if (left == 0 || at >= end) break;

        /* The commonest tags are told apart by branches, which the processor predicts, so that
         * the next position does not wait for a load from the table. */
        const uint8_t tag = start[at];
        if (tag < TAG_FIXMAP) {
            at += 1;
            left--;
            continue;
        }
        if (tag == TAG_FLOAT32 || tag == TAG_UINT32) {
            at += 5;
            left--;
            continue;
        }
        if (tag >= TAG_FIXSTR && tag < TAG_NIL) {
            at += 1U + tag - TAG_FIXSTR;
            left--;
            continue;
        }

        const proto_head head = proto_heads[tag];
        if (head.kind == KIND_INVALID) return PROTO_SCAN_MALFORMED;
        if (head.width >= end - at) {
            unread_head = head.size;
            break;
        }
        const size_t count = proto_head_count(head, start + at);
        at += head.size;
        left--;
        if (head.kind < KIND_ARRAY) {
            at += count;
            continue;
        }

        const size_t children = head.kind == KIND_MAP ? 2 * count : count;
        values += children;
        if (values >= limits->max_values) return PROTO_SCAN_TOO_MANY;
        if (depth >= limits->max_nesting) return PROTO_SCAN_TOO_DEEP;
        if (at + children > limits->max_bytes) return PROTO_SCAN_TOO_LONG;
        scan->left[depth++] = left;
        left = (uint32_t)children;
    }

    scan->size = at;
    if (left == 0 && at <= end) return PROTO_SCAN_DONE;
    if (at + (left ? unread_head : 0) > limits->max_bytes) return PROTO_SCAN_TOO_LONG;
    scan->values = (uint32_t)values;
    scan->depth = depth;
    scan->left[depth] = left;
    return PROTO_SCAN_MORE;
}
