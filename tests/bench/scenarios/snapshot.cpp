#include "harness/process.hpp"
#include "scenes/scene.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <unistd.h>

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

// Small writes, until the folder shrinks because a snapshot has taken the journal's place.
static void write_until_compacted(Connection &connection, Scene &scene, const std::string &folder)
{
    double deadline = now() + 120;
    for (size_t most = 0, size; (size = bytes_in(folder)) >= most - most / 4;) {
        require(now() < deadline, "two minutes of writes brought no snapshot");
        most = std::max(most, size);
        for (int i = 0; i < 20; i++)
            move_some(connection, "large", scene, std::min<size_t>(1000, scene.circles.size()));
    }
}

static double longest_wait(int port, const std::atomic<bool> &done)
{
    Connection connection(port);
    double longest = 0;
    for (; !done; usleep(200))
        longest = std::max(longest, time_of([&] { connection.call("stats", "bystander"); }));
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
    write_until_compacted(server.connection, scene, data.path);

    // What a snapshot causes comes with every one, while the machine's own hiccups do not.
    double hold_up = 1e9;
    for (int snapshot = 0; snapshot < 3; snapshot++) {
        std::atomic<bool> done{false};
        auto waits = std::async(std::launch::async, longest_wait, server.port, std::cref(done));
        auto writes = std::async(std::launch::async, write_until_compacted,
                                 std::ref(server.connection), std::ref(scene), data.path);
        writes.wait();
        done = true;
        writes.get();
        double longest = waits.get();
        run.time(text("another world's longest wait, snapshot %d", snapshot + 1), longest);
        hold_up = std::min(hold_up, longest);
    }
    run.at_most("the least of those / the tick", hold_up / tick, 1);
}

static const Scenario scenario("snapshot",
                               "How long storing 1,000,000 bodies holds up another world", measure);
