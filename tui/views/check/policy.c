/* The way out of a block: a person edits the policy. The console only suggests lines, as comments.
 */
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "tui/views/check/external.h"
#include "tui/views/check/state.h"
#include "tui/widgets/confirm.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const char *path;
    Buf before, suggestion;
    bool saved;
} PolicyEdit;

static Strings reliefs(Arena *arena, const CheckView *view)
{
    Strings lines = {0};
    VEC_EACH (worded, &view->review.findings) {
        const char *relief = worded->finding->policy_line;
        if (relief && !strings_contain(&lines, relief))
            VEC_PUSH(arena, &lines, relief);
    }
    return lines;
}

/* A relief is a section and one line. That quotes the snippet, so it may not leave its comment. */
static void suggest(const Strings *lines, Buf *out)
{
    if (lines->len)
        buf_add_text(out,
                     "\n# To hold what was blocked, take the # off the lines that you want.\n");
    VEC_EACH (relief, lines) {
        size_t section = strcspn(*relief, "\n");
        buf_add_text(out, "#");
        text_add_visible(out, (Bytes){*relief, section}, false);
        buf_add_text(out, "\n#");
        text_add_visible(out, bytes_of(*relief + section + ((*relief)[section] != '\0')), false);
        buf_add_text(out, "\n");
    }
}

static bool read_if_there(const char *path, Buf *text, Error *error)
{
    return file_read(path, INTAKE_LIMIT, text, error) || errno == ENOENT;
}

static bool save_policy(void *context, Bytes edited, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf now = {0};
    PolicyEdit *edit = context;
    if (!read_if_there(edit->path, &now, error))
        return false;
    if (!text_equal(buf_text(&now), buf_text(&edit->before)))
        return error_set(error, "%s was changed meanwhile, and was left as it is", edit->path);
    if (edit->suggestion.size)
        edited = text_replace(&arena, edited, buf_bytes(&edit->suggestion), "");
    edit->saved = folder_make(path_folder(&arena, edit->path), error) &&
                  check_view_overwrite(edit->path, edited, 0600, error);
    return edit->saved;
}

static bool edit_file(PolicyEdit *edit, Error *error)
{
    AUTO_BUF Buf text = {0};
    if (!read_if_there(edit->path, &edit->before, error))
        return false;
    buf_add(&text, buf_text(&edit->before), edit->before.size);
    if (!text.size)
        policy_write_template(&text);
    buf_add(&text, buf_text(&edit->suggestion), edit->suggestion.size);
    return external_edit(path_base(edit->path), buf_bytes(&text), save_policy, edit, error);
}

static void edit_policy(Console *console, void *view)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    PolicyEdit edit = {policy_locate(&arena, console->policy_choice)};
    Strings lines = reliefs(&arena, view);
    suggest(&lines, &edit.suggestion);
    if (!edit_file(&edit, &error) || !console_reload_policy(console, &error))
        console_show_error(console, &error);
    else if (edit.saved)
        console_notify(console, ROLE_NOTICE, "the policy is saved; %s checks the code under it",
                       check_view_key(&arena, view, ACT_CHECK));
    else
        console_notify(console, ROLE_NOTICE, "the policy is unchanged");
    buf_free(&edit.before);
    buf_free(&edit.suggestion);
}

static void describe_blocks(const CheckView *view, Pager *body)
{
    AUTO_ARENA Arena arena = {0};
    Strings lines = reliefs(&arena, view);
    if (lines.len)
        pager_lines(body, 0, ROLE_TEXT,
                    "\nThis receipt stays BLOCKED. These lines would make the next check hold the "
                    "code instead. They wait at the file's end, as comments:");
    VEC_EACH (relief, &lines)
        pager_lines(body, 2, ROLE_ACCENT, *relief);
    VEC_EACH (worded, &view->review.findings)
        if (worded->finding->action == ACTION_BLOCK && !worded->finding->policy_line) {
            pager_lines(body, 0, ROLE_BLOCKED, "No policy lowers ");
            pager_printf(body, ROLE_BLOCKED, "%s.", rule_get(worded->finding->rule)->id);
            break;
        }
}

void check_view_offer_policy(Console *console, void *view)
{
    AUTO_ARENA Arena arena = {0};
    Dialog *dialog = confirm_open(console, "Edit the policy?", "Open it", edit_policy, view);
    pager_add(&dialog->body, ROLE_STRONG, policy_locate(&arena, console->policy_choice));
    pager_printf(&dialog->body, ROLE_MUTED, " in %s", external_editor());
    describe_blocks(view, &dialog->body);
}
