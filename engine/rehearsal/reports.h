/* What Python tells of itself through watch.py. The code can forge any of it, so it only adds
 * detail to what the witness sees. */
#pragma once

#include "engine/rehearsal/state.h"

/* Has the request's Python load watch.py. */
void reports_ask_for(Arena *arena, RehearsalRequest *request);

void reports_start(Rehearsal *rehearsal);

/* As view_answer, which it calls with the shadow's line set. */
Answer reports_answer(Call *call);

/* The finding for a run that failed. */
Finding reports_failure(Rehearsal *rehearsal);
