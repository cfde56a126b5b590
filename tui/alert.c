#include "tui/alert.h"

#include "db/history.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/text.h"

#include <unistd.h>

#define OSC_9 "\033]9;CageCheck: "
#define OSC_777 "\033]777;notify;CageCheck;"

/* Another terminal may print an escape that it does not know. */
static const struct {
    const char *variable, *start, *escape;
} notifiers[] = {
    {"TERM", "xterm-kitty", "\033]99;;CageCheck: "},
    {"TERM", "xterm-ghostty", OSC_9},
    {"TERM", "foot", OSC_777},
    {"TERM", "rxvt-unicode", OSC_777},
    {"TERM_PROGRAM", "WezTerm", OSC_9},
    {"LC_TERMINAL", "iTerm2", OSC_9},
};

void alert_ring(Console *console, const char *words)
{
    enum { QUIET_MS = 1000 };
    if (console->options->no_bell || (console->rang_ms && clock_ms() - console->rang_ms < QUIET_MS))
        return;
    console->rang_ms = clock_ms();
    AUTO_BUF Buf out = {0};
    for (size_t at = 0; at < ARRAY_LEN(notifiers) && !out.size; at++)
        if (text_starts(text_or_empty(getenv(notifiers[at].variable)), notifiers[at].start))
            buf_printf(&out, "%s%s\033\\", notifiers[at].escape, words);
    buf_add_char(&out, '\a');
    fd_write_all(STDOUT_FILENO, buf_bytes(&out));
}

void alert_for_queue(Console *console, int64_t *seen)
{
    enum { LOOKED_AT = 4 };
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error shown_by_the_queue = {0};
    HistoryPage rows = {0};
    int64_t since = *seen;
    *seen = console->head;
    Db *db = since >= 0 && *seen > since && console->queue_size
                 ? console_db(console, &shown_by_the_queue)
                 : NULL;
    if (!db)
        return;
    (void)history_list(db, &(HistoryFilter){.queue = true, .after = since}, LOOKED_AT, &arena,
                       &rows, &shown_by_the_queue);
    VEC_EACH (row, &rows)
        if (!text_equal(row->origin, "console"))
            alert_ring(console, "something waits in the Queue");
}
