// The race itself is in clients/node/bench, since the client and both libraries run in Node.
#include "harness/process.hpp"

#include <fstream>
#include <sstream>

// Ends the scenario with the command's output if it fails.
static std::string output_of(const std::vector<std::string> &command)
{
    Folder folder;
    std::string log = folder.path + "/output";
    int status = Process(command, log).wait();
    std::ostringstream output;
    output << std::ifstream(log).rdbuf();
    if (status != 0) fail(text("%s exited with %d\n", command[0].c_str(), status) + output.str());
    return output.str();
}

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

    std::istringstream lines(output_of(command));
    std::string kind, label;
    double value = 0;
    int ratios = 0;
    while (lines >> kind >> value >> std::ws && std::getline(lines, label)) {
        if (kind == "time") run.time(label, value);
        if (kind == "bodies") run.figure(label, value, "bodies");
        if (kind == "ratio") run.at_least(label, value, 6);
        ratios += kind == "ratio";
    }
    require(ratios == 2, "the Node benchmark did not report on both libraries");
}

static const Scenario scenario("node", "The arena tick from Node, beside flatbush and rbush",
                               measure);
