#include "harness/script.hpp"

#include "harness/process.hpp"

#include <fstream>
#include <sstream>

std::string output_of(const std::vector<std::string> &command)
{
    Folder folder;
    std::string log = folder.path + "/output";
    int status = Process(command, log).wait();
    std::ostringstream output;
    output << std::ifstream(log).rdbuf();
    if (status != 0) fail(text("%s exited with %d\n", command[0].c_str(), status) + output.str());
    return output.str();
}

void judge_script(Run &run, const std::vector<std::string> &command, int ratios, double least)
{
    std::istringstream lines(output_of(command));
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        std::string kind, label;
        double value = 0;
        if (!(words >> kind >> value >> std::ws && std::getline(words, label))) continue;
        if (kind == "time") run.time(label, value);
        if (kind == "bodies") run.figure(label, value, "bodies");
        if (kind == "times") run.figure(label, value, "x");
        if (kind == "ratio") run.at_least(label, value, least);
        ratios -= kind == "ratio";
    }
    require(ratios == 0, "the script did not report each of its ratios");
}
