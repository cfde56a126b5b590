/* What the console keeps outside the database: its drafts, and the text that it last copied. */
#pragma once

#include "engine/base/error.h"

#define SAVED_DRAFTS "drafts"
#define SAVED_CODE "copied.py"
#define SAVED_PROMPT "copied.txt"

/* Removes the copied text, and each draft that holds this stored source. */
bool saved_text_forget(Bytes source, Error *error);
