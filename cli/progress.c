#include "cli/progress.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/text.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

enum { FIRST_MS = 200, EVERY_MS = 80, WIDEST = 40, USUAL_COLUMNS = 80 };

static volatile sig_atomic_t drawn;
static size_t total;
static int64_t next_ms = INT64_MAX; /* when it may be drawn again */

void progress_erase(void)
{
    static const char erase[] = "\r\033[K";
    if (drawn && write(STDERR_FILENO, erase, sizeof erase - 1) > 0)
        drawn = 0;
}

static void erase_and_die(int signal_number)
{
    progress_erase();
    (void)raise(signal_number);
}

void progress_start(size_t count)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGQUIT};
    if (!isatty(STDERR_FILENO) || text_equal(getenv("TERM"), "dumb"))
        return;
    struct sigaction before, action = {.sa_handler = erase_and_die, .sa_flags = (int)SA_RESETHAND};
    for (size_t at = 0; at < ARRAY_LEN(endings); at++)
        if (sigaction(endings[at], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(endings[at], &action, NULL);
    total = count;
    next_ms = clock_ms() + FIRST_MS;
}

/* In the background, the bar would overwrite what the user is typing. */
static bool in_background(void)
{
    pid_t owner = tcgetpgrp(STDERR_FILENO);
    return owner > 0 && owner != getpgrp();
}

size_t progress_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

/* A line that wraps cannot be erased. */
void progress_say(const char *line)
{
    if (!isatty(STDERR_FILENO) || text_equal(getenv("TERM"), "dumb") || in_background())
        return;
    AUTO_FREE char *shown = mem_printf("\r%.*s\033[K", (int)progress_columns() - 1, line);
    drawn = 1;
    (void)fd_write_all(STDERR_FILENO, bytes_of(shown));
}

void progress_show(size_t done)
{
    if (clock_ms() < next_ms)
        return;
    next_ms = clock_ms() + EVERY_MS;
    size_t columns = progress_columns();
    AUTO_FREE char *count = mem_printf("] %zu/%zu", done, total);
    if (columns < strlen(count) + 3)
        return;
    size_t width = MIN(columns - strlen(count) - 2, WIDEST);
    AUTO_FREE char *line = mem_printf("[%*s%s", (int)width, "", count);
    for (size_t at = 0; at < width; at++)
        line[1 + at] = at < done * width / total ? '#' : '.';
    progress_say(line);
}
