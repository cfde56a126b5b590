/* What a snippet does to the inputs and the project's files that it writes over. */
#pragma once

#include "engine/check/cage/state.h"

/* Notes the line that writes this name, if it is an input's. */
void overwrites_note(Cage *cage, const char *name, int line);

/* Once the run's files are listed: adds `data_loss` for each that loses something. For the others,
 * what the scan feared becomes a note. */
void overwrites_judge(Cage *cage, const Run *run);
