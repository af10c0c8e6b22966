#include "harness/process.hpp"
#include "scenes/scene.hpp"

#include <algorithm>
#include <filesystem>
#include <future>

// Files come and go meanwhile, so one that cannot be measured counts as empty.
static size_t bytes_in(const std::string &folder)
{
    namespace fs = std::filesystem;
    size_t total = 0;
    std::error_code error;
    for (fs::recursive_directory_iterator file(folder, error), end; file != end;
         file.increment(error)) {
        size_t size = file->file_size(error);
        if (!error) total += size;
    }
    return total;
}

static size_t moved_in(const Scene &scene)
{
    return std::min<size_t>(1000, scene.circles.size());
}

// Small writes, until the folder shrinks because a snapshot has taken the journal's place.
static void write_until_compacted(Connection &connection, Scene &scene, const std::string &folder)
{
    double deadline = now() + 120;
    for (size_t most = 0, size; (size = bytes_in(folder)) >= most - most / 4;) {
        require(now() < deadline, "two minutes of writes brought no snapshot");
        most = std::max(most, size);
        for (int i = 0; i < 20; i++) move_some(connection, "large", scene, moved_in(scene));
    }
}

// Of a client that keeps asking about another world while `work` runs.
static double longest_wait(int port, const std::function<void()> &work)
{
    Connection connection(port);
    auto working = std::async(std::launch::async, work);
    double longest = 0;
    while (working.wait_for(std::chrono::microseconds(200)) != std::future_status::ready)
        longest = std::max(longest, time_of([&] { connection.call("stats", "bystander"); }));
    working.get();
    return longest;
}

static double durable_tick(const Run &run)
{
    Folder data;
    Served server(run, {"--data-dir", data.path});
    Stage stage(server.connection, make_arena(10000, run.options.seed));
    stage.add("durable tick, 10000 bodies", {{"durable", true}});
    stage.race.run(run, 1);
    return stage.race.time(0);
}

static void measure(Run &run)
{
    double tick = durable_tick(run);
    Folder data;
    Served server(run, {"--data-dir", data.path});
    Scene scene = make_arena(run.bodies(1000000), run.options.seed);
    server.connection.call("create", "bystander");
    load(server.connection, "large", scene, {{"durable", true}});
    load(server.connection, "volatile", scene, {});
    write_until_compacted(server.connection, scene, data.path);

    // A longest wait also catches the machine's own hiccups, which the control shows.
    std::vector<double> hold_ups, controls;
    for (int snapshot = 0; snapshot < 5; snapshot++) {
        double started = now();
        double longest = longest_wait(
            server.port, [&] { write_until_compacted(server.connection, scene, data.path); });
        run.time(text("another world's longest wait, snapshot %d", snapshot + 1), longest);
        hold_ups.push_back(longest);

        double until = now() + (now() - started);
        double control = longest_wait(server.port, [&] {
            while (now() < until) move_some(server.connection, "volatile", scene, moved_in(scene));
        });
        run.time("  and in as long a time of volatile writes", control);
        controls.push_back(control);
    }
    run.figure("the median with no snapshot / the tick", median(controls) / tick, "x");
    run.at_most("the median with a snapshot / the tick", median(hold_ups) / tick, 8);
}

static const Scenario scenario("snapshot",
                               "How long storing 1,000,000 bodies holds up another world", measure);
