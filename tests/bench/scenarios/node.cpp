// The race itself is in clients/node/bench, since the client and both libraries run in Node.
#include "harness/process.hpp"
#include "harness/script.hpp"

static void measure(Run &run)
{
    output_of({"npm", "--prefix", "clients/node", "run", "build"});
    OneCore one_core;
    Server server(run);
    std::vector<std::string> command = {"node",
                                        "clients/node/dist/bench/arena.js",
                                        text("127.0.0.1:%d", server.port),
                                        std::to_string(run.bodies(10000)),
                                        std::to_string(run.seconds(5)),
                                        std::to_string(run.options.seed)};
    if (!run.options.index.empty()) command.push_back(run.options.index);
    judge_script(run, command, 2, 6);
}

static const Scenario scenario("node", "The arena tick from Node, beside flatbush and rbush",
                               measure);
