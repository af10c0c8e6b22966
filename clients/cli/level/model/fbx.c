/* FBX: its units and axes, and the properties of its nodes. */
#include <assimp/cimport.h>
#include <assimp/material.h>
#include <fnmatch.h>
#include <math.h>

#include "clients/cli/level/document.h"
#include "clients/cli/level/text.h"
#include "scene.h"

/* NaN for what is no number. */
static double number_of(const struct aiMetadataEntry *entry)
{
    switch (entry->mType) {
    case AI_INT32: return *(const int32_t *)entry->mData;
    case AI_UINT64: return (double)*(const uint64_t *)entry->mData;
    case AI_FLOAT: return *(const float *)entry->mData;
    case AI_DOUBLE: return *(const double *)entry->mData;
    default: return NAN;
    }
}

static double setting(const struct aiScene *scene, const char *key, double fallback)
{
    const struct aiMetadata *settings = scene->mMetaData;
    for (size_t i = 0; settings && i < settings->mNumProperties; i++) {
        if (strcmp(settings->mKeys[i].data, key) == 0) return number_of(&settings->mValues[i]);
    }
    return fallback;
}

/* An FBX's root has no transform of its own. From 5.4 on assimp puts one there for the units and
 * axes, and before that none; this takes its place in every version. */
static bool read_root(reader *reader, const struct aiScene *scene, transform *root)
{
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    double centimetres = setting(scene, "UnitScaleFactor", 1);
    if (!(centimetres > 0 && isfinite(centimetres))) {
        return reader_fail(reader, "its UnitScaleFactor must be above 0, got %g", centimetres);
    }
    *root = (transform){0};
    unsigned axes = 0;
    for (int row = 0; row < 3; row++) {
        double axis = setting(scene, keys[row][0], row);
        if (!(axis >= 0 && axis <= 2)) break;
        root->at[row][(int)axis] = copysign(centimetres / 100, setting(scene, keys[row][1], 1));
        axes |= 1u << (int)axis;
    }
    return axes == 7 ||
           reader_fail(reader, "its CoordAxis, UpAxis and FrontAxis are not x, y and z");
}

/* assimp lists these among a node's custom properties. */
static bool is_built_in(const char *key)
{
    static const char *const patterns[] = {
        "UserProperties",
        "IsNull",
        "DefaultAttributeIndex",
        "InheritType",
        "Lcl *",
        "PreRotation",
        "PostRotation",
        "PreferedAngle[XYZ]",
        "Visibility",
        "Visibility Inheritance",
        "Show",
        "currentUVSet",
        "MaxHandle",
        "lockInfluenceWeights",
        "filmboxTypeID",
        "GeometricTranslation",
        "GeometricRotation",
        "GeometricScaling",
        "TranslationActive",
        "TranslationMin",
        "TranslationMax",
        "TranslationM[ia][nx][XYZ]",
        "RotationActive",
        "RotationMin",
        "RotationMax",
        "RotationM[ia][nx][XYZ]",
        "RotationOffset",
        "RotationPivot",
        "RotationOrder",
        "RotationSpaceForLimitOnly",
        "RotationStiffness[XYZ]",
        "ScalingActive",
        "ScalingMin",
        "ScalingMax",
        "ScalingM[ia][nx][XYZ]",
        "ScalingOffset",
        "ScalingPivot",
        "M[ia][nx]DampRange[XYZ]",
        "M[ia][nx]DampStrength[XYZ]",
        "QuaternionInterpolate",
        "AxisLen",
        "NegativePercentShapeSupport",
        "LODBox",
        "mr displacement *",
    };
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        if (fnmatch(patterns[i], key, 0) == 0) return true;
    }
    return false;
}

/* NULL for a value that has no place in JSON. */
static json_t *value_of(const struct aiMetadataEntry *entry)
{
    if (!entry->mData) return NULL;
    const struct aiVector3D *vector = entry->mData;
    switch (entry->mType) {
    case AI_BOOL: return json_boolean(*(const bool *)entry->mData);
    case AI_AISTRING: return document_string(((const struct aiString *)entry->mData)->data);
    case AI_AIVECTOR3D:
        return json_pack("[fff]", (double)vector->x, (double)vector->y, (double)vector->z);
    case AI_INT32:
    case AI_UINT64: return document_number(number_of(entry));
    default: return json_real(number_of(entry));
    }
}

static node_label label(void *user, const struct aiNode *node)
{
    level *level = user;
    /* assimp spells out pivots as nodes above the file's own. */
    if (!node->mParent || strstr(node->mName.data, "$AssimpFbx$")) return (node_label){0};
    node_label label = {.name = node->mName.data, .properties = json_object()};
    const struct aiMetadata *properties = node->mMetaData;
    for (size_t i = 0; properties && i < properties->mNumProperties; i++) {
        const char *key = properties->mKeys[i].data;
        json_t *value = is_built_in(key) ? NULL : value_of(&properties->mValues[i]);
        json_t *name = value ? document_string(key) : NULL;
        if (value) level_put(level, label.properties, json_string_value(name), value);
        json_decref(name);
    }
    return label;
}

static const char *material_name(void *user, const char *key)
{
    (void)user;
    return !*key || strcmp(key, AI_DEFAULT_MATERIAL_NAME) == 0 ? NULL : key;
}

void fbx_read(reader *reader, const char *data, size_t size)
{
    text text;
    const char *problem = text_decode(data, size, &text);
    if (problem) reader_fail(reader, "%s", problem);
    const struct aiScene *scene =
        problem ? NULL : scene_load(reader, &(scene_file){"scene.fbx", text.data, text.size}, 1);
    bytes_free(&text.converted);
    transform root;
    if (scene && read_root(reader, scene, &root)) {
        scene_add(reader, scene, &root, &(scene_format){label, material_name, reader->level});
    }
    aiReleaseImport(scene);
}
