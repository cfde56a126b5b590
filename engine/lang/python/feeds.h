/* Which other statements give a statement its values, by their words alone: those that assign to a
 * name that it uses or call a method of one, and so on for the names that they use. They are looked
 * for where they can run before it in its own function, outside every function, and anywhere for
 * a name that is declared global. */
#pragma once

#include "engine/lang/language.h"

/* Language's `read_feeds` and `add_feeds`. */
Feeds *py_feeds_read(Arena *arena, Bytes text, const LogicalLines *statements);
bool py_feeds_add(const Feeds *feeds, const LogicalLine *statement, Buf *out);
