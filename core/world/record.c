#include "world/record.h"

#include "world/body_keys.h"
#include "world/body_serializer.h"

void carom_world_record(carom_world *world, carom_sink sink)
{
    world->journal = sink;
}

uint64_t carom_world_replay_work(const carom_world *world)
{
    return world->replay_work;
}

/* Returns false if the world has no journal. */
static bool begin(serializer *writer, const carom_world *world, uint32_t head)
{
    if (!world->journal.write) return false;
    writer_start(writer, world->journal);
    write_word(writer, head);
    return true;
}

static uint32_t teleport_bit(unsigned options)
{
    return options & CAROM_TELEPORT ? EFFECT_TELEPORT : 0;
}

static void record_insert(const carom_world *world, const carom_body *bodies, const carom_id *likes,
                          size_t count)
{
    serializer writer;
    if (count == 0 || !begin(&writer, world, EFFECT_INSERT)) return;
    write_word(&writer, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        write_body(&writer, &bodies[i], likes ? likes[i] : CAROM_NONE, world->dims);
    }
    writer_flush(&writer);
}

/* A shape or data that stays as it was may be large, and is left out. */
static void record_update(const carom_world *world, const carom_body *updated, carom_id like,
                          uint32_t keys, unsigned options)
{
    serializer writer;
    if (!begin(&writer, world, EFFECT_UPDATE | teleport_bit(options))) return;
    carom_body body = *updated;
    if (!(keys & CAROM_KEY_SHAPE)) body.shape.type = CAROM_SHAPE_NONE;
    if (!(keys & CAROM_KEY_DATA)) body.data_size = 0;
    write_word(&writer, keys);
    write_body(&writer, &body, like, world->dims);
    writer_flush(&writer);
}

void record_put(const carom_world *world, const carom_body *bodies, const carom_id *likes,
                size_t count, uint32_t keys, unsigned options)
{
    if (keys == ALL_KEYS && options & CAROM_TELEPORT) {
        record_insert(world, bodies, likes, count);
    } else {
        record_update(world, bodies, likes ? *likes : CAROM_NONE, keys, options);
    }
}

void record_move(const carom_world *world, carom_moves moves, unsigned options)
{
    serializer writer;
    uint32_t head = EFFECT_MOVE | teleport_bit(options) | (moves.pos ? EFFECT_HAS_POS : 0u) |
                    (moves.turns ? EFFECT_HAS_ROTATIONS : 0u);
    if (moves.count == 0 || !begin(&writer, world, head)) return;
    write_word(&writer, (uint32_t)moves.count);
    write_array(&writer, moves.ids, moves.count);
    if (moves.pos) write_array(&writer, moves.pos, moves.count * (size_t)world->dims);
    if (moves.turns) write_array(&writer, moves.turns, moves.count * rotation_width(world->dims));
    writer_flush(&writer);
}

void record_positions(const carom_world *world, const uint32_t *slots, size_t count)
{
    serializer writer;
    if (count == 0 || !begin(&writer, world, EFFECT_MOVE | EFFECT_HAS_POS)) return;
    write_word(&writer, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        write_word(&writer, slots[i] == NO_SLOT ? CAROM_NONE : world_cores(world)[slots[i]].id);
    }
    for (size_t i = 0; i < count; i++) {
        carom_vec3 pos = slots[i] == NO_SLOT ? (carom_vec3){0} : world_body(world, slots[i]).pos;
        write_array(&writer, &pos, (size_t)world->dims);
    }
    writer_flush(&writer);
}

void record_remove(const carom_world *world, const carom_id *ids, size_t count)
{
    serializer writer;
    if (count == 0 || !begin(&writer, world, EFFECT_REMOVE)) return;
    write_word(&writer, (uint32_t)count);
    write_array(&writer, ids, count);
    writer_flush(&writer);
}

/* What expired follows from the bodies, and what was crossed changes nothing. */
void record_tick(const carom_world *world, const carom_tick *report)
{
    serializer writer;
    if (!begin(&writer, world, EFFECT_TICK | (report->overflow ? EFFECT_OVERFLOW : 0u))) return;
    write_long(&writer, report->tick);
    write_pairs(&writer, report->begin);
    write_pairs(&writer, report->end);
    writer_flush(&writer);
}

void record_tiles(const carom_world *world, carom_id id, const carom_tile_edit *edit)
{
    serializer writer;
    uint32_t head = EFFECT_TILES | (edit->parts ? EFFECT_HAS_PARTS : 0u) |
                    (edit->values ? EFFECT_HAS_VALUES : 0u);
    if (!begin(&writer, world, head)) return;
    write_word(&writer, id);
    if (edit->parts) {
        write_word(&writer, (uint32_t)edit->part_count);
        write_array(&writer, edit->parts, edit->part_count);
    } else {
        write_array(&writer, edit->min, (size_t)world->dims);
        write_array(&writer, edit->size, (size_t)world->dims);
    }
    write_word(&writer, edit->values ? (uint32_t)edit->value_count : edit->value);
    if (edit->values) write_array(&writer, edit->values, edit->value_count);
    writer_flush(&writer);
}

void record_clear(const carom_world *world)
{
    serializer writer;
    if (begin(&writer, world, EFFECT_CLEAR)) writer_flush(&writer);
}
