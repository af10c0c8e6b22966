/* The radix sorts against qsort, on keys that suit them and keys that do not. */
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "support/check.h"

enum { MOST = 6000, KINDS = 6 };

static uint64_t draw_key(rng *rng, int kind)
{
    uint64_t high = rng_next(rng);
    uint64_t low = rng_next(rng);
    switch (kind) {
    case 0: return high << 32 | low;
    case 1: return high % 500 << 32 | low % 700;                /* ids counted up */
    case 2: return high % 3 << 62 | low;                        /* a few bodies in many pairs */
    case 3: return (low % 100 ? high % 900 : high) << 32 | low; /* a cluster and some strays */
    case 4: return low;
    default: return UINT64_MAX;
    }
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

TEST(keys_of_every_kind_and_count_come_out_in_order)
{
    static uint64_t keys[MOST];
    static uint64_t wanted[MOST];
    static const size_t counts[] = {1, 24, 25, 400, 1499, 1500, MOST};
    carom_context *context = carom_context_create(NULL);
    rng rng = {1};
    for (int kind = 0; kind < KINDS; kind++) {
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            for (size_t at = 0; at < counts[i]; at++) keys[at] = wanted[at] = draw_key(&rng, kind);
            qsort(wanted, counts[i], sizeof *wanted, compare_keys);
            assert_int_equal(sort_keys(context, keys, counts[i]), CAROM_OK);
            assert_memory_equal(keys, wanted, counts[i] * sizeof *keys);
        }
    }
    carom_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_of_every_kind_and_count_come_out_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
