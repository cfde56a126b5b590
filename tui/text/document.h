/* The editor's text: exact bytes, their lines, a cursor, and the history of changes. Lines end
 * where Python ends them, at LF, CR LF or CR, so that they match a finding's numbers. */
#pragma once

#include "engine/base/buf.h"
#include "engine/base/vec.h"

typedef struct {
    size_t at, cursor_before;
    Buf removed, inserted;
    uint64_t step; /* the revision that it first made */
} UndoStep;

/* `Document document = {0}` is ready, and has one empty line. */
typedef struct {
    Buf text;
    size_t cursor;     /* an offset into the text */
    uint64_t revision; /* grows with every change, undo and redo */

    VEC(uint32_t) line_starts; /* of each line after the first */
    VEC(UndoStep) history;
    size_t done;         /* the changes before this index are in the text */
    size_t history_size; /* in bytes; past a bound, the oldest changes are forgotten */
    bool typing;         /* the last change may still grow */
} Document;

/* One step of the history. It leaves the cursor after the new text. */
void document_replace(Document *document, size_t at, size_t size, Bytes text);

/* Inserts at the cursor. The letters of one word are one step. */
void document_type(Document *document, Bytes text);

/* The step that was undone or redone; 0 if there is none. */
uint64_t document_undo(Document *document);
uint64_t document_redo(Document *document);

/* Lines count from 0, and come without their ending. */
size_t document_line_count(const Document *document);
size_t document_line_start(const Document *document, size_t line);
Bytes document_line(const Document *document, size_t line);
size_t document_line_at(const Document *document, size_t offset);

void document_free(Document *document);
