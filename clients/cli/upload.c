/* A level that fits one message is one request. A larger one is sent in several, under a disabled
 * parent that hides it from every query; then one request shows it all, or removes it all. */
#include "upload.h"

#include <signal.h>

#include "cli.h"
#include "level/plan.h"
#include "level/wire.h"
#include "progress.h"

/* The first is under a default server's limit. A lower limit is found by running into it. */
enum { FIRST_BUDGET = 60 << 20, LEAST_BUDGET = 512 };

typedef struct uploader {
    carom_client *client;
    carom_remote *remote;
    const level *level;
    const upload_target *target;
    size_t budget;
    size_t refused_cost; /* of a message that was too large and can be cut smaller, or else 0 */
    json_t *summary;

    /* Of the try in hand. */
    plan plan;
    json_t *usual; /* the keys that every body starts from */
    progress progress;
    size_t sent;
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

/* Takes over the value. */
static bool write_value(carom_writer *writer, json_t *value)
{
    bytes packed = {0};
    bool fine = value && wire_pack(value, &packed);
    if (fine) carom_write_encoded(writer, packed.data, packed.size);
    bytes_free(&packed);
    json_decref(value);
    return fine || !complain("out of memory");
}

/* Ends a request. Says what went wrong, unless smaller messages are worth a try. */
static bool send_request(uploader *uploader, size_t cost, bool divides)
{
    progress_show(&uploader->progress, (double)uploader->sent / (double)uploader->plan.cost);
    carom_code code = carom_client_call(uploader->client, NULL);
    uploader->sent += cost;
    if (code == CAROM_CODE_OK) return true;
    progress_end(&uploader->progress);
    if (code == CAROM_CODE_TOO_LARGE && divides && cost > LEAST_BUDGET) {
        uploader->refused_cost = cost;
        return false;
    }
    const carom_error *error = carom_client_error(uploader->client);
    complain("%s: %s: %s", uploader->target->path, error->name, error->message);
    if (code == CAROM_CODE_EXISTS) complain("--first-id chooses other ids for the level");
    return false;
}

/* Sends the steps from `*next` on that fit one message, and moves past them. */
static bool send_bodies(uploader *uploader, size_t *next)
{
    const plan *plan = &uploader->plan;
    size_t first = *next, end = first + 1, cost = plan->steps[first].cost;
    while (end < plan->count && cost + plan->steps[end].cost <= uploader->budget) {
        cost += plan->steps[end++].cost;
    }
    carom_writer *writer =
        carom_client_begin(uploader->client, "insert_many", uploader->target->world);
    carom_write_map(writer, 1);
    carom_write_string(writer, "bodies");
    carom_write_array(writer, end - first);
    for (; *next < end; ++*next) {
        if (!write_value(writer, plan_describe(plan, *next, uploader->usual))) return false;
    }
    return send_request(uploader, cost, end - first > 1 || plan_step_divides(&plan->steps[first]));
}

static bool send_cells(uploader *uploader, const level_grid *grid, json_int_t id)
{
    for (plan_fill fill = {0}; plan_next_fill(grid, uploader->budget, &fill);) {
        size_t size = (size_t)fill.width * fill.height * sizeof *grid->cells;
        json_t *values = wire_column(grid->cells + (size_t)fill.y * grid->width + fill.x, size);
        json_t *args = json_pack("{sI s[ii] s[ii] so}", "id", id, "min", (int)fill.x, (int)fill.y,
                                 "size", (int)fill.width, (int)fill.height, "values", values);
        carom_writer *writer =
            carom_client_begin(uploader->client, "set_tiles", uploader->target->world);
        if (!write_value(writer, args) || stop_signal || !send_request(uploader, size, true)) {
            return false;
        }
    }
    return true;
}

static bool send_all(uploader *uploader)
{
    const plan *plan = &uploader->plan;
    uploader->progress = progress_start("Sending", plan->cost);
    uploader->sent = 0;
    bool fine = true;
    for (size_t next = 0; fine && next < plan->count;) {
        fine = !stop_signal && send_bodies(uploader, &next);
    }
    for (size_t i = 0; fine && i < plan->count; i++) {
        if (!plan->steps[i].cells_follow) continue;
        fine = send_cells(uploader, plan->steps[i].body->shape.grid,
                          (json_int_t)plan->first_id + (json_int_t)i);
    }
    progress_end(&uploader->progress);
    return fine;
}

static void take_back(uploader *uploader, carom_id parent)
{
    carom_code code = carom_remote_remove(uploader->remote, parent, NULL);
    if (code == CAROM_CODE_UNKNOWN_ID || succeeded(uploader, code)) return;
    complain("some of the level may be left under body %u; removing that removes it all", parent);
    uploader->refused_cost = 0;
}

static bool send_hidden(uploader *uploader, carom_id parent_id)
{
    for (size_t i = 0; i < uploader->level->count; i++) {
        if (!json_object_get(uploader->level->bodies[i].keys, "parent")) continue;
        return !complain("a rule cannot give a parent in a level too large for one message");
    }
    if (json_object_set_new(uploader->usual, "parent", json_integer(parent_id)) != 0) {
        return !complain("out of memory");
    }
    carom_body parent = carom_body_default(parent_id);
    parent.is_static = true;
    parent.layer = uploader->target->layer;
    parent.enabled = false;
    if (!succeeded(uploader, carom_remote_insert(uploader->remote, &parent, 0))) return false;
    parent.enabled = true;
    bool shown =
        send_all(uploader) && !stop_signal &&
        succeeded(uploader, carom_remote_update(uploader->remote, &parent, CAROM_KEY_ENABLED, 0));
    if (!shown) take_back(uploader, parent.id);
    return shown;
}

static bool try_budget(uploader *uploader)
{
    plan *plan = &uploader->plan;
    carom_id first_id = uploader->target->first_id;
    bool planned = plan_make(uploader->level, first_id, uploader->budget, plan), done = false;
    bool in_one = !planned || plan->cost <= uploader->budget ||
                  (plan->count == 1 && !plan->steps->cells_follow);
    size_t ids = plan->count + !in_one;
    carom_id parent = in_one ? CAROM_NONE : first_id + (carom_id)plan->count;
    uploader->usual =
        json_pack("{sb sI}", "static", true, "layer", (json_int_t)uploader->target->layer);
    json_decref(uploader->summary);
    uploader->summary = planned ? plan_summary(plan, parent) : NULL;
    if (!uploader->summary || !uploader->usual) {
        complain("out of memory");
    } else if (ids > CAROM_NONE - first_id) {
        complain("the level needs %zu ids, and there are not that many from --first-id %u on", ids,
                 first_id);
    } else {
        done = in_one ? send_all(uploader) : send_hidden(uploader, parent);
    }
    json_decref(uploader->usual);
    plan_free(plan);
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

json_t *upload(carom_client *client, const level *level, const upload_target *target)
{
    uploader uploader = {.client = client,
                         .remote = carom_remote_open(client, target->world, level->dims),
                         .level = level,
                         .target = target,
                         .budget = FIRST_BUDGET};
    if (!uploader.remote) {
        complain_of(carom_client_error(client));
        return NULL;
    }
    /* The first signal lets the level be taken back; a second one ends the program. */
    struct sigaction noting = {.sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND}, usual[2];
    stop_signal = 0;
    sigaction(SIGINT, &noting, &usual[0]);
    sigaction(SIGTERM, &noting, &usual[1]);
    bool done = upload_to(&uploader, target->world);
    sigaction(SIGINT, &usual[0], NULL);
    sigaction(SIGTERM, &usual[1], NULL);
    if (stop_signal && !done) complain("interrupted");
    carom_remote_close(uploader.remote);
    if (!done) json_decref(uploader.summary);
    return done ? uploader.summary : NULL;
}
