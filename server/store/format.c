#include "server/store/format.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "heads are stored as they are in memory");

#define MAGIC "CAROMWLD"

enum { WORD = 4 };

/* The name follows, padded with zeros to whole words, and then a checksum of both. */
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

_Static_assert(sizeof(file_head) == 24 && sizeof(frame_head) == FRAME_HEAD_SIZE, "no padding");

static size_t snapshot_start(size_t name_size)
{
    return sizeof(file_head) + (name_size + WORD - 1) / WORD * WORD + WORD;
}

/* ---- Writing ---- */

proto_code format_snapshot(carom_context *context, const carom_world *world, proto_text name,
                           proto_buffer *file, proto_error *error)
{
    const size_t start = snapshot_start(name.size);
    if (!proto_buffer_reserve(file, start)) {
        return proto_fail(error, PROTO_OUT_OF_MEMORY, "there is no room for the snapshot");
    }
    memset(file->data, 0, start);
    file->size = start;
    carom_status status = carom_world_dump(context, world, (carom_sink){proto_buffer_append, file});
    if (status != CAROM_OK) {
        return proto_fail(error, (proto_code)status, "%s", carom_context_error(context));
    }

    const file_head head = {MAGIC, FORMAT_VERSION, (uint32_t)name.size, file->size - start};
    memcpy(file->data, &head, sizeof head);
    memcpy(file->data + sizeof head, name.data, name.size);
    const uint32_t checksum = carom_checksum(file->data, start - WORD);
    memcpy(file->data + start - WORD, &checksum, WORD);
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

static proto_code read_head(const uint8_t *file, size_t size, stored_world *stored,
                            proto_error *error)
{
    file_head head;
    if (size < sizeof head || memcmp(file, MAGIC, sizeof head.magic) != 0) {
        return damaged(error, "head", 0, "it is not that of a world's file");
    }
    memcpy(&head, file, sizeof head);
    if (head.version != FORMAT_VERSION) {
        return proto_fail(error, PROTO_STORAGE,
                          "the format version at offset 8 is %u, and this release reads up to %d",
                          head.version, FORMAT_VERSION);
    }
    if (head.name_size > PROTO_MAX_WORLD_NAME || snapshot_start(head.name_size) > size) {
        return damaged(error, "head", 0, "its name is too long or cut short");
    }
    const size_t start = snapshot_start(head.name_size);
    uint32_t checksum;
    memcpy(&checksum, file + start - WORD, WORD);
    if (checksum != carom_checksum(file, start - WORD)) {
        return damaged(error, "head", 0, "its checksum does not match");
    }
    stored->name = (proto_text){(const char *)file + sizeof head, head.name_size};
    if (!proto_is_world_name(stored->name)) {
        return damaged(error, "head", 0, "no world can have its name");
    }
    if (head.snapshot_size > size - start) {
        return damaged(error, "snapshot", size, "the file ends within it");
    }
    stored->journal_start = start + (size_t)head.snapshot_size;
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
    PROTO_TRY(read_head(file, size, stored, error));
    const size_t start = snapshot_start(stored->name.size);
    carom_status status = carom_world_restore(context, file + start, stored->journal_start - start,
                                              simd, allocator, &stored->world);
    if (status != CAROM_OK) return refused(context, status, "snapshot", start, error);

    proto_code code = read_journal(context, file, size, stored, error);
    if (code != PROTO_OK) {
        carom_world_destroy(stored->world);
        stored->world = NULL;
    }
    return code;
}
