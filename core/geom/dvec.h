/* Vectors in double precision. Coordinates are stored as float and worked on as these, so that sums
 * and differences of stored values are exact. In 2D, z is 0. */
#ifndef CAROM_GEOM_DVEC_H
#define CAROM_GEOM_DVEC_H

#include <math.h>

#include <carom/base.h>

/* Shapes are right to within a few times this share of their largest coordinate. */
#define RELATIVE_EPS 0x1p-20

/* In eps: a ray that misses a shape by less may be between it and one that is flush with it. */
#define GRAZE_WIDTH 2.0

typedef struct dvec {
    double x, y, z;
} dvec;

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline dvec dvec_of(carom_vec3 v)
{
    return (dvec){v.x, v.y, v.z};
}

/* Adding zero turns -0 into 0, so that equal results have equal bits. */
static inline carom_vec3 dvec_round(dvec v)
{
    return (carom_vec3){(float)v.x + 0.0f, (float)v.y + 0.0f, (float)v.z + 0.0f};
}

/* A 2D world ignores z. */
static inline carom_vec3 vec_in_dims(carom_vec3 v, int dims)
{
    return (carom_vec3){v.x, v.y, dims == 3 ? v.z : 0};
}

static inline dvec dvec_add(dvec a, dvec b)
{
    return (dvec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline dvec dvec_sub(dvec a, dvec b)
{
    return (dvec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline dvec dvec_scale(dvec v, double factor)
{
    return (dvec){v.x * factor, v.y * factor, v.z * factor};
}

static inline dvec dvec_multiply(dvec a, dvec b)
{
    return (dvec){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline dvec dvec_absolute(dvec v)
{
    return (dvec){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static inline dvec dvec_lesser(dvec a, dvec b)
{
    return (dvec){lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)};
}

static inline dvec dvec_greater(dvec a, dvec b)
{
    return (dvec){greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)};
}

/* from + way * t */
static inline dvec dvec_along(dvec from, dvec way, double t)
{
    return dvec_add(from, dvec_scale(way, t));
}

static inline double dvec_dot(dvec a, dvec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline dvec dvec_cross(dvec a, dvec b)
{
    return (dvec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double dvec_length(dvec v)
{
    return sqrt(dvec_dot(v, v));
}

/* Zero stays zero. */
static inline dvec dvec_unit(dvec v)
{
    double length = dvec_length(v);
    return length > 0 ? (dvec){v.x / length, v.y / length, v.z / length} : v;
}

static inline bool dvec_is_zero(dvec v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

/* The largest magnitude of a coordinate. */
static inline double dvec_magnitude(dvec v)
{
    return greater(fabs(v.x), greater(fabs(v.y), fabs(v.z)));
}

#endif
