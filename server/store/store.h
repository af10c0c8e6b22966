/* Worlds on disk: each is one file in --data-dir, a snapshot and then a journal. The store's own
 * threads sync and compact them. A world that is not durable has a file only between a stop and the
 * next start. Calls that take a world or its journal need the world's lock. */
#ifndef CAROM_SERVER_STORE_STORE_H
#define CAROM_SERVER_STORE_STORE_H

#include "server/base/options.h"
#include "server/worlds/registry.h"

typedef struct store store;
typedef struct journal journal;

/* Locks the folder, and puts its worlds in the registry. Logs why not, and returns NULL. */
store *store_open(const options *options, memory *memory, registry *registry);

/* Call when nothing can keep the server from starting any more, and before any request runs. Until
 * then the files are as the last stop left them, so a start that fails loses nothing. */
void store_begin_serving(store *store);

typedef enum store_scope {
    STORE_DURABLE,    /* the durable worlds, as a crash would leave them */
    STORE_EVERYTHING, /* every world, with its history, epoch and idle_ttl */
} store_scope;

/* Once nothing else uses the worlds: stores them, and frees every journal. False if something could
 * not be stored. */
bool store_close(store *store, store_scope scope);

/* The worlds that are read-only or damaged, and the files too damaged to name one. For any thread.
 */
size_t store_unwritable(store *store);

/* Writes the world's first snapshot, and sets `entry->journal`. Blocks. A failure leaves nothing.
 */
proto_code store_add(store *store, carom_context *context, world_entry *entry, proto_error *error);

/* Deletes the world's file, even if it is read-only, or sets it aside if it is damaged, and clears
 * `entry->journal`. Blocks. */
proto_code store_remove(store *store, world_entry *entry, proto_error *error);

/* Before any use of a world but dropping it: PROTO_STORAGE if its file is damaged. Such an entry
 * holds an empty world, which stands for the name alone. Runs on a loop. */
proto_code store_check_sound(const world_entry *entry, proto_error *error);

/* Before a write: PROTO_STORAGE while the world is read-only. Runs on a loop. */
proto_code journal_check(const journal *journal, proto_error *error);

/* After every request to the world, and before its reply: hands the system all that it changed, as
 * one unit. Runs on a loop, and costs next to nothing if nothing changed. */
proto_code journal_commit(journal *journal, proto_error *error);

#endif
