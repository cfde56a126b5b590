/* What a rehearsal prints. */
#include "engine/rehearsal/state.h"

#include <inttypes.h>
#include <sys/param.h>

static void keep_last(Buf *text, size_t size)
{
    buf_drop(text, text->size - MIN(size, text->size));
}

static size_t part_of(const Rehearsal *rehearsal)
{
    return rehearsal->request->limits.output / 4;
}

void printed_add(void *context, int stream, Bytes piece)
{
    Rehearsal *rehearsal = context;
    const Onlooker *onlooker = &rehearsal->request->onlooker;
    if (onlooker->context)
        onlooker->on_output(onlooker->context, stream, piece);
    Printed *printed = &rehearsal->printed[stream];
    size_t first = MIN(piece.size, part_of(rehearsal) - printed->start.size);
    buf_add(&printed->start, piece.data, first);
    buf_add(&printed->end, piece.data + first, piece.size - first);
    printed->size += piece.size;
    if (printed->end.size > 2 * part_of(rehearsal))
        keep_last(&printed->end, part_of(rehearsal));
}

/* It is cut between lines, so that no credential is left in halves that would not be masked. */
Bytes printed_finish(Rehearsal *rehearsal, int stream)
{
    Printed *printed = &rehearsal->printed[stream];
    Buf *start = &printed->start, *end = &printed->end;
    keep_last(end, part_of(rehearsal));
    if (printed->size > start->size + end->size) {
        const char *last = memrchr(buf_text(start), '\n', start->size),
                   *first = memchr(buf_text(end), '\n', end->size);
        buf_resize(start, last ? (size_t)(last + 1 - start->data) : 0);
        keep_last(end, first ? (size_t)(end->data + end->size - first - 1) : 0);
        buf_printf(start, "[%" PRIu64 " bytes are left out]\n",
                   printed->size - start->size - end->size);
    }
    buf_add(start, buf_text(end), end->size);
    Bytes text = arena_bytes(rehearsal->findings->arena, buf_bytes(start));
    buf_free(start);
    buf_free(end);
    return text;
}
