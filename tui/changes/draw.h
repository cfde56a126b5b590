/* Lays the Changes page out: the list beside the diff, or above it where there is no room. */
#pragma once

#include "tui/changes/page.h"

/* Inside a box that is already drawn. */
void changes_page_draw(ChangesPage *page, Rect box, bool focused);
