/* The nearest bodies, by searching ever wider rings around the point. */
#include <stdlib.h>

#include "query/line_of_sight.h"

typedef struct candidate {
    carom_neighbour neighbour;
    uint32_t slot;
    dvec point;
} candidate;

/* One ring: the bodies further away than `inner`, and no further than `outer`. */
typedef struct ring {
    carom_context *context;
    selector selector;
    dvec centre;
    float inner, outer;
    scratch_array candidates;
    size_t count;
    size_t seen; /* bodies that the index found */
    bool out_of_memory;
} ring;

static bool take_ring(void *user, uint32_t *handles, size_t count)
{
    ring *ring = user;
    const carom_view *view = ring->selector.view;
    work *work = &ring->context->work;
    candidate *found = scratch_reserve(ring->candidates, ring->count + count, sizeof *found);
    ring->out_of_memory = !found;
    ring->seen += count;
    for (size_t i = 0; found && i < count; i++) {
        uint32_t slot = handles[i] & ~FOUND_SURELY;
        body_core storage;
        const body_core *core = selector_core(&ring->selector, slot, &storage);
        if (!core) continue;
        placed_shape placed;
        view_placed_shape(view, slot, work, &placed);
        narrow_closest closest = view->world->narrow->closest(&placed, ring->centre, work);
        dvec point = closest.point;
        float distance = (float)dvec_length(dvec_sub(point, ring->centre));
        if (distance <= ring->inner || distance > ring->outer) continue;
        carom_neighbour neighbour = {core->id, distance, dvec_round(point), closest.part,
                                     view_material(view, slot, closest.part)};
        found[ring->count++] = (candidate){neighbour, slot, point};
        work_spend(work, 32);
    }
    return found != NULL;
}

static int compare_candidates(const void *first, const void *second)
{
    const carom_neighbour *a = &((const candidate *)first)->neighbour;
    const carom_neighbour *b = &((const candidate *)second)->neighbour;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static carom_status search_ring(ring *ring)
{
    const carom_view *view = ring->selector.view;
    double reach = ring->outer + 8 * RELATIVE_EPS * (ring->outer + dvec_magnitude(ring->centre));
    finder finder;
    finder_init(&finder, take_ring, ring, &ring->context->work);
    finder.region = ball_bounds(dvec_round(ring->centre), (float)reach, view->world->dims);
    ring->count = 0;
    ring->seen = 0;
    view_search(view, &finder);
    if (ring->out_of_memory) return context_out_of_memory(ring->context);
    TRY(context_check_work(ring->context));
    candidate *found = scratch_data(ring->candidates);
    if (ring->count > 1) qsort(found, ring->count, sizeof *found, compare_candidates);
    return CAROM_OK;
}

static bool is_slot(void *user, uint32_t slot)
{
    return slot == *(const uint32_t *)user;
}

static bool is_hidden(const ring *ring, const candidate *candidate, uint32_t sight)
{
    selector blockers = ring->selector;
    blockers.mask = sight;
    blockers.refused_flags = BODY_SENSOR;
    uint32_t target = candidate->slot;
    const obstacles cover = {&blockers, is_slot, &target, .two_way = true};
    return sight_is_blocked(&cover, ring->centre, dvec_sub(candidate->point, ring->centre));
}

/* About how far apart the bodies are, going by the indexes' own tuning. */
static float first_radius(const broadphase *index)
{
    const sorted_grid *sorted = &index->sorted_movers;
    if (sorted->count > index->grid.pool.count && sorted->layout.levels[0].cell_count > 1) {
        return sorted->layout.levels[0].row_height / 2;
    }
    if (index->grid.layout.level_count > 1) return 0.5f / index->grid.layout.levels[0].rate;
    if (index->tree.pool.count <= index->tree.settings.capacity) return BOUNDLESS;
    float spacing = quadtree_nodes(&index->tree)->size / sqrtf((float)index->tree.pool.count);
    return spacing > 0 ? spacing : BOUNDLESS;
}

/* The first rings double. Later ones widen ever faster, so that empty space takes few of them. */
static double widening(int round)
{
    enum { DOUBLING_ROUNDS = 6, MOST_DOUBLINGS = 20 };
    int doublings = round < DOUBLING_ROUNDS ? 1 : 2 + round - DOUBLING_ROUNDS;
    return 1 << (doublings < MOST_DOUBLINGS ? doublings : MOST_DOUBLINGS);
}

/* Adds the ring's visible candidates to the result, up to k in all. */
static carom_status keep_visible(const ring *ring, const carom_nearest *nearest,
                                 scratch_array neighbours, size_t *count)
{
    carom_context *context = ring->context;
    const candidate *found = scratch_data(ring->candidates);
    for (size_t i = 0; i < ring->count && *count < nearest->k; i++) {
        if (nearest->sight && is_hidden(ring, &found[i], nearest->sight)) {
            TRY(context_check_work(context));
            continue;
        }
        carom_neighbour *kept = scratch_reserve(neighbours, *count + 1, sizeof *kept);
        if (!kept) return context_out_of_memory(context);
        kept[(*count)++] = found[i].neighbour;
    }
    TRY(context_check_work(context));
    return context_check_result(context, *count * sizeof(carom_neighbour));
}

carom_status carom_view_nearest(carom_context *context, const carom_view *view,
                                const carom_nearest *nearest, const carom_filter *filter,
                                carom_neighbours *result)
{
    const carom_world *world = view->world;
    TRY(check_vec(context, "point", nearest->point, world->dims));
    float furthest = nearest->max_distance == INFINITY ? BOUNDLESS : nearest->max_distance;
    if (furthest != BOUNDLESS) TRY(check_not_negative(context, "max_distance", furthest));
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    scratch_array neighbours = scratch_array_in(results);
    ring ring = {.context = context, .candidates = scratch_array_in(scratch), .outer = -1};
    TRY(selector_init(scratch, &ring.selector, view, filter));
    carom_vec3 centre = vec_in_dims(nearest->point, world->dims);
    if (nearest->has_from)
        TRY(selector_start_from(context, &ring.selector, nearest->from, &centre));
    ring.centre = dvec_of(centre);

    size_t indexed = broadphase_mover_count(&world->index) + world->index.tree.pool.count;
    size_t count = 0;
    double radius = first_radius(&world->index);
    for (int round = 0; count < nearest->k && ring.outer < furthest; round++) {
        ring.inner = ring.outer;
        ring.outer = (float)lesser(radius, furthest);
        TRY(search_ring(&ring));
        TRY(keep_visible(&ring, nearest, neighbours, &count));
        radius *= widening(round);
        if (!view->past && ring.seen == indexed) radius = BOUNDLESS;
    }
    *result = (carom_neighbours){scratch_data(neighbours), count};
    return CAROM_OK;
}
