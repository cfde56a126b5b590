#include "tui/widgets/task.h"

enum { TASK_WIDTH = 72 };

typedef struct {
    Dialog dialog;
    Job job;
    const char *doing;
    Console *console;
    TaskDone *done; /* or NULL */
} Task;

/* Each paragraph is one byte for its role, its text, and a NUL. */
void task_say(Buf *answer, Role role, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_add_char(answer, (char)role);
    buf_vprintf(answer, format, args);
    buf_add_char(answer, '\0');
    va_end(args);
}

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    (void)console;
    dialog_scroll(dialog, key);
    bool done = !job_is_running(&((Task *)dialog)->job);
    return done && (key == K_ENTER || key == 'q') ? DIALOG_CLOSES : DIALOG_STAYS;
}

static Wait wait_for_job(Dialog *dialog)
{
    const Job *job = &((Task *)dialog)->job;
    return (Wait){job_is_running(job) ? job->fd : -1, -1};
}

static bool show_news(Dialog *dialog)
{
    AUTO_BUF Buf answer = {0};
    AUTO_ERROR Error error = {0};
    const Task task = *(Task *)dialog;
    Job *job = &((Task *)dialog)->job;
    pager_free(&dialog->body);
    if (!job_read(job)) {
        pager_add(&dialog->body, ROLE_MUTED, task.doing);
        pager_lines(&dialog->body, 0, ROLE_MUTED, buf_text(&job->progress));
        return true;
    }
    dialog->hints = "Esc: Close";
    if (!job_finish(job, &answer, &error)) {
        pager_sentence(&dialog->body, ROLE_ERROR, error_word(&error, console_terms));
        return true;
    }
    if (task.done) {
        console_close_dialog(task.console);
        task.done(task.console, buf_text(&answer));
        return true;
    }
    for (size_t at = 0; at < answer.size; at += strlen(answer.data + at + 1) + 2)
        pager_begin(&dialog->body, 0, (Role)answer.data[at], "%s", answer.data + at + 1);
    return true;
}

static void stop(Dialog *dialog)
{
    job_stop(&((Task *)dialog)->job);
}

void task_open(Console *console, const char *title, const char *doing, JobBody *work, void *context,
               TaskDone *done)
{
    static const DialogKind kind = {TASK_WIDTH, .key = on_key, .free = stop, .wait = wait_for_job,
                                    .wake = show_news};
    AUTO_ERROR Error error = {0};
    Task *task = console_open_dialog(console, sizeof *task, &kind, title, NULL);
    task->doing = doing;
    task->console = console;
    task->done = done;
    task->dialog.hints = "Esc: Cancel";
    pager_add(&task->dialog.body, ROLE_MUTED, doing);
    if (!console_start_job(console, &task->job, work, context, &error)) {
        console_close_dialog(console);
        console_show_error(console, &error);
    }
}
