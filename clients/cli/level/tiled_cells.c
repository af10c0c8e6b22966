/* The encodings of a tile layer's cells. */
#include <zstd.h>
#include <zstd_errors.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base64.h"
#include "tiled.h"

#define BLANKS " \t\r\n"

static bool wrong_count(tiled *tiled, size_t found, size_t count)
{
    if (found > count) return tiled_fail(tiled, "it has more tiles than its size of %zu", count);
    return tiled_fail(tiled, "it has %zu tiles, but its size is %zu", found, count);
}

static bool read_array(tiled *tiled, const json_t *array, uint32_t *gids, size_t count)
{
    if (json_array_size(array) != count) return wrong_count(tiled, json_array_size(array), count);
    for (size_t i = 0; i < count; i++) {
        gids[i] = tiled_whole_of(tiled, json_array_get(array, i), "a tile's gid");
    }
    return !level_failed(tiled->level);
}

static bool read_csv(tiled *tiled, const char *text, uint32_t *gids, size_t count)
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
            return tiled_fail(tiled, "tile %zu is no gid: \"%.*s\"", found + 1,
                              length < 32 ? (int)length : 32, start);
        }
        if (found == count) return wrong_count(tiled, found + 1, count);
        gids[found++] = (uint32_t)gid;
        text += strspn(text, BLANKS);
        if (*text == ',') text++;
    }
    return found == count || wrong_count(tiled, found, count);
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

static bool unpack(tiled *tiled, const char *compression, const bytes *packed, uint32_t *gids,
                   size_t count)
{
    size_t wanted = count * sizeof *gids, size = packed->size;
    if (strcmp(compression, "zlib") == 0 || strcmp(compression, "gzip") == 0) {
        size = unpack_deflate(packed, gids, wanted);
    } else if (strcmp(compression, "zstd") == 0) {
        size = unpack_zstd(packed, gids, wanted);
    } else if (*compression) {
        return tiled_fail(tiled, "compression must be zlib, gzip or zstd, got \"%.32s\"",
                          compression);
    } else if (size == wanted) {
        memcpy(gids, packed->data, size);
    }
    if (size == SIZE_MAX) return tiled_fail(tiled, "its %s data is damaged", compression);
    return size == wanted || wrong_count(tiled, size < wanted ? size / 4 : count + 1, count);
}

static bool read_cells(tiled *tiled, const json_t *layer, const json_t *data, uint32_t *gids,
                       size_t count)
{
    if (json_is_array(data)) return read_array(tiled, data, gids, count);
    const char *text = json_string_value(data);
    if (!text) return tiled_fail(tiled, "its tile data is missing");
    const char *encoding = tiled_string(tiled, layer, "encoding");
    if (strcmp(encoding, "csv") == 0 || !*encoding) return read_csv(tiled, text, gids, count);
    if (strcmp(encoding, "base64") != 0) {
        return tiled_fail(tiled, "encoding must be csv or base64, got \"%.32s\"", encoding);
    }
    bytes packed = {0};
    const char *problem = base64_decode(text, &packed);
    bool fine =
        problem ? tiled_fail(tiled, "%s", problem)
                : unpack(tiled, tiled_string(tiled, layer, "compression"), &packed, gids, count);
    bytes_free(&packed);
    return fine;
}

uint32_t *tiled_read_cells(tiled *tiled, const json_t *layer, const json_t *data, size_t count)
{
    /* The spare cell shows data that unpacks to too much. */
    uint32_t *gids = calloc(count + 1, sizeof *gids);
    if (gids && read_cells(tiled, layer, data, gids, count)) return gids;
    level_out_of_memory(tiled->level);
    free(gids);
    return NULL;
}
