#include "cli/live_output.h"

#include "cli/progress.h"
#include "engine/base/file.h"
#include "engine/base/line.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

enum { LONG_MS = 1000, MOST_SHOWN = 4 * 1024 * 1024 };

/* A line that the terminal folded could pass for this program's own. No character is wider than it
 * has bytes. */
static void add_line(Buf *shown, Bytes rest, size_t width)
{
    do {
        size_t size = MIN(rest.size, width);
        while (size < rest.size && (rest.data[size] & 0xc0) == 0x80)
            size--;
        buf_printf(shown, "  | %.*s\n", (int)size, rest.data);
        rest = line_skip(rest, size);
    } while (rest.size);
}

static void show_waiting(LiveOutput *live, bool all)
{
    enum { MARGIN = 4, NARROWEST = 12 };
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf shown = {0};
    Strings lines =
        live->shown > MOST_SHOWN ? (Strings){0} : live_lines_take(&live->lines, &arena, all);
    if (!lines.len)
        return;
    size_t width = isatty(STDERR_FILENO) ? MAX(progress_columns(), NARROWEST) - MARGIN : SIZE_MAX;
    VEC_EACH (line, &lines)
        add_line(&shown, bytes_of(*line), width);
    if ((live->shown += shown.size) > MOST_SHOWN)
        buf_add_text(&shown, "Of the rest of its output, the receipt has the end.\n");
    progress_erase();
    (void)fd_write_all(STDERR_FILENO, buf_bytes(&shown));
}

static void on_progress(void *context, int64_t ms, uint64_t files)
{
    LiveOutput *live = context;
    live->is_long = ms >= LONG_MS;
    if (!live->is_long)
        return;
    show_waiting(live, false);
    AUTO_FREE char *line = mem_printf(
        "Rehearsing: %" PRId64 " s, %" PRIu64 " names used. Ctrl-C stops it.", ms / 1000, files);
    progress_say(line);
}

static void on_installing(void *context, int64_t ms)
{
    (void)context;
    AUTO_FREE char *line =
        mem_printf("Installing its packages: %" PRId64 " s. Ctrl-C stops it.", ms / 1000);
    progress_say(line);
}

static void on_end(void *context)
{
    LiveOutput *live = context;
    if (live->is_long)
        show_waiting(live, true);
    progress_erase();
}

Onlooker live_output_start(LiveOutput *live, Bytes code, const Strings *args)
{
    Onlooker onlooker = live_lines_start(&live->lines, code, args);
    onlooker.on_progress = on_progress;
    onlooker.on_end = on_end;
    onlooker.on_installing = on_installing;
    return onlooker;
}

void live_output_free(LiveOutput *live)
{
    progress_erase();
    live_lines_free(&live->lines);
}
