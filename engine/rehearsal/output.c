#include "engine/rehearsal/output.h"

#include "engine/base/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

int printed_open(Printed *printed)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0)
        fd_close(&ends[1]);
    *printed = (Printed){ends[0]};
    return ends[1];
}

static size_t part_of(const RehearsalRequest *request)
{
    return request->limits.output / 4;
}

static void keep_last(Buf *text, size_t size)
{
    if (text->size <= size)
        return;
    memmove(text->data, text->data + text->size - size, size);
    buf_resize(text, size);
}

bool printed_collect(Printed *printed, const RehearsalRequest *request, int stream)
{
    char piece[1 << 16];
    ssize_t got = printed->fd < 0 ? -1 : read(printed->fd, piece, sizeof piece);
    if (!got)
        fd_close(&printed->fd);
    if (got <= 0)
        return false;
    if (request->onlooker.context)
        request->onlooker.on_output(request->onlooker.context, stream, (Bytes){piece, (size_t)got});
    size_t first = MIN((size_t)got, part_of(request) - printed->start.size);
    buf_add(&printed->start, piece, first);
    buf_add(&printed->end, piece + first, (size_t)got - first);
    printed->size += (size_t)got;
    if (printed->end.size > 2 * part_of(request))
        keep_last(&printed->end, part_of(request));
    return true;
}

/* It is cut between lines, so that no credential is left in halves that would not be masked. */
Bytes printed_finish(Arena *arena, Printed *printed, const RehearsalRequest *request)
{
    Buf *start = &printed->start, *end = &printed->end;
    keep_last(end, part_of(request));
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
    fd_close(&printed->fd);
    return text;
}
