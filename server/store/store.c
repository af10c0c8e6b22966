/* Opening and closing the store, its threads, and adding and removing worlds. */
#include "server/store/store.h"

#include <carom/dump.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/store/last_snapshots.h"
#include "server/store/load.h"
#include "server/store/salvage.h"
#include "server/store/snapshot.h"
#include "server/store/sync.h"

/* Leaves the disk most of the second within which a write has to reach it. */
#define CHORE_PERIOD (250 * MILLISECOND)

enum { MOST_OPEN_FILES = 1024 };

static void work(void *user)
{
    store_thread *thread = user;
    store *store = thread->store;
    uint64_t next = clock_now() + CHORE_PERIOD;
    for (;;) {
        uv_mutex_lock(&store->mutex);
        const uint64_t now = clock_now();
        if (!thread->called && now < next) {
            (void)uv_cond_timedwait(&thread->wake, &store->mutex, next - now);
        }
        thread->called = false;
        uv_mutex_unlock(&store->mutex);
        if (store->closing) return;

        next = clock_now() + CHORE_PERIOD;
        if (thread->chore == CHORE_SYNC) {
            sync_journals(store);
        } else {
            snapshot_renew_due(store);
        }
    }
}

static bool start_threads(store *store)
{
    for (int i = 0; i < CHORE_COUNT; i++) {
        store_thread *thread = &store->threads[i];
        thread->store = store;
        thread->chore = (chore)i;
        const int failure = uv_thread_create(&thread->handle, work, thread);
        if (failure) {
            log_line(LOG_ERROR, "cannot start the store's threads: %s", uv_strerror(failure));
            return false;
        }
        thread->started = true;
    }
    return true;
}

void store_stop_threads(store *store)
{
    store->closing = true;
    for (int i = 0; i < CHORE_COUNT; i++) {
        store_thread *thread = &store->threads[i];
        if (!thread->started) continue;
        uv_mutex_lock(&store->mutex);
        thread->called = true;
        uv_cond_signal(&thread->wake);
        uv_mutex_unlock(&store->mutex);
        uv_thread_join(&thread->handle);
        thread->started = false;
    }
}

/* The lock goes with the process however that ends, so its file is never removed. */
static bool lock_folder(store *store)
{
    const char *path = store->options->data_dir;
    int failure = folder_open(path, &store->folder);
    if (!failure) failure = file_open(store->folder, "lock", O_RDWR | O_CREAT, &store->lock);
    if (!failure && flock(store->lock, LOCK_EX | LOCK_NB) != 0) failure = errno;
    if (failure == EWOULDBLOCK) {
        log_line(LOG_ERROR, "--data-dir %s is locked by another server", path);
    } else if (failure) {
        log_line(LOG_ERROR, "cannot use --data-dir %s: %s", path, file_error(failure).text);
    }
    return !failure;
}

/* Most descriptors are left to connections. */
static size_t allowed_open_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return 0;
    return limit.rlim_cur / 8 < MOST_OPEN_FILES ? (size_t)limit.rlim_cur / 8 : MOST_OPEN_FILES;
}

static bool init_locks(store *store)
{
    if (uv_mutex_init(&store->mutex) != 0) return false;
    for (int i = 0; i < CHORE_COUNT; i++) {
        if (uv_cond_init(&store->threads[i].wake) == 0) continue;
        while (i--) uv_cond_destroy(&store->threads[i].wake);
        uv_mutex_destroy(&store->mutex);
        return false;
    }
    return true;
}

static store *create(const options *options, memory *memory, registry *registry)
{
    const carom_allocator *allocator = &memory->vital;
    store *store = memory_take(allocator, sizeof *store);
    if (!store) return NULL;
    store->options = options;
    store->memory = memory;
    store->registry = registry;
    store->folder = store->lock = -1;
    store->max_open_files = allowed_open_files();
    store->context = carom_context_create(allocator);
    if (store->context) carom_context_set_shape_store(store->context, memory->shapes);
    if (store->context && init_locks(store)) return store;
    carom_context_destroy(store->context);
    memory_give(allocator, store, sizeof *store);
    return NULL;
}

static void forget_spent(store *store)
{
    for (journal *next; store->spent; store->spent = next) {
        next = store->spent->next;
        journal_release(store->spent);
    }
}

static void destroy(store *store)
{
    store_stop_threads(store);
    while (store->journals) journal_detach(store->journals);
    forget_spent(store);
    for (int i = 0; i < CHORE_COUNT; i++) uv_cond_destroy(&store->threads[i].wake);
    uv_mutex_destroy(&store->mutex);
    file_close(&store->lock);
    file_close(&store->folder);
    carom_context_destroy(store->context);
    memory_give(&store->memory->vital, store, sizeof *store);
}

store *store_open(const options *options, memory *memory, registry *registry)
{
    store *store = create(options, memory, registry);
    if (!store) {
        log_line(LOG_ERROR, "out of memory");
        return NULL;
    }
    if (lock_folder(store) && load_worlds(store) && start_threads(store)) return store;
    destroy(store);
    return NULL;
}

/* A crash must not bring these worlds back as they were at the last stop. */
static void delete_spent(store *store)
{
    if (!store->spent) return;
    const char *path = store->options->data_dir;
    for (const journal *spent = store->spent; spent; spent = spent->next) {
        if (unlinkat(store->folder, spent->name, 0) == 0 || errno == ENOENT) continue;
        log_line(LOG_ERROR, "cannot delete %s/%s, which is out of date from now on: %s", path,
                 spent->name, file_error(errno).text);
    }
    const int failure = folder_sync(store->folder);
    if (failure) log_line(LOG_ERROR, "cannot sync %s: %s", path, file_error(failure).text);
    forget_spent(store);
}

/* A frame says that the world has been served since the stop. After a crash it then gets a new
 * epoch, even if a power cut took all of its writes. */
static void resume(world_entry *entry)
{
    world_entry_lock(entry);
    world_entry_touch(entry, clock_roughly());
    if (entry->journal && entry->journal->resumed) {
        entry->journal->unsealed = true;
        journal_seal(entry->journal);
    }
    world_entry_unlock(entry);
}

void store_begin_serving(store *store)
{
    store->serving = true;
    delete_spent(store);
    world_list worlds;
    if (!registry_list(store->registry, &worlds)) return;
    for (size_t i = 0; i < worlds.count; i++) resume(worlds.items[i]);
    registry_list_free(store->registry, &worlds);
}

bool store_close(store *store, store_scope scope)
{
    store_stop_threads(store);
    for (journal *journal = store->journals; journal; journal = journal->next) {
        journal_seal(journal);
    }
    sync_journals(store);

    bool stored = !store->serving || write_last_snapshots(store, scope);
    for (journal *journal = store->journals; journal; journal = journal->next) {
        if (!journal->failure) continue;
        log_line(LOG_ERROR, "the last writes to world %s may be lost: %s",
                 proto_quote(journal->entry->name).text, file_error(journal->failure).text);
        stored = false;
    }
    destroy(store);
    return stored;
}

proto_code store_add(store *store, carom_context *context, world_entry *entry, proto_error *error)
{
    file_name name;
    const int failure = file_name_make(entry->name, &name);
    if (failure) return storage_error(error, "the world's file could not be named", failure);
    journal *journal = journal_create(store, entry, name.text);
    if (!journal) return proto_fail(error, PROTO_OUT_OF_MEMORY, "there is no room for a journal");

    uint64_t size;
    const proto_code code = snapshot_create(journal, context, &size, error);
    if (code == PROTO_OK) {
        journal_attach(journal, size, size, carom_world_replay_work(entry->world));
    } else {
        journal_release(journal);
    }
    return code;
}

proto_code store_remove(store *store, world_entry *entry, proto_error *error)
{
    journal *journal = entry->journal;
    if (!journal) return PROTO_OK;
    if (journal->damaged) {
        const int failure = salvage_files(journal);
        if (failure)
            return storage_error(error, "the damaged file could not be set aside", failure);
        journal_detach(journal);
        return PROTO_OK;
    }
    /* Set first, so that the threads that sync and compact expect the file to be gone. */
    journal->removed = true;
    if (unlinkat(store->folder, journal->name, 0) != 0 && errno != ENOENT) {
        journal->removed = false;
        return storage_error(error, "the world's file could not be deleted", errno);
    }
    const int failure = folder_sync(store->folder);
    if (failure) {
        /* The world stays, so it needs its file back. */
        journal->removed = false;
        journal_fail(journal, failure);
        return storage_error(error, "the drop could not be stored", failure);
    }
    journal_detach(journal);
    return PROTO_OK;
}
