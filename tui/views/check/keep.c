/* When the editor's text is saved as a draft, and when one comes back. */
#include "engine/base/clock.h"
#include "tui/views/check/state.h"

/* Masking a long text takes longer than a key may wait. */
enum { SAVE_AFTER_MS = 1000, LONG_TEXT = 32 * 1024 };

static bool write_draft(void *state, Buf *reply, Error *error)
{
    (void)reply;
    CheckView *view = state;
    return draft_save(&view->draft, buf_bytes(&view->editor.document.text), error);
}

static bool finish_job(CheckView *view, Error *error)
{
    AUTO_BUF Buf nothing = {0};
    job_wait(&view->draft_job, INT64_MAX);
    view->draft_failed = !job_finish(&view->draft_job, &nothing, error);
    return !view->draft_failed;
}

static bool save(CheckView *view, bool may_fork, Error *error)
{
    const Document *document = &view->editor.document;
    view->draft_due_ms = 0;
    if (view->draft_revision == document->revision && !view->draft_failed)
        return true;
    view->draft_revision = document->revision;
    /* An unchanged file, preset or receipt can be opened again; what it replaced cannot. */
    if (check_view_name(view))
        return true;
    if (may_fork && document->text.size > LONG_TEXT)
        view->draft_failed =
            !draft_claim(&view->draft, error) ||
            !console_start_job(view->review.console, &view->draft_job, write_draft, view, error);
    else
        view->draft_failed = !write_draft(view, NULL, error);
    return !view->draft_failed;
}

bool check_view_save_draft(CheckView *view, Error *error)
{
    AUTO_ERROR Error tried_again = {0};
    if (job_is_running(&view->draft_job))
        finish_job(view, &tried_again);
    return save(view, false, error);
}

int check_view_draft_wait_ms(CheckView *view)
{
    if (job_is_running(&view->draft_job))
        return TICK_MS;
    if (view->draft_revision == view->editor.document.revision)
        return -1;
    if (!view->draft_due_ms)
        view->draft_due_ms = clock_ms() + SAVE_AFTER_MS;
    return int_max(0, (int)(view->draft_due_ms - clock_ms()));
}

bool check_view_wake_draft(Console *console, CheckView *view)
{
    AUTO_ERROR Error error = {0};
    bool well = job_is_running(&view->draft_job)
                    ? !job_read(&view->draft_job) || finish_job(view, &error)
                    : check_view_draft_wait_ms(view) != 0 || save(view, true, &error);
    if (well || view->draft_failure_shown)
        return false;
    view->draft_failure_shown = true;
    console_notify(console, ROLE_ERROR, "this text will not survive a quit: %s", error.message);
    return true;
}

bool check_view_restore_draft(Console *console, CheckView *view)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf text = {0};
    if (!draft_take_next(&view->draft, &text))
        return false;
    /* With no history, since an undo would write one draft's text over another's. */
    check_view_forget_steps(view);
    source_free(&view->editor);
    check_view_load(console, view, NULL, buf_bytes(&text));
    view->draft_revision = view->editor.document.revision;
    view->draft_untouched = view->from_store = true;
    int others = draft_count_others(&view->draft);
    console_notify(console, ROLE_NOTICE, "your draft is back%s; a paste replaces it%s",
                   check_view_has_masks(view) ? ", with its secrets masked" : "",
                   others ? arena_printf(&arena, "; %s shows %d more",
                                         actions_key_name(&arena, ACT_NEXT_DRAFT, true), others)
                          : "");
    return true;
}

void check_view_next_draft(Console *console, void *view)
{
    AUTO_ERROR Error error = {0};
    if (!check_view_save_draft(view, &error))
        console_notify(console, ROLE_ERROR, "this text would be lost: %s", error.message);
    else if (!check_view_restore_draft(console, view))
        console_notify(console, ROLE_NOTICE, "there is no other draft");
}
