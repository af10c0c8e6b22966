#include "world/body_serializer.h"

#include "shape/shape_serializer.h"

#include "world/body_keys.h"

/* In the word after the id. Its other bits are the shape's and the keys'. */
enum { HEAD_DATA = 1 << 15 };

/* Where some words are in a carom_body, and how many there are in 2D and in 3D. */
typedef struct field {
    uint16_t offset;
    uint8_t words[2];
} field;

#define AT(member) offsetof(carom_body, member)

static const field position = {AT(pos), {2, 3}};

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

static void write_data(serializer *writer, const void *data, size_t size)
{
    write_word(writer, (uint32_t)size);
    uint32_t *words = writer_take(writer, words_for_bytes(size));
    words[words_for_bytes(size) - 1] = 0;
    memcpy(words, data, size);
}

void write_body(serializer *writer, const carom_body *body, uint32_t like, int dims)
{
    uint32_t head = (like == CAROM_NONE ? shape_head(&body->shape) : CAROM_SHAPE_LIKE) |
                    (body->data_size ? HEAD_DATA : 0u) | body_keys_head(body, dims);
    write_word(writer, body->id);
    write_word(writer, head);
    write_field(writer, body, position, dims);
    if (like == CAROM_NONE) {
        shape_write(writer, &body->shape, dims);
    } else {
        write_word(writer, like);
    }
    body_keys_write(writer, body, head, dims);
    if (body->data_size) write_data(writer, body->data, body->data_size);
}

/* ---- Reading ---- */

static void read_field(deserializer *reader, carom_body *body, field field, int dims)
{
    read_into(reader, (char *)body + field.offset, field.words[dims - 2]);
}

carom_status read_body(carom_context *context, deserializer *reader, int dims, carom_body *body)
{
    *body = carom_body_default(read_word(reader));
    uint32_t head = read_word(reader);
    uint32_t known = SHAPE_HEAD_BITS | HEAD_DATA | body_keys_head_mask();
    if (!shape_read_head(head, &body->shape) || head & ~known) {
        return context_fail(context, CAROM_BAD_ARGS, "body %u has an unknown shape or key",
                            body->id);
    }

    read_field(reader, body, position, dims);
    if (body->shape.type == CAROM_SHAPE_LIKE) {
        body->shape.id = read_word(reader);
    } else {
        shape_read(reader, &body->shape, dims);
    }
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
