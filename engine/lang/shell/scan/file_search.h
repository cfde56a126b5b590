/* Whether a `find` command may come upon a file, from its words alone. Nothing is walked. */
#pragma once

#include "engine/base/vec.h"

#define FIND_RUNS "-exec -execdir -ok -okdir"

typedef struct {
    const char *found; /* the normal path, ending in a gap, that stands for each file it finds */
    Strings starts;    /* absolute and normal; they may be patterns */
    Strings spelled;   /* the same as they were written */
    Strings expression;
    size_t action; /* the word that acts on what is found; past the end if it is only printed */
} FileSearch;

/* `path` is absolute and normal. With `or_above`, a folder that holds it counts too. A test that
 * cannot be worked out may go either way. */
bool file_search_may_find(const FileSearch *search, const char *path, bool or_above);
