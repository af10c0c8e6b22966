#include "server/store/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/store/format.h"
#include "server/store/salvage.h"

enum { COPY_BYTES = 256 << 10, MOST_CATCH_UPS = 8, RETRY_FACTOR = 20 };

#define BRIEF_SYNC (100 * MILLISECOND)
#define RETRY_READ_ONLY (200 * MILLISECOND)
#define RETRY_COMPACTION (10 * SECOND)

typedef struct draft {
    journal *journal;
    file_name name;
    proto_buffer bytes; /* the snapshot, and later frames on their way */
    int file, old_file;
    uint64_t snapshot_size, size;
    uint64_t old_size;      /* how much of the old file it stands for */
    uint64_t failure_count; /* the journal's, when the world was dumped */
    uint64_t replay_work;   /* and the world's */
    bool in_place;
} draft;

static draft draft_begin(journal *journal)
{
    return (draft){.journal = journal,
                   .name = file_name_of_draft(journal->name),
                   .bytes = proto_buffer_make(&journal->store->memory->vital),
                   .file = -1,
                   .old_file = -1};
}

/* The old file is closed last of all and with no lock held, since that is what frees its blocks. */
static void draft_end(draft *draft)
{
    if (draft->file >= 0 && !draft->in_place) {
        unlinkat(draft->journal->store->folder, draft->name.text, 0);
    }
    proto_buffer_free(&draft->bytes);
    file_close(&draft->file);
    file_close(&draft->old_file);
}

/* Needs the world's lock. */
static proto_code dump_world(draft *draft, carom_context *context, proto_error *error)
{
    const journal *journal = draft->journal;
    draft->old_size = journal->size;
    draft->failure_count = journal->failure_count;
    draft->replay_work = carom_world_replay_work(journal->entry->world);
    return format_snapshot(context, journal->entry->world, journal->entry->name, &draft->bytes,
                           error);
}

static int write_snapshot(draft *draft)
{
    int failure = file_open(draft->journal->store->folder, draft->name.text,
                            O_WRONLY | O_CREAT | O_TRUNC, &draft->file);
    if (!failure) failure = file_write(draft->file, draft->bytes.data, draft->bytes.size, 0);
    draft->size = draft->snapshot_size = draft->bytes.size;
    proto_buffer_free(&draft->bytes);
    return failure;
}

static int put_in_place(draft *draft)
{
    const int folder = draft->journal->store->folder;
    if (renameat(folder, draft->name.text, folder, draft->journal->name) != 0) return errno;
    draft->in_place = true;
    return 0;
}

static int write_first(draft *draft)
{
    const int folder = draft->journal->store->folder;
    int failure = write_snapshot(draft);
    if (!failure) failure = file_sync(draft->file);
    if (!failure) failure = put_in_place(draft);
    if (!failure) failure = folder_sync(folder);
    if (failure && draft->in_place) unlinkat(folder, draft->journal->name, 0);
    return failure;
}

proto_code snapshot_create(journal *journal, carom_context *context, uint64_t *size,
                           proto_error *error)
{
    draft draft = draft_begin(journal);
    proto_code code = dump_world(&draft, context, error);
    const int failure = code == PROTO_OK ? write_first(&draft) : 0;
    if (failure) code = storage_error(error, "the world could not be stored", failure);
    *size = draft.size;
    draft_end(&draft);
    return code;
}

/* ---- Compacting ---- */

/* Brings over the frames that the world has gained since it was dumped. */
static int copy_frames(draft *draft)
{
    for (const uint64_t end = draft->journal->size; draft->old_size < end;) {
        if (!proto_buffer_resize(&draft->bytes, COPY_BYTES)) return ENOMEM;
        const uint64_t left = end - draft->old_size;
        const size_t size = left < COPY_BYTES ? (size_t)left : COPY_BYTES;
        int failure = file_read(draft->old_file, draft->bytes.data, size, draft->old_size);
        if (!failure) failure = file_write(draft->file, draft->bytes.data, size, draft->size);
        if (failure) return failure;
        draft->old_size += size;
        draft->size += size;
    }
    return 0;
}

/* Frames that come during the last sync are not on the disk when the draft takes over, so that sync
 * has to be a brief one. */
static int catch_up(draft *draft)
{
    for (int round = 0; round < MOST_CATCH_UPS; round++) {
        const uint64_t started = clock_now();
        int failure = copy_frames(draft);
        if (!failure) failure = file_sync(draft->file);
        if (failure) return failure;
        if (draft->old_size == draft->journal->size || clock_now() - started < BRIEF_SYNC) break;
    }
    return copy_frames(draft);
}

/* Needs the world's lock. After a failure of the journal's, its frames are not to be trusted. */
static int take_over(draft *draft)
{
    journal *journal = draft->journal;
    if (journal->removed || journal->failure_count != draft->failure_count) return ECANCELED;
    int failure = copy_frames(draft);
    if (!failure) failure = put_in_place(draft);
    if (!failure)
        journal_start_file(journal, draft->snapshot_size, draft->size, draft->replay_work);
    return failure;
}

static int renew(draft *draft)
{
    journal *journal = draft->journal;
    store *store = journal->store;

    /* A read-only world gains no frames, so its file may as well be gone. */
    int failure = file_open(store->folder, journal->name, O_RDONLY, &draft->old_file);
    if (failure == ENOENT && !journal->removed) journal_fail(journal, failure);
    if (failure && !journal->failure) return failure;
    failure = salvage_tail(journal);
    if (failure) return failure;

    proto_error error;
    world_entry_lock(journal->entry);
    failure = journal->removed ? ECANCELED : 0;
    if (!failure && dump_world(draft, store->context, &error) != PROTO_OK) failure = ENOMEM;
    world_entry_unlock(journal->entry);
    carom_context_trim(store->context, 0);

    if (!failure) failure = write_snapshot(draft);
    if (!failure) failure = catch_up(draft);
    if (failure) return failure;

    world_entry_lock(journal->entry);
    failure = take_over(draft);
    world_entry_unlock(journal->entry);
    if (failure) return failure;

    if (draft->size > draft->snapshot_size) failure = file_sync(draft->file);
    if (!failure) failure = folder_sync(store->folder);
    if (failure) {
        journal_fail(journal, failure);
    } else {
        journal_recover(journal, draft->failure_count);
    }
    return failure;
}

void snapshot_renew(journal *journal)
{
    const uint64_t started = clock_now();
    draft draft = draft_begin(journal);
    const int failure = renew(&draft);
    draft_end(&draft);
    journal->retry_at = 0;
    if (!failure || journal->removed) return;

    /* Trying holds up the world's readers, so most of the time is spent waiting. */
    const uint64_t now = clock_now();
    journal->retry_at = now + RETRY_READ_ONLY + RETRY_FACTOR * (now - started);
    if (journal->failure) return;
    journal->retry_at += RETRY_COMPACTION;
    log_line(LOG_WARNING, "cannot compact %s/%s, so its journal grows for now: %s",
             journal->store->options->data_dir, journal->name, file_error(failure).text);
}

static bool is_due(const journal *journal, uint64_t now)
{
    if (journal->damaged || now < journal->retry_at) return false;
    return journal->failure || journal->size >= journal->compact_at;
}

void snapshot_renew_due(store *store)
{
    for (journal *next, *due = journals_due(store, CHORE_COMPACT, is_due); due; due = next) {
        next = due->next_due[CHORE_COMPACT];
        if (!store->closing) snapshot_renew(due);
        journal_release(due);
    }
}
