#include "server/store/load.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/store/format.h"
#include "server/store/salvage.h"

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

static proto_code out_of_memory(loading *loading)
{
    return proto_fail(&loading->error, PROTO_OUT_OF_MEMORY, "out of memory");
}

/* ---- Damaged worlds ---- */

/* The file that a locked entry was loaded from, no longer as its journal or as spent. */
static journal *take_file(store *store, world_entry *entry)
{
    journal *file = entry->journal;
    if (file) {
        file->references++;
        journal_detach(file);
        file->previous = NULL;
        return file;
    }
    for (journal **link = &store->spent; (file = *link); link = &file->next) {
        if (file->entry != entry) continue;
        *link = file->next;
        break;
    }
    return file;
}

/* Makes a locked entry stand for this file, and for any other that it has, without serving either.
 */
static proto_code host_as_damaged(loading *loading, world_entry *entry)
{
    store *store = loading->store;
    const carom_settings settings = carom_settings_default(2);
    carom_world *empty;
    if (carom_world_create(store->context, &settings, &store->memory->worlds, &empty) != CAROM_OK) {
        return out_of_memory(loading);
    }
    journal *journal = journal_create(store, entry, loading->name);
    if (!journal) {
        carom_world_destroy(empty);
        return out_of_memory(loading);
    }
    journal->damaged = true;
    journal->twin = take_file(store, entry);
    carom_world_destroy(entry->world);
    entry->world = empty;
    entry->idle_ttl = 0;
    journal_attach(journal, 0, 0, 0);
    if (journal->twin) {
        log_line(LOG_ERROR, "cannot load %s/%s: %s holds the world %s too; move one of them away",
                 store->options->data_dir, loading->name, journal->twin->name,
                 proto_quote(entry->name).text);
    }
    return PROTO_OK;
}

/* ---- Sound ones ---- */

/* If the tail cannot be copied it stays, and the world is read-only until it has been. */
static void cut_torn_tail(const loading *loading, journal *journal)
{
    int failure = salvage_tail(journal);
    if (!failure && ftruncate(loading->file, (off_t)journal->size) != 0) failure = errno;
    if (!failure) failure = file_sync(loading->file);
    if (failure) journal_fail(journal, failure);
}

static proto_code host_as_stored(loading *loading, world_entry *entry)
{
    store *store = loading->store;
    stored_world *stored = &loading->stored;
    journal *journal = journal_create(store, entry, loading->name);
    if (!journal) return out_of_memory(loading);
    entry->world = stored->world;
    stored->world = NULL;
    if (stored->terms.epoch) entry->epoch = stored->terms.epoch;
    if (!stored->durable) {
        entry->idle_ttl = stored->terms.idle_ttl;
        journal->next = store->spent;
        store->spent = journal;
        return PROTO_OK;
    }
    journal_attach(journal, stored->journal_start, stored->size, 0);
    /* A server that was killed may have left its last writes in the system's cache. */
    journal->unsynced = true;
    journal->unsealed = stored->unsealed;
    journal->resumed = stored->terms.epoch != 0;
    journal->torn = stored->size < loading->bytes.size;
    if (journal->torn) cut_torn_tail(loading, journal);
    return PROTO_OK;
}

static proto_code host(loading *loading, proto_text name)
{
    registry *registry = loading->store->registry;
    world_entry *entry = registry_acquire(registry, name);
    if (!entry) PROTO_TRY(registry_reserve(registry, name, &entry, &loading->error));
    const bool sound = loading->stored.world && !entry->world;
    const proto_code code = (sound ? host_as_stored : host_as_damaged)(loading, entry);
    if (!entry->world) registry_remove(registry, entry);
    registry_leave(entry);
    return code;
}

/* A disk that cannot give some of a file may still give its head. */
static void keep_head_only(loading *loading)
{
    proto_buffer *bytes = &loading->bytes;
    if (bytes->size > FORMAT_MAX_HEAD) bytes->size = FORMAT_MAX_HEAD;
    if (file_read(loading->file, bytes->data, bytes->size, 0)) bytes->size = 0;
}

/* These say nothing of the file, which may be sound, and they tend to strike every file at once. To
 * start without it would let a client make an empty world under its name. */
static bool is_fault_of_setup(int failure)
{
    return failure == EACCES || failure == EPERM || failure == EROFS || failure == ENOENT ||
           failure == EMFILE || failure == ENFILE || failure == ENOMEM;
}

static proto_code load(loading *loading)
{
    store *store = loading->store;
    proto_buffer *bytes = &loading->bytes;
    const int failure = read_whole(loading);
    const proto_code code =
        failure ? proto_fail(&loading->error, PROTO_STORAGE, "%s", file_error(failure).text)
                : format_read(store->context, bytes->data, bytes->size, store->options->simd,
                              &store->memory->worlds, &loading->stored, &loading->error);
    if (code == PROTO_OK) return host(loading, loading->stored.name);
    if (code != PROTO_STORAGE || is_fault_of_setup(failure)) return code;

    log_line(LOG_ERROR, "cannot load %s/%s: %s", store->options->data_dir, loading->name,
             loading->error.message);
    if (failure) keep_head_only(loading);
    const proto_text name = format_name(bytes->data, bytes->size);
    store->nameless_files += !name.data;
    return name.data ? host(loading, name) : PROTO_OK;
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

static bool load_entries(store *store, DIR *entries)
{
    bool loaded = true;
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(entries))) {
        if (file_name_ends_with(entry->d_name, DRAFT_SUFFIX)) {
            delete_draft(store, entry->d_name);
        } else if (file_name_ends_with(entry->d_name, WORLD_SUFFIX)) {
            loaded = load_file(store, entry->d_name) && loaded;
        }
    }
    return loaded;
}

/* A damaged world has a name in the registry, but nothing of it was loaded. */
static size_t count_sound_worlds(store *store)
{
    size_t count = registry_count(store->registry);
    uv_mutex_lock(&store->mutex);
    for (const journal *journal = store->journals; journal; journal = journal->next) {
        count -= journal->damaged;
    }
    uv_mutex_unlock(&store->mutex);
    return count;
}

bool load_worlds(store *store)
{
    const char *path = store->options->data_dir;
    const uint64_t started = clock_now();
    DIR *entries = opendir(path);

    /* A world that was accepted once is never left out for being over --max-memory. */
    memory_set_freeing(true);
    const bool loaded = entries && load_entries(store, entries);
    const int failure = errno;
    memory_set_freeing(false);
    carom_context_trim(store->context, 0);
    if (entries) closedir(entries);

    if (failure) {
        log_line(LOG_ERROR, "cannot list --data-dir %s: %s", path, file_error(failure).text);
    } else if (loaded) {
        const size_t count = count_sound_worlds(store);
        log_line(LOG_INFO, "loaded %zu world%s from %s in %.2f s", count, count == 1 ? "" : "s",
                 path, (double)(clock_now() - started) / (double)SECOND);
    }
    return loaded && !failure;
}
