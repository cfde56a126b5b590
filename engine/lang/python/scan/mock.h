/* mock.patch, and pytest's monkeypatch and mocker. A patch counts only where it surely holds. */
#pragma once

#include "engine/lang/python/scan/state.h"

/* A patcher holds an owner, a name and a replacement for each attribute. mock_make gives one, and
 * mock_make_started starts it too. */
Fold mock_make, mock_make_started, mock_start, mock_stop;
bool mock_is_patcher(Value value);

/* Each gives whether `patcher` is one. */
bool mock_enter(Scan *scan, Value patcher);
bool mock_decorate(Scan *scan, Value patcher, Value decorated);

/* Ends the patches that began after `scan->patches` had this length and `scan->patched` this value.
 */
void mock_leave(Scan *scan, size_t count, Value patched);

/* What stands in for this attribute, or an absent value. */
Value mock_find(Scan *scan, const Library *owner, const Symbol *name);

/* As scope_load, but a global or a built-in may be patched. */
Value mock_load(Scan *scan, Symbol *name);
