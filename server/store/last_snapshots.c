#include "server/store/last_snapshots.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "server/base/log.h"
#include "server/store/format.h"
#include "server/store/salvage.h"
#include "server/store/sync.h"

/* Drafts go to the disk in groups that share their syncs, since a stop has only seconds. A group's
 * size bounds the room that it needs. */
enum { GROUP_FILES = 256, GROUP_BYTES = 64 << 20 };

typedef struct last_snapshot {
    world_entry *entry;
    file_name name;
    int failure;
} last_snapshot;

typedef struct stop {
    store *store;
    store_scope scope;
    size_t written, lost;
    size_t count;
    uint64_t bytes;
    last_snapshot group[GROUP_FILES];
} stop;

/* A history can be most of the server's memory, so it is not copied on its way. */
typedef struct file_sink {
    int file, failure;
    uint64_t offset;
} file_sink;

static bool write_piece(void *user, const void *bytes, size_t size)
{
    file_sink *sink = user;
    sink->failure = file_write(sink->file, bytes, size, sink->offset);
    sink->offset += size;
    return !sink->failure;
}

static int fill_draft(stop *stop, const world_entry *entry, int file)
{
    const bool whole = stop->scope == STORE_EVERYTHING;
    const unsigned flags =
        (entry->journal ? CAROM_DUMP_DURABLE : 0u) | (whole ? CAROM_DUMP_HISTORY : 0u);
    const size_t start = format_head_size(entry->name);
    file_sink sink = {file, .offset = start};
    if (carom_world_dump_with(stop->store->context, entry->world, flags,
                              (carom_sink){write_piece, &sink}) != CAROM_OK) {
        return sink.failure ? sink.failure : ENOMEM;
    }
    stop->bytes += sink.offset;

    uint8_t head[FORMAT_MAX_HEAD];
    const stop_terms terms = {whole ? entry->epoch : 0, entry->idle_ttl};
    format_head(head, entry->name, terms, sink.offset - start);
    return file_write(file, head, start, 0);
}

static int write_draft(stop *stop, last_snapshot *snapshot)
{
    journal *journal = snapshot->entry->journal;
    if (journal) snprintf(snapshot->name.text, sizeof snapshot->name.text, "%s", journal->name);
    int file = -1;
    int failure =
        journal ? salvage_tail(journal) : file_name_make(snapshot->entry->name, &snapshot->name);
    if (failure) return failure;
    const int folder = stop->store->folder;
    const file_name draft = file_name_of_draft(snapshot->name.text);
    failure = file_open(folder, draft.text, O_WRONLY | O_CREAT | O_TRUNC, &file);
    if (!failure) failure = fill_draft(stop, snapshot->entry, file);
    if (failure && file >= 0) unlinkat(folder, draft.text, 0);
    file_close(&file);
    return failure;
}

static int put_in_place(int folder, const last_snapshot *snapshot, bool synced)
{
    const file_name draft = file_name_of_draft(snapshot->name.text);
    int file = -1;
    int failure = synced ? 0 : file_open(folder, draft.text, O_WRONLY, &file);
    if (!failure && !synced) failure = file_sync(file);
    file_close(&file);
    if (!failure && renameat(folder, draft.text, folder, snapshot->name.text) != 0) failure = errno;
    if (failure) unlinkat(folder, draft.text, 0);
    return failure;
}

static void report(stop *stop, const world_entry *entry, int failure)
{
    journal *journal = entry->journal;
    const proto_quoted name = proto_quote(entry->name);
    if (!failure) {
        if (journal) journal->failure = 0;
        stop->written++;
    } else if (!journal) {
        log_line(LOG_ERROR, "world %s could not be stored, and is lost: %s", name.text,
                 file_error(failure).text);
        stop->lost++;
    } else if (!journal->failure) {
        log_line(LOG_WARNING, "world %s keeps its journal, and so loses its history and epoch: %s",
                 name.text, file_error(failure).text);
        stop->lost += stop->scope == STORE_EVERYTHING;
    }
}

static void finish_group(stop *stop)
{
    if (stop->count == 0) return;
    const int folder = stop->store->folder;
    const bool synced = stop->count > MOST_SYNCED_SINGLY && folder_sync_all(folder) == 0;
    last_snapshot *const end = stop->group + stop->count;
    for (last_snapshot *snapshot = stop->group; snapshot < end; snapshot++) {
        if (!snapshot->failure) snapshot->failure = put_in_place(folder, snapshot, synced);
    }
    const int failure = folder_sync(folder);
    for (const last_snapshot *snapshot = stop->group; snapshot < end; snapshot++) {
        report(stop, snapshot->entry, snapshot->failure ? snapshot->failure : failure);
    }
    stop->count = 0;
    stop->bytes = 0;
}

static void add(stop *stop, world_entry *entry)
{
    last_snapshot *snapshot = &stop->group[stop->count++];
    snapshot->entry = entry;
    snapshot->failure = write_draft(stop, snapshot);
    if (stop->count == GROUP_FILES || stop->bytes >= GROUP_BYTES) finish_group(stop);
}

/* Worlds that the disk does not hold at all go first, in case the room or the time runs out. */
static void write_all(stop *stop, const world_list *worlds)
{
    const bool everything = stop->scope == STORE_EVERYTHING;
    for (size_t i = 0; everything && i < worlds->count; i++) {
        if (!worlds->items[i]->journal) add(stop, worlds->items[i]);
    }
    finish_group(stop);
    for (size_t i = 0; i < worlds->count; i++) {
        const journal *journal = worlds->items[i]->journal;
        if (!journal || journal->damaged) continue;
        if (everything || journal->failure || journal->size > journal->snapshot_size) {
            add(stop, worlds->items[i]);
        }
    }
    finish_group(stop);
}

bool write_last_snapshots(store *store, store_scope scope)
{
    stop stop = {.store = store, .scope = scope};
    world_list worlds;
    if (!registry_list(store->registry, &worlds)) {
        log_line(LOG_ERROR, "cannot list the worlds to store: out of memory");
        return scope != STORE_EVERYTHING;
    }
    write_all(&stop, &worlds);
    registry_list_free(store->registry, &worlds);
    if (scope == STORE_EVERYTHING) {
        log_line(LOG_INFO, "stored %zu world%s in %s", stop.written, stop.written == 1 ? "" : "s",
                 store->options->data_dir);
    }
    return stop.lost == 0;
}
