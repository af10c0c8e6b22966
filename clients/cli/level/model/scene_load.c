/* Letting assimp read from memory, so that it opens no file that it was not given. */
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>

#include "scene.h"

typedef struct folder {
    const scene_file *files;
    size_t count;
} folder;

typedef struct open_file {
    struct aiFile calls;
    const scene_file *file;
    size_t at;
} open_file;

static size_t read_items(struct aiFile *calls, char *target, size_t size, size_t count)
{
    open_file *open = (open_file *)calls;
    size_t left = open->file->size - open->at;
    if (size == 0 || left == 0) return 0;
    if (count > left / size) count = left / size;
    memcpy(target, open->file->data + open->at, count * size);
    open->at += count * size;
    return count;
}

static size_t tell(struct aiFile *calls)
{
    return ((open_file *)calls)->at;
}

static size_t size_of(struct aiFile *calls)
{
    return ((open_file *)calls)->file->size;
}

static aiReturn seek(struct aiFile *calls, size_t offset, enum aiOrigin origin)
{
    open_file *open = (open_file *)calls;
    size_t from = origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? open->at : open->file->size;
    if (from + offset > open->file->size) return aiReturn_FAILURE;
    open->at = from + offset;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_named(struct aiFileIO *io, const char *path, const char *mode)
{
    (void)mode;
    const folder *folder = (const void *)io->UserData;
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < folder->count; i++) {
        if (strcmp(folder->files[i].name, slash ? slash + 1 : path) != 0) continue;
        open_file *open = malloc(sizeof *open);
        if (!open) return NULL;
        *open = (open_file){
            {.ReadProc = read_items, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek},
            .file = &folder->files[i]};
        return &open->calls;
    }
    return NULL;
}

static void close_file(struct aiFileIO *io, struct aiFile *calls)
{
    (void)io;
    free(calls);
}

const struct aiScene *scene_load(reader *reader, const scene_file *files, size_t count)
{
    static const char *const unwanted[] = {
        AI_CONFIG_IMPORT_FBX_READ_TEXTURES, AI_CONFIG_IMPORT_FBX_READ_CAMERAS,
        AI_CONFIG_IMPORT_FBX_READ_LIGHTS, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS,
        AI_CONFIG_IMPORT_FBX_READ_WEIGHTS};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    for (size_t i = 0; i < sizeof unwanted / sizeof *unwanted; i++) {
        aiSetImportPropertyInteger(settings, unwanted[i], 0);
    }
    folder folder = {files, count};
    struct aiFileIO io = {open_named, close_file, (aiUserData)&folder};
    const struct aiScene *scene = aiImportFileExWithProperties(files->name, 0, &io, settings);
    aiReleasePropertyStore(settings);
    if (scene && scene->mRootNode) return scene;
    reader_fail(reader, "damaged or unsupported; assimp says: %s",
                scene ? "it has no scene" : aiGetErrorString());
    aiReleaseImport(scene);
    return NULL;
}
