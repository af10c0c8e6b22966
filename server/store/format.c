#include "server/store/format.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "heads are stored as they are in memory");

#define MAGIC "CAROMWLD"

enum { WORD = 4 };

/* The name follows, padded with zeros to whole words, and then a checksum of both. That much is
 * alike in every version, so that any release can name a file's world. From version 2 the
 * stop_terms come next, with a checksum of their own. */
typedef struct file_head {
    char magic[8];
    uint32_t version, name_size;
    uint64_t snapshot_size;
} file_head;

/* The size is checked apart from the records, or a damaged one could pass for a torn tail. */
typedef struct frame_head {
    uint64_t records_size;
    uint32_t records_checksum, head_checksum;
} frame_head;

_Static_assert(sizeof(file_head) == 24 && sizeof(stop_terms) == 16 &&
                   sizeof(frame_head) == FRAME_HEAD_SIZE,
               "no padding");

static size_t terms_start(size_t name_size)
{
    return sizeof(file_head) + (name_size + WORD - 1) / WORD * WORD + WORD;
}

size_t format_head_size(proto_text name)
{
    return terms_start(name.size) + sizeof(stop_terms) + WORD;
}

/* ---- Writing ---- */

/* Makes the last word the checksum of the rest. */
static void put_checksum(uint8_t *part, size_t size)
{
    const uint32_t checksum = carom_checksum(part, size - WORD);
    memcpy(part + size - WORD, &checksum, WORD);
}

void format_head(uint8_t *head, proto_text name, stop_terms terms, uint64_t snapshot_size)
{
    const file_head start = {MAGIC, FORMAT_VERSION, (uint32_t)name.size, snapshot_size};
    const size_t terms_at = terms_start(name.size);
    memset(head, 0, terms_at);
    memcpy(head, &start, sizeof start);
    memcpy(head + sizeof start, name.data, name.size);
    put_checksum(head, terms_at);
    memcpy(head + terms_at, &terms, sizeof terms);
    put_checksum(head + terms_at, sizeof terms + WORD);
}

proto_code format_snapshot(carom_context *context, const carom_world *world, proto_text name,
                           proto_buffer *file, proto_error *error)
{
    const size_t start = format_head_size(name);
    if (!proto_buffer_reserve(file, start)) {
        return proto_fail(error, PROTO_OUT_OF_MEMORY, "there is no room for the snapshot");
    }
    file->size = start;
    const carom_sink sink = {proto_buffer_append, file};
    carom_status status = carom_world_dump_with(context, world, CAROM_DUMP_DURABLE, sink);
    if (status != CAROM_OK) {
        return proto_fail(error, (proto_code)status, "%s", carom_context_error(context));
    }
    format_head(file->data, name, (stop_terms){0}, file->size - start);
    return PROTO_OK;
}

void format_frame(uint8_t *frame, size_t size)
{
    frame_head head = {.records_size = size - sizeof head};
    head.records_checksum = carom_checksum(frame + sizeof head, size - sizeof head);
    head.head_checksum = carom_checksum(&head, sizeof head - WORD);
    memcpy(frame, &head, sizeof head);
}

/* ---- Reading ---- */

static proto_code damaged(proto_error *error, const char *part, size_t offset, const char *cause)
{
    return proto_fail(error, PROTO_STORAGE, "the %s is damaged at offset %zu: %s", part, offset,
                      cause);
}

static proto_code refused(carom_context *context, carom_status status, const char *part,
                          size_t offset, proto_error *error)
{
    const char *cause = carom_context_error(context);
    if (status == CAROM_OUT_OF_MEMORY) return proto_fail(error, PROTO_OUT_OF_MEMORY, "%s", cause);
    return damaged(error, part, offset, cause);
}

static bool has_checksum(const uint8_t *part, size_t size)
{
    uint32_t checksum;
    memcpy(&checksum, part + size - WORD, WORD);
    return checksum == carom_checksum(part, size - WORD);
}

static proto_code read_name(const uint8_t *file, size_t size, file_head *head, proto_text *name,
                            proto_error *error)
{
    if (size < sizeof *head || memcmp(file, MAGIC, sizeof head->magic) != 0) {
        return damaged(error, "head", 0, "it is not that of a world's file");
    }
    memcpy(head, file, sizeof *head);
    if (head->name_size > PROTO_MAX_WORLD_NAME || terms_start(head->name_size) > size) {
        return damaged(error, "head", 0, "its name is too long or cut short");
    }
    if (!has_checksum(file, terms_start(head->name_size))) {
        return damaged(error, "head", 0, "its checksum does not match");
    }
    const proto_text found = {(const char *)file + sizeof *head, head->name_size};
    if (!proto_is_world_name(found)) return damaged(error, "head", 0, "no world can have its name");
    *name = found;
    return PROTO_OK;
}

proto_text format_name(const uint8_t *file, size_t size)
{
    proto_text name = {NULL, 0};
    (void)read_name(file, size, &(file_head){0}, &name, &(proto_error){0});
    return name;
}

/* Sets `start` to where the snapshot is. */
static proto_code read_head(const uint8_t *file, size_t size, stored_world *stored, size_t *start,
                            proto_error *error)
{
    file_head head = {0};
    PROTO_TRY(read_name(file, size, &head, &stored->name, error));
    if (head.version < 1 || head.version > FORMAT_VERSION) {
        return proto_fail(error, PROTO_STORAGE,
                          "the format version at offset 8 is %u, and this release reads up to %d",
                          head.version, FORMAT_VERSION);
    }
    *start = terms_start(head.name_size);
    if (head.version >= 2) {
        const size_t at = *start;
        *start = format_head_size(stored->name);
        if (*start > size) return damaged(error, "head", size, "the file ends within it");
        if (!has_checksum(file + at, *start - at)) {
            return damaged(error, "head", at, "its checksum does not match");
        }
        memcpy(&stored->terms, file + at, sizeof stored->terms);
    }
    if (head.snapshot_size > size - *start) {
        return damaged(error, "snapshot", size, "the file ends within it");
    }
    stored->journal_start = *start + (size_t)head.snapshot_size;
    stored->durable =
        head.version == 1 || carom_dump_flags(file + *start, size - *start) & CAROM_DUMP_DURABLE;
    return PROTO_OK;
}

static bool read_frame_head(const uint8_t *file, size_t size, size_t at, frame_head *head)
{
    if (size < at + sizeof *head) return false;
    memcpy(head, file + at, sizeof *head);
    return head->head_checksum == carom_checksum(head, sizeof *head - WORD);
}

static bool has_frame_from(const uint8_t *file, size_t size, size_t at)
{
    for (frame_head head; at < size; at += WORD) {
        if (read_frame_head(file, size, at, &head)) return true;
    }
    return false;
}

/* A bad frame is the torn tail, unless another was written after it. */
static proto_code read_journal(carom_context *context, const uint8_t *file, size_t size,
                               stored_world *stored, proto_error *error)
{
    for (size_t at = stored->journal_start;;) {
        stored->size = at;
        frame_head head;
        size_t next = at + sizeof head;
        bool sound = read_frame_head(file, size, at, &head);
        const uint8_t *records = sound ? file + next : NULL;
        if (sound) {
            if (head.records_size > size - next) return PROTO_OK;
            next += (size_t)head.records_size;
            sound = head.records_checksum == carom_checksum(records, (size_t)head.records_size);
        }
        if (!sound) {
            if (!has_frame_from(file, size, next)) return PROTO_OK;
            return damaged(error, "journal", at, "a frame's checksum does not match");
        }
        carom_status status =
            carom_world_replay(context, stored->world, records, (size_t)head.records_size);
        if (status != CAROM_OK) return refused(context, status, "journal", at, error);
        stored->unsealed = head.records_size > 0;
        at = next;
    }
}

proto_code format_read(carom_context *context, const uint8_t *file, size_t size, bool simd,
                       const carom_allocator *allocator, stored_world *stored, proto_error *error)
{
    *stored = (stored_world){0};
    size_t start = 0;
    PROTO_TRY(read_head(file, size, stored, &start, error));
    carom_status status = carom_world_restore(context, file + start, stored->journal_start - start,
                                              simd, allocator, &stored->world);
    if (status != CAROM_OK) return refused(context, status, "snapshot", start, error);

    const size_t end = stored->journal_start;
    if (size > end) stored->terms.epoch = 0;
    const proto_code code =
        stored->durable || size == end
            ? read_journal(context, file, size, stored, error)
            : damaged(error, "journal", end, "a world that is not durable has none");
    if (code != PROTO_OK) {
        carom_world_destroy(stored->world);
        stored->world = NULL;
    }
    return code;
}
