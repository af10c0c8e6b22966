/* A grid of cells: tiles in 2D, and voxels in 3D. Its workings are in shape/tiles/. */
#include "shape/tiles/narrow.h"
#include "shape/tiles/serializer.h"
#include "shape/types/common.h"

/* Around the whole grid, so that no edit changes it. */
static void fit(placed_shape *placed)
{
    const affine *place = &placed->place;
    const carom_shape *given = &placed->shape->given;
    if (LIKELY(affine_is_upright(place))) {
        const dvec far = {place->origin.x + place->x.x * given->cell.x * given->size[0],
                          place->origin.y + place->y.y * given->cell.y * given->size[1],
                          place->origin.z + place->z.z * given->cell.z * given->size[2]};
        placed_shape_set_box(placed, dvec_lesser(place->origin, far),
                             dvec_greater(place->origin, far));
        return;
    }
    const dvec sides[3] = {dvec_scale(dvec_scale(place->x, given->cell.x), given->size[0]),
                           dvec_scale(dvec_scale(place->y, given->cell.y), given->size[1]),
                           dvec_scale(dvec_scale(place->z, given->cell.z), given->size[2])};
    const dvec zero = {0, 0, 0};
    dvec low = place->origin;
    dvec high = low;
    for (int axis = 0; axis < 3; axis++) {
        low = dvec_add(low, dvec_lesser(sides[axis], zero));
        high = dvec_add(high, dvec_greater(sides[axis], zero));
    }
    placed_shape_set_box(placed, low, high);
}

/* Having this tells searches that the cells may stop short of the box. */
static carom_aabb3 box_of_grid(const placed_shape *placed, work *work)
{
    (void)work;
    return placed->box;
}

static uint32_t material(const shape *shape, uint32_t part)
{
    const cell_tree *tree = &((const tile_map *)shape->built)->cells;
    cell_cursor cursor = cell_cursor_none();
    return cell_tree_get(tree, cell_of_number(tree, part), &cursor);
}

static const own_narrow_phase narrow = {
    .touches = tiles_touch,
    .closest = tiles_closest,
    .sweep = tiles_sweep,
    .push = tiles_push,
    .each_part = tiles_each_cell,
    .solid_around = tiles_solid_around,
};

const shape_descriptor tiles_descriptor = {
    .name = "tiles",
    .traits = SHAPE_IN_2D | SHAPE_IN_3D | SHAPE_INTERIOR | SHAPE_BOUNDED | SHAPE_SCENERY |
              SHAPE_NUMBERED_PARTS,
    .check = tiles_check,
    .create = tiles_create,
    .write = tiles_write,
    .read = tiles_read,
    .destroy = tiles_destroy,
    .hash = tiles_hash,
    .equal = tiles_are_equal,
    .load = load_by_parts,
    .fit = fit,
    .tight_box = box_of_grid,
    .parts = &tiles_parts,
    .material = material,
    .raycast = tiles_raycast,
    .narrow = &narrow,
};
