#include "scene.h"

#include <assimp/material.h>
#include <carom/body.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "clients/cli/level/selection.h"
#include "mesh.h"

typedef struct walk {
    reader *reader;
    const struct aiScene *scene;
    const scene_format *format;
    bool has_colliders;   /* then the other nodes are only for the eye */
    json_t *mesh_numbers; /* of the level's meshes, by mesh_key */
} walk;

transform transform_of_node(const struct aiNode *node)
{
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return (transform){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

/* ---- Names ---- */

/* The shape that a collider's name asks for, or else LEVEL_NO_SHAPE. Blender numbers a copy with
 * .001, and assimp a repeated name in FBX with 001. */
static level_shape_type collider_type(const char *name)
{
    static const struct {
        const char *suffix;
        level_shape_type type;
    } suffixes[] = {{"-col", LEVEL_MESH},
                    {"-colonly", LEVEL_MESH},
                    {"-convcol", LEVEL_HULL},
                    {"-convcolonly", LEVEL_HULL}};
    if (!name) return LEVEL_NO_SHAPE;
    if (strncmp(name, "UCX_", 4) == 0) return LEVEL_HULL;
    size_t length = strlen(name), end = length;
    while (end && name[end - 1] >= '0' && name[end - 1] <= '9') end--;
    if (length - end >= 3) length = end && name[end - 1] == '.' ? end - 1 : end;
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        size_t size = strlen(suffixes[i].suffix);
        if (length >= size && strncasecmp(name + length - size, suffixes[i].suffix, size) == 0) {
            return suffixes[i].type;
        }
    }
    return LEVEL_NO_SHAPE;
}

/* ---- Meshes ---- */

/* assimp cuts a mesh into one piece for each material. NULL if the scene lacks it. */
static const struct aiMesh *piece_of(const walk *walk, const struct aiNode *node, size_t index)
{
    unsigned number = node->mMeshes[index];
    return number < walk->scene->mNumMeshes ? walk->scene->mMeshes[number] : NULL;
}

static bool has_triangles(const walk *walk, const struct aiNode *node)
{
    for (size_t i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *piece = piece_of(walk, node, i);
        unsigned with_area = aiPrimitiveType_TRIANGLE | aiPrimitiveType_POLYGON;
        if (piece && piece->mNumFaces && (piece->mPrimitiveTypes & with_area)) return true;
    }
    return false;
}

static uint32_t material_of(const walk *walk, const struct aiMesh *piece)
{
    struct aiString key = {0};
    if (piece->mMaterialIndex < walk->scene->mNumMaterials) {
        aiGetMaterialString(walk->scene->mMaterials[piece->mMaterialIndex], AI_MATKEY_NAME, &key);
    }
    const char *name = walk->format->material_name(walk->format->user, key.data);
    return mesh_material(walk->reader, name ? key.data : "", name ? name : "");
}

static bool add_vertex(reader *reader, level_mesh *mesh, const double place[3])
{
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(place[axis]) <= CAROM_MAX_REAL) continue;
        return reader_fail(reader, "a coordinate must be within 1e9, got %g", place[axis]);
    }
    carom_vec3 vertex = level_body_at(place[0], place[1], place[2]).pos;
    return level_append(reader->level, &mesh->vertices, &vertex, sizeof vertex);
}

/* `corners` is room to work in. */
static bool add_face(reader *reader, const struct aiFace *face, size_t first_vertex,
                     uint32_t material, bytes *corners, level_mesh *mesh)
{
    if (face->mNumIndices < 3) return true;
    if (face->mNumIndices > CAROM_MAX_POINTS) {
        return reader_fail(reader, "a face may have %d corners, got %u", CAROM_MAX_POINTS,
                           face->mNumIndices);
    }
    corners->size = 0;
    for (size_t i = 0; i < face->mNumIndices; i++) {
        size_t vertex = first_vertex + face->mIndices[i];
        if (vertex >= mesh_vertex_count(mesh)) {
            return reader_fail(reader, "a face names a vertex that is not there");
        }
        if (!level_append(reader->level, corners, &(uint32_t){(uint32_t)vertex}, 4)) return false;
    }
    return mesh_add_face(reader->level, mesh, (const uint32_t *)(void *)corners->data,
                         face->mNumIndices, material);
}

static bool add_piece(const walk *walk, const struct aiMesh *piece, bool with_material,
                      level_mesh *mesh)
{
    reader *reader = walk->reader;
    if (!piece || !piece->mVertices) return reader_fail(reader, "its mesh has no vertices");
    if (!(piece->mPrimitiveTypes & (aiPrimitiveType_TRIANGLE | aiPrimitiveType_POLYGON)))
        return true;
    bool fine = reader_spend(reader, (double)piece->mNumVertices + piece->mNumFaces);
    size_t first_vertex = mesh_vertex_count(mesh);
    for (size_t i = 0; fine && i < piece->mNumVertices; i++) {
        struct aiVector3D vertex = piece->mVertices[i];
        fine = add_vertex(reader, mesh, (double[]){vertex.x, vertex.y, vertex.z});
    }
    uint32_t material = with_material ? material_of(walk, piece) : 0;
    bytes corners = {0};
    for (size_t i = 0; fine && i < piece->mNumFaces; i++) {
        fine = add_face(reader, &piece->mFaces[i], first_vertex, material, &corners, mesh);
    }
    bytes_free(&corners);
    return fine;
}

/* Under a mirror, two corners of each triangle change places so that its front stays outside. */
static bool deform(reader *reader, const transform *transform, level_mesh *mesh)
{
    bytes before = mesh->vertices;
    const carom_vec3 *vertices = (const carom_vec3 *)(void *)before.data;
    mesh->vertices = (bytes){0};
    bool fine = true;
    for (size_t i = 0; fine && i < before.size / sizeof *vertices; i++) {
        double place[3];
        transform_way(transform, vertices[i], place);
        fine = add_vertex(reader, mesh, place);
    }
    bytes_free(&before);
    uint32_t *indices = (uint32_t *)(void *)mesh->indices.data;
    size_t count = transform_mirrors(transform) ? mesh->indices.size / sizeof *indices : 0;
    for (size_t i = 0; i < count; i += 3) {
        uint32_t second = indices[i + 1];
        indices[i + 1] = indices[i + 2];
        indices[i + 2] = second;
    }
    return fine;
}

/* Adds the node's mesh to the level, under `shear` unless that is NULL. */
static void build_mesh(const walk *walk, const struct aiNode *node, level_shape_type type,
                       const transform *shear)
{
    reader *reader = walk->reader;
    level_mesh mesh = {0};
    bool fine = true;
    for (size_t i = 0; fine && i < node->mNumMeshes; i++) {
        fine = add_piece(walk, piece_of(walk, node, i), type == LEVEL_MESH, &mesh);
    }
    fine = fine && mesh_weld(reader->level, &mesh) && (!shear || deform(reader, shear, &mesh));
    if (fine && type == LEVEL_HULL && mesh_vertex_count(&mesh) > CAROM_MAX_HULL_POINTS) {
        reader_fail(reader, "a hull may have %d points, got %zu; give the node a simpler mesh",
                    CAROM_MAX_HULL_POINTS, mesh_vertex_count(&mesh));
    }
    level_add_mesh(reader->level, mesh);
}

/* Equal for nodes that can share a shape. Free its data. */
static bytes mesh_key(level *level, const struct aiNode *node, level_shape_type type)
{
    bytes key = {0};
    for (size_t i = 0; i < node->mNumMeshes; i++) {
        char digits[16];
        int length = snprintf(digits, sizeof digits, "%u ", node->mMeshes[i]);
        level_append(level, &key, digits, (size_t)length);
    }
    level_append(level, &key, type == LEVEL_HULL ? "hull" : "mesh", sizeof "mesh");
    return key;
}

static size_t shared_mesh(const walk *walk, const struct aiNode *node, level_shape_type type)
{
    level *level = walk->reader->level;
    bytes key = mesh_key(level, node, type);
    size_t number = level->mesh_count;
    const json_t *known =
        level_failed(level) ? NULL : json_object_get(walk->mesh_numbers, key.data);
    if (known) {
        number = (size_t)json_integer_value(known);
    } else if (!level_failed(level)) {
        level_put(level, walk->mesh_numbers, key.data, json_integer((json_int_t)number));
        build_mesh(walk, node, type, NULL);
    }
    bytes_free(&key);
    return number;
}

/* ---- Nodes ---- */

static void add_body(const walk *walk, const struct aiNode *node, const transform *place,
                     level_shape_type type, json_t *keys)
{
    reader *reader = walk->reader;
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(place->at[axis][3]) <= CAROM_MAX_REAL) continue;
        reader_fail(reader, "it lies beyond 1e9, the largest coordinate of a world");
        return;
    }
    level_body body = level_body_at(place->at[0][3], place->at[1][3], place->at[2][3]);
    bool is_plain = transform_split(place, &body);
    body.shape = (level_shape){.type = type, .mesh = reader->level->mesh_count};
    if (type == LEVEL_NO_SHAPE) {
        /* Its scale is mostly the file's unit, and would shrink a shape that a rule gives it. */
        body.scale = (carom_vec3){1, 1, 1};
    } else if (is_plain) {
        body.shape.mesh = shared_mesh(walk, node, type);
    } else {
        build_mesh(walk, node, type, place);
    }
    if (!reader_spend(reader, READER_BODY_COST)) return;
    /* All its faces may have been without area. */
    if (type != LEVEL_NO_SHAPE && reader->level->meshes[body.shape.mesh].indices.size == 0) return;
    body.keys = json_incref(keys);
    level_add(reader->level, body);
}

/* assimp drops faces whose indices are out of range, and goes on. */
static bool check_faces(const walk *walk, const struct aiNode *node, size_t wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *piece = piece_of(walk, node, i);
        if (piece) count += piece->mNumFaces;
    }
    return count >= wanted ||
           reader_fail(walk->reader, "its mesh is damaged: only %zu of %zu triangles can be read",
                       count, wanted);
}

/* `branch` is the node as the layer of itself and all below it. */
static void offer(const walk *walk, const struct aiNode *node, const transform *place,
                  const subject *branch)
{
    reader *reader = walk->reader;
    subject subject = {.name = branch->name, .properties = branch->properties, .within = branch};
    level_shape_type type = collider_type(subject.name);
    bool has_shape = has_triangles(walk, node);
    verdict verdict = selection_judge(reader, &subject, type || !walk->has_colliders);
    if (has_shape ? verdict.taken : verdict.by_rule) {
        json_t *keys = selection_keys(reader, &subject, verdict.keys);
        add_body(walk, node, place, !has_shape ? LEVEL_NO_SHAPE : type ? type : LEVEL_MESH, keys);
        json_decref(keys);
    } else if (has_shape) {
        selection_count_left_out(reader, "nodes with triangles", NULL, 1);
    }
}

/* assimp has been as deep, with larger frames. */
static void visit(const walk *walk, const struct aiNode *node, const transform *place,
                  const subject *within)
{
    reader *reader = walk->reader;
    node_label label = walk->format->label(walk->format->user, node);
    subject branch = {.name = label.name,
                      .properties = label.properties,
                      .is_layer = true,
                      .only_a_name = true,
                      .within = within};
    if (properties_truth(label.properties) == TRUTH_FALSE) branch.solid = TRUTH_FALSE;
    reader->at.node = label.name;
    if (label.name) selection_note_layer(reader, label.name);
    if ((label.name || node->mNumMeshes) && check_faces(walk, node, label.face_count)) {
        offer(walk, node, place, &branch);
    }
    for (size_t i = 0; i < node->mNumChildren && reader_spend(reader, 1); i++) {
        transform local = transform_of_node(node->mChildren[i]);
        transform child = transform_within(place, &local);
        visit(walk, node->mChildren[i], &child, &branch);
    }
    reader->at.node = NULL;
    json_decref(label.properties);
}

static bool find_colliders(const walk *walk, const struct aiNode *node)
{
    node_label label = walk->format->label(walk->format->user, node);
    json_decref(label.properties);
    bool found = collider_type(label.name) && has_triangles(walk, node);
    for (size_t i = 0; !found && i < node->mNumChildren; i++) {
        found = find_colliders(walk, node->mChildren[i]);
    }
    return found;
}

void scene_add(reader *reader, const struct aiScene *scene, const transform *root,
               const scene_format *format)
{
    walk walk = {.reader = reader, .scene = scene, .format = format, .mesh_numbers = json_object()};
    walk.has_colliders = find_colliders(&walk, scene->mRootNode);
    transform view = {0};
    for (int axis = 0; axis < 3; axis++) {
        view.at[axis][axis] = reader->options->scale;
        view.at[axis][3] = reader->options->offset[axis];
    }
    transform place = transform_within(&view, root);
    visit(&walk, scene->mRootNode, &place, NULL);
    meshes_finish(reader);
    json_decref(walk.mesh_numbers);
}
