/* What a shell script or an agent's tool call would do, worked out before it does it: the files
 * that it changes and the code that it runs. Files are only read, and nothing is started. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/lang/language.h"
#include "engine/lang/shell/scan/file_search.h"

#define AUTO_EFFECTS CLEANUP(effects_free)

typedef enum {
    FILE_WRITTEN,  /* it will hold `after` */
    FILE_COPIED,   /* from another file of its language, so none of it is new; `after` may be absent
                    */
    FILE_UNKNOWN,  /* only running the command would tell what it holds */
    FILE_BAD_EDIT, /* an edit does not apply to it, and the agent's tool may guess */
    FILE_REMOVED,  /* or moved away, with all that is under it */
    FILE_TOUCHED,  /* changed in some way that brings no code */
} FileEffectKind;

typedef struct {
    FileEffectKind kind;
    const char *name; /* absolute and normal */
    const char *path; /* the same with links resolved */
    Bytes after;
    Bytes copied;      /* what an earlier step of the call copied there, if one did */
    const char *why;   /* for FILE_UNKNOWN and FILE_BAD_EDIT */
    const char *from;  /* for FILE_COPIED, with links resolved */
    int line;          /* of the shell's command, which has judged the path; else 0 */
    bool is_fetched;   /* it holds a download */
    bool lists_secret; /* it holds names, of which one may be a secret's */
    bool is_early;     /* nothing of the call has run before it */
} FileEffect;

typedef struct {
    const char *name;
    const char *path; /* of a script, with links resolved; NULL for text within the command */
    Bytes text;
    const char *folder; /* where it starts */
    bool only_examples; /* what runs is effects_examples of the text */
    const Language *language;
    int line;
} Program;

/* A `cagecheck` command. */
typedef struct OwnCall {
    Strings words; /* after the program's name; they may hold gaps */
    const char *folder;
    const char *redirected_by; /* a variable that it sets to move the policy or record; or NULL */
    bool is_guess;             /* another program got these words, and may take them for text */
    int line;
} OwnCall;

/* `Effects effects = {0}` is ready. A NUL follows all bytes in it. */
typedef struct Effects {
    Arena arena;
    const char *folder;          /* where the agent works */
    const char *command, *start; /* the call's shell text, or NULL, and the folder it starts in */
    bool is_script;              /* it may run anywhere, so nothing is asked of the disk */
    bool is_typed_into;          /* the agent can write to its standard input later, unseen */
    const char *unread,
        *instead;       /* why not all of the call can be judged, and the way out; or NULL */
    Findings *findings; /* for the shell's own deeds, under a workplace's policy; or NULL */
    /* What a unified diff or a patch in Codex's form does. NULL where they are not followed. */
    bool (*follow_diff)(struct Effects *effects, const char *folder, const char *text,
                        Error *error);
    bool (*follow_patch)(struct Effects *effects, const char *folder, const char *text,
                         Error *error);

    bool runs;               /* a program that could run the project's code, or change it unseen */
    bool brings_files;       /* that it does not name, as `git stash pop` does */
    bool commits;            /* or could hand it on in another way of git's */
    Strings inserted;        /* what an editor such as sed puts into Python, until something runs */
    VEC(FileEffect *) files; /* in order; one file may be there more than once */
    VEC(Program) programs;
    Strings unknown; /* why Python that would run cannot be read, a clause each */
    VEC(OwnCall) own_calls;
    VEC(FileSearch) searches;
    Map latest; /* by path */
} Effects;

/* Paths that are given are absolute, but in a script. */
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
