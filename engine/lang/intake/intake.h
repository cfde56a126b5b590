/* Turns what a person pasted or saved into the exact program that is scanned, run, shown, hashed
 * and released. Input that is already Python keeps its bytes, and intake of its own result changes
 * nothing, unless that came from a notebook. Everything returned lives in the arena. */
#pragma once

#include "engine/lang/intake/answer.h"
#include "engine/lang/intake/decode.h"
#include "engine/lang/intake/paste.h"

/* Begins a comment that quotes code which intake could not make part of the program. The scan holds
 * a program that has one. */
#define INTAKE_UNCHECKED "# cagecheck: not checked: "

/* Fails for input that is empty, too large, not text, or a diff. Text that merely does not parse is
 * passed on, for the scan to name the line. `name` is only a hint of the format, and may be NULL.
 */
bool intake_read(Arena *arena, const char *name, Bytes input, Source *source, Error *error);

/* As intake_read, for a caller that scans it next. To tell Python from a paste, intake parses it.
 * Where that was the very text of `source`, the empty `parsed` is given the tree. */
bool intake_take(Arena *arena, const Paste *paste, Source *source, Parsed *parsed, Error *error);

/* For a file that stays in a repository, where what intake left out would still be there to run: a
 * notebook gives every line of its code cells, and any other file is only decoded. */
bool intake_read_saved(Arena *arena, const char *name, Bytes input, Source *source, Error *error);

typedef enum { HEADER_ABSENT, HEADER_OMITS, HEADER_DECLARES } HeaderSays;

/* Whether the program's PEP 723 header lists a dependency of this module's name. */
HeaderSays intake_header_declares(const Source *source, const char *module);

/* The requirements, such as "rich>=13", that its PEP 723 header names, or its answer's `pip
 * install` lines and requirements.txt. None is a path or an address, or meant for another index. */
Strings intake_packages(Arena *arena, const Source *source);
