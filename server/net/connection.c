#include "server/net/connection.h"

#include <stddef.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/net/pool_job.h"

enum {
    HIGH_MARK = 4 << 20, /* of unsent replies */
    LINGER_MS = 2000,    /* for a client that is still sending to notice the end */
    STOP_LINGER_MS = 100,
    READ_AHEAD_MS = 100, /* without a reply being taken */
    UNUSED_MS = 1000,
    STALLED_MS = 250,    /* without progress, when memory is short */
    LEFT_DUMP_MS = 2000, /* without a chunk being asked for or sent, when memory is short */
    SMALL_INBOX = 8 << 10,
    MAX_KEEPALIVE = 32767, /* what Linux takes */
};

/* Replies that the system would not take at once. */
typedef struct backlog {
    uv_write_t write;
    proto_buffer bytes;
} backlog;

static uint64_t now_ms(const connection *connection)
{
    return worker_now(connection->worker);
}

/* Little is held for a client that has not logged in, or for anyone when memory is short. */
static bool is_rationed(const connection *connection)
{
    return connection_is_unauthenticated(connection) ||
           memory_is_tight(&connection->worker->server->memory);
}

static void on_closed(uv_handle_t *handle)
{
    connection *connection = handle->data;
    worker *worker = connection->worker;
    server *server = worker->server;
    *(connection->previous ? &connection->previous->next : &worker->connections) = connection->next;
    if (connection->next) connection->next->previous = connection->previous;
    const bool admitted = connection->admitted;
    world_entry_release(connection->entry);
    pool_job_end_session(worker, &connection->session);
    inbox_clear(&connection->inbox);
    memory_give(&server->memory.vital, connection, sizeof *connection);
    worker_count_out(worker, admitted);
}

/* Something else holds a pointer to it, and will give it a time slice. */
static bool is_awaited(const connection *connection)
{
    return connection->state == CONNECTION_READY || connection->state == CONNECTION_RUNNING ||
           connection->state == CONNECTION_PARKED || connection->state == CONNECTION_IN_POOL;
}

static void abandon(connection *connection)
{
    connection->broken = true;
    if (connection->state == CONNECTION_CLOSING || is_awaited(connection)) return;
    connection->state = CONNECTION_CLOSING;
    uv_close(&connection->socket.handle, on_closed);
}

/* ---- Input ---- */

bool connection_is_urgent(const connection *connection)
{
    const inbox *inbox = &connection->inbox;
    if (inbox_is_empty(inbox) || connection_is_unauthenticated(connection)) return false;
    const proto_preview preview =
        proto_preview_request(inbox->bytes.data + inbox->start, inbox->bytes.size - inbox->start);
    const proto_text name = preview.request.method;
    const proto_method *method = name.size ? proto_method_find(name) : NULL;
    return method && method->flags & PROTO_URGENT;
}

/* Of length 0 if a time slice is to make room first. */
static uv_buf_t find_room(connection *connection)
{
    inbox *inbox = &connection->inbox;
    uv_buf_t room = inbox_room(inbox, connection_is_unauthenticated(connection));
    if (room.len == 0 && inbox->bytes.size) {
        if (!connection->out_of_room) {
            connection->starved = memory_last_refusal();
            return room;
        }
        memory_set_mode(MEMORY_URGENT, connection_is_urgent(connection));
        room = inbox_room(inbox, true);
        memory_set_mode(MEMORY_URGENT, false);
        if (room.len == 0) room = inbox_skip_unfinished(inbox);
    }
    connection->shortages = 0;
    connection->out_of_room = false;
    return room;
}

/* One that is in line for a time slice gets no room, which ends libuv's reading for this poll
 * without the system calls of uv_read_stop. */
static void on_room_wanted(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    (void)suggested;
    connection *connection = handle->data;
    worker *worker = connection->worker;
    switch (connection->state) {
    case CONNECTION_ENDING: *room = uv_buf_init(worker->bin, sizeof worker->bin); break;
    case CONNECTION_BACKED_UP: *room = inbox_spare(&connection->inbox); break;
    case CONNECTION_READING: *room = find_room(connection); break;
    default: *room = uv_buf_init(NULL, 0);
    }
}

static void read_ahead(connection *connection);

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room)
{
    (void)room;
    connection *connection = stream->data;
    worker *worker = connection->worker;
    if (size == 0 || (size == UV_ENOBUFS && connection->state == CONNECTION_READY)) return;
    if (size < 0 && size != UV_EOF && !connection->starved.size) {
        abandon(connection);
        return;
    }
    connection->input_ended = size == UV_EOF;
    if (connection->state == CONNECTION_ENDING) {
        if (connection->input_ended && connection->shut_down) abandon(connection);
        return;
    }
    if (size > 0) {
        inbox_received(&connection->inbox, (size_t)size);
        metrics_add(&worker->workspace->metrics.bytes_in, (uint64_t)size);
        connection->last_input = now_ms(connection);
    }
    if (connection->state == CONNECTION_BACKED_UP) {
        read_ahead(connection);
    } else if (connection->state == CONNECTION_READING) {
        if (worker->keeps_time) connection->arrived = clock_now();
        connection->state = CONNECTION_READY;
        worker_line_up(worker, connection);
    }
}

static void set_reading(connection *connection, bool reading)
{
    if (reading == connection->reading) return;
    connection->reading = reading;
    connection->last_input = now_ms(connection);
    uv_stream_t *stream = &connection->socket.stream;
    const int status =
        reading ? uv_read_start(stream, on_room_wanted, on_read) : uv_read_stop(stream);
    if (status != 0) connection->broken = true;
}

void connection_stop_reading(connection *connection)
{
    set_reading(connection, false);
}

/* A client may read nothing until it has sent all of a long pipeline. Each side would then wait for
 * the other, so as much of it is taken in as one message may hold. */
static void read_ahead(connection *connection)
{
    const size_t max_bytes = connection->worker->server->options.max_message;
    set_reading(connection, !connection->input_ended && !is_rationed(connection) &&
                                inbox_extend(&connection->inbox, max_bytes));
    if (connection->broken) abandon(connection);
}

/* ---- Output ---- */

bool connection_is_backed_up(const connection *connection)
{
    return connection->unsent > HIGH_MARK || (connection->unsent && is_rationed(connection));
}

static void free_backlog(connection *connection, backlog *backlog)
{
    connection->unsent -= sizeof *backlog + backlog->bytes.capacity;
    proto_buffer_free(&backlog->bytes);
    memory_give(&connection->worker->server->memory.vital, backlog, sizeof *backlog);
}

static void on_written(uv_write_t *write, int status)
{
    connection *connection = write->handle->data;
    free_backlog(connection, (backlog *)write);
    connection->last_output = now_ms(connection);
    if (status != 0) {
        abandon(connection);
    } else if (connection->state == CONNECTION_BACKED_UP && !connection_is_backed_up(connection)) {
        connection->arrived = clock_now(); /* that wait was the client's own doing */
        connection_enter(connection, CONNECTION_READY);
    }
}

/* What the system holds counts too. It would be lost to a reset, and it shows a slow reader's
 * progress long before the system has room for more. */
static size_t count_undelivered(const connection *connection)
{
    size_t undelivered = uv_stream_get_write_queue_size(&connection->socket.stream);
    int descriptor;
    int with_system;
    if ((undelivered || connection->shut_down) && connection->socket.handle.type == UV_TCP &&
        uv_fileno(&connection->socket.handle, &descriptor) == 0 &&
        ioctl(descriptor, TIOCOUTQ, &with_system) == 0) {
        undelivered += (size_t)with_system;
    }
    return undelivered;
}

/* Takes the whole buffer rather than copy what may be megabytes. */
static bool send_later(connection *connection, proto_buffer *out, size_t sent)
{
    backlog *backlog = memory_take(&connection->worker->server->memory.vital, sizeof *backlog);
    if (!backlog) return false;
    backlog->bytes = *out;
    *out = proto_buffer_make(out->allocator);
    (void)proto_buffer_resize(&backlog->bytes, backlog->bytes.size);
    if (!connection->unsent) connection->last_output = now_ms(connection);
    connection->unsent += sizeof *backlog + backlog->bytes.capacity;

    const uv_buf_t rest = {.base = (char *)backlog->bytes.data + sent,
                           .len = backlog->bytes.size - sent};
    if (uv_write(&backlog->write, &connection->socket.stream, &rest, 1, on_written) == 0) {
        connection->undelivered = count_undelivered(connection);
        return true;
    }
    free_backlog(connection, backlog);
    return false;
}

void connection_send(connection *connection, proto_buffer *out)
{
    if (out->size && !connection->broken) {
        metrics_add(&connection->worker->workspace->metrics.bytes_out, out->size);
        const uv_buf_t all = {.base = (char *)out->data, .len = out->size};
        int sent = uv_try_write(&connection->socket.stream, &all, 1);
        if (sent == UV_EAGAIN) sent = 0;
        connection->broken =
            sent < 0 || ((size_t)sent < out->size && !send_later(connection, out, (size_t)sent));
    }
    proto_buffer_rewind(out, 0);
}

/* ---- Beginning and ending ---- */

/* Closing with unread input would reset the connection, and the client could lose its last replies.
 * So the output is shut, and input is thrown away until the client closes or has had time to. */
static void on_shut_down(uv_shutdown_t *shutdown, int status)
{
    connection *connection = shutdown->handle->data;
    connection->shut_down = true;
    connection->last_output = now_ms(connection);
    if (status != 0 || connection->input_ended) abandon(connection);
}

void connection_enter(connection *connection, connection_state state)
{
    if (state == CONNECTION_ENDING && !connection->broken) {
        inbox_clear(&connection->inbox);
        if (!connection->unsent) connection->last_output = now_ms(connection);
        connection->broken =
            uv_shutdown(&connection->shutdown, &connection->socket.stream, on_shut_down) != 0;
    }
    connection->state = state;
    const bool reads = state == CONNECTION_READING || state == CONNECTION_ENDING;
    set_reading(connection, reads && !connection->input_ended);
    if (state == CONNECTION_READY) worker_line_up(connection->worker, connection);
    if (connection->broken) abandon(connection);
}

void connection_throw_out(connection *connection, const proto_error *error)
{
    workspace *workspace = connection->worker->workspace;
    workspace->call.error = *error;
    (void)dispatch_refuse(&workspace->call, &(request){.message = inbox_peek(&connection->inbox)});
    connection_send(connection, &workspace->out);
    connection_enter(connection, CONNECTION_ENDING);
    metrics_add(&metrics_of(&workspace->metrics, NULL)->outcomes[error->code], 1);
}

static void on_granted(world_entry_waiter *waiter)
{
    connection *connection = (void *)((char *)waiter - offsetof(struct connection, waiter));
    worker_wake(connection->worker, connection);
}

static int adopt(connection *connection, accepted_socket accepted)
{
    uv_loop_t *loop = &connection->worker->loop;
    socket_handle *socket = &connection->socket;
    if (!accepted.is_tcp) {
        uv_pipe_init(loop, &socket->pipe, 0);
        return uv_pipe_open(&socket->pipe, accepted.descriptor);
    }
    const double keepalive = connection->worker->server->options.keepalive;
    uv_tcp_init(loop, &socket->tcp);
    const int status = uv_tcp_open(&socket->tcp, accepted.descriptor);
    if (status != 0) return status;
    /* Neither is needed to serve, and both fail once the peer has gone. */
    (void)uv_tcp_nodelay(&socket->tcp, 1);
    (void)uv_tcp_keepalive(&socket->tcp, 1,
                           keepalive < MAX_KEEPALIVE ? (unsigned)(keepalive + 0.999999)
                                                     : MAX_KEEPALIVE);
    return 0;
}

static proto_error crowded_error(void)
{
    proto_error error;
    proto_fail(&error, PROTO_TOO_LARGE, "there are as many clients as max-connections allows");
    return error;
}

void connection_reject(server *server, int descriptor)
{
    const proto_error error = crowded_error();
    proto_buffer out = proto_buffer_make(&server->memory.vital);
    proto_put_failure(&out, &(proto_request){0}, &error, NULL);
    if (!out.failure) (void)send(descriptor, out.data, out.size, MSG_DONTWAIT);
    proto_buffer_free(&out);
    close(descriptor);
}

void connection_open(worker *worker, accepted_socket accepted)
{
    server *server = worker->server;
    connection *connection = memory_take(&server->memory.vital, sizeof *connection);
    if (!connection) {
        close(accepted.descriptor);
        worker_count_out(worker, accepted.admitted);
        return;
    }
    connection->worker = worker;
    connection->admitted = accepted.admitted;
    connection->session.access = tokens_required(&server->tokens) ? ACCESS_NONE : ACCESS_WRITE;
    connection->inbox = inbox_make(&server->memory.buffers);
    connection->waiter.granted = on_granted;
    connection->opened = now_ms(connection);
    connection->next = worker->connections;
    if (connection->next) connection->next->previous = connection;
    worker->connections = connection;

    const int status = adopt(connection, accepted);
    connection->socket.handle.data = connection;
    if (status != 0) {
        close(accepted.descriptor);
        abandon(connection);
    } else if (accepted.admitted) {
        connection_enter(connection, CONNECTION_READING);
    } else {
        const proto_error error = crowded_error();
        connection_throw_out(connection, &error);
    }
}

/* ---- Timeouts ---- */

static bool has_passed(const connection *connection, uint64_t since, double milliseconds)
{
    return (double)now_ms(connection) - (double)since >= milliseconds;
}

static void note_deliveries(connection *connection)
{
    const size_t undelivered = count_undelivered(connection);
    if (undelivered < connection->undelivered) connection->last_output = now_ms(connection);
    connection->undelivered = undelivered;
}

static bool has_lingered(const connection *connection, double milliseconds)
{
    return connection->shut_down && !connection->undelivered &&
           has_passed(connection, connection->last_output, milliseconds);
}

void connection_stop(connection *connection, bool at_once)
{
    note_deliveries(connection);
    if (at_once || has_lingered(connection, STOP_LINGER_MS)) {
        abandon(connection);
    } else if (connection->state == CONNECTION_READING) {
        connection_enter(connection, CONNECTION_READY);
    }
}

static void check_output(connection *connection)
{
    const double timeout = connection->worker->server->options.stall_timeout;
    note_deliveries(connection);
    if (has_lingered(connection, LINGER_MS)) {
        abandon(connection);
    } else if (connection->undelivered &&
               has_passed(connection, connection->last_output, 1000 * timeout)) {
        log_line(LOG_WARNING, "closing a client that read none of its replies in %g seconds",
                 timeout);
        abandon(connection);
    } else if (connection->state == CONNECTION_BACKED_UP &&
               has_passed(connection, connection->last_output, READ_AHEAD_MS)) {
        read_ahead(connection);
    }
}

static void check_login(connection *connection)
{
    const double timeout = connection->worker->server->options.login_timeout;
    if (!has_passed(connection, connection->opened, 1000 * timeout)) return;
    proto_error error;
    proto_fail(&error, PROTO_UNAUTHORIZED, "no valid token came within %g seconds", timeout);
    connection_throw_out(connection, &error);
}

static void check_input(connection *connection)
{
    server *server = connection->worker->server;
    const double timeout = server->options.stall_timeout;
    if (has_passed(connection, connection->last_input, UNUSED_MS)) {
        inbox_trim(&connection->inbox, 0);
    }
    if (!has_passed(connection, connection->last_input, 1000 * timeout)) return;
    if (!inbox_is_empty(&connection->inbox)) {
        proto_error error;
        proto_fail(&error, PROTO_BAD_REQUEST, "the rest of a message did not come in %g seconds",
                   timeout);
        connection_throw_out(connection, &error);
    } else if (!connection->unsent &&
               has_passed(connection, connection->last_output, 1000 * timeout)) {
        pool_job_end_session(connection->worker, &connection->session);
    }
}

/* Each step may end the connection. */
void connection_check(connection *connection)
{
    if (!connection->broken) check_output(connection);
    const bool waits_for_client =
        connection->state == CONNECTION_READING || connection->state == CONNECTION_BACKED_UP;
    if (waits_for_client && connection_is_unauthenticated(connection)) check_login(connection);
    if (connection->state == CONNECTION_READING) check_input(connection);
}

/* ---- Worlds that are waited for ---- */

/* The message at that place in the inbox may go on in the socket, or lie there altogether. */
static void touch_world_at(connection *connection, size_t offset)
{
    const proto_buffer *arrived = &connection->inbox.bytes;
    uint8_t bytes[PROTO_PREVIEW_SIZE];
    size_t size = offset < arrived->size ? arrived->size - offset : 0;
    if (size > sizeof bytes) size = sizeof bytes;
    if (size) memcpy(bytes, arrived->data + offset, size);
    int descriptor;
    if (size < sizeof bytes && uv_fileno(&connection->socket.handle, &descriptor) == 0) {
        const ssize_t more = recv(descriptor, bytes + size, sizeof bytes - size, MSG_PEEK);
        if (more > 0) size += (size_t)more;
    }
    const proto_text name = proto_preview_request(bytes, size).world;
    world_entry *entry =
        name.size ? registry_find(&connection->worker->server->registry, name) : NULL;
    if (entry) world_entry_touch(entry, clock_roughly());
    world_entry_release(entry);
}

void connection_touch_awaited(connection *connection)
{
    const connection_state state = connection->state;
    const bool waits = state == CONNECTION_PARKED || state == CONNECTION_IN_POOL;
    if (connection->broken || state == CONNECTION_ENDING) return;
    if (waits || state == CONNECTION_RUNNING) touch_world_at(connection, connection->following);
    if (state == CONNECTION_RUNNING || (!waits && connection_is_unauthenticated(connection)))
        return;
    if (state == CONNECTION_READING && inbox_is_empty(&connection->inbox)) return;
    touch_world_at(connection, connection->inbox.start);
}

/* ---- When memory is short ---- */

static size_t inbox_size(const connection *connection)
{
    return connection->inbox.bytes.capacity + connection->inbox.tokens.capacity;
}

size_t connection_free_idle(connection *connection)
{
    if (connection->state != CONNECTION_READING) return 0;
    size_t freed = inbox_size(connection);
    inbox_trim(&connection->inbox, SMALL_INBOX);
    freed -= inbox_size(connection);
    if (connection->session.transfer && !connection->unsent &&
        has_passed(connection, connection->last_input, LEFT_DUMP_MS)) {
        const memory *memory = &connection->worker->server->memory;
        const size_t before = memory_used(memory);
        session_end(&connection->session);
        const size_t after = memory_used(memory);
        if (after < before) freed += before - after;
    }
    return freed;
}

size_t connection_hoard(const connection *connection)
{
    if (connection->broken || is_awaited(connection)) return 0;
    return connection->unsent + (inbox_is_empty(&connection->inbox) ? 0 : inbox_size(connection));
}

bool connection_is_stalled(connection *connection)
{
    note_deliveries(connection);
    return has_passed(connection,
                      connection->unsent ? connection->last_output : connection->last_input,
                      STALLED_MS);
}

/* One that does not read cannot be told why. */
void connection_evict(connection *connection)
{
    shedding *shedding = &connection->worker->server->shedding;
    shedding->closed_clients++;
    if (log_limit_pass(&shedding->client_log)) {
        log_line(LOG_WARNING, "memory is short, so clients with unfinished messages or unread "
                              "replies are being closed");
    }
    if (connection->unsent) {
        abandon(connection);
        return;
    }
    proto_error error;
    proto_fail(&error, PROTO_OUT_OF_MEMORY,
               "the server is near max-memory, and cannot wait for the rest of this message");
    connection_throw_out(connection, &error);
}
