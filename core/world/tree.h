/* Bodies as a tree: parents, children, and the places that follow from them. */
#ifndef CAROM_WORLD_TREE_H
#define CAROM_WORLD_TREE_H

#include "world/world.h"

/* What it costs to place a body anew and move it in the index. */
enum { REFRESH_WORK = 48 };

/* Walks the subtree under `root`, parents first: the slot after `slot`, or NO_SLOT at the end. */
uint32_t tree_next(const carom_world *world, uint32_t root, uint32_t slot);

/* The body and its descendants. */
size_t tree_size(const carom_world *world, uint32_t root);

/* Moves the body, whose local keys stay as they are, under `parent`, or with NO_SLOT to the top.
 * Both get extras. Unless it is being removed, it must be out of the index, and needs a refresh
 * afterwards. */
void tree_set_parent(carom_world *world, uint32_t slot, uint32_t parent);

/* Marks a refreshed body and its descendants as having jumped to where they are. */
void tree_teleport(carom_world *world, uint32_t root);

#endif
