#include "report.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "scenario.h"

bool complain(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; *at; at++) {
        if ((unsigned char)*at < ' ') *at = '?';
    }
    (void)fprintf(stderr, "carom-bench: %s\n", message);
    return false;
}

static double milliseconds(const histogram *histogram, double share)
{
    return histogram_us(histogram, share) / 1000;
}

void report_progress(progress *progress, double seconds, const tally *tally)
{
    double rate = (double)(tally->requests - progress->requests) / (seconds - progress->seconds);
    (void)fprintf(stderr, "%5.0f s %10.0f requests/s   p99 so far %8.3f ms   %" PRIu64 " errors%s",
                  seconds, rate, milliseconds(&tally->latency, 0.99), tally->errors,
                  isatty(STDERR_FILENO) ? "\033[K\r" : "\n");
    *progress = (struct progress){seconds, tally->requests};
}

void report_end_progress(const progress *progress)
{
    if (progress->seconds > 0 && isatty(STDERR_FILENO)) (void)fputs("\033[K", stderr);
}

void report_step(const outcome *outcome, bool holds)
{
    const tally *tally = &outcome->tally;
    if (outcome->server_full) {
        (void)fprintf(stderr, "%6zu connections: %s\n", outcome->connections, tally->first_error);
        return;
    }
    (void)fprintf(stderr, "%6zu connections: p99 %.3f ms, tester %.0f%% busy: %s\n",
                  outcome->connections, milliseconds(&tally->latency, 0.99), 100 * outcome->busy,
                  holds ? "holds" : "too slow");
}

static double throughput(const outcome *outcome)
{
    return outcome->seconds > 0 ? (double)outcome->tally.requests / outcome->seconds : 0;
}

static void print_text(const options *options, const outcome *outcome, size_t matches)
{
    const tally *tally = &outcome->tally;
    const histogram *latency = &tally->latency;
    if (options->search) {
        printf("matches     %s%zu at %g Hz within a p99 of %g ms\n",
               matches == options->max_connections ? "at least " : "", matches, options->rate,
               options->p99_budget_ms);
    }
    printf("scenario    %s: %zu x %zu bodies, ", options->scenario->name, outcome->connections,
           options->bodies);
    if (options->rate > 0) printf("%g requests a second each\n", options->rate);
    if (options->rate == 0) printf("closed loop, %zu under way each\n", options->pipeline);
    printf("requests    %" PRIu64 " in %.2f s, %.0f a second\n", tally->requests, outcome->seconds,
           throughput(outcome));
    printf("latency     p50 %.3f ms   p99 %.3f ms   p99.9 %.3f ms   max %.3f ms\n",
           milliseconds(latency, 0.5), milliseconds(latency, 0.99), milliseconds(latency, 0.999),
           milliseconds(latency, 1));
    printf("tester      %.0f%% busy", 100 * outcome->busy);
    if (options->rate > 0) printf(", p99 of sending late %.3f ms", milliseconds(&tally->lag, 0.99));
    printf("\nchecked     %" PRIu64 " answers\n", tally->checked);
    if (tally->missed) printf("missed      %" PRIu64 " requests\n", tally->missed);
    printf("errors      %" PRIu64 "\n", tally->errors);
}

static bool put_count(json_t *object, const char *key, uint64_t count)
{
    return json_object_set_new(object, key, json_integer((json_int_t)count)) == 0;
}

static bool put_real(json_t *object, const char *key, double real)
{
    return json_object_set_new(object, key, json_real(real)) == 0;
}

static bool print_json(const options *options, const outcome *outcome, size_t matches)
{
    const tally *tally = &outcome->tally;
    json_t *report = json_pack("{s:s}", "scenario", options->scenario->name);
    bool whole = put_count(report, "bodies", options->bodies);
    whole &= put_count(report, "connections", outcome->connections);
    whole &= put_real(report, "rate", options->rate);
    whole &= put_real(report, "seconds", outcome->seconds);
    whole &= put_count(report, "requests", tally->requests);
    whole &= put_real(report, "requests_per_second", throughput(outcome));
    whole &= put_count(report, "checked", tally->checked);
    whole &= put_count(report, "missed", tally->missed);
    whole &= put_count(report, "errors", tally->errors);
    whole &= put_real(report, "p50_us", histogram_us(&tally->latency, 0.5));
    whole &= put_real(report, "p99_us", histogram_us(&tally->latency, 0.99));
    whole &= put_real(report, "p999_us", histogram_us(&tally->latency, 0.999));
    whole &= put_real(report, "max_us", histogram_us(&tally->latency, 1));
    whole &= put_real(report, "send_lag_p99_us", histogram_us(&tally->lag, 0.99));
    whole &= put_real(report, "tester_busy", outcome->busy);
    if (options->search) whole &= put_count(report, "matches", matches);
    if (tally->errors) {
        whole &= json_object_set_new(report, "first_error", json_string(tally->first_error)) == 0;
    }
    whole = whole && json_dumpf(report, stdout, JSON_REAL_PRECISION(9)) == 0 && puts("") >= 0;
    json_decref(report);
    return whole;
}

bool report_outcome(const options *options, const outcome *outcome, size_t matches)
{
    if (options->json && !print_json(options, outcome, matches)) return false;
    if (!options->json && outcome->started) print_text(options, outcome, matches);
    return fflush(stdout) == 0;
}
