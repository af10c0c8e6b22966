#include "run.h"

#include <carom/remote.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "load_thread.h"
#include "report.h"

enum { BODIES_A_REQUEST = 500, IDLE_SECONDS = 600, SEARCH_GRACE_MS = 250 };

typedef struct run {
    const options *options;
    const atomic_int *stop;
    outcome *outcome;
    /* One client makes every world, so that it can spread them over a cluster's nodes. */
    carom_client *keeper;
    connection *connections;
    size_t made; /* the connections whose worlds may exist */
} run;

static bool fail(run *run, const char *doing, const carom_error *error)
{
    outcome *outcome = run->outcome;
    outcome->server_full = !outcome->started && (error->code == CAROM_CODE_TOO_LARGE ||
                                                 error->code == CAROM_CODE_OUT_OF_MEMORY);
    tally_fail(&outcome->tally, "cannot %s: %s: %s", doing, error->name, error->message);
    return false;
}

static bool run_out_of_memory(run *run)
{
    tally_fail(&run->outcome->tally, "carom-bench is out of memory");
    return false;
}

/* ---- Worlds ---- */

static bool fill_world(run *run, carom_remote *world, const scene *scene)
{
    carom_body *bodies = malloc(BODIES_A_REQUEST * sizeof *bodies);
    if (!bodies) return run_out_of_memory(run);
    carom_code code = CAROM_CODE_OK;
    for (size_t next = 0; !code && !*run->stop && next < run->options->bodies;) {
        size_t count = 0;
        while (count < BODIES_A_REQUEST && next < run->options->bodies) {
            bodies[count++] = scene_body(scene, next++);
        }
        code = carom_remote_insert_many(world, bodies, count, 0);
    }
    free(bodies);
    return !code || fail(run, "fill a world", carom_client_error(run->keeper));
}

static bool make_world(run *run, const game *game)
{
    const options *options = run->options;
    const carom_error *error = carom_client_error(run->keeper);
    carom_remote *world = carom_remote_open(run->keeper, game->world, 2);
    if (!world) return run_out_of_memory(run);
    /* The server drops these itself if this program is killed. */
    double longest_rest = options->rate > 0 ? 1 / options->rate : 0;
    carom_create_options settings = {.history = options->scenario->history,
                                     .idle_ttl = (float)(IDLE_SECONDS + longest_rest)};
    carom_code code = carom_remote_create(world, &settings, NULL);
    run->made += !code || error->outcome_unknown;
    bool made = code ? fail(run, "create a world", error) : fill_world(run, world, &game->scene);
    carom_remote_close(world);
    return made;
}

/* The first request finds the world's node and has its index built, so it is not timed. */
static bool connect_to_world(run *run, connection *connection)
{
    carom_error error;
    connection->client = carom_client_connect(&run->options->client, &error);
    if (!connection->client) return fail(run, "connect", &error);
    carom_client_begin(connection->client, "pairs", connection->game.world);
    return carom_client_call(connection->client, NULL) == CAROM_CODE_OK ||
           fail(run, "use a world", carom_client_error(connection->client));
}

static bool set_up(run *run)
{
    const options *options = run->options;
    carom_error error;
    run->keeper = carom_client_connect(&options->client, &error);
    if (!run->keeper) return fail(run, "connect", &error);
    uint64_t tag;
    if (uv_random(NULL, NULL, &tag, sizeof tag, 0, NULL)) tag = uv_hrtime();
    for (size_t i = 0; i < options->connections && !*run->stop; i++) {
        connection *connection = &run->connections[i];
        game *game = &connection->game;
        connection->phase = (double)i / (double)options->connections;
        connection->started = calloc(options->pipeline, sizeof *connection->started);
        uint64_t seed = (options->seed << 20) + i;
        if (!connection->started || !game_init(game, options->scenario, options->bodies, seed)) {
            return run_out_of_memory(run);
        }
        (void)snprintf(game->world, sizeof game->world, "carom-bench-%016" PRIx64 "-%zu", tag, i);
        if (!make_world(run, game) || !connect_to_world(run, connection)) return false;
    }
    return !*run->stop;
}

static void tear_down(run *run)
{
    for (size_t i = 0; i < run->made; i++) {
        carom_client_begin(run->keeper, "drop", run->connections[i].game.world);
        carom_code code = carom_client_call(run->keeper, NULL);
        if (code == CAROM_CODE_OK || code == CAROM_CODE_UNKNOWN_WORLD) continue;
        /* Each further try could take a whole timeout, and idle worlds go by themselves. */
        fail(run, "drop a world", carom_client_error(run->keeper));
        break;
    }
    carom_client_close(run->keeper);
    for (size_t i = 0; i < run->options->connections; i++) {
        carom_client_close(run->connections[i].client);
        game_free(&run->connections[i].game);
        free(run->connections[i].started);
    }
}

/* ---- The load ---- */

/* Returns when the last of the threads finished, or 0 if some have not. */
static uint64_t finish_time(load_thread *threads, size_t count)
{
    uint64_t last = 0;
    for (size_t i = 0; i < count; i++) {
        uv_mutex_lock(&threads[i].lock);
        uint64_t finished_at = threads[i].finished_at;
        uv_mutex_unlock(&threads[i].lock);
        if (!finished_at) return 0;
        if (finished_at > last) last = finished_at;
    }
    return last;
}

static void add_up(load_thread *threads, size_t count, tally *sum)
{
    memset(sum, 0, sizeof *sum);
    for (size_t i = 0; i < count; i++) {
        uv_mutex_lock(&threads[i].lock);
        tally_merge(sum, &threads[i].tally);
        uv_mutex_unlock(&threads[i].lock);
    }
}

static void watch_threads(run *run, const schedule *schedule, load_thread *threads, size_t count)
{
    outcome *outcome = run->outcome;
    progress progress = {0};
    uint64_t finished_at;
    while (!(finished_at = finish_time(threads, count))) {
        uv_sleep(20);
        double seconds = (double)(int64_t)(uv_hrtime() - schedule->start) / 1e9;
        if (run->options->quiet || seconds < progress.seconds + 1) continue;
        add_up(threads, count, &outcome->tally);
        report_progress(&progress, seconds, &outcome->tally);
    }
    add_up(threads, count, &outcome->tally);
    report_end_progress(&progress);
    /* At a rate, the last request is due a little before the end. */
    if (!*run->stop && !outcome->tally.errors && finished_at < schedule->end) {
        finished_at = schedule->end;
    }
    if (finished_at > schedule->start)
        outcome->seconds = (double)(finished_at - schedule->start) / 1e9;
}

static schedule make_schedule(const run *run)
{
    const options *options = run->options;
    schedule schedule = {.options = options, .stop = run->stop, .start = uv_hrtime()};
    /* Time for the threads to start before anything is due. */
    if (options->rate > 0) schedule.start += 10000000;
    schedule.end = schedule.start + (uint64_t)(options->seconds * 1e9);
    double grace_ms = options->client.timeout_ms;
    if (options->search) grace_ms = SEARCH_GRACE_MS + options->p99_budget_ms;
    double last_period = options->rate > 0 ? 1e9 / options->rate : 0;
    schedule.cutoff = schedule.end + (uint64_t)(grace_ms * 1e6 + last_period);
    return schedule;
}

static int start_thread(load_thread *thread)
{
    int status = uv_mutex_init(&thread->lock);
    if (status) return status;
    status = uv_thread_create(&thread->handle, load_thread_run, thread);
    if (status) uv_mutex_destroy(&thread->lock);
    return status;
}

static void apply_load(run *run)
{
    outcome *outcome = run->outcome;
    size_t connections = run->options->connections;
    size_t wanted = run->options->threads < connections ? run->options->threads : connections;
    load_thread *threads = calloc(wanted, sizeof *threads);
    if (!threads) {
        run_out_of_memory(run);
        return;
    }
    clock_t used_before = clock();
    schedule schedule = make_schedule(run);
    size_t count = 0;
    int status = 0;
    for (; count < wanted; count++) {
        size_t first = connections * count / wanted;
        threads[count].schedule = &schedule;
        threads[count].connections = run->connections + first;
        threads[count].count = connections * (count + 1) / wanted - first;
        status = start_thread(&threads[count]);
        if (status) break;
    }
    outcome->started = count > 0;
    if (count) watch_threads(run, &schedule, threads, count);
    for (size_t i = 0; i < count; i++) {
        uv_thread_join(&threads[i].handle);
        uv_mutex_destroy(&threads[i].lock);
    }
    free(threads);
    if (status) tally_fail(&outcome->tally, "cannot start a thread: %s", uv_strerror(status));
    double used = (double)(clock() - used_before) / CLOCKS_PER_SEC;
    if (outcome->seconds > 0) outcome->busy = used / outcome->seconds / (double)wanted;
}

void run_load(const options *options, const atomic_int *stop, outcome *outcome)
{
    memset(outcome, 0, sizeof *outcome);
    outcome->connections = options->connections;
    run run = {.options = options, .stop = stop, .outcome = outcome};
    run.connections = calloc(options->connections, sizeof *run.connections);
    if (!run.connections) {
        run_out_of_memory(&run);
        return;
    }
    if (set_up(&run)) apply_load(&run);
    tear_down(&run);
    free(run.connections);
}
