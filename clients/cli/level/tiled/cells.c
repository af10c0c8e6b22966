/* The encodings of a tile layer's cells. */
#include <zstd.h>
#include <zstd_errors.h>
#define ZLIB_CONST
#include <zlib.h>

#include "clients/cli/level/base64.h"
#include "tiled.h"

#define BLANKS " \t\r\n"

static bool wrong_count(reader *reader, size_t found, size_t count)
{
    if (found > count) return reader_fail(reader, "it has more tiles than its size of %zu", count);
    return reader_fail(reader, "it has %zu tiles, but its size is %zu", found, count);
}

static bool read_array(reader *reader, const json_t *array, uint32_t *gids, size_t count)
{
    if (json_array_size(array) != count) return wrong_count(reader, json_array_size(array), count);
    for (size_t i = 0; i < count; i++) {
        gids[i] = field_whole_of(reader, json_array_get(array, i), "a tile's gid");
    }
    return !reader_failed(reader);
}

static bool read_csv(reader *reader, const char *text, uint32_t *gids, size_t count)
{
    size_t found = 0;
    for (text += strspn(text, BLANKS); *text; text += strspn(text, BLANKS)) {
        const char *start = text;
        uint64_t gid = 0;
        for (; *text >= '0' && *text <= '9' && gid <= UINT32_MAX; text++) {
            gid = gid * 10 + (uint64_t)(*text - '0');
        }
        if (text == start || gid > UINT32_MAX || !strchr("," BLANKS, *text)) {
            size_t length = strcspn(start, ",\r\n");
            return reader_fail(reader, "tile %zu is no gid: \"%.*s\"", found + 1,
                               length < 32 ? (int)length : 32, start);
        }
        if (found == count) return wrong_count(reader, found + 1, count);
        gids[found++] = (uint32_t)gid;
        text += strspn(text, BLANKS);
        if (*text == ',') text++;
    }
    return found == count || wrong_count(reader, found, count);
}

/* These return the size that the data unpacks to, or just over `capacity` if that is too small, or
 * SIZE_MAX if it is damaged. */

static size_t unpack_deflate(const bytes *packed, void *target, size_t capacity)
{
    enum { ZLIB_OR_GZIP = MAX_WBITS + 32 };
    z_stream stream = {.next_in = (const Bytef *)packed->data,
                       .avail_in = (uInt)packed->size,
                       .next_out = target,
                       .avail_out = (uInt)capacity + 1};
    if (inflateInit2(&stream, ZLIB_OR_GZIP) != Z_OK) return SIZE_MAX;
    int status = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    return status == Z_STREAM_END || stream.avail_out == 0 ? stream.total_out : SIZE_MAX;
}

static size_t unpack_zstd(const bytes *packed, void *target, size_t capacity)
{
    size_t size = ZSTD_decompress(target, capacity, packed->data, packed->size);
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) return capacity + 1;
    return ZSTD_isError(size) ? SIZE_MAX : size;
}

static bool unpack(reader *reader, const char *compression, const bytes *packed, uint32_t *gids,
                   size_t count)
{
    size_t wanted = count * sizeof *gids, size = packed->size;
    if (strcmp(compression, "zlib") == 0 || strcmp(compression, "gzip") == 0) {
        size = unpack_deflate(packed, gids, wanted);
    } else if (strcmp(compression, "zstd") == 0) {
        size = unpack_zstd(packed, gids, wanted);
    } else if (*compression) {
        return reader_fail(reader, "compression must be zlib, gzip or zstd, got \"%.32s\"",
                           compression);
    } else if (size == wanted) {
        memcpy(gids, packed->data, size);
    }
    if (size == SIZE_MAX) return reader_fail(reader, "its %s data is damaged", compression);
    return size == wanted || wrong_count(reader, size < wanted ? size / 4 : count + 1, count);
}

static bool read_cells(reader *reader, const json_t *layer, const json_t *data, uint32_t *gids,
                       size_t count)
{
    if (json_is_array(data)) return read_array(reader, data, gids, count);
    const char *text = json_string_value(data);
    if (!text) return reader_fail(reader, "its tile data is missing");
    const char *encoding = field_string(reader, layer, "encoding");
    if (strcmp(encoding, "csv") == 0 || !*encoding) return read_csv(reader, text, gids, count);
    if (strcmp(encoding, "base64") != 0) {
        return reader_fail(reader, "encoding must be csv or base64, got \"%.32s\"", encoding);
    }
    bytes packed = {0};
    const char *problem = base64_decode(text, &packed);
    bool fine =
        problem ? reader_fail(reader, "%s", problem)
                : unpack(reader, field_string(reader, layer, "compression"), &packed, gids, count);
    bytes_free(&packed);
    return fine;
}

uint32_t *tiled_read_cells(reader *reader, const json_t *layer, const json_t *data, size_t count)
{
    /* The spare cell shows data that unpacks to too much. */
    uint32_t *gids = calloc(count + 1, sizeof *gids);
    if (gids && read_cells(reader, layer, data, gids, count)) return gids;
    level_out_of_memory(reader->level);
    free(gids);
    return NULL;
}
