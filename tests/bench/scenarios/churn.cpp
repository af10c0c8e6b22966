#include "harness/process.hpp"
#include "scenes/scene.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <unistd.h>

namespace
{

// A place for one world, whose size stays while all that is in it comes and goes.
struct Seat {
    Seat(std::string world, Scene scene) : world(std::move(world)), scene(std::move(scene))
    {
    }
    std::string world;
    Scene scene;
    std::optional<Connection> connection;
};

void churn(Seat &seat, int port, Random &random)
{
    if (!seat.connection || random.below(4) == 0) seat.connection.emplace(port);
    Connection &connection = *seat.connection;
    Scene &scene = seat.scene;
    if (random.below(50) == 0) {
        connection.call("drop", seat.world);
        seat.world = text("world-%u-%u", random.next(), random.next());
        load(connection, seat.world, scene, {{"history", 8}});
    }

    // A tenth of the bodies give way to new ones, with ids that have not been used for ages.
    size_t count = scene.circles.size() / 10, first = random.below(10) * count;
    std::vector<uint32_t> leaving;
    for (size_t i = first; i < first + count; i++) {
        leaving.push_back(scene.circle_ids[i]);
        scene.circle_ids[i] = uint32_t((scene.circle_ids[i] + scene.circles.size()) % (1u << 31));
    }
    connection.call("remove_many", seat.world, Map{{"ids", leaving}});
    connection.call("insert_many", seat.world,
                    Map{{"bodies", bodies_of(scene, first, first + count)}});
    Frame frame;
    Answers answers;
    scene.advance(frame);
    play(connection, seat.world, scene, frame, answers);
    connection.call("tick", seat.world);
}

} // namespace

static void measure(Run &run)
{
    Served server(run);
    Random random(run.options.seed);
    std::deque<Seat> seats;
    for (size_t number = 0; number < 24; number++) {
        seats.emplace_back(text("world-%zu", number),
                           make_arena(size_t(64) << number % 6, random.next()));
        Seat &seat = seats.back();
        seat.scene.probes = 50;
        std::iota(seat.scene.circle_ids.begin(), seat.scene.circle_ids.end(), 0);
        load(server.connection, seat.world, seat.scene, {{"history", 8}});
    }

    double seconds = run.seconds(60), start = now();
    size_t peaks[10] = {}, ticks = 0;
    for (size_t tenth; (tenth = size_t((now() - start) / seconds * 10)) < 10; ticks++) {
        churn(seats[random.below(seats.size())], server.port, random);
        peaks[tenth] = std::max(peaks[tenth], server.process.resident_bytes());
        usleep(1000); // or closed connections would use up the machine's ports
    }
    size_t later = *std::max_element(peaks + 1, peaks + 10);
    run.figure(text("ticks in %g s", seconds), double(ticks), "");
    for (size_t tenth = 0; tenth < 10; tenth++)
        run.figure(text("most resident memory in tenth %zu", tenth + 1),
                   double(peaks[tenth]) / (1 << 20), "MiB");
    run.at_most("the most after the first / the first", double(later) / double(peaks[0]), 1.3);
}

static const Scenario scenario("churn", "Memory while bodies, worlds and connections come and go",
                               measure);
