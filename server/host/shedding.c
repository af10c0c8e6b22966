#include "server/host/shedding.h"

#include <inttypes.h>

#include "server/base/clock.h"
#include "server/host/server.h"
#include "server/worlds/history_shedding.h"

#define BARREN_TIME (100 * MILLISECOND)

enum {
    MAX_ATTEMPTS = 24,
    MAX_SLACK = 16 << 20, /* at first: freeing more would hold up the tick that asked */
};

typedef struct progress {
    size_t wanted, freed;
    size_t promised; /* by something that is in use just now */
    bool must_wait;  /* for such a thing, before any later step is taken */
} progress;

/* Frees about `wanted - freed` bytes if it can, and adds what it did free. */
typedef void shed_step(server *server, const shortage *shortage, progress *progress);

static void close_clients(server *server, const shortage *shortage, progress *progress)
{
    const shedding *shedding = &server->shedding;
    if (!shedding->close_clients) return;
    progress->freed += shedding->close_clients(shedding->user, shortage->session,
                                               progress->wanted - progress->freed);
}

/* A copy that is being read goes within moments, which is worth half of the attempts. */
static void drop_paused_copies(server *server, const shortage *shortage, progress *progress)
{
    const frozen_shed shed =
        frozen_shed_oldest(&server->frozen, progress->wanted - progress->freed);
    progress->freed += shed.freed;
    progress->must_wait = shed.more_to_come && shortage->attempt < MAX_ATTEMPTS / 2;
}

static void forget_old_ticks(server *server, const shortage *shortage, progress *progress)
{
    const history_shed shed =
        history_shed_oldest(&server->registry, shortage->held, progress->wanted - progress->freed,
                            shortage->attempt == 0);
    progress->freed += shed.freed;
    progress->promised += shed.promised;
    if (shed.freed + shed.promised == 0) return;
    server->shedding.history_bytes += shed.freed + (shortage->attempt == 0 ? shed.promised : 0);
    if (log_limit_pass(&server->shedding.history_log)) {
        log_line(
            LOG_WARNING,
            "memory is short, so worlds are losing their oldest ticks; --max-memory is %" PRIu64,
            server->options.max_memory);
    }
}

/* What is missed least goes first. */
static shed_step *const steps[] = {close_clients, drop_paused_copies, forget_old_ticks};

/* The slack spares the next requests the same trouble. It doubles for a request that keeps coming
 * back, so one that needs many blocks runs only a few times. */
static size_t slack_for(const memory *memory, unsigned attempt)
{
    const size_t first = memory->limit / 64 < MAX_SLACK ? memory->limit / 64 : MAX_SLACK;
    return first << (attempt < 6 ? attempt : 6);
}

/* A step that frees what is missing is enough: the next one is not taken for the slack alone. */
static bool take_steps(server *server, const shortage *shortage)
{
    shedding *shedding = &server->shedding;
    const size_t missing = shortage->refusal.missing;
    progress progress = {.wanted = missing + slack_for(&server->memory, shortage->attempt)};
    for (size_t i = 0; i < sizeof steps / sizeof *steps && progress.freed <= missing; i++) {
        steps[i](server, shortage, &progress);
        if (progress.must_wait) break;
    }
    if (progress.freed >= progress.wanted) shedding->rounds++;
    if (progress.freed > missing) return true;
    if (progress.must_wait) {
        if (!shortage->is_urgent) uv_sleep(1 + 2 * shortage->attempt);
        return !shortage->is_urgent || progress.freed;
    }
    if (!progress.promised) shedding->barren_until = clock_roughly() + BARREN_TIME;

    /* A move or a tick has its own reserve, and need not wait for another world. */
    if (shortage->is_urgent) return progress.freed;

    /* Running matches always have another tick to give. Taking it would only repeat the request's
     * work, and keep them without a history meanwhile. */
    if (shortage->attempt > 0 && progress.freed + progress.promised <= missing) return false;
    if (progress.promised) uv_sleep(1);
    return progress.freed || progress.promised;
}

bool shedding_make_room(server *server, const shortage *shortage)
{
    shedding *shedding = &server->shedding;
    if (shortage->attempt >= MAX_ATTEMPTS || shortage->refusal.size > server->memory.limit) {
        return false;
    }
    /* On a server that stays full, every tick comes here. */
    if (shortage->is_urgent && clock_roughly() < shedding->barren_until) {
        if (shortage->held) shedding->history_bytes += world_entry_trim_history(shortage->held, 1);
        return false;
    }
    const uint64_t rounds = shedding->rounds;
    const bool patient = memory_set_mode(MEMORY_PATIENT, false); /* a step may itself allocate */
    uv_mutex_lock(&shedding->mutex);
    const bool others_made_room = shedding->rounds != rounds && shortage->attempt == 0;
    const bool worth_trying = others_made_room || take_steps(server, shortage);
    uv_mutex_unlock(&shedding->mutex);
    memory_set_mode(MEMORY_PATIENT, patient);

    /* Old ticks leave holes in the heap, which a large block cannot use. */
    if (worth_trying && !shortage->is_urgent) memory_return_pages(&server->memory);
    return worth_trying;
}
