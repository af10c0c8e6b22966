#include "canvas.h"

frame canvas_view(const reader *reader)
{
    const level_options *options = reader->options;
    frame view = frame_scale(options->scale, options->scale);
    view.origin = (point){options->offset[0], options->offset[1]};
    return view;
}

bool canvas_check_range(reader *reader, const sketch *sketch, frame frame)
{
    return sketch_in_range(sketch, frame_within(canvas_view(reader), frame)) ||
           reader_fail(reader, "a shape lies beyond 1e9, the largest coordinate of a world");
}

bool canvas_draw(reader *reader, const sketch *sketch, frame frame, json_t *keys)
{
    if (!canvas_check_range(reader, sketch, frame) ||
        !reader_spend(reader, (double)(READER_BODY_COST + sketch->point_count))) {
        return false;
    }
    level_body body;
    if (!sketch_body(sketch, frame_within(canvas_view(reader), frame), &body)) {
        return level_out_of_memory(reader->level);
    }
    body.keys = json_incref(keys);
    return level_add(reader->level, body);
}

void canvas_offer(reader *reader, const subject *subject, const char *kind, const sketch *sketch,
                  frame frame)
{
    verdict verdict = selection_judge(reader, subject, false);
    bool is_point = sketch_is_point(sketch);
    if (is_point ? verdict.by_rule : verdict.taken) {
        json_t *keys = selection_keys(reader, subject, verdict.keys);
        canvas_draw(reader, sketch, frame, keys);
        json_decref(keys);
    } else if (!is_point || (subject->class && *subject->class)) {
        selection_count_left_out(reader, kind, subject->class, 1);
    }
}
