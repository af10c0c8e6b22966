#include "projection.h"

#include <math.h>

frame isometric_view(point tile, double top_x)
{
    double stretch = tile.x / 2 / tile.y;
    return (frame){{stretch, 0.5}, {-stretch, 0.5}, {top_x, 0}};
}

/* A hexagon with its tips up and down, or with `sideways` left and right. With no sides it is a
 * diamond. */
static void set_outline(projection *projection, double side, bool sideways)
{
    point size = sideways ? (point){projection->cell.y, projection->cell.x} : projection->cell;
    double tip = (size.y - side) / 2;
    const point corners[] = {{size.x / 2, 0},      {size.x, tip},   {size.x, tip + side},
                             {size.x / 2, size.y}, {0, tip + side}, {0, tip}};
    for (size_t i = 0; i < 6; i++) {
        if (side == 0 && i % 3 == 2) continue;
        projection->outline[projection->corner_count++] =
            sideways ? (point){corners[i].y, corners[i].x} : corners[i];
    }
    projection->step = tip + side;
}

/* Tiled makes a cell's tips and halves whole pixels. */
static double rounded_size(double size, double side)
{
    return 2 * trunc((size - side) / 2) + side;
}

static void read_staggering(reader *reader, const json_t *map, projection *projection)
{
    bool sideways = strcmp(field_string(reader, map, "staggeraxis"), "x") == 0;
    bool has_sides = projection->orientation == HEXAGONAL;
    double side = has_sides ? field_whole(reader, map, "hexsidelength") : 0;
    projection->shifts_columns = sideways;
    projection->shifts_even = strcmp(field_string(reader, map, "staggerindex"), "even") == 0;
    projection->cell.x = rounded_size(projection->tile.x, sideways ? side : 0);
    projection->cell.y = rounded_size(projection->tile.y, sideways ? 0 : side);
    set_outline(projection, side, sideways);
}

bool projection_read(reader *reader, const json_t *map, projection *projection)
{
    static const char *const names[] = {[ORTHOGONAL] = "orthogonal",
                                        [ISOMETRIC] = "isometric",
                                        [STAGGERED] = "staggered",
                                        [HEXAGONAL] = "hexagonal"};
    *projection = (struct projection){.view = frame_shift(0, 0)};
    const char *name = field_string(reader, map, "orientation");
    while (*name && strcmp(name, names[projection->orientation]) != 0) {
        if (projection->orientation++ < HEXAGONAL) continue;
        return reader_fail(reader,
                           "the orientation must be orthogonal, isometric, staggered or "
                           "hexagonal, got \"%.32s\"",
                           name);
    }
    projection->tile.x = field_number(reader, map, "tilewidth", 0);
    projection->tile.y = field_number(reader, map, "tileheight", 0);
    projection->cell = projection->tile;
    if (!(projection->tile.x > 0 && projection->tile.y > 0)) {
        return reader_fail(reader, "the map needs a tilewidth and a tileheight above 0");
    }
    if (projection->orientation == ISOMETRIC) {
        double top_x = floor(field_whole(reader, map, "height") * projection->tile.x / 2);
        projection->view = isometric_view(projection->tile, top_x);
        set_outline(projection, 0, false);
    } else if (projection->orientation != ORTHOGONAL) {
        read_staggering(reader, map, projection);
    }
    return !reader_failed(reader);
}

static double shift_of(const projection *projection, double line)
{
    return (fmod(line, 2) == 0) == projection->shifts_even ? 0.5 : 0;
}

point projection_corner(const projection *projection, double column, double row)
{
    point cell = projection->cell;
    switch (projection->orientation) {
    case ORTHOGONAL: return (point){column * cell.x, row * cell.y};
    case ISOMETRIC:
        return (point){projection->view.origin.x + (column - row - 1) * cell.x / 2,
                       (column + row) * cell.y / 2};
    default:
        if (projection->shifts_columns) {
            return (point){column * projection->step,
                           (row + shift_of(projection, column)) * cell.y};
        }
        return (point){(column + shift_of(projection, row)) * cell.x, row * projection->step};
    }
}
