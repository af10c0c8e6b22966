/* Wavefront OBJ: every face of the file, as one mesh. */
#include <carom/body.h>
#include <ctype.h>
#include <math.h>

#include "clients/cli/level/text.h"
#include "mesh.h"

#define BLANKS " \t\v\f"

/* How often progress is told, and the share of the work that is parsing. */
enum { PROGRESS_STEP = 1 << 15 };
#define PARSING_SHARE 0.9

typedef struct face {
    size_t line;
    uint32_t corner_count, material;
} face;

typedef struct obj {
    reader *reader;
    level *level;
    const level_options *options;
    const char *path;
    size_t line;
    level_mesh mesh;
    bytes corners;  /* uint32_t: those of each face in turn, which may name later vertices */
    bytes faces;    /* face */
    bytes material; /* the name in force, with its final zero; empty before the first */
} obj;

static bool damaged(obj *obj, const char *problem, const char *word)
{
    size_t length = strcspn(word, BLANKS);
    return level_fail(obj->level, "%s:%zu: %s, got \"%.*s\"", obj->path, obj->line, problem,
                      length < 32 ? (int)length : 32, word);
}

static void report(const obj *obj, size_t step, double share)
{
    const level_options *options = obj->options;
    if (options->progress && step % PROGRESS_STEP == 0)
        options->progress(options->progress_user, share);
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
    return level_append(obj->level, &obj->mesh.vertices, &vertex, sizeof vertex);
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
        long long index =
            number < 0 ? number + (long long)mesh_vertex_count(&obj->mesh) : number - 1;
        if (index < 0 || index >= UINT32_MAX) {
            return damaged(obj, "a face's corner must name a vertex, counted from 1", text);
        }
        if (!level_append(obj->level, &obj->corners, &(uint32_t){(uint32_t)index},
                          sizeof(uint32_t)))
            return false;
        text = skip_blanks(next);
    }
    if (face.corner_count > CAROM_MAX_POINTS) {
        return level_fail(obj->level, "%s:%zu: a face may have %d corners, got %u", obj->path,
                          obj->line, CAROM_MAX_POINTS, face.corner_count);
    }
    if (face.corner_count < 3) {
        obj->corners.size -= face.corner_count * sizeof(uint32_t);
        return true;
    }
    const char *name = obj->material.size ? obj->material.data : "";
    face.material = mesh_material(obj->reader, name, name);
    return !level_failed(obj->level) && level_append(obj->level, &obj->faces, &face, sizeof face);
}

/* The name may have spaces in it. Blender writes (null) for none. */
static bool read_material(obj *obj, const char *text)
{
    text = skip_blanks(text);
    obj->material.size = 0;
    return strcmp(text, "(null)") == 0 ||
           level_append(obj->level, &obj->material, text, strlen(text) + 1);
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
        "vt",       "vn",       "vp",         "vc",        "g",      "o",     "s",     "l",
        "p",        "mg",       "mtllib",     "usemap",    "maplib", "lod",   "bevel", "cstype",
        "deg",      "bmat",     "step",       "curv",      "curv2",  "parm",  "trim",  "hole",
        "scrv",     "sp",       "end",        "con",       "ctech",  "stech", "call",  "csh",
        "c_interp", "d_interp", "shadow_obj", "trace_obj",
    };
    text = skip_blanks(text);
    size_t length = strcspn(text, BLANKS);
    if (length == 0) return true;
    if (is_word(text, length, "v")) return read_vertex(obj, text + length);
    if (is_word(text, length, "usemtl")) return read_material(obj, text + length);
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

/* Where the line's comment starts, or its length. A # is no comment within a material's name, as in
 * 3ds Max's "Material #25", nor in 1.#INF, which is how old Windows programs print no number. */
static size_t find_comment(const char *line, size_t length)
{
    size_t start = 0;
    while (start < length && isblank((uint8_t)line[start])) start++;
    const bool is_name = length - start > 6 && memcmp(line + start, "usemtl", 6) == 0;
    for (const char *at = line, *end = line + length; (at = memchr(at, '#', (size_t)(end - at)));
         at++) {
        if (at == line) return 0;
        const bool stands_alone =
            isblank((uint8_t)at[-1]) && (at + 1 == end || isblank((uint8_t)at[1]));
        if (is_name ? stands_alone : at[-1] != '.') return (size_t)(at - line);
    }
    return length;
}

/* Appends the line at `*at` without its comment, and moves past its end. */
static bool take_line(obj *obj, text text, size_t *at, bytes *statement)
{
    size_t start = *at, end = start;
    while (end < text.size && text.data[end] != '\n' && text.data[end] != '\r') end++;
    bool crlf = end + 1 < text.size && text.data[end] == '\r' && text.data[end + 1] == '\n';
    *at = end + (crlf ? 2 : 1);
    end = start + find_comment(text.data + start, end - start);
    if (memchr(text.data + start, '\0', end - start)) {
        return level_fail(obj->level, "%s:%zu: not text: it holds a zero byte", obj->path,
                          obj->line);
    }
    while (end > start && strchr(BLANKS, text.data[end - 1])) end--;
    return level_append(obj->level, statement, text.data + start, end - start);
}

/* A backslash joins a line to the next, but a name of a folder may end in one too. */
static bool continues(const bytes *statement)
{
    if (statement->size == 0 || statement->data[statement->size - 1] != '\\') return false;
    return statement->size < 6 || memcmp(statement->data, "mtllib", 6) != 0;
}

static bool read_lines(obj *obj, text text)
{
    while (text.size && text.data[text.size - 1] == '\0') text.size--;
    bytes statement = {0};
    bool fine = true;
    for (size_t at = 0; fine && at < text.size;) {
        report(obj, ++obj->line, PARSING_SHARE * (double)at / (double)text.size);
        fine = take_line(obj, text, &at, &statement);
        if (fine && continues(&statement) && at < text.size) {
            statement.data[statement.size - 1] = ' ';
            continue;
        }
        fine = fine && level_append(obj->level, &statement, "", 1) &&
               read_statement(obj, statement.data);
        statement.size = 0;
    }
    bytes_free(&statement);
    return fine;
}

/* ---- The mesh ---- */

static bool cut_faces(obj *obj)
{
    const face *faces = (const face *)(void *)obj->faces.data;
    const uint32_t *corners = (const uint32_t *)(void *)obj->corners.data;
    size_t count = obj->faces.size / sizeof *faces, vertex_count = mesh_vertex_count(&obj->mesh);
    for (size_t i = 0; i < count; corners += faces[i++].corner_count) {
        report(obj, i + 1, PARSING_SHARE + (1 - PARSING_SHARE) * (double)i / (double)count);
        for (size_t corner = 0; corner < faces[i].corner_count; corner++) {
            if (corners[corner] < vertex_count) continue;
            return level_fail(obj->level, "%s:%zu: a face names vertex %u, but there are only %zu",
                              obj->path, faces[i].line, corners[corner] + 1, vertex_count);
        }
        if (!mesh_add_face(obj->level, &obj->mesh, corners, faces[i].corner_count,
                           faces[i].material)) {
            return false;
        }
    }
    return obj->mesh.indices.size > 0 || reader_fail(obj->reader, "it has no faces");
}

void obj_read(reader *reader, const char *data, size_t size)
{
    const level_options *options = reader->options;
    obj obj = {
        .reader = reader, .level = reader->level, .options = options, .path = reader->at.path};
    text text;
    const char *problem = text_decode(data, size, &text);
    if (problem) reader_fail(reader, "%s", problem);
    if (!reader_failed(reader) && read_lines(&obj, text) && cut_faces(&obj)) {
        level_body body = level_body_at(options->offset[0], options->offset[1], options->offset[2]);
        body.shape.type = LEVEL_MESH;
        if (level_add_mesh(obj.level, obj.mesh)) level_add(obj.level, body);
        meshes_finish(reader);
    } else {
        level_mesh_free(&obj.mesh);
    }
    bytes *arrays[] = {&text.converted, &obj.corners, &obj.faces, &obj.material};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) bytes_free(arrays[i]);
}
