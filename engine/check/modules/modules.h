/* The modules of its project that code can import. They run as its own, so what is uncommitted in
 * them is scanned with it, and its receipt names their bytes. */
#pragma once

#include "engine/lang/intake/intake.h"
#include "engine/receipt/receipt.h"

typedef struct ModuleSearch ModuleSearch;

#define AUTO_MODULE_SEARCH CLEANUP(modules_search_free)

/* Adds to `findings`, which has a surveyed project, and fills `found` in the findings' arena. */
ModuleSearch *modules_search_new(Findings *findings, ProjectModules *found);

/* Follows the imports of the source and its inputs, whether or not their lines would run. */
bool modules_scan(ModuleSearch *search, const Source *source, bool pytest, Error *error);

/* The same from the modules that a run imported, however it found them. */
bool modules_scan_imported(ModuleSearch *search, const Strings *names, Error *error);

void modules_search_free(ModuleSearch **search);

/* Lists the modules among the run's `made` files that bring no new finding and no new module. With
 * just those bytes, they count below as the receipt's own. */
void modules_note_written(Receipt *receipt, const Policy *policy);
bool modules_was_written(const Receipt *receipt, const char *name, const char *sha256);

Map modules_by_name(Arena *arena, const Receipt *receipt);

/* Whether a file of this name would be imported from one of the places that were sought. */
Map modules_sought(Arena *arena, const Receipt *receipt);
bool modules_is_sought(const Map *sought, const char *name);

/* A module under `root` that is not as the receipt has it: rewritten, new, or, unless `partly`,
 * gone. Unless `partly`, an input is sought where it was read, and may be gone. NULL for none. */
const char *modules_changed(Arena *arena, const Receipt *receipt, const char *root, bool partly);

/* A module of `receipt` that `other` does not have with the same bytes, or NULL. */
const char *modules_not_in(const Receipt *receipt, const Receipt *other);
