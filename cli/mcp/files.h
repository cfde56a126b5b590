/* What the file tools share. Every attempt is on record before its answer is given. */
#pragma once

#include "app/attempt.h"
#include "cli/mcp/tool.h"

enum { FILES_LIMIT = 8 * 1024 * 1024 };

/* Fails with errno, which is EFBIG past the limit. */
bool files_read(const RootFile *file, Buf *content);

/* The content as read_file shows it. */
Bytes files_masked(Arena *arena, const RootFile *file, Bytes content);

/* These leave the cause of a failure in the file.  */
bool files_find(ToolUse *use, RootUse purpose, RootFile *file);
bool files_is_regular(RootFile *file);

/* `receipt` is a position, or 0. */
bool files_record(ToolUse *use, AttemptState state, const char *reason, int64_t receipt,
                  Error *error);

/* Records the file's failure, and words it. Returns false. */
bool files_give_up(ToolUse *use, const RootFile *file, Error *error);
