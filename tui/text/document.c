#include "tui/text/document.h"

enum { HISTORY_LIMIT = 64 * 1024 * 1024 };

size_t document_line_count(const Document *document)
{
    return document->line_starts.len + 1;
}

size_t document_line_start(const Document *document, size_t line)
{
    return line ? document->line_starts.items[line - 1] : 0;
}

Bytes document_line(const Document *document, size_t line)
{
    const char *text = buf_text(&document->text);
    size_t start = document_line_start(document, line);
    size_t end = line < document->line_starts.len ? document_line_start(document, line + 1)
                                                  : document->text.size;
    while (end > start && (text[end - 1] == '\n' || text[end - 1] == '\r'))
        end--;
    return (Bytes){text + start, end - start};
}

size_t document_line_at(const Document *document, size_t offset)
{
    size_t low = 0, high = document->line_starts.len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (document->line_starts.items[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The lines that started after `at` and up to `old_end` give way to those of the new text. */
static void renumber(Document *document, size_t at, size_t old_end, size_t new_end)
{
    /* From one byte back, since an LF put after a CR joins its line ending. */
    size_t from = at ? at - 1 : 0, first = document_line_at(document, from);
    size_t kept = document_line_at(document, old_end), later = document->line_starts.len - kept;
    const char *data = document->text.data;
    VEC(uint32_t) fresh = {0};
    for (size_t each = from; each < new_end; each++)
        if (data[each] == '\n' || (data[each] == '\r' && data[each + 1] != '\n'))
            VEC_PUSH(NULL, &fresh, (uint32_t)each + 1);
    size_t count = first + fresh.len + later;
    while (document->line_starts.len <= count)
        VEC_PUSH(NULL, &document->line_starts, 0);
    document->line_starts.len = count;
    uint32_t *starts = document->line_starts.items;
    memmove(starts + first + fresh.len, starts + kept, later * sizeof *starts);
    for (size_t line = 0; line < fresh.len; line++)
        starts[first + line] = fresh.items[line];
    for (size_t line = first + fresh.len; line < count; line++)
        starts[line] += (uint32_t)(new_end - old_end);
    VEC_FREE(&fresh);
}

static void splice(Document *document, size_t at, size_t size, Bytes with)
{
    Buf *text = &document->text;
    size_t tail = text->size - at - size;
    buf_reserve(text, with.size);
    memmove(text->data + at + with.size, text->data + at + size, tail);
    memcpy(text->data + at, with.data, with.size);
    buf_resize(text, at + with.size + tail);
    renumber(document, at, at + size, at + with.size);
    document->cursor = at + with.size;
    document->revision++;
    document->typing = false;
}

static size_t change_size(const UndoStep *change)
{
    return sizeof *change + change->removed.size + change->inserted.size;
}

static void forget(Document *document, UndoStep *change)
{
    document->history_size -= change_size(change);
    buf_free(&change->removed);
    buf_free(&change->inserted);
}

static void forget_from(Document *document, size_t index)
{
    while (document->history.len > index)
        forget(document, &document->history.items[--document->history.len]);
}

static void record(Document *document, UndoStep change)
{
    forget_from(document, document->done);
    VEC_PUSH(NULL, &document->history, change);
    document->history_size += change_size(&change);

    UndoStep *changes = document->history.items;
    size_t dropped = 0;
    while (document->history_size > HISTORY_LIMIT && dropped + 1 < document->history.len)
        forget(document, &changes[dropped++]);
    document->history.len -= dropped;
    if (dropped)
        memmove(changes, changes + dropped, document->history.len * sizeof *changes);
    document->done = document->history.len;
}

void document_replace(Document *document, size_t at, size_t size, Bytes text)
{
    if (!size && !text.size)
        return;
    UndoStep change = {.at = at, .cursor_before = document->cursor};
    buf_add(&change.removed, buf_text(&document->text) + at, size);
    buf_add(&change.inserted, text.data, text.size);
    splice(document, at, size, buf_bytes(&change.inserted));
    change.step = document->revision;
    record(document, change);
}

void document_type(Document *document, Bytes text)
{
    if (!text.size)
        return;
    UndoStep *last = document->typing ? &document->history.items[document->done - 1] : NULL;
    if (last && last->at + last->inserted.size == document->cursor) {
        buf_add(&last->inserted, text.data, text.size);
        document->history_size += text.size;
        splice(document, document->cursor, 0, text);
    } else {
        document_replace(document, document->cursor, 0, text);
    }
    document->typing = text.data[0] != ' ' && text.data[0] != '\n';
}

uint64_t document_undo(Document *document)
{
    if (!document->done)
        return 0;
    const UndoStep *change = &document->history.items[--document->done];
    splice(document, change->at, change->inserted.size, buf_bytes(&change->removed));
    document->cursor = change->cursor_before;
    return change->step;
}

uint64_t document_redo(Document *document)
{
    if (document->done == document->history.len)
        return 0;
    const UndoStep *change = &document->history.items[document->done++];
    splice(document, change->at, change->removed.size, buf_bytes(&change->inserted));
    return change->step;
}

void document_free(Document *document)
{
    forget_from(document, 0);
    VEC_FREE(&document->history);
    VEC_FREE(&document->line_starts);
    buf_free(&document->text);
    *document = (Document){0};
}
