/* A connection's bytes, scanned and answered by a server with no sockets. It starts with the worlds
 * "2d" and "3d", whose records must replay to whatever the requests make of them. */
#include "proto/wire/scan.h"
#include "server/methods/dispatch.h"
#include "worlds.h"

enum { MAX_MESSAGE = 1 << 18 };

typedef struct stage_world {
    uint8_t dump[1024];
    size_t dump_size;
    world_entry *entry;
    proto_buffer records;
} stage_world;

static carom_world *restored(carom_context *context, const stage_world *world,
                             const carom_allocator *allocator)
{
    carom_world *made;
    REQUIRE(!carom_world_restore(context, world->dump, world->dump_size, true, allocator, &made),
            carom_context_error(context));
    return made;
}

static void add_world(server *server, carom_context *context, const char *name, stage_world *world)
{
    if (world->dump_size == 0) {
        char path[4096];
        snprintf(path, sizeof path, FIXTURES "/storage/v1-%s.dump", name);
        FILE *file = fopen(path, "rb");
        REQUIRE(file, path);
        world->dump_size = fread(world->dump, 1, sizeof world->dump, file);
        fclose(file);
    }
    proto_error error;
    REQUIRE(!registry_reserve(&server->registry, proto_text_of(name), &world->entry, &error),
            name);
    world->entry->world = restored(context, world, &server->memory.worlds);
    world->records = proto_buffer_make(&server->memory.vital);
    carom_world_record(world->entry->world, (carom_sink){proto_buffer_append, &world->records});
    world_entry_unlock(world->entry);
}

static void check_world(server *server, carom_context *context, stage_world *world)
{
    if (world->entry->world && world->records.size) {
        carom_world *twin = restored(context, world, &server->memory.vital);
        REQUIRE(!carom_world_replay(context, twin, world->records.data, world->records.size),
                carom_context_error(context));
        require_alike(context, world->entry->world, twin, &server->memory);
        require_storable(context, twin, &server->memory);
        carom_world_destroy(twin);
    }
    proto_buffer_free(&world->records);
    world_entry_release(world->entry);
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

static void serve(server *server, const uint8_t *data, size_t size)
{
    session session = {.access = ACCESS_WRITE};
    proto_buffer reply = proto_buffer_make(&server->memory.buffers);
    for (size_t used; size && (used = scan_message(data, size)); data += used, size -= used) {
        uint8_t *message = copy_of(data, used);
        const outcome outcome = dispatch_blocking(server, &session, message, &reply);
        free(message);
        if (reply.size) check_reply(&reply);
        proto_buffer_rewind(&reply, 0);
        if (outcome.hang_up) break;
    }
    proto_buffer_free(&reply);
    session_end(server, &session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static metrics counts;
    static stage_world worlds[2];
    server server = {.options = {.threads = 1,
                                 .simd = true,
                                 .node_name = "fuzz",
                                 .max_memory = FUZZ_MEMORY,
                                 .max_message = MAX_MESSAGE,
                                 .max_work = FUZZ_WORK,
                                 .max_pairs = FUZZ_PAIRS,
                                 .max_worlds = 5},
                     .metrics = &counts};
    memory_init(&server.memory, FUZZ_MEMORY);
    REQUIRE(registry_init(&server.registry, &server.memory, server.options.max_worlds), "");
    carom_context *context = carom_context_create(&server.memory.vital);
    add_world(&server, context, "2d", &worlds[0]);
    add_world(&server, context, "3d", &worlds[1]);

    serve(&server, data, size);

    for (int i = 0; i < 2; i++) check_world(&server, context, &worlds[i]);
    carom_context_destroy(context);
    registry_free(&server.registry);
    REQUIRE(memory_used(&server.memory) == 0, "a leak");
    return 0;
}
