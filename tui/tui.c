#include "tui/tui.h"

#include "engine/base/clock.h"
#include "engine/base/text.h"
#include "tui/alert.h"
#include "tui/commands.h"
#include "tui/dispatch.h"
#include "tui/screen.h"
#include "tui/term/terminal.h"
#include "tui/themes/chooser.h"
#include "tui/themes/load.h"

#include <errno.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

enum { KEYBOARD, SIGNALS, DATABASE, DIALOG, ERRAND, FIRST_VIEW };
enum { UNWATCHED_MS = 1000, READ_SIZE = 64 * 1024 };

typedef struct {
    Console *console;
    Input input;
    struct pollfd polled[FIRST_VIEW + VIEW_COUNT];
    bool changed; /* since the last frame */
    Buf drawn;    /* the console_scene of that frame */
    bool typed;   /* the last key was a letter, and was text */
    bool early;   /* input is waiting that came before the scene was drawn */
} Loop;

static Wait view_wait(const OpenView *open)
{
    return open->view->wait ? open->view->wait(open->state) : (Wait){-1, -1};
}

static Wait dialog_wait(Dialog *dialog)
{
    return dialog && dialog->kind->wait ? dialog->kind->wait(dialog) : (Wait){-1, -1};
}

/* With no input pending and no view waiting, this has no timeout: an idle console does nothing. */
static bool sleep_until_needed(Loop *loop)
{
    const Console *console = loop->console;
    Wait waits[FIRST_VIEW] = {
        [KEYBOARD] = {STDIN_FILENO, input_wait_ms(&loop->input, clock_ms())},
        [SIGNALS] = {terminal_signal_fd(), job_reap_stopped()},
        [DATABASE] = console->watching ? (Wait){console->watch, -1} : (Wait){-1, UNWATCHED_MS},
        [DIALOG] = dialog_wait(console->dialog),
        [ERRAND] = {job_is_running(&console->errand.job) ? console->errand.job.fd : -1, -1}};
    int timeout = -1;
    for (size_t at = 0; at < ARRAY_LEN(loop->polled); at++) {
        Wait wait = at < FIRST_VIEW ? waits[at] : view_wait(&console->views.items[at - FIRST_VIEW]);
        loop->polled[at] = (struct pollfd){wait.fd, POLLIN};
        if (wait.timeout_ms >= 0 && (timeout < 0 || wait.timeout_ms < timeout))
            timeout = wait.timeout_ms;
    }
    return poll(loop->polled, ARRAY_LEN(loop->polled), timeout) >= 0 || errno == EINTR;
}

static void read_keyboard(Loop *loop)
{
    char bytes[READ_SIZE];
    ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    if (size > 0)
        input_feed(&loop->input, (Bytes){bytes, (size_t)size}, clock_ms());
    else if (size == 0 || (errno != EINTR && errno != EAGAIN))
        loop->console->quitting = true;
}

static bool keyboard_is_silent(void)
{
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) == 0;
}

static bool input_waits(const Loop *loop)
{
    return input_wait_ms(&loop->input, 0) >= 0 || !keyboard_is_silent();
}

static long times_asleep(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* The keyboard is looked at just before the frame goes out: any later, a prompt answer to it could
 * pass for early. Only if the terminal kept the frame waiting does that look come too soon. */
static void draw(Loop *loop)
{
    AUTO_ARENA Arena arena = {0};
    screen_draw(loop->console);
    const char *scene = console_scene(loop->console, &arena);
    long slept = times_asleep();
    bool typed = input_waits(loop);
    draw_end();
    typed = typed || (times_asleep() != slept && input_waits(loop));
    loop->early = typed && (loop->early || !text_equal(scene, buf_text(&loop->drawn)));
    buf_resize(&loop->drawn, 0);
    buf_add_text(&loop->drawn, scene);
}

static bool finish_view(const Console *console, bool at_rest)
{
    const OpenView *current = console->current;
    return current->view->finish && current->view->finish(current->state, at_rest);
}

/* `now` is when the keyboard was last seen silent. Were it read later, time that this process
 * spent busy or waiting for a processor would pass for a pause, and cut a paste in two. */
static void dispatch_input(Loop *loop)
{
    int64_t now = clock_ms();
    if (!keyboard_is_silent())
        return;
    InputEvent event;
    while (!loop->console->quitting && input_next(&loop->input, now, &event)) {
        AUTO_ARENA Arena arena = {0};
        (void)finish_view(loop->console, false);
        console_refresh(loop->console);
        (void)finish_view(loop->console, false);
        event.early = loop->early ||
                      !text_equal(console_scene(loop->console, &arena), buf_text(&loop->drawn));
        loop->typed = event.kind == INPUT_KEY && keys_is_printable(event.key) &&
                      !loop->console->dialog && console_is_typing(loop->console);
        dispatch_event(loop->console, &event);
        loop->changed = true;
    }
    loop->early &= input_wait_ms(&loop->input, now) >= 0;
}

static void wake_views(Loop *loop)
{
    Dialog *dialog = loop->console->dialog;
    if (dialog && dialog->kind->wake &&
        (loop->polled[DIALOG].revents || dialog_wait(dialog).timeout_ms >= 0))
        loop->changed |= dialog->kind->wake(dialog);
    if (loop->polled[ERRAND].revents)
        loop->changed |= console_wake_errand(loop->console);
    const struct pollfd *polled = loop->polled + FIRST_VIEW;
    VEC_EACH (open, &loop->console->views)
        if (polled++->revents || view_wait(open).timeout_ms >= 0)
            loop->changed |= open->view->wake(loop->console, open->state);
}

static bool run_loop(Loop *loop, Error *error)
{
    Console *console = loop->console;
    for (int64_t alerted = -1; !console->quitting;) {
        if (loop->changed || loop->polled[DATABASE].revents || !console->watching)
            loop->changed |= console_refresh(console);
        alert_for_queue(console, &alerted);
        if (loop->changed)
            draw(loop);
        loop->changed = finish_view(console, !input_waits(loop));
        if (loop->changed)
            continue;
        /* The first letter waits even in the editor, where a paste may start a new snippet. */
        loop->input.letters = console->dialog               ? LETTERS_WAIT
                              : !console_is_typing(console) ? LETTERS_COMMAND
                              : loop->typed                 ? LETTERS_TYPE
                                                            : LETTERS_WAIT;
        if (!sleep_until_needed(loop))
            return error_set(error, "cannot wait for the terminal: %m");
        if (loop->polled[SIGNALS].revents) {
            /* A suspension flushes the keyboard, so poll again before reading it. */
            console->quitting = terminal_take_signals();
            buf_resize(&loop->drawn, 0);
            loop->changed = true;
            continue;
        }
        wake_views(loop);
        if (loop->polled[KEYBOARD].revents)
            read_keyboard(loop);
        else
            dispatch_input(loop);
    }
    return true;
}

bool tui_run(const TuiOptions *options, Error *error)
{
    if (!terminal_check(error) || (options->theme && !themes_exists(options->theme, error)))
        return false;
    clock_show_local();
    Console console;
    bool started = console_open(&console, options, error) && terminal_start(error);
    console.offer = commands_offer;
    if (started)
        chooser_start(&console);
    if (started && options->mouse)
        terminal_set_mouse(true);
    Loop loop = {&console, .changed = true};
    bool ran = started && run_loop(&loop, error);
    input_free(&loop.input);
    buf_free(&loop.drawn);
    console_close(&console);
    if (started)
        terminal_stop();
    return ran;
}
