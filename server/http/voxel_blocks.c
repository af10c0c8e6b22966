/* The cells of a 3D tile map, in blocks, of which a page is sent only those that it has not got. */
#include <carom/tiles.h>
#include <xxhash.h>

#include "server/http/routes.h"
#include "server/http/viewer_request.h"

/* viewer/voxel_cells.js has these too. */
enum { BLOCK_SIDE = 16, MOST_BLOCKS = 256 };

typedef struct cell_block {
    uint32_t min[3], size[3];
} cell_block;

/* Blocks are numbered as cells are, x fastest. False past the last. */
static bool find_block(const uint32_t map_size[3], uint64_t number, cell_block *block)
{
    for (size_t axis = 0; axis < 3; axis++) {
        const uint32_t blocks = (map_size[axis] + BLOCK_SIDE - 1) / BLOCK_SIDE;
        block->min[axis] = (uint32_t)(number % blocks) * BLOCK_SIDE;
        const uint32_t rest = map_size[axis] - block->min[axis];
        block->size[axis] = rest < BLOCK_SIDE ? rest : BLOCK_SIDE;
        number /= blocks;
    }
    return number == 0;
}

/* 48 bits, and 0 for an empty block, which every page has to begin with. */
static uint64_t hash_of(carom_tile_values cells)
{
    uint32_t any = 0;
    for (size_t i = 0; i < cells.count; i++) any |= cells.values[i];
    return any ? XXH3_64bits(cells.values, cells.count * sizeof *cells.values) >> 16 | 1 : 0;
}

/* Nil if the page has it. */
static proto_code put_block(viewer_request *request, carom_id id, const cell_block *block,
                            double known)
{
    call *call = &request->call;
    carom_tile_values cells;
    PROTO_TRY(call_status(call, carom_view_get_tiles(call->context, request->view, id, block->min,
                                                     block->size, &cells)));
    const uint64_t hash = hash_of(cells);
    if ((double)hash == known) {
        proto_put_nil(call->out);
        return PROTO_OK;
    }
    proto_put_map(call->out, 4);
    proto_put_uint_key(call->out, "hash", hash);
    proto_put_string(call->out, "min");
    proto_put_u32s(call->out, block->min, 3);
    proto_put_string(call->out, "size");
    proto_put_u32s(call->out, block->size, 3);
    proto_put_string(call->out, "values");
    proto_put_column(call->out, cells.values, cells.count);
    return PROTO_OK;
}

/* Nil if the body is gone, or is no longer a map with such blocks. */
static proto_code put_blocks(viewer_request *request, carom_id id, uint64_t first,
                             const json_t *known)
{
    call *call = &request->call;
    const size_t count = json_array_size(known);
    carom_body_state state;
    cell_block block;
    if (call->dims != 3 || viewer_get(request, id, &state) != PROTO_OK ||
        state.body.shape.type != CAROM_SHAPE_TILES ||
        !find_block(state.body.shape.size, first + count - 1, &block)) {
        proto_put_nil(call->out);
        return PROTO_OK;
    }
    uint64_t stamp;
    PROTO_TRY(call_status(call, carom_view_shape_stamp(call->context, request->view, id, &stamp)));
    proto_put_map(call->out, 3);
    proto_put_uint_key(call->out, "stamp", stamp);
    proto_put_string(call->out, "size");
    proto_put_u32s(call->out, state.body.shape.size, 3);
    proto_put_string(call->out, "blocks");
    proto_put_array(call->out, count);
    for (size_t i = 0; i < count; i++) {
        (void)find_block(state.body.shape.size, first + i, &block);
        PROTO_TRY(put_block(request, id, &block, json_number_value(json_array_get(known, i))));
    }
    return PROTO_OK;
}

/* `known` has the page's hash of each block, from the one numbered `first` on. */
static proto_code answer_blocks(viewer_request *request)
{
    double id = CAROM_NONE, first = 0;
    PROTO_TRY(viewer_number(request, "id", 0, CAROM_NONE, &id));
    PROTO_TRY(viewer_number(request, "first", 0, UINT32_MAX, &first));
    json_t *known;
    PROTO_TRY(viewer_list(request, "known", MOST_BLOCKS, &known));
    const proto_code code = put_blocks(request, (carom_id)id, (uint64_t)first, known);
    json_decref(known);
    return code;
}

void route_blocks(exchange *exchange)
{
    viewer_run(exchange, answer_blocks);
}
