// The races themselves are in clients/wasm/bench, since Rapier and both clients run in Node.
#include "harness/process.hpp"
#include "harness/script.hpp"

// Builds the script, and gives its command.
static std::vector<std::string> script(const Run &run, const char *name, size_t count)
{
    output_of({"./dev", "wasm"});
    output_of({"npm", "--prefix", "clients/wasm", "run", "build:bench"});
    return {"node", text("clients/wasm/dist/bench/%s.js", name), std::to_string(run.bodies(count)),
            std::to_string(run.seconds(8)), std::to_string(run.options.seed)};
}

static void measure_rooms(Run &run)
{
    std::vector<std::string> command = script(run, "rooms", 500);
    OneCore one_core;
    Server server(run);
    command.push_back(text("127.0.0.1:%d", server.port));
    command.push_back(std::to_string(server.process.id()));
    judge_script(run, command, 1, 1.8);
}

static void measure_wasm(Run &run)
{
    const std::vector<std::string> command = script(run, "characters", 256);
    OneCore one_core;
    judge_script(run, command, 2, 2);
}

static const Scenario rooms("rooms", "500 small matches from Node, beside Rapier", measure_rooms);
static const Scenario wasm("wasm", "Characters in carom-wasm, beside Rapier", measure_wasm);
