#include "cli/live_output.h"

#include "cli/progress.h"
#include "engine/base/file.h"
#include "engine/base/line.h"
#include "engine/base/text.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

enum { LONG_MS = 1000, MOST_WAITING = 256 * 1024, MOST_SHOWN = 4 * 1024 * 1024 };

/* A line that the terminal folded could pass for this program's own. No character is wider than it
 * has bytes. */
static void add_line(Buf *shown, Bytes line, size_t width)
{
    AUTO_BUF Buf visible = {0};
    line.size -= line.size && line.data[line.size - 1] == '\r';
    const char *redrawn = memrchr(line.data, '\r', line.size);
    if (redrawn)
        line = line_skip(line, (size_t)(redrawn + 1 - line.data));
    text_add_visible(&visible, line, false);
    Bytes rest = buf_bytes(&visible);
    do {
        size_t size = MIN(rest.size, width);
        while (size < rest.size && (rest.data[size] & 0xc0) == 0x80)
            size--;
        buf_printf(shown, "  | %.*s\n", (int)size, rest.data);
        rest = line_skip(rest, size);
    } while (rest.size);
}

/* A credential is known only once its line has ended, and a key once its block has. */
static size_t whole_part(Bytes text)
{
    for (const char *at = text.data, *end = at + text.size;
         (at = memmem(at, (size_t)(end - at), "-----BEGIN", strlen("-----BEGIN"))); at++)
        if (!memmem(at, (size_t)(end - at), "-----END", strlen("-----END"))) {
            text.size = (size_t)(at - text.data);
            break;
        }
    const char *last = memrchr(text.data, '\n', text.size);
    return last ? (size_t)(last + 1 - text.data) : 0;
}

static void show_waiting(LiveOutput *live, Buf *waiting, bool all)
{
    enum { MARGIN = 4, NARROWEST = 12 };
    size_t size = all ? waiting->size : whole_part(buf_bytes(waiting));
    if (!size || live->shown > MOST_SHOWN)
        return;
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf shown = {0};
    size_t width = isatty(STDERR_FILENO) ? MAX(progress_columns(), NARROWEST) - MARGIN : SIZE_MAX;
    Bytes text =
        secrets_mask_known(&arena, arena_bytes(&arena, (Bytes){waiting->data, size}), &live->known);
    for (Bytes line; line_next(&text, &line);)
        add_line(&shown, line, width);
    buf_drop(waiting, size);
    if ((live->shown += shown.size) > MOST_SHOWN)
        buf_add_text(&shown, "Of the rest of its output, the receipt has the end.\n");
    progress_erase();
    (void)fd_write_all(STDERR_FILENO, buf_bytes(&shown));
}

static void on_output(void *context, int stream, Bytes piece)
{
    LiveOutput *live = context;
    Buf *waiting = &live->waiting[stream];
    buf_add(waiting, piece.data, piece.size);
    if (waiting->size <= MOST_WAITING)
        return;
    /* No terminal keeps up with a flood, and nobody reads one. */
    size_t whole = whole_part(buf_bytes(waiting));
    whole = whole ? whole : waiting->size;
    Buf rest = {0};
    buf_printf(&rest, "[%zu bytes are left out]\n", whole);
    buf_add(&rest, waiting->data + whole, waiting->size - whole);
    buf_free(waiting);
    *waiting = rest;
}

static void on_progress(void *context, int64_t ms, uint64_t files)
{
    LiveOutput *live = context;
    live->is_long = ms >= LONG_MS;
    if (!live->is_long)
        return;
    for (size_t stream = 0; stream < ARRAY_LEN(live->waiting); stream++)
        show_waiting(live, &live->waiting[stream], false);
    AUTO_FREE char *line = mem_printf(
        "Rehearsing: %" PRId64 " s, %" PRIu64 " names used. Ctrl-C stops it.", ms / 1000, files);
    progress_say(line);
}

static void on_end(void *context)
{
    LiveOutput *live = context;
    for (size_t stream = 0; live->is_long && stream < ARRAY_LEN(live->waiting); stream++)
        show_waiting(live, &live->waiting[stream], true);
    progress_erase();
}

Onlooker live_output_start(LiveOutput *live, Bytes code, const Strings *args)
{
    AUTO_ARENA Arena arena = {0};
    secrets_learn(&live->known, code);
    (void)secrets_mask_words(&arena, args, &live->known);
    return (Onlooker){on_output, on_progress, on_end, live};
}

void live_output_free(LiveOutput *live)
{
    secrets_known_free(&live->known);
    buf_free(&live->waiting[0]);
    buf_free(&live->waiting[1]);
}
