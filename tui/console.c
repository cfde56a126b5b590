#include "tui/console.h"

#include "db/waiting.h"
#include "db/watch.h"
#include "engine/base/file.h"
#include "engine/check/cage/interpreter.h"
#include "tui/term/terminal.h"

#include <inttypes.h>

static const View *const views[VIEW_COUNT] = {&check_view, &queue_view, &history_view, &rules_view,
                                              &agents_view};

#define AS_INPUT "with Alt-I"
#define IN_OPTIONS "in the run options (Ctrl-X in Check)"

RemedyTerms console_terms = {
    [REMEDY_PYTHON] = IN_OPTIONS,
    [REMEDY_PROJECT] = "with the run option \"Project\" (Ctrl-X in Check)",
    [REMEDY_FILE] = AS_INPUT,
    [REMEDY_STDIN] = AS_INPUT,
    [REMEDY_ARGUMENTS] = AS_INPUT,
    [REMEDY_FILE_COPY] = "an input file " IN_OPTIONS,
    [REMEDY_FOLDER] = "with Alt-W in Check",
    [REMEDY_PICK] = "with Alt-A",
    [REMEDY_INTO] = "as \"Write into\" " IN_OPTIONS,
    [REMEDY_TRY] = "Alt-T",
    [REMEDY_REVIEW] = "(F3)",
    [REMEDY_OBSERVE] = "with \"Observe\"",
    [REMEDY_PYTEST] = "\"Run tests\" " IN_OPTIONS,
};

bool console_open(Console *console, const TuiOptions *options, Error *error)
{
    *console =
        (Console){.options = options, .watch = watch_open(), .policy_choice = options->policy};
    Interpreter python;
    const char *project = options->project;
    if (!console_reload_policy(console, error) || !console_db(console, error) ||
        (project && !(project = project_root(&console->arena, &console->policy, project, error))) ||
        !interpreter_find(&console->arena, options->python, console->policy.places.home, project,
                          &python, error))
        return false;
    console->python_version = python.version;
    for (size_t i = 0; i < ARRAY_LEN(views); i++) {
        void *state = arena_alloc(&console->arena, views[i]->size);
        VEC_PUSH(&console->arena, &console->views, (OpenView){views[i], state});
        if (views[i]->open && !views[i]->open(console, state, error))
            return false;
    }
    console->current = console->views.items;
    return true;
}

void console_close(Console *console)
{
    console_close_dialog(console);
    VEC_EACH (open, &console->views)
        open->view->close(open->state);
    pager_free(&console->notice);
    arena_free(&console->comments.arena);
    buf_free(&console->sought);
    db_close(&console->db);
    fd_close(&console->watch);
    policy_free(&console->policy);
    arena_free(&console->arena);
}

Db *console_db(Console *console, Error *error)
{
    if (!console->db)
        console->db = db_open(NULL, DB_WRITE, error);
    return console->db;
}

typedef struct {
    JobBody *work;
    void *context;
} Order;

static bool work_off_screen(void *context, Buf *result, Error *error)
{
    const Order *order = context;
    terminal_disown();
    return order->work(order->context, result, error);
}

bool console_start_job(Console *console, Job *job, JobBody *work, void *context, Error *error)
{
    db_close(&console->db);
    return job_start(job, SIGTERM, work_off_screen, &(Order){work, context}, error);
}

void console_start_errand(Console *console, JobBody *work, ErrandDone *done, void *context)
{
    AUTO_ERROR Error error = {0};
    job_stop(&console->errand.job);
    console->errand = (Errand){.done = done, context};
    if (!job_start(&console->errand.job, SIGTERM, work_off_screen, &(Order){work, context}, &error))
        done(context, &(Buf){0}, &error);
}

bool console_has_errand(const Console *console, const void *context)
{
    return job_is_running(&console->errand.job) && console->errand.context == context;
}

void console_drop_errand(Console *console, const void *context)
{
    if (console && console_has_errand(console, context))
        job_stop(&console->errand.job);
}

bool console_wake_errand(Console *console)
{
    AUTO_BUF Buf reply = {0};
    AUTO_ERROR Error error = {0};
    Errand *errand = &console->errand;
    if (!job_read(&errand->job))
        return false;
    (void)job_finish(&errand->job, &reply, &error);
    errand->done(errand->context, &reply, &error);
    return true;
}

void *console_show(Console *console, const View *view)
{
    VEC_EACH (open, &console->views)
        if (open->view == view)
            console->current = open;
    return console->current->state;
}

/* A database that cannot be read counts as a change, so that the view tries it and says why. */
bool console_refresh(Console *console)
{
    AUTO_ERROR Error error = {0};
    int64_t head = -1, before = console->head;
    if (console->db && db_has_moved(console->db)) {
        db_close(&console->db);
        before = -1;
    }
    Db *db = console_db(console, &error);
    console->watching = db && watch_arm(console->watch, db);
    if (db && (!db_head(db, &head, &error) ||
               (head != before && !waiting_count(db, QUEUE_WHOLE, &console->queue_size, &error))))
        head = -1;
    console->head = head;
    console->changes += head != before;
    const OpenView *current = console->current;
    if (!console->dialog) {
        console->displaced &= current == console->refreshed;
        if (current->view->refresh)
            current->view->refresh(console, current->state, current != console->refreshed);
        console->refreshed = current;
    }
    return head != before;
}

const char *console_scene(const Console *console, Arena *arena)
{
    const OpenView *current = console->current;
    if (console->too_small)
        return "";
    if (console->dialog)
        return arena_printf(arena, "%" PRIu64, console->dialogs_opened);
    const Record *subject = current->view->subject ? current->view->subject(current->state) : NULL;
    return arena_printf(arena, "%s %s", current->view->name,
                        subject ? decision_text_key(arena, subject) : "");
}

bool console_reload_policy(Console *console, Error *error)
{
    Policy fresh;
    if (!policy_load(console->policy_choice, &fresh, error))
        return false;
    policy_free(&console->policy);
    console->policy = fresh;
    return true;
}

void console_notify(Console *console, Role role, const char *format, ...)
{
    AUTO_BUF Buf message = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    pager_free(&console->notice);
    pager_sentence(&console->notice, role, buf_text(&message));
}

void console_show_error(Console *console, Error *error)
{
    console_notify(console, ROLE_ERROR, "%s", error_word(error, console_terms));
}

void *console_open_dialog(Console *console, size_t size, const DialogKind *kind, const char *title,
                          void *context)
{
    console_close_dialog(console);
    console->dialogs_opened++;
    console->dialog = mem_alloc(size);
    *console->dialog = (Dialog){.kind = kind, .title = title, .context = context};
    return console->dialog;
}

void console_close_dialog(Console *console)
{
    dialog_free(console->dialog);
    console->dialog = NULL;
}

bool console_is_typing(const Console *console)
{
    const OpenView *current = console->current;
    return current->view->typing && current->view->typing(current->state);
}
