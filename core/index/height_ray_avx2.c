/* Compiled with AVX2 turned on. */
#include "index/height_ray.h"

#ifdef __x86_64__
#define HEIGHT_CAST height_cast_avx2
#include "index/height_ray_kernel.h"
#endif
