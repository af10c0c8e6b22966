/* The cells of a tiles body. */
#include "proto/methods/shared.h"

static proto_code check_form(call *call, const carom_tile_edit *edit, uint32_t given)
{
    const bool has_value = given & GIVEN_VALUE;
    const uint32_t block = GIVEN_MIN | GIVEN_SIZE;
    const char *fault = NULL;
    if (edit->parts && given & (block | GIVEN_VALUE)) {
        fault = "parts goes with values, not with min, size or value";
    } else if (!edit->parts && (given & block) != block) {
        fault = "either parts, or min and size, is required";
    } else if (has_value == (edit->values != NULL)) {
        fault =
            edit->parts ? "values is required with parts" : "a block takes either values or value";
    }
    return fault ? proto_fail(&call->error, PROTO_BAD_ARGS, "%s", fault) : PROTO_OK;
}

proto_code handle_set_tiles(call *call)
{
    set_tiles_args args;
    uint32_t given;
    size_t count;
    PROTO_TRY(call_decode(call, &args, &given));
    PROTO_TRY(check_form(call, &args.edit, given));
    PROTO_TRY(call_status(
        call, carom_world_set_tiles(call->context, call->world, args.id, &args.edit, &count)));
    proto_put_uint(call->out, count);
    return PROTO_OK;
}

proto_code handle_get_tiles(call *call)
{
    get_tiles_args args;
    uint32_t given;
    const carom_view *view = NULL;
    carom_tile_values cells;
    PROTO_TRY(call_decode(call, &args, &given));
    PROTO_TRY(call_view(call, args.moment, given, 0, &view));
    const uint32_t *min = given & GIVEN_MIN ? args.min : NULL;
    const uint32_t *size = given & GIVEN_SIZE ? args.size : NULL;
    PROTO_TRY(
        call_status(call, carom_view_get_tiles(call->context, view, args.id, min, size, &cells)));
    proto_put_column(call->out, cells.values, cells.count);
    return PROTO_OK;
}
