/* What the parts of the store share. The world's lock is taken before the store's mutex. */
#ifndef CAROM_SERVER_STORE_JOURNAL_H
#define CAROM_SERVER_STORE_JOURNAL_H

#include "proto/wire/buffer.h"
#include "server/store/files.h"
#include "server/store/store.h"

/* Each chore has a thread, so that a long snapshot never delays a sync. */
typedef enum chore { CHORE_SYNC, CHORE_COMPACT, CHORE_COUNT } chore;

typedef struct store_thread {
    store *store;
    chore chore;
    uv_thread_t handle;
    uv_cond_t wake;
    bool started, called; /* `called` is under the mutex */
} store_thread;

struct store {
    const options *options;
    memory *memory;
    registry *registry;
    int folder, lock;
    size_t max_open_files; /* past these, a file is opened for each write */
    atomic_size_t open_files;
    atomic_bool closing;
    carom_context *context; /* for loading, and then for compacting */
    store_thread threads[CHORE_COUNT];

    bool serving;
    size_t nameless_files;
    journal *spent; /* until it serves: the files of worlds that are not durable, by `next` */

    uv_mutex_t mutex;
    journal *journals;
};

struct journal {
    store *store;
    world_entry *entry; /* with a reference */

    /* ---- Set when it is loaded ---- */
    bool damaged;  /* the file is never written */
    journal *twin; /* of a damaged world: another file that has its name, which this one owns */
    bool resumed;  /* the world has the epoch and history that a stop stored */
    bool torn;     /* the file has a tail that is yet to be copied; then for the compactor */

    /* ---- For whoever has the world's lock ---- */
    proto_buffer frame; /* of the request that is running; empty if it has changed nothing */
    int file;           /* or -1 */
    bool unsealed;      /* the file may end with a frame that has records */
    uint64_t snapshot_size;
    uint64_t replay_work; /* the world's, as far as `compact_at` allows for it */

    /* ---- For any thread ---- */
    _Atomic uint64_t size;       /* of the file, up to the end of its last whole frame */
    _Atomic uint64_t compact_at; /* a size, which comes down as replaying gets dearer */
    atomic_bool unsynced;
    atomic_bool in_use; /* it may hold a descriptor or a buffer */
    atomic_bool removed;
    atomic_int failure; /* an errno while the file may lack something that the world has */
    _Atomic uint64_t failure_count;

    /* ---- For one chore's thread ---- */
    journal *next_due[CHORE_COUNT];
    uint64_t last_synced, retry_at; /* by clock_now */

    /* ---- Under the store's mutex ---- */
    journal *previous, *next;
    size_t references;

    char name[]; /* of the file; never changes */
};

/* From then on the chores are the caller's to do. */
void store_stop_threads(store *store);

/* Not yet attached to its world. NULL when out of memory. */
journal *journal_create(store *store, world_entry *entry, const char *name);

/* From now on the world's writes go to the file. The rest is as for journal_start_file. */
void journal_attach(journal *journal, uint64_t snapshot_size, uint64_t size, uint64_t replay_work);

/* Ends that, and gives up the reference that the journal was made with. */
void journal_detach(journal *journal);

void journal_release(journal *journal);

/* The journals that `is_due` picks, each with a reference, linked by `next_due[chore]`. */
journal *journals_due(store *store, chore chore, bool (*is_due)(const journal *, uint64_t now));

/* Notes the sizes of a file that has just been read or written anew, and the world's replay work
 * as of its snapshot. Needs the world's lock. */
void journal_start_file(journal *journal, uint64_t snapshot_size, uint64_t size,
                        uint64_t replay_work);

/* Gives back the descriptor and the buffer. Needs the world's lock. */
void journal_rest(journal *journal);

/* Ends the file with an empty frame, so that damage to the last write cannot pass for a torn tail.
 * Needs the world's lock. */
void journal_seal(journal *journal);

/* Makes the world read-only until its file has been written anew. Any thread may call it. */
void journal_fail(journal *journal, int failure);

/* Undoes that, unless there has been a failure since `failure_count` was read. */
void journal_recover(journal *journal, uint64_t failure_count);

/* PROTO_STORAGE, with the system's reason. */
proto_code storage_error(proto_error *error, const char *what, int failure);

#endif
