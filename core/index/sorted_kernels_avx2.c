/* Compiled with AVX2 turned on. */
#include "index/sorted_grid.h"

#ifdef __x86_64__
#define SORTED_KERNELS avx2_sorted_kernels
#include "index/sorted_kernels_table.h"
#endif
