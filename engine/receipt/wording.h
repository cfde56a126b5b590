/* A receipt in words, shared by the command line and the console. Results live in the arena. They
 * quote the snippet, so they are untrusted text like the receipt itself. */
#pragma once

#include "engine/receipt/receipt.h"

/* A finding as a person reads it: what the scan and the cage both saw is one. */
typedef struct {
    const Finding *finding;
    const char *seen_by; /* "scan", "cage" or "scan and cage" */
    const char *place;   /* "line 5" or "util.py line 5"; NULL without a line */
    const char *code;    /* that line without its indentation, or NULL */
} WordedFinding;

typedef VEC(WordedFinding) WordedFindings;

/* Those that block or hold, worst first. Notes are in wording_coverage and wording_probes. */
WordedFindings wording_findings(Arena *arena, const Receipt *receipt);

/* Gives each finding its `code`, for one that is to outlive the source. */
void wording_quote_lines(Arena *arena, Receipt *receipt);

/* "1 block, 0 holds", counted as wording_findings lists them. */
const char *wording_counts(Arena *arena, const WordedFindings *findings);

/* How far the code got: "not dispatched: ...", "ran to its end ...", "stopped by the cage ...". */
const char *wording_outcome(Arena *arena, const Receipt *receipt);

/* What the verdict does not vouch for, a sentence each: functions that never ran, files that it
 * would write in a real folder, paths that only a caller will supply, tests, and what of its
 * project was not scanned. */
Strings wording_coverage(Arena *arena, const Receipt *receipt);

/* The harmless probes that were refused, in one short line; NULL if there were none. */
const char *wording_probes(Arena *arena, const Receipt *receipt);

/* "landlock, seccomp, namespaces; Python 3.12 (/usr/bin/python3)"; NULL if nothing ran. */
const char *wording_cage(Arena *arena, const Receipt *receipt);

/* The id as it is shown in lists: its first eight digits. */
const char *wording_short_id(Arena *arena, const char *id);

/* "cagecheck replay 7f3a9c1e52d04b6a" */
const char *wording_replay(Arena *arena, const Receipt *receipt);

/* One short line that tells this program from others in a list. */
const char *wording_title(Arena *arena, const Receipt *receipt);

/* A program's bytes as valid text, with the lines that findings count. */
const char *wording_source(Arena *arena, Bytes source);
