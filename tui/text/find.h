/* Looks for text. The case of ASCII letters counts only if what is wanted has a capital. */
#pragma once

#include "engine/base/mem.h"

/* The offset of the first match that starts at `from` or later, or backwards of the last that
 * starts before it. With none, the text's size. */
size_t find_text(Bytes text, size_t from, const char *wanted, bool backwards);

/* The same, but it goes round the end. */
size_t find_round(Bytes text, size_t from, const char *wanted, bool backwards);
