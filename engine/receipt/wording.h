/* A receipt's findings, names and source in words. Results live in the arena. They quote
 * the snippet, so they are untrusted text like the receipt itself. */
#pragma once

#include "engine/finding/remedies.h"
#include "engine/receipt/receipt.h"

/* A finding as a person reads it: what the scan and the cage both saw is one. */
typedef struct {
    const Finding *finding;
    const char *seen_by;        /* "scan", "cage" or "scan and cage" */
    const char *place;          /* "line 5" or "util.py line 5"; NULL without a line */
    const char *code;           /* that line without its indentation, or NULL */
    const char *why, *instead;  /* its message and its rule's alternative, in the reader's terms */
    bool repeats;               /* an earlier finding has given that `instead` */
    const char *policy_line;    /* to offer here; or NULL */
    const char *no_policy_line; /* why it has none, if that is yet to be said; or NULL */
} WordedFinding;

typedef VEC(WordedFinding) WordedFindings;

/* Those that block or hold, worst first. */
WordedFindings wording_findings(Arena *arena, const Receipt *receipt, RemedyTerms terms);

/* What to write instead, in the language of the file that has the finding. */
const char *wording_alternative(Arena *arena, const Receipt *receipt, const Finding *finding,
                                RemedyTerms terms);

const char *wording_place(Arena *arena, const Finding *finding); /* as WordedFinding has it */

/* Gives each finding its `code`, for one that is to outlive the source. */
void wording_quote_lines(Arena *arena, Receipt *receipt);

/* "1 block, 0 holds", counted as wording_findings lists them. */
const char *wording_counts(Arena *arena, const WordedFindings *findings);

/* As text_size, rounded to two digits or more. */
const char *wording_rough_size(Arena *arena, uint64_t bytes);

/* The id as it is shown in lists: its first eight digits. */
const char *wording_short_id(Arena *arena, const char *id);

/* "cagecheck replay 7f3a9c1e52d04b6a" */
const char *wording_replay(Arena *arena, const Receipt *receipt);

/* One short line that tells this program from others in a list. */
const char *wording_title(Arena *arena, const Receipt *receipt);

/* A program's bytes as valid text, with the lines that findings count. */
const char *wording_source(Arena *arena, Bytes source);
