/* Pairs, ticks and their events. */
#include <carom/tick.h>

#include "proto/methods/shared.h"

/* The keys of a tick's result, its number and the heads of its columns. */
enum { TICK_OVERHEAD = 96 };

static void reply_pairs(call *call, const char *key, carom_pairs pairs)
{
    reply_column(call, key, pairs.ids, 2 * pairs.count);
}

proto_code handle_pairs(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    carom_pairs pairs;
    PROTO_TRY(call_status(call, carom_world_pairs(call->context, call->world, &pairs)));
    proto_put_column(call->out, pairs.ids, 2 * pairs.count);
    return PROTO_OK;
}

proto_code handle_contacts(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    carom_contacts found;
    PROTO_TRY(call_status(call, carom_world_contacts(call->context, call->world, &found)));
    proto_put_map(call->out, 3);
    reply_pairs(call, "pairs", found.pairs);
    reply_column(call, "normals", found.normals, found.pairs.count * (size_t)call->dims);
    reply_column(call, "depths", found.depths, found.pairs.count);
    return PROTO_OK;
}

static void reply_tick(call *call, const carom_tick *tick)
{
    proto_put_map(call->out, tick->overflow ? 7 : 6);
    reply_uint(call, "tick", tick->tick);
    reply_pairs(call, "begin", tick->begin);
    reply_pairs(call, "end", tick->end);
    reply_pairs(call, "crossed", tick->crossed);
    reply_column(call, "crossed_t", tick->crossed_t, tick->crossed.count);
    reply_column(call, "expired", tick->expired.ids, tick->expired.count);
    if (tick->overflow) reply_bool(call, "overflow", true);
}

static bool is_uneventful(const carom_tick *tick)
{
    return !tick->overflow &&
           tick->begin.count + tick->end.count + tick->crossed.count + tick->expired.count == 0;
}

proto_code handle_tick(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    carom_tick tick;
    reply_guard guard = {call, 1, TICK_OVERHEAD};
    reply_guard_begin(&guard);
    PROTO_TRY(reply_guard_end(&guard, carom_world_tick(call->context, call->world, &tick)));
    if (tick.overflow && call->host->on_overflow) call->host->on_overflow(call);
    if (call->compact && is_uneventful(&tick)) {
        proto_put_uint(call->out, tick.tick);
    } else {
        reply_tick(call, &tick);
    }
    return PROTO_OK;
}

proto_code handle_touching(call *call)
{
    touching_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    carom_pairs pairs;
    PROTO_TRY(call_status(call, carom_world_touching(call->context, call->world, args.id, &pairs)));
    proto_put_map(call->out, 2);
    reply_uint(call, "tick", carom_world_stats(call->world).tick);
    reply_pairs(call, "pairs", pairs);
    return PROTO_OK;
}

proto_code handle_events(call *call)
{
    events_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const uint64_t last = carom_world_stats(call->world).tick;
    const uint64_t count = args.since < last ? last - args.since : 0;
    proto_put_array(call->out, (size_t)count);
    for (uint64_t i = 1; i <= count && !call->out->failure; i++) {
        carom_tick tick;
        if (call_status(call,
                        carom_world_events(call->context, call->world, args.since + i, &tick))) {
            return proto_fail_within(&call->error, "since is too old: ");
        }
        reply_tick(call, &tick);
    }
    return PROTO_OK;
}
