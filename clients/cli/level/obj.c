/* Wavefront OBJ: every face of the file, as one mesh. */
#include <carom/polygon.h>
#include <math.h>

#include "level.h"
#include "text.h"

#define BLANKS " \t\v\f"

/* How often progress is told, and the share of the work that is parsing. */
enum { PROGRESS_STEP = 1 << 15 };
#define PARSING_SHARE 0.9

typedef struct face {
    size_t line;
    size_t corner_count;
} face;

typedef struct obj {
    level *level;
    const level_options *options;
    const char *path;
    size_t line;
    bytes vertices;  /* carom_vec3 */
    bytes corners;   /* uint32_t: those of each face in turn, which may name later vertices */
    bytes faces;     /* face */
    bytes triangles; /* uint32_t */
    bytes flat;      /* carom_vec2: the face in hand */
} obj;

static bool damaged(obj *obj, const char *problem, const char *word)
{
    size_t length = strcspn(word, BLANKS);
    return level_fail(obj->level, "%s:%zu: %s, got \"%.*s\"", obj->path, obj->line, problem,
                      length < 32 ? (int)length : 32, word);
}

static bool keep(obj *obj, bytes *array, const void *item, size_t size)
{
    return bytes_append(array, item, size) || level_out_of_memory(obj->level);
}

static void report(const obj *obj, size_t step, double share)
{
    const level_options *options = obj->options;
    if (options->progress && step % PROGRESS_STEP == 0) options->progress(options->user, share);
}

static size_t vertex_count(const obj *obj)
{
    return obj->vertices.size / sizeof(carom_vec3);
}

/* ---- Statements ---- */

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

/* Numbers after the third are a weight or a colour. */
static bool read_vertex(obj *obj, const char *text)
{
    float coordinates[3];
    size_t count = 0;
    for (text = skip_blanks(text); count < 3 || *text; count++) {
        char *end;
        double number = strtod(text, &end);
        if (end == text || !strchr(BLANKS, *end)) {
            return damaged(obj, "a vertex needs three numbers", text);
        }
        number *= obj->options->scale;
        if (count < 3 && !(fabs(number) <= CAROM_MAX_REAL)) {
            return damaged(obj, "a coordinate must be within 1e9 once scaled", text);
        }
        if (count < 3) coordinates[count] = (float)number;
        text = skip_blanks(end);
    }
    carom_vec3 vertex = {coordinates[0], coordinates[1], coordinates[2]};
    return keep(obj, &obj->vertices, &vertex, sizeof vertex);
}

/* A corner is v, v/vt, v//vn or v/vt/vn. Negative numbers count back from the latest vertex. */
static bool read_face(obj *obj, const char *text)
{
    face face = {.line = obj->line};
    for (text = skip_blanks(text); *text; face.corner_count++) {
        char *end;
        long long number = strtoll(text, &end, 10);
        const char *next = *end == '/' ? end + strspn(end, "/-0123456789") : end;
        if (end == text || !strchr(BLANKS, *next)) {
            return damaged(obj, "a face's corner must be v, v/vt, v//vn or v/vt/vn", text);
        }
        long long index = number < 0 ? number + (long long)vertex_count(obj) : number - 1;
        if (index < 0 || index >= UINT32_MAX) {
            return damaged(obj, "a face's corner must name a vertex, counted from 1", text);
        }
        if (!keep(obj, &obj->corners, &(uint32_t){(uint32_t)index}, sizeof(uint32_t))) return false;
        text = skip_blanks(next);
    }
    if (face.corner_count < 3 || face.corner_count > CAROM_MAX_POINTS) {
        return level_fail(obj->level, "%s:%zu: a face needs 3 to %d corners, got %zu", obj->path,
                          obj->line, CAROM_MAX_POINTS, face.corner_count);
    }
    return keep(obj, &obj->faces, &face, sizeof face);
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

/* An unknown statement is refused, since a garbled vertex that was passed over would shift the
 * numbers of all the rest. */
static bool read_statement(obj *obj, const char *text)
{
    static const char *const bodiless[] = {
        "vt",     "vn",       "vp",       "vc",         "g",         "o",      "s",     "l",
        "p",      "mg",       "usemtl",   "mtllib",     "usemap",    "maplib", "lod",   "bevel",
        "cstype", "deg",      "bmat",     "step",       "curv",      "curv2",  "parm",  "trim",
        "hole",   "scrv",     "sp",       "end",        "con",       "ctech",  "stech", "call",
        "csh",    "c_interp", "d_interp", "shadow_obj", "trace_obj",
    };
    text = skip_blanks(text);
    size_t length = strcspn(text, BLANKS);
    if (length == 0) return true;
    if (is_word(text, length, "v")) return read_vertex(obj, text + length);
    if (is_word(text, length, "f") || is_word(text, length, "fo")) {
        return read_face(obj, text + length);
    }
    for (size_t i = 0; i < sizeof bodiless / sizeof *bodiless; i++) {
        if (is_word(text, length, bodiless[i])) return true;
    }
    return damaged(obj,
                   is_word(text, length, "surf")
                       ? "free-form surfaces must be exported as polygons"
                       : "a line must start with one of OBJ's statements, such as v or f",
                   text);
}

/* Appends the line at `*at` without its comment, and moves past its end. */
static bool take_line(obj *obj, text text, size_t *at, bytes *statement)
{
    size_t start = *at, end = start;
    while (end < text.size && text.data[end] != '\n' && text.data[end] != '\r') end++;
    bool crlf = end + 1 < text.size && text.data[end] == '\r' && text.data[end + 1] == '\n';
    *at = end + (crlf ? 2 : 1);
    const char *comment = memchr(text.data + start, '#', end - start);
    if (comment) end = (size_t)(comment - text.data);
    if (memchr(text.data + start, '\0', end - start)) {
        return level_fail(obj->level, "%s:%zu: not text: it holds a zero byte", obj->path,
                          obj->line);
    }
    while (end > start && strchr(BLANKS, text.data[end - 1])) end--;
    return keep(obj, statement, text.data + start, end - start);
}

/* A backslash joins a line to the next, but a name of a folder may end in one too. */
static bool continues(const bytes *statement)
{
    if (statement->size == 0 || statement->data[statement->size - 1] != '\\') return false;
    return statement->size < 6 || memcmp(statement->data, "mtllib", 6) != 0;
}

static bool read_lines(obj *obj, text text)
{
    bytes statement = {0};
    bool fine = true;
    for (size_t at = 0; fine && at < text.size;) {
        report(obj, ++obj->line, PARSING_SHARE * (double)at / (double)text.size);
        fine = take_line(obj, text, &at, &statement);
        if (fine && continues(&statement) && at < text.size) {
            statement.data[statement.size - 1] = ' ';
            continue;
        }
        fine = fine && keep(obj, &statement, "", 1) && read_statement(obj, statement.data);
        statement.size = 0;
    }
    bytes_free(&statement);
    return fine;
}

/* ---- Triangles ---- */

/* Looks at a face along `axis`, from behind if `mirrored`. */
static void flatten(const obj *obj, const uint32_t *corners, size_t count, int axis, bool mirrored,
                    carom_vec2 *flat)
{
    const float *coordinates = (const float *)(void *)obj->vertices.data;
    for (size_t i = 0; i < count; i++) {
        const float *vertex = coordinates + 3 * (size_t)corners[i];
        float across = vertex[(axis + 1) % 3];
        flat[i] = (carom_vec2){mirrored ? -across : across, vertex[(axis + 2) % 3]};
    }
}

/* Takes the view in which the face looks largest, from the side where it runs counter-clockwise, so
 * that its triangles keep its winding. The halves of a face that crosses itself may cancel in every
 * view; then its first corner decides. */
static void flatten_best(const obj *obj, const uint32_t *corners, size_t count, carom_vec2 *flat)
{
    int best = 0;
    float largest = 0;
    for (int view = 0; view < 6 && (view != 3 || largest == 0); view++) {
        flatten(obj, corners, count, view % 3, false, flat);
        float area = carom_polygon_area(flat, view < 3 ? count : 3);
        if (fabsf(area) <= fabsf(largest)) continue;
        largest = area;
        best = view % 3;
    }
    flatten(obj, corners, count, best, largest < 0, flat);
}

static bool add_triangles(obj *obj, const uint32_t *corners, size_t count)
{
    if (count == 3) return keep(obj, &obj->triangles, corners, 3 * sizeof *corners);
    if (!bytes_reserve(&obj->flat, count * sizeof(carom_vec2)) ||
        !bytes_reserve(&obj->triangles, 3 * (count - 2) * sizeof(uint32_t))) {
        return level_out_of_memory(obj->level);
    }
    carom_vec2 *flat = (carom_vec2 *)(void *)obj->flat.data;
    uint32_t *indices = (uint32_t *)(void *)(obj->triangles.data + obj->triangles.size);
    flatten_best(obj, corners, count, flat);
    size_t index_count;
    if (carom_polygon_triangulate(flat, count, NULL, indices, &index_count) != CAROM_OK) {
        return level_out_of_memory(obj->level);
    }
    for (size_t i = 0; i < index_count; i++) indices[i] = corners[indices[i]];
    obj->triangles.size += index_count * sizeof *indices;
    return true;
}

static bool cut_faces(obj *obj)
{
    const face *faces = (const face *)(void *)obj->faces.data;
    const uint32_t *corners = (const uint32_t *)(void *)obj->corners.data;
    size_t count = obj->faces.size / sizeof *faces;
    for (size_t i = 0; i < count; corners += faces[i++].corner_count) {
        report(obj, i + 1, PARSING_SHARE + (1 - PARSING_SHARE) * (double)i / (double)count);
        for (size_t corner = 0; corner < faces[i].corner_count; corner++) {
            if (corners[corner] < vertex_count(obj)) continue;
            return level_fail(obj->level, "%s:%zu: a face names vertex %u, but there are only %zu",
                              obj->path, faces[i].line, corners[corner] + 1, vertex_count(obj));
        }
        if (!add_triangles(obj, corners, faces[i].corner_count)) return false;
    }
    return obj->triangles.size > 0 || level_fail(obj->level, "%s: it has no faces", obj->path);
}

bool level_read_obj(level *level, const char *path, const char *data, size_t size,
                    const level_options *options)
{
    level->dims = 3;
    obj obj = {.level = level, .options = options, .path = path};
    text text;
    const char *problem = text_decode(data, size, &text);
    if (problem) level_fail(level, "%s: %s", path, problem);
    if (!problem && read_lines(&obj, text) && cut_faces(&obj)) {
        carom_shape mesh = {.type = CAROM_SHAPE_MESH,
                            .vertices = (const carom_vec3 *)(void *)obj.vertices.data,
                            .vertex_count = vertex_count(&obj),
                            .indices = (const uint32_t *)(void *)obj.triangles.data,
                            .index_count = obj.triangles.size / sizeof(uint32_t)};
        obj.vertices = obj.triangles = (bytes){0};
        level_add(level, (level_piece){.shape = mesh, .scale = {1, 1}});
    }
    bytes *arrays[] = {&text.converted, &obj.vertices,  &obj.corners,
                       &obj.faces,      &obj.triangles, &obj.flat};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) bytes_free(arrays[i]);
    return !level_failed(level);
}
