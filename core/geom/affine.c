#include "geom/affine.h"

#define TAU 6.283185307179586

/* A quarter turn in two parts. The first is short enough to be multiplied exactly by any number of
 * quarter turns that a real can hold. */
#define QUARTER_HIGH 0x1.921fb4p+0
#define QUARTER_LOW 7.549789954891882e-08

dvec direction_of_angle(double angle)
{
    if (angle == 0) return (dvec){1, 0, 0};
    double quarters = floor(angle * (4 / TAU) + 0.5);
    double rest = (angle - quarters * QUARTER_HIGH) - quarters * QUARTER_LOW;

    /* Taylor's series, nested; within an eighth of a turn, eight terms reach double precision. */
    static const double cosine_ratios[] = {1. / 240, 1. / 182, 1. / 132, 1. / 90,
                                           1. / 56,  1. / 30,  1. / 12,  1. / 2};
    static const double sine_ratios[] = {1. / 272, 1. / 210, 1. / 156, 1. / 110,
                                         1. / 72,  1. / 42,  1. / 20,  1. / 6};
    double cosine = 1;
    double sine = 1;
    for (int i = 0; i < 8; i++) {
        cosine = 1 - rest * rest * cosine_ratios[i] * cosine;
        sine = 1 - rest * rest * sine_ratios[i] * sine;
    }
    sine *= rest;

    double quadrant = quarters - 4 * floor(quarters / 4);
    if (quadrant == 0) return (dvec){cosine, sine, 0};
    if (quadrant == 1) return (dvec){-sine, cosine, 0};
    if (quadrant == 2) return (dvec){-cosine, -sine, 0};
    return (dvec){sine, -cosine, 0};
}

typedef struct dquat {
    dvec axis;
    double w;
} dquat;

static dquat dquat_of(carom_quat q)
{
    return (dquat){{q.x, q.y, q.z}, q.w};
}

static double dquat_dot(dquat a, dquat b)
{
    return dvec_dot(a.axis, b.axis) + a.w * b.w;
}

/* a * a_share + b * b_share, at unit length. */
static dquat dquat_mix(dquat a, double a_share, dquat b, double b_share)
{
    dquat sum = {dvec_along(dvec_scale(a.axis, a_share), b.axis, b_share),
                 a.w * a_share + b.w * b_share};
    double shrink = 1 / sqrt(dquat_dot(sum, sum));
    return (dquat){dvec_scale(sum.axis, shrink), sum.w * shrink};
}

static carom_quat dquat_round(dquat q)
{
    return (carom_quat){(float)q.axis.x, (float)q.axis.y, (float)q.axis.z, (float)q.w};
}

affine affine_3d(dvec pos, carom_quat rotation, double scale)
{
    dquat q = dquat_of(rotation);
    double x = q.axis.x;
    double y = q.axis.y;
    double z = q.axis.z;
    double k = 2 * scale / dquat_dot(q, q);
    return (affine){{scale - k * (y * y + z * z), k * (x * y + z * q.w), k * (x * z - y * q.w)},
                    {k * (x * y - z * q.w), scale - k * (x * x + z * z), k * (y * z + x * q.w)},
                    {k * (x * z + y * q.w), k * (y * z - x * q.w), scale - k * (x * x + y * y)},
                    pos};
}

carom_quat quat_normalise(carom_quat rotation)
{
    dquat q = dquat_of(rotation);
    if (fabs(dquat_dot(q, q) - 1) <= 0x1p-22) return rotation;
    return dquat_round(dquat_mix(q, 1, q, 0));
}

float angle_blend(float from, float to, double share)
{
    double rotation = (double)to - from;
    return (float)(from + (rotation - TAU * floor(rotation / TAU + 0.5)) * share);
}

/* Halving the arc needs only square roots, which every system rounds alike. After eight halvings a
 * straight blend of what is left is as good as float can tell. */
carom_quat quat_blend(carom_quat from, carom_quat to, double share)
{
    dquat low = dquat_of(from);
    dquat high = dquat_of(to);
    if (dquat_dot(low, high) < 0) high = dquat_mix(high, -1, high, 0);
    for (int i = 0; i < 8; i++) {
        dquat middle = dquat_mix(low, 1, high, 1);
        share *= 2;
        if (share < 1) {
            high = middle;
        } else {
            low = middle;
            share -= 1;
        }
    }
    return dquat_round(dquat_mix(low, 1 - share, high, share));
}
