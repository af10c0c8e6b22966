/* A layer of tiles, as merged boxes and other bodies, or with --tiles as one grid and the bodies
 * that its palette cannot hold. */
#ifndef CAROM_CLI_TILE_LAYER_H
#define CAROM_CLI_TILE_LAYER_H

#include "stamp.h"

typedef struct tile_layer_setup {
    const subject *layer;

    /* Fills in what the tile with this number is, in pixels from the top left of its cell. It is
     * asked once for each number. */
    void (*describe)(void *user, uint32_t number, stamp *stamp);
    void *user;

    /* The rest is for --tiles. */
    point corner, cell; /* in pixels */
    double width, height;
    uint32_t last_number; /* tiles that cannot keep their number get values above this */
    /* For the summary, where one import has several maps or levels. */
    const char *source_key, *source;
} tile_layer_setup;

typedef struct tile_layer tile_layer;

/* Returns NULL if it fails. */
tile_layer *tile_layer_begin(reader *reader, const tile_layer_setup *setup);

/* `corner` is the cell's top left in pixels, and `cell` its number in the grid. */
bool tile_layer_place(tile_layer *layer, uint32_t number, point corner, size_t cell);

/* Whether it will be a grid. */
bool tile_layer_has_grid(const tile_layer *layer);

/* Gives a tile its place in the palette though no cell has it yet, so that an edit can use it. */
void tile_layer_declare(tile_layer *layer, uint32_t number);

/* Adds the bodies that are still to come, and frees the layer. */
void tile_layer_end(tile_layer *layer);

#endif
