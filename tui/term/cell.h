/* How untrusted bytes fall into the screen's columns. Drawing, wrapping and cursor movement all
 * measure here, so they agree. */
#pragma once

#include "engine/base/mem.h"

#include <wchar.h>

enum { CELL_TEXT_LIMIT = 10 };

/* One character with its combining marks. */
typedef struct {
    size_t size; /* in bytes of the input */
    int width;
    bool spelled; /* a terminal would obey, hide or garble it, so `text` is an escape like \x1b */
    wchar_t text[CELL_TEXT_LIMIT + 1];
} Cell;

/* Reads the first cell of non-empty bytes. `column` is where it stands, which a tab needs. */
Cell cell_read(Bytes bytes, int column);

int cell_width(Bytes bytes);

/* How many of the bytes fit in this many columns. */
size_t cell_fit(Bytes bytes, int columns);

/* Whether the locale is UTF-8. If not, only ASCII is drawn. */
bool cell_unicode(void);
