#include "harness/process.hpp"
#include "scenes/scene.hpp"

#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// The least that an event-driven server can do: wait, read, and write the same bytes back.
[[noreturn]] static void echo(int listener)
{
    int on = 1, peer = accept(listener, nullptr, nullptr), poller = epoll_create1(0);
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    epoll_event event{EPOLLIN, {}};
    epoll_ctl(poller, EPOLL_CTL_ADD, peer, &event);
    for (char bytes[4096]; epoll_wait(poller, &event, 1, -1) == 1;) {
        ssize_t count = read(peer, bytes, sizeof bytes);
        if (count <= 0 || write(peer, bytes, size_t(count)) != count) break;
    }
    _exit(0);
}

// Returns the port. The process ends when its one connection closes.
static int start_echo(pid_t &pid)
{
    int port = free_port(), listener = socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in address = loopback(port);
    require(bind(listener, reinterpret_cast<sockaddr *>(&address), sizeof address) == 0 &&
                listen(listener, 1) == 0 && (pid = fork()) >= 0,
            "cannot start the echo");
    if (pid == 0) echo(listener);
    close(listener);
    return port;
}

static void compare(Run &run, Connection &echoed)
{
    Served server(run);
    Scene scene = make_arena(run.bodies(10000), run.options.seed);
    load(server.connection, "arena", scene, world_settings(run));
    std::string request;
    auto aim = [&](size_t) {
        request.clear();
        encode(request, "raycast", "arena",
               Map{{"origin", vec(scene.point_in(scene.extent))},
                   {"dir", vec(heading(scene.random, 100))},
                   {"max_t", 1}});
    };
    auto ask = [&](size_t) {
        server.connection.send(request);
        server.connection.receive();
    };
    auto bounce = [&](size_t) {
        echoed.send(request);
        echoed.read_through(request);
    };
    Race race{{{"a raycast's round trip", ask, aim}, {"the echo's", bounce, aim}}};
    race.run(run, run.seconds(3));
    run.at_least("echo / Carom", race.ratio(1, 0), 0.85);
}

static void measure(Run &run)
{
    OneCore one_core;
    pid_t pid = -1;
    {
        Connection echoed(start_echo(pid));
        compare(run, echoed);
    }
    waitpid(pid, nullptr, 0);
}

static const Scenario scenario("latency", "One ray at a time, beside a server that only echoes",
                               measure);
