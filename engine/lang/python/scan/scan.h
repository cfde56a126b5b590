/* The scan reads all of a program, called or not, and never runs it. The same source and policy
 * give the same findings. It keeps no memory: findings are copied into the collector. */
#pragma once

#include "engine/finding/finding.h"
#include "engine/lang/intake/intake.h"

/* `file` names the input file that this source is, or is NULL for the snippet. Code that does not
 * parse gives a syntax_error finding, and the statements around it are still scanned. */
void scan_source(const Source *source, const char *file, Findings *findings);

/* The same for the snippet, with what intake_read_parsing left in `parsed`. The scan writes in a
 * tree, so it takes that over and leaves `parsed` empty. */
void scan_parsed(const Source *source, PyParsed *parsed, Findings *findings);
