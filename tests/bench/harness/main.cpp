// The side-by-side benchmark's command line. `./dev bench` builds and runs it.
#include "harness/bench.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <map>

static const char USAGE[] =
    "Usage: ./dev bench [SCENARIO...] [OPTION...]\n"
    "Runs the scenarios named, or all. Exits 1 if a bound is missed or an answer is wrong.\n\n"
    "  --list         name the scenarios\n"
    "  --bodies N     in place of the scenario's own number\n"
    "  --seconds S    how long each measurement lasts\n"
    "  --seed N       for the scenes (1)\n"
    "  --index NAME   grid or quadtree, in place of a world's default\n"
    "  --simd-off     start servers with --simd off\n";

static std::map<std::string, const Scenario *> &scenarios()
{
    static std::map<std::string, const Scenario *> by_name;
    return by_name;
}

Scenario::Scenario(const char *name, const char *summary, void (*measure)(Run &))
    : name(name), summary(summary), measure(measure)
{
    scenarios()[name] = this;
}

[[noreturn]] static void refuse(const std::string &cause)
{
    fprintf(stderr, "bench: %s\n\n%s", cause.c_str(), USAGE);
    exit(2);
}

static double number(const std::string &option, const char *value, double least)
{
    char *end;
    double parsed = strtod(value, &end);
    if (end == value || *end || !(parsed >= least && parsed <= 1e9))
        refuse(text("%s must be a number from %g to 1e9, got '%s'", option.c_str(), least, value));
    return parsed;
}

static void set_option(Options &options, const std::string &option, const char *value)
{
    if (!value) refuse(option + " is no option, or lacks its value");
    if (option == "--bodies")
        options.bodies = size_t(number(option, value, 100));
    else if (option == "--seconds")
        options.seconds = number(option, value, 0.01);
    else if (option == "--seed")
        options.seed = uint64_t(number(option, value, 0));
    else if (option == "--index")
        options.index = value;
    else
        refuse("there is no option " + option);
}

enum class Outcome { passed, skipped, failed };

static Outcome play(const Scenario &scenario, const Options &options, bool named)
{
    printf("%s: %s\n", scenario.name, scenario.summary);
    Run run;
    run.options = options;
    try {
        scenario.measure(run);
    } catch (const Skipped &cause) {
        printf("  %s: %s\n\n", named ? "FAILED" : "SKIPPED", cause.what());
        return named ? Outcome::failed : Outcome::skipped;
    } catch (const std::exception &error) {
        printf("  FAILED: %s\n\n", error.what());
        return Outcome::failed;
    }
    printf("\n");
    return run.missed ? Outcome::failed : Outcome::passed;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    signal(SIGPIPE, SIG_IGN);
    Options options;
    std::vector<const Scenario *> chosen;
    for (int i = 1; i < argc; i++) {
        std::string word = argv[i];
        if (word == "--help" || word == "-h") return fputs(USAGE, stdout) < 0;
        if (word == "--list") {
            for (auto &[name, scenario] : scenarios())
                printf("%-14s %s\n", name.c_str(), scenario->summary);
            return 0;
        }
        if (word == "--simd-off")
            options.server_flags = {"--simd", "off"};
        else if (word[0] == '-')
            set_option(options, word, argv[++i]);
        else if (scenarios().count(word))
            chosen.push_back(scenarios()[word]);
        else
            refuse("there is no scenario '" + word + "'; try --list");
    }
    bool named = !chosen.empty();
    if (!named)
        for (auto &entry : scenarios()) chosen.push_back(entry.second);

    std::string failed, skipped;
    for (const Scenario *scenario : chosen) {
        Outcome outcome = play(*scenario, options, named);
        if (outcome == Outcome::failed) failed += std::string(" ") + scenario->name;
        if (outcome == Outcome::skipped) skipped += std::string(" ") + scenario->name;
    }
    if (!skipped.empty()) printf("Skipped, for the reason given above:%s\n", skipped.c_str());
    if (failed.empty())
        return puts(skipped.empty() ? "Every bound holds." : "Every other bound holds.") < 0;
    printf("Missed or failed:%s\n", failed.c_str());
    return 1;
}
