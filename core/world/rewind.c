#include "world/rewind.h"

#include "world/rewind_build.h"

enum {
    IDLE_TICKS = 64, /* an index that goes unused for this long is freed */
    ENTRY_BUDGET =
        2000000, /* past this many entries in all, a new index takes an old one's place */
};

/* ---- Keeping indexes ---- */

static rewind_index *create_rewind_index(const carom_world *world)
{
    heap heap = heap_make(&world->heap.allocator);
    rewind_index *past = heap_alloc(&heap, sizeof *past);
    if (!past) return NULL;
    *past = (struct rewind_index){.heap = heap};
    grid_init(&past->grid, world->dims, 0, world->settings.simd);
    return past;
}

static void destroy_rewind_index(rewind_index **holder)
{
    rewind_index *past = *holder;
    if (!past) return;
    heap heap = past->heap;
    buffer_free(&heap, &past->entries);
    buffer_free(&heap, &past->entry_numbers);
    buffer_free(&heap, &past->former_ids);
    grid_free(&heap, &past->grid);
    heap_free(&heap, past, sizeof *past);
    *holder = NULL;
}

/* The index of this tick; or else, restarted for it, a new one or the one longest unused. */
static carom_status choose_rewind_index(carom_context *context, carom_world *world, uint64_t tick,
                                        bool blends, rewind_index **chosen)
{
    rewind_index *stalest = NULL;
    rewind_index **vacancy = NULL;
    size_t entries = 0;
    for (int i = 0; i < MAX_REWIND_INDEXES; i++) {
        rewind_index *past = world->rewind_indexes[i];
        if (!past) {
            vacancy = vacancy ? vacancy : &world->rewind_indexes[i];
            continue;
        }
        *chosen = past;
        if (past->tick == tick && past->blends == blends) return CAROM_OK;
        if (!stalest || past->used_rewind < stalest->used_rewind) stalest = past;
        entries += past->entry_count + past->slot_count / 16;
    }
    bool reuse = stalest && (stalest->used_tick + 1 < world->tick || entries > ENTRY_BUDGET);
    if (vacancy && !reuse) *vacancy = create_rewind_index(world);
    *chosen = vacancy && *vacancy ? *vacancy : stalest;
    if (!*chosen) return context_out_of_memory(context);
    rewind_index_restart(*chosen, tick, blends);
    return CAROM_OK;
}

void rewind_indexes_age(carom_world *world)
{
    for (rewind_index **holder = world->rewind_indexes;
         holder < world->rewind_indexes + MAX_REWIND_INDEXES; holder++) {
        if (*holder && (*holder)->used_tick + IDLE_TICKS < world->tick)
            destroy_rewind_index(holder);
    }
}

void rewind_indexes_free_before(carom_world *world, uint64_t tick)
{
    for (int i = 0; i < MAX_REWIND_INDEXES; i++) {
        rewind_index **holder = &world->rewind_indexes[i];
        if (*holder && (*holder)->tick < tick) destroy_rewind_index(holder);
    }
}

void rewind_indexes_free(carom_world *world)
{
    for (int i = 0; i < MAX_REWIND_INDEXES; i++) destroy_rewind_index(&world->rewind_indexes[i]);
}

size_t rewind_indexes_memory(const carom_world *world)
{
    size_t bytes = 0;
    for (int i = 0; i < MAX_REWIND_INDEXES; i++)
        bytes += world->rewind_indexes[i] ? world->rewind_indexes[i]->heap.used : 0;
    return bytes;
}

/* ---- Rewinding ---- */

static carom_status check_moment(carom_context *context, const carom_world *world, bool clamp,
                                 double *at)
{
    double oldest = (double)history_oldest(&world->history, world->tick);
    double newest = (double)world->tick;
    if (!isfinite(*at)) return context_fail(context, CAROM_BAD_ARGS, "at must be finite");
    if (clamp && oldest > 0) *at = lesser(greater(*at, oldest), newest);
    if (*at > newest) {
        return context_fail(context, CAROM_BAD_ARGS, "at is %.15g, but the last tick is %.0f", *at,
                            newest);
    }
    if (oldest == 0) {
        return context_fail(context, CAROM_EXPIRED, "at is %.15g, but the history holds no tick%s",
                            *at, world->settings.history ? "" : "; create the world with history");
    }
    if (*at >= oldest) return CAROM_OK;
    return context_fail(context, CAROM_EXPIRED, "at is %.15g, but the oldest tick held is %.0f",
                        *at, oldest);
}

/* The view is opaque and is never closed, so its index keeps it, and may be reused by the next
 * rewind. */
carom_status carom_world_rewind_layers(carom_context *context, carom_world *world, double at,
                                       bool clamp, uint32_t layers, const carom_view **view)
{
    TRY(check_moment(context, world, clamp, &at));
    TRY(context_check_work(context));
    double share = at - floor(at);
    rewind_index *past = NULL;
    TRY(choose_rewind_index(context, world, (uint64_t)at, share > 0, &past));
    past->used_rewind = ++world->rewinds;
    past->used_tick = world->tick;

    carom_status status = rewind_index_catch_up(context, world, past, layers);
    if (status != CAROM_OK) {
        rewind_index_restart(past, 0, false);
        return status;
    }
    past->lent = (carom_view){world, past, share};
    *view = &past->lent;
    return CAROM_OK;
}

carom_status carom_world_rewind(carom_context *context, carom_world *world, double at, bool clamp,
                                const carom_view **view)
{
    return carom_world_rewind_layers(context, world, at, clamp, UINT32_MAX, view);
}
