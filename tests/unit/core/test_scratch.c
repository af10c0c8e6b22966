/* Who holds a context's buffers, and for how long. */
#include <string.h>

#include "base/scratch.h"
#include "support/allocator.h"
#include "support/check.h"
#include "support/game.h"

enum { SIZE = 100 };

static char *filled(scratch *scope, char byte)
{
    char *bytes = scratch_alloc(scope, SIZE, 1);
    return bytes ? memset(bytes, byte, SIZE) : NULL;
}

static void assert_filled(const char *bytes, char byte)
{
    for (int i = 0; i < SIZE; i++) assert_int_equal(bytes[i], byte);
}

/* Returns how deep it got before the buffers ran out. */
static int nest(carom_context *context, int depth)
{
    SCRATCH_SCOPE(scratch, context);
    const char *own = filled(scratch, (char)depth);
    if (!own) return depth;
    carom_context_trim(context, 0);
    int deepest = nest(context, depth + 1);
    assert_filled(own, (char)depth);
    return deepest;
}

TEST(nested_scopes_never_share_memory_and_give_it_all_back)
{
    carom_context *context = carom_context_create(NULL);
    assert_int_equal(nest(context, 0), CONTEXT_BUFFERS);
    assert_int_equal(nest(context, 0), CONTEXT_BUFFERS);
    carom_context_destroy(context);
}

static const char *make_result(carom_context *context, const char *last, char byte)
{
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    assert_non_null(filled(scratch, -1));
    const char *made = filled(results, byte);
    if (last) assert_filled(last, (char)(byte - 1));
    return made;
}

TEST(a_result_lasts_to_the_end_of_the_next_call_and_its_buffer_is_used_again)
{
    ledger ledger = {0};
    carom_allocator allocator = ledger_allocator(&ledger);
    carom_context *context = carom_context_create(&allocator);
    const char *last = NULL;
    for (char byte = 0; byte < 100; byte++) {
        if (byte == 2) ledger.calls = 0;
        last = make_result(context, last, byte);
    }
    assert_int_equal(ledger.calls, 0);
    carom_context_destroy(context);
    assert_int_equal(ledger.bytes, 0);
}

TEST(one_call_may_take_the_result_of_the_last_as_its_input)
{
    game game = game_start(carom_settings_default(2), 1, NULL);
    for (carom_id id = 0; id < 500; id++) {
        carom_body body = carom_body_default(id);
        body.pos.x = (float)id + 0.5f;
        assert_ok(carom_world_insert(game.context, game.world, &body, 1, 0));
    }
    carom_ids all;
    assert_ok(carom_world_list(game.context, game.world, 0, 500, &all));
    carom_moves poses;
    assert_ok(carom_view_get_poses(game.context, carom_world_now(game.world), all.ids, all.count,
                                   &poses));
    for (size_t i = 0; i < 500; i++) assert_true(poses.pos[2 * i] == (float)i + 0.5f);
    game_end(&game);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_scopes_never_share_memory_and_give_it_all_back),
        cmocka_unit_test(a_result_lasts_to_the_end_of_the_next_call_and_its_buffer_is_used_again),
        cmocka_unit_test(one_call_may_take_the_result_of_the_last_as_its_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
