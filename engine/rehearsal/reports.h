/* What Python tells of itself through watch.py. The code can forge any of it, so it only adds
 * detail to what the witness sees. */
#pragma once

#include "engine/rehearsal/state.h"

/* Has the request's Python load watch.py. */
void reports_ask_for(Arena *arena, RehearsalRequest *request);

/* Stands before the view from now on, and gives the shadow the line behind each call. */
void reports_attend(Rehearsal *rehearsal);

/* The finding for a run that failed. */
Finding reports_failure(Rehearsal *rehearsal);
