#include "index/height_tree.h"

#include <string.h>

#include "base/compiler.h"
#include "index/height_path.h"
#include "index/kernels.h"

static const height_range no_heights = {INFINITY, -INFINITY};

/* Some blocks of one level; the ends are included. */
typedef struct block_window {
    int level;
    uint32_t first_column, last_column, first_row, last_row;
} block_window;

static inline height_range range_with(height_range range, height_range more)
{
    return (height_range){more.low < range.low ? more.low : range.low,
                          more.high > range.high ? more.high : range.high};
}

static inline height_range range_of_cell(const height_tree *tree, uint32_t column, uint32_t row)
{
    if (is_hole(tree, column, row)) return no_heights;
    height_cell cell = height_tree_cell(tree, column, row);
    const float *near = cell.corners[0];
    const float *far = cell.corners[1];
    return range_with(
        range_with((height_range){near[0], near[0]}, (height_range){near[1], near[1]}),
        range_with((height_range){far[0], far[0]}, (height_range){far[1], far[1]}));
}

static inline height_range range_of_block(const height_tree *tree, int level, uint32_t column,
                                          uint32_t row)
{
    if (level == 0) return range_of_cell(tree, column, row);
    return tree->levels[level].ranges[column + (size_t)tree->levels[level].columns * row];
}

static inline uint32_t at_most(uint32_t value, uint32_t most)
{
    return value < most ? value : most;
}

static inline block_window children_of(const height_tree *tree, int level, uint32_t column,
                                       uint32_t row)
{
    const height_level *below = &tree->levels[level - 1];
    return (block_window){level - 1, column * FAN, at_most(column * FAN + FAN, below->columns) - 1,
                          row * FAN, at_most(row * FAN + FAN, below->rows) - 1};
}

static inline block_window whole_level(const height_tree *tree, int level)
{
    return (block_window){level, 0, tree->levels[level].columns - 1, 0,
                          tree->levels[level].rows - 1};
}

/* In cells. */
static inline double block_width(int level)
{
    return (double)(1u << (HEIGHT_TREE_SHIFT * level));
}

/* ---- Building ---- */

static size_t holes_size(const height_tree *tree)
{
    return ((size_t)tree->levels[0].columns * tree->levels[0].rows + 7) / 8;
}

static size_t level_size(const height_level *level)
{
    return (size_t)level->columns * level->rows * sizeof(height_range);
}

static bool mark_holes(heap *heap, height_tree *tree, const height_grid *grid)
{
    if (grid->hole_count == 0) return true;
    tree->holes = heap_alloc(heap, holes_size(tree));
    if (!tree->holes) return false;
    memset(tree->holes, 0, holes_size(tree));
    for (size_t i = 0; i < grid->hole_count; i++) {
        tree->holes[grid->holes[i] / 8] |= (uint8_t)(1u << grid->holes[i] % 8);
    }
    return true;
}

static bool add_level(heap *heap, height_tree *tree)
{
    const height_level *below = &tree->levels[tree->top];
    height_level level = {(below->columns + FAN - 1) / FAN, (below->rows + FAN - 1) / FAN, NULL};
    level.ranges = heap_alloc(heap, level_size(&level));
    if (!level.ranges) return false;
    for (size_t i = 0; i < (size_t)level.columns * level.rows; i++) level.ranges[i] = no_heights;
    for (uint32_t row = 0; row < below->rows; row++) {
        height_range *ranges = level.ranges + (size_t)level.columns * (row / FAN);
        for (uint32_t column = 0; column < below->columns; column++) {
            ranges[column / FAN] =
                range_with(ranges[column / FAN], range_of_block(tree, tree->top, column, row));
        }
    }
    tree->levels[++tree->top] = level;
    return true;
}

static void find_bounds(height_tree *tree)
{
    height_range range = range_of_block(tree, tree->top, 0, 0);
    tree->empty = range.low > range.high;
    if (tree->empty) return;
    block_window used = whole_level(tree, 0);
    if (tree->holes) used = (block_window){0, UINT32_MAX, 0, UINT32_MAX, 0};
    for (uint32_t row = 0; tree->holes && row < tree->levels[0].rows; row++) {
        for (uint32_t column = 0; column < tree->levels[0].columns; column++) {
            if (is_hole(tree, column, row)) continue;
            used.first_column = at_most(used.first_column, column);
            used.last_column = column > used.last_column ? column : used.last_column;
            used.first_row = at_most(used.first_row, row);
            used.last_row = row;
        }
    }
    dvec low = {used.first_column * tree->cell_x, range.low, used.first_row * tree->cell_z};
    dvec high = {(used.last_column + 1) * tree->cell_x, range.high,
                 (used.last_row + 1) * tree->cell_z};
    tree->bounds = (carom_aabb3){dvec_round(low), dvec_round(high)};
    tree->magnitude = greater(dvec_magnitude(low), dvec_magnitude(high));
}

bool height_tree_build(heap *heap, height_tree *tree, const height_grid *grid)
{
    *tree = (height_tree){.heights = grid->heights,
                          .cell_x = grid->cell_x,
                          .cell_z = grid->cell_z,
                          .has_avx2 = has_avx2(),
                          .levels[0] = {grid->columns, grid->rows, NULL}};
    bool built = mark_holes(heap, tree, grid);
    while (built && (tree->levels[tree->top].columns > 1 || tree->levels[tree->top].rows > 1)) {
        built = add_level(heap, tree);
    }
    if (built) {
        find_bounds(tree);
    } else {
        height_tree_free(heap, tree);
    }
    return built;
}

void height_tree_free(heap *heap, height_tree *tree)
{
    heap_free(heap, tree->holes, holes_size(tree));
    for (int i = 1; i <= tree->top; i++) {
        heap_free(heap, tree->levels[i].ranges, level_size(&tree->levels[i]));
    }
}

/* The block that holds `place`, which is in blocks, or the nearest of those allowed. */
static inline uint32_t block_at(double place, uint32_t first, uint32_t last)
{
    return (uint32_t)(int64_t)lesser(greater(place, first), last);
}

/* ---- Along a path ---- */

/* The blocks that the box passes over along one axis, in the order in which it does. */
typedef struct block_run {
    uint32_t at, count, step;
} block_run;

static inline block_run run_during(const axis_path *axis, period during, double rate,
                                   uint32_t first, uint32_t last)
{
    period extent = extent_during(axis, during);
    uint32_t low = block_at(extent.from * rate, first, last);
    uint32_t high = block_at(extent.to * rate, first, last);
    bool backward = axis->speed < 0;
    return (block_run){backward ? high : low, high - low + 1, backward ? UINT32_MAX : 1};
}

static bool follow_blocks(const path *path, block_window window, period during);
static bool follow_cells(const path *path, block_window window, period during);

SPECIALISED bool enter_block(const path *path, int level, uint32_t column, uint32_t row,
                             period over, bool of_cells)
{
    height_range range = range_of_block(path->tree, of_cells ? 0 : level, column, row);
    period heights = extent_during(&path->y, over);
    if (LIKELY(heights.from > range.high || heights.to < range.low)) return true;
    if (of_cells) {
        height_cell cell = height_tree_cell(path->tree, column, row);
        return path->walk->visit(path->walk, &cell, over.from, over.to);
    }
    block_window inner = children_of(path->tree, level, column, row);
    over = while_between(&path->y, range.low, range.high, over);
    return level == 1 ? follow_cells(path, inner, over) : follow_blocks(path, inner, over);
}

/* Column by column, so that the blocks of each are one run of rows. */
SPECIALISED bool follow(const path *path, block_window window, period during, bool of_cells)
{
    height_walk *walk = path->walk;
    double size = of_cells ? 1 : block_width(window.level);
    double rate = 1 / size;
    block_run columns = run_during(&path->x, during, rate, window.first_column, window.last_column);
    for (; columns.count > 0; columns.count--, columns.at += columns.step) {
        period in_column =
            while_between(&path->x, columns.at * size, columns.at * size + size, during);
        if (in_column.from > walk->limit) break;
        block_run rows = run_during(&path->z, in_column, rate, window.first_row, window.last_row);
        if (!work_spend(walk->work, (uint64_t)BLOCK_WORK * rows.count)) break;
        for (; rows.count > 0; rows.count--, rows.at += rows.step) {
            period over = while_between(&path->z, rows.at * size, rows.at * size + size, in_column);
            over.to = lesser(over.to, walk->limit);
            if (over.from > over.to) continue;
            if (!enter_block(path, window.level, columns.at, rows.at, over, of_cells)) return false;
        }
    }
    return true;
}

static bool follow_cells(const path *path, block_window window, period during)
{
    return follow(path, window, during, true);
}

static bool follow_blocks(const path *path, block_window window, period during)
{
    return follow(path, window, during, false);
}

/* The lowest level on which something this many cells wide covers only a few blocks. */
static int level_for(const height_tree *tree, double cells)
{
    int level = 0;
    while (level < tree->top && cells > 6 * block_width(level)) level++;
    return level;
}

bool height_tree_walk_along(const height_tree *tree, height_walk *walk)
{
    path path;
    period during;
    if (!path_start(&path, tree, walk, &during)) return true;
    period x = extent_during(&path.x, during);
    period z = extent_during(&path.z, during);
    int level = level_for(tree, greater(x.to - x.from, z.to - z.from));
    block_window window = whole_level(tree, level);
    return level == 0 ? follow_cells(&path, window, during) : follow_blocks(&path, window, during);
}

/* ---- Near a box ---- */

static inline double gap_to(double centre, double half, double low, double high)
{
    return greater(greater(low - centre, centre - high) - half, 0);
}

/* Negative for a block with only holes. */
static inline double distance_squared(const height_tree *tree, const height_walk *walk, int level,
                                      uint32_t column, uint32_t row)
{
    height_range range = range_of_block(tree, level, column, row);
    if (range.low > range.high) return -1;
    double width = block_width(level) * tree->cell_x;
    double depth = block_width(level) * tree->cell_z;
    dvec gap = {gap_to(walk->centre.x, walk->half.x, column * width, column * width + width),
                gap_to(walk->centre.y, walk->half.y, range.low, range.high),
                gap_to(walk->centre.z, walk->half.z, row * depth, row * depth + depth)};
    return dvec_dot(gap, gap);
}

static block_window within_limit(const height_tree *tree, const height_walk *walk, block_window all)
{
    double per_x = 1 / (block_width(all.level) * tree->cell_x);
    double per_z = 1 / (block_width(all.level) * tree->cell_z);
    double x = walk->half.x + walk->limit;
    double z = walk->half.z + walk->limit;
    return (block_window){all.level,
                          block_at((walk->centre.x - x) * per_x, all.first_column, all.last_column),
                          block_at((walk->centre.x + x) * per_x, all.first_column, all.last_column),
                          block_at((walk->centre.z - z) * per_z, all.first_row, all.last_row),
                          block_at((walk->centre.z + z) * per_z, all.first_row, all.last_row)};
}

typedef struct near_block {
    double distance_squared;
    uint32_t column, row;
} near_block;

/* The window is at most FAN blocks each way. */
static bool search_blocks(const height_tree *tree, height_walk *walk, block_window window)
{
    near_block found[FAN * FAN];
    size_t count = 0;
    for (uint32_t row = window.first_row; row <= window.last_row; row++) {
        for (uint32_t column = window.first_column; column <= window.last_column; column++) {
            near_block block = {distance_squared(tree, walk, window.level, column, row), column,
                                row};
            work_spend(walk->work, BLOCK_WORK);
            if (block.distance_squared < 0 || block.distance_squared > walk->limit * walk->limit)
                continue;
            size_t place = count++;
            for (; place > 0 && found[place - 1].distance_squared > block.distance_squared;
                 place--) {
                found[place] = found[place - 1];
            }
            found[place] = block;
        }
    }
    for (size_t i = 0; i < count && !work_is_spent(walk->work); i++) {
        if (found[i].distance_squared > walk->limit * walk->limit) break;
        if (window.level == 0) {
            height_cell cell = height_tree_cell(tree, found[i].column, found[i].row);
            if (!walk->visit(walk, &cell, 0, 0)) return false;
            continue;
        }
        block_window inner = children_of(tree, window.level, found[i].column, found[i].row);
        if (!search_blocks(tree, walk, within_limit(tree, walk, inner))) return false;
    }
    return true;
}

bool height_tree_walk_near(const height_tree *tree, height_walk *walk)
{
    if (tree->empty) return true;
    allow_for_rounding(tree, walk);
    int level = level_for(tree, 2 * greater((walk->half.x + walk->limit) / tree->cell_x,
                                            (walk->half.z + walk->limit) / tree->cell_z));
    return search_blocks(tree, walk, within_limit(tree, walk, whole_level(tree, level)));
}

/* ---- Reach ---- */

static double reach_of_cell(const height_tree *tree, dvec dir, uint32_t column, uint32_t row)
{
    height_cell cell = height_tree_cell(tree, column, row);
    double reach = -INFINITY;
    for (uint32_t i = 0; i < 4; i++) {
        dvec corner = dvec_of(height_cell_corner(tree, &cell, i % 2, i / 2));
        reach = greater(reach, dvec_dot(dir, corner));
    }
    return reach;
}

/* The blocks are tried from the corner that `dir` points to, which is where the best tends to be.
 */
static double reach_in(const height_tree *tree, dvec dir, block_window window, double best,
                       work *work)
{
    double size = block_width(window.level);
    for (uint32_t k = 0; k <= window.last_row - window.first_row; k++) {
        for (uint32_t i = 0; i <= window.last_column - window.first_column; i++) {
            uint32_t column = dir.x > 0 ? window.last_column - i : window.first_column + i;
            uint32_t row = dir.z > 0 ? window.last_row - k : window.first_row + k;
            height_range range = range_of_block(tree, window.level, column, row);
            work_spend(work, BLOCK_WORK);
            if (range.low > range.high) continue;
            dvec corner = {(column + (dir.x > 0)) * size * tree->cell_x,
                           dir.y > 0 ? range.high : range.low,
                           (row + (dir.z > 0)) * size * tree->cell_z};
            corner = dvec_lesser(dvec_of(dvec_round(corner)), dvec_of(tree->bounds.max));
            if (dvec_dot(dir, corner) <= best) continue;
            best =
                window.level == 0
                    ? greater(best, reach_of_cell(tree, dir, column, row))
                    : reach_in(tree, dir, children_of(tree, window.level, column, row), best, work);
        }
    }
    return best;
}

double height_tree_reach(const height_tree *tree, dvec dir, work *work)
{
    return reach_in(tree, dir, whole_level(tree, tree->top), -INFINITY, work);
}
