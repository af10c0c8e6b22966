/* Seeing the oldest request through to its answer: reading, asking again, and giving up.
 *
 * A request is sent again only if it cannot have run, or if it only reads. */
#include <poll.h>

#include "error.h"
#include "transmit.h"

enum { FIRST_PAUSE_US = 2000, LONGEST_PAUSE_US = 250000 };

/* What a step leaves to do. */
typedef enum progress { GO_ON, MUST_WAIT, FINISHED } progress;

typedef struct outcome {
    carom_code code;
    const carom_value *result;
} outcome;

static request *oldest(const carom_client *client)
{
    return &queue_items(client)[client->oldest];
}

/* Closes the gap at the front of each buffer once it is the larger part. */
static void retire_oldest(carom_client *client)
{
    request *done = oldest(client);
    size_t gap = (size_t)(done->offset + done->size - client->output_base);
    if (gap >= client->output.bytes.size / 2) {
        bytes_drop_front(&client->output.bytes, gap);
        client->output_base += gap;
    }
    free(client->held);
    client->held = done->stash;
    client->oldest++;
    client->oldest_id++;
    if (client->unsent < client->oldest) client->unsent = client->oldest;
    if (client->oldest * 2 >= queue_end(client)) {
        bytes_drop_front(&client->queue, client->oldest * sizeof(request));
        client->unsent -= client->oldest;
        client->oldest = 0;
    }
    client->attempt = (attempt){0};
}

static progress deliver(carom_client *client, const reply *reply, outcome *outcome)
{
    bool failed = carom_value_type_of(reply->error) != CAROM_VALUE_NIL;
    outcome->code = failed ? error_from_wire(&client->error, reply->error) : CAROM_CODE_OK;
    outcome->result = failed ? NULL : reply->result;
    return FINISHED;
}

static progress deliver_failure(carom_client *client, outcome *outcome)
{
    const request *request = oldest(client);
    client->error = request->node->failure;
    if (request->may_have_run) error_cast_doubt(&client->error);
    outcome->code = client->error.code;
    return FINISHED;
}

static progress deliver_stash(carom_client *client, outcome *outcome)
{
    const request *request = oldest(client);
    reply reply;
    if (reply_unpack(request->stash, request->stash_size, &client->zone, &reply) == CAROM_CODE_OK) {
        return deliver(client, &reply, outcome);
    }
    outcome->code = error_out_of_memory(&client->error);
    if (request->writes) error_cast_doubt(&client->error);
    return FINISHED;
}

/* The first retry is at once, unless `pause_first`. Returns false if there is no time for one. */
static bool schedule_retry(carom_client *client, bool pause_first)
{
    attempt *attempt = &client->attempt;
    instant now = instant_now();
    unsigned retries = attempt->retries++;
    instant pause = retries < 7 ? (instant)FIRST_PAUSE_US << retries : LONGEST_PAUSE_US;
    /* The clock's low digits keep clients that failed together from returning together. */
    pause -= now % 1009 * pause / 2018;
    attempt->resume_at = retries > 0 || pause_first ? now + pause : 0;
    return client->retry && now < attempt->deadline && attempt->resume_at < attempt->deadline;
}

/* ---- Reading ---- */

/* The request that a reply answers, or NULL if it answers none. A server reads in order, so an
 * error with no id is about the first request that it has not answered. Only a refusal can come
 * before all of its request is sent. */
static request *addressee(carom_client *client, const node *node, const reply *reply)
{
    size_t from =
        reply->has_id ? client->oldest + (uint32_t)(reply->id - client->oldest_id) : client->oldest;
    for (size_t i = from; i < queue_end(client); i++) {
        request *request = &queue_items(client)[i];
        bool in_flight = request->state == REQUEST_SENT && request->node == node;
        if (in_flight && is_half_sent(request) && !error_code_of(reply->error)) return NULL;
        if (in_flight) return request;
        if (reply->has_id) return NULL;
    }
    return NULL;
}

static bool stash(request *request, const reply *reply, request_state state)
{
    request->stash = malloc(reply->size);
    if (!request->stash) return false;
    memcpy(request->stash, reply->bytes, reply->size);
    request->stash_size = reply->size;
    request->state = state;
    return true;
}

/* Whether a write to the same world, after `index` and before `end`, may have run. */
static bool is_overtaken(const request *requests, size_t index, size_t end)
{
    for (size_t i = index + 1; i < end; i++) {
        if (requests[i].may_have_run && requests[i].world == requests[index].world) return true;
    }
    return false;
}

/* Closes a node whose `failure` is set, and requeues or fails what was in flight on it.
 * `unread` says that the server is known to have read none of that. */
static void abandon_node(carom_client *client, node *node, bool unread)
{
    bool retry = client->retry && node->failure.code == CAROM_CODE_DISCONNECTED;
    request *requests = queue_items(client);
    size_t doubt_end = 0;
    /* Last first, because a read that went again would see what a later write did. */
    for (size_t i = queue_end(client); i-- > client->oldest;) {
        request *request = &requests[i];
        if (request->state != REQUEST_SENT || request->node != node) continue;
        request->may_have_run = request->writes && !unread && !is_half_sent(request);
        if (request->may_have_run && !doubt_end) doubt_end = i + 1;
        bool again = retry && !request->may_have_run && !is_overtaken(requests, i, doubt_end);
        request->state = again ? REQUEST_QUEUED : REQUEST_FAILED;
    }
    client->unsent = client->oldest;
    node_close(node);
}

static progress lose(carom_client *client, node *node)
{
    bool was_sent = oldest(client)->state == REQUEST_SENT;
    abandon_node(client, node, false);
    request *request = oldest(client);
    if (was_sent && request->state == REQUEST_QUEUED && !schedule_retry(client, false)) {
        request->state = REQUEST_FAILED;
    }
    return GO_ON;
}

/* A server hangs up after a request that is too large, but not after a reply that would be, and
 * the code is the same. Leaving first, where that loses nothing, keeps the next write out of doubt.
 */
static bool ends_connection(const node *node, const request *request, const reply *reply)
{
    if (!reply->has_id || is_half_sent(request)) return true;
    carom_code code = error_code_of(reply->error);
    return node->in_flight == 1 && (code == CAROM_CODE_TOO_LARGE || code == CAROM_CODE_BAD_REQUEST);
}

static progress take(carom_client *client, node *node, const reply *reply, outcome *outcome)
{
    request *request = addressee(client, node, reply);
    if (!request) {
        error_set(&node->failure, CAROM_CODE_BAD_REPLY, "%s answered what was not asked",
                  node->address);
        return lose(client, node);
    }
    carom_code code = error_code_of(reply->error);
    bool refused = client->retry && (code == CAROM_CODE_MOVED || code == CAROM_CODE_UNAVAILABLE);
    bool ends = ends_connection(node, request, reply);
    node->in_flight--;
    if (request == oldest(client) && !refused && !ends) {
        return deliver(client, reply, outcome);
    }
    if (!stash(request, reply, refused ? REQUEST_REFUSED : REQUEST_ANSWERED)) {
        error_out_of_memory(&node->failure);
        return lose(client, node);
    }
    request->may_have_run = request->writes && (!code || code == CAROM_CODE_STORAGE);
    if (!ends) return GO_ON;
    error_set(&node->failure, CAROM_CODE_DISCONNECTED,
              "%s closed the connection after an earlier request's error", node->address);
    if (reply->has_id) return lose(client, node);
    abandon_node(client, node, true);
    return GO_ON;
}

static progress listen_to(carom_client *client, node *node, outcome *outcome)
{
    client->attempt.awaited = node;
    client_finish_sending(client, node);
    reply reply;
    carom_code code = node_read(node, &client->zone, &reply);
    if (code == CAROM_CODE_OK) return take(client, node, &reply, outcome);
    if (code != CAROM_CODE_NOT_READY) return lose(client, node);
    if (instant_now() < client->attempt.deadline) return MUST_WAIT;

    error_set(&node->failure, CAROM_CODE_TIMEOUT, "%s did not answer within %d ms%s", node->address,
              client->timeout_ms, node_silence_hint(node));
    if (oldest(client)->state == REQUEST_QUEUED) oldest(client)->state = REQUEST_FAILED;
    return lose(client, node);
}

/* ---- Asking again ---- */

static void requeue_world(carom_client *client, world_key world)
{
    for (size_t i = client->oldest; i < queue_end(client); i++) {
        request *request = &queue_items(client)[i];
        bool heard = request->state == REQUEST_REFUSED || request->state == REQUEST_ANSWERED;
        if (request->world != world || !heard) continue;
        free(request->stash);
        request->stash = NULL;
        request->state = REQUEST_QUEUED;
    }
    client->unsent = client->oldest;
}

/* Notes where the refusal points. Returns false if there is nowhere, or no time, to ask again. */
static bool follow_refusal(carom_client *client, const request *refused)
{
    cluster *cluster = &client->cluster;
    reply reply;
    if (reply_unpack(refused->stash, refused->stash_size, &client->zone, &reply)) return false;
    if (error_code_of(reply.error) == CAROM_CODE_UNAVAILABLE) {
        cluster_route_past(cluster, refused->world, refused->node);
        return schedule_retry(client, true);
    }
    node *owner = cluster_node_at(cluster, carom_value_get(reply.error, "address"));
    if (!owner) return false;
    cluster_remember(cluster, refused->world, owner);
    return schedule_retry(client, false);
}

/* A world's requests must run in the order asked, so those behind a refused one are heard first.
 * If a write among them ran, the refusal stands. Otherwise they changed nothing, and go again. */
static progress ask_again(carom_client *client, outcome *outcome)
{
    const request *refused = oldest(client);
    bool overtaken = false;
    for (size_t i = client->oldest + 1; i < queue_end(client); i++) {
        const request *later = &queue_items(client)[i];
        if (later->world != refused->world) continue;
        if (later->state == REQUEST_SENT) return listen_to(client, later->node, outcome);
        overtaken |= later->may_have_run;
    }
    if (!follow_refusal(client, refused) || overtaken) return deliver_stash(client, outcome);
    requeue_world(client, refused->world);
    return GO_ON;
}

static progress send_oldest(carom_client *client, outcome *outcome)
{
    client->attempt.awaited = NULL;
    if (client->attempt.resume_at && instant_now() < client->attempt.resume_at) return MUST_WAIT;
    node *stalled = client_transmit(client, client->attempt.deadline);
    request *request = oldest(client);
    if (request->state == REQUEST_SENT) {
        client->attempt.awaited = request->node;
        return request->node->in_flight == 1 && !node_has_input(request->node) ? MUST_WAIT : GO_ON;
    }
    if (stalled->socket >= 0) return listen_to(client, stalled, outcome);
    if (stalled->failure.code == CAROM_CODE_UNAUTHORIZED || !schedule_retry(client, false)) {
        request->state = REQUEST_FAILED;
    }
    return GO_ON;
}

static progress step(carom_client *client, outcome *outcome)
{
    switch (oldest(client)->state) {
    case REQUEST_QUEUED: return send_oldest(client, outcome);
    case REQUEST_SENT:
        /* Answers that are here already come first, so that the requests queued between them
         * leave in one write. */
        if (!node_has_input(oldest(client)->node)) {
            client_transmit(client, client->attempt.deadline);
        }
        return listen_to(client, oldest(client)->node, outcome);
    case REQUEST_ANSWERED: return deliver_stash(client, outcome);
    case REQUEST_REFUSED: return ask_again(client, outcome);
    default: return deliver_failure(client, outcome);
    }
}

carom_code carom_client_poll(carom_client *client, const carom_value **result)
{
    if (result) *result = NULL;
    if (!carom_client_pending(client)) {
        return error_set(&client->error, CAROM_CODE_MISUSE, "no request is pending");
    }
    if (!client->attempt.deadline) {
        client->attempt.deadline = instant_after(instant_now(), client->timeout_ms);
    }
    outcome outcome = {0};
    progress progress = GO_ON;
    while (progress == GO_ON) progress = step(client, &outcome);
    if (progress == MUST_WAIT) return CAROM_CODE_NOT_READY;
    retire_oldest(client);
    if (result) *result = outcome.result;
    return outcome.code;
}

carom_client_wait carom_client_waiting_for(const carom_client *client)
{
    const attempt *attempt = &client->attempt;
    const node *node = attempt->awaited;
    if (!node) {
        int pause = carom_client_pending(client) ? milliseconds_until(attempt->resume_at) : -1;
        return (carom_client_wait){.socket = -1, .timeout_ms = pause};
    }
    bool more = client->unsent < queue_end(client) && oldest(client)->state != REQUEST_REFUSED &&
                queue_items(client)[client->unsent].node == node;
    return (carom_client_wait){.socket = node->socket,
                               .connection = node->connection,
                               .writable = node->rest_size > 0 || more,
                               .timeout_ms = milliseconds_until(attempt->deadline)};
}

carom_code carom_client_receive(carom_client *client, const carom_value **result)
{
    carom_code code;
    while ((code = carom_client_poll(client, result)) == CAROM_CODE_NOT_READY) {
        carom_client_wait wait = carom_client_waiting_for(client);
        struct pollfd watched = {.fd = wait.socket,
                                 .events = wait.writable ? POLLIN | POLLOUT : POLLIN};
        poll(&watched, 1, wait.timeout_ms);
    }
    return code;
}

carom_code carom_client_call(carom_client *client, const carom_value **result)
{
    if (result) *result = NULL;
    if (carom_client_pending(client)) {
        client_discard_draft(client);
        return error_set(&client->error, CAROM_CODE_MISUSE,
                         "receive the %zu pending answers before a blocking call",
                         carom_client_pending(client));
    }
    carom_code code = carom_client_send(client);
    return code ? code : carom_client_receive(client, result);
}
