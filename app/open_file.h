/* A file that is open in the editor, and is saved in place without losing what was written to it
 * meanwhile. */
#pragma once

#include "db/record.h"

/* `OpenFile file = {0}` is none. Its owner's arena has all of it. */
typedef struct {
    const char *name, *path; /* as its receipts call it; and absolute */

    /* What it held when it was read or last saved. The data is NULL where the editor's text is not
     * made from that, as for a notebook: saving would then replace it, which takes a question. */
    Bytes base;
} OpenFile;

/* For bytes that were just read from the file, or written to it. */
OpenFile open_file_of(Arena *arena, const char *name, Bytes bytes);

/* The receipt's file, if it has one, and in `text` what to edit: the file itself while it is what
 * was checked or its hold waits, else the receipt's source. */
OpenFile open_file_of_record(Arena *arena, const Record *record, Bytes *text);

OpenFile open_file_copy(Arena *arena, const OpenFile *file);

typedef enum {
    SAVE_FAILED,
    SAVE_WRITTEN,
    SAVE_MERGED,   /* written, with what was changed meanwhile; `merged` has it */
    SAVE_CONFLICT, /* not written; `merged` has both versions, and `base` is now the file */
} SaveOutcome;

/* For a file that has a `base`. */
SaveOutcome open_file_save(Arena *arena, OpenFile *file, Bytes text, Buf *merged, Error *error);

/* Writes through a link and keeps the file's mode, as an editor would. `mode` is for a new file. */
bool open_file_overwrite(const char *path, Bytes text, mode_t mode, Error *error);
