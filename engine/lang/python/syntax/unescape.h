/* Private to engine/lang/python/syntax: the backslash escapes of string and bytes literals. */
#pragma once

#include "engine/base/buf.h"

#include <stdbool.h>

/* Appends the value of a literal's body. Returns NULL, or a message about the first bad escape.
 * Sets `unknown` if U+FFFD stands for a character whose name it does not know. */
const char *unescape(Buf *out, Bytes body, bool bytes, bool *unknown);
