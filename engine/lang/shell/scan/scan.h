/* The scan of a shell script, by the yardstick of engine/policy/workplace.h. */
#pragma once

#include "engine/lang/shell/scan/effects.h"

/* As a Language's. */
void shell_scan(const Source *source, Parsed *parsed, const char *file, Findings *findings);

/* For a command that is about to run, whose findings `effects` collects: follows it, and adds the
 * credentials that it holds or writes. The code that it runs and writes is left to the caller. */
bool shell_scan_live(Effects *effects, Error *error);

/* The credentials that a write brings into a file which is not code. */
void shell_scan_written(Effects *effects, const FileEffect *file, Findings *findings);
