/* How far strokes reach beyond their bodies' boxes, which is how much further a hit test has to
 * search. They are counted by powers of two, so the bound falls again when a wide one goes. */
#ifndef CAROM_WORLD_STROKES_H
#define CAROM_WORLD_STROKES_H

#include <math.h>
#include <stdint.h>

enum { STROKE_CLASSES = 48, STROKE_LEAST_EXPONENT = -16 };

/* Class i holds reaches up to 2^(i + STROKE_LEAST_EXPONENT), and the last one all that is more. */
typedef struct stroke_census {
    uint32_t counts[STROKE_CLASSES];
} stroke_census;

static inline uint8_t stroke_class_of(double reach)
{
    int exponent;
    frexp(reach, &exponent);
    int number = exponent - STROKE_LEAST_EXPONENT;
    return (uint8_t)(number < 0 ? 0 : number < STROKE_CLASSES ? number : STROKE_CLASSES - 1);
}

static inline double stroke_census_reach(const stroke_census *census)
{
    if (census->counts[STROKE_CLASSES - 1]) return INFINITY;
    for (int i = STROKE_CLASSES - 2; i >= 0; i--) {
        if (census->counts[i]) return ldexp(1, i + STROKE_LEAST_EXPONENT);
    }
    return 0;
}

#endif
