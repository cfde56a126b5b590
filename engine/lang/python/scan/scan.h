#pragma once

#include "engine/lang/language.h"

void py_scan(const Source *source, Parsed *parsed, const char *file, Findings *findings);

/* Adds the modules that the scan sees imported, by whatever way their names are made. */
void py_scan_imports(Arena *arena, Bytes text, const Policy *policy, ModuleImports *imports);
