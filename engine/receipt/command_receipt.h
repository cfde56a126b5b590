/* The receipt of a whole command. */
#pragma once

#include "engine/receipt/receipt.h"

/* `receipt` is empty but for its arena, which holds `raw`. It is filled in, and masked. */
void command_receipt_make(Receipt *receipt, const CommandRun *raw, const Policy *policy);
