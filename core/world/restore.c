/* Making a world from a dump. A right checksum proves nothing about who wrote it, so bodies go in
 * by the same door as any others, and all else is checked here. */
#include "world/body_serializer.h"
#include "world/dump_format.h"
#include "world/history_dump.h"
#include "world/tree.h"

enum { BODIES_AT_ONCE = 256 };

typedef struct restoration {
    uint32_t version, flags;
    bool simd;
    const carom_allocator *allocator;
    carom_world *world;
    scratch *scratch;
    shape_table shapes;
    scratch_array links;
    size_t link_count;
} restoration;

typedef struct parent_link {
    carom_id child, parent;
} parent_link;

static carom_status read_head(carom_context *context, deserializer *reader,
                              restoration *restoration)
{
    stored_settings stored;
    read_array(reader, DUMP_MAGIC_WORDS);
    restoration->version = read_word(reader);
    if (restoration->version >= 2) restoration->flags = read_word(reader);
    read_into(reader, &stored, SETTINGS_WORDS);
    uint64_t tick = read_long(reader);
    TRY(reader_check(context, reader));
    if (tick > MAX_TICK || stored.dims > 3 || stored.has_bounds > 1 ||
        restoration->flags & ~(uint32_t)DUMP_FLAGS) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "a flag, a setting or the tick is out of range");
    }
    const carom_settings settings = {.dims = (int)stored.dims,
                                     .history = stored.history,
                                     .index = (carom_index_kind)stored.index,
                                     .cell = stored.cell,
                                     .has_bounds = stored.has_bounds,
                                     .bounds = stored.bounds,
                                     .max_depth = stored.max_depth,
                                     .capacity = stored.capacity,
                                     .simd = restoration->simd};
    TRY(carom_world_create(context, &settings, restoration->allocator, &restoration->world));
    restoration->world->tick = tick;
    return CAROM_OK;
}

/* A parent may be younger than its child, so bodies go in as roots and are linked afterwards. */
static carom_status put_off_parent(carom_context *context, restoration *restoration,
                                   carom_body *body)
{
    if (body->parent == CAROM_NONE) return CAROM_OK;
    parent_link *links =
        scratch_reserve(restoration->links, restoration->link_count + 1, sizeof *links);
    if (!links) return context_out_of_memory(context);
    links[restoration->link_count++] = (parent_link){body->id, body->parent};
    body->parent = CAROM_NONE;
    return CAROM_OK;
}

static carom_status read_bodies(carom_context *context, deserializer *reader,
                                restoration *restoration)
{
    carom_world *world = restoration->world;
    size_t left;
    TRY(read_body_count(context, reader, world->dims, &left));
    SCRATCH_SCOPE(scratch, context);
    carom_body *bodies = scratch_alloc(scratch, BODIES_AT_ONCE, sizeof *bodies);
    shape_source *sources = scratch_alloc(scratch, BODIES_AT_ONCE, sizeof *sources);
    if (!bodies || !sources) return context_out_of_memory(context);
    if (left) TRY(world_reserve(context, world, &(needs){.bodies = left, .movers = 1}));

    while (left) {
        size_t count = left < BODIES_AT_ONCE ? left : BODIES_AT_ONCE;
        for (size_t i = 0; i < count; i++) {
            TRY(read_body(context, reader, world->dims, &bodies[i]));
            TRY(shape_table_resolve(context, &restoration->shapes, &bodies[i], &sources[i]));
            TRY(put_off_parent(context, restoration, &bodies[i]));
        }
        TRY(world_insert(context, world, &(put_list){bodies, sources, count}, 0));
        left -= count;
    }
    return CAROM_OK;
}

/* A cycle has no end, so it is too deep as well. */
static carom_status check_depth(carom_context *context, const carom_world *world, carom_id id)
{
    uint32_t slot = world_find(world, id);
    for (int depth = 0; depth < CAROM_MAX_TREE_DEPTH; depth++) {
        slot = world_extra(world, slot)->parent;
        if (slot == NO_SLOT) return CAROM_OK;
    }
    return context_fail(context, CAROM_BAD_ARGS, "body %u is too deep in the tree", id);
}

static carom_status link_bodies(carom_context *context, carom_world *world,
                                const parent_link *links, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t parent;
        TRY(world_require(context, world, links[i].parent, &parent));
        TRY(world_reserve(context, world, &(needs){.movers = 1, .forms = true, .extras = 2}));
        uint32_t child = world_find(world, links[i].child);
        world_unindex(world, child);
        tree_set_parent(world, child, parent);
    }
    for (size_t i = 0; i < count; i++) TRY(check_depth(context, world, links[i].child));
    for (uint32_t slot = 0; count && slot < world->slot_count; slot++) {
        uint32_t flags = world_cores(world)[slot].flags;
        if ((flags & (BODY_PARENT | BODY_CHILD)) == BODY_PARENT) world_refresh(world, slot);
    }
    world_settle(world);
    return CAROM_OK;
}

/* A start is any float: nested scales can take a child's place out of every range. */
static carom_status read_starts(carom_context *context, deserializer *reader, carom_world *world)
{
    if (world->slot_count) memset(world_marks(world), 0, world->slot_count);
    world->touched_count = 0;
    for (;;) {
        carom_id id = read_word(reader);
        TRY(reader_check(context, reader));
        if (id == CAROM_NONE) return CAROM_OK;
        uint32_t slot;
        TRY(world_require(context, world, id, &slot));
        world_touch(world, slot, world->dims);
        read_into(reader, world_start(world, slot, world->dims), (size_t)world->dims);
    }
}

static carom_status take_contact(carom_context *context, const carom_world *world,
                                 const carom_id *ids, contact *taken)
{
    bool severed = ids[0] > ids[1];
    carom_id low = ids[severed];
    carom_id high = ids[!severed];
    if (low == high || high == CAROM_NONE) {
        return context_fail(context, CAROM_BAD_ARGS, "a contact is not between two bodies");
    }
    *taken = (contact){(uint64_t)low << 32 | high, {NO_SLOT, NO_SLOT}};
    if (severed) return CAROM_OK;
    TRY(world_require(context, world, low, &taken->slots[0]));
    return world_require(context, world, high, &taken->slots[1]);
}

static carom_status read_contacts(carom_context *context, deserializer *reader, carom_world *world)
{
    size_t count = read_word(reader);
    const carom_id *ids = read_array(reader, 2 * (uint64_t)count);
    TRY(reader_check(context, reader));
    if (count && !buffer_reserve(&world->heap, &world->contacts, count, sizeof(contact))) {
        return context_out_of_memory(context);
    }
    contact *contacts = world->contacts.data;
    for (size_t i = 0; i < count; i++) {
        TRY(take_contact(context, world, ids + 2 * i, &contacts[i]));
        if (i && contacts[i].key <= contacts[i - 1].key) {
            return context_fail(context, CAROM_BAD_ARGS, "the contacts are out of order");
        }
    }
    world->contact_count = count;
    world->contacts_stale = true;
    return CAROM_OK;
}

static carom_status read_dump(carom_context *context, deserializer *reader, void *user)
{
    restoration *restoration = user;
    TRY(read_head(context, reader, restoration));
    if (restoration->version >= 2) {
        TRY(shape_table_read(restoration->scratch, reader, restoration->world,
                             &restoration->shapes));
    }
    TRY(read_bodies(context, reader, restoration));
    TRY(link_bodies(context, restoration->world, scratch_data(restoration->links),
                    restoration->link_count));
    TRY(read_starts(context, reader, restoration->world));
    TRY(read_contacts(context, reader, restoration->world));
    if (restoration->flags & CAROM_DUMP_HISTORY) {
        TRY(read_history(context, reader, restoration->world, &restoration->shapes));
    }
    if (reader_left(reader) == 0) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "it goes on after its last part");
}

static carom_status check_envelope(carom_context *context, const char *dump, size_t size)
{
    const size_t magic_size = DUMP_MAGIC_WORDS * WORD;
    if (size < magic_size + 2 * WORD || memcmp(dump, DUMP_MAGIC, magic_size) != 0) {
        return context_fail(context, CAROM_BAD_ARGS, "dump is not the dump of a world");
    }
    uint32_t version, checksum;
    memcpy(&version, dump + magic_size, WORD);
    memcpy(&checksum, dump + size - WORD, WORD);
    if (carom_checksum(dump, size - WORD) != checksum) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "dump is damaged or cut short: the checksum at byte %zu does not match",
                            size - WORD);
    }
    if (version >= 1 && version <= DUMP_VERSION) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS,
                        "dump is of format version %u, and this release reads up to %d", version,
                        DUMP_VERSION);
}

unsigned carom_dump_flags(const void *dump, size_t size)
{
    struct {
        char magic[DUMP_MAGIC_WORDS * WORD];
        uint32_t version, flags;
    } head;
    if (size < sizeof head) return 0;
    memcpy(&head, dump, sizeof head);
    bool has_flags = memcmp(head.magic, DUMP_MAGIC, sizeof head.magic) == 0 && head.version >= 2;
    return has_flags ? head.flags & DUMP_FLAGS : 0;
}

carom_status carom_world_restore(carom_context *context, const void *dump, size_t size, bool simd,
                                 const carom_allocator *allocator, carom_world **world)
{
    TRY(check_envelope(context, dump, size));
    SCRATCH_SCOPE(scratch, context);
    restoration restoration = {.simd = simd,
                               .allocator = allocator,
                               .scratch = scratch,
                               .links = scratch_array_in(scratch)};
    carom_status status = deserialize(context, "dump", dump, size - WORD, read_dump, &restoration);
    shape_table_release(restoration.world, &restoration.shapes);
    if (status == CAROM_OK) {
        *world = restoration.world;
        restoration.world->replay_work = 0;
    } else {
        carom_world_destroy(restoration.world);
    }
    return status;
}
