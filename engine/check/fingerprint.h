/* What makes a finding the one that a person approved: its rule, its target, and all that its
 * statement says, with those that give it its values. Layout, comments, its line number
 * and the rest of the file do not count. For a credential or a hidden character it is its lines.
 * Where the rule is about the file as a whole, it is every byte. */
#pragma once

#include "engine/finding/finding.h"
#include "engine/lang/language.h"

/* Sets `fingerprint` and `alike` of each hold that the scan found in this source. It comes before
 * they are masked. */
void fingerprint_findings(Findings *findings, const Source *source);

/* The words of the statement that has this line, or none. */
Bytes fingerprint_statement(const LogicalLines *statements, int line);
