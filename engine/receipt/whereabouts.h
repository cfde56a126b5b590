/* Where a receipt's code stood. */
#pragma once

#include "engine/receipt/receipt.h"

/* The folder that it was checked for, or ran in; or NULL. */
const char *whereabouts_folder(const Receipt *receipt);

/* The file that its code was in, absolute; or NULL. */
const char *whereabouts_path(Arena *arena, const Receipt *receipt);

/* Fills in what it lacks of `path`, `repository` and `commit`, as the disk has them now. */
void whereabouts_find(Receipt *receipt);
