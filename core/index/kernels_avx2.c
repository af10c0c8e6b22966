/* Compiled with AVX2 turned on. */
#include "index/kernels.h"

#ifdef __x86_64__
#define KERNELS avx2_kernels
#include "index/kernels_table.h"
#endif
