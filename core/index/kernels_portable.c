#define KERNELS portable_kernels
#include "index/kernels_table.h"

bool has_avx2(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("popcnt");
#else
    return false;
#endif
}

const kernels *kernels_for(int dims, bool simd)
{
#ifdef __x86_64__
    if (simd && has_avx2()) return &avx2_kernels[dims - 2];
#endif
    (void)simd;
    return &portable_kernels[dims - 2];
}

const sorted_kernels *sorted_kernels_for(bool simd)
{
#ifdef __x86_64__
    if (simd && has_avx2()) return &avx2_sorted_kernels;
#endif
    (void)simd;
    return &portable_sorted_kernels;
}
