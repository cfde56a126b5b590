/* Parts a set of changes into a few folds of like ones, so that what is unlike the rest stands
 * alone. No file is read. */
#pragma once

#include "engine/change/loss/impact.h"
#include "engine/change/shown.h"

typedef struct {
    const Change *change;
    const Impact *impact;
    const char *path, *from; /* as shown_path gives them */
    ChangeVerb verb;
    bool is_journal; /* a database changes through it alone, and `path` is the database's */
    size_t journals; /* further changes that are part of this database's */
} FoldItem;

/* In the order in which they are shown. Only the first three are parted further. What is generated
 * goes with the caches. */
typedef enum {
    FOLD_HELD,
    FOLD_RISKY,
    FOLD_FILES,
    FOLD_REPOSITORY,
    FOLD_FOLDERS,
    FOLD_CACHES
} FoldKind;

typedef struct {
    FoldKind kind;
    VEC(FoldItem *) items;              /* never none. Those of files and folders have one verb */
    const RepositoryImpact *repository; /* in which they all lie; or NULL */
} Fold;

typedef VEC(Fold) Folds;

/* Each change lies in just one. Held ones come first, and then the small before the large. */
Folds folds_make(Arena *arena, const Changes *changes, const Impacts *impacts, const char *base);

/* The deepest folder that holds all its paths, or all the former ones: "a/b/", or "". */
Bytes fold_folder(const Fold *fold, bool former);

/* A path's ending with its dot, or "". */
Bytes fold_ending(const char *path);
