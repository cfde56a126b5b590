/* Names what a rehearsal is refused. No wall rests on it, but that it knows the folders' secrets.
 */
#pragma once

#include "engine/rehearsal/state.h"

/* Makes itself the listener of the shadow and the view, and the sandbox's observer. */
void judges_attend(Rehearsal *rehearsal);

/* Adds a finding that holds the run at least, and ends it. */
void judges_pass_limit(Rehearsal *rehearsal, RuleId rule, const char *limit);
