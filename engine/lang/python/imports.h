#pragma once

#include "engine/lang/language.h"

/* Import statements, and names that are given as text or worked out. */
ModuleImports py_imports(Arena *arena, Bytes text, const Policy *policy);
