/* Takes the editor's text out of the console. */
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "engine/git/merge.h"
#include "tui/review/handlers.h"
#include "tui/views/check/state.h"
#include "tui/widgets/confirm.h"

#include <errno.h>

void check_view_copy(Console *console, void *state)
{
    const CheckView *view = state;
    copy_offer(console, &view->review, buf_bytes(&view->editor.document.text));
}

static void say_saved(Console *console, const CheckView *view, const char *how)
{
    const Review *review = &view->review;
    bool approved = !review->stale && review->record.decision.state == DECISION_APPROVED;
    console_notify(console, ROLE_NOTICE, "saved %s%s%s", view->options.file.name, how,
                   approved ? "" : ", which is not approved here");
}

static bool save_in_place(Console *console, CheckView *view, Error *error)
{
    AUTO_BUF Buf merged = {0};
    const Document *document = &view->editor.document;
    OpenFile *file = &view->options.file;
    SaveOutcome outcome =
        open_file_save(&view->options.arena, file, buf_bytes(&document->text), &merged, error);
    if (outcome == SAVE_MERGED || outcome == SAVE_CONFLICT) {
        size_t line = document_line_at(document, document->cursor);
        const char *mark = strstr(buf_text(&merged), MERGE_MARK);
        source_set_text(&view->editor, buf_bytes(&merged));
        line = mark ? document_line_at(document, (size_t)(mark - merged.data)) : line;
        source_show_line(&view->editor, (int)line + 1);
        view->focus = PANE_EDITOR;
        check_view_edited(view);
    }
    if (outcome == SAVE_CONFLICT)
        console_notify(console, ROLE_ERROR,
                       "not saved: %s was changed meanwhile at the same lines; both are in the "
                       "editor, so keep one and save again",
                       file->name);
    else if (outcome != SAVE_FAILED)
        say_saved(console, view, outcome == SAVE_MERGED ? " with the edit made meanwhile" : "");
    return outcome != SAVE_FAILED;
}

/* From now on the snippet is that file's. */
static void adopt(Console *console, CheckView *view, const char *path)
{
    view->options.file =
        open_file_of(&view->options.arena, path, buf_bytes(&view->editor.document.text));
    view->options.file.name = arena_strdup(&view->options.arena, path);
    say_saved(console, view, "");
}

static void overwrite_confirmed(Console *console, void *state)
{
    AUTO_ERROR Error error = {0};
    CheckView *view = state;
    if (open_file_overwrite(view->asked_path, buf_bytes(&view->editor.document.text),
                            file_usual_mode(), &error))
        adopt(console, view, view->asked_path);
    else
        console_show_error(console, &error);
}

static bool save_as(Console *console, void *state, const char *typed, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    CheckView *view = state;
    const OpenFile *file = &view->options.file;
    const char *path = options_ordinary_file(&arena, typed, error);
    if (!path)
        return false;
    if (file->base.data && text_equal(file_real_path(&arena, path), file->path))
        return save_in_place(console, view, error);
    if (file_save(path, buf_bytes(&view->editor.document.text), file_usual_mode(), false, error)) {
        adopt(console, view, path);
        return true;
    }
    if (errno != EEXIST)
        return false;
    view->asked_path = arena_strdup(&view->options.arena, path);
    Dialog *dialog = confirm_overwrite(console, path, overwrite_confirmed, view);
    if (check_view_has_masks(view))
        pager_lines(&dialog->body, 0, ROLE_HELD, "The editor's text has masked secrets in it.");
    return true;
}

void check_view_save(Console *console, void *state)
{
    AUTO_ARENA Arena arena = {0};
    const OpenFile *file = &((CheckView *)state)->options.file;
    /* Its name may be from another working folder. */
    bool is_here = file->path && text_equal(file_real_path(&arena, file->name), file->path);
    Dialog *dialog = prompt_open(console, "Save the code", "Path", "Save", save_as, state);
    prompt_prepare(dialog, PROMPT_FILE, is_here ? file->name : text_or_empty(file->path));
}
