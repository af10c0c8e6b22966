/* What the searches of a BVH share: aiming a probe, testing it against boxes, and the stack. */
#ifndef CAROM_INDEX_BVH_PROBE_H
#define CAROM_INDEX_BVH_PROBE_H

#include <float.h>

#include "index/bvh.h"
#include "index/lanes.h"

enum { BVH_NODE_WORK = 3, BVH_LEAF_WORK = 6 };

/* Each float step of a test errs by 2^-24 of the coordinates; growing the probe by this share of
 * them covers all the steps. */
#define BVH_ROUNDING 0x1p-21

/* A slower component of a direction is taken to be this, so that no product is 0 * infinity. */
#define BVH_SLOWEST 0x1p-60

SPECIALISED floats floats_of_bytes(const uint8_t *bytes)
{
#if defined(__AVX2__)
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(bytes)));
#elif defined(__SSE2__)
    __m128i zero = _mm_setzero_si128();
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return _mm_cvtepi32_ps(
        _mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_cvtsi32_si128(word), zero), zero));
#else
    return __builtin_convertvector((truths){bytes[0], bytes[1], bytes[2], bytes[3]}, floats);
#endif
}

SPECIALISED floats least_of_three(const floats values[3])
{
    return floats_min(values[0], floats_min(values[1], values[2]));
}

SPECIALISED floats greatest_of_three(const floats values[3])
{
    return floats_max(values[0], floats_max(values[1], values[2]));
}

SPECIALISED truths lane_bits(void)
{
    return 1 << lane_numbers();
}

SPECIALISED uint32_t first_lanes(uint32_t count)
{
    return (1u << count) - 1;
}

SPECIALISED const bvh_node *node_of(const bvh *tree, uint32_t child)
{
    return (const bvh_node *)tree->nodes.data + child;
}

SPECIALISED const bvh_leaf *leaf_of(const bvh *tree, uint32_t child)
{
    return (const bvh_leaf *)tree->leaves.data + (child & BVH_NUMBER_MASK);
}

enum { SIDE_BYTES = BVH_WIDTH * sizeof(float) };

SPECIALISED const float *side_at(const bvh_node *node, unsigned offset)
{
    return (const float *)((const char *)node + offset);
}

/* ---- Aiming ---- */

SPECIALISED double rounding_allowance(const bvh *tree, dvec centre, dvec half)
{
    return BVH_ROUNDING * (tree->magnitude + dvec_magnitude(centre) + dvec_magnitude(half)) +
           FLT_MIN;
}

SPECIALISED void aim_axis(bvh_probe *probe, unsigned axis, double centre, double half, double speed)
{
    double ahead = copysign(half, speed);
    probe->front[axis] = (float)(centre + ahead);
    probe->back[axis] = (float)(centre - ahead);
    probe->heading[axis] = (float)copysign(greater(fabs(speed), BVH_SLOWEST), speed);
    probe->slowness[axis] = 1 / probe->heading[axis];
    probe->facing_side[axis] = (2 * axis + (signbit(speed) != 0)) * SIDE_BYTES;
}

/* Returns how much it has grown the box by, to allow for rounding. */
SPECIALISED double aim_along(bvh_probe *probe, const bvh *tree, dvec centre, dvec half, dvec dir)
{
    probe->pace = greater(dvec_magnitude(dir), 0x1p-500);
    probe->start_t = 0;
    dvec heading = dvec_scale(dir, 1 / probe->pace);

    /* From far away float could not tell the triangles apart, so skip most of the way there. */
    double reach = tree->magnitude + dvec_magnitude(half);
    double distance = dvec_magnitude(centre);
    double allowance = distance * 0x1p-30;
    if (UNLIKELY(distance > 4 * reach)) {
        double skipped = greater(distance - 2 * (reach + allowance), 0);
        centre = dvec_along(centre, heading, skipped);
        probe->start_t = skipped / probe->pace;
    }
    allowance += rounding_allowance(tree, centre, half);
    probe->end = 8 * (reach + allowance);
    aim_axis(probe, 0, centre.x, half.x + allowance, heading.x);
    aim_axis(probe, 1, centre.y, half.y + allowance, heading.y);
    aim_axis(probe, 2, centre.z, half.z + allowance, heading.z);
    return allowance;
}

SPECIALISED float own_time(const bvh_probe *probe, double t)
{
    return (float)lesser((t - probe->start_t) * probe->pace, probe->end);
}

/* ---- Boxes ---- */

/* Whether the path meets each box by `limit`, from the box `lane` on, and when it enters. */
SPECIALISED truths lanes_met(const bvh_probe *probe, const bvh_node *node, int lane, float limit,
                             floats *entry)
{
    floats enter[3];
    floats leave[3];
#pragma GCC unroll 3
    for (unsigned axis = 0; axis < 3; axis++) {
        const float *facing = side_at(node, probe->facing_side[axis]);
        const float *opposite = side_at(node, probe->facing_side[axis] ^ SIDE_BYTES);
        enter[axis] = (floats_at(facing, lane) - probe->front[axis]) * probe->slowness[axis];
        leave[axis] = (floats_at(opposite, lane) - probe->back[axis]) * probe->slowness[axis];
    }
    *entry = floats_max(floats_max(enter[0], enter[1]), floats_max(enter[2], floats_of(0)));
    return *entry <=
           floats_min(floats_min(leave[0], leave[1]), floats_min(leave[2], floats_of(limit)));
}

/* The same for all of a node, as a bit for each lane. */
SPECIALISED uint32_t test_along(const bvh_probe *probe, const bvh_node *node, float limit,
                                float *keys)
{
    uint32_t lanes = 0;
#pragma GCC unroll 2
    for (int lane = 0; lane < BVH_WIDTH; lane += WIDTH) {
        lanes |= truths_bits(lanes_met(probe, node, lane, limit, (floats *)(keys + lane))) << lane;
    }
    return lanes;
}

/* ---- The stack ---- */

SPECIALISED bvh_pending pending_of(uint32_t child, float key)
{
    uint32_t bits;
    memcpy(&bits, &key, sizeof bits);
    return (uint64_t)bits << 32 | ~child;
}

SPECIALISED uint32_t pending_child(bvh_pending pending)
{
    return ~(uint32_t)pending;
}

SPECIALISED float pending_key(bvh_pending pending)
{
    uint32_t bits = (uint32_t)(pending >> 32);
    float key;
    memcpy(&key, &bits, sizeof key);
    return key;
}

/* Returns the child in `lanes` with the least key, and stacks the others with the least on top. */
SPECIALISED uint32_t take_nearest(bvh_pending **top, const uint32_t *children, uint32_t lanes,
                                  const float *keys)
{
    int lane = __builtin_ctz(lanes);
    lanes &= lanes - 1;
    if (!lanes) return children[lane];
    bvh_pending nearest = pending_of(children[lane], keys[lane]);
    bvh_pending *first = *top;
    do {
        lane = __builtin_ctz(lanes);
        bvh_pending next = pending_of(children[lane], keys[lane]);
        bvh_pending further = next > nearest ? next : nearest;
        nearest ^= next ^ further;
        /* A whole pass costs less than a branch that cannot be predicted. */
        for (bvh_pending *at = first; at < *top; at++) {
            bvh_pending furthest = *at > further ? *at : further;
            further ^= *at ^ furthest;
            *at = furthest;
        }
        *(*top)++ = further;
        lanes &= lanes - 1;
    } while (lanes);
    return pending_child(nearest);
}

#endif
