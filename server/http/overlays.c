/* What a frame draws over and under the bodies: contacts, and the cells of the indexes. */
#include <carom/tick.h>
#include <math.h>
#include <stdlib.h>

#include "server/http/frame.h"

enum {
    MOST_CONTACTS = 4000,
    MOST_CHANGES = 50000, /* to contacts in view, that are undone to reach a past tick */
    MOST_PAIRS_READ = 500000,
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
    viewer_frame *frame;
    proto_buffer changes;
    size_t pairs_read;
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
    const carom_ids found = viewer_found(tally->frame->request);
    tally->pairs_read += pairs.count;
    if (tally->pairs_read > MOST_PAIRS_READ) return false;
    for (size_t i = 0; i < pairs.count; i++) {
        const change entry = {pairs.ids[2 * i], pairs.ids[2 * i + 1], count};
        if (!is_among(found, entry.a) || !is_among(found, entry.b)) continue;
        if (!proto_buffer_append(&tally->changes, &entry, sizeof entry)) return false;
    }
    return true;
}

/* Contacts are taken at ticks, so until the first one the pairs stand in for them. */
static bool add_first_pairs(tally *tally)
{
    const call *call = &tally->frame->request->call;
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
    const viewer_request *request = tally->frame->request;
    const call *call = &request->call;
    const carom_stats stats = carom_world_stats(call->world);
    if (stats.tick == 0) return add_first_pairs(tally);
    carom_pairs pairs;
    if (stats.contacts > MOST_PAIRS_READ ||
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

/* Marks the middle of what the two boxes share. A plane has none, so the other's middle. */
static proto_code draw_contact(viewer_frame *frame, change pair)
{
    carom_body_state a;
    carom_body_state b;
    PROTO_TRY(viewer_get(frame->request, pair.a, &a));
    PROTO_TRY(viewer_get(frame->request, pair.b, &b));
    const patch one = frame_place_box(frame, a.has_box ? a.box : b.box);
    const patch two = frame_place_box(frame, b.has_box ? b.box : a.box);
    const float numbers[] = {(float)(fmax(one.min.u, two.min.u) + fmin(one.max.u, two.max.u)) / 2,
                             (float)(fmax(one.min.v, two.min.v) + fmin(one.max.v, two.max.v)) / 2,
                             a.body.sensor || b.body.sensor ? 1.0f : 0.0f};
    proto_buffer_append(&frame->columns[COLUMN_CONTACTS], numbers, sizeof numbers);
    return PROTO_OK;
}

/* So many marks would hide the bodies, so past MOST_CONTACTS there are none. */
static proto_code draw_changes(viewer_frame *frame, change *changes, size_t count)
{
    if (count == 0) return PROTO_OK;
    if (!isnan(frame->request->at)) qsort(changes, count, sizeof *changes, compare_changes);
    size_t kept = 0;
    int sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += changes[i].count;
        if (i + 1 < count && compare_changes(&changes[i], &changes[i + 1]) == 0) continue;
        if (sum > 0) changes[kept++] = changes[i];
        sum = 0;
    }
    frame->omitted[OMITTED_CONTACTS] = kept > MOST_CONTACTS;
    if (kept > MOST_CONTACTS) return PROTO_OK;
    for (size_t i = 0; i < kept; i++) PROTO_TRY(draw_contact(frame, changes[i]));
    return PROTO_OK;
}

proto_code frame_draw_contacts(viewer_frame *frame)
{
    if (viewer_found(frame->request).count < 2) return PROTO_OK;
    tally tally = {frame, proto_buffer_make(frame->request->call.host->buffers), 0};
    tally.changes.limit =
        sizeof(change) * (isnan(frame->request->at) ? MOST_CONTACTS : MOST_CHANGES);
    proto_code code = PROTO_OK;
    if (add_contacts(&tally)) {
        code =
            draw_changes(frame, (change *)tally.changes.data, tally.changes.size / sizeof(change));
    } else {
        frame->omitted[OMITTED_CONTACTS] = true;
    }
    proto_buffer_free(&tally.changes);
    return code;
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
    const size_t count = carom_world_index_cells(
        call->world, viewer_column(frame->request, frame_patch(frame)), cells, MOST_CELLS_READ);

    size_t drawn = 0;
    /* The quadtree's come first, so they are all there if one of the grid's is. */
    frame->omitted[OMITTED_CELLS] =
        count == MOST_CELLS_READ && (grid || cells[count - 1].index != CAROM_INDEX_GRID);
    for (size_t i = 0; i < count; i++) {
        const bool is_grid = cells[i].index == CAROM_INDEX_GRID;
        if (!(is_grid ? grid : quadtree)) continue;
        const patch box = frame_place_box(frame, cells[i].box);
        const spot size = {box.max.u - box.min.u, box.max.v - box.min.v};
        if (fmax(size.u, size.v) < SMALLEST_CELL) {
            frame->omitted[OMITTED_SMALL_CELLS] = true;
            continue;
        }
        if (drawn++ >= MOST_CELLS) {
            frame->omitted[OMITTED_CELLS] = true;
            continue;
        }
        const float numbers[] = {(float)box.min.u, (float)box.min.v,      (float)size.u,
                                 (float)size.v,    is_grid ? 1.0f : 0.0f, (float)cells[i].bodies};
        proto_buffer_append(&frame->columns[COLUMN_CELLS], numbers, sizeof numbers);
    }
    proto_buffer_free(&room);
    return PROTO_OK;
}
