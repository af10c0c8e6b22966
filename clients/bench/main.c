/* carom-bench, the load tester: one run, or a search made of many. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "report.h"

/* The signal that asked for an early end. A handler can reach nothing but a global. */
static atomic_int stop;

static void on_signal(int number)
{
    stop = number;
}

static void prepare_process(void)
{
    /* A second signal ends the program at once. */
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup a hang-up is ignored, and stays so. */
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) {
        /* A closing terminal may send it twice. */
        action.sa_flags = SA_RESTART;
        sigaction(SIGHUP, &action, NULL);
    }
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static bool holds(const options *options, const outcome *outcome)
{
    const tally *tally = &outcome->tally;
    return !tally->errors && !tally->missed &&
           histogram_us(&tally->latency, 0.99) <= options->p99_budget_ms * 1000;
}

/* Doubles until a try fails, then halves the gap down to 5%. Returns the most connections that
 * held. `best` gets that try, or the one that ended the search with an error or with none held. */
static size_t search(const options *given, outcome *best, outcome *tried)
{
    options options = *given;
    size_t most = given->max_connections, held = 0, failed = 0;
    for (;;) {
        if (options.connections > most) options.connections = most;
        run_load(&options, &stop, tried);
        bool broke = tried->tally.errors && !tried->server_full;
        bool good = !stop && holds(&options, tried);
        if (good || broke || !held) *best = *tried;
        if (stop || broke) return held;
        if (!options.quiet) report_step(tried, good);
        *(good ? &held : &failed) = options.connections;
        if (held == most || (failed && failed - held <= 1 + held / 20)) return held;
        options.connections = failed ? (held + failed) / 2 : 2 * held;
    }
}

static int measure(const options *options, outcome *outcome, struct outcome *spare)
{
    size_t matches = 0;
    tally *tally = &outcome->tally;
    if (options->search) {
        matches = search(options, outcome, spare);
    } else {
        run_load(options, &stop, outcome);
        if (tally->missed) {
            tally_fail(tally, "the rate was not held: %" PRIu64 " requests were never sent",
                       tally->missed);
        }
    }
    bool good = report_outcome(options, outcome, matches) || complain("cannot write the report");
    if (tally->errors) {
        good = complain("%s", tally->first_error);
    } else if (options->search && !matches && !stop) {
        good = complain("not even one connection holds a p99 of %g ms", options->p99_budget_ms);
    }
    return stop ? 128 + stop : good ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    options options;
    int status = options_parse(&options, argc, argv);
    if (status != GO_AHEAD) return status;
    prepare_process();
    outcome *outcomes = calloc(2, sizeof *outcomes);
    if (!outcomes) return !complain("out of memory");
    status = measure(&options, &outcomes[0], &outcomes[1]);
    free(outcomes);
    return status;
}
