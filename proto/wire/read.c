#include "proto/wire/read.h"

void proto_skip(proto_cursor *at)
{
    proto_cursor next = *at;
    for (size_t left = 1; left > 0; left--) {
        const proto_head head = proto_heads[*next];
        const size_t count = proto_head_count(head, next);
        next += head.size;
        if (head.kind < KIND_ARRAY) {
            next += count;
        } else {
            left += head.kind == KIND_MAP ? 2 * count : count;
        }
    }
    *at = next;
}

bool proto_read_rare_number(proto_cursor *at, double *value)
{
    const proto_head head = proto_heads[**at];
    if (head.kind != KIND_UINT && head.kind != KIND_INT && **at != TAG_FLOAT64) return false;

    const size_t width = head.size - 1U;
    const uint64_t bits = width ? proto_load_big_endian(*at + 1, width) : **at;
    if (head.kind == KIND_UINT) {
        *value = (double)bits;
    } else if (head.kind == KIND_INT) {
        const uint64_t sign = (uint64_t)1 << (width ? 8 * width - 1 : 7);
        *value = (double)(int64_t)((bits ^ sign) - sign);
    } else {
        memcpy(value, &bits, sizeof *value);
    }
    *at += head.size;
    return true;
}
