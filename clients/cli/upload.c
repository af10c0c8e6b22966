/* A level that fits one message is one request. A larger one is sent in several, under a disabled
 * parent that hides it from every query; then one request shows it all, or removes it all. */
#include "upload.h"

#include <signal.h>

#include "cli.h"
#include "plan.h"
#include "progress.h"

/* The first is under a default server's limit. A lower limit is found by running into it. */
enum { FIRST_BUDGET = 60 << 20, LEAST_BUDGET = 512 };

typedef struct uploader {
    carom_client *client;
    carom_remote *remote;
    const level *level;
    const carom_body *model;
    size_t budget;
    size_t refused_cost; /* of a message that was too large and can be cut smaller, or else 0 */
    uploaded uploaded;
} uploader;

static volatile sig_atomic_t stop_signal;

static void note_signal(int signal)
{
    stop_signal = signal;
}

static bool succeeded(const uploader *uploader, carom_code code)
{
    if (code) complain_of(carom_client_error(uploader->client));
    return code == CAROM_CODE_OK;
}

/* Says what went wrong, unless smaller messages are worth a try. */
static bool send_bodies(uploader *uploader, const carom_body *bodies, size_t count, size_t cost,
                        progress *progress)
{
    carom_code code = carom_remote_insert_many(uploader->remote, bodies, count, 0);
    if (code) progress_end(progress);
    bool divisible = count > 1 || bodies->shape.index_count > 3;
    if (code == CAROM_CODE_TOO_LARGE && divisible && cost > LEAST_BUDGET) {
        uploader->refused_cost = cost;
        return false;
    }
    if (succeeded(uploader, code)) return true;
    if (code == CAROM_CODE_EXISTS) complain("--first-id chooses other ids for the level");
    return false;
}

static bool send_all(uploader *uploader, const plan *plan)
{
    progress progress = progress_start("Sending", plan->cost);
    bool fine = true;
    for (size_t first = 0, sent = 0; fine && first < plan->count;) {
        progress_show(&progress, (double)sent / (double)plan->cost);
        size_t end = first + 1, cost = body_cost(&plan->bodies[first]);
        while (end < plan->count && cost + body_cost(&plan->bodies[end]) <= uploader->budget) {
            cost += body_cost(&plan->bodies[end++]);
        }
        fine = !stop_signal &&
               send_bodies(uploader, plan->bodies + first, end - first, cost, &progress);
        first = end;
        sent += cost;
    }
    progress_end(&progress);
    return fine;
}

static void take_back(uploader *uploader, carom_id parent)
{
    carom_code code = carom_remote_remove(uploader->remote, parent, NULL);
    if (code == CAROM_CODE_UNKNOWN_ID || succeeded(uploader, code)) return;
    complain("some of the level may be left under body %u; removing that removes it all", parent);
    uploader->refused_cost = 0;
}

static bool send_hidden(uploader *uploader, plan *plan)
{
    carom_body parent = *uploader->model;
    parent.id = uploader->uploaded.parent = parent.id + (carom_id)plan->count;
    parent.enabled = false;
    if (!succeeded(uploader, carom_remote_insert(uploader->remote, &parent, 0))) return false;
    for (size_t i = 0; i < plan->count; i++) plan->bodies[i].parent = parent.id;
    parent.enabled = true;
    bool shown =
        send_all(uploader, plan) && !stop_signal &&
        succeeded(uploader, carom_remote_update(uploader->remote, &parent, CAROM_KEY_ENABLED, 0));
    if (!shown) take_back(uploader, parent.id);
    return shown;
}

static bool try_budget(uploader *uploader)
{
    plan plan;
    bool done = false;
    bool planned = plan_make(uploader->level, uploader->model, uploader->budget, &plan);
    bool in_one = plan.cost <= uploader->budget || plan.count == 1;
    size_t ids = plan.count + !in_one;
    uploader->uploaded = (uploaded){plan.count, CAROM_NONE};
    if (!planned) {
        complain("out of memory");
    } else if (ids > CAROM_NONE - uploader->model->id) {
        complain("the level needs %zu ids, and there are not that many from --first-id %u on", ids,
                 uploader->model->id);
    } else {
        done = in_one ? send_all(uploader, &plan) : send_hidden(uploader, &plan);
    }
    plan_free(&plan);
    return done;
}

static bool fill_world(uploader *uploader, const char *world)
{
    carom_remote_summary summary;
    if (!succeeded(uploader, carom_remote_stats(uploader->remote, &summary))) return false;
    if (summary.dims != uploader->level->dims) {
        return !complain("the world \"%s\" is %dD, and the level is %dD", world, summary.dims,
                         uploader->level->dims);
    }
    while (!try_budget(uploader)) {
        if (!uploader->refused_cost || stop_signal) return false;
        uploader->budget = uploader->refused_cost / 2;
        uploader->refused_cost = 0;
    }
    return true;
}

static bool upload_to(uploader *uploader, const char *world)
{
    bool created;
    carom_create_options options = {.if_missing = true};
    if (!succeeded(uploader, carom_remote_create(uploader->remote, &options, &created)))
        return false;
    if (fill_world(uploader, world)) return true;
    carom_remote_summary summary;
    /* Someone else may have started to use it meanwhile. */
    if (created && !carom_remote_stats(uploader->remote, &summary) && summary.bodies == 0) {
        carom_remote_drop(uploader->remote);
    }
    return false;
}

bool upload(carom_client *client, const char *world, const level *level, const carom_body *model,
            uploaded *uploaded)
{
    uploader uploader = {.client = client,
                         .remote = carom_remote_open(client, world, level->dims),
                         .level = level,
                         .model = model,
                         .budget = FIRST_BUDGET};
    if (!uploader.remote) return !complain_of(carom_client_error(client));
    /* The first signal lets the level be taken back; a second one ends the program. */
    struct sigaction noting = {.sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND}, usual[2];
    stop_signal = 0;
    sigaction(SIGINT, &noting, &usual[0]);
    sigaction(SIGTERM, &noting, &usual[1]);
    bool done = upload_to(&uploader, world);
    sigaction(SIGINT, &usual[0], NULL);
    sigaction(SIGTERM, &usual[1], NULL);
    if (stop_signal && !done) complain("interrupted");
    carom_remote_close(uploader.remote);
    *uploaded = uploader.uploaded;
    return done;
}
