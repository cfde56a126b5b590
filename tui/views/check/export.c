/* Takes the editor's text out of the console. */
#include "engine/base/file.h"
#include "engine/base/text.h"
#include "tui/review/copy.h"
#include "tui/views/check/state.h"
#include "tui/widgets/confirm.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

void check_view_copy(Console *console, void *state)
{
    const CheckView *view = state;
    copy_offer(console, &view->review, buf_bytes(&view->editor.document.text));
}

bool check_view_overwrite(const char *path, Bytes text, mode_t mode, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *real = file_real_path(&arena, path);
    struct stat status;
    if (!real)
        return file_save(path, text, mode, false, error);
    if (stat(real, &status) != 0 || access(real, W_OK) != 0)
        return error_set(error, "cannot write %s: %m", path);
    return file_save(real, text, status.st_mode & ACCESSPERMS, true, error);
}

static void say_saved(Console *console, const CheckView *view)
{
    const Review *review = &view->review;
    bool approved = !review->stale && review->record.decision.state == DECISION_APPROVED;
    console_notify(console, ROLE_NOTICE, "saved %s%s", view->save_path,
                   approved ? "" : ", which is not approved here");
}

static void overwrite_confirmed(Console *console, void *state)
{
    AUTO_ERROR Error error = {0};
    const CheckView *view = state;
    if (check_view_overwrite(view->save_path, buf_bytes(&view->editor.document.text),
                             file_usual_mode(), &error))
        say_saved(console, view);
    else
        console_show_error(console, &error);
}

static bool save_as(Console *console, void *state, const char *typed, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    CheckView *view = state;
    const char *path = options_ordinary_file(&arena, typed, error);
    if (!path)
        return false;
    free(view->save_path);
    view->save_path = mem_strdup(path);
    if (file_save(path, buf_bytes(&view->editor.document.text), file_usual_mode(), false, error)) {
        say_saved(console, view);
        return true;
    }
    if (errno != EEXIST)
        return false;
    Dialog *dialog = confirm_overwrite(console, path, overwrite_confirmed, view);
    if (check_view_has_masks(view))
        pager_lines(&dialog->body, 0, ROLE_HELD, "The editor's text has masked secrets in it.");
    return true;
}

void check_view_save(Console *console, void *state)
{
    const CheckView *view = state;
    Dialog *dialog = prompt_open(console, "Save the code", "Path", "Save", save_as, state);
    prompt_prepare(dialog, PROMPT_FILE, text_or_empty(view->save_path));
}
