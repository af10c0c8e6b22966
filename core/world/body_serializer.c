#include "world/body_serializer.h"

#include "world/body_keys.h"

/* The word after the id. Its other bits are the keys'. */
enum {
    HEAD_SHAPE_TYPE = 0xFF,
    HEAD_CLOSED = 1 << 14,
    HEAD_DATA = 1 << 15,

};

/* Where some words are in a carom_body, and how many there are in 2D and in 3D. */
typedef struct field {
    uint16_t offset;
    uint8_t words[2];
} field;

#define AT(member) offsetof(carom_body, member)

enum { MAX_SHAPE_FIELDS = 3 };

static const field position = {AT(pos), {2, 3}};

static const field shape_fields[CAROM_SHAPE_MESH + 1][MAX_SHAPE_FIELDS] = {
    [CAROM_SHAPE_BOX] = {{AT(shape.half), {2, 3}}},
    [CAROM_SHAPE_BALL] = {{AT(shape.radius), {1, 1}}},
    [CAROM_SHAPE_CAPSULE] = {{AT(shape.a), {2, 3}},
                             {AT(shape.b), {2, 3}},
                             {AT(shape.radius), {1, 1}}},
    [CAROM_SHAPE_SEGMENT] = {{AT(shape.a), {2, 3}}, {AT(shape.b), {2, 3}}},
    [CAROM_SHAPE_TRIANGLE] = {{AT(shape.a), {3, 3}}, {AT(shape.b), {3, 3}}, {AT(shape.c), {3, 3}}},
    [CAROM_SHAPE_PLANE] = {{AT(shape.normal), {3, 3}}, {AT(shape.point), {3, 3}}},
};

static size_t words_for_bytes(size_t size)
{
    return size / WORD + (size % WORD != 0);
}

/* ---- Writing ---- */

SPECIALISED void write_field(serializer *writer, const carom_body *body, field field, int dims)
{
    const char *from = (const char *)body + field.offset;
    uint32_t *to = writer_take(writer, field.words[dims - 2]);
    for (size_t i = 0; i < field.words[dims - 2]; i++) memcpy(to + i, from + i * WORD, WORD);
}

static uint32_t head_flags(const carom_body *body)
{
    bool closed = body->shape.type == CAROM_SHAPE_CHAIN && body->shape.closed;
    return (closed ? HEAD_CLOSED : 0u) | (body->data_size ? HEAD_DATA : 0u);
}

static void write_counted(serializer *writer, const void *items, size_t count, size_t item_words)
{
    write_word(writer, (uint32_t)count);
    write_array(writer, items, count * item_words);
}

static void write_shape(serializer *writer, const carom_body *body, int dims)
{
    const carom_shape *shape = &body->shape;
    const field *fields = shape_fields[shape->type];
    for (int i = 0; i < MAX_SHAPE_FIELDS && fields[i].offset; i++) {
        write_field(writer, body, fields[i], dims);
    }
    if (shape->type == CAROM_SHAPE_CHAIN || shape->type == CAROM_SHAPE_POLYGON) {
        write_counted(writer, shape->points, shape->point_count, 2);
    } else if (shape->type == CAROM_SHAPE_MESH) {
        write_counted(writer, shape->vertices, shape->vertex_count, 3);
        write_counted(writer, shape->indices, shape->index_count, 1);
    }
}

static void write_data(serializer *writer, const void *data, size_t size)
{
    write_word(writer, (uint32_t)size);
    uint32_t *words = writer_take(writer, words_for_bytes(size));
    words[words_for_bytes(size) - 1] = 0;
    memcpy(words, data, size);
}

void write_body(serializer *writer, const carom_body *body, int dims)
{
    uint32_t head = (uint32_t)body->shape.type | head_flags(body) | body_keys_head(body, dims);
    write_word(writer, body->id);
    write_word(writer, head);
    write_field(writer, body, position, dims);
    write_shape(writer, body, dims);
    body_keys_write(writer, body, head, dims);
    if (body->data_size) write_data(writer, body->data, body->data_size);
}

/* ---- Reading ---- */

static void read_field(deserializer *reader, carom_body *body, field field, int dims)
{
    read_into(reader, (char *)body + field.offset, field.words[dims - 2]);
}

static const void *read_counted(deserializer *reader, size_t *count, uint64_t item_words)
{
    *count = read_word(reader);
    return read_array(reader, *count * item_words);
}

static void read_shape(deserializer *reader, carom_body *body, int dims)
{
    carom_shape *shape = &body->shape;
    const field *fields = shape_fields[shape->type];
    for (int i = 0; i < MAX_SHAPE_FIELDS && fields[i].offset; i++) {
        read_field(reader, body, fields[i], dims);
    }
    if (shape->type == CAROM_SHAPE_CHAIN || shape->type == CAROM_SHAPE_POLYGON) {
        shape->points = read_counted(reader, &shape->point_count, 2);
    } else if (shape->type == CAROM_SHAPE_MESH) {
        shape->vertices = read_counted(reader, &shape->vertex_count, 3);
        shape->indices = read_counted(reader, &shape->index_count, 1);
    }
}

carom_status read_body(carom_context *context, deserializer *reader, int dims, carom_body *body)
{
    *body = carom_body_default(read_word(reader));
    uint32_t head = read_word(reader);
    uint32_t known = HEAD_SHAPE_TYPE | HEAD_CLOSED | HEAD_DATA | body_keys_head_mask();
    if ((head & HEAD_SHAPE_TYPE) > CAROM_SHAPE_MESH || head & ~known) {
        return context_fail(context, CAROM_BAD_ARGS, "body %u has an unknown shape or key",
                            body->id);
    }
    body->shape.type = (carom_shape_type)(head & HEAD_SHAPE_TYPE);
    body->shape.closed = head & HEAD_CLOSED;

    read_field(reader, body, position, dims);
    read_shape(reader, body, dims);
    body_keys_read(reader, body, head, dims);
    if (head & HEAD_DATA) {
        body->data_size = read_word(reader);
        body->data = read_array(reader, words_for_bytes(body->data_size));
    }
    return reader_check(context, reader);
}

carom_status read_body_count(carom_context *context, deserializer *reader, int dims, size_t *count)
{
    *count = read_word(reader);
    size_t least_words = 2 + (size_t)position.words[dims - 2];
    if (*count > reader_left(reader) / least_words) reader->cut_short = true;
    return reader_check(context, reader);
}
