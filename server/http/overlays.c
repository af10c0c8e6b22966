/* What a frame draws over and under the bodies: contacts, and the cells of the indexes. */
#include <carom/geom3.h>
#include <carom/inspect.h>
#include <carom/tick.h>
#include <math.h>
#include <stdlib.h>

#include "server/http/frame.h"

enum {
    MOST_CONTACTS = 4000,
    MOST_CHANGES = 50000, /* to contacts in view, that are undone to reach a past tick */
    MOST_PAIRS_READ = 500000,
    MOST_PAIRS_SIFTED = 20000000, /* for those of one body, which is quicker */
    MOST_TOUCHED = 200,
    PAIRING_WORK = 5000000, /* for a world that has never ticked */
    MOST_CELLS = 8000,
    MOST_CELLS_READ = 60000,
    SMALLEST_CELL = 4, /* pixels */
};

/* ---- Contacts ---- */

/* The contacts of a moment are the pairs whose changes add up to more than 0. */
typedef struct change {
    carom_id a, b;
    int count;
} change;

typedef struct tally {
    viewer_request *request;
    carom_id of; /* the body whose contacts count; CAROM_NONE for all that were found */
    proto_buffer changes;
    size_t pairs_left;
} tally;

static int compare_ids(const void *left, const void *right)
{
    const carom_id a = *(const carom_id *)left;
    const carom_id b = *(const carom_id *)right;
    return (a > b) - (a < b);
}

static int compare_changes(const void *left, const void *right)
{
    const change *a = left;
    const change *b = right;
    return a->a != b->a ? compare_ids(&a->a, &b->a) : compare_ids(&a->b, &b->b);
}

static bool is_among(carom_ids found, carom_id id)
{
    return bsearch(&id, found.ids, found.count, sizeof id, compare_ids) != NULL;
}

/* False if there are too many. */
static bool add_pairs(tally *tally, carom_pairs pairs, int count)
{
    const carom_ids found = viewer_found(tally->request);
    if (pairs.count > tally->pairs_left) return false;
    tally->pairs_left -= pairs.count;
    for (size_t i = 0; i < pairs.count; i++) {
        const change entry = {pairs.ids[2 * i], pairs.ids[2 * i + 1], count};
        const bool counts = tally->of == CAROM_NONE
                                ? is_among(found, entry.a) && is_among(found, entry.b)
                                : entry.a == tally->of || entry.b == tally->of;
        if (!counts) continue;
        if (!proto_buffer_append(&tally->changes, &entry, sizeof entry)) return false;
    }
    return true;
}

/* Contacts are taken at ticks, so until the first one the pairs stand in for them. */
static bool add_first_pairs(tally *tally)
{
    const call *call = &tally->request->call;
    const carom_limits limits = carom_context_limits(call->context);
    carom_context_set_limits(call->context,
                             (carom_limits){PAIRING_WORK, MOST_PAIRS_READ, SIZE_MAX});
    carom_pairs pairs;
    const carom_status status = carom_world_pairs(call->context, call->world, &pairs);
    carom_context_set_limits(call->context, limits);
    return status == CAROM_OK && add_pairs(tally, pairs, 1);
}

/* The last tick's contacts, with the events since the request's moment undone. */
static bool add_contacts(tally *tally)
{
    const viewer_request *request = tally->request;
    const call *call = &request->call;
    const carom_stats stats = carom_world_stats(call->world);
    if (stats.tick == 0) return add_first_pairs(tally);
    carom_pairs pairs;
    if (stats.contacts > tally->pairs_left ||
        carom_world_touching(call->context, call->world, CAROM_NONE, &pairs) != CAROM_OK ||
        !add_pairs(tally, pairs, 1)) {
        return false;
    }
    const uint64_t moment = isnan(request->at) ? stats.tick : (uint64_t)request->at;
    for (uint64_t tick = stats.tick; tick > moment; tick--) {
        carom_tick events;
        if (carom_world_events(call->context, call->world, tick, &events) != CAROM_OK ||
            !add_pairs(tally, events.begin, -1) || !add_pairs(tally, events.end, 1)) {
            return false;
        }
    }
    return true;
}

/* Leaves the contacts in `changes`, ascending. False if there are too many to work out. */
static bool tally_contacts(tally *tally)
{
    if (!add_contacts(tally)) return false;
    change *changes = (change *)tally->changes.data;
    const size_t count = tally->changes.size / sizeof(change);
    if (count == 0 || isnan(tally->request->at)) return true;
    qsort(changes, count, sizeof *changes, compare_changes);
    size_t kept = 0;
    int sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += changes[i].count;
        if (i + 1 < count && compare_changes(&changes[i], &changes[i + 1]) == 0) continue;
        if (sum > 0) changes[kept++] = changes[i];
        sum = 0;
    }
    tally->changes.size = kept * sizeof(change);
    return true;
}

typedef struct described {
    carom_contact contact;
    bool has_sensor;
} described;

/* False if either body has gone, or lost its shape, since the tick. */
static bool describe(viewer_request *request, carom_id a, carom_id b, described *result)
{
    carom_body_state one, other;
    if (viewer_get(request, a, &one) != PROTO_OK || viewer_get(request, b, &other) != PROTO_OK) {
        return false;
    }
    result->has_sensor = one.body.sensor || other.body.sensor;
    carom_context *context = request->call.context;
    if (carom_view_contact(context, request->view, a, b, &result->contact) != CAROM_OK)
        return false;
    /* A sensor pushes nothing out, so its mark goes on what is inside it. */
    if (result->has_sensor && one.has_box && other.has_box) {
        const carom_aabb3 p = one.box, q = other.box;
        result->contact.point = carom_aabb3_center((carom_aabb3){
            {fmaxf(p.min.x, q.min.x), fmaxf(p.min.y, q.min.y), fmaxf(p.min.z, q.min.z)},
            {fminf(p.max.x, q.max.x), fminf(p.max.y, q.max.y), fminf(p.max.z, q.max.z)}});
    }
    return true;
}

static void draw_contact(viewer_frame *frame, change pair)
{
    described found;
    if (!describe(frame->request, pair.a, pair.b, &found)) return;
    const carom_vec3 point = found.contact.point;
    const spot flat = frame_place(frame, point);
    const bool is_flat = frame->request->call.dims == 2;
    const float numbers[] = {is_flat ? (float)flat.u : point.x, is_flat ? (float)flat.v : point.y,
                             point.z, found.has_sensor ? 1.0f : 0.0f};
    proto_buffer_append(&frame->columns[COLUMN_CONTACTS], numbers, sizeof numbers);
}

/* So many marks would hide the bodies, so past MOST_CONTACTS there are none. */
void frame_draw_contacts(viewer_frame *frame)
{
    viewer_request *request = frame->request;
    if (viewer_found(request).count < 2) return;
    tally tally = {request, CAROM_NONE, proto_buffer_make(request->call.host->buffers),
                   MOST_PAIRS_READ};
    tally.changes.limit = sizeof(change) * (isnan(request->at) ? MOST_CONTACTS : MOST_CHANGES);
    const bool fits =
        tally_contacts(&tally) && tally.changes.size <= MOST_CONTACTS * sizeof(change);
    frame->omitted[OMITTED_CONTACTS] = !fits;
    for (size_t i = 0; fits && i < tally.changes.size / sizeof(change); i++) {
        draw_contact(frame, ((const change *)tally.changes.data)[i]);
    }
    proto_buffer_free(&tally.changes);
}

static void put_touch(viewer_request *request, carom_id id, carom_id other)
{
    proto_buffer *out = request->call.out;
    described found;
    const bool is_known = describe(request, id, other, &found);
    proto_put_map(out, is_known ? 7 : 1);
    proto_put_uint_key(out, "id", other);
    if (!is_known) return;
    proto_put_string(out, "sensor");
    proto_put_bool(out, found.has_sensor);
    proto_put_string(out, "point");
    proto_put_vec(out, found.contact.point, request->call.dims);
    proto_put_string(out, "normal");
    proto_put_vec(out, found.contact.normal, request->call.dims);
    proto_put_string(out, "depth");
    proto_put_real(out, found.contact.depth);
    proto_put_uint_key(out, "part", found.contact.part);
    proto_put_uint_key(out, "material", found.contact.material);
}

void frame_put_touches(viewer_request *request, carom_id id)
{
    proto_buffer *out = request->call.out;
    tally tally = {request, id, proto_buffer_make(request->call.host->buffers), MOST_PAIRS_SIFTED};
    if (tally_contacts(&tally)) {
        const change *pairs = (const change *)tally.changes.data;
        const size_t count = tally.changes.size / sizeof(change);
        const size_t listed = count < MOST_TOUCHED ? count : MOST_TOUCHED;
        proto_put_map(out, 2);
        proto_put_uint_key(out, "count", count);
        proto_put_string(out, "first");
        proto_put_array(out, listed);
        for (size_t i = 0; i < listed; i++) {
            put_touch(request, id, pairs[i].a == id ? pairs[i].b : pairs[i].a);
        }
    } else {
        proto_put_nil(out);
    }
    proto_buffer_free(&tally.changes);
}

/* ---- Cells ---- */

proto_code frame_draw_cells(viewer_frame *frame, bool quadtree, bool grid)
{
    if (!quadtree && !grid) return PROTO_OK;
    call *call = &frame->request->call;
    proto_buffer room = proto_buffer_make(call->host->buffers);
    if (!proto_buffer_resize(&room, MOST_CELLS_READ * sizeof(carom_index_cell))) {
        return proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory");
    }
    carom_index_cell *cells = (carom_index_cell *)room.data;
    const size_t count =
        carom_world_index_cells(call->world, frame->region, cells, MOST_CELLS_READ);

    size_t drawn = 0;
    /* The quadtree's come first, so they are all there if one of the grid's is. */
    frame->omitted[OMITTED_CELLS] =
        count == MOST_CELLS_READ && (grid || cells[count - 1].index != CAROM_INDEX_GRID);
    for (size_t i = 0; i < count; i++) {
        const bool is_grid = cells[i].index == CAROM_INDEX_GRID;
        if (!(is_grid ? grid : quadtree)) continue;
        const patch box = frame_place_box(frame, cells[i].box);
        const spot size = {box.max.u - box.min.u, box.max.v - box.min.v};
        if (call->dims == 2 && fmax(size.u, size.v) < SMALLEST_CELL) {
            frame->omitted[OMITTED_SMALL_CELLS] = true;
            continue;
        }
        if (drawn++ >= MOST_CELLS) {
            frame->omitted[OMITTED_CELLS] = true;
            continue;
        }
        const carom_aabb3 drawn_box = call->dims == 3
                                          ? cells[i].box
                                          : (carom_aabb3){{(float)box.min.u, (float)box.min.v, 0},
                                                          {(float)box.max.u, (float)box.max.v, 0}};
        const float numbers[] = {is_grid ? 1.0f : 0.0f, (float)cells[i].bodies};
        proto_buffer_append(&frame->columns[COLUMN_CELLS], &drawn_box, sizeof drawn_box);
        proto_buffer_append(&frame->columns[COLUMN_CELLS], numbers, sizeof numbers);
    }
    proto_buffer_free(&room);
    return PROTO_OK;
}
