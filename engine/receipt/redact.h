/* Makes a receipt safe to keep. A credential that is recognised anywhere in what the snippet was
 * given is masked everywhere, also where it stands with nothing to mark it as one, unless
 * it is code. */
#pragma once

#include "engine/receipt/receipt.h"

/* What a run printed: not masked, and not always UTF-8. */
typedef struct {
    Bytes out, err;
} RawOutput;

/* Masks every text of the receipt, makes it valid UTF-8 and copies it into the receipt's arena.
 * `printed` is needed if it has a run. `without_secrets` is text in that arena in which
 * the scan has found nothing, and so need not look again; it may be empty. */
void redact_receipt(Receipt *receipt, const RawOutput *printed, Bytes without_secrets);

/* The same for the receipt of a whole command: its words, its paths and its policy. */
void redact_command(Receipt *receipt);

/* A source alone, masked as a receipt would keep it. */
Bytes redact_source(Arena *arena, Bytes source);
