/* Triangulation by ear clipping.
 *
 * Clipping an ear of a simple polygon changes only whether its two neighbours are ears, so corners
 * wait in a queue and are each tested a few times. Only a corner that is not convex can spoil an
 * ear; those are in a k-d tree, and a test reads just the ones near the ear. */
#include "base/heap.h"
#include "geom/polygon_blockers.h"

#define NO_CORNER UINT32_MAX

typedef struct clipper {
    const carom_vec2 *points;
    corner *corners;
    size_t left; /* corners in the ring */
    uint32_t any;
    uint32_t first_waiting, last_waiting;
    blockers blockers; /* the corners that were not convex at the start */
    uint32_t *indices;
    size_t index_count;
} clipper;

static void enqueue(clipper *clipper, uint32_t at)
{
    corner *corner = &clipper->corners[at];
    if (corner->waiting) return;
    corner->waiting = true;
    corner->next_waiting = NO_CORNER;
    if (clipper->first_waiting == NO_CORNER) {
        clipper->first_waiting = at;
    } else {
        clipper->corners[clipper->last_waiting].next_waiting = at;
    }
    clipper->last_waiting = at;
}

static uint32_t dequeue(clipper *clipper)
{
    uint32_t at = clipper->first_waiting;
    clipper->first_waiting = clipper->corners[at].next_waiting;
    clipper->corners[at].waiting = false;
    return at;
}

static void enqueue_ring(clipper *clipper, uint32_t from)
{
    for (size_t i = 0; i < clipper->left; i++, from = clipper->corners[from].after) {
        enqueue(clipper, from);
    }
}

static int turn_at(const clipper *clipper, uint32_t at)
{
    const corner *corner = &clipper->corners[at];
    const carom_vec2 *points = clipper->points;
    return polygon_turn(points[corner->before], points[at], points[corner->after]);
}

/* A repeated point, or the tip of a spike with no width. A point on a straight stretch is kept, so
 * that the triangles meet a neighbouring polygon's without cracks. */
static bool adds_nothing(const clipper *clipper, uint32_t at)
{
    if (turn_at(clipper, at) != 0) return false;
    carom_vec2 a = clipper->points[clipper->corners[at].before], b = clipper->points[at];
    carom_vec2 c = clipper->points[clipper->corners[at].after];
    bool between = (a.x < b.x && b.x < c.x) || (a.x > b.x && b.x > c.x) ||
                   (a.y < b.y && b.y < c.y) || (a.y > b.y && b.y > c.y);
    return !between;
}

static void unlink_corner(clipper *clipper, uint32_t at)
{
    corner *corner = &clipper->corners[at];
    corner->removed = true;
    clipper->corners[corner->before].after = corner->after;
    clipper->corners[corner->after].before = corner->before;
    clipper->any = corner->before;
    clipper->left--;
}

/* Takes out a corner, and then whatever that leaves adding nothing at either end of the gap. */
static void remove_corner(clipper *clipper, uint32_t at)
{
    for (;;) {
        unlink_corner(clipper, at);
        if (clipper->left < 3) return;
        uint32_t before = clipper->corners[at].before, after = clipper->corners[at].after;
        if (adds_nothing(clipper, after)) {
            at = after;
        } else if (adds_nothing(clipper, before)) {
            at = before;
        } else {
            clipper->corners[before].convex = turn_at(clipper, before) > 0;
            clipper->corners[after].convex = turn_at(clipper, after) > 0;
            enqueue(clipper, after);
            enqueue(clipper, before);
            return;
        }
    }
}

static bool is_ear(clipper *clipper, uint32_t at)
{
    const corner *tip = &clipper->corners[at];
    if (!tip->convex) return false;
    const carom_vec2 *points = clipper->points;
    return !blockers_in_ear(&clipper->blockers, points[tip->before], points[at],
                            points[tip->after]);
}

static void clip(clipper *clipper, uint32_t at)
{
    const corner *tip = &clipper->corners[at];
    int turn = turn_at(clipper, at);
    if (turn != 0) {
        clipper->indices[clipper->index_count++] = turn > 0 ? tip->before : tip->after;
        clipper->indices[clipper->index_count++] = at;
        clipper->indices[clipper->index_count++] = turn > 0 ? tip->after : tip->before;
    }
    remove_corner(clipper, at);
}

static void clip_waiting_ears(clipper *clipper)
{
    while (clipper->left >= 3 && clipper->first_waiting != NO_CORNER) {
        uint32_t at = dequeue(clipper);
        if (!clipper->corners[at].removed && is_ear(clipper, at)) clip(clipper, at);
    }
}

/* Only an outline that crosses itself runs out of ears. */
static void clip_by_force(clipper *clipper)
{
    enum { CORNERS_TO_TRY = 64 };
    uint32_t at = clipper->any;
    for (int i = 0; i < CORNERS_TO_TRY && !clipper->corners[at].convex; i++) {
        at = clipper->corners[at].after;
    }
    clip(clipper, at);
}

static void clip_all(clipper *clipper)
{
    /* Where the outline touches itself, a clip can free an ear far along the ring. */
    for (size_t before = 0; clipper->left >= 3 && clipper->left != before;) {
        before = clipper->left;
        enqueue_ring(clipper, clipper->corners[clipper->any].after);
        clip_waiting_ears(clipper);
    }
    while (clipper->left >= 3) {
        clip_by_force(clipper);
        clip_waiting_ears(clipper);
    }
}

static void build_ring(clipper *clipper, uint32_t count)
{
    bool reversed = carom_polygon_winding(clipper->points, count) == CAROM_WINDING_CLOCKWISE;
    corner *corners = clipper->corners;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t lower = i ? i - 1 : count - 1, higher = i + 1 < count ? i + 1 : 0;
        corners[i] =
            (corner){.before = reversed ? higher : lower, .after = reversed ? lower : higher};
    }
    for (uint32_t i = count; i-- > 0 && clipper->left >= 3;) {
        if (!corners[i].removed && adds_nothing(clipper, i)) remove_corner(clipper, i);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (corners[i].removed) continue;
        corners[i].convex = turn_at(clipper, i) > 0;
        if (!corners[i].convex) clipper->blockers.items[clipper->blockers.count++].corner = i;
    }
    blockers_build(&clipper->blockers);
}

carom_status carom_polygon_triangulate(const carom_vec2 *points, size_t count,
                                       const carom_allocator *allocator, uint32_t *indices,
                                       size_t *index_count)
{
    carom_status status = polygon_check(points, count);
    if (status != CAROM_OK) return status;
    if (count < 3) {
        *index_count = 0;
        return CAROM_OK;
    }
    heap heap = heap_make(allocator);
    size_t size = count * (sizeof(corner) + sizeof(blocker));
    blocker *blockers = heap_alloc(&heap, size);
    if (!blockers) return CAROM_OUT_OF_MEMORY;
    corner *corners = (corner *)(blockers + count);
    clipper clipper = {.points = points,
                       .corners = corners,
                       .left = count,
                       .first_waiting = NO_CORNER,
                       .blockers = {.points = points, .corners = corners, .items = blockers}};
    clipper.indices = indices;
    build_ring(&clipper, (uint32_t)count);
    clip_all(&clipper);
    heap_free(&heap, blockers, size);
    *index_count = clipper.index_count;
    return CAROM_OK;
}
