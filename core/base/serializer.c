#include "base/serializer.h"

void writer_start(serializer *writer, carom_sink sink)
{
    writer->sink = sink;
    writer->refused = false;
    writer->count = 0;
}

static void hand_over(serializer *writer, const void *words, size_t count)
{
    if (count == 0 || writer->refused) return;
    writer->refused = !writer->sink.write(writer->sink.user, words, count * WORD);
}

bool writer_flush(serializer *writer)
{
    hand_over(writer, writer->words, writer->count);
    writer->count = 0;
    return !writer->refused;
}

void write_array(serializer *writer, const void *words, size_t count)
{
    if (count > WRITER_WORDS / 4) {
        writer_flush(writer);
        hand_over(writer, words, count);
    } else if (count) {
        memcpy(writer_take(writer, count), words, count * WORD);
    }
}

carom_status reader_check(carom_context *context, const deserializer *reader)
{
    return reader->cut_short ? context_fail(context, CAROM_BAD_ARGS, "it ends too soon") : CAROM_OK;
}

static carom_status parse_aligned(carom_context *context, const char *what, const uint32_t *words,
                                  size_t size, record_parser parse, void *user)
{
    deserializer reader = {words, words, words + size / WORD, false};
    work allowance = context->work;
    context->work.left = INT64_MAX;
    carom_status status = parse(context, &reader, user);
    context->work = allowance;
    if (status == CAROM_OK && size % WORD) {
        status = context_fail(context, CAROM_BAD_ARGS, "it ends within a word");
    }
    if (status == CAROM_OK || status == CAROM_OUT_OF_MEMORY) return status;

    char cause[sizeof context->error];
    memcpy(cause, context->error, sizeof cause);
    return context_fail(context, CAROM_BAD_ARGS, "%s is damaged before byte %zu: %s", what,
                        reader_offset(&reader), cause);
}

carom_status deserialize(carom_context *context, const char *what, const void *bytes, size_t size,
                         record_parser parse, void *user)
{
    if (size == 0) return parse_aligned(context, what, &(uint32_t){0}, 0, parse, user);
    if ((uintptr_t)bytes % WORD == 0) return parse_aligned(context, what, bytes, size, parse, user);

    void *copy = heap_alloc(&context->heap, size);
    if (!copy) return context_out_of_memory(context);
    memcpy(copy, bytes, size);
    carom_status status = parse_aligned(context, what, copy, size, parse, user);
    heap_free(&context->heap, copy, size);
    return status;
}
