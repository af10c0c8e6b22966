/* A world's journal: gathering the records of a request, and appending them to its file. */
#include "server/store/journal.h"

#include <errno.h>
#include <fcntl.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/store/format.h"

/* The buffer is kept from one request to the next if a tick of its world could fill it. One that a
 * level's shapes have grown is not, or each match would hold on to a copy of them. */
enum { KEPT_FRAME_BYTES = 64 << 10, KEPT_BYTES_A_BODY = 128, MOST_KEPT_FRAME_BYTES = 4 << 20 };

static size_t journal_bytes(const char *name)
{
    return sizeof(journal) + strlen(name) + 1;
}

/* What a world has done must be stored however full the server is, so memory is never refused. */
journal *journal_create(store *store, world_entry *entry, const char *name)
{
    const carom_allocator *allocator = &store->memory->vital;
    journal *journal = memory_take(allocator, journal_bytes(name));
    if (!journal) return NULL;
    journal->store = store;
    journal->entry = world_entry_retain(entry);
    journal->frame = proto_buffer_make(allocator);
    journal->file = -1;
    journal->references = 1;
    memcpy(journal->name, name, strlen(name) + 1);
    return journal;
}

void journal_release(journal *journal)
{
    store *store = journal->store;
    uv_mutex_lock(&store->mutex);
    const bool last = --journal->references == 0;
    uv_mutex_unlock(&store->mutex);
    if (!last) return;
    if (journal->twin) journal_release(journal->twin);
    world_entry_release(journal->entry);
    memory_give(&store->memory->vital, journal, journal_bytes(journal->name));
}

static bool take_record(void *user, const void *bytes, size_t size)
{
    static const uint8_t blank_head[FRAME_HEAD_SIZE];
    proto_buffer *frame = user;
    if (frame->size == 0 && !proto_buffer_append(frame, blank_head, sizeof blank_head))
        return false;
    return proto_buffer_append(frame, bytes, size);
}

void journal_attach(journal *journal, uint64_t snapshot_size, uint64_t size, uint64_t replay_work)
{
    store *store = journal->store;
    journal_start_file(journal, snapshot_size, size, replay_work);
    journal->entry->journal = journal;
    carom_world_record(journal->entry->world, (carom_sink){take_record, &journal->frame});

    uv_mutex_lock(&store->mutex);
    journal->next = store->journals;
    if (journal->next) journal->next->previous = journal;
    store->journals = journal;
    uv_mutex_unlock(&store->mutex);
}

void journal_detach(journal *journal)
{
    store *store = journal->store;
    journal->removed = true;
    journal_rest(journal);
    journal->entry->journal = NULL;
    carom_world_record(journal->entry->world, (carom_sink){0});

    uv_mutex_lock(&store->mutex);
    *(journal->previous ? &journal->previous->next : &store->journals) = journal->next;
    if (journal->next) journal->next->previous = journal->previous;
    uv_mutex_unlock(&store->mutex);
    journal_release(journal);
}

journal *journals_due(store *store, chore chore, bool (*is_due)(const journal *, uint64_t now))
{
    const uint64_t now = clock_now();
    journal *due = NULL;
    uv_mutex_lock(&store->mutex);
    for (journal *journal = store->journals; journal; journal = journal->next) {
        if (!is_due(journal, now)) continue;
        journal->references++;
        journal->next_due[chore] = due;
        due = journal;
    }
    uv_mutex_unlock(&store->mutex);
    return due;
}

/* ---- Failing and recovering ---- */

proto_code storage_error(proto_error *error, const char *what, int failure)
{
    return proto_fail(error, PROTO_STORAGE, "%s: %s", what, file_error(failure).text);
}

void journal_fail(journal *journal, int failure)
{
    uv_mutex_lock(&journal->store->mutex);
    journal->failure_count++;
    const bool first = atomic_exchange(&journal->failure, failure) == 0;
    uv_mutex_unlock(&journal->store->mutex);
    if (!first) return;
    log_line(LOG_ERROR, "world %s is read-only until %s/%s can be written again: %s",
             proto_quote(journal->entry->name).text, journal->store->options->data_dir,
             journal->name, file_error(failure).text);
}

void journal_recover(journal *journal, uint64_t failure_count)
{
    uv_mutex_lock(&journal->store->mutex);
    const bool recovered =
        journal->failure_count == failure_count && atomic_exchange(&journal->failure, 0) != 0;
    uv_mutex_unlock(&journal->store->mutex);
    if (!recovered) return;
    log_line(LOG_INFO, "world %s is stored, and takes writes again",
             proto_quote(journal->entry->name).text);
}

proto_code store_check_sound(const world_entry *entry, proto_error *error)
{
    const journal *journal = entry->journal;
    if (!journal || !journal->damaged) return PROTO_OK;
    return proto_fail(error, PROTO_STORAGE,
                      "the file %s %s; the server's log says more, and drop sets it aside",
                      proto_quote(proto_text_of(journal->name)).text,
                      journal->twin ? "is not the only one of this world" : "is damaged");
}

size_t store_unwritable(store *store)
{
    size_t count = store->nameless_files;
    uv_mutex_lock(&store->mutex);
    for (const journal *journal = store->journals; journal; journal = journal->next) {
        count += journal->damaged || journal->failure;
    }
    uv_mutex_unlock(&store->mutex);
    return count;
}

proto_code journal_check(const journal *journal, proto_error *error)
{
    const int failure = journal->failure;
    if (!failure) return PROTO_OK;
    return storage_error(error, "the world is read-only until it can be stored again", failure);
}

/* ---- Appending ---- */

static void close_file(journal *journal)
{
    if (journal->file < 0) return;
    file_close(&journal->file);
    journal->store->open_files--;
}

void journal_rest(journal *journal)
{
    close_file(journal);
    proto_buffer_free(&journal->frame);
    journal->in_use = false;
}

/* Counts the work that the records' size does not show as so many more bytes of them. */
static void allow_for_replay(journal *journal)
{
    const uint64_t work = carom_world_replay_work(journal->entry->world);
    const uint64_t added = work - journal->replay_work, compact_at = journal->compact_at;
    journal->replay_work = work;
    if (added) journal->compact_at = added < compact_at ? compact_at - added : 0;
}

/* Waiting until the journal is as large as the snapshot bounds the cost of compacting a byte. */
void journal_start_file(journal *journal, uint64_t snapshot_size, uint64_t size,
                        uint64_t replay_work)
{
    uint64_t allowed = journal->store->options->compact_after;
    if (allowed < snapshot_size) allowed = snapshot_size;
    close_file(journal);
    journal->size = size;
    journal->compact_at =
        allowed < UINT64_MAX - snapshot_size ? snapshot_size + allowed : UINT64_MAX;
    journal->snapshot_size = snapshot_size;
    journal->replay_work = replay_work;
    allow_for_replay(journal);
}

static void call_compactor(store *store)
{
    store_thread *compactor = &store->threads[CHORE_COMPACT];
    uv_mutex_lock(&store->mutex);
    compactor->called = true;
    uv_cond_signal(&compactor->wake);
    uv_mutex_unlock(&store->mutex);
}

/* What a failure leaves in the file is a torn tail, for nothing is ever written after it. */
static int append(journal *journal, uint8_t *frame, size_t frame_size)
{
    store *store = journal->store;
    bool keep_open = true;
    if (journal->file < 0) {
        const int failure = file_open(store->folder, journal->name, O_WRONLY, &journal->file);
        if (failure) return failure;
        keep_open = ++store->open_files <= store->max_open_files;
    }
    format_frame(frame, frame_size);
    const uint64_t start = journal->size, end = start + frame_size;
    const int failure = file_write(journal->file, frame, frame_size, start);
    if (!keep_open) close_file(journal);
    if (failure) return failure;

    journal->size = end;
    journal->unsealed = true;
    journal->unsynced = true;
    const bool was_due = start >= journal->compact_at;
    allow_for_replay(journal);
    if (!was_due && end >= journal->compact_at) call_compactor(store);
    return 0;
}

static bool is_worth_keeping(const journal *journal)
{
    const size_t capacity = journal->frame.capacity;
    if (capacity <= KEPT_FRAME_BYTES) return true;
    const size_t bodies = carom_world_stats(journal->entry->world).bodies;
    return capacity <= MOST_KEPT_FRAME_BYTES && capacity / KEPT_BYTES_A_BODY <= bodies;
}

proto_code journal_commit(journal *journal, proto_error *error)
{
    proto_buffer *frame = &journal->frame;
    if (frame->size == 0 && !frame->failure) return PROTO_OK;

    int failure = frame->failure ? ENOMEM : journal->failure;
    if (!failure) failure = append(journal, frame->data, frame->size);
    proto_buffer_rewind(frame, 0);
    if (!is_worth_keeping(journal)) proto_buffer_free(frame);
    atomic_store_explicit(&journal->in_use, true, memory_order_relaxed);
    if (!failure) return PROTO_OK;
    journal_fail(journal, failure);
    return storage_error(error, "the write could not be stored, and may be lost", failure);
}

void journal_seal(journal *journal)
{
    uint8_t frame[FRAME_HEAD_SIZE];
    if (!journal->unsealed || journal->failure) return;
    journal->unsealed = append(journal, frame, sizeof frame) != 0;
    journal->in_use = true;
}
