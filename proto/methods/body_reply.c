/* A body as `get` and `list` return it. The loops over its rows are unrolled, so the compiler reads
 * the table and leaves straight code. A type with no case here goes to the general encoder. */
#include "proto/methods/shared.h"
#include "proto/schema/areas/body_keys.h"

#define ARGS carom_body_state
static const proto_field rows[] = {ROWS(STORED_BODY)};
#undef ARGS

enum {
    ROW_COUNT = sizeof rows / sizeof *rows,
    LONGEST_KEY = PROTO_LONG_HEAD + 32,
    LONGEST_VALUE = 3 + 6 * PROTO_LONG_HEAD, /* a box in 3D */
};

_Static_assert(ROW_COUNT <= 32, "the loops unroll no further");

#define UNROLLED _Pragma("GCC unroll 32")
#define INLINED __attribute__((always_inline)) static inline

INLINED void pack_reals(msgpack_packer *packer, const float *reals, int count)
{
    msgpack_pack_array(packer, (size_t)count);
    UNROLLED for (int i = 0; i < count; i++) msgpack_pack_float(packer, reals[i]);
}

/* False if it is not one of the small values. */
INLINED bool pack_small(msgpack_packer *packer, const proto_field *row, const void *value, int dims)
{
    if (row->flags & PROTO_ARRAY) return false;
    switch (row->type) {
    case PROTO_BOOL:
        *(const bool *)value ? msgpack_pack_true(packer) : msgpack_pack_false(packer);
        break;
    case PROTO_ID:
    case PROTO_COUNT:
    case PROTO_BITS: msgpack_pack_uint32(packer, *(const uint32_t *)value); break;
    case PROTO_REAL: msgpack_pack_float(packer, *(const float *)value); break;
    case PROTO_VEC: pack_reals(packer, value, dims); break;
    case PROTO_QUAT: pack_reals(packer, value, 4); break;
    case PROTO_SCALE:
        if (dims == 3) return false;
        pack_reals(packer, value, 2);
        break;
    case PROTO_BOX:
        msgpack_pack_array(packer, 2);
        pack_reals(packer, value, dims);
        pack_reals(packer, (const float *)value + 3, dims);
        break;
    default: return false;
    }
    return true;
}

INLINED void pack_body(call *call, const carom_body_state *state, bool shapes, int dims)
{
    const proto_encoder encoder = {PROTO_PACKER(call->out), dims, .is_result = true,
                                   .only_shape_types = !shapes};
    uint8_t gathered[PROTO_LONG_HEAD + ROW_COUNT * (LONGEST_KEY + LONGEST_VALUE)];
    uint8_t *at = gathered;
    size_t count = 0;
    UNROLLED for (size_t i = 0; i < ROW_COUNT; i++) count +=
        proto_is_returned(&rows[i], state, dims);
    msgpack_pack_map(PROTO_PACKER_AT(at), count);

    UNROLLED for (size_t i = 0; i < ROW_COUNT; i++)
    {
        const proto_field *row = &rows[i];
        if (!proto_is_returned(row, state, dims)) continue;
        msgpack_pack_str_with_body(PROTO_PACKER_AT(at), row->name.data, row->name.size);
        const void *value = proto_member_of(row, state);
        if (pack_small(PROTO_PACKER_AT(at), row, value, dims)) continue;
        proto_pack_checked(call->out, (const char *)gathered, (size_t)(at - gathered));
        at = gathered;
        if (row->type == PROTO_SHAPE) {
            proto_encode_shape(&encoder, value);
        } else {
            proto_encode_value(&encoder, &proto_stored_body.fields.items[i], state);
        }
    }
    proto_pack_checked(call->out, (const char *)gathered, (size_t)(at - gathered));
}

__attribute__((flatten)) void reply_body(call *call, const carom_body_state *state, bool shapes)
{
    if (call->dims == 2) {
        pack_body(call, state, shapes, 2);
    } else {
        pack_body(call, state, shapes, 3);
    }
}
