/* The text receipt, for a person at 80 columns and for the AI that it is quoted back to. */
#pragma once

#include "app/keep.h"
#include "app/record.h"

typedef enum {
    TEXT_BRIEF, /* a long list of findings or a long output is shortened, and says so */
    TEXT_WHOLE,
} TextLength;

void receipt_text_record(const Record *record, TextLength length);
void receipt_text_scan(const Receipt *receipt);
void receipt_text_kept(const Kept *kept);

/* The stored source, with line numbers. */
void receipt_text_source(const Receipt *receipt);
