/* Platforms on a stage, and what must hold after any push. */
#ifndef CAROM_TESTS_PLATFORMS_H
#define CAROM_TESTS_PLATFORMS_H

#include "support/stage.h"

typedef enum deck {
    DECK_BOX,
    DECK_PLANKS, /* children of a body with no shape */
    DECK_SHEET,  /* a chain or a mesh */
    DECK_TILES,
    DECK_COUNT
} deck;

/* A level deck, 4 by 4, with the middle of its top at `top`. It turns about that, unless it is a
 * box or tiles. Returns the id of its root. */
static inline carom_id stage_deck(stage *stage, deck kind, dvec top, bool one_way)
{
    static const uint32_t cells[16] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    static const carom_vec2 profile[] = {{-2, 0}, {-0.5f, 0}, {0.25f, 0}, {2, 0}};
    const bool is_2d = stage->dims == 2;
    if (kind == DECK_SHEET) return stage_strip(stage, profile, 4, top, 2, one_way);
    if (kind == DECK_BOX) {
        return stage_box(stage, dvec_add(top, (dvec){-2, -0.25, -2}),
                         dvec_add(top, (dvec){2, 0, 2}), one_way);
    }
    if (kind == DECK_TILES) {
        carom_shape map = {CAROM_SHAPE_TILES, .size = {4, 1, is_2d ? 0 : 4}, .cell = {1, 0.25f, 1},
                           .cells = cells, .cell_count = is_2d ? 4 : 16};
        return stage_add(stage, stage_body(stage, map, dvec_add(top, (dvec){-2, -0.25, -2}), 0),
                         one_way);
    }
    carom_id root = stage_add(stage, stage_body(stage, (carom_shape){0}, top, 0), false);
    for (int i = 0; i < 4; i++) {
        carom_body plank = carom_body_default(stage->next_id++);
        plank.shape = (carom_shape){CAROM_SHAPE_BOX, .half = {0.5f, 0.125f, 2}};
        plank.pos = (carom_vec3){(float)i - 1.5f, -0.125f, 0};
        plank.parent = root;
        plank.is_static = true;
        stage_add(stage, plank, one_way);
    }
    return root;
}

static inline carom_body stage_get(const stage *stage, carom_id id)
{
    carom_body_state state;
    assert_int_equal(carom_view_get(stage->context, carom_world_now(stage->world), id, &state),
                     CAROM_OK);
    return state.body;
}

/* A push's result, which outlasts other calls. Each set has a bit for each id. */
typedef struct pushed {
    uint64_t moved, crushed;
    bool blocked;
} pushed;

static inline carom_push_options stage_push_options(const stage *stage)
{
    carom_push_options options = carom_push_options_default();
    options.up = stage->options.up;
    return options;
}

/* Moves a platform by `way`, and turns it by `tilt` about the scene's z and by `spin` about y. */
static inline pushed stage_push(stage *stage, carom_id id, dvec way, double tilt, double spin,
                                carom_push_options options)
{
    const carom_body body = stage_get(stage, id);
    carom_vec3 pos = dvec_round(dvec_add(dvec_of(body.pos), dvec_of(stage_vec(stage, way))));
    carom_quat about_y = {0, (float)sin(spin / 2), 0, (float)cos(spin / 2)};
    carom_quat q = quat_product(body.rotation, quat_product(about_y, quat_about_z(tilt)));
    const float turn[] = {stage->dims == 2 ? (float)(body.angle + tilt) : q.x, q.y, q.z, q.w};
    carom_push push;
    assert_int_equal(carom_world_push(stage->context, stage->world, id,
                                      (float[]){pos.x, pos.y, pos.z},
                                      tilt != 0 || spin != 0 ? turn : NULL, &options, &push),
                     CAROM_OK);
    pushed result = {.blocked = push.blocked};
    for (size_t i = 0; i < push.moved.count; i++) result.moved |= 1ull << push.moved.ids[i];
    for (size_t i = 0; i < push.crushed.count; i++) result.crushed |= 1ull << push.crushed.ids[i];
    return result;
}

/* How deep a character is in the solid bodies with ids from `first` to `last`, in metres. */
static inline double stage_depth(const stage *stage, carom_id id, carom_id first, carom_id last)
{
    carom_overlaps found;
    carom_filter solid = {.mask = stage_get(stage, id).mask & ~(uint32_t)LAYER_ONE_WAY};
    assert_int_equal(carom_view_overlaps(stage->context, carom_world_now(stage->world),
                                         &(carom_probe){CAROM_PROBE_BODY, .id = id}, &solid,
                                         &found),
                     CAROM_OK);
    double deepest = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (found.overlaps[i].id < first || found.overlaps[i].id > last) continue;
        deepest = greater(deepest, found.overlaps[i].depth / stage->scale);
    }
    return deepest;
}

#endif
