/* The import command: from a file to a level to a world. */
#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli.h"
#include "progress.h"
#include "upload.h"

/* A map of 16384 by 16384 cells, or 16 million bodies. */
enum { MAX_ITEMS = 1 << 28 };

/* A map chooses these paths, so they may not lead to a device or pipe that never ends. */
static const char *load(void *user, const char *path, bytes *contents)
{
    (void)user;
    struct stat status;
    if (stat(path, &status) != 0) return strerror(errno);
    if (!S_ISREG(status.st_mode) || strcmp(path, "-") == 0) return "it is not a regular file";
    return read_file(path, contents);
}

static bool is_obj(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".obj") == 0;
}

static bool read_level(const command *command, const char *path, level *level)
{
    bytes contents = {0};
    const char *problem = read_file(path, &contents);
    progress progress = progress_start("Reading", contents.size);
    level_options options = {.scale = command->scale,
                             .solid_layers = command->solid_layers,
                             .solid_layer_count = command->solid_layer_count,
                             .max_items = MAX_ITEMS,
                             .load = load,
                             .progress = progress_show,
                             .user = &progress};
    bool fine = problem ? level_fail(level, "cannot read %s: %s", path, problem)
                        : (is_obj(path) ? level_read_obj : level_read_tiled)(
                              level, path, contents.data, contents.size, &options);
    progress_end(&progress);
    bytes_free(&contents);
    if (!fine) complain("%s", level->error);
    return fine;
}

static void print_summary(const level *level, carom_id first_id, uploaded uploaded)
{
    printf("{\"bodies\": %zu, \"first_id\": %u, \"last_id\": %zu", uploaded.bodies, first_id,
           first_id + uploaded.bodies - 1);
    if (uploaded.parent != CAROM_NONE) printf(", \"parent\": %u", uploaded.parent);
    if (level->dims == 3) printf(", \"triangles\": %zu", level->pieces[0].shape.index_count / 3);
    printf("}\n");
}

int run_import(session *session, const command *command)
{
    const char *world = command->words[1], *path = command->words[2];
    if (is_obj(path) && command->solid_layer_count) {
        complain("--solid names layers of a Tiled map; all of an .obj file is solid");
        return EXIT_USAGE;
    }
    carom_body model = carom_body_default(command->first_id);
    model.is_static = true;
    model.layer = command->layer;
    level level = {0};
    uploaded uploaded;
    bool done = read_level(command, path, &level) && session_client(session) &&
                upload(session->client, world, &level, &model, &uploaded);
    if (done) print_summary(&level, model.id, uploaded);
    level_free(&level);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
