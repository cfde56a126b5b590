/* The Check view: paste, check, decide. */
#include "app/snippet_presets.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "tui/review/apply.h"
#include "tui/review/blocks.h"
#include "tui/review/changes_keys.h"
#include "tui/review/comment.h"
#include "tui/review/decide.h"
#include "tui/review/explain.h"
#include "tui/review/proof.h"
#include "tui/review/set_aside.h"
#include "tui/text/edit.h"
#include "tui/views/check/state.h"

static const Refusal empty = {"empty", "the editor is empty; paste some code first"};

static bool open_named_file(Console *console, void *view, const char *path, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *file = options_ordinary_file(&arena, path, error);
    return file && check_view_load_file(console, view, file, error);
}

static void open_file(Console *console, void *view)
{
    Dialog *dialog = prompt_open(console, "Open a file", "Path", "Open", open_named_file, view);
    prompt_prepare(dialog, PROMPT_FILE, "");
}

static void clear(Console *console, void *view)
{
    check_view_load(console, view, NULL, bytes_of(""));
}

static void undo_or_redo(void *state, Act act)
{
    CheckView *view = state;
    uint64_t step = (act == ACT_UNDO ? document_undo : document_redo)(&view->editor.document);
    if (step)
        check_view_cross_step(view->console, view, step);
    else
        console_notify(view->console, ROLE_NOTICE, "nothing to %s",
                       act == ACT_UNDO ? "undo" : "redo");
    check_view_edited(view);
}

static bool rehearses(void *view)
{
    return ((CheckView *)view)->options.values[RUN_REHEARSE] != NULL;
}

static void cancel(Console *console, void *view)
{
    check_view_reset(view);
    console_notify(console, ROLE_NOTICE, "the %s was cancelled",
                   rehearses(view) ? "rehearsal" : "check");
}

static void follow_finding(CheckView *view)
{
    int line = review_chosen_line(&view->review);
    if (line && view->focus == PANE_RECEIPT)
        source_show_line(&view->editor, line);
}

static void arrange(void *state, Act act)
{
    CheckView *view = state;
    if (act == ACT_ZOOM) {
        view->zoomed = !view->zoomed;
    } else if (act == ACT_PRESETS) {
        view->focus = view->focus == PANE_PRESETS ? PANE_EDITOR : PANE_PRESETS;
    } else if (act == ACT_EDIT || act == ACT_GO_TO_LINE) {
        follow_finding(view);
        view->focus = PANE_EDITOR;
        if (act == ACT_GO_TO_LINE)
            check_view_edited(view);
    } else {
        do
            view->focus = (view->focus + (act == ACT_NEXT_PANE ? 1 : PANE_COUNT - 1)) % PANE_COUNT;
        while (view->focus == PANE_RECEIPT && !view->review.loaded && !view->failure.text.size);
        follow_finding(view);
    }
}

static void comment(Console *console, void *state)
{
    CheckView *view = state;
    const Document *document = &view->editor.document;
    int chosen = view->focus == PANE_RECEIPT ? review_chosen_line(&view->review) : 0;
    comment_ask_on_code(console, &view->review,
                        chosen ? chosen : (int)document_line_at(document, document->cursor) + 1,
                        document);
}

static bool is_running(void *view)
{
    return job_is_running(&((CheckView *)view)->job);
}

static bool in_editor(void *view)
{
    return ((CheckView *)view)->focus == PANE_EDITOR;
}

static bool in_presets(void *view)
{
    return ((CheckView *)view)->focus == PANE_PRESETS;
}

/* A check that failed may have failed on the policy. */
static bool policy_is_the_way_out(void *state)
{
    const CheckView *view = state;
    return view->failure.text.size || view->review.record.receipt.verdict == VERDICT_BLOCKED;
}

static bool on_finding(void *state)
{
    const CheckView *view = state;
    return view->focus == PANE_RECEIPT && review_chosen_line(&view->review);
}

static bool not_being_checked(void *state)
{
    const CheckView *view = state;
    return !is_running(state) || view->editor.document.revision != view->checked_revision;
}

static bool can_check(void *view)
{
    return !rehearses(view) && not_being_checked(view);
}

static bool can_rehearse_again(void *view)
{
    return rehearses(view) && not_being_checked(view);
}

/* The footer has better keys to name. */
static bool try_adds_nothing(void *view)
{
    AUTO_ARENA Arena arena = {0};
    if (in_presets(view) || !((CheckView *)view)->editor.document.text.size)
        return true;
    return can_rehearse_again(view) && !check_view_offers_try(view, &arena, &(Strings){0});
}

static bool not_in_diff(void *view)
{
    return !changes_in_diff(view);
}

static const Refusal *check_refusal(Console *console, void *view)
{
    (void)console;
    return ((CheckView *)view)->editor.document.text.size ? NULL : &empty;
}

static void run_picked(Console *console, void *state, const char *pick, const char *into)
{
    CheckView *view = state;
    options_set(&view->options, RUN_PICK, pick);
    options_set(&view->options, RUN_INTO, into);
    if (into)
        options_set(&view->options, RUN_REHEARSE, "on");
    check_view_start(console, view);
}

/* A block can be picked until the editor's text changes. */
static void show_blocks(Console *console, void *state)
{
    Review *review = state;
    blocks_open(console, review, !review->stale ? run_picked : NULL);
}

static const Handler handlers[] = {
    {.table = changes_handlers},
    {ACT_CANCEL, cancel, .applies = is_running},
    {ACT_TRY_HERE, check_view_start, check_refusal, can_rehearse_again},
    {ACT_TRY, check_view_try, check_refusal, try_adds_nothing, .label = ""},
    {ACT_TRY, check_view_try, check_refusal, not_being_checked},
    {ACT_FOLDER, check_view_change_folder},
    {ACT_CHECK, check_view_start, check_refusal, can_check},
    {ACT_APPROVE, decide_approve, decide_approve_refusal, apply_is_due,
     .label = "Approve and apply"},
    {ACT_APPROVE, decide_approve, decide_approve_refusal},
    {ACT_REVOKE, decide_reject, decide_reject_refusal, review_is_approved},
    {ACT_REJECT, decide_reject, decide_reject_refusal, review_is_unapproved},
    {ACT_REJECT_WITH_REASON, decide_reject_with_reason, decide_reject_refusal},
    {ACT_EXPLAIN, explain_open, explain_refusal, review_is_loaded},
    {ACT_RELEASE, proof_release, proof_release_refusal, proof_has_code},
    {ACT_PROOF, proof_offer},
    {ACT_BLOCKS, show_blocks, .applies = blocks_apply},
    {ACT_LOAD_PRESET, check_view_load_preset, .applies = in_presets},
    {ACT_GO_TO_LINE, .applies = on_finding, .run_act = arrange},
    {ACT_NEXT_PAGE, .applies = review_is_loaded, .run_act = review_move},
    {ACT_PREVIOUS_PAGE, .applies = review_is_loaded, .run_act = review_move},
    {ACT_DISMISS, set_aside_dismiss, decide_reject_refusal, set_aside_can_dismiss},
    {ACT_TAKE_BACK, set_aside_take_back, decide_reject_refusal, set_aside_can_take_back},
    {ACT_COMMENT, comment, decide_reject_refusal, review_is_loaded},
    {ACT_GIVE_INPUT, check_view_give_input, check_refusal},
    {ACT_GRANT, check_view_offer_grants, .applies = check_view_needs_grants},
    {ACT_OPTIONS, check_view_show_options},
    {ACT_EDIT_POLICY, check_view_offer_policy, .applies = policy_is_the_way_out},
    {ACT_COPY, check_view_copy, check_refusal},
    {ACT_SAVE, check_view_save, check_refusal},
    {ACT_EDIT_OUTSIDE, check_view_edit_outside},
    {ACT_NEXT_DRAFT, check_view_next_draft},
    {ACT_CLEAR, clear},
    {ACT_OPEN, open_file},
    {ACT_UNDO, .run_act = undo_or_redo},
    {ACT_REDO, .run_act = undo_or_redo},
    {ACT_NEXT_PANE, .run_act = arrange},
    {ACT_PREVIOUS_PANE, .run_act = arrange},
    {ACT_PRESETS, .run_act = arrange},
    {ACT_ZOOM, .run_act = arrange},
    {ACT_EDIT, .applies = not_in_diff, .run_act = arrange},
    {0},
};

static void move(void *state, Act act)
{
    CheckView *view = state;
    if (view->focus == PANE_EDITOR) {
        source_edit(&view->editor, act);
        check_view_edited(view);
    } else if (view->focus == PANE_PRESETS) {
        list_move(&view->presets, act);
    } else if (view->review.loaded) {
        review_move(&view->review, act);
        follow_finding(view);
    } else {
        pager_move(&view->failure, act);
    }
}

static void type(void *state, Key key)
{
    CheckView *view = state;
    edit_type_key(&view->editor.document, key);
    check_view_edited(view);
}

static void paste(Console *console, void *state, Bytes text)
{
    CheckView *view = state;
    Document *document = &view->editor.document;
    AUTO_ARENA Arena arena = {0};
    /* Joined to the checked one, the next snippet would get a verdict on a program that nobody
     * wrote. A single line is more likely a mend, or quick typing. */
    bool next = view->just_checked && text.size && memchr(text.data, '\n', text.size - 1);
    size_t replaced = next || view->draft_untouched ? document->text.size : 0;
    if (document->text.size - replaced + text.size > INTAKE_LIMIT) {
        console_notify(console, ROLE_ERROR, "nothing was pasted: a snippet holds at most %s",
                       text_size(&arena, INTAKE_LIMIT));
        return;
    }
    if (next) {
        check_view_load(console, view, NULL, text);
        document->cursor = text.size;
        console_notify(console, ROLE_NOTICE, "this is a new snippet; %s brings the last one back",
                       check_view_key(&arena, view, ACT_UNDO));
        return;
    }
    document_replace(document, replaced ? 0 : document->cursor, replaced, text);
    view->focus = PANE_EDITOR;
    check_view_edited(view);
}

static bool find(void *state, const char *text, bool backwards)
{
    CheckView *view = state;
    if (view->focus == PANE_RECEIPT)
        return view->review.loaded ? review_find(&view->review, text, backwards)
                                   : pager_find(&view->failure, text, backwards);
    view->focus = PANE_EDITOR;
    check_view_edited(view);
    return source_find(&view->editor, text, backwards);
}

static void refresh(Console *console, void *view, bool entered)
{
    (void)entered;
    ((Review *)view)->focused = ((CheckView *)view)->focus == PANE_RECEIPT;
    review_catch_up(view, console);
}

static bool finish(void *view, bool at_rest)
{
    bool worked = review_finish(view, at_rest);
    if (at_rest && !worked)
        check_view_keep_standby(view);
    return worked;
}

static void close_view(void *state)
{
    AUTO_ERROR Error shown_while_it_was_open = {0};
    CheckView *view = state;
    check_view_reset(view);
    job_cancel(&view->standby);
    buf_free(&view->standby_settings);
    check_view_save_draft(view, &shown_while_it_was_open);
    draft_release(&view->draft);
    check_view_forget_steps(view);
    options_free(&view->options);
    options_free(&view->lasting);
    source_free(&view->editor);
    buf_free(&view->pasted);
    VEC_EACH (sample, &view->samples)
        (void)subtree_erase(*sample);
    free(view->name);
}

static bool open_view(Console *console, void *state, Error *error)
{
    const TuiOptions *given = console->options;
    CheckView *view = state;
    view->console = console;
    view->presets.count = (int)snippet_preset_count;
    view->named_python = given->python;
    options_set(&view->lasting, RUN_PYTHON, given->python);
    options_set(&view->lasting, RUN_PROJECT, given->project);
    options_set(&view->lasting, RUN_POLICY, given->policy);
    VEC_EACH (folder, &given->folders)
        if (!options_try(&view->lasting, RUN_FOLDER, *folder, error))
            return false;
    if (given->folders.len)
        options_set_folders(&view->lasting, &given->folders);
    clear(console, view);
    if (given->file)
        return check_view_load_file(console, view, given->file, error);
    check_view_restore_draft(console, view);
    return true;
}

const View check_view = {
    .name = "Check",
    .shown_by = ACT_SHOW_CHECK,
    .handlers = handlers,
    .size = sizeof(CheckView),
    .open = open_view,
    .close = close_view,
    .draw = check_view_draw,
    .move = move,
    .typing = in_editor,
    .type = type,
    .paste = paste,
    .find = find,
    .refresh = refresh,
    .finish = finish,
    .subject = review_subject,
    .wait = check_view_wait,
    .wake = check_view_wake,
};
