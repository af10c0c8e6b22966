#include "mock.h"

#include <msgpack.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/check.h"

enum { MAX_CONNECTIONS = 8, READ_SIZE = 1 << 16 };

static void pack_word(msgpack_packer *packer, const char *word)
{
    msgpack_pack_str_with_body(packer, word, strlen(word));
}

static void pack_error(msgpack_packer *packer, const char *code, const mock *owner)
{
    const char *words[] = {"code",        code,      "message",
                           "as scripted", "address", owner ? owner->address : ""};
    msgpack_pack_map(packer, 3);
    for (size_t i = 0; i < 6; i++) pack_word(packer, words[i]);
}

static void pack_nodes(msgpack_packer *packer, const mock *self)
{
    const mock *nodes[] = {self, self->peers[0], self->peers[1]};
    size_t count = 1;
    while (count < 3 && nodes[count]) count++;
    msgpack_pack_array(packer, count);
    for (size_t i = 0; i < count; i++) {
        msgpack_pack_map(packer, 3);
        pack_word(packer, "address");
        pack_word(packer, nodes[i]->address);
        pack_word(packer, "worlds");
        msgpack_pack_double(packer, nodes[i]->load);
        pack_word(packer, "load");
        msgpack_pack_double(packer, nodes[i]->load);
    }
}

static void pack_notice(msgpack_packer *packer, const char *name)
{
    msgpack_pack_array(packer, 3);
    msgpack_pack_int(packer, 2);
    pack_word(packer, name);
    msgpack_pack_array(packer, 1);
    pack_error(packer, "too_large", NULL);
}

static bool is_word(msgpack_object object, const char *word)
{
    return object.via.str.size == strlen(word) && !memcmp(object.via.str.ptr, word, strlen(word));
}

/* Beside the script's letters: `l` lists the nodes, and `t` refuses the token. */
static char choose_action(mock *mock, const msgpack_object *request)
{
    size_t length = strlen(mock->log);
    (void)snprintf(mock->log + length, sizeof mock->log - length, "%.*s ",
                   (int)request[2].via.str.size, request[2].via.str.ptr);
    if (is_word(request[2], "nodes")) return 'l';
    if (is_word(request[2], "hello")) {
        return is_word(request[3].via.array.ptr[0].via.map.ptr[0].val, "secret") ? 'o' : 't';
    }
    char action = *mock->script;
    if (mock->script[1]) mock->script++;
    return action;
}

static void pack_response(msgpack_packer *packer, const mock *mock, const msgpack_object *request,
                          char action)
{
    static const char failures[] = "muent";
    static const char *const codes[] = {"moved", "unavailable", "unknown_id", "novel",
                                        "unauthorized"};
    const char *failure = strchr(failures, action);
    msgpack_pack_array(packer, 4);
    msgpack_pack_int(packer, 1);
    msgpack_pack_uint64(packer, request[1].via.u64 + (action == 'w' ? 1000 : 0));
    if (failure) pack_error(packer, codes[failure - failures], mock->peers[0]);
    msgpack_pack_nil(packer);
    if (action == 'l') pack_nodes(packer, mock);
    if (action != 'l' && !failure) msgpack_pack_object(packer, request[3]);
}

/* Sends block, so a client that does not read while it writes would hang. Returns false to close.
 */
static bool answer(mock *mock, int connection, const msgpack_object *request)
{
    char action = choose_action(mock, request);
    msgpack_sbuffer reply = {0};
    msgpack_packer packer = {.data = &reply, .callback = msgpack_sbuffer_write};
    if (action == 'x' || action == 'd') pack_notice(&packer, action == 'x' ? "error" : "news");
    if (action == 'g') msgpack_sbuffer_write(&reply, "HTTP/1.1 400\r\n", 14);
    if (!strchr("csxg", action)) pack_response(&packer, mock, request, action);
    size_t step = action == 'd' ? 1 : reply.size;
    for (size_t at = 0; at < reply.size; at += step) {
        send(connection, reply.data + at, step, MSG_NOSIGNAL);
    }
    msgpack_sbuffer_destroy(&reply);
    return !strchr("cqx", action);
}

static bool serve(mock *mock, int connection, msgpack_unpacker *input)
{
    msgpack_unpacker_reserve_buffer(input, READ_SIZE);
    ssize_t got = recv(connection, msgpack_unpacker_buffer(input), READ_SIZE, 0);
    if (got <= 0) return false;
    msgpack_unpacker_buffer_consumed(input, (size_t)got);
    msgpack_unpacked request;
    msgpack_unpacked_init(&request);
    bool open = true;
    while (open && msgpack_unpacker_next(input, &request) == MSGPACK_UNPACK_SUCCESS) {
        open = answer(mock, connection, request.data.via.array.ptr);
    }
    msgpack_unpacked_destroy(&request);
    return open;
}

static void hang_up(struct pollfd *connection, msgpack_unpacker *input)
{
    close(connection->fd);
    connection->fd = -1;
    msgpack_unpacker_destroy(input);
}

static void *run(void *user)
{
    mock *mock = user;
    struct pollfd watched[MAX_CONNECTIONS + 2];
    msgpack_unpacker inputs[MAX_CONNECTIONS];
    for (int i = 0; i < MAX_CONNECTIONS + 2; i++) watched[i] = (struct pollfd){-1, POLLIN, 0};
    struct pollfd *listener = &watched[MAX_CONNECTIONS], *wake = listener + 1;
    listener->fd = mock->listener;
    wake->fd = mock->wake[0];
    while (poll(watched, MAX_CONNECTIONS + 2, -1) > 0 && !wake->revents) {
        for (int i = 0; i < MAX_CONNECTIONS; i++) {
            if (watched[i].revents && !serve(mock, watched[i].fd, &inputs[i])) {
                hang_up(&watched[i], &inputs[i]);
            } else if (watched[i].fd < 0 && listener->revents) {
                listener->revents = 0;
                watched[i].fd = accept(mock->listener, NULL, NULL);
                setsockopt(watched[i].fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
                msgpack_unpacker_init(&inputs[i], READ_SIZE);
            }
        }
    }
    for (int i = 0; i < MAX_CONNECTIONS; i++) {
        if (watched[i].fd >= 0) hang_up(&watched[i], &inputs[i]);
    }
    return NULL;
}

void mock_open(mock *mock)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    mock->listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(mock->listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(mock->listener, (struct sockaddr *)&address, &size), 0);
    (void)snprintf(mock->address, sizeof mock->address, "127.0.0.1:%d", ntohs(address.sin_port));
}

void mock_start(mock *mock)
{
    assert_int_equal(listen(mock->listener, MAX_CONNECTIONS), 0);
    assert_int_equal(pipe(mock->wake), 0);
    assert_int_equal(pthread_create(&mock->thread, NULL, run, mock), 0);
}

void mock_stop(mock *mock)
{
    if (mock->wake[1]) {
        close(mock->wake[1]);
        pthread_join(mock->thread, NULL);
        close(mock->wake[0]);
    }
    close(mock->listener);
}
