#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "scenario.h"

static const char usage[] =
    "Usage: carom-bench [OPTIONS]\n"
    "Loads a Carom server, checks a sample of its answers, and reports throughput and latency.\n"
    "Each connection has a world of its own, which is dropped at the end.\n"
    "\n"
    "  --host HOST           the server's name or address (127.0.0.1)\n"
    "  --port PORT           its port (7733)\n"
    "  --unix PATH           its Unix socket, in place of those\n"
    "  --nodes LIST          or the nodes of a cluster: HOST:PORT,HOST:PORT,...\n"
    "  --token-file PATH     the file that holds the token ($CAROM_TOKEN_FILE)\n"
    "  --timeout SECONDS     how long to wait for each answer (10)\n"
    "\n"
    "  --scenario NAME       arena (the default), town, match or requests\n"
    "  --bodies N            in each world (10000; match: 200)\n"
    "  --connections C       (1)\n"
    "  --seconds S           how long the load lasts (10)\n"
    "  --rate R              requests a second on each connection, timed from when each is due;\n"
    "                        0 sends the next as soon as there is an answer (0; match: 60)\n"
    "  --pipeline N          the most requests under way on a connection\n"
    "                        (1; at a rate 8, and for requests 1024)\n"
    "  --threads N           to spread the connections over (1)\n"
    "  --seed N              for the scenes (1)\n"
    "\n"
    "  --search              find the most connections that hold the rate within --p99\n"
    "  --p99 MILLISECONDS    the search's latency budget (5)\n"
    "  --max-connections N   where the search stops (4096)\n"
    "\n"
    "  --json                print the report as one JSON object\n"
    "  --quiet               show no progress\n"
    "  --help, --version\n"
    "\n"
    "Exits 1 on any error or wrong answer, and 2 on a mistake in the options.\n";

/* Those up to LAST_NUMBER take a number. */
typedef enum flag {
    PORT,
    TIMEOUT,
    BODIES,
    CONNECTIONS,
    SECONDS,
    RATE,
    PIPELINE,
    THREADS,
    SEED,
    P99,
    MAX_CONNECTIONS,
    LAST_NUMBER = MAX_CONNECTIONS,
    HOST,
    UNIX_PATH,
    NODES,
    TOKEN_FILE,
    SCENARIO,
    LAST_WITH_VALUE = SCENARIO,
    SEARCH,
    JSON,
    QUIET,
    HELP,
    VERSION,
    FLAG_COUNT,
} flag;

static const struct rule {
    const char *name;
    double least, most;
    bool whole;
} rules[FLAG_COUNT] = {
    [PORT] = {"port", 1, 65535, true},
    [TIMEOUT] = {"timeout", 0.001, 86400, false},
    [BODIES] = {"bodies", 1, 1e7, true},
    [CONNECTIONS] = {"connections", 1, 1e6, true},
    [SECONDS] = {"seconds", 0.001, 1e7, false},
    [RATE] = {"rate", 0, 1e7, false},
    [PIPELINE] = {"pipeline", 1, 65536, true},
    [THREADS] = {"threads", 1, 256, true},
    [SEED] = {"seed", 0, 1e15, true},
    [P99] = {"p99", 0.001, 1e6, false},
    [MAX_CONNECTIONS] = {"max-connections", 1, 1e6, true},
    [HOST] = {.name = "host"},
    [UNIX_PATH] = {.name = "unix"},
    [NODES] = {.name = "nodes"},
    [TOKEN_FILE] = {.name = "token-file"},
    [SCENARIO] = {.name = "scenario"},
    [SEARCH] = {.name = "search"},
    [JSON] = {.name = "json"},
    [QUIET] = {.name = "quiet"},
    [HELP] = {.name = "help"},
    [VERSION] = {.name = "version"},
};

typedef struct given {
    const char *text[FLAG_COUNT]; /* NULL if the flag is absent */
    double number[FLAG_COUNT];
} given;

static double number_or(const given *given, flag flag, double otherwise)
{
    return given->text[flag] ? given->number[flag] : otherwise;
}

static bool read_number(const struct rule *rule, const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    if (end > text && !*end && *number >= rule->least && *number <= rule->most &&
        (!rule->whole || *number == floor(*number))) {
        return true;
    }
    return complain("--%s must be a %snumber from %.16g to %.16g, got '%s'", rule->name,
                    rule->whole ? "whole " : "", rule->least, rule->most, text);
}

static bool read_flags(given *given, int argc, char **argv)
{
    struct option known[FLAG_COUNT + 1] = {0};
    for (int i = 0; i < FLAG_COUNT; i++) {
        int takes = i <= LAST_WITH_VALUE ? required_argument : no_argument;
        known[i] = (struct option){rules[i].name, takes, NULL, i};
    }
    for (int found, at = optind; (found = getopt_long(argc, argv, "+:h", known, NULL)) != -1;
         at = optind) {
        if (found == ':') return complain("%s needs a value", argv[at]);
        if (found == '?') return complain("there is no option %s; see --help", argv[at]);
        if (found == 'h') found = HELP;
        const char *text = given->text[found] = optarg ? optarg : "";
        if (found <= LAST_NUMBER && !read_number(&rules[found], text, &given->number[found])) {
            return false;
        }
    }
    return optind == argc || complain("'%s' is not an option; see --help", argv[optind]);
}

static bool choose_server(options *options, const given *given)
{
    const char *const *text = given->text;
    if ((text[HOST] || text[PORT]) + !!text[UNIX_PATH] + !!text[NODES] > 1) {
        return complain("give only one of --host with --port, --unix, and --nodes");
    }
    const char *host = text[HOST] ? text[HOST] : "127.0.0.1";
    bool bare_ipv6 = host[0] != '[' && strchr(host, ':');
    char *address = options->address;
    int size = text[UNIX_PATH]
                   ? snprintf(address, sizeof options->address, "unix:%s", text[UNIX_PATH])
                   : snprintf(address, sizeof options->address, bare_ipv6 ? "[%s]:%d" : "%s:%d",
                              host, (int)number_or(given, PORT, 7733));
    options->client.address = text[NODES] ? text[NODES] : address;
    options->client.timeout_ms = (int)ceil(number_or(given, TIMEOUT, 10) * 1000);
    return (size_t)size < sizeof options->address || complain("the address is too long");
}

static bool read_token(options *options, const char *path)
{
    static const char blanks[] = " \t\r\n\v\f";
    FILE *file = fopen(path, "rb");
    char *token = options->token;
    size_t size = file ? fread(token, 1, sizeof options->token, file) : 0;
    const char *problem = !file || ferror(file) ? strerror(errno) : NULL;
    if (file) (void)fclose(file);
    if (size == sizeof options->token) problem = "it is too long";
    while (size && strchr(blanks, token[size - 1])) size--;
    const size_t mark = size >= 3 && memcmp(token, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (!problem && size == mark) problem = "it is empty";
    if (problem) return complain("cannot read the token file %s: %s", path, problem);
    token[size] = '\0';
    options->client.token = token + mark + strspn(token + mark, blanks);
    return true;
}

static bool choose_load(options *options, const given *given)
{
    options->search = given->text[SEARCH];
    const char *name = given->text[SCENARIO];
    if (!name) name = options->search ? "match" : "arena";
    const scenario *scenario = options->scenario = scenario_find(name);
    if (!scenario) {
        return complain("--scenario must be arena, town, match or requests, got '%s'", name);
    }
    options->bodies = (size_t)number_or(given, BODIES, (double)scenario->usual_bodies);
    options->connections = (size_t)number_or(given, CONNECTIONS, 1);
    options->threads = (size_t)number_or(given, THREADS, 1);
    options->seconds = number_or(given, SECONDS, 10);
    options->rate = number_or(given, RATE, options->search ? 60 : scenario->usual_rate);
    double pipeline = options->rate > 0 ? (double)scenario->paced_pipeline : 1;
    options->pipeline = (size_t)number_or(given, PIPELINE, pipeline);
    options->seed = (uint64_t)number_or(given, SEED, 1);
    options->p99_budget_ms = number_or(given, P99, 5);
    options->max_connections = (size_t)number_or(given, MAX_CONNECTIONS, 4096);

    if (options->rate > 0 && options->rate * options->seconds < 1) {
        return complain("at --rate %g no request is due in %g seconds; raise either", options->rate,
                        options->seconds);
    }
    if (options->search) return options->rate > 0 || complain("--search needs a --rate above 0");
    return !(given->text[P99] || given->text[MAX_CONNECTIONS]) ||
           complain("--p99 and --max-connections go with --search");
}

int options_parse(options *options, int argc, char **argv)
{
    given given = {0};
    if (!read_flags(&given, argc, argv)) return EXIT_USAGE;
    if (given.text[HELP]) return fputs(usage, stdout) < 0;
    if (given.text[VERSION]) return puts("carom-bench " CAROM_VERSION) < 0;

    *options = (struct options){.json = given.text[JSON], .quiet = given.text[QUIET]};
    if (!choose_server(options, &given) || !choose_load(options, &given)) return EXIT_USAGE;
    const char *path = given.text[TOKEN_FILE] ? given.text[TOKEN_FILE] : getenv("CAROM_TOKEN_FILE");
    return !path || !*path || read_token(options, path) ? GO_AHEAD : EXIT_FAILURE;
}
