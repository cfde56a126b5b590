/* Bytes to text, as CPython decodes a source file. */
#pragma once

#include "engine/base/error.h"
#include "engine/lang/language.h"

/* Of a program or a paste; and of a file, which may be a notebook with large outputs. */
enum { INTAKE_LIMIT = 8 * 1024 * 1024, INTAKE_FILE_LIMIT = 100 * 1024 * 1024 };

/* Only decodes: for a program that is already exact, such as a stored source or an input file. */
bool intake_decode(Arena *arena, Bytes bytes, Source *source, Error *error);
