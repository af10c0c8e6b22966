#include "peers/peer.hpp"

#include <iterator>
#include <unordered_map>

namespace
{

using Pairs = std::vector<std::pair<uint32_t, uint32_t>>;

Pairs differences(Pairs a, Pairs b)
{
    std::sort(a.begin(), a.end());
    std::sort(b.begin(), b.end());
    Pairs only_in_one;
    std::set_symmetric_difference(a.begin(), a.end(), b.begin(), b.end(),
                                  std::back_inserter(only_in_one));
    return only_in_one;
}

Pairs pairs_of(const Answers &answers)
{
    Pairs pairs;
    for (size_t i = 0; i + 1 < answers.pairs.size(); i += 2)
        pairs.emplace_back(std::minmax(answers.pairs[i], answers.pairs[i + 1]));
    return pairs;
}

Pairs box_hits_of(const Answers &answers)
{
    Pairs hits;
    for (uint32_t box = 0; box < answers.box_counts.size(); box++)
        for (uint32_t i = 0; i < answers.box_counts[box]; i++)
            hits.emplace_back(box, answers.box_hits.at(hits.size()));
    return hits;
}

Answers by_number(const Scene &scene, Answers answers)
{
    std::unordered_map<uint32_t, uint32_t> numbers;
    for (const auto *ids : {&scene.circle_ids, &scene.wall_ids})
        for (uint32_t id : *ids) numbers.emplace(id, uint32_t(numbers.size()));
    numbers[NO_BODY] = NO_BODY;
    for (auto *column : {&answers.pairs, &answers.ray_hits, &answers.box_hits})
        for (uint32_t &id : *column) id = numbers.at(id);
    return answers;
}

struct Doubt {
    Exact<double> grown, shrunk;

    template <class Probe> bool grazes(const Probe &probe, uint32_t body) const
    {
        return grown.touches(probe, body) && !shrunk.touches(probe, body);
    }

    // The span of t in which the ray may fairly be said to enter `body`. Past 1 is a miss.
    std::pair<double, double> entry(size_t ray, uint32_t body) const
    {
        Exact<double>::Hit early, late;
        if (body == NO_BODY) return {2, 2};
        Point origin = grown.frame.origins[ray];
        if (grazes(Box{origin, origin}, body)) return {0, 2};
        grown.cast(ray, body, early);
        shrunk.cast(ray, body, late);
        if (early.body == NO_BODY) return {late.body == NO_BODY ? 2 : 0, 2};
        return {early.t, late.body == NO_BODY ? 2 : late.t};
    }
};

void compare_ray(const Doubt &doubt, size_t ray, const Answers &carom, const Answers &peer)
{
    uint32_t ours = carom.ray_hits.at(ray), theirs = peer.ray_hits[ray];
    auto [our_early, our_late] = doubt.entry(ray, ours);
    auto [their_early, their_late] = doubt.entry(ray, theirs);
    double t = ours == NO_BODY ? 2 : carom.ray_t.at(ray);
    if (t < our_early || t > our_late || our_early > their_late || their_early > our_late)
        fail(text("ray %zu: Carom hits body %d at %g, the peer body %d at %g", ray, int(ours), t,
                  int(theirs), peer.ray_t[ray]));
}

} // namespace

void referee(const Scene &scene, const Frame &frame, const Answers &carom, const Answers &peer)
{
    // A few units in the last place of the largest coordinate.
    double slack = 0x1p-19 * (scene.extent.max.x + 100 * scene.unit);
    std::vector<Disc> discs;
    place_discs(scene, frame, discs);
    Doubt doubt{{scene, frame, discs.data(), slack}, {scene, frame, discs.data(), -slack}};
    Answers ours = by_number(scene, carom);
    for (auto [a, b] : differences(pairs_of(ours), pairs_of(peer)))
        if (a >= scene.circles.size() || !doubt.grazes(a, b))
            fail(text("Carom and the peer differ on whether bodies %u and %u pair", a, b));
    for (auto [box, body] : differences(box_hits_of(ours), box_hits_of(peer)))
        if (!doubt.grazes(frame.boxes.at(box), body))
            fail(text("Carom and the peer differ on whether box %u touches body %u", box, body));
    for (size_t ray = 0; ray < frame.origins.size(); ray++) compare_ray(doubt, ray, ours, peer);
}
