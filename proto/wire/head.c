#include "proto/wire/head.h"

/* clang-format off */
#define FOUR(head, n) head(n), head((n) + 1), head((n) + 2), head((n) + 3)
#define SIXTEEN(head, n) FOUR(head, n), FOUR(head, (n) + 4), FOUR(head, (n) + 8), FOUR(head, (n) + 12)
#define THIRTY_TWO(head) SIXTEEN(head, 0), SIXTEEN(head, 16)

#define FIXED(kind, size) {kind, size, 0, 0}
#define COUNTED(kind, width) {kind, 1 + (width) + ((kind) == KIND_EXT), width, 0}
#define FIXINT(n) FIXED(KIND_UINT, 1)
#define NEGATIVE(n) FIXED(KIND_INT, 1)
#define FIXMAP(n) {KIND_MAP, 1, 0, n}
#define FIXARRAY(n) {KIND_ARRAY, 1, 0, n}
#define FIXSTR(n) {KIND_BYTES, 1, 0, n}

const proto_head proto_heads[256] = {
    THIRTY_TWO(FIXINT), THIRTY_TWO(FIXINT), THIRTY_TWO(FIXINT), THIRTY_TWO(FIXINT),
    [TAG_FIXMAP] = SIXTEEN(FIXMAP, 0),
    [TAG_FIXARRAY] = SIXTEEN(FIXARRAY, 0),
    [TAG_FIXSTR] = THIRTY_TWO(FIXSTR),
    [TAG_NIL] = FIXED(KIND_NIL, 1), FIXED(KIND_INVALID, 1), FIXED(KIND_BOOL, 1), FIXED(KIND_BOOL, 1),
    [TAG_BIN8] = COUNTED(KIND_BYTES, 1), COUNTED(KIND_BYTES, 2), COUNTED(KIND_BYTES, 4),
    COUNTED(KIND_EXT, 1), COUNTED(KIND_EXT, 2), COUNTED(KIND_EXT, 4),
    [TAG_FLOAT32] = FIXED(KIND_FLOAT, 5), FIXED(KIND_FLOAT, 9),
    [TAG_UINT8] = FIXED(KIND_UINT, 2), FIXED(KIND_UINT, 3), FIXED(KIND_UINT, 5), FIXED(KIND_UINT, 9),
    FIXED(KIND_INT, 2), FIXED(KIND_INT, 3), FIXED(KIND_INT, 5), FIXED(KIND_INT, 9),
    FIXED(KIND_EXT, 3), FIXED(KIND_EXT, 4), FIXED(KIND_EXT, 6), FIXED(KIND_EXT, 10), FIXED(KIND_EXT, 18),
    [TAG_STR8] = COUNTED(KIND_BYTES, 1), COUNTED(KIND_BYTES, 2), COUNTED(KIND_BYTES, 4),
    [TAG_ARRAY16] = COUNTED(KIND_ARRAY, 2), COUNTED(KIND_ARRAY, 4),
    [TAG_MAP16] = COUNTED(KIND_MAP, 2), COUNTED(KIND_MAP, 4),
    [TAG_NEGATIVE] = THIRTY_TWO(NEGATIVE),
};
/* clang-format on */
