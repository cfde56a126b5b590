/* The Check view: paste, check, decide. */
#include "app/snippet_presets.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "tui/review/blocks.h"
#include "tui/review/handlers.h"
#include "tui/text/edit.h"
#include "tui/views/check/state.h"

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
        check_view_cross_step(view->review.console, view, step);
    else
        console_notify(view->review.console, ROLE_NOTICE, "nothing to %s",
                       act == ACT_UNDO ? "undo" : "redo");
    check_view_edited(view);
}

static void cancel(Console *console, void *view)
{
    check_view_reset(view);
    console_notify(console, ROLE_NOTICE, "the %s was cancelled",
                   ((CheckView *)view)->options.values[RUN_REHEARSE] ? "rehearsal" : "check");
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
    (void)console;
    CheckView *view = state;
    const Document *document = &view->editor.document;
    int chosen = view->focus == PANE_RECEIPT ? review_chosen_line(&view->review) : 0;
    comment_ask_on_code(&view->review,
                        chosen ? chosen : (int)document_line_at(document, document->cursor) + 1,
                        document);
}

static bool in_editor(void *view)
{
    return ((CheckView *)view)->focus == PANE_EDITOR;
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
    CheckView *view = state;
    block_list_open(console, state, buf_bytes(&view->editor.document.text),
                    view->review.loaded && view->review.stale ? NULL : run_picked);
}

static void offer(void *state, Offers *offers)
{
    AUTO_ARENA Arena arena = {0};
    const CheckView *view = state;
    const Review *review = &view->review;
    const Document *document = &view->editor.document;
    const Refusal *empty =
        document->text.size ? NULL : REFUSAL("empty", "the editor is empty; paste some code first");
    bool runs = job_is_running(&view->job), failed = view->failure.text.size;
    bool can_start = !runs || document->revision != view->checked_revision;
    bool rehearses = view->options.values[RUN_REHEARSE], in_presets = view->focus == PANE_PRESETS;
    bool try_adds_nothing =
        in_presets || empty || (rehearses && !check_view_offers_try(view, &arena, &(Strings){0}));
    /* An answer that got no verdict may have a block that would. */
    bool has_blocks = review->record.receipt.answer ||
                      ((failed || runs) && strstr(buf_text(&document->text), "```"));
    const Handler rows[] = {
        {ACT_CANCEL, runs, cancel},
        {ACT_CHECK, can_start && !rehearses, check_view_start, .refusal = empty},
        {ACT_TRY_HERE, can_start && rehearses, check_view_start, .refusal = empty},
        {ACT_TRY, can_start, check_view_try, .refusal = empty,
         .label = try_adds_nothing ? "" : NULL},
        {ACT_FOLDER, true, check_view_change_folder},
        {ACT_BLOCKS, has_blocks, show_blocks},
        {ACT_LOAD_PRESET, in_presets, check_view_load_preset},
        {ACT_GO_TO_LINE, view->focus == PANE_RECEIPT && review_chosen_line(review),
         .run_act = arrange},
        {ACT_COMMENT, review->loaded, comment, .refusal = review_refusal(review)},
        {ACT_GIVE_INPUT, true, check_view_give_input, .refusal = empty},
        {ACT_GRANT, check_view_needs_grants(view, &arena).len > 0, check_view_offer_grants},
        {ACT_OPTIONS, true, check_view_show_options},
        /* A check that failed may have failed on the policy. */
        {ACT_EDIT_POLICY, failed || review->record.receipt.verdict == VERDICT_BLOCKED,
         check_view_offer_policy},
        {ACT_COPY, true, check_view_copy, .refusal = empty},
        {ACT_SAVE, true, check_view_save, .refusal = empty},
        {ACT_EDIT_OUTSIDE, true, check_view_edit_outside},
        {ACT_NEXT_DRAFT, true, check_view_next_draft},
        {ACT_CLEAR, true, clear},
        {ACT_OPEN, true, open_file},
        {ACT_UNDO, true, .run_act = undo_or_redo},
        {ACT_REDO, true, .run_act = undo_or_redo},
        {ACT_NEXT_PANE, true, .run_act = arrange},
        {ACT_PREVIOUS_PANE, true, .run_act = arrange},
        {ACT_PRESETS, true, .run_act = arrange},
        {ACT_ZOOM, true, .run_act = arrange},
        {ACT_EDIT, !changes_in_diff(review), .run_act = arrange},
    };
    offers_add(offers, rows, ARRAY_LEN(rows));
    review_offer(review, offers);
}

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
                       actions_key_name(&arena, ACT_UNDO, true));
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
    (void)console, (void)entered;
    ((Review *)view)->focused = ((CheckView *)view)->focus == PANE_RECEIPT;
    review_catch_up(view);
}

static bool finish(void *view, bool at_rest)
{
    bool worked = review_finish(view, at_rest);
    if (worked)
        follow_finding(view);
    else if (at_rest)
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
    view->review.console = console;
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
    .offer = offer,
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
