/* The text of a theme file. docs/console.md gives the format, which later releases must read. */
#pragma once

#include "engine/base/arena.h"
#include "tui/term/theme.h"

/* What one file says, before what it inherits is filled in. */
typedef struct {
    Theme theme;
    bool has_full[ROLE_COUNT], has_basic[ROLE_COUNT];
    const char *inherit; /* or NULL */
    int inherit_line;
    const char *skipped; /* "line 3: ...", for the first name that this release lacks; or NULL */
} ThemeFile;

/* An error starts with "line N: ". The strings live in the arena. */
bool theme_file_parse(Arena *arena, const char *text, ThemeFile *file, Error *error);

/* Changes the roles that the file names, and no others. */
void theme_file_apply(const ThemeFile *file, Theme *theme);
