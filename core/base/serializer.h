/* Dumps and records are runs of little-endian 32-bit words, so that columns, points and meshes are
 * written with one copy and read where they lie. docs/storage.md gives the layouts. */
#ifndef CAROM_BASE_SERIALIZER_H
#define CAROM_BASE_SERIALIZER_H

#include <string.h>

#include <carom/dump.h>

#include "base/context.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are stored as they are in memory");

enum { WORD = 4, WRITER_WORDS = 2048 };

/* Gathers small writes into pieces worth handing to a sink. After a refusal it drops the rest. */
typedef struct serializer {
    carom_sink sink;
    bool refused;
    size_t count;
    uint32_t words[WRITER_WORDS];
} serializer;

void writer_start(serializer *writer, carom_sink sink);

/* Returns whether the sink has taken all so far. */
bool writer_flush(serializer *writer);

/* Any number of words. */
void write_array(serializer *writer, const void *words, size_t count);

/* Room for `count` words, at most WRITER_WORDS, for the caller to fill. */
static inline uint32_t *writer_take(serializer *writer, size_t count)
{
    if (UNLIKELY(writer->count + count > WRITER_WORDS)) writer_flush(writer);
    writer->count += count;
    return writer->words + (writer->count - count);
}

static inline void write_word(serializer *writer, uint32_t word)
{
    *writer_take(writer, 1) = word;
}

static inline void write_long(serializer *writer, uint64_t value)
{
    memcpy(writer_take(writer, 2), &value, sizeof value);
}

/* Reading past the end sets `cut_short` and gives zeros, so a caller checks once for many reads. */
typedef struct deserializer {
    const uint32_t *start, *at, *end;
    bool cut_short;
} deserializer;

static inline size_t reader_left(const deserializer *reader)
{
    return (size_t)(reader->end - reader->at);
}

/* In bytes. */
static inline size_t reader_offset(const deserializer *reader)
{
    return (size_t)(reader->at - reader->start) * WORD;
}

/* The next `count` words where they lie, or NULL. */
static inline const void *read_array(deserializer *reader, uint64_t count)
{
    if (UNLIKELY(count > reader_left(reader))) {
        reader->cut_short = true;
        reader->at = reader->end;
        return NULL;
    }
    reader->at += count;
    return reader->at - count;
}

static inline void read_into(deserializer *reader, void *words, size_t count)
{
    const void *found = read_array(reader, count);
    if (found) {
        memcpy(words, found, count * WORD);
    } else {
        memset(words, 0, count * WORD);
    }
}

static inline uint32_t read_word(deserializer *reader)
{
    uint32_t word;
    read_into(reader, &word, 1);
    return word;
}

static inline uint64_t read_long(deserializer *reader)
{
    uint64_t value;
    read_into(reader, &value, 2);
    return value;
}

/* CAROM_BAD_ARGS if a read went past the end. */
carom_status reader_check(carom_context *context, const deserializer *reader);

typedef carom_status (*record_parser)(carom_context *context, deserializer *reader, void *user);

/* Runs `parse` over the bytes, which need not be aligned. What was stored was within the limits
 * piece by piece, so no work is charged. Any failure but want of memory becomes CAROM_BAD_ARGS,
 * and says how far into `what` it was. */
carom_status deserialize(carom_context *context, const char *what, const void *bytes, size_t size,
                         record_parser parse, void *user);

#endif
