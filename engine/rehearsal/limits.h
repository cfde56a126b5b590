/* The limits of a rehearsal that the view does not keep by itself. They are polled. */
#pragma once

#include "engine/rehearsal/state.h"

void limits_poll(Rehearsal *rehearsal);
/* Is quick, for each new thread. */
void limits_count_threads(Rehearsal *rehearsal);
void limits_check_disk(Rehearsal *rehearsal);
