#pragma once

#include "engine/lang/language.h"

CodeShapes py_shapes(Arena *arena, Bytes source);
