#include "harness/process.hpp"

#include <deque>
#include <sys/resource.h>

constexpr size_t CONNECTIONS = 5000;

static void measure(Run &run)
{
    rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    require(files.rlim_cur > CONNECTIONS + 100 && setrlimit(RLIMIT_NOFILE, &files) == 0,
            "the limit on open files is too low; raise `ulimit -Hn`");

    Served server(run);
    server.connection.call("ping");
    size_t before = server.process.resident_bytes();
    std::deque<Connection> idle;
    while (idle.size() < CONNECTIONS) idle.emplace_back(server.port).call("ping");
    require(server.connection.call("info")["connections"].number() > CONNECTIONS,
            "a connection was dropped");
    double grown = double(server.process.resident_bytes()) - double(before);
    run.at_most("resident memory for each connection", grown / CONNECTIONS / 1024, 16, "KiB");
}

static const Scenario scenario("connections", "The memory of 5,000 idle connections", measure);
