#include "world/history.h"

#include <string.h>

static size_t frame_count(const history *history)
{
    return history->frames ? history->length + 1 : 0;
}

bool history_init(heap *heap, history *history, uint32_t length)
{
    *history = (struct history){.length = length};
    if (length == 0) return true;
    history->frames = heap_alloc(heap, (length + 1) * sizeof(history_frame));
    for (size_t i = 0; i < frame_count(history); i++) history->frames[i] = (history_frame){0};
    return history->frames != NULL;
}

static void empty_frame(heap *heap, const history *history, history_frame *frame)
{
    body_copy *copies = frame->copies.data;
    for (uint32_t i = 0; i < frame->copy_count; i++) {
        shape_set_release(history->shapes, copies[i].extra.shape);
        blob_release(heap, copies[i].extra.data);
    }
    frame->copy_count = 0;
    frame->pose_count = 0;
    frame->woken_begin = frame->woken_end = 0;
}

static void free_frame(heap *heap, const history *history, history_frame *frame)
{
    empty_frame(heap, history, frame);
    buffer_free(heap, &frame->poses);
    buffer_free(heap, &frame->copies);
    buffer_free(heap, &frame->events);
}

void history_clear(heap *heap, history *history)
{
    for (size_t i = 0; i < frame_count(history); i++)
        free_frame(heap, history, &history->frames[i]);
    history->open = NULL;
    history->first = 0;
}

void history_free(heap *heap, history *history)
{
    history_clear(heap, history);
    heap_free(heap, history->frames, frame_count(history) * sizeof(history_frame));
}

uint64_t history_oldest(const history *history, uint64_t tick)
{
    if (history->first == 0) return 0;
    return tick - history->first < history->length ? history->first : tick - history->length + 1;
}

uint64_t history_trim(heap *heap, history *history, uint64_t tick, uint32_t keep)
{
    uint64_t oldest = history_oldest(history, tick);
    for (; oldest && oldest < tick && tick - oldest >= keep; history->first = ++oldest) {
        free_frame(heap, history, history_frame_of(history, oldest));
    }
    return oldest;
}

bool history_reserve(heap *heap, history *history, size_t poses, size_t copies, int dims)
{
    history_frame *open = history->open;
    return (poses == 0 || buffer_reserve(heap, &open->poses, poses, record_size(dims))) &&
           (copies == 0 || buffer_reserve(heap, &open->copies, copies, sizeof(body_copy)));
}

void history_save_copy(history *history, uint32_t slot, const body *body)
{
    body_copy *copy = (body_copy *)history->open->copies.data + history->open->copy_count++;
    *copy = (body_copy){slot, body->core, body->form, *body->extra};
    shape_set_retain(history->shapes, copy->extra.shape);
    if (copy->extra.data) copy->extra.data->references++;
}

size_t report_size(const carom_tick *report)
{
    size_t pairs = report->begin.count + report->end.count + report->crossed.count;
    return (2 * pairs + report->expired.count) * sizeof(carom_id) +
           report->crossed.count * sizeof(float);
}

bool history_reserve_report(heap *heap, history *history, const carom_tick *report)
{
    if (history->length == 0) return true;
    size_t size = report_size(report);
    buffer *events = &history_frame_of(history, report->tick)->events;
    return (events->data && size <= events->capacity) ||
           buffer_resize(heap, events, size + size / 4);
}

static void *append(char **end, const void *bytes, size_t size)
{
    char *start = *end;
    if (size) memcpy(start, bytes, size);
    *end += size;
    return start;
}

/* A frame's buffers serve again a lap later, so a steady game allocates nothing. One that is far
 * too large for what it got gives the rest back. */
static void trim(heap *heap, buffer *buffer, size_t used)
{
    if (buffer->capacity > used + used * 3 / 4 + 512) buffer_resize(heap, buffer, used + used / 4);
}

static void keep_report(heap *heap, history_frame *frame, const carom_tick *report)
{
    const size_t pair = 2 * sizeof(carom_id);
    trim(heap, &frame->events, report_size(report));
    char *end = frame->events.data;
    carom_tick *kept = &frame->report;
    *kept = *report;
    kept->begin.ids = append(&end, report->begin.ids, report->begin.count * pair);
    kept->end.ids = append(&end, report->end.ids, report->end.count * pair);
    kept->crossed.ids = append(&end, report->crossed.ids, report->crossed.count * pair);
    kept->crossed_t = append(&end, report->crossed_t, report->crossed.count * sizeof(float));
    kept->expired.ids = append(&end, report->expired.ids, report->expired.count * sizeof(carom_id));
}

void history_close_frame(heap *heap, history *history, const carom_tick *report, int dims)
{
    if (history->length == 0) return;
    history_frame *closed = history_frame_of(history, report->tick);
    keep_report(heap, closed, report);
    trim(heap, &closed->poses, closed->pose_count * record_size(dims));
    trim(heap, &closed->copies, closed->copy_count * sizeof(body_copy));

    if (history->first == 0) history->first = report->tick;
    history->open = history_frame_of(history, report->tick + 1);
    empty_frame(heap, history, history->open);
}

size_t history_memory(const history *history)
{
    size_t bytes = frame_count(history) * sizeof(history_frame);
    for (size_t i = 0; i < frame_count(history); i++) {
        const history_frame *frame = &history->frames[i];
        bytes += frame->poses.capacity + frame->copies.capacity + frame->events.capacity;
    }
    return bytes;
}
