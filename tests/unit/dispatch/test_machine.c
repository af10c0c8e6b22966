/* Control groups of both versions, as folders made for the test. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/base/machine.h"
#include "support/check.h"

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* `files` has paths and their contents by turns, and then NULL. */
static cgroup_limits limits_of(const char *const *files)
{
    char root[] = "cgroups-XXXXXX";
    char path[256];
    assert_non_null(mkdtemp(root));
    for (; *files; files += 2) {
        snprintf(path, sizeof path, "%s/%s", root, files[0]);
        for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = '\0';
            mkdir(path, 0700);
        }
        FILE *file = fopen(path, "w");
        assert_non_null(file);
        fputs(files[1], file);
        fclose(file);
    }
    snprintf(path, sizeof path, "%s/self", root);
    const cgroup_limits limits = machine_cgroup_limits(path, root);
    assert_int_equal(nftw(root, remove_one, 8, FTW_DEPTH), 0);
    return limits;
}

TEST(the_tightest_of_a_group_and_its_parents_holds)
{
    const cgroup_limits limits = limits_of((const char *[]){
        "self", "0::/pod/app\n", "pod/app/memory.max", "max\n", "pod/memory.max", "5000000\n",
        "memory.max", "9000000\n", "pod/app/cpu.max", "250000 100000\n", "pod/cpu.max",
        "max 100000\n", "other/memory.max", "1000\n", NULL});
    assert_int_equal(limits.memory, 5000000);
    assert_int_equal(limits.cores, 3);
}

TEST(a_container_under_version_1_has_its_group_at_the_top)
{
    const cgroup_limits limits = limits_of((const char *[]){
        "self", "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n", "memory/memory.limit_in_bytes",
        "7000000\n", "cpu,cpuacct/cpu.cfs_quota_us", "50000\n", "cpu,cpuacct/cpu.cfs_period_us",
        "100000\n", NULL});
    assert_int_equal(limits.memory, 7000000);
    assert_int_equal(limits.cores, 1);
}

TEST(no_group_and_no_quota_are_no_limit)
{
    assert_int_equal(limits_of((const char *[]){NULL}).memory, UINT64_MAX);
    const cgroup_limits limits =
        limits_of((const char *[]){"self", "odd\n1:cpu:/\n", "cpu/cpu.cfs_quota_us", "-1\n",
                                   "cpu/cpu.cfs_period_us", "100000\n", NULL});
    assert_int_equal(limits.cores, UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_of_a_group_and_its_parents_holds),
        cmocka_unit_test(a_container_under_version_1_has_its_group_at_the_top),
        cmocka_unit_test(no_group_and_no_quota_are_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
