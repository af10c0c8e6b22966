/* What the machine, and any container around the process, lets it use. */
#ifndef CAROM_SERVER_BASE_MACHINE_H
#define CAROM_SERVER_BASE_MACHINE_H

#include <stdint.h>

/* The cores that it may run on, or fewer if its share of processor time, rounded up, is less. */
uint64_t machine_cores(void);

/* In bytes: the least of the machine's memory, the control group's and the address space. */
uint64_t machine_memory(void);

/* UINT64_MAX stands for no limit. */
typedef struct cgroup_limits {
    uint64_t cores, memory;
} cgroup_limits;

/* The tightest limits of the groups that the file `membership` names, and of those above them.
 * Both versions of Linux's control groups are looked for under `mount`. */
cgroup_limits machine_cgroup_limits(const char *membership, const char *mount);

#endif
