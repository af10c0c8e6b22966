/* How often a request that is short of memory is run again. */
#include "server/host/server.h"
#include "support/allocator.h"

enum { MISSING = 1 << 20, MANY_RUNS = 10 };

static size_t free_some(void *bytes, const session *spared, size_t wanted)
{
    (void)spared, (void)wanted;
    return *(const size_t *)bytes;
}

/* For a request that is refused again each time that `freed` bytes have gone. */
static unsigned count_reruns(size_t freed)
{
    server server;
    assert_true(server_init(&server, &(options){.max_memory = 16 << 20, .max_worlds = 1}));
    server.shedding.close_clients = free_some;
    server.shedding.user = &freed;
    shortage need = {.refusal = {.size = MISSING, .missing = MISSING}};
    while (need.attempt < MANY_RUNS && shedding_make_room(&server, &need)) need.attempt++;
    server_free(&server);
    return need.attempt;
}

static void a_trickle_of_freed_memory_does_not_keep_a_request_running(void **state)
{
    (void)state;
    assert_int_equal(count_reruns(0), 0);
    assert_int_equal(count_reruns(MISSING / 100), 1);
}

static void a_request_goes_on_while_what_it_lacks_is_freed(void **state)
{
    (void)state;
    assert_int_equal(count_reruns(MISSING + 1), MANY_RUNS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trickle_of_freed_memory_does_not_keep_a_request_running),
        cmocka_unit_test(a_request_goes_on_while_what_it_lacks_is_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
