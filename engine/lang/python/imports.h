#pragma once

#include "engine/lang/language.h"

/* Import statements, and names that are given as text. */
ModuleImports py_imports(Arena *arena, Bytes text);
