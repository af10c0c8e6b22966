/* libuv reads control groups only from 1.45 on, and then no group's parents. */
#include "server/base/machine.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <uv.h>

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The number at `place` in a file of one line, or 0 for none, "max" and -1. */
static uint64_t read_number(const char *folder, const char *name, int place)
{
    char path[PATH_MAX + 32];
    char line[64];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    char *at = fgets(line, sizeof line, file);
    (void)fclose(file);
    long long number = 0;
    for (int i = 0; at && i <= place; i++) number = strtoll(at, &at, 10);
    return number > 0 ? (uint64_t)number : 0;
}

static void limit_memory(cgroup_limits *limits, uint64_t bytes)
{
    if (bytes) limits->memory = least(limits->memory, bytes);
}

static void limit_cores(cgroup_limits *limits, uint64_t quota, uint64_t period)
{
    if (quota && period) limits->cores = least(limits->cores, (quota + period - 1) / period);
}

static void read_group(cgroup_limits *limits, const char *folder)
{
    limit_memory(limits, read_number(folder, "memory.max", 0));
    limit_memory(limits, read_number(folder, "memory.limit_in_bytes", 0));
    limit_cores(limits, read_number(folder, "cpu.max", 0), read_number(folder, "cpu.max", 1));
    limit_cores(limits, read_number(folder, "cpu.cfs_quota_us", 0),
                read_number(folder, "cpu.cfs_period_us", 0));
}

/* A line is ID:CONTROLLERS:PATH, with no controllers in version 2. A container may see its own
 * group at the top in place of that path, which the way up reaches too. */
static void read_ancestry(cgroup_limits *limits, char *line, const char *mount)
{
    (void)strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (!line) return;
    line[strcspn(line, "\n")] = '\0';
    for (char *end = strchr(line, '\0'); end; end = strrchr(line, '/')) {
        char folder[PATH_MAX];
        *end = '\0';
        (void)snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, line);
        read_group(limits, folder);
    }
}

cgroup_limits machine_cgroup_limits(const char *membership, const char *mount)
{
    cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    FILE *file = fopen(membership, "re");
    if (!file) return limits;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);) {
        read_ancestry(&limits, line, mount);
    }
    (void)fclose(file);
    return limits;
}

static cgroup_limits own_limits(void)
{
    return machine_cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup");
}

uint64_t machine_cores(void)
{
    return least(uv_available_parallelism(), own_limits().cores);
}

uint64_t machine_memory(void)
{
    struct rlimit space;
    const bool capped = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
    return least(least(uv_get_total_memory(), own_limits().memory),
                 capped ? space.rlim_cur : UINT64_MAX);
}
