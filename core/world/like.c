#include "world/like.h"

#include "world/body_list.h"

static carom_status refuse_shapeless(carom_context *context, carom_id like)
{
    return context_fail(context, CAROM_BAD_ARGS, "shape.id: body %u has no shape", like);
}

carom_status like_find(carom_context *context, const carom_world *world, carom_id like,
                       carom_shape *given, shape **made)
{
    const uint32_t slot = world_find(world, like);
    if (slot == NO_SLOT) {
        return context_fail(context, CAROM_UNKNOWN_ID, "shape.id: no body has the id %u", like);
    }
    const body body = world_body(world, slot);
    *given = body_shape(&body);
    *made = body.extra->shape;
    return given->type == CAROM_SHAPE_NONE ? refuse_shapeless(context, like) : CAROM_OK;
}

/* The bodies entered in `earlier` have real shapes, and hide the world's. */
static carom_status resolve(carom_context *context, const carom_world *world,
                            const body_list *earlier, carom_shape *shape, shape_source *source)
{
    const carom_id like = shape->id;
    *source = (shape_source){.like = like, .entry = *body_list_entry(earlier, like)};
    if (source->entry == NOT_LISTED) return like_find(context, world, like, shape, &source->made);
    *shape = earlier->bodies[source->entry].shape;
    return shape->type == CAROM_SHAPE_NONE ? refuse_shapeless(context, like) : CAROM_OK;
}

static size_t palette_size(const carom_shape *shape)
{
    return shape->type == CAROM_SHAPE_TILES && shape->palette ? shape->palette_count : 0;
}

static bool has_like_in_palette(const carom_shape *shape)
{
    for (size_t i = 0; i < palette_size(shape); i++) {
        if (shape->palette[i].shape.type == CAROM_SHAPE_LIKE) return true;
    }
    return false;
}

/* Room for the palettes that are resolved. */
typedef struct palettes {
    carom_tile *next;
    size_t points; /* that their likes have stood for */
} palettes;

/* A palette gets copies of its shapes, so a short request could otherwise ask for any amount. */
enum { MOST_PALETTE_POINTS = 1 << 22 };

static carom_status resolve_palette(carom_context *context, const carom_world *world,
                                    const body_list *earlier, carom_shape *shape, palettes *room)
{
    carom_tile *tiles = memcpy(room->next, shape->palette, shape->palette_count * sizeof *tiles);
    shape->palette = tiles;
    room->next += shape->palette_count;
    for (size_t i = 0; i < shape->palette_count; i++) {
        carom_shape *entry = &tiles[i].shape;
        if (entry->type != CAROM_SHAPE_LIKE) continue;
        TRY(resolve(context, world, earlier, entry, &(shape_source){0}));
        if (entry->type == CAROM_SHAPE_HULL) room->points += entry->vertex_count;
        if (entry->type == CAROM_SHAPE_CHAIN || entry->type == CAROM_SHAPE_POLYGON) {
            room->points += entry->point_count;
        }
        if (entry->type == CAROM_SHAPE_POLYGON) room->points += entry->hole_rings.point_count;
        if (room->points <= MOST_PALETTE_POINTS) continue;
        return context_fail(context, CAROM_TOO_LARGE,
                            "shape.palette: its likes may stand for at most %d points in one write",
                            MOST_PALETTE_POINTS);
    }
    return CAROM_OK;
}

carom_status like_resolve(scratch *scratch, const carom_world *world, put_list *list,
                          size_t *failed)
{
    carom_context *context = scratch->context;
    const size_t count = list->count;
    size_t likes = 0, tile_count = 0;
    for (size_t i = 0; i < count; i++) {
        const carom_shape *shape = &list->bodies[i].shape;
        likes += shape->type == CAROM_SHAPE_LIKE;
        if (has_like_in_palette(shape)) tile_count += shape->palette_count;
    }
    if (LIKELY(likes == 0 && tile_count == 0)) return CAROM_OK;

    carom_body *bodies = scratch_alloc(scratch, count, sizeof *bodies);
    shape_source *sources = scratch_alloc(scratch, count, sizeof *sources);
    palettes room = {scratch_alloc(scratch, tile_count, sizeof(carom_tile)), 0};
    if (!bodies || !sources || !room.next) return context_out_of_memory(context);
    SCRATCH_SCOPE(working, context);
    body_list earlier;
    TRY(body_list_open(working, world, bodies, count, &earlier));
    for (uint32_t i = 0; i < count; i++) {
        *failed = i;
        bodies[i] = list->bodies[i];
        sources[i] = shape_source_of(NULL);
        carom_shape *shape = &bodies[i].shape;
        if (shape->type == CAROM_SHAPE_LIKE) {
            TRY(resolve(context, world, &earlier, shape, &sources[i]));
        } else if (has_like_in_palette(shape)) {
            TRY(resolve_palette(context, world, &earlier, shape, &room));
        }
        *body_list_entry(&earlier, bodies[i].id) = i;
    }
    *list = (put_list){bodies, sources, count};
    return CAROM_OK;
}

static bool is_large(const shape *shape)
{
    return shape && shape_has_arrays(shape->given.type);
}

static const shape *shape_so_far(const carom_world *world, const body_list *earlier,
                                 const owned_resources *owned, carom_id id)
{
    if (id == CAROM_NONE) return NULL;
    const uint32_t entry = *body_list_entry(earlier, id);
    if (entry != NOT_LISTED) return owned[entry].shape;
    const uint32_t slot = world_find(world, id);
    return slot == NO_SLOT ? NULL : world_extra(world, slot)->shape;
}

/* Only one holder of a shape is remembered. If that has gone, a shape that was sent whole is
 * recorded whole, so a journal never grows faster than the requests behind it. */
carom_status like_abbreviate(scratch *scratch, carom_world *world, const put_list *list,
                             const owned_resources *owned, carom_id **likes)
{
    size_t first = 0;
    while (first < list->count && !is_large(owned[first].shape)) first++;
    *likes = NULL;
    if (first == list->count) return CAROM_OK;

    carom_id *ids = scratch_alloc(scratch, list->count, sizeof *ids);
    if (!ids) return context_out_of_memory(scratch->context);
    body_list earlier;
    TRY(body_list_open(scratch, world, list->bodies, list->count, &earlier));
    for (uint32_t i = 0; i < list->count; i++) {
        const shape *shape = owned[i].shape;
        ids[i] = CAROM_NONE;
        if (is_large(shape)) {
            shape_use *use = shape_set_use_of(&world->shapes, shape);
            if (shape_so_far(world, &earlier, owned, use->holder) == shape) {
                ids[i] = use->holder;
            } else if (list->sources) {
                ids[i] = list->sources[i].like;
            }
            use->holder = ids[i] == CAROM_NONE ? list->bodies[i].id : ids[i];
        }
        *body_list_entry(&earlier, list->bodies[i].id) = i;
    }
    *likes = ids;
    return CAROM_OK;
}
