/* As much of cmocka as the pinned match uses. The real one needs setjmp and signals, which
 * WebAssembly lacks, so here the first failure ends the program. */
#ifndef CAROM_WASM_TEST_CMOCKA_H
#define CAROM_WASM_TEST_CMOCKA_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
};

#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define _fail(file, line) (print_error("%s:%d: failed\n", file, line), exit(1))

#define assert_true(holds) ((holds) ? (void)0 : _fail(__FILE__, __LINE__))
#define assert_false(holds) assert_true(!(holds))
#define assert_int_not_equal(a, b) assert_true((uint64_t)(a) != (uint64_t)(b))
#define assert_int_equal(got, want) assert_in_range(got, want, want)
#define assert_in_range(got, least, most)                                                          \
    assert_true(is_in_range((uint64_t)(got), (uint64_t)(least), (uint64_t)(most)))

static inline bool is_in_range(uint64_t got, uint64_t least, uint64_t most)
{
    if (got >= least && got <= most) return true;
    print_error("got %#" PRIx64 ", want %#" PRIx64 " to %#" PRIx64 "\n", got, least, most);
    return false;
}

#define cmocka_unit_test(test) ((struct CMUnitTest){#test, test})
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
    run_tests(tests, sizeof(tests) / sizeof *(tests))

static inline int run_tests(const struct CMUnitTest *tests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tests[i].run(NULL);
        printf("passed %s\n", tests[i].name);
    }
    return 0;
}

#endif
