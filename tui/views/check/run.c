/* Takes the editor's text to a recorded verdict, in a process of its own. */
#include "app/check.h"
#include "app/keep.h"
#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/receipt/answer_wording.h"
#include "tui/views/check/state.h"

enum { LONGEST_NOTICE = 1000, SHORT_CHECK_MS = 12 };

const char *check_view_name(const CheckView *view)
{
    return view->editor.document.revision == view->named_revision ? view->name : NULL;
}

bool check_view_has_masks(const CheckView *view)
{
    return view->from_store && strstr(buf_text(&view->editor.document.text), "MASKED_");
}

void check_view_edited(CheckView *view)
{
    view->draft_untouched = view->just_checked = false;
    view->review.stale = view->editor.document.revision != view->checked_revision;
    view->review.asking &= !view->review.stale;
}

void check_view_reset(CheckView *view)
{
    view->just_checked = false;
    if (view->focus == PANE_RECEIPT)
        view->focus = PANE_EDITOR;
    job_stop(&view->job);
    review_free(&view->review);
    pager_free(&view->failure);
}

static const char *receipt_name(const CheckView *view)
{
    const char *name = view->options.file.path ? view->options.file.name : check_view_name(view);
    return name ? name : "paste";
}

static const Buf *given_text(const CheckView *view)
{
    const Document *document = &view->editor.document;
    return view->pasted.size && view->pasted_revision == document->revision ? &view->pasted
                                                                            : &document->text;
}

/* The reply is the receipt's id and, after a NUL, what became of its files. */
bool check_view_work(const CheckView *view, const char *name, Bytes text, Db **db, Buf *reply,
                     Error *error)
{
    AUTO_SETUP CheckSetup setup = {0};
    job_report("Scanning the code.");
    if (!options_setup(&view->options, &setup, error))
        return false;
    setup.request.name = name;
    setup.request.origin = "console";
    setup.request.folder = setup.folders.len ? setup.folders.items[0] : ".";
    setup.request.input = text;
    /* An edited file still stands where it was loaded from. */
    if (setup.request.project && !setup.request.project_file)
        setup.request.project_file =
            project_place(&setup.arena, setup.request.project, view->options.file.path);
    *db = *db ? *db : db_open(NULL, DB_WRITE, error);
    AUTO_RECORD Record record = {0};
    bool rehearses = view->options.values[RUN_REHEARSE];
    if (!*db || !(rehearses ? check_view_rehearse(view, &setup, *db, &record, error)
                            : check_and_record(*db, &setup.request, &record, error)))
        return false;
    buf_add_text(reply, record.receipt.id);
    if (setup.keep && !rehearses) {
        job_defer_stop(); /* which would leave half a file */
        Kept kept = keep_files(&setup.arena, &setup.policy, &record.receipt, setup.keep);
        job_allow_stop();
        Strings sentences = keep_sentences(&setup.arena, &kept);
        buf_printf(reply, "%c%.*s", '\0', LONGEST_NOTICE,
                   text_join_all(&setup.arena, &sentences, " "));
    }
    return true;
}

static bool check_editor(void *view, Buf *reply, Error *error)
{
    AUTO_DB Db *db = NULL;
    return check_view_work(view, receipt_name(view), buf_bytes(given_text(view)), &db, reply,
                           error);
}

static void fail(CheckView *view, Error *error)
{
    review_free(&view->review);
    pager_lines(&view->failure, 0, ROLE_ERROR,
                view->options.values[RUN_REHEARSE] ? "The code could not be rehearsed."
                                                   : "The code could not be checked.");
    pager_sentence(&view->failure, ROLE_TEXT, error_word(error, console_terms));
}

void check_view_start(Console *console, void *state)
{
    CheckView *view = state;
    AUTO_ERROR Error error = {0};
    if (check_view_asks_for_folder(console, view))
        return;
    check_view_reset(view);
    view->checked_revision = view->editor.document.revision;
    view->ticks = 0;
    view->zoomed = false;
    view->review.pending = true;
    if (!console_reload_policy(console, &error) ||
        (!check_view_use_standby(view, receipt_name(view), buf_bytes(given_text(view))) &&
         !console_start_job(console, &view->job, check_editor, view, &error)))
        fail(view, &error);
}

/* Whether its answer has code, files or arguments besides the program. */
static bool has_more_code(const Receipt *receipt)
{
    const ChatAnswer *answer = receipt->answer;
    for (size_t at = 0; answer && at < answer->blocks.len; at++) {
        BlockUse use = answer->blocks.items[at].use;
        if (answer->pick || receipt->pytest || receipt->inputs.args.len ||
            (use != USE_PROGRAM && use != USE_COMMANDS && use != USE_OUTPUT && use != USE_TREE))
            return true;
    }
    return false;
}

/* The stored source has its secrets masked, so intake is done again here. The hash proves that the
 * editor then holds exactly what the verdict is about. */
static bool show_what_ran(Console *console, CheckView *view, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const Document *document = &view->editor.document;
    const char *checked = view->review.record.receipt.sha256;
    if (text_equal(digest_sha256(&arena, buf_bytes(&document->text)), checked))
        return true;
    /* A pick may have led away from the program in the editor. */
    if (given_text(view) == &view->pasted) {
        source_set_text(&view->editor, buf_bytes(&view->pasted));
        view->checked_revision = document->revision;
    }
    /* An answer's other files and its language would be lost with the rest of it. */
    if (record_is_rehearsal(&view->review.record) || has_more_code(&view->review.record.receipt)) {
        review_place_in(&view->review, buf_bytes(&document->text));
        return true;
    }
    Source source;
    if (!intake_read(&arena, receipt_name(view), buf_bytes(&document->text), &source, error))
        return false;
    if (!text_equal(digest_sha256(&arena, source.bytes), checked))
        return error_set(error, "the receipt is not for the text in the editor; check again");
    bool named = check_view_name(view) != NULL;
    /* What was left out is still in the file. */
    view->options.file.base = (Bytes){0};
    buf_free(&view->pasted);
    if (source.answer)
        buf_add(&view->pasted, document->text.data, document->text.size);
    source_set_text(&view->editor, source.bytes);
    view->checked_revision = view->pasted_revision = document->revision;
    if (named)
        view->named_revision = document->revision;
    /* The editor's title says it too, and a notice would cover the keys under the findings. */
    if (named || !view->review.findings.len)
        console_notify(console, ROLE_NOTICE,
                       "intake changed the text; the editor shows what was checked");
    return true;
}

static bool take_verdict(Console *console, CheckView *view, Error *error)
{
    AUTO_BUF Buf id = {0};
    if (!job_finish(&view->job, &id, error) || !review_load(&view->review, buf_text(&id), error))
        return false;
    view->options.follows = arena_strdup(&view->options.arena, view->review.record.receipt.sha256);
    check_view_edited(view);
    if (view->review.stale)
        return true;
    if (!show_what_ran(console, view, error))
        return false;
    if (check_view_has_masks(view))
        console_notify(console, ROLE_NOTICE,
                       "this verdict is for the masked text, not for the original");
    if (answer_wording_is_open(view->review.record.receipt.answer))
        console_notify(console, ROLE_NOTICE, "this is one of the answer's ways; pick another %s",
                       console_terms[REMEDY_PICK]);
    size_t id_size = strlen(buf_text(&id));
    if (id_size < id.size) /* a notice gets its own full stop */
        console_notify(console, ROLE_NOTICE, "%.*s",
                       (int)(id.size - id_size - 1) - text_ends(id.data + id_size + 1, "."),
                       id.data + id_size + 1);
    if (review_has_changes(&view->review) && view->review.page == PAGE_FILES &&
        view->focus == PANE_EDITOR)
        view->focus = PANE_RECEIPT;
    /* The cursor stays where the user left it, unless that hides what matters most, or would pass
     * for the line of what the receipt has selected. */
    int line = review_chosen_line(&view->review), top = view->editor.top;
    if (line && (view->focus == PANE_RECEIPT || line <= top || line > top + view->editor.height))
        source_show_line(&view->editor, line);
    else if (view->editor.left)
        source_edit(&view->editor, ACT_HOME);
    return true;
}

Wait check_view_wait(void *state)
{
    CheckView *view = state;
    return job_is_running(&view->job) ? (Wait){view->job.fd, TICK_MS}
                                      : (Wait){-1, check_view_draft_wait_ms(view)};
}

bool check_view_wake(Console *console, void *state)
{
    CheckView *view = state;
    bool noticed = check_view_wake_draft(console, view);
    if (!job_is_running(&view->job))
        return noticed;
    /* Or its record would wake the console for one more frame, just before its verdict. */
    if (!job_wait(&view->job, view->job.started_ms + SHORT_CHECK_MS) && !job_read(&view->job)) {
        int64_t drawn = view->ticks;
        view->ticks = (clock_ms() - view->job.started_ms) / TICK_MS;
        return noticed || view->ticks != drawn;
    }
    if (job_missed_order(&view->job)) {
        check_view_start(console, view);
        return true;
    }
    AUTO_ERROR Error error = {0};
    pager_free(&console->notice);
    if (!take_verdict(console, view, &error))
        fail(view, &error);
    view->just_checked = view->editor.document.revision == view->checked_revision;
    return true;
}
