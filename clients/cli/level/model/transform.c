#include "transform.h"

#include <math.h>

/* Files and assimp keep float32, whose rounding adds up along a node's ancestors. */
#define ROUNDING 4e-6
#define LEAST_SCALE 1e-9

transform transform_within(const transform *outer, const transform *inner)
{
    transform result;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            double sum = column == 3 ? outer->at[row][3] : 0;
            for (int i = 0; i < 3; i++) sum += outer->at[row][i] * inner->at[i][column];
            result.at[row][column] = sum;
        }
    }
    return result;
}

void transform_way(const transform *transform, carom_vec3 way, double result[3])
{
    for (int row = 0; row < 3; row++) {
        const double *at = transform->at[row];
        result[row] = at[0] * way.x + at[1] * way.y + at[2] * way.z;
    }
}

bool transform_mirrors(const transform *transform)
{
    const double(*at)[4] = transform->at;
    double volume = 0;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, last = (i + 2) % 3;
        volume += at[0][i] * (at[1][next] * at[2][last] - at[1][last] * at[2][next]);
    }
    return volume < 0;
}

static double dot_columns(const transform *transform, int a, int b)
{
    const double(*at)[4] = transform->at;
    return at[0][a] * at[0][b] + at[1][a] * at[1][b] + at[2][a] * at[2][b];
}

/* Each row below is the quaternion times four times one of its own parts. The row of the largest
 * part loses the least. */
static carom_quat quat_of(const transform *turn)
{
    const double(*m)[4] = turn->at;
    const double xy = m[1][0] + m[0][1], xz = m[0][2] + m[2][0], yz = m[2][1] + m[1][2];
    const double xw = m[2][1] - m[1][2], yw = m[0][2] - m[2][0], zw = m[1][0] - m[0][1];
    const double rows[4][4] = {{1 + m[0][0] - m[1][1] - m[2][2], xy, xz, xw},
                               {xy, 1 - m[0][0] + m[1][1] - m[2][2], yz, yw},
                               {xz, yz, 1 - m[0][0] - m[1][1] + m[2][2], zw},
                               {xw, yw, zw, 1 + m[0][0] + m[1][1] + m[2][2]}};
    int best = 3;
    for (int i = 0; i < 3; i++) {
        if (rows[i][i] > rows[best][best]) best = i;
    }
    const double *q = rows[best];
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    return (carom_quat){(float)(q[0] / length), (float)(q[1] / length), (float)(q[2] / length),
                        (float)(q[3] / length)};
}

bool transform_split(const transform *transform, level_body *body)
{
    double scale[3];
    for (int i = 0; i < 3; i++) {
        scale[i] = sqrt(dot_columns(transform, i, i));
        if (!(scale[i] >= LEAST_SCALE && scale[i] <= CAROM_MAX_REAL)) return false;
    }
    bool even = true;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        if (fabs(dot_columns(transform, i, next)) > ROUNDING * scale[i] * scale[next]) return false;
        even &= fabs(scale[i] - scale[next]) <= ROUNDING * scale[i];
    }
    if (even) scale[0] = scale[1] = scale[2] = (scale[0] + scale[1] + scale[2]) / 3;
    for (int i = 0; i < 3; i++) {
        if (fabs(scale[i] - round(scale[i])) <= ROUNDING * scale[i]) scale[i] = round(scale[i]);
    }
    if (transform_mirrors(transform)) scale[0] = -scale[0];
    struct transform turn = {0};
    for (int i = 0; i < 9; i++) turn.at[i / 3][i % 3] = transform->at[i / 3][i % 3] / scale[i % 3];
    body->rotation = quat_of(&turn);
    body->scale = (carom_vec3){(float)scale[0], (float)scale[1], (float)scale[2]};
    return true;
}
