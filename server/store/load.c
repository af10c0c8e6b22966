#include "server/store/load.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/store/format.h"

typedef struct loading {
    store *store;
    const char *name;
    int file;
    proto_buffer bytes;
    stored_world stored;
    proto_error error;
} loading;

static int read_whole(loading *loading)
{
    struct stat status;
    const int failure = file_open(loading->store->folder, loading->name, O_RDWR, &loading->file);
    if (failure) return failure;
    if (fstat(loading->file, &status) != 0) return errno;
    if (!proto_buffer_resize(&loading->bytes, (size_t)status.st_size)) return ENOMEM;
    loading->bytes.size = (size_t)status.st_size;
    return file_read(loading->file, loading->bytes.data, loading->bytes.size, 0);
}

static int drop_torn_tail(const loading *loading)
{
    const size_t size = loading->stored.size;
    if (size == loading->bytes.size) return 0;
    log_line(LOG_WARNING, "%s/%s: dropping a torn tail of %zu bytes at offset %zu",
             loading->store->options->data_dir, loading->name, loading->bytes.size - size, size);
    return ftruncate(loading->file, (off_t)size) == 0 ? file_sync(loading->file) : errno;
}

static proto_code reserve_name(loading *loading, world_entry **entry)
{
    registry *registry = loading->store->registry;
    const proto_text name = loading->stored.name;
    world_entry *twin = registry_acquire(registry, name);
    if (!twin) return registry_reserve(registry, name, entry, &loading->error);
    proto_fail(&loading->error, PROTO_EXISTS, "%s holds the world %s too; move one of them away",
               twin->journal ? twin->journal->name : "the server", proto_quote(name).text);
    registry_leave(twin);
    return PROTO_EXISTS;
}

static proto_code host(loading *loading)
{
    world_entry *entry;
    PROTO_TRY(reserve_name(loading, &entry));
    entry->world = loading->stored.world;
    loading->stored.world = NULL;

    journal *journal = journal_create(loading->store, entry, loading->name);
    if (journal) {
        journal_attach(journal, loading->stored.journal_start, loading->stored.size);
        /* A server that was killed may have left its last writes in the system's cache. */
        journal->unsynced = true;
        journal->unsealed = loading->stored.unsealed;
        const int failure = drop_torn_tail(loading);
        if (failure) journal_fail(journal, failure);
    } else {
        registry_remove(loading->store->registry, entry);
    }
    registry_leave(entry);
    return journal ? PROTO_OK : proto_fail(&loading->error, PROTO_OUT_OF_MEMORY, "out of memory");
}

static proto_code load(loading *loading)
{
    const store *store = loading->store;
    const int failure = read_whole(loading);
    if (failure) return proto_fail(&loading->error, PROTO_STORAGE, "%s", file_error(failure).text);
    PROTO_TRY(format_read(loading->store->context, loading->bytes.data, loading->bytes.size,
                          store->options->simd, &store->memory->worlds, &loading->stored,
                          &loading->error));
    return host(loading);
}

static bool load_file(store *store, const char *name)
{
    loading loading = {store, name, -1, .bytes = proto_buffer_make(&store->memory->vital)};
    const bool loaded = load(&loading) == PROTO_OK;
    if (!loaded) {
        log_line(LOG_ERROR, "cannot load %s/%s: %s", store->options->data_dir, name,
                 loading.error.message);
    }
    carom_world_destroy(loading.stored.world);
    proto_buffer_free(&loading.bytes);
    file_close(&loading.file);
    return loaded;
}

/* Another's file may have the same ending. Ours start as a world's file or a dump does, unless the
 * crash came before any of it was on the disk. */
static void delete_draft(const store *store, const char *name)
{
    static const char ours[] = "CAROM", blank[sizeof ours] = "";
    char start[sizeof ours] = "";
    int file;
    if (file_open(store->folder, name, O_RDONLY | O_NONBLOCK, &file)) return;
    const bool readable = pread(file, start, sizeof start - 1, 0) >= 0;
    file_close(&file);
    if (readable && (!memcmp(start, ours, sizeof start) || !memcmp(start, blank, sizeof start))) {
        unlinkat(store->folder, name, 0);
    }
}

static bool load_entries(store *store, DIR *entries, size_t *count)
{
    bool loaded = true;
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(entries))) {
        if (file_name_ends_with(entry->d_name, DRAFT_SUFFIX)) {
            delete_draft(store, entry->d_name);
        } else if (file_name_ends_with(entry->d_name, WORLD_SUFFIX)) {
            loaded = load_file(store, entry->d_name) && loaded;
            ++*count;
        }
    }
    return loaded;
}

bool load_worlds(store *store)
{
    const char *path = store->options->data_dir;
    const uint64_t started = clock_now();
    size_t count = 0;
    DIR *entries = opendir(path);

    /* A world that was accepted once is never left out for being over --max-memory. */
    memory_set_freeing(true);
    const bool loaded = entries && load_entries(store, entries, &count);
    const int failure = errno;
    memory_set_freeing(false);
    carom_context_trim(store->context, 0);
    if (entries) closedir(entries);

    if (failure) {
        log_line(LOG_ERROR, "cannot list --data-dir %s: %s", path, file_error(failure).text);
    } else if (loaded) {
        log_line(LOG_INFO, "loaded %zu durable world%s from %s in %.2f s", count,
                 count == 1 ? "" : "s", path, (double)(clock_now() - started) / (double)SECOND);
    }
    return loaded && !failure;
}
