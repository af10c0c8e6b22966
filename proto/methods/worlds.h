/* What the methods that make a world share with each other, and with hosts. */
#ifndef CAROM_PROTO_METHODS_WORLDS_H
#define CAROM_PROTO_METHODS_WORLDS_H

#include "proto/methods/call.h"

/* Whether `call->name` may be given to a new world: PROTO_EXISTS if one here has it. */
proto_code worlds_check_new(call *call, bool durable);

#endif
