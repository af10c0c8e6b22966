/* Reading a command line, and choosing what runs it. */
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

#include "cli.h"

typedef enum option_id {
    OPTION_HOST = 256,
    OPTION_PORT,
    OPTION_UNIX,
    OPTION_NODES,
    OPTION_TOKEN_FILE,
    OPTION_TIMEOUT,
    OPTION_SOLID,
    OPTION_LEVEL,
    OPTION_RULE,
    OPTION_TILES,
    OPTION_SCALE,
    OPTION_OFFSET,
    OPTION_FIRST_ID,
    OPTION_LAYER,
    OPTION_DURABLE,
    OPTION_NO_DURABLE,
    OPTION_HISTORY,
    OPTION_VERSION,
} option_id;

static const struct option options[] = {
    {"host", required_argument, NULL, OPTION_HOST},
    {"port", required_argument, NULL, OPTION_PORT},
    {"unix", required_argument, NULL, OPTION_UNIX},
    {"nodes", required_argument, NULL, OPTION_NODES},
    {"token-file", required_argument, NULL, OPTION_TOKEN_FILE},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {"solid", required_argument, NULL, OPTION_SOLID},
    {"level", required_argument, NULL, OPTION_LEVEL},
    {"rule", required_argument, NULL, OPTION_RULE},
    {"tiles", no_argument, NULL, OPTION_TILES},
    {"scale", required_argument, NULL, OPTION_SCALE},
    {"offset", required_argument, NULL, OPTION_OFFSET},
    {"first-id", required_argument, NULL, OPTION_FIRST_ID},
    {"layer", required_argument, NULL, OPTION_LAYER},
    {"durable", no_argument, NULL, OPTION_DURABLE},
    {"no-durable", no_argument, NULL, OPTION_NO_DURABLE},
    {"history", no_argument, NULL, OPTION_HISTORY},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"help", no_argument, NULL, 'h'},
    {0},
};

/* Decimal or 0x hexadecimal. NaN if it is no number. */
static double number_of(const char *text)
{
    char *end;
    double number = strtod(text, &end);
    return end > text && *end == '\0' ? number : NAN;
}

static bool is_whole(double number, double least, double most)
{
    return number >= least && number <= most && number == floor(number);
}

/* These return NULL, or what the value should have been. */

static const char *set_for_session(session *session, int option, const char *value)
{
    double number = number_of(value);
    switch (option) {
    case OPTION_HOST: session->host = value; return NULL;
    case OPTION_UNIX: session->unix_path = value; return NULL;
    case OPTION_NODES: session->nodes = value; return NULL;
    case OPTION_TOKEN_FILE: session->token_file = value; return NULL;
    case OPTION_PORT:
        session->port = value;
        return is_whole(number, 1, UINT16_MAX) ? NULL : "a number from 1 to 65535";
    default:
        if (!(number >= 0 && number <= INT_MAX / 1000.0 - 1)) return "seconds, or 0 for no limit";
        session->timeout_ms = number > 0 ? (int)ceil(number * 1000) : -1;
        return NULL;
    }
}

static const char *set_offset(double offset[3], const char *text)
{
    offset[2] = 0;
    for (int axis = 0; axis < 3; axis++) {
        char *end;
        offset[axis] = strtod(text, &end);
        if (end == text || !(fabs(offset[axis]) <= CAROM_MAX_REAL)) break;
        if (*end == '\0' && axis > 0) return NULL;
        if (*end != ',') break;
        text = end + 1;
    }
    return "X,Y or X,Y,Z, each within 1e9";
}

static const char *add_name(name_list *list, const char *name)
{
    list->names[list->count++] = name;
    return NULL;
}

static const char *set_for_import(import_options *import, int option, const char *value)
{
    double number = number_of(value);
    switch (option) {
    case OPTION_SOLID: return add_name(&import->solid, value);
    case OPTION_LEVEL: return add_name(&import->levels, value);
    case OPTION_RULE: return add_name(&import->rules, value);
    case OPTION_OFFSET: return set_offset(import->offset, value);
    case OPTION_SCALE:
        import->scale = number;
        return number > 0 && isfinite(number) ? NULL : "a number above 0";
    case OPTION_FIRST_ID:
        if (!is_whole(number, 0, CAROM_NONE - 1)) return "an id from 0 to 4294967294";
        import->first_id = (uint32_t)number;
        return NULL;
    default:
        if (!is_whole(number, INT32_MIN, UINT32_MAX)) return "32 bits, such as 6 or 0x8001";
        import->layer = (uint32_t)(int64_t)number;
        return NULL;
    }
}

static bool set_option(session *session, command *command, const struct option *option)
{
    if (option->val <= OPTION_TIMEOUT && !session) {
        complain("--%s can only be given when carom-cli starts", option->name);
        return false;
    }
    if (option->val > OPTION_TIMEOUT) command->import_option = option->name;
    const char *wanted = option->val <= OPTION_TIMEOUT
                             ? set_for_session(session, option->val, optarg)
                             : set_for_import(&command->import, option->val, optarg);
    if (wanted) complain("--%s must be %s, got \"%s\"", option->name, wanted, optarg);
    return !wanted;
}

static bool names_one_server(const session *session)
{
    int ways = (session->host || session->port) + !!session->unix_path + !!session->nodes;
    if (ways > 1) complain("give only one of --host and --port, --unix, or --nodes");
    return ways <= 1;
}

bool command_parse(int count, char **arguments, session *session, command *command)
{
    *command = (struct command){.import = {.scale = 1, .first_id = 1000000000, .layer = 1}};
    name_list *lists[] = {&command->import.solid, &command->import.levels, &command->import.rules};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        lists[i]->names = (const char **)calloc((size_t)count, sizeof(char *));
        if (!lists[i]->names) return !complain("out of memory");
    }
    command->durable = CAROM_AS_DUMPED;
    optind = opterr = 0;
    for (int found, index = 0;
         (found = getopt_long(count, arguments, ":h", options, &index)) != -1;) {
        switch (found) {
        case 'h': command->help = true; break;
        case OPTION_VERSION: command->version = true; break;
        case OPTION_DURABLE: command->durable = true; break;
        case OPTION_TILES:
            command->import.tiles = true;
            command->import_option = "tiles";
            break;
        case OPTION_NO_DURABLE: command->durable = false; break;
        case OPTION_HISTORY: command->history = true; break;
        case ':': return !complain("%s needs a value", arguments[optind - 1]);
        case '?':
            if (optopt > 0 && optopt < OPTION_HOST) {
                return !complain("there is no option -%c; see --help", optopt);
            }
            return !complain("there is no option %s; see --help", arguments[optind - 1]);
        default:
            if (!set_option(session, command, &options[index])) return false;
        }
    }
    command->words = arguments + optind;
    command->word_count = (size_t)(count - optind);
    return !session || names_one_server(session);
}

void command_free(command *command)
{
    free((void *)command->import.solid.names);
    free((void *)command->import.levels.names);
    free((void *)command->import.rules.names);
}

static int misused(const char *problem)
{
    complain("%s", problem);
    return EXIT_USAGE;
}

int command_run(session *session, const command *command)
{
    char **words = command->words;
    size_t count = command->word_count;
    if (command->version) return printf("carom-cli %s\n", CAROM_VERSION) < 0;
    if (command->help || count == 0) return run_help(count ? words[0] : NULL);
    if (strcmp(words[0], "help") == 0) return run_help(count > 1 ? words[1] : NULL);

    /* With JSON in place of a file, dump and restore are the methods of those names. */
    bool has_file = count == 3 && words[2][strspn(words[2], " \t\r\n")] != '{';
    bool imports = strcmp(words[0], "import") == 0;
    bool restores = has_file && strcmp(words[0], "restore") == 0;
    bool dumps = has_file && strcmp(words[0], "dump") == 0;
    if (command->durable != CAROM_AS_DUMPED && !restores) {
        complain("--%sdurable goes with restore WORLD FILE", command->durable ? "" : "no-");
        return EXIT_USAGE;
    }
    if (command->history && !dumps) return misused("--history goes with dump WORLD FILE");
    if (command->import_option && !imports) {
        complain("--%s goes with import", command->import_option);
        return EXIT_USAGE;
    }
    if (imports)
        return count == 3 ? run_import(session, command) : misused("usage: import WORLD FILE");
    if (count > 3 && strcmp(words[0], "restore") == 0) {
        return misused("usage: restore WORLD FILE [--durable | --no-durable]");
    }
    if (restores) return run_restore(session, words[1], words[2], command->durable);
    if (dumps) return run_dump(session, words[1], words[2], command->history);
    return run_method(session, command);
}
