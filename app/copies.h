/* Finds forgotten code in what other checks were given and printed. */
#pragma once

#include "engine/receipt/receipt.h"

/* A word that every copy of the source has, however it is escaped; or NULL. */
const char *copies_word(Arena *arena, Bytes source);

/* Whether the text holds the source of `forgotten`: as it is, in a notebook or an answer, or in a
 * JSON string. */
bool copies_in_text(Bytes text, const Receipt *forgotten);

/* Whether the receipt has it in an argument or in its output. */
bool copies_in_run(const Receipt *receipt, const Receipt *forgotten);

/* Empties those arguments and the inputs with these hashes, and takes out whatever could quote
 * the code. */
void copies_remove(Receipt *receipt, const Receipt *forgotten, const Strings *hashes);
