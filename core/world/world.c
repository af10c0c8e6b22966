/* Making, emptying and describing whole worlds. */
#include "world/world.h"

#include "index/kernels.h"
#include "world/record.h"
#include "world/rewind.h"

carom_settings carom_settings_default(int dims)
{
    return (carom_settings){
        .dims = dims, .max_depth = CAROM_MAX_QUADTREE_DEPTH, .capacity = 40, .simd = true};
}

const char *carom_simd_name(bool simd)
{
    return simd && has_avx2() ? "avx2" : "portable";
}

static carom_status check_at_most(carom_context *context, const char *key, uint32_t value,
                                  uint32_t most)
{
    if (value <= most) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "%s must be at most %u, got %u", key, most, value);
}

static carom_status check_settings(carom_context *context, const carom_settings *settings)
{
    if (settings->dims != 2 && settings->dims != 3) {
        return context_fail(context, CAROM_BAD_ARGS, "dims must be 2 or 3, got %d", settings->dims);
    }
    if (settings->capacity == 0) {
        return context_fail(context, CAROM_BAD_ARGS, "capacity must be at least 1, got 0");
    }
    TRY(check_at_most(context, "index", (uint32_t)settings->index, CAROM_INDEX_QUADTREE));
    TRY(check_at_most(context, "history", settings->history, CAROM_MAX_HISTORY));
    TRY(check_at_most(context, "max_depth", settings->max_depth, CAROM_MAX_QUADTREE_DEPTH));
    TRY(check_not_negative(context, "cell", settings->cell));
    return settings->has_bounds ? check_box(context, "bounds", settings->bounds, settings->dims)
                                : CAROM_OK;
}

static void init_index(broadphase *index, const carom_settings *settings)
{
    quadtree_settings tree = {settings->has_bounds, bounds_of(settings->bounds),
                              settings->max_depth,
                              settings->capacity < MAX_BODIES ? settings->capacity : MAX_BODIES};
    grid_init(&index->grid, settings->dims, settings->cell, settings->simd);
    quadtree_init(&index->tree, settings->dims, &tree, settings->simd);
    sorted_grid_init(&index->sorted_movers, settings->simd);
    sorted_grid_init(&index->sorted_statics, settings->simd);
    index->tree_is_static = settings->index == CAROM_INDEX_AUTO;
}

/* Makes `world` an empty one; it must own nothing but its history's ring. */
static void init(carom_world *world, heap heap, carom_settings settings, history history,
                 carom_shape_store *store)
{
    *world = (carom_world){.dims = settings.dims,
                           .narrow = narrow_phase_of(settings.dims),
                           .free_slot = NO_SLOT,
                           .extra_count = 1,
                           .now.world = world,

                           .history = history,
                           .settings = settings,
                           .heap = heap};
    /* The core reads no clock and no device, but addresses differ from run to run. */
    world->ids.seed = id_hash((uintptr_t)world, 0) ^ id_hash((uintptr_t)&default_extra, 1);
    init_index(&world->index, &settings);
    world->shapes = shape_set_make(&world->heap, store, settings.dims);
    world->history.shapes = &world->shapes;
}

carom_status carom_world_create(carom_context *context, const carom_settings *settings,
                                const carom_allocator *allocator, carom_world **world)
{
    TRY(check_settings(context, settings));
    carom_settings kept = *settings;
    if (!kept.has_bounds) kept.bounds = (carom_aabb3){0};
    if (kept.dims == 2) kept.bounds.min.z = kept.bounds.max.z = 0;

    heap heap = heap_make(allocator);
    history history;
    carom_world *made = heap_alloc(&heap, sizeof *made);
    if (!made || !history_init(&heap, &history, kept.history)) {
        heap_free(&heap, made, sizeof *made);
        return context_out_of_memory(context);
    }
    init(made, heap, kept, history, context->shape_store);
    *world = made;
    return CAROM_OK;
}

static void free_contents(carom_world *world)
{
    heap *heap = &world->heap;
    for (uint32_t extra = 1; extra < world->extra_count; extra++) {
        shape_set_release(&world->shapes, ((body_extra *)world->extras.data)[extra].shape);
        blob_release(heap, ((body_extra *)world->extras.data)[extra].data);
    }
    buffer *buffers[] = {&world->cores,  &world->forms,   &world->marks,  &world->starts,
                         &world->orders, &world->extras,  &world->timers, &world->touched,
                         &world->moved,  &world->contacts};
    for (size_t i = 0; i < sizeof buffers / sizeof(buffer *); i++) buffer_free(heap, buffers[i]);
    id_table_free(heap, &world->ids);
    grid_free(heap, &world->index.grid);
    quadtree_free(heap, &world->index.tree);
    sorted_grid_free(heap, &world->index.sorted_movers);
    sorted_grid_free(heap, &world->index.sorted_statics);
    buffer_free(heap, &world->bulk.members);
    history_clear(heap, &world->history);
    rewind_indexes_free(world);
    shape_set_free(&world->shapes);
}

void carom_world_destroy(carom_world *world)
{
    if (!world) return;
    free_contents(world);
    history_free(&world->heap, &world->history);
    heap heap = world->heap;
    heap_free(&heap, world, sizeof *world);
}

size_t carom_world_clear(carom_world *world)
{
    size_t count = world->body_count;
    carom_sink journal = world->journal;
    uint64_t replay_work = world->replay_work;
    free_contents(world);
    init(world, world->heap, world->settings, world->history, world->shapes.store);
    world->journal = journal;
    world->replay_work = replay_work;
    record_clear(world);
    return count;
}

size_t carom_world_trim_history(carom_world *world, uint32_t keep)
{
    const size_t before = carom_world_stats(world).memory;
    const uint64_t oldest = history_trim(&world->heap, &world->history, world->tick, keep);
    rewind_indexes_free_before(world, oldest);
    return before - carom_world_stats(world).memory;
}

const carom_settings *carom_world_settings(const carom_world *world)
{
    return &world->settings;
}

carom_stats carom_world_stats(const carom_world *world)
{
    size_t rewind_memory = rewind_indexes_memory(world);
    const charges *tiles = &world->shapes.charges;
    return (carom_stats){.bodies = world->body_count,
                         .contacts = world->contact_count,
                         .tick = world->tick,
                         .oldest_tick = history_oldest(&world->history, world->tick),
                         .memory =
                             world->heap.used + world->shapes.bytes + tiles->bytes + rewind_memory,
                         .history_memory = history_memory(&world->history) + tiles->undo_bytes,
                         .rewind_memory = rewind_memory};
}

carom_status fail_unknown_id(carom_context *context, carom_id id)
{
    return context_fail(context, CAROM_UNKNOWN_ID, "no body has the id %u", id);
}

carom_status world_require(carom_context *context, const carom_world *world, carom_id id,
                           uint32_t *slot)
{
    *slot = world_find(world, id);
    return *slot == NO_SLOT ? fail_unknown_id(context, id) : CAROM_OK;
}
