#include "proto/methods/plain_host.h"

#include "proto/schema/host_limits.h"

typedef struct plain_entry {
    carom_world *world;
    host_terms terms;
    uint64_t epoch;
    char name[PROTO_MAX_WORLD_NAME + 1];
} plain_entry;

static plain_host *plain_of(const call *call)
{
    return (plain_host *)call->host;
}

static plain_entry *entry_at(const plain_host *plain, size_t index)
{
    return (plain_entry *)plain->entries.data + index;
}

static size_t count_worlds(const plain_host *plain)
{
    return plain->entries.size / sizeof(plain_entry);
}

static bool is_before(proto_text a, proto_text b)
{
    const int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order < 0 : a.size < b.size;
}

/* The index that the name has, or would have. */
static size_t place_of(const plain_host *plain, proto_text name)
{
    size_t low = 0, high = count_worlds(plain);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (is_before(proto_text_of(entry_at(plain, middle)->name), name)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static host_world find_world(call *call, proto_text name)
{
    const plain_host *plain = plain_of(call);
    const size_t place = place_of(plain, name);
    if (place == count_worlds(plain)) return (host_world){0};
    plain_entry *entry = entry_at(plain, place);
    return proto_text_is(name, entry->name) ? (host_world){entry->world, entry} : (host_world){0};
}

static proto_code make_room(plain_host *plain, proto_error *error)
{
    if (count_worlds(plain) >= plain->max_worlds) {
        return proto_fail(error, PROTO_TOO_LARGE,
                          "there are %zu worlds, all that max-worlds allows", count_worlds(plain));
    }
    if (proto_buffer_reserve(&plain->entries, sizeof(plain_entry))) return PROTO_OK;
    plain->entries.failure = PROTO_OK;
    return proto_fail(error, PROTO_OUT_OF_MEMORY, "out of memory");
}

static proto_code add_world(call *call, carom_world *world, host_terms terms)
{
    plain_host *plain = plain_of(call);
    if (make_room(plain, &call->error)) {
        carom_world_destroy(world);
        return call->error.code;
    }
    const size_t place = place_of(plain, call->name);
    plain_entry *entry = entry_at(plain, place);
    memmove(entry + 1, entry, (count_worlds(plain) - place) * sizeof *entry);
    plain->entries.size += sizeof *entry;
    *entry = (plain_entry){.world = world, .terms = terms, .epoch = ++plain->last_epoch};
    memcpy(entry->name, call->name.data, call->name.size);
    return PROTO_OK;
}

static proto_code drop_world(call *call)
{
    plain_host *plain = plain_of(call);
    plain_entry *entry = call->entry;
    carom_world_destroy(entry->world);
    plain->entries.size -= sizeof *entry;
    const plain_entry *end = entry_at(plain, count_worlds(plain));
    memmove(entry, entry + 1, (size_t)(end - entry) * sizeof *entry);
    return PROTO_OK;
}

static proto_code list_worlds(call *call)
{
    const plain_host *plain = plain_of(call);
    proto_put_array(call->out, count_worlds(plain));
    for (size_t i = 0; i < count_worlds(plain); i++) {
        proto_put_string(call->out, entry_at(plain, i)->name);
    }
    return PROTO_OK;
}

static host_report report(host *host)
{
    const plain_host *plain = (plain_host *)host;
    return (host_report){
        .memory = plain->memory, .connections = 1, .worlds = count_worlds(plain), .threads = 1};
}

static void *resize_counted(void *user, void *block, size_t old_size, size_t new_size)
{
    plain_host *plain = user;
    const carom_allocator *allocator = plain->host.buffers;
    void *resized = allocator->resize(allocator->user, block, old_size, new_size);
    if (resized || new_size == 0) plain->memory += new_size - old_size;
    return resized;
}

static host_terms terms_of(const call *call)
{
    return ((const plain_entry *)call->entry)->terms;
}

static uint64_t epoch_of(const call *call)
{
    return ((const plain_entry *)call->entry)->epoch;
}

static void renew_epoch(call *call)
{
    ((plain_entry *)call->entry)->epoch = ++plain_of(call)->last_epoch;
}

bool plain_host_init(plain_host *plain, const carom_allocator *allocator)
{
    *plain = (plain_host){.host = {.worlds = &plain->counted,
                                   .buffers = allocator,
                                   .node_name = "local",
                                   .address = "",
                                   .simd = true,
                                   .max_message = PROTO_DEFAULT_MAX_MESSAGE,
                                   .max_work = PROTO_DEFAULT_MAX_WORK,
                                   .max_pairs = PROTO_DEFAULT_MAX_PAIRS,
                                   .find = find_world,
                                   .add = add_world,
                                   .drop = drop_world,
                                   .list = list_worlds,
                                   .report = report,
                                   .terms = terms_of,
                                   .epoch = epoch_of,
                                   .renew_epoch = renew_epoch},
                          .max_worlds = PROTO_DEFAULT_MAX_WORLDS,
                          .replies = proto_buffer_make(allocator),
                          .counted = {resize_counted, plain},
                          .entries = proto_buffer_make(allocator),
                          .session.access = ACCESS_WRITE};
    plain->host.shapes = carom_shape_store_create(&plain->counted);
    if (!plain->host.shapes || !call_init(&plain->call, &plain->host)) {
        carom_shape_store_destroy(plain->host.shapes);
        return false;
    }
    plain->call.session = &plain->session;
    plain->call.out = &plain->replies;
    return true;
}

void plain_host_free(plain_host *plain)
{
    for (size_t i = 0; i < count_worlds(plain); i++) carom_world_destroy(entry_at(plain, i)->world);
    carom_shape_store_destroy(plain->host.shapes);
    proto_buffer_free(&plain->entries);
    proto_buffer_free(&plain->replies);
    session_end(&plain->session);
    call_free(&plain->call);
}

outcome plain_host_answer(plain_host *plain, const void *bytes, size_t size)
{
    proto_buffer_rewind(&plain->replies, 0);
    plain->call.compact = plain->compact;
    return dispatch_bytes(&plain->call, bytes, size);
}

carom_world *plain_host_world(plain_host *plain, proto_text name)
{
    return find_world(&plain->call, name).world;
}
