#include "engine/rehearsal/output.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

static void keep_last(Buf *text, size_t size)
{
    if (text->size <= size)
        return;
    memmove(text->data, text->data + text->size - size, size);
    buf_resize(text, size);
}

void printed_add(Printed *printed, Bytes piece)
{
    size_t first = MIN(piece.size, printed->part - printed->start.size);
    buf_add(&printed->start, piece.data, first);
    buf_add(&printed->end, piece.data + first, piece.size - first);
    printed->size += piece.size;
    if (printed->end.size > 2 * printed->part)
        keep_last(&printed->end, printed->part);
}

/* It is cut between lines, so that no credential is left in halves that would not be masked. */
Bytes printed_finish(Arena *arena, Printed *printed)
{
    Buf *start = &printed->start, *end = &printed->end;
    keep_last(end, printed->part);
    if (printed->size > start->size + end->size) {
        const char *last = memrchr(buf_text(start), '\n', start->size),
                   *first = memchr(buf_text(end), '\n', end->size);
        buf_resize(start, last ? (size_t)(last + 1 - start->data) : 0);
        keep_last(end, first ? (size_t)(end->data + end->size - first - 1) : 0);
        buf_printf(start, "[%" PRIu64 " bytes are left out]\n",
                   printed->size - start->size - end->size);
    }
    buf_add(start, buf_text(end), end->size);
    Bytes text = arena_bytes(arena, buf_bytes(start));
    buf_free(start);
    buf_free(end);
    return text;
}
