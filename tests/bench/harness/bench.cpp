#include "harness/bench.hpp"

#include <algorithm>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <stdexcept>

std::string text(const char *format, ...)
{
    char buffer[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer, sizeof buffer, format, arguments);
    va_end(arguments);
    return buffer;
}

void fail(const std::string &cause)
{
    throw std::runtime_error(cause);
}

void skip(const std::string &cause)
{
    throw Skipped(cause);
}

void require(bool holds, const char *cause)
{
    if (!holds) fail(cause);
}

size_t Run::bodies(size_t usual) const
{
    return options.bodies ? options.bodies : usual;
}

double Run::seconds(double usual) const
{
    return options.seconds > 0 ? options.seconds : usual;
}

void Run::figure(const std::string &label, double value, const char *unit) const
{
    printf("  %-56s %10.2f %s\n", label.c_str(), value, unit);
}

void Run::time(const std::string &label, double seconds) const
{
    if (seconds < 1e-3) return figure(label, seconds * 1e6, "us");
    figure(label, seconds * 1e3, "ms");
}

void Run::judge(const std::string &label, double value, const char *unit, bool holds,
                const std::string &bound)
{
    figure(label, value,
           text("%-5s  %s: %s", unit, bound.c_str(), holds ? "ok" : "MISSED").c_str());
    missed += !holds;
}

void Run::at_least(const std::string &label, double value, double bound, const char *unit)
{
    judge(label, value, unit, value >= bound, text("at least %g", bound));
}

void Run::at_most(const std::string &label, double value, double bound, const char *unit)
{
    judge(label, value, unit, value <= bound, text("at most %g", bound));
}

double now()
{
    using namespace std::chrono;
    return duration<double>(steady_clock::now().time_since_epoch()).count();
}

double time_of(const std::function<void()> &work)
{
    double start = now();
    work();
    return now() - start;
}

double median(std::vector<double> values)
{
    require(!values.empty(), "nothing was measured");
    std::sort(values.begin(), values.end());
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

static double take_turn(const Contender &contender)
{
    double total = 0;
    for (size_t step = 0; step < STEPS_A_TURN; step++) {
        if (contender.before) contender.before(step);
        total += time_of([&] { contender.step(step); });
    }
    return total / STEPS_A_TURN;
}

void Race::run(const Run &run, double seconds)
{
    size_t count = contenders.size();
    rounds.assign(count, {});
    double deadline = 0;
    for (size_t round = 0; round <= 3 || now() < deadline; round++) {
        if (prepare) prepare();
        for (size_t turn = 0; turn < count; turn++) {
            size_t contender = (round + turn) % count;
            double taken = take_turn(contenders[contender]);
            if (round > 0) rounds[contender].push_back(taken);
        }
        if (check) check();
        if (round == 0) deadline = now() + seconds;
    }
    for (size_t i = 0; i < count; i++) run.time(contenders[i].name, time(i));
}

double Race::time(size_t contender) const
{
    return median(rounds.at(contender));
}

double Race::ratio(size_t numerator, size_t denominator) const
{
    std::vector<double> ratios = rounds.at(numerator);
    for (size_t round = 0; round < ratios.size(); round++)
        ratios[round] /= rounds.at(denominator)[round];
    return median(ratios);
}

// SplitMix64, rather than <random>, whose distributions differ between standard libraries.
uint32_t Random::next()
{
    uint64_t mixed = state += 0x9E3779B97F4A7C15u;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9u;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBu;
    return uint32_t(mixed >> 32);
}

size_t Random::below(size_t count)
{
    return size_t(uint64_t(next()) * count >> 32);
}

float Random::real(double low, double high)
{
    return float(low + (high - low) * next() * 0x1p-32);
}
