/* Two edits of one text, made into one. */
#pragma once

#include "engine/base/buf.h"

#define MERGE_MARK "<<<<<<< in the editor\n"

/* Appends the result. Where both changed the same or neighbouring lines, it has both versions
 * between marks as git writes them. Returns how many such conflicts there are. */
size_t merge_texts(Bytes base, Bytes mine, Bytes theirs, Buf *out);
