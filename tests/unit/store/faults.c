#include "faults.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

_Thread_local disk_faults faults;

static bool fails(char letter)
{
    if (faults.calls < sizeof faults.trace - 1) faults.trace[faults.calls] = letter;
    faults.calls++;
    if (!faults.fail_at || faults.calls < faults.fail_at) return false;
    if (faults.calls > faults.fail_at && (!faults.lasting || letter == 'U')) return false;
    errno = letter == 'W' ? ENOSPC : EIO;
    return true;
}

#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

WRAP(int, openat, (int folder, const char *name, int flags, ...))
{
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return fails('O') ? -1 : __real_openat(folder, name, flags, mode);
}

/* As on a full disk, some of a write that fails gets through. */
WRAP(ssize_t, pwrite, (int file, const void *bytes, size_t size, off_t offset))
{
    if (!fails('W')) return __real_pwrite(file, bytes, size, offset);
    (void)__real_pwrite(file, bytes, size - 3, offset);
    errno = ENOSPC;
    return -1;
}

/* No test can tell whether the disk itself was reached, so none waits for it. */
WRAP(int, fdatasync, (int file))
{
    (void)file;
    void (*before)(void) = faults.before_sync;
    faults.before_sync = NULL;
    if (before) before();
    return fails('S') ? -1 : 0;
}

WRAP(int, fsync, (int folder))
{
    (void)folder;
    return fails('F') ? -1 : 0;
}

WRAP(int, syncfs, (int folder))
{
    (void)folder;
    return fails('A') ? -1 : 0;
}

WRAP(int, renameat, (int from_folder, const char *from, int to_folder, const char *to))
{
    return fails('R') ? -1 : __real_renameat(from_folder, from, to_folder, to);
}

WRAP(int, unlinkat, (int folder, const char *name, int flags))
{
    return fails('U') ? -1 : __real_unlinkat(folder, name, flags);
}

WRAP(int, ftruncate, (int file, off_t size))
{
    return fails('T') ? -1 : __real_ftruncate(file, size);
}
