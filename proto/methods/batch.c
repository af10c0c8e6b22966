/* Many methods on one world, with nothing in between.
 *
 * Once an op has run, the batch must not fail as a whole. So room for the shortest error of every
 * op is set aside before the first one starts, and handed back op by op. */
#include <inttypes.h>

#include "proto/methods/handlers.h"
#include "proto/wire/message.h"

#define SHORT_MESSAGE "reply is full"

/* [{code, message}, nil] with the longest code and that message. */
enum { SHORT_ERROR_SIZE = 48 };

/* Some methods run even when the work allowance is gone, and a tick must then still close. But they
 * are not free, so each method is tried only this many more times. */
enum { LATE_RUNS = 16 };

/* Ticks and inserts each draw on an allowance of their own, so that queries cannot cost a tick its
 * events. The context holds that of all other ops. */
typedef struct allowances {
    uint64_t ticks, loads;
    uint8_t late_runs[METHOD_COUNT];
} allowances;

static void swap_allowance(call *call, uint64_t *work)
{
    carom_limits limits = carom_context_limits(call->context);
    const uint64_t other = limits.max_work;
    limits.max_work = *work;
    *work = other;
    carom_context_set_limits(call->context, limits);
}

static bool may_run(call *call, const proto_method *method, allowances *left)
{
    if (carom_context_limits(call->context).max_work > 0) return true;
    uint8_t *runs = &left->late_runs[method->id];
    if (*runs == LATE_RUNS) return false;
    ++*runs;
    return true;
}

static proto_code run_method(call *call, const proto_method *method, proto_cursor args,
                             allowances *left)
{
    if (!may_run(call, method, left)) {
        return proto_fail(&call->error, PROTO_TOO_LARGE,
                          "batch: the ops take more work than max-work allows");
    }
    proto_put_array(call->out, 2);
    proto_put_nil(call->out);
    return call_run(call, method, args);
}

/* Leaves `at` after the op, whatever it holds, and sets `named` if it names a method. */
static proto_code run_op(call *call, proto_cursor *at, size_t index, allowances *left,
                         const proto_method **named)
{
    proto_cursor inside = *at;
    proto_skip(at);
    size_t count;
    proto_text name;
    if (!proto_read_array(&inside, &count) || count < 1 || count > 2 ||
        !proto_read_text(&inside, &name)) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "batch: ops[%zu] must be [method, args]",
                          index);
    }
    const proto_method *method = *named = proto_method_find(name);
    if (!method) {
        return proto_fail(&call->error, PROTO_UNKNOWN_METHOD,
                          "batch: ops[%zu]: there is no method %s", index, proto_quote(name).text);
    }
    if (!(method->flags & PROTO_IN_BATCH)) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "batch: ops[%zu]: %s cannot be in a batch",
                          index, method->name.data);
    }
    const proto_cursor args = count == 2 && proto_peek(inside) != KIND_NIL ? inside : NULL;
    const bool apart = method->flags & (PROTO_CLOSES_TICK | PROTO_LOADS);
    uint64_t *own = method->flags & PROTO_LOADS ? &left->loads : &left->ticks;
    if (apart) swap_allowance(call, own);
    const proto_code code = run_method(call, method, args, left);
    if (apart) swap_allowance(call, own);
    return code;
}

static void put_failed_op(call *call, size_t start)
{
    proto_buffer_rewind(call->out, start);
    proto_put_array(call->out, 2);
    proto_put_error(call->out, &call->error, NULL);
    proto_put_nil(call->out);
}

static void reply_failed_op(call *call, size_t start)
{
    put_failed_op(call, start);
    if (!call->out->failure) return;
    (void)proto_fail(&call->error, call->error.code, SHORT_MESSAGE);
    put_failed_op(call, start);
}

/* Returns how many ran. */
static size_t run_ops(call *call, const batch_args *args)
{
    proto_cursor at = args->ops.items;
    allowances left = {.ticks = call_allowance(call, PROTO_CLOSES_TICK),
                       .loads = call_allowance(call, PROTO_LOADS)};
    call_use_reserve(call, false); /* from here on, each op goes by its own method */
    for (size_t i = 0; i < args->ops.count; i++) {
        proto_buffer_hand_back(call->out, SHORT_ERROR_SIZE);
        const size_t start = call->out->size;
        const proto_method *method = NULL;
        const proto_code code = run_op(call, &at, i, &left, &method);
        if (call->host->on_op) call->host->on_op(call, method, code);
        proto_arena_reset(&call->arena);
        if (code == PROTO_OK) continue;
        reply_failed_op(call, start);
        if (args->stop_on_error) return i + 1;
    }
    return args->ops.count;
}

static proto_code check_tick(call *call, uint64_t wanted)
{
    const uint64_t tick = carom_world_stats(call->world).tick;
    if (tick == wanted) return PROTO_OK;
    return proto_fail(&call->error, PROTO_CONFLICT,
                      "if_tick is %" PRIu64 ", but the world is at tick %" PRIu64, wanted, tick);
}

proto_code handle_batch(call *call)
{
    batch_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    if (given & GIVEN_IF_TICK) PROTO_TRY(check_tick(call, args.if_tick));

    proto_buffer *out = call->out;
    const size_t head = out->size;
    proto_put_array(out, args.ops.count);
    const size_t items = out->size;
    if (!proto_buffer_set_aside(out, args.ops.count * SHORT_ERROR_SIZE)) {
        (void)call_reply_failed(call);
        return proto_fail_within(&call->error, "%zu ops are too many: ", args.ops.count);
    }
    const proto_method *batch = call->method;
    call->compact = args.compact;
    const size_t ran = run_ops(call, &args);
    call->compact = false;
    call->method = batch;
    proto_buffer_hand_back(out, out->aside);
    if (ran < args.ops.count) proto_shorten_array(out, head, items, ran);
    return PROTO_OK;
}
