/* What fast bodies passed through between two ticks. */
#ifndef CAROM_SIM_CROSSINGS_H
#define CAROM_SIM_CROSSINGS_H

#include "world/tick_commit.h"

/* Sets the report's `crossed` and `crossed_t`, once the commit has its contacts. */
carom_status take_crossings(carom_context *context, const carom_world *world, tick_commit *commit);

#endif
