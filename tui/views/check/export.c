/* Takes text out of the console: the findings as a prompt, and the code. */
#include "app/saved_text.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/receipt/redact.h"
#include "tui/term/clipboard.h"
#include "tui/views/check/state.h"
#include "tui/widgets/confirm.h"
#include "tui/widgets/menu.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_line(Buf *out, const char *lead, const char *untrusted)
{
    buf_add_text(out, lead);
    text_add_visible(out, bytes_of(untrusted), false);
}

/* Without the policy lines: the author is asked for other code, not for a wider cage. */
static void write_prompt(const Review *review, Buf *out)
{
    buf_printf(out,
               "I ran your Python through CageCheck, which scans code and runs it in a sandbox "
               "with no network, no other programs and only its own folder. The verdict is %s:\n",
               verdict_name(review->record.receipt.verdict));
    AUTO_ARENA Arena arena = {0};
    int number = 0;
    VEC_EACH (worded, &review->findings) {
        const Finding *finding = worded->finding;
        buf_printf(out, "\n%d. %s (%s)", ++number, rule_get(finding->rule)->id,
                   finding->action == ACTION_BLOCK ? "blocks" : "holds");
        if (worded->place)
            add_line(out, ", ", worded->place);
        if (finding->target)
            add_line(out, ": ", finding->target);
        if (worded->code)
            add_line(out, "\n   Code: ", worded->code);
        add_line(out, "\n   Problem: ", finding->message);
        buf_printf(out, "\n   Instead: %s\n",
                   rule_alternative(&arena, rule_get(finding->rule), remedy_flags));
    }
    buf_add_text(out, "\nRewrite the code so that it does its job without these. Do not hide them "
                      "from the check. If the job cannot be done without one, say so and why. "
                      "Answer with the whole program in one code block.\n");
}

/* No terminal says whether it took the text, so the file is written either way. */
static void copy(Console *console, const char *what, const char *name, Bytes text)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    const Places *places = &console->policy.places;
    const char *path = path_join(&arena, places->data, name);
    Bytes masked = redact_source(&arena, text);
    bool exact = bytes_equal(masked, text);
    bool sent = clipboard_send(text);
    bool saved = folder_make(places->data, &error) && file_save(path, masked, 0600, true, &error);
    if (path_within(path, places->home) && !text_equal(places->home, "/"))
        path = arena_printf(&arena, "~%s", path + strlen(places->home));
    if (saved)
        console_notify(console, ROLE_NOTICE,
                       sent ? "sent %s to the clipboard; a copy%s is in %s"
                            : "this terminal's clipboard cannot take %s; a copy%s is in %s",
                       what, exact ? "" : " with its secrets masked", path);
    else if (sent)
        console_notify(console, ROLE_NOTICE, "sent %s to the clipboard, but %s", what,
                       error.message);
    else
        console_notify(console, ROLE_ERROR, "nothing was copied: %s", error.message);
}

enum { COPY_PROMPT, COPY_CODE };

static void copy_chosen(Console *console, void *state, size_t index)
{
    const CheckView *view = state;
    AUTO_BUF Buf prompt = {0};
    if (index == COPY_CODE) {
        copy(console, "the code", SAVED_CODE, buf_bytes(&view->editor.document.text));
    } else {
        write_prompt(&view->review, &prompt);
        copy(console, "the prompt", SAVED_PROMPT, buf_bytes(&prompt));
    }
}

void check_view_copy(Console *console, void *state)
{
    static const char *const choices[] = {"The findings, as a prompt for the AI", "The code"};
    CheckView *view = state;
    if (view->review.findings.len && !view->review.stale)
        menu_open(console, "Copy", choices, ARRAY_LEN(choices), copy_chosen, view);
    else
        copy_chosen(console, view, COPY_CODE);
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
