/* libcarom: geometry, spatial indexes, and worlds of bodies to query, move and rewind. */
#ifndef CAROM_CAROM_H
#define CAROM_CAROM_H

#include <carom/base.h>
#include <carom/body.h>
#include <carom/context.h>
#include <carom/dump.h>
#include <carom/geom2.h>
#include <carom/geom3.h>
#include <carom/hittest.h>
#include <carom/inspect.h>
#include <carom/polygon.h>
#include <carom/push.h>
#include <carom/query.h>
#include <carom/sight.h>
#include <carom/slide.h>
#include <carom/spatial.h>
#include <carom/tick.h>
#include <carom/tiles.h>
#include <carom/world.h>

#endif
