/* The import command: from a file to a level to a world. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"
#include "level/reader.h"
#include "progress.h"
#include "upload.h"

/* A map of 16384 by 16384 cells, or 16 million bodies. */
enum { MAX_ITEMS = 1 << 28 };

/* A level chooses these paths, so they may not lead to a device or pipe that never ends. */
static const char *load(void *user, const char *path, bytes *contents)
{
    (void)user;
    struct stat status;
    if (stat(path, &status) != 0) return strerror(errno);
    if (!S_ISREG(status.st_mode) || strcmp(path, "-") == 0) return "it is not a regular file";
    return read_file(path, contents);
}

/* By bytes, so that ids do not depend on the locale. */
static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static const char *list(void *user, const char *folder, bytes *names)
{
    (void)user;
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, compare_names);
    if (count < 0) return strerror(errno);
    bool fine = true;
    for (int i = 0; i < count; i++) {
        fine &= bytes_append(names, entries[i]->d_name, strlen(entries[i]->d_name) + 1);
        free(entries[i]);
    }
    free((void *)entries);
    return fine ? NULL : "out of memory";
}

static const char *resolve(void *user, const char *folder, bytes *path)
{
    (void)user;
    char *real = realpath(folder, NULL);
    if (!real) return strerror(errno);
    bool fine = bytes_append(path, real, strlen(real) + 1);
    free(real);
    return fine ? NULL : "out of memory";
}

/* Some damaged files crash assimp, so a child process goes first. */
static bool is_safe_to_read(const char *path, const bytes *contents, const level_options *options)
{
    pid_t child = level_needs_assimp(path) ? fork() : -1;
    if (child < 0) return true;
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        close(STDERR_FILENO);
        level_read(&(level){0}, path, contents->data, contents->size, options);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    return status == 0;
}

static bool read_level(const import_options *given, const rule *rules, const char *path,
                       level *level)
{
    bytes contents = {0};
    const char *problem = read_file(path, &contents);
    progress progress = progress_start("Reading", contents.size);
    level_options options = {.scale = given->scale,
                             .offset = {given->offset[0], given->offset[1], given->offset[2]},
                             .solid = given->solid,
                             .levels = given->levels,
                             .rules = rules,
                             .rule_count = given->rules.count,
                             .tiles = given->tiles,
                             .max_items = MAX_ITEMS,
                             .files = {.load = load, .list = list, .resolve = resolve},
                             .progress = progress_show,
                             .progress_user = &progress};
    if (!problem && !is_safe_to_read(path, &contents, &options)) {
        problem = "it is damaged or too large, and assimp crashed on it";
    }
    bool fine = problem ? level_fail(level, "cannot read %s: %s", path, problem)
                        : level_read(level, path, contents.data, contents.size, &options);
    progress_end(&progress);
    bytes_free(&contents);
    for (size_t i = 0; i < json_array_size(level->warnings); i++) {
        complain("%s", json_string_value(json_array_get(level->warnings, i)));
    }
    if (!fine) complain("%s", level->error);
    return fine;
}

static bool import(session *session, const command *command, const rule *rules)
{
    const import_options *options = &command->import;
    upload_target target = {command->words[1], command->words[2], options->first_id,
                            options->layer};
    level level = {0};
    bool ready = read_level(options, rules, target.path, &level) && session_client(session);
    json_t *summary = ready ? upload(session->client, &level, &target) : NULL;
    level_free(&level);
    if (!summary) return false;
    /* Escaped, a file's names cannot act on a terminal. */
    json_dumpf(summary, stdout, JSON_ENSURE_ASCII);
    printf("\n");
    json_decref(summary);
    return true;
}

int run_import(session *session, const command *command)
{
    const name_list *texts = &command->import.rules;
    if (path_has_extension(command->words[2], ".obj") && command->import.solid.count) {
        complain("--solid names layers or nodes; all of an .obj file is solid");
        return EXIT_USAGE;
    }
    rule *rules = calloc(texts->count + 1, sizeof *rules);
    if (!rules) return complain("out of memory");
    rule_problem problem;
    size_t count = 0;
    while (count < texts->count && rule_parse(texts->names[count], &rules[count], &problem))
        count++;
    int status = EXIT_USAGE;
    if (count < texts->count) {
        complain("--rule '%s': %s", texts->names[count], problem.text);
    } else {
        status = import(session, command, rules) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    while (count) rule_free(&rules[--count]);
    free(rules);
    return status;
}
