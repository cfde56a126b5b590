/* What intake is given. */
#pragma once

#include "engine/lang/language.h"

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
