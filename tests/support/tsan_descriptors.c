/* For the server under ThreadSanitizer. libuv closes descriptors by a raw system call, which the
 * sanitizer misses. If it also misses the call that next gets that number, it takes two unrelated
 * files for one that is shared without a lock. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

int __wrap_openat(int folder, const char *name, int flags, mode_t mode);
const char *__tsan_default_suppressions(void);

/* It sees open, but not openat. */
int __wrap_openat(int folder, const char *name, int flags, mode_t mode)
{
    if (folder == AT_FDCWD || name[0] == '/') return open(name, flags, mode);
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d/%s", folder, name);
    return open(path, flags, mode);
}

/* This one opens, reads and closes a file in /proc, and shares nothing. */
const char *__tsan_default_suppressions(void)
{
    return "race:uv_resident_set_memory\n";
}
