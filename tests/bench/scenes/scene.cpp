#include "scenes/scene.hpp"

#include <algorithm>
#include <cmath>

// Scatters counted numbers over 32 bits, no two alike.
static uint32_t scattered_id(size_t number)
{
    uint32_t id = uint32_t(number) * 0x9E3779B1u;
    return (id ^ id >> 15) * 0x85EBCA6Bu;
}

Point heading(Random &random, float length)
{
    float angle = random.real(-M_PI, M_PI);
    return {length * std::cos(angle), length * std::sin(angle)};
}

static Box square(Point centre, float half)
{
    return {{centre.x - half, centre.y - half}, {centre.x + half, centre.y + half}};
}

Point Scene::point_in(const Box &box)
{
    return {random.real(box.min.x, box.max.x), random.real(box.min.y, box.max.y)};
}

void Scene::add_circle(float radius, const Box &home)
{
    circle_ids.push_back(scattered_id(circles.size() + walls.size()));
    circles.push_back({point_in(home), heading(random, random.real(0, unit)), radius, home});
}

void Scene::add_wall(Point pos, Point half, float angle)
{
    wall_ids.push_back(scattered_id(circles.size() + walls.size()));
    walls.push_back({pos, half, angle, std::cos(angle), std::sin(angle)});
}

static void bounce(float &place, float &speed, float low, float high)
{
    if (place + speed < low || place + speed > high) speed = -speed;
    place = std::clamp(place + speed, low, high);
}

Point Scene::nudge(size_t circle)
{
    auto &[pos, velocity, radius, home] = circles[circle];
    bounce(pos.x, velocity.x, home.min.x, home.max.x);
    bounce(pos.y, velocity.y, home.min.y, home.max.y);
    return pos;
}

void Scene::move(size_t count, std::vector<Point> &pos)
{
    pos.resize(count);
    for (size_t i = 0; i < count; i++) pos[i] = nudge(i);
}

void Scene::advance(Frame &frame)
{
    move(circles.size(), frame.pos);
    auto place = [&] {
        bool on_circle = random.real(0, 1) <= probes_on_circles;
        return on_circle ? circles[random.below(circles.size())].pos : point_in(extent);
    };
    frame.origins.resize(probes);
    frame.dirs.resize(probes);
    frame.boxes.resize(probes);
    for (size_t i = 0; i < probes; i++) {
        frame.origins[i] = place();
        frame.dirs[i] = heading(random, 100 * unit);
        frame.boxes[i] = square(place(), 20 * unit);
    }
}

void Scene::advance(Frames &frames)
{
    for (Frame &frame : frames) advance(frame);
}

static Scene empty_scene(size_t bodies, float spacing, uint64_t seed)
{
    Scene scene(seed);
    float side = spacing * std::sqrt(float(bodies));
    scene.extent = {{0, 0}, {side, side}};
    return scene;
}

Scene make_arena(size_t bodies, uint64_t seed)
{
    Scene scene = empty_scene(bodies, 10, seed);
    for (size_t i = 0; i < bodies; i++) scene.add_circle(scene.random.real(0.5, 1.5), scene.extent);
    return scene;
}

Scene make_town(size_t bodies, uint64_t seed)
{
    Scene scene = empty_scene(bodies, 15, seed);
    Random &random = scene.random;
    scene.probes_on_circles = 0.5;
    float side = scene.extent.max.x;
    std::vector<Box> crowds; // each in its own sixth of the town, with 12 square units to a circle
    for (float x : {1.0f, 3.0f, 5.0f})
        for (float y : {1.0f, 3.0f})
            crowds.push_back(square(scene.point_in(square({side * x / 6, side * y / 4}, side / 15)),
                                    std::sqrt(0.7f * float(bodies)) / 2));
    for (size_t i = 0; i < bodies / 2; i++) {
        size_t kind = random.below(100);
        float radius = kind < 5 ? 0.1f : kind == 5 ? random.real(20, 40) : random.real(0.5, 1.5);
        scene.add_circle(radius, random.below(10) < 7 ? crowds[random.below(6)] : scene.extent);
    }
    for (size_t i = bodies / 2; i < bodies; i++) {
        Point pos = scene.point_in(scene.extent);
        Point half{random.real(1, 20), random.real(0.25, 0.75)};
        scene.add_wall(pos, half, random.real(-M_PI, M_PI));
    }
    return scene;
}

Value vec(Point point)
{
    return List{point.x, point.y};
}

Value box_probe(Point centre, float half)
{
    Box box = square(centre, half);
    return List{vec(box.min), vec(box.max)};
}

static Value body_of(const Scene &scene, size_t number)
{
    if (number < scene.circles.size()) {
        const Circle &circle = scene.circles[number];
        return Map{{"id", scene.circle_ids[number]},
                   {"pos", vec(circle.pos)},
                   {"shape", Map{{"type", "circle"}, {"radius", circle.radius}}}};
    }
    number -= scene.circles.size();
    const Wall &wall = scene.walls[number];
    return Map{{"id", scene.wall_ids[number]},
               {"pos", vec(wall.pos)},
               {"angle", wall.angle},
               {"static", true},
               {"shape", Map{{"type", "box"}, {"half", vec(wall.half)}}}};
}

List bodies_of(const Scene &scene, size_t first, size_t end)
{
    List bodies;
    for (size_t number = first; number < end; number++) bodies.push_back(body_of(scene, number));
    return bodies;
}

void load(Connection &connection, const std::string &world, const Scene &scene, Map settings)
{
    connection.call("create", world, std::move(settings));
    size_t count = scene.circles.size() + scene.walls.size();
    for (size_t first = 0; first < count; first += 5000)
        connection.call("insert_many", world,
                        Map{{"bodies", bodies_of(scene, first, std::min(first + 5000, count))}});
}

Map world_settings(const Run &run)
{
    if (run.options.index.empty()) return {};
    return {{"index", run.options.index}};
}

Value move_op(const Scene &scene, const Frame &frame)
{
    return List{"move_many", Map{{"ids", scene.circle_ids}, {"pos", frame.pos}}};
}

Map ray_args(const Frame &frame)
{
    return {{"origins", frame.origins}, {"dirs", frame.dirs}, {"max_t", 1}, {"inside", false}};
}

void move_some(Connection &connection, const std::string &world, Scene &scene, size_t count)
{
    std::vector<Point> pos;
    scene.move(count, pos);
    std::vector<uint32_t> ids(scene.circle_ids.data(), scene.circle_ids.data() + count);
    connection.call("move_many", world, Map{{"ids", ids}, {"pos", pos}});
}

void play(Connection &connection, const std::string &world, const Scene &scene, const Frame &frame,
          Answers &answers)
{
    Reply reply = connection.batch(world, {move_op(scene, frame), List{"pairs", Map{}},
                                           List{"raycast_many", ray_args(frame)},
                                           List{"query_many", Map{{"boxes", frame.boxes}}}});
    require(reply.op(0).number() == double(frame.pos.size()), "not every body moved");
    reply.op(1).read(answers.pairs);
    reply.op(2)["ids"].read(answers.ray_hits);
    reply.op(2)["t"].read(answers.ray_t);
    reply.op(2)["normals"].read(answers.ray_normals);
    reply.op(3)["counts"].read(answers.box_counts);
    reply.op(3)["ids"].read(answers.box_hits);
}

Stage::Stage(Connection &connection, Scene scene) : connection(connection), scene(std::move(scene))
{
    race.prepare = [this] { this->scene.advance(frames); };
    race.check = [this] {
        for (const Answers &answers : last_answers)
            require(answers.pairs == last_answers[0].pairs &&
                        answers.ray_t == last_answers[0].ray_t &&
                        answers.box_counts == last_answers[0].box_counts,
                    "two worlds with the same bodies answer differently");
    };
}

void Stage::add(const std::string &world, Map settings)
{
    add(connection, world, std::move(settings));
}

void Stage::add(Connection &server, const std::string &world, Map settings)
{
    load(server, world, scene, std::move(settings));
    Answers *answers = &last_answers.emplace_back();
    race.contenders.push_back({world, [this, &server, world, answers](size_t step) {
                                   play(server, world, scene, frames[step], *answers);
                               }});
}
