/* What the commands of carom-cli share. A command returns the program's exit status. */
#ifndef CAROM_CLI_CLI_H
#define CAROM_CLI_CLI_H

#include <carom/remote.h>

#include "level/level.h"

enum { EXIT_USAGE = 2 };

/* How to reach the server, and the connection once a command has needed one. */
typedef struct session {
    const char *host, *port, *unix_path, *nodes, *token_file;
    int timeout_ms;
    carom_client *client;
} session;

/* Returns NULL after saying why. */
carom_client *session_client(session *session);

typedef struct import_options {
    name_list solid, levels, rules;
    double scale, offset[3];
    uint32_t first_id, layer;
    bool tiles;
} import_options;

/* A command line, parsed. */
typedef struct command {
    char **words; /* the command's name, then its arguments */
    size_t word_count;
    import_options import;
    const char *import_option; /* one that was given, or NULL */
    int durable;               /* as for carom_remote_restore */
    bool history, help, version;
} command;

/* `arguments[0]` is not looked at. With no `session`, options about the connection are refused.
 * Returns false after saying why. Either way, free the command. */
bool command_parse(int count, char **arguments, session *session, command *command);
void command_free(command *command);

int command_run(session *session, const command *command);

int run_method(session *session, const command *command);
int run_import(session *session, const command *command);
int run_dump(session *session, const char *world, const char *path, bool history);
int run_restore(session *session, const char *world, const char *path, int durable);
int run_help(const char *topic);
int run_prompt(session *session);

/* Print a line on stderr, with what a terminal might act on escaped. Return EXIT_FAILURE. */
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
int complain_of(const carom_error *error);

/* "-" is standard input. Returns NULL, or the reason why it cannot be read. */
const char *read_file(const char *path, bytes *contents);

#endif
