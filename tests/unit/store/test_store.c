/* The store on a disk that fails. Its threads are stopped, and each test does their chores. */
#include <dirent.h>
#include <glob.h>
#include <unistd.h>

#include "faults.h"
#include "server/store/format.h"
#include "server/store/snapshot.h"
#include "server/store/sync.h"
#include "support/allocator.h"
#include "support/kept_world.h"

static struct {
    options options;
    memory memory;
    registry registry;
    store *store;
    char folder[4096];
    ledger ledger;
    size_t descriptors;
    carom_context *context;
    world_entry *entry; /* the world of the test, unlocked but when it is written */
    carom_id next_id;
    proto_error error;
} rig;

static size_t count_descriptors(void)
{
    DIR *entries = opendir("/dev/fd");
    assert_non_null(entries);
    size_t count = 0;
    while (readdir(entries)) count++;
    closedir(entries);
    return count;
}

static glob_t find_files(const char *pattern)
{
    char path[sizeof rig.folder + 16];
    snprintf(path, sizeof path, "%s/%s", rig.folder, pattern);
    glob_t found = {0};
    (void)glob(path, 0, NULL, &found);
    return found;
}

/* Beside the lock there are this many worlds, and no drafts. */
static void assert_files(size_t worlds)
{
    glob_t found = find_files("*.*");
    assert_int_equal(found.gl_pathc, worlds);
    for (size_t i = 0; i < worlds; i++)
        assert_true(file_name_ends_with(found.gl_pathv[i], ".world"));
    globfree(&found);
}

static void heal(void)
{
    faults = (disk_faults){0};
    rig.ledger.fail_from = 0;
}

static bool open_store(void)
{
    rig.store = store_open(&rig.options, &rig.memory, &rig.registry);
    if (rig.store) store_stop_threads(rig.store);
    if (rig.store) store_begin_serving(rig.store);
    rig.entry = registry_find(&rig.registry, proto_text_of("w"));
    return rig.store;
}

static bool close_store(void)
{
    const bool stored = !rig.store || store_close(rig.store, STORE_DURABLE);
    heal();
    if (rig.entry) world_entry_release(rig.entry);
    registry_free(&rig.registry);
    assert_int_equal(rig.ledger.bytes, 0);
    assert_int_equal(count_descriptors(), rig.descriptors);
    assert_true(registry_init(&rig.registry, &rig.memory, 1000));
    return stored;
}

static void begin(void)
{
    memset(&rig, 0, sizeof rig);
    heal();
    const char *scratch = getenv("TMPDIR");
    snprintf(rig.folder, sizeof rig.folder, "%s/carom-store-XXXXXX", scratch ? scratch : "/tmp");
    assert_non_null(mkdtemp(rig.folder));
    rig.options = (options){.data_dir = rig.folder, .compact_after = 1 << 20};
    memory *memory = &rig.memory;
    memory_init(memory, 0);
    memory->worlds = memory->buffers = memory->vital = ledger_allocator(&rig.ledger);
    assert_true(registry_init(&rig.registry, memory, 1000));
    rig.descriptors = count_descriptors();
    rig.context = carom_context_create(NULL);
    rig.next_id = 100;
    assert_true(open_store());
    heal();
}

static void end(void)
{
    assert_true(close_store());
    registry_free(&rig.registry);
    carom_context_destroy(rig.context);
    glob_t found = find_files("*");
    for (size_t i = 0; i < found.gl_pathc; i++) unlink(found.gl_pathv[i]);
    globfree(&found);
    assert_int_equal(rmdir(rig.folder), 0);
}

/* Reserves the name, with a world that is not durable yet. */
static void make_world(const char *name)
{
    if (rig.entry) world_entry_release(rig.entry);
    assert_int_equal(registry_reserve(&rig.registry, proto_text_of(name), &rig.entry, &rig.error),
                     0);
    rig.entry->world = kept_world(rig.context, 2);
    world_entry_unlock(rig.entry);
}

static proto_code add(void)
{
    world_entry_lock(rig.entry);
    const proto_code code = store_add(rig.store, rig.context, rig.entry, &rig.error);
    world_entry_unlock(rig.entry);
    return code;
}

/* An insert and a tick, as one request. */
static proto_code write_world(void)
{
    PROTO_TRY(journal_check(rig.entry->journal, &rig.error));
    world_entry_lock(rig.entry);
    const carom_body body = kept_body(rig.next_id++, 2);
    assert_int_equal(carom_world_insert(rig.context, rig.entry->world, &body, 1, 0), CAROM_OK);
    assert_int_equal(carom_world_tick(rig.context, rig.entry->world, &(carom_tick){0}), CAROM_OK);
    const proto_code code = journal_commit(rig.entry->journal, &rig.error);
    world_entry_unlock(rig.entry);
    return code;
}

static void write_well(void)
{
    assert_int_equal(write_world(), PROTO_OK);
}

static proto_code drop(void)
{
    world_entry_lock(rig.entry);
    const proto_code code = store_remove(rig.store, rig.entry, &rig.error);
    if (code == PROTO_OK) registry_remove(&rig.registry, rig.entry);
    world_entry_unlock(rig.entry);
    return code;
}

static void begin_with_world(void)
{
    begin();
    make_world("w");
    assert_int_equal(add(), PROTO_OK);
    write_well();
    heal();
}

static bytes in_memory(void)
{
    return dump_of(rig.context, rig.entry->world);
}

/* The world that a server would find if this one were killed now. */
static bytes on_disk(void)
{
    assert_files(1);
    glob_t found = find_files("*.world");
    bytes file = read_file(found.gl_pathv[0]);
    globfree(&found);
    stored_world stored;
    assert_int_equal(
        format_read(rig.context, file.data, file.size, true, NULL, &stored, &rig.error), PROTO_OK);
    bytes dump = dump_of(rig.context, stored.world);
    carom_world_destroy(stored.world);
    free(file.data);
    return dump;
}

static void assert_recovers(void)
{
    heal();
    if (rig.entry->journal->failure) snapshot_renew(rig.entry->journal);
    assert_same_bytes(on_disk(), in_memory());
    write_well();
    bytes kept = in_memory();
    assert_true(close_store());
    assert_true(open_store());
    assert_same_bytes(in_memory(), kept);
}

/* ---- Each call and each allocation, failed in turn ---- */

typedef enum fault_kind { ONE_CALL, ALL_CALLS, ALLOCATIONS, FAULT_KINDS } fault_kind;

static fault_kind kind;
static size_t allowed;
static bool struck;

static void arm(void)
{
    faults.fail_at = kind == ALLOCATIONS ? 0 : faults.calls + allowed + 1;
    faults.lasting = kind == ALL_CALLS;
    rig.ledger.fail_from = kind == ALLOCATIONS ? rig.ledger.calls + allowed + 1 : 0;
}

/* Whether the fault came to pass. */
static bool disarm(void)
{
    struck = kind == ALLOCATIONS ? rig.ledger.calls >= rig.ledger.fail_from
                                 : faults.calls >= faults.fail_at;
    heal();
    return struck;
}

/* Returns how many faults there were. */
static size_t with_each_fault(void (*trial)(void))
{
    size_t count = 0;
    for (kind = 0; kind < FAULT_KINDS; kind++) {
        for (allowed = 0, struck = true; struck; allowed++, count += struck) {
            trial();
            end();
        }
    }
    return count;
}

static void try_adding(void)
{
    begin();
    make_world("w");
    arm();
    const proto_code code = add();
    if (disarm()) {
        assert_int_equal(code, kind == ALLOCATIONS ? PROTO_OUT_OF_MEMORY : PROTO_STORAGE);
        assert_null(rig.entry->journal);
        assert_files(0);
        assert_int_equal(add(), PROTO_OK);
    }
    assert_recovers();
}

TEST(a_world_that_cannot_be_added_leaves_nothing)
{
    assert_in_range(with_each_fault(try_adding), 12, 99);
}

static void try_writing(void)
{
    begin_with_world();
    journal_rest(rig.entry->journal);
    bytes before = in_memory();
    arm();
    const proto_code code = write_world();
    assert_int_equal(code, disarm() ? PROTO_STORAGE : PROTO_OK);
    if (struck) {
        assert_same_bytes(on_disk(), before);
        assert_int_equal(write_world(), PROTO_STORAGE);
        assert_int_equal(journal_commit(rig.entry->journal, &rig.error), PROTO_OK);
    } else {
        free(before.data);
    }
    assert_recovers();
}

TEST(a_write_that_fails_is_absent_until_the_world_recovers)
{
    assert_in_range(with_each_fault(try_writing), 5, 99);
}

static void try_syncing(void)
{
    begin_with_world();
    arm();
    sync_journals(rig.store);
    assert_int_equal(journal_check(rig.entry->journal, &rig.error), disarm() ? PROTO_STORAGE : 0);
    assert_recovers();
}

TEST(a_sync_that_fails_makes_the_world_read_only)
{
    assert_int_equal(with_each_fault(try_syncing), 4);
}

static bytes acknowledged;

static void write_meanwhile(void)
{
    if (write_world() != PROTO_OK) return;
    free(acknowledged.data);
    acknowledged = in_memory();
}

static void try_compacting(void)
{
    begin_with_world();
    acknowledged = in_memory();
    faults.before_sync = write_meanwhile;
    arm();
    snapshot_renew(rig.entry->journal);
    disarm();
    assert_same_bytes(on_disk(), acknowledged);
    assert_recovers();
}

TEST(a_compaction_that_fails_loses_no_write_from_before_or_during_it)
{
    assert_in_range(with_each_fault(try_compacting), 20, 99);
}

static void try_recovering(void)
{
    begin_with_world();
    faults.fail_at = 1;
    assert_int_equal(write_world(), PROTO_STORAGE);
    arm();
    snapshot_renew(rig.entry->journal);
    const bool writable = journal_check(rig.entry->journal, &rig.error) == PROTO_OK;
    assert_true(disarm() || writable);
    if (writable) assert_same_bytes(on_disk(), in_memory());
    assert_recovers();
}

TEST(a_world_takes_writes_again_only_once_all_of_it_is_stored)
{
    assert_in_range(with_each_fault(try_recovering), 12, 99);
}

static void try_dropping(void)
{
    begin_with_world();
    arm();
    const proto_code code = drop();
    assert_int_equal(code, disarm() ? PROTO_STORAGE : PROTO_OK);
    if (struck) {
        assert_recovers();
        assert_int_equal(drop(), PROTO_OK);
    }
    assert_files(0);
}

TEST(a_drop_that_fails_keeps_the_world)
{
    assert_int_equal(with_each_fault(try_dropping), 4);
}

static void try_closing(void)
{
    begin_with_world();
    bytes kept = in_memory();
    arm();
    const bool stored = store_close(rig.store, STORE_DURABLE);
    rig.store = NULL;
    /* The journal is synced within three calls, and all that comes after it may fail. */
    assert_int_equal(stored, !(disarm() && kind == ALL_CALLS && allowed < 3));
    close_store();
    assert_true(open_store());
    assert_same_bytes(in_memory(), kept);
}

TEST(closing_tells_whether_all_was_stored)
{
    assert_in_range(with_each_fault(try_closing), 20, 99);
}

static void try_stopping(void)
{
    begin();
    make_world("w");
    rig.entry->idle_ttl = 7;
    const uint64_t epoch = rig.entry->epoch;
    bytes kept = dump_with(rig.context, rig.entry->world, CAROM_DUMP_HISTORY);
    arm();
    const bool stored = store_close(rig.store, STORE_EVERYTHING);
    rig.store = NULL;
    assert_int_equal(stored, !disarm());
    close_store();
    assert_true(open_store());
    assert_files(0);
    assert_true(rig.entry || !stored);
    if (!rig.entry) {
        free(kept.data);
        return;
    }
    assert_true(rig.entry->epoch == epoch && rig.entry->idle_ttl == 7 && !rig.entry->journal);
    assert_same_bytes(dump_with(rig.context, rig.entry->world, CAROM_DUMP_HISTORY), kept);
}

TEST(a_stop_stores_a_world_that_is_not_durable_whole_or_says_that_it_did_not)
{
    assert_in_range(with_each_fault(try_stopping), 14, 99);
}

static void add_tail(const char *path)
{
    FILE *file = fopen(path, "ab");
    assert_true(file && fputs("half a frame", file) >= 0 && fclose(file) == 0);
}

/* Every copy is whole. They are deleted. */
static void assert_tail_was_copied(void)
{
    glob_t found = find_files("*.torn");
    assert_true(found.gl_pathc > 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        bytes tail = {0};
        bytes_add(&tail, "half a frame", 12);
        assert_same_bytes(read_file(found.gl_pathv[i]), tail);
        unlink(found.gl_pathv[i]);
    }
    globfree(&found);
}

static void try_opening(void)
{
    begin_with_world();
    bytes kept = in_memory();
    assert_true(close_store());
    glob_t found = find_files("*.world");
    add_tail(found.gl_pathv[0]);
    globfree(&found);

    arm();
    /* A file that the disk cannot open is left out of that start, and is whole at the next. */
    const bool opened = open_store() && rig.entry;
    assert_true(disarm() || opened);
    if (!opened) {
        close_store();
        assert_true(open_store());
    }
    assert_same_bytes(in_memory(), kept);
    if (rig.entry->journal->failure) snapshot_renew(rig.entry->journal);
    assert_tail_was_copied();
    assert_recovers();
}

TEST(a_start_that_fails_harms_no_file)
{
    assert_in_range(with_each_fault(try_opening), 20, 299);
}

/* ---- With a sound disk ---- */

static void assert_calls(const char *trace)
{
    assert_string_equal(faults.trace, trace);
    heal();
}

TEST(data_is_synced_before_a_rename_and_the_folder_after_it)
{
    begin();
    make_world("w");
    assert_int_equal(add(), PROTO_OK);
    assert_calls("OWSRF");
    write_well();
    write_well();
    assert_int_equal(journal_commit(rig.entry->journal, &rig.error), PROTO_OK);
    assert_calls("OWW");
    sync_journals(rig.store);
    sync_journals(rig.store);
    assert_calls("OS");
    snapshot_renew(rig.entry->journal);
    assert_calls("OOWSRF");
    assert_int_equal(drop(), PROTO_OK);
    assert_calls("UF");
    end();
}

TEST(a_start_that_never_serves_leaves_what_the_stop_stored)
{
    begin();
    make_world("w");
    assert_true(store_close(rig.store, STORE_EVERYTHING));
    for (store_scope scope = STORE_DURABLE; scope <= STORE_EVERYTHING; scope++) {
        rig.store = NULL;
        close_store();
        rig.entry = NULL;
        assert_true(store_close(store_open(&rig.options, &rig.memory, &rig.registry), scope));
        assert_files(1);
    }
    end();
}

TEST(a_journal_is_compacted_for_what_it_costs_to_replay)
{
    enum { PARTS = 1000 };
    begin_with_world();
    carom_world *world = rig.entry->world;
    for (carom_id id = 1000; id < 1000 + PARTS; id++) {
        carom_body part = carom_body_default(id);
        part.parent = 0;
        assert_int_equal(carom_world_insert(rig.context, world, &part, 1, 0), CAROM_OK);
    }
    const journal *journal = rig.entry->journal;
    for (int lap = 0; lap < 2; lap++) {
        int moves = 0;
        for (; journal->size < journal->compact_at; moves++) {
            const carom_moves move = {1, (carom_id[]){0}, (float[]){(float)moves, 0}, NULL};
            assert_int_equal(carom_world_move(rig.context, world, move, 0, NULL), CAROM_OK);
            assert_int_equal(journal_commit(rig.entry->journal, &rig.error), PROTO_OK);
        }
        assert_in_range(moves, 50, 80);
        snapshot_renew(rig.entry->journal);
    }
    end();
}

static void drop_meanwhile(void)
{
    assert_int_equal(drop(), PROTO_OK);
}

TEST(a_world_dropped_while_it_is_compacted_stays_gone)
{
    begin_with_world();
    journal *journal = rig.entry->journal;
    journal->references++;
    faults.before_sync = drop_meanwhile;
    snapshot_renew(journal);
    journal_release(journal);
    assert_files(0);
    end();
}

TEST(many_worlds_share_a_few_descriptors_and_one_sync)
{
    begin();
    rig.store->max_open_files = 5;
    const size_t before = count_descriptors();
    for (int i = 0; i < 100; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        make_world(name);
        assert_int_equal(add(), PROTO_OK);
        write_well();
    }
    assert_int_equal(count_descriptors(), before + 5);
    heal();
    sync_journals(rig.store);
    assert_calls("A");

    for (journal *each = rig.store->journals; each; each = each->next) each->last_synced = 0;
    sync_journals(rig.store);
    assert_int_equal(count_descriptors(), before);
    end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_that_cannot_be_added_leaves_nothing),
        cmocka_unit_test(a_write_that_fails_is_absent_until_the_world_recovers),
        cmocka_unit_test(a_sync_that_fails_makes_the_world_read_only),
        cmocka_unit_test(a_compaction_that_fails_loses_no_write_from_before_or_during_it),
        cmocka_unit_test(a_world_takes_writes_again_only_once_all_of_it_is_stored),
        cmocka_unit_test(a_drop_that_fails_keeps_the_world),
        cmocka_unit_test(closing_tells_whether_all_was_stored),
        cmocka_unit_test(a_stop_stores_a_world_that_is_not_durable_whole_or_says_that_it_did_not),
        cmocka_unit_test(a_start_that_never_serves_leaves_what_the_stop_stored),
        cmocka_unit_test(a_journal_is_compacted_for_what_it_costs_to_replay),
        cmocka_unit_test(a_start_that_fails_harms_no_file),
        cmocka_unit_test(data_is_synced_before_a_rename_and_the_folder_after_it),
        cmocka_unit_test(a_world_dropped_while_it_is_compacted_stays_gone),
        cmocka_unit_test(many_worlds_share_a_few_descriptors_and_one_sync),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
