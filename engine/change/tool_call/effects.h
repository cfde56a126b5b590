/* What one tool call of a coding agent would do, worked out before it does it: the files that it
 * changes and the Python that it runs. Files are only read, and nothing is started. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/change/tool_call/search.h"

#define AUTO_EFFECTS CLEANUP(effects_free)

typedef enum {
    FILE_WRITTEN,  /* it will hold `after` */
    FILE_COPIED,   /* from another Python file, so none of it is new; `after` may be absent */
    FILE_UNKNOWN,  /* only running the command would tell what it holds */
    FILE_BAD_EDIT, /* an edit does not apply to it, and the agent's tool may guess */
    FILE_REMOVED,  /* or moved away, with all that is under it */
    FILE_TOUCHED,  /* changed in some way that brings no Python */
} FileEffectKind;

typedef struct {
    FileEffectKind kind;
    const char *name; /* absolute and normal */
    const char *path; /* the same with links resolved */
    Bytes after;
    Bytes copied;    /* what an earlier step of the call copied there, if one did */
    const char *why; /* for FILE_UNKNOWN and FILE_BAD_EDIT */
} FileEffect;

typedef struct {
    const char *name;
    const char *path; /* of a script, with links resolved; NULL for text within the command */
    Bytes text;
    const char *folder; /* where text within the command starts */
    bool only_examples; /* what runs is effects_examples of the text */
} Program;

/* A `cagecheck` command. */
typedef struct {
    Strings words; /* after the program's name; they may hold gaps */
    const char *folder;
    const char *redirected_by; /* a variable that it sets to move the policy or record; or NULL */
    bool is_guess;             /* another program got these words, and may take them for text */
} OwnCall;

/* `Effects effects = {0}` is ready. A NUL follows all bytes in it. */
typedef struct {
    Arena arena;
    const char *folder;      /* where the agent works */
    VEC(FileEffect *) files; /* in order; one file may be there more than once */
    VEC(Program) programs;
    Strings unknown; /* why Python that would run cannot be read, a clause each */
    VEC(OwnCall) own_calls;
    VEC(FileSearch) searches;
    Map latest; /* by path */
} Effects;

/* Paths that are given are absolute. */
FileEffect *effects_add(Effects *effects, FileEffectKind kind, const char *path);
void effects_write(Effects *effects, const char *path, Bytes bytes);

/* The last thing that the call has done to the file's content, or NULL. */
FileEffect *effects_latest(Effects *effects, const char *path);

/* The file as the call has left it so far. The data is NULL if there is none; `why` is set only if
 * there is one that cannot be read, or is longer than `limit`. */
Bytes effects_read(Effects *effects, const char *path, size_t limit, const char **why);

/* The same for the file as it is now. */
Bytes effects_read_disk(Arena *arena, const char *path, size_t limit, const char **why);

/* The Python after each >>> and ... in a text, on the lines where it stood. */
Bytes effects_examples(Arena *arena, Bytes text);

/* Fails once the call has taken more files or memory than are allowed. */
bool effects_in_bounds(const Effects *effects, Error *error);

void effects_free(Effects *effects);
