#include "proto/methods/shared.h"

proto_code handle_visible(call *call)
{
    visible_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const carom_sight *sight = &args.sight;
    if (!sight->dirs != !(given & GIVEN_FOV)) return call_refuse(call, "dirs and fov go together");
    if (sight->dirs) {
        const size_t dims = (size_t)call->dims;
        PROTO_TRY(
            call_check_column(call, "dirs", args.dir_count * dims, dims, sight->eye_count, "eyes"));
    }
    const carom_view *view = NULL;
    PROTO_TRY(
        call_view(call, args.filter.moment, given, args.filter.bodies.mask | sight->sight, &view));
    carom_sightings found;
    PROTO_TRY(call_status(
        call, carom_view_visible(call->context, view, sight, &args.filter.bodies, &found)));
    proto_put_map(call->out, sight->exposure ? 3 : 2);
    reply_column(call, "counts", found.seen.counts, sight->eye_count);
    reply_column(call, "ids", found.seen.ids, found.seen.id_count);
    if (sight->exposure) reply_column(call, "exposure", found.exposure, found.seen.id_count);
    return PROTO_OK;
}
