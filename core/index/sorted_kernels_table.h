/* Defines the table named SORTED_KERNELS, for the instruction set of the including file. */
#include "index/sorted_box_kernels.h"
#include "index/sorted_cast_kernels.h"
#include "index/sorted_pair_kernels.h"
#include "index/sorted_probe_kernels.h"
#include "index/sorted_ray_kernels.h"

const sorted_kernels SORTED_KERNELS = {measure_level,        find_in_sorted, cast_in_sorted,
                                       cast_batch_in_sorted, probe_sorted,   pair_sorted};
