#include "server/store/sync.h"

#include <errno.h>
#include <fcntl.h>

#include "server/base/clock.h"

#define IDLE_AFTER (2 * SECOND)

static bool is_due(const journal *journal, uint64_t now)
{
    return journal->unsynced || (journal->in_use && now - journal->last_synced > IDLE_AFTER);
}

/* The descriptor is this thread's own, so the world's lock is not needed. */
static int sync_one(const journal *journal)
{
    const int folder = journal->store->folder;
    int file;
    int failure = file_open(folder, journal->name, O_WRONLY, &file);
    if (failure == EMFILE || failure == ENFILE) return folder_sync_all(folder);
    if (!failure) failure = file_sync(file);
    file_close(&file);
    return failure;
}

static void rest_if_free(journal *journal)
{
    if (!world_entry_try_lock(journal->entry, NULL)) return;
    journal_rest(journal);
    world_entry_unlock(journal->entry);
}

void sync_journals(store *store)
{
    journal *unsynced = NULL;
    size_t count = 0;
    for (journal *next, *due = journals_due(store, CHORE_SYNC, is_due); due; due = next) {
        next = due->next_due[CHORE_SYNC];
        if (atomic_exchange(&due->unsynced, false)) {
            due->next_due[CHORE_SYNC] = unsynced;
            unsynced = due;
            count++;
        } else {
            rest_if_free(due);
            journal_release(due);
        }
    }

    const bool all_synced = count > MOST_SYNCED_SINGLY && folder_sync_all(store->folder) == 0;
    for (journal *next; unsynced; unsynced = next) {
        next = unsynced->next_due[CHORE_SYNC];
        /* A failed sync is not tried again: the system may have thrown the data away. */
        const int failure = all_synced ? 0 : sync_one(unsynced);
        const bool dropped = failure == ENOENT && unsynced->removed;
        if (failure && !dropped) journal_fail(unsynced, failure);
        unsynced->last_synced = clock_now();
        journal_release(unsynced);
    }
}
