/* Named sets of paths that a command may write, and of secrets that it needs: the user's own, in
 * the file format of Cage, and those that are shipped for common tools. All that is returned is in
 * the arena. */
#pragma once

#include "engine/base/error.h"
#include "engine/base/vec.h"

typedef struct {
    const char *text; /* as written, with its variables */
    bool eval_symlinks;
    int line;
} PresetPath;

typedef VEC(PresetPath) PresetPaths;

typedef struct {
    const char *name;
    PresetPaths paths, secrets; /* a secret may also be a variable's name */
    bool allow_git;
} OwnPreset;

typedef struct {
    const char *command, *pattern; /* at least one is not NULL */
    Strings presets;
    int line;
} AutoPreset;

typedef struct {
    const char *path; /* NULL if there is no file */
    VEC(OwnPreset) presets;
    VEC(AutoPreset) automatic;
} PresetsFile;

/* `choice` is the value of --config. NULL is Cage's own file, which need not exist. */
bool presets_load(Arena *arena, const char *choice, PresetsFile *file, Error *error);

/* NULL if the file has none of that name. */
const OwnPreset *presets_own(const PresetsFile *file, const char *name);

typedef struct {
    const char *name, *summary;
    const char *variable; /* set to 1 for the command, unless it is set already; or NULL */
    const char *secrets; /* paths and variables that its tool needs, with spaces between; or NULL */
} ShippedPreset;

/* Ends with a row that has no name. */
extern const ShippedPreset presets_shipped[];

typedef enum { CACHE_FOLDER, CACHE_FILE, CACHE_JSON_FILE, CACHE_UNTRACKED_FOLDER } CacheKind;

typedef struct {
    const char *path; /* absolute and normal */
    CacheKind kind;
} Cache;

typedef struct {
    /* What the command line asks for. presets_apply adds to it. */
    Strings presets, allowed;
    bool allow_git, private_tmp;

    Strings secrets;    /* that the presets name, and only those */
    Strings variables;  /* of the shipped presets */
    VEC(Cache) missing; /* among `allowed`, for presets_prepare to make */
    Strings unset;      /* paths that were left out because a variable of theirs has no value */
    Strings warnings;
} Grants;

/* Adds the auto-presets of this command, the paths of every preset, and git's folder. It changes
 * nothing on disk. */
bool presets_apply(Arena *arena, const PresetsFile *file, const char *command, Grants *grants,
                   Error *error);

/* Makes the missing caches and sets the variables. A cache that cannot be made is a warning. */
void presets_prepare(Arena *arena, Grants *grants);

/* For engine/command. */

/* Expands $NAME and ${NAME}. False for any other use of $ that Cage would expand. `path` becomes
 * NULL if a variable is unset or empty, since what is left would name another place. */
bool presets_expand(Arena *arena, const char *text, const char **path);

/* The real paths of those that the package tools have, but for one that holds the home or the
 * working folder. */
Strings presets_package_caches(Arena *arena);

/* False if no preset of that name is shipped. */
bool presets_add_shipped(Arena *arena, const char *name, Grants *grants);
