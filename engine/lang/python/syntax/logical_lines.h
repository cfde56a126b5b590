#pragma once

#include "engine/lang/language.h"

LogicalLines py_logical_lines(Arena *arena, Bytes source);
