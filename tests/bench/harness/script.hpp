// For a race that runs in another program, which prints lines of a kind, a value and a label.
#ifndef CAROM_BENCH_SCRIPT_HPP
#define CAROM_BENCH_SCRIPT_HPP

#include "harness/bench.hpp"

// Ends the scenario with the command's output if it fails.
std::string output_of(const std::vector<std::string> &command);

// Reports each `time`, `times` and `bodies`. There must be `ratios` of `ratio`, each `least` or
// more.
void judge_script(Run &run, const std::vector<std::string> &command, int ratios, double least);

#endif
