/* Which words differ between a line and the one that takes its place. */
#pragma once

#include "tui/text/spans.h"

/* Adds to each side's spans, which start empty, its `plain` and `marked` roles. Lines that share
 * little get no marks. */
void changed_words_mark(const Bytes lines[2], const Role plain[2], const Role marked[2],
                        Spans spans[2]);
