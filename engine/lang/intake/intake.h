/* Turns what a person pasted or saved into the exact program that is scanned, run, shown, hashed
 * and released. Input that is already Python keeps its bytes, and intake of its own result changes
 * nothing, unless that came from a notebook. Everything returned lives in the arena. */
#pragma once

#include "engine/lang/intake/answer.h"
#include "engine/lang/intake/decode.h"

/* Begins a comment that quotes code which intake could not make part of the program. The scan holds
 * a program that has one. */
#define INTAKE_UNCHECKED "# cagecheck: not checked: "

/* Fails for input that is empty, too large, not text, or a diff. Text that merely does not parse is
 * passed on, for the scan to name the line. `name` is only a hint of the format, and may be NULL.
 */
bool intake_read(Arena *arena, const char *name, Bytes input, Source *source, Error *error);

/* The user's files, by their paths from the folder in which the code starts. */
typedef struct {
    Strings (*list)(const void *context, Arena *arena); /* those that code may lie in */
    Bytes (*read)(const void *context, Arena *arena, const char *name); /* or no data */
} UserFiles;

/* What was given, with what the person asks of it. All but `input` may be zero. */
typedef struct {
    const char *name;
    Bytes input;
    const char *pick; /* blocks of an answer, by number or name, with commas between */
    bool wants_tests; /* an answer's test is to be the program */

    /* Whether the user has such a file, which then counts and not an answer's sample of it. */
    bool (*has_file)(const void *context, const char *name);
    const void *context;

    /* The rest is for script.h. */
    bool rehearses;
    const Language *language; /* where that is known */
    const UserFiles *files;   /* that an answer may change */
    const char *into;         /* the one that it is to change, or "." for each that it names */
} Paste;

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
