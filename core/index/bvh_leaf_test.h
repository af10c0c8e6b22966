/* A ray against the eight triangles of a leaf. The leaf is sheared so that the ray runs along an
 * axis. Seen from there the ray is the point (0, 0), and the question is which of eight flat
 * triangles come near it. */
#ifndef CAROM_INDEX_BVH_LEAF_TEST_H
#define CAROM_INDEX_BVH_LEAF_TEST_H

#include "index/bvh_probe.h"
#include "index/bvh_ray.h"

SPECIALISED void aim_ray(bvh_probe *probe, bvh_shear *shear, const bvh *tree, const bvh_ray *ray)
{
    dvec half = {ray->width, ray->width, ray->width};
    double width = ray->width + aim_along(probe, tree, ray->origin, half, ray->dir);
    float x = fabsf(probe->heading[0]);
    float y = fabsf(probe->heading[1]);
    float z = fabsf(probe->heading[2]);
    unsigned along_z = (unsigned)(z > x) & (unsigned)(z > y);
    unsigned along_y = (unsigned)(y > x) & ~along_z;
    const unsigned axes[] = {1 - along_y - along_z, 2 - along_z, along_y + 2 * along_z};
    shear->forward = copysignf(1, probe->heading[axes[2]]);
    shear->slack = (float)(6 * width);
    for (int i = 0; i < 3; i++) {
        shear->axes[i] = axes[i];
        shear->origin[i] = probe->front[axes[i]];
    }
    for (int i = 0; i < 2; i++) shear->slope[i] = probe->heading[axes[i]] * shear->forward;
}

/* Some triangles as the ray sees them. A true corner is within `error` of each that is given. */
typedef struct sheared {
    floats corners[3][3]; /* by axis and corner. Along the last axis, in the ray's own time */
    floats error[3];
} sheared;

SPECIALISED void shear_leaf(sheared *seen, const bvh_shear *shear, const bvh_leaf *leaf, int lane)
{
    unsigned last = shear->axes[2];
    floats depth_step = floats_of(leaf->step[last]);
    floats depth_origin = floats_of(leaf->origin[last]) - shear->origin[2];
    floats depths[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        depths[k] = floats_of_bytes(&leaf->corners[last][k][lane]) * depth_step + depth_origin;
        seen->corners[2][k] = depths[k] * shear->forward;
    }
    floats depth_error = depth_step * BVH_STEP_ERROR;
    seen->error[2] = depth_error + shear->slack;
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        unsigned axis = shear->axes[i];
        floats step = floats_of(leaf->step[axis]);
        floats origin = floats_of(leaf->origin[axis]) - shear->origin[i];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            seen->corners[i][k] = floats_of_bytes(&leaf->corners[axis][k][lane]) * step +
                                  (origin - depths[k] * shear->slope[i]);
        }
        seen->error[i] =
            step * BVH_STEP_ERROR + depth_error * fabsf(shear->slope[i]) + shear->slack;
    }
}

/* A line misses a triangle if it surely passes one edge on the left and another on the right. */
SPECIALISED truths passes_by(const sheared *seen)
{
    const floats *x = seen->corners[0];
    const floats *y = seen->corners[1];
    truths left = {0};
    truths right = {0};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        floats run = x[(k + 1) % 3] - x[k];
        floats rise = y[(k + 1) % 3] - y[k];
        floats hand = x[k] * rise - y[k] * run;
        floats doubt = seen->error[0] * floats_abs(rise) + seen->error[1] * floats_abs(run);
        left |= hand > doubt;
        right |= hand < -doubt;
    }
    return left & right;
}

/* The lanes whose triangles the ray may hit by `limit`. */
SPECIALISED uint32_t test_leaf(const bvh_shear *shear, const bvh *tree, uint32_t child, float limit)
{
    uint32_t missed = 0;
#pragma GCC unroll 2
    for (int lane = 0; lane < BVH_WIDTH; lane += WIDTH) {
        sheared seen;
        shear_leaf(&seen, shear, leaf_of(tree, child), lane);
        truths too_late = least_of_three(seen.corners[2]) > limit + seen.error[2];
        truths behind = greatest_of_three(seen.corners[2]) < -seen.error[2];
        missed |= truths_bits(passes_by(&seen) | too_late | behind) << lane;
    }
    return ~missed & first_lanes(child >> BVH_KIND_SHIFT);
}

#endif
