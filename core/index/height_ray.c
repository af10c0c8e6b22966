#define HEIGHT_CAST height_cast_portable
#include "index/height_ray_kernel.h"
