/* What the console keeps outside the database: its drafts, and the text that it last copied. */
#pragma once

#include "engine/receipt/receipt.h"

#define SAVED_DRAFTS "drafts"
#define SAVED_CODE "copied.py"
#define SAVED_PROMPT "copied.txt"

/* Removes the copied text, and each draft that holds this receipt's source. */
bool saved_text_forget(const Receipt *forgotten, Error *error);
