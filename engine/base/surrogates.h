/* Agents written in JavaScript cut text between the halves of a character, and send one half. */
#pragma once

#include "engine/base/buf.h"

/* Turns each lone half in JSON text, which jansson refuses, into the U+FFFD that the agent itself
 * would write to a file or give to a program. No byte moves. */
void surrogates_mend(Buf *json);
