/* Reads the user's files outside any cage, for intake and the scan. */
#pragma once

#include "engine/lang/intake/intake.h"
#include "engine/rehearsal/rehearsal.h"

#include <sys/stat.h>

/* Gives no data for what is no plain file, is closed to the code, or is a link to elsewhere. `info`
 * is from before it was read. */
Bytes user_files_read(Arena *arena, const Policy *policy, const char *path, struct stat *info);

/* Lets an answer change those of the request's folders. */
void user_files_offer(const RehearsalRequest *request, Paste *paste);
