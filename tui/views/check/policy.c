/* The way out of a block: a person edits the policy. Lines are only suggested, as comments. */
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "tui/views/check/external.h"
#include "tui/views/check/state.h"
#include "tui/widgets/confirm.h"

#include <errno.h>

typedef struct {
    const char *path;
    const Buf *before, *suggestion;
    bool saved;
} PolicyEdit;

static Strings reliefs(Arena *arena, const CheckView *view)
{
    Strings lines = {0};
    VEC_EACH (worded, &view->review.findings)
        if (worded->policy_line)
            VEC_PUSH(arena, &lines, worded->policy_line);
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
    if (!text_equal(buf_text(&now), buf_text(edit->before)))
        return error_set(error, "%s was changed meanwhile, and was left as it is", edit->path);
    if (edit->suggestion->size)
        edited = text_replace(&arena, edited, buf_bytes(edit->suggestion), "");
    edit->saved = folder_make(path_folder(&arena, edit->path), error) &&
                  open_file_overwrite(edit->path, edited, 0600, error);
    return edit->saved;
}

static void edit_policy(Console *console, void *view)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_BUF Buf before = {0}, suggestion = {0}, text = {0};
    PolicyEdit edit = {policy_locate(&arena, console->policy_choice), &before, &suggestion};
    Strings lines = reliefs(&arena, view);
    suggest(&lines, &suggestion);
    bool read = read_if_there(edit.path, &before, &error);
    buf_add(&text, buf_text(&before), before.size);
    if (!text.size)
        policy_write_template(&text);
    buf_add_text(&text, buf_text(&suggestion));
    if (!read ||
        !external_edit(path_base(edit.path), buf_bytes(&text), save_policy, &edit, &error) ||
        !console_reload_policy(console, &error))
        console_show_error(console, &error);
    else if (edit.saved)
        console_notify(console, ROLE_NOTICE, "the policy is saved; %s checks the code under it",
                       actions_key_name(&arena, ACT_CHECK, console_is_typing(console)));
    else
        console_notify(console, ROLE_NOTICE, "the policy is unchanged");
}

void check_view_offer_policy(Console *console, void *view)
{
    AUTO_ARENA Arena arena = {0};
    Pager *body = &confirm_open(console, "Edit the policy?", "Open it", edit_policy, view)->body;
    pager_add(body, ROLE_STRONG, policy_locate(&arena, console->policy_choice));
    pager_printf(body, ROLE_MUTED, " in %s", external_editor());
    Strings lines = reliefs(&arena, view);
    if (lines.len)
        pager_lines(body, 0, ROLE_TEXT,
                    "\nThis receipt stays BLOCKED. These lines would make the next check hold the "
                    "code instead. They wait at the file's end, as comments:");
    VEC_EACH (relief, &lines)
        pager_lines(body, 2, ROLE_ACCENT, *relief);
    VEC_EACH (worded, &((CheckView *)view)->review.findings)
        if (worded->no_policy_line)
            pager_lines(body, 0, ROLE_BLOCKED, worded->no_policy_line);
}
