/* Names what a rehearsal is refused. No wall rests on it, but that it knows the folders' secrets.
 */
#pragma once

#include "engine/rehearsal/state.h"

/* Makes itself the listener of the shadow and the view, and the sandbox's observer. */
void judges_attend(Rehearsal *rehearsal);

/* A script's folder outside shows only the code, so a listing of it is no true one, and counts as
 * the read that it would be. The second finds those of a run that has ended. */
void judges_see_listing(Rehearsal *rehearsal, const char *path);
void judges_find_listings(Rehearsal *rehearsal);
