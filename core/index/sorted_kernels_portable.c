#define SORTED_KERNELS portable_sorted_kernels
#include "index/sorted_kernels_table.h"
