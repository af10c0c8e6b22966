// What a scenario is: a function that measures, and states each figure against its bound.
//
//     static void measure(Run &run) { ... run.at_least("peer / Carom", ratio, 1.5); }
//     static const Scenario scenario("name", "One line for --list", measure);
#ifndef CAROM_BENCH_BENCH_HPP
#define CAROM_BENCH_BENCH_HPP

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

std::string text(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Ends the scenario as failed: for a wrong answer, or for something that it cannot do without.
[[noreturn]] void fail(const std::string &cause);
void require(bool holds, const char *cause);

// Ends the scenario for want of a tool that ./dev cannot install. It fails only if it was named.
[[noreturn]] void skip(const std::string &cause);
struct Skipped : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Options {
    size_t bodies = 0;  // 0: the scenario's own
    double seconds = 0; // 0: the scenario's own
    uint64_t seed = 1;
    std::string index;                     // for `create`, where the scenario has no say itself
    std::vector<std::string> server_flags; // for every server started
};

class Run
{
  public:
    Options options;
    int missed = 0;

    size_t bodies(size_t usual) const;
    double seconds(double usual) const;

    void figure(const std::string &label, double value, const char *unit) const;
    void time(const std::string &label, double seconds) const;
    void at_least(const std::string &label, double value, double bound, const char *unit = "x");
    void at_most(const std::string &label, double value, double bound, const char *unit = "x");

  private:
    void judge(const std::string &label, double value, const char *unit, bool holds,
               const std::string &bound);
};

struct Scenario {
    Scenario(const char *name, const char *summary, void (*measure)(Run &));
    const char *name;
    const char *summary;
    void (*measure)(Run &);
};

// Seconds on a monotonic clock.
double now();
double time_of(const std::function<void()> &work);
double median(std::vector<double> values);

// Contenders take turns, so that whatever else the machine does falls on all alike. A turn is
// several steps, since a game finds its caches as its own last tick left them; a contender's time
// for the round is that of its mean step, so that a tree's refits and any other stalls count.
constexpr size_t STEPS_A_TURN = 14;

struct Contender {
    std::string name;
    std::function<void(size_t step)> step;             // timed
    std::function<void(size_t step)> before = nullptr; // not timed
};

struct Race {
    std::vector<Contender> contenders;
    std::function<void()> prepare = nullptr; // makes the input of the round's steps
    std::function<void()> check = nullptr;   // compares the round's answers

    // Runs one round to warm up, then at least three, and prints each contender's median time.
    void run(const Run &run, double seconds);

    double time(size_t contender) const;
    // The median over the rounds of one's time divided by the other's.
    double ratio(size_t numerator, size_t denominator) const;

    std::vector<std::vector<double>> rounds = {}; // by contender, then round
};

class Random
{
  public:
    explicit Random(uint64_t seed) : state(seed)
    {
    }
    uint32_t next();
    size_t below(size_t count);
    float real(double low, double high);

  private:
    uint64_t state;
};

#endif
