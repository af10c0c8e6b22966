/* The command line. */
#ifndef CAROM_BENCH_OPTIONS_H
#define CAROM_BENCH_OPTIONS_H

#include <carom/client.h>

enum { EXIT_USAGE = 2, GO_AHEAD = -1 };

typedef struct options {
    carom_client_options client; /* its strings are those below, or the command line's */
    char address[1024];
    char token[4097];

    const struct scenario *scenario;
    size_t bodies; /* in each connection's world */
    size_t connections, threads;
    size_t pipeline; /* the most requests that a connection has under way */
    double seconds;
    double rate; /* requests a second on each connection; 0 for a closed loop */
    uint64_t seed;

    bool search;
    double p99_budget_ms;
    size_t max_connections;

    bool json, quiet;
} options;

/* Returns GO_AHEAD, or the exit status after printing the help or what was wrong. */
int options_parse(options *options, int argc, char **argv);

#endif
