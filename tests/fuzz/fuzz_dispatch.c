/* A connection's bytes, scanned and answered by the plain host. It starts with the worlds
 * "2d" and "3d", whose records must replay to whatever the requests make of them. */
#include "proto/methods/plain_host.h"
#include "worlds.h"

enum { MAX_MESSAGE = 1 << 18 };

typedef struct stage_world {
    uint8_t dump[1024];
    size_t dump_size;
    carom_world *served; /* NULL once it has been dropped */
    proto_buffer records;
} stage_world;

static stage_world worlds[2];
static proto_code (*plain_drop)(call *call);

static proto_code drop_and_note(call *call)
{
    for (int i = 0; i < 2; i++) {
        if (worlds[i].served == call->world) worlds[i].served = NULL;
    }
    return plain_drop(call);
}

static carom_world *restored(carom_context *context, const stage_world *world,
                             const carom_allocator *allocator)
{
    carom_world *made;
    REQUIRE(!carom_world_restore(context, world->dump, world->dump_size, true, allocator, &made),
            carom_context_error(context));
    return made;
}

static void add_world(host *host, memory *memory, carom_context *context, const char *name,
                      stage_world *world)
{
    if (world->dump_size == 0) {
        char path[4096];
        snprintf(path, sizeof path, FIXTURES "/storage/v1-%s.dump", name);
        FILE *file = fopen(path, "rb");
        REQUIRE(file, path);
        world->dump_size = fread(world->dump, 1, sizeof world->dump, file);
        fclose(file);
    }
    world->served = restored(context, world, &memory->worlds);
    call call = {.host = host, .name = proto_text_of(name)};
    REQUIRE(!host->add(&call, world->served, (host_terms){0}), name);
    world->records = proto_buffer_make(&memory->vital);
    carom_world_record(world->served, (carom_sink){proto_buffer_append, &world->records});
}

static void check_world(memory *memory, carom_context *context, stage_world *world)
{
    if (world->served && world->records.size) {
        carom_world *twin = restored(context, world, &memory->vital);
        REQUIRE(!carom_world_replay(context, twin, world->records.data, world->records.size),
                carom_context_error(context));
        require_alike(context, world->served, twin, memory);
        require_storable(context, twin, memory);
        carom_world_destroy(twin);
    }
    proto_buffer_free(&world->records);
}

/* The size of the first message, or 0. How its bytes were split up must not matter. */
static size_t scan_message(const uint8_t *data, size_t size)
{
    const proto_scan_limits limits = {MAX_MESSAGE, PROTO_MAX_VALUES, PROTO_MAX_NESTING};
    proto_scan whole = {0}, split = {0};
    const proto_scan_result result = proto_scan_feed(&whole, data, size, &limits);
    proto_scan_result split_result = PROTO_SCAN_MORE;
    for (size_t got = 0; got < size && split_result == PROTO_SCAN_MORE;) {
        got += 1 + got / 2;
        split_result = proto_scan_feed(&split, data, got < size ? got : size, &limits);
    }
    REQUIRE(split_result == result, "the scans differ");
    if (result != PROTO_SCAN_DONE) {
        (void)proto_peek_request(data, size);
        return 0;
    }
    REQUIRE(split.size == whole.size && whole.size <= size, "the scans differ");
    return whole.size;
}

static void check_reply(const proto_buffer *reply)
{
    const proto_scan_limits limits = {MAX_MESSAGE, UINT32_MAX, PROTO_SCAN_DEPTH};
    proto_scan scan = {0};
    REQUIRE(proto_scan_feed(&scan, reply->data, reply->size, &limits) == PROTO_SCAN_DONE &&
                scan.size == reply->size,
            "the reply is not one whole value");
}

static void serve(plain_host *plain, const uint8_t *data, size_t size)
{
    for (size_t used; size && (used = scan_message(data, size)); data += used, size -= used) {
        uint8_t *message = copy_of(data, used);
        const outcome outcome = plain_host_answer(plain, message, used);
        free(message);
        if (plain->replies.size) check_reply(&plain->replies);
        if (outcome.hang_up) break;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    memory memory;
    memory_init(&memory, FUZZ_MEMORY);
    plain_host plain;
    REQUIRE(plain_host_init(&plain, &memory.buffers), "");
    host *host = &plain.host;
    host->worlds = &memory.worlds;
    host->set_freeing = memory_set_freeing;
    host->max_memory = FUZZ_MEMORY;
    host->max_message = MAX_MESSAGE;
    host->max_work = FUZZ_WORK;
    host->max_pairs = FUZZ_PAIRS;
    plain.max_worlds = 5;
    plain_drop = host->drop;
    host->drop = drop_and_note;
    carom_context *context = carom_context_create(&memory.vital);
    add_world(host, &memory, context, "2d", &worlds[0]);
    add_world(host, &memory, context, "3d", &worlds[1]);

    serve(&plain, data, size);

    for (int i = 0; i < 2; i++) check_world(&memory, context, &worlds[i]);
    carom_context_destroy(context);
    plain_host_free(&plain);
    REQUIRE(memory_used(&memory) == 0, "a leak");
    return 0;
}
