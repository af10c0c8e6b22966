/* Saving a world to a file, and making one from it. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"

typedef struct output {
    const char *path;
    bool history;
    FILE *file;
    int cause; /* the errno of the first failure */
} output;

/* Dumping and restoring are the same for either number of dimensions. */
static carom_remote *open_world(session *session, const char *world)
{
    carom_client *client = session_client(session);
    carom_remote *remote = client ? carom_remote_open(client, world, 2) : NULL;
    if (client && !remote) complain_of(carom_client_error(client));
    return remote;
}

static bool note(output *output, bool worked)
{
    if (!worked && !output->cause) output->cause = errno;
    return worked;
}

static bool write_piece(void *user, const void *bytes, size_t size)
{
    output *output = user;
    return note(output, fwrite(bytes, 1, size, output->file) == size);
}

static bool dump_to(carom_remote *remote, output *output)
{
    const carom_sink sink = {write_piece, output};
    const carom_code code =
        (output->history ? carom_remote_dump_with_history : carom_remote_dump)(remote, sink);
    return code == CAROM_CODE_OK && note(output, fflush(output->file) == 0);
}

/* On macOS, fsync stops at the drive's cache. Not every file system there can go further. */
static bool sync_fully(int descriptor)
{
#ifdef F_FULLFSYNC
    if (fcntl(descriptor, F_FULLFSYNC) == 0) return true;
    if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL) return false;
#endif
    return fsync(descriptor) == 0;
}

/* A rename lasts only once its folder is synced. A folder that may be written but not read cannot
 * be opened for that, and EINVAL is from a file system that has no such thing to do. */
static bool sync_folder_of(char *path, output *output)
{
    int folder = open(dirname(path), O_RDONLY | O_DIRECTORY);
    if (folder < 0) return note(output, errno == EACCES);
    bool synced = note(output, sync_fully(folder) || errno == EINVAL);
    close(folder);
    return synced;
}

/* The file is replaced only once the whole dump is on disk. */
static bool dump_by_renaming(carom_remote *remote, output *output)
{
    char *resolved = realpath(output->path, NULL);
    const char *target = resolved ? resolved : output->path;
    char temporary[4200];
    (void)snprintf(temporary, sizeof temporary, "%s.XXXXXX", target);
    int descriptor = mkstemp(temporary);
    bool done = note(output, descriptor >= 0);
    if (done) {
        output->file = fdopen(descriptor, "wb");
        done = note(output, output->file) && dump_to(remote, output) &&
               note(output, sync_fully(descriptor));
        done &= note(output, (output->file ? fclose(output->file) : close(descriptor)) == 0);
        done = done && note(output, rename(temporary, target) == 0);
        if (!done) unlink(temporary);
        done = done && sync_folder_of(temporary, output);
    }
    free(resolved);
    return done;
}

static bool dump(carom_remote *remote, output *output)
{
    struct stat status;
    if (strcmp(output->path, "-") == 0) {
        output->file = stdout;
        return dump_to(remote, output);
    }
    if (stat(output->path, &status) != 0 || S_ISREG(status.st_mode)) {
        return dump_by_renaming(remote, output);
    }
    /* A pipe or a device must be written to, not replaced. */
    output->file = fopen(output->path, "wb");
    if (!note(output, output->file)) return false;
    bool done = dump_to(remote, output);
    return note(output, fclose(output->file) == 0) && done;
}

int run_dump(session *session, const char *world, const char *path, bool history)
{
    if (strcmp(path, "-") == 0 && isatty(STDOUT_FILENO)) {
        return complain("a dump is not for a terminal; name a file");
    }
    carom_remote *remote = open_world(session, world);
    if (!remote) return EXIT_FAILURE;
    output output = {.path = path, .history = history};
    bool done = dump(remote, &output);
    carom_remote_close(remote);
    if (output.cause) return complain("cannot write %s: %s", path, strerror(output.cause));
    return done ? EXIT_SUCCESS : complain_of(carom_client_error(session->client));
}

int run_restore(session *session, const char *world, const char *path, int durable)
{
    bytes dump = {0};
    const char *problem = read_file(path, &dump);
    if (!problem && dump.size == 0) problem = "it is empty";
    if (problem) complain("cannot read %s: %s", path, problem);
    carom_remote *remote = problem ? NULL : open_world(session, world);
    int status = remote ? EXIT_SUCCESS : EXIT_FAILURE;
    if (remote && carom_remote_restore(remote, dump.data, dump.size, durable)) {
        const carom_error *error = carom_client_error(session->client);
        status = complain("%s: %s: %s", path, error->name, error->message);
    }
    carom_remote_close(remote);
    bytes_free(&dump);
    return status;
}
