#include "peers/carom_level.hpp"

// The level's layer is 1, and that is all that a walker meets.
constexpr uint32_t WALKER_LAYER = 2, WALKER_MASK = 1;

Map mesh_shape(const Level &level)
{
    return {{"type", "mesh"}, {"vertices", level.vertices}, {"indices", level.indices}};
}

ServedLevel::ServedLevel(Connection &connection, const Map &shape) : connection(connection)
{
    connection.call("create", "level", Map{{"dims", 3}});
    connection.call("insert", "level", Map{{"id", LEVEL_ID}, {"static", true}, {"shape", shape}});
}

void ServedLevel::cast(const Rays &rays, RayHits &hits)
{
    Reply reply = connection.call("raycast_many", "level",
                                  Map{{"origins", rays.origins},
                                      {"dirs", rays.dirs},
                                      {"max_t", 1},
                                      {"mode", rays.any ? "any" : "closest"}});
    reply["ids"].read(hits.ids);
    reply["t"].read(hits.t);
    reply["normals"].read(hits.normals);
}

void ServedLevel::place(const std::vector<carom_vec3> &pos)
{
    const Map capsule{{"type", "capsule"},
                      {"a", List{0, -walker::HALF_AXIS, 0}},
                      {"b", List{0, walker::HALF_AXIS, 0}},
                      {"radius", walker::RADIUS}};
    while (ids.size() < pos.size()) {
        ids.push_back(carom_id(ids.size()));
        connection.call("insert", "level",
                        Map{{"id", ids.back()},
                            {"layer", WALKER_LAYER},
                            {"mask", WALKER_MASK},
                            {"shape", capsule}});
    }
    connection.call("move_many", "level", Map{{"ids", ids}, {"pos", pos}});
}

void ServedLevel::walk(const std::vector<carom_vec3> &deltas, Walkers &walkers)
{
    static const List up{0, 1, 0};
    Reply reply = connection.call("slide_many", "level",
                                  Map{{"ids", ids},
                                      {"deltas", deltas},
                                      {"up", up},
                                      {"max_slope", walker::MAX_SLOPE},
                                      {"step_height", walker::STEP_HEIGHT},
                                      {"snap", walker::SNAP}});
    reply["pos"].read(walkers.pos);
    reply["ground"].read(walkers.ground);
}

LocalLevel::LocalLevel(const carom_shape &shape)
{
    require(context != nullptr, "out of memory");
    carom_settings settings = carom_settings_default(3);
    check(carom_world_create(context, &settings, nullptr, &world));
    carom_body body = carom_body_default(LEVEL_ID);
    body.is_static = true;
    body.shape = shape;
    check(carom_world_insert(context, world, &body, 1, 0));
}

LocalLevel::~LocalLevel()
{
    carom_world_destroy(world);
    carom_context_destroy(context);
}

void LocalLevel::check(carom_status status) const
{
    if (status != CAROM_OK) fail(carom_context_error(context));
}

void LocalLevel::cast(const Rays &rays, RayHits &hits)
{
    carom_rays query{};
    query.count = rays.dirs.size();
    query.origins = &rays.origins[0].x;
    query.dirs = &rays.dirs[0].x;
    query.max_t = 1;
    query.mode = rays.any ? CAROM_RAY_ANY : CAROM_RAY_CLOSEST;
    carom_ray_columns found;
    check(carom_view_raycast_many(context, carom_world_now(world), &query, nullptr, &found));
    hits.ids.assign(found.ids, found.ids + query.count);
    hits.t.assign(found.t, found.t + query.count);
    hits.normals.resize(query.count);
    memcpy(hits.normals.data(), found.normals, query.count * sizeof(carom_vec3));
}

void LocalLevel::place(const std::vector<carom_vec3> &pos)
{
    while (ids.size() < pos.size()) {
        ids.push_back(carom_id(ids.size()));
        carom_body body = carom_body_default(ids.back());
        body.layer = WALKER_LAYER;
        body.mask = WALKER_MASK;
        body.shape.type = CAROM_SHAPE_CAPSULE;
        body.shape.a = {0, -walker::HALF_AXIS, 0};
        body.shape.b = {0, walker::HALF_AXIS, 0};
        body.shape.radius = walker::RADIUS;
        check(carom_world_insert(context, world, &body, 1, 0));
    }
    starts = pos;
}

void LocalLevel::walk(const std::vector<carom_vec3> &deltas, Walkers &walkers)
{
    carom_slide_options options = carom_slide_options_default();
    options.up = {0, 1, 0};
    options.max_slope = walker::MAX_SLOPE;
    options.step_height = walker::STEP_HEIGHT;
    options.snap = walker::SNAP;
    options.pos = starts.empty() ? nullptr : &starts[0].x;
    const carom_slide *slides;
    check(
        carom_world_slide(context, world, ids.data(), &deltas[0].x, ids.size(), &options, &slides));
    starts.clear();
    for (size_t i = 0; i < ids.size(); i++) {
        walkers.pos[i] = slides[i].pos;
        walkers.ground[i] = slides[i].ground.id;
    }
}
