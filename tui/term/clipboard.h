/* The terminal's clipboard, through OSC 52. */
#pragma once

#include "engine/base/mem.h"

/* False if this type of terminal has none, or the text is more than terminals take. True does not
 * prove that it arrived: a terminal may ignore the request, and never answers it. */
bool clipboard_send(Bytes text);
