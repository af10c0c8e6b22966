#include "server/store/salvage.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/base/log.h"

enum { PIECE_BYTES = 16 << 10 };

static int copy_from(int source, uint64_t start, int copy, uint64_t *size)
{
    struct stat status;
    if (fstat(source, &status) != 0) return errno;
    uint8_t piece[PIECE_BYTES];
    for (*size = 0; start + *size < (uint64_t)status.st_size;) {
        const uint64_t left = (uint64_t)status.st_size - start - *size;
        const size_t count = left < sizeof piece ? (size_t)left : sizeof piece;
        int failure = file_read(source, piece, count, start + *size);
        if (!failure) failure = file_write(copy, piece, count, *size);
        if (failure) return failure;
        *size += count;
    }
    return file_sync(copy);
}

int salvage_tail(journal *journal)
{
    if (!journal->torn) return 0;
    const store *store = journal->store;
    const uint64_t start = journal->size;
    uint64_t size = 0;
    file_name name;
    int source = -1, copy = -1;
    int failure = file_name_beside(journal->name, TORN_SUFFIX, &name);
    if (!failure) failure = file_open(store->folder, journal->name, O_RDONLY, &source);
    if (failure == ENOENT) {
        journal->torn = false;
        return 0;
    }
    if (!failure) failure = file_open(store->folder, name.text, O_WRONLY | O_CREAT | O_EXCL, &copy);
    if (!failure) failure = copy_from(source, start, copy, &size);
    if (!failure) failure = folder_sync(store->folder);
    if (failure && copy >= 0) unlinkat(store->folder, name.text, 0);
    file_close(&source);
    file_close(&copy);
    if (failure) return failure;

    journal->torn = false;
    log_line(LOG_WARNING,
             "%s/%s: cutting off a torn tail of %" PRIu64 " bytes at offset %" PRIu64
             "; a copy is in %s",
             store->options->data_dir, journal->name, size, start, name.text);
    return 0;
}

static int set_aside(const journal *journal)
{
    const store *store = journal->store;
    file_name name;
    const int failure = file_name_beside(journal->name, DAMAGED_SUFFIX, &name);
    if (failure) return failure;
    if (renameat(store->folder, journal->name, store->folder, name.text) != 0) {
        return errno == ENOENT ? 0 : errno;
    }
    log_line(LOG_WARNING, "set %s/%s aside as %s", store->options->data_dir, journal->name,
             name.text);
    return 0;
}

int salvage_files(journal *journal)
{
    int failure = set_aside(journal);
    for (const struct journal *twin = journal->twin; twin && !failure; twin = twin->twin) {
        failure = set_aside(twin);
    }
    return failure ? failure : folder_sync(journal->store->folder);
}
