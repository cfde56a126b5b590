/* Whether a cage that was started ahead is what a new one would be. */
#pragma once

#include "engine/check/cage/state.h"

/* Before it starts. */
void ahead_begin(Cage *cage);

/* Of each call while it starts: notes the file that the call is about, as that is now. */
void ahead_note_call(Call *call);

/* Whether it has paused with nothing left that could act unwatched. */
bool ahead_can_wait(const Cage *cage);

/* Gives it the real request and findings. If this fails, the cage is only to be closed. */
bool ahead_adopt(Cage *cage, const CageRequest *request, Findings *findings);
