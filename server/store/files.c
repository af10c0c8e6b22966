#include "server/store/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

enum { MAX_HINT = 40, MAX_STEM = 200 };

static bool is_plain(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9');
}

static int make_unique(const char *stem, int stem_size, const char *suffix, file_name *name)
{
    uint64_t unique;
    const int failure = uv_random(NULL, NULL, &unique, sizeof unique, 0, NULL);
    if (failure) return -failure;
    snprintf(name->text, sizeof name->text, "%.*s-%016" PRIx64 "%s", stem_size, stem, unique,
             suffix);
    return 0;
}

static int stem_size(const char *name)
{
    const char *dot = strrchr(name, '.');
    return (int)(dot ? (size_t)(dot - name) : strlen(name));
}

int file_name_make(proto_text world, file_name *name)
{
    char hint[MAX_HINT + 1] = "";
    for (size_t i = 0; i < world.size && i < MAX_HINT; i++) {
        hint[i] = is_plain(world.data[i]) ? world.data[i] : '_';
    }
    return make_unique(hint, MAX_HINT, WORLD_SUFFIX, name);
}

int file_name_beside(const char *name, const char *suffix, file_name *made)
{
    const int stem = stem_size(name);
    return make_unique(name, stem < MAX_STEM ? stem : MAX_STEM, suffix, made);
}

file_name file_name_of_draft(const char *name)
{
    file_name draft;
    snprintf(draft.text, sizeof draft.text, "%.*s" DRAFT_SUFFIX, stem_size(name), name);
    return draft;
}

bool file_name_ends_with(const char *name, const char *suffix)
{
    const size_t size = strlen(name), suffix_size = strlen(suffix);
    return size > suffix_size && strcmp(name + size - suffix_size, suffix) == 0;
}

int file_open(int folder, const char *name, int flags, int *file)
{
    do {
        *file = openat(folder, name, flags | O_CLOEXEC, 0600);
    } while (*file < 0 && errno == EINTR);
    return *file < 0 ? errno : 0;
}

void file_close(int *file)
{
    if (*file >= 0) close(*file);
    *file = -1;
}

int file_read(int file, void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count == 0) return EIO;
        if (count < 0 && errno != EINTR) return errno;
        if (count > 0) done += (size_t)count;
    }
    return 0;
}

int file_write(int file, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(file, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (count == 0) return ENOSPC;
        if (count < 0 && errno != EINTR) return errno;
        if (count > 0) done += (size_t)count;
    }
    return 0;
}

/* On macOS, fsync stops at the drive's cache. Not every file system there can go further. */
static int sync_fully(int file)
{
#ifdef F_FULLFSYNC
    if (fcntl(file, F_FULLFSYNC) == 0) return 0;
    if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL) return errno;
#endif
    return fsync(file) == 0 ? 0 : errno;
}

int file_sync(int file)
{
#ifdef __linux__
    return fdatasync(file) == 0 ? 0 : errno;
#else
    return sync_fully(file);
#endif
}

/* EINVAL is from a file system that has no such thing to do. */
int folder_sync(int folder)
{
    const int failure = sync_fully(folder);
    return failure == EINVAL ? 0 : failure;
}

int folder_sync_all(int folder)
{
#ifdef __linux__
    return syncfs(folder) == 0 ? 0 : errno;
#else
    (void)folder;
    return ENOSYS;
#endif
}

/* A new folder lasts only once the one above it is synced. */
static int make_folder(const char *path)
{
    if (mkdir(path, 0700) != 0) return errno == EEXIST ? 0 : errno;
    int made = -1, above = -1;
    int failure = file_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, &made);
    if (!failure) failure = file_open(made, "..", O_RDONLY | O_DIRECTORY, &above);
    if (!failure) failure = folder_sync(above);
    file_close(&made);
    file_close(&above);
    return failure;
}

int folder_open(const char *path, int *folder)
{
    int failure = file_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, folder);
    if (failure != ENOENT) return failure;

    char part[PATH_MAX];
    const size_t size = strlen(path);
    if (size >= sizeof part) return ENAMETOOLONG;
    for (size_t end = 1; end <= size; end++) {
        if (end < size && path[end] != '/') continue;
        memcpy(part, path, end);
        part[end] = '\0';
        failure = make_folder(part);
        if (failure) return failure;
    }
    return file_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, folder);
}

error_text file_error(int number)
{
    error_text error;
    uv_strerror_r(uv_translate_sys_error(number), error.text, sizeof error.text);
    if (number == EDQUOT) snprintf(error.text, sizeof error.text, "disk quota exceeded");
    return error;
}
