#pragma once

#include "engine/lang/language.h"

void py_scan(const Source *source, Parsed *parsed, const char *file, Findings *findings);
