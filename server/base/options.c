#include "server/base/options.h"

#include <carom/base.h>
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "proto/schema/host_limits.h"
#include "server/base/log.h"
#include "server/base/machine.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): not on macOS */

enum { MAX_DEFAULT_THREADS = 32, LEAST_MEMORY = 1 << 20 };

typedef enum flag_kind {
    FLAG_HEADING,
    FLAG_TEXT,
    FLAG_COUNT,
    FLAG_SIZE, /* a count that takes K, M and G */
    FLAG_SECONDS,
    FLAG_SWITCH, /* on or off; one with no `value` to show is turned on by being named */
} flag_kind;

typedef struct flag {
    const char *name, *value;
    flag_kind kind;
    size_t offset;
    const char *fallback, *help;
    uint64_t low, high;
} flag;

/* clang-format off */
#define HEADING(text) {.kind = FLAG_HEADING, .help = (text)}
#define FLAG(word, shown, type, member, initial, ...) \
    {.name = (word), .value = (shown), .kind = FLAG_##type, .offset = offsetof(options, member), \
     .fallback = (initial), .help = __VA_ARGS__}
#define QUOTED(text) #text
#define SPELLED(number) QUOTED(number)
#define RANGE(from, to) .low = (from), .high = (to)

static const flag flags[] = {
    HEADING("Serving"),
    FLAG("bind", "ADDRESS", TEXT, bind, "127.0.0.1", "where to listen; beyond loopback needs a token or --no-auth"),
    FLAG("port", "PORT", COUNT, port, "7733", "the TCP port; 0 takes a free one", RANGE(0, 65535)),
    FLAG("unix", "PATH", TEXT, unix_path, NULL, "also listen on this Unix socket"),
    FLAG("http-port", "PORT", COUNT, http_port, NULL, "serve /healthz, /metrics and the viewer", RANGE(0, 65535)),
    FLAG("threads", "N", COUNT, threads, NULL, "loops that run requests; by default one a core, up to 32", RANGE(1, 256)),
    FLAG("simd", "on|off", SWITCH, simd, "on", "use vector instructions; answers are the same"),
    FLAG("slow-request", "SECONDS", SECONDS, slow_request, "0.1", "log requests that take this long"),

    HEADING("Access"),
    FLAG("token-file", "FILE", TEXT, token_file, NULL, "holds the token that clients must give"),
    FLAG("read-token-file", "FILE", TEXT, read_token_file, NULL, "holds a token that may only read"),
    FLAG("no-auth", NULL, SWITCH, no_auth, NULL, "allow any --bind without a token"),

    HEADING("Storage"),
    FLAG("data-dir", "FOLDER", TEXT, data_dir, NULL, "where durable worlds are kept"),
    FLAG("compact-after", "SIZE", SIZE, compact_after, "16M", "a smaller journal is never compacted", RANGE(1, INT64_MAX)),

    HEADING("Limits"),
    FLAG("max-memory", "SIZE", SIZE, max_memory, NULL, "for worlds, history and buffers; by default 2/3 of what there is; 0 is no limit", RANGE(0, INT64_MAX)),
    FLAG("max-message", "SIZE", SIZE, max_message, SPELLED(PROTO_DEFAULT_MAX_MESSAGE_MIB) "M", "of a request or a reply", RANGE(1024, UINT64_C(1) << 31)),
    FLAG("max-work", "N", SIZE, max_work, SPELLED(PROTO_DEFAULT_MAX_WORK), "cells, candidates and shape tests for a request", RANGE(1, INT64_MAX)),
    FLAG("max-pairs", "N", SIZE, max_pairs, SPELLED(PROTO_DEFAULT_MAX_PAIRS), "pairs in a world at once", RANGE(0, 1 << 28)),
    FLAG("max-worlds", "N", SIZE, max_worlds, SPELLED(PROTO_DEFAULT_MAX_WORLDS), "worlds on this node", RANGE(1, UINT32_MAX)),
    FLAG("max-connections", "N", SIZE, max_connections, "10000", "clients at once", RANGE(1, INT32_MAX)),
    FLAG("stall-timeout", "SECONDS", SECONDS, stall_timeout, "30", "for the rest of a message, or for replies to be read"),
    FLAG("login-timeout", "SECONDS", SECONDS, login_timeout, "10", "for a needed token"),
    FLAG("keepalive", "SECONDS", SECONDS, keepalive, "60", "of silence before TCP probes a peer"),

    HEADING("Several nodes"),
    FLAG("node-name", "NAME", TEXT, node_name, NULL, "this node's name; by default HOSTNAME:PORT"),
    FLAG("etcd", "URLS", TEXT, etcd, NULL, "join the cluster that these etcd endpoints hold; commas between"),
    FLAG("advertise", "HOST:PORT", TEXT, advertise, NULL, "where clients and other nodes reach this one"),
    FLAG("lease", "SECONDS", COUNT, lease, "10", "how long a silent node keeps its worlds", RANGE(1, 3600)),
    FLAG("etcd-prefix", "KEY", TEXT, etcd_prefix, "/carom/", "starts every key of this cluster"),
    FLAG("etcd-ca-file", "FILE", TEXT, etcd_ca_file, NULL, "certificates to trust for etcd"),
    FLAG("etcd-cert-file", "FILE", TEXT, etcd_cert_file, NULL, "a client certificate for etcd"),
    FLAG("etcd-key-file", "FILE", TEXT, etcd_key_file, NULL, "its private key"),
    FLAG("etcd-user", "NAME", TEXT, etcd_user, NULL, "for etcd's own authentication"),
    FLAG("etcd-password-file", "FILE", TEXT, etcd_password_file, NULL, "holds that user's password"),
};
/* clang-format on */

enum { FLAG_ROWS = sizeof flags / sizeof *flags, MAX_NAME = 48 };

static void print_help(void)
{
    printf("Usage: carom-server [FLAG]...\n\n"
           "Answers collision queries in MessagePack-RPC, until SIGINT or SIGTERM.\n"
           "SIGHUP reads the token files again.\n"
           "Each flag is also an environment variable: --data-dir is CAROM_DATA_DIR.\n"
           "The flag wins. A SIZE is in bytes, or ends in K, M or G.\n");
    for (const flag *flag = flags; flag < flags + FLAG_ROWS; flag++) {
        if (flag->kind == FLAG_HEADING) {
            printf("\n%s\n", flag->help);
            continue;
        }
        char form[MAX_NAME];
        (void)snprintf(form, sizeof form, "--%s %s", flag->name, flag->value ? flag->value : "");
        printf("  %-27s%s", form, flag->help);
        if (flag->fallback) printf(" (%s)", flag->fallback);
        printf("\n");
    }
    printf("\n  %-27s%s\n  %-27s%s\n", "--help", "print this", "--version", "print the version");
}

__attribute__((format(printf, 1, 2))) static bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("carom-server: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputs("\n", stderr);
    va_end(arguments);
    return false;
}

static bool parse_count(const flag *flag, const char *text, uint64_t *count)
{
    static const char suffixes[] = "KMG";
    if (!isdigit((unsigned char)*text)) return false;
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    if (suffix && flag->kind == FLAG_SIZE) {
        const uint64_t unit = UINT64_C(1024) << (10 * (suffix - suffixes));
        if (__builtin_mul_overflow(number, unit, &number)) return false;
        end++;
    }
    *count = number;
    return !errno && !*end && number >= flag->low && number <= flag->high;
}

static bool parse_seconds(const char *text, double *seconds)
{
    char *end;
    *seconds = strtod(text, &end);
    return !*end && *seconds > 0 && *seconds <= 1e6;
}

static bool parse_switch(const char *text, bool *on)
{
    static const char *const words[] = {"off", "on", "false", "true", "no", "yes", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(text, words[i]) != 0) continue;
        *on = i % 2;
        return true;
    }
    return false;
}

/* `source` is the flag or variable, as the user spelled it. */
static bool set(options *options, const flag *flag, const char *source, const char *text)
{
    void *member = (char *)options + flag->offset;
    switch (flag->kind) {
    case FLAG_COUNT:
    case FLAG_SIZE:
        return parse_count(flag, text, member) ||
               complain("%s must be a whole number from %" PRIu64 " to %" PRIu64 "%s, got \"%s\"",
                        source, flag->low, flag->high,
                        flag->kind == FLAG_SIZE ? ", which may end in K, M or G" : "", text);
    case FLAG_SECONDS:
        return parse_seconds(text, member) ||
               complain("%s must be seconds, above 0 and up to 1e6, got \"%s\"", source, text);
    case FLAG_SWITCH:
        return parse_switch(text, member) ||
               complain("%s must be on or off, got \"%s\"", source, text);
    default: *(const char **)member = text; return *text || complain("%s is empty", source);
    }
}

/* ---- The environment ---- */

static void name_variable(const flag *flag, char name[MAX_NAME])
{
    (void)snprintf(name, MAX_NAME, "CAROM_%s", flag->name);
    for (char *at = name; *at; at++) *at = *at == '-' ? '_' : (char)toupper((unsigned char)*at);
}

/* Kubernetes sets CAROM_PORT to such a value in every pod, if there is a service named carom. */
static bool is_service_link(const char *value)
{
    return fnmatch("[tu][cd]p://*", value, 0) == 0;
}

/* `entry` is NAME=VALUE. */
static bool is_known_variable(const char *entry)
{
    /* Those of the project's other programs and scripts, and more of what Kubernetes sets. */
    static const char *const others[] = {
        "CAROM_BIN=*",         "CAROM_HISTORY=*",        "CAROM_WERROR=*",
        "CAROM_KILL_ROUNDS=*", "CAROM_WRITE_FIXTURES=*", "*_SERVICE_HOST=*",
        "*_SERVICE_PORT*",     "*_PORT_[0-9]*_*P*",      "*_PORT=[tu][cd]p://*"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        if (fnmatch(others[i], entry, 0) == 0) return true;
    }
    for (const flag *flag = flags; flag < flags + FLAG_ROWS; flag++) {
        if (!flag->name) continue;
        char name[MAX_NAME];
        name_variable(flag, name);
        if (strncmp(entry, name, strlen(name)) == 0 && entry[strlen(name)] == '=') return true;
    }
    return false;
}

/* The value is left out, since it may be a secret. */
static void warn_of_unknown_variables(void)
{
    for (char **entry = environ; *entry; entry++) {
        if (strncasecmp(*entry, "CAROM_", strlen("CAROM_")) != 0) continue;
        if (is_known_variable(*entry)) continue;
        log_line(LOG_WARNING, "ignoring %.*s, which stands for no flag; --help lists them",
                 (int)strcspn(*entry, "="), *entry);
    }
}

/* ---- Reading them all ---- */

/* Takes the flag's value from the command line, or else the environment, or else its default. */
static bool settle(options *options, const flag *flag, const char *given)
{
    char source[MAX_NAME];
    if (given) {
        (void)snprintf(source, sizeof source, "--%s", flag->name);
        return set(options, flag, source, given);
    }
    name_variable(flag, source);
    const char *text = getenv(source);
    if (!text || !*text || (flag->kind == FLAG_COUNT && is_service_link(text)))
        text = flag->fallback;
    return !text || set(options, flag, source, text);
}

/* What getopt_long returns for each flag: a row's is FIRST_ROW plus its index. */
enum { HELP = 'h', VERSION = 256, FIRST_ROW };

static void list_flags(struct option known[FLAG_ROWS + 3])
{
    for (int i = 0; i < FLAG_ROWS; i++) {
        if (!flags[i].name) continue;
        const int takes = flags[i].value ? required_argument : optional_argument;
        *known++ = (struct option){flags[i].name, takes, NULL, FIRST_ROW + i};
    }
    *known++ = (struct option){"help", no_argument, NULL, HELP};
    *known++ = (struct option){"version", no_argument, NULL, VERSION};
    *known = (struct option){0};
}

/* Notes each flag's value in `given`, by row. */
static options_result read_flags(int argc, char **argv, const char **given)
{
    struct option known[FLAG_ROWS + 3];
    list_flags(known);
    while (optind < argc) {
        const char *word = argv[optind];
        const int found = getopt_long(argc, argv, "+:h", known, NULL);
        if (found == HELP) {
            print_help();
            return OPTIONS_DONE;
        }
        if (found == VERSION) {
            printf("carom-server %s\n", CAROM_VERSION);
            return OPTIONS_DONE;
        }
        /* No abbreviations: `--token SECRET` would pass for --token-file, and be logged as a path.
         */
        const int row = (found == ':' ? optopt : found) - FIRST_ROW;
        if (row < 0 || strcspn(word + 2, "=") != strlen(flags[row].name)) {
            complain("there is no flag \"%s\"; --help lists them", word);
            return OPTIONS_BAD;
        }
        if (found == ':') {
            complain("%s needs a value: %s", word, flags[row].value);
            return OPTIONS_BAD;
        }
        given[row] = optarg ? optarg : "on";
    }
    return OPTIONS_RUN;
}

options_result options_read(options *options, int argc, char **argv)
{
    const char *given[FLAG_ROWS] = {0};
    const options_result result = read_flags(argc, argv, given);
    if (result != OPTIONS_RUN) return result;
    warn_of_unknown_variables();
    const uint64_t cores = machine_cores();
    *options =
        (struct options){.http_port = OPTIONS_NO_PORT,
                         .threads = cores < MAX_DEFAULT_THREADS ? cores : MAX_DEFAULT_THREADS,
                         .max_memory = machine_memory() / 3 * 2};
    for (size_t i = 0; i < FLAG_ROWS; i++) {
        if (flags[i].name && !settle(options, &flags[i], given[i])) return OPTIONS_BAD;
    }
    if (options->max_memory && options->max_memory < LEAST_MEMORY) {
        complain("--max-memory must be 0 or at least 1M, got %" PRIu64
                 " bytes; is an M or G missing?",
                 options->max_memory);
        return OPTIONS_BAD;
    }
    return OPTIONS_RUN;
}
