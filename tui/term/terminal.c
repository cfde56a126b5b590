#include "tui/term/terminal.h"

#include "engine/base/file.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#define PASTE_MARKERS_ON "\033[?2004h"
#define PASTE_MARKERS_OFF "\033[?2004l"
#define MOUSE_ON "\033[?1000h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1000l"

static const int loop_signals[] = {SIGWINCH, SIGTSTP, SIGCONT, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};

/* Signal handlers can reach nothing but static storage. */
static struct {
    volatile sig_atomic_t taken, mouse;
    struct termios shell_modes, own_modes;
    Buf enter, leave;
    int signal_pipe[2];
    int ending_signal;
    struct sigaction before_crash[NSIG];
    char crash_stack[1 << 16];
} terminal;

/* Safe in a signal handler, which endwin() is not. */
static void terminal_restore(void)
{
    if (!terminal.taken)
        return;
    terminal.taken = false;
    if (terminal.mouse)
        fd_write_all(STDOUT_FILENO, bytes_of(MOUSE_OFF));
    fd_write_all(STDOUT_FILENO, (Bytes){terminal.leave.data, terminal.leave.size});
    /* Flushing keeps the rest of a paste from reaching the shell as commands. */
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &terminal.shell_modes);
}

static void adopt_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    terminal_repaint();
}

static void terminal_resume(void)
{
    /* In the background this stops the job until it has the terminal again. */
    tcsetattr(STDIN_FILENO, TCSADRAIN, &terminal.own_modes);
    if (!terminal.taken) {
        terminal.taken = true;
        fd_write_all(STDOUT_FILENO, buf_bytes(&terminal.enter));
        if (terminal.mouse)
            terminal_set_mouse(true);
    }
    /* The cursor is visible now, whatever ncurses remembers. */
    curs_set(1);
    adopt_size();
}

void terminal_set_mouse(bool on)
{
    terminal.mouse = on;
    fd_write_all(STDOUT_FILENO, bytes_of(on ? MOUSE_ON : MOUSE_OFF));
}

bool terminal_has_mouse(void)
{
    return terminal.mouse;
}

void terminal_repaint(void)
{
    clearok(curscr, TRUE);
}

static void on_loop_signal(int number)
{
    int saved = errno;
    char byte = (char)number;
    fd_write_all(terminal.signal_pipe[1], (Bytes){&byte, 1});
    errno = saved;
}

static void on_crash(int number)
{
    terminal_restore();
    sigaction(number, &terminal.before_crash[number], NULL);
    (void)raise(number);
}

static void handle(int number, void (*handler)(int), struct sigaction *before)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_ONSTACK};
    sigaction(number, &action, before);
}

/* Comes before ncurses starts, which leaves alone the signals that already have a handler. */
static void take_signals(void)
{
    stack_t stack = {0};
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE)) {
        stack = (stack_t){.ss_sp = terminal.crash_stack, .ss_size = sizeof terminal.crash_stack};
        sigaltstack(&stack, NULL);
    }
    for (size_t i = 0; i < ARRAY_LEN(loop_signals); i++)
        handle(loop_signals[i], on_loop_signal, NULL);
    for (size_t i = 0; i < ARRAY_LEN(crash_signals); i++)
        handle(crash_signals[i], on_crash, &terminal.before_crash[crash_signals[i]]);
    handle(SIGCHLD, SIG_DFL, NULL);
}

static void release_signals(void)
{
    for (size_t i = 0; i < ARRAY_LEN(loop_signals); i++)
        handle(loop_signals[i], SIG_DFL, NULL);
    for (size_t i = 0; i < ARRAY_LEN(crash_signals); i++)
        sigaction(crash_signals[i], &terminal.before_crash[crash_signals[i]], NULL);
    fd_close(&terminal.signal_pipe[0]);
    fd_close(&terminal.signal_pipe[1]);
}

/* Leaves out terminfo's `$<5>` delays, which only tputs understands. */
static void add_capability(Buf *out, const char *capability)
{
    bool in_delay = false;
    for (const char *at = capability; at && *at; at++) {
        in_delay = in_delay || (at[0] == '$' && at[1] == '<');
        if (!in_delay)
            buf_add_char(out, *at);
        in_delay = in_delay && *at != '>';
    }
}

bool terminal_check(Error *error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return error_set(error, "the console needs a terminal for its input and output; in a "
                                "script or a pipe, use `cagecheck check FILE`");
    const char *type = getenv("TERM");
    if (!type || !*type)
        return error_set(error, "TERM is not set; name your terminal's type, such as "
                                "TERM=xterm-256color");
    int status;
    if (setupterm(type, STDOUT_FILENO, &status) != OK)
        return error_set(error,
                         "the terminal type TERM=%s is unknown here; try "
                         "TERM=xterm-256color",
                         type);
    bool can_draw = cursor_address != NULL;
    del_curterm(cur_term);
    if (!can_draw)
        return error_set(error,
                         "the terminal type TERM=%s cannot draw a screen; try "
                         "TERM=xterm-256color, or use `cagecheck check FILE`",
                         type);
    return true;
}

bool terminal_start(Error *error)
{
    if (tcgetattr(STDIN_FILENO, &terminal.shell_modes) != 0 || atexit(terminal_restore) != 0 ||
        pipe2(terminal.signal_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return error_set(error, "cannot set the terminal up: %m");
    (void)setlocale(LC_CTYPE, "");
    take_signals();
    if (!newterm(NULL, stdout, stdin)) {
        release_signals();
        return error_set(error, "cannot set the terminal up: ncurses did not start");
    }
    add_capability(&terminal.enter, enter_ca_mode);
    add_capability(&terminal.enter, keypad_xmit);
    buf_add_text(&terminal.enter, PASTE_MARKERS_ON);
    buf_add_text(&terminal.leave, PASTE_MARKERS_OFF);
    add_capability(&terminal.leave, exit_attribute_mode);
    add_capability(&terminal.leave, keypad_local);
    add_capability(&terminal.leave, cursor_normal);
    add_capability(&terminal.leave, exit_ca_mode ? exit_ca_mode : clear_screen);
    terminal.taken = true;

    /* Raw, so that Ctrl-S cannot freeze the screen and no byte of a paste becomes a signal. */
    raw();
    noecho();
    nonl();
    typeahead(-1);
    /* Only so that ncurses learns this terminal's key sequences: input.c reads the bytes. */
    keypad(stdscr, TRUE);
    tcgetattr(STDIN_FILENO, &terminal.own_modes);
    fd_write_all(STDOUT_FILENO, bytes_of(PASTE_MARKERS_ON));
    adopt_size();
    return true;
}

void terminal_stop(void)
{
    terminal_restore();
    release_signals();
    buf_free(&terminal.enter);
    buf_free(&terminal.leave);
    if (terminal.ending_signal)
        (void)raise(terminal.ending_signal);
}

void terminal_suspend(void)
{
    terminal_restore();
    handle(SIGTSTP, SIG_DFL, NULL);
    /* The whole group, as the key would: under `make run` the shell waits for make. */
    kill(0, SIGTSTP);
    handle(SIGTSTP, on_loop_signal, NULL);
    terminal_resume();
}

void terminal_lend(void)
{
    handle(SIGINT, SIG_IGN, NULL);
    handle(SIGQUIT, SIG_IGN, NULL);
    terminal_restore();
    handle(SIGTSTP, SIG_DFL, NULL);
}

void terminal_take_back(void)
{
    handle(SIGTSTP, on_loop_signal, NULL);
    terminal_resume();
    handle(SIGINT, on_loop_signal, NULL);
    handle(SIGQUIT, on_loop_signal, NULL);
}

int terminal_signal_fd(void)
{
    return terminal.signal_pipe[0];
}

bool terminal_take_signals(void)
{
    char number;
    while (!terminal.ending_signal && read(terminal.signal_pipe[0], &number, 1) == 1) {
        if (number == SIGTSTP)
            terminal_suspend();
        else if (number == SIGWINCH || number == SIGCONT)
            terminal_resume();
        else
            terminal.ending_signal = (unsigned char)number;
    }
    return terminal.ending_signal != 0;
}

void terminal_disown(void)
{
    terminal.taken = false;
    release_signals();
    (void)setlocale(LC_CTYPE, "C");
    setsid();
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    if (null > STDERR_FILENO)
        fd_close(&null);
}
