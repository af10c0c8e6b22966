/* Compiled with AVX2 turned on. */
#include "index/bvh_ray.h"

#ifdef __x86_64__
#define BVH_KERNELS bvh_avx2_kernels
#include "index/bvh_ray_kernels.h"
#endif
