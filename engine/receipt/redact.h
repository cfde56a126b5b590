/* Makes a receipt safe to keep. A credential that is recognised anywhere in what the snippet was
 * given is masked everywhere, also where it stands with nothing to mark it as one, unless
 * it is code. */
#pragma once

#include "engine/check/cage/cage.h"

/* Masks every text of the receipt, makes it valid UTF-8 and copies it into the receipt's arena.
 * `ran` holds the run's raw output, or is NULL. `without_secrets` is text in that arena in which
 * secrets_find_in_python has found nothing, and so need not look again; it may be empty. */
void redact_receipt(Receipt *receipt, const CageResult *ran, Bytes without_secrets);

/* The same for the receipt of a whole command: its words, its paths and its policy. */
void redact_command(Receipt *receipt);

/* A source alone, masked as a receipt would keep it. */
Bytes redact_source(Arena *arena, Bytes source);
