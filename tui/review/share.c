/* Signing a repository's approvals into its files, as `cagecheck share` does. */
#include "app/share.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/shared_files.h"
#include "tui/review/handlers.h"
#include "tui/term/terminal.h"
#include "tui/widgets/prompt.h"

#include <limits.h>

/* The queue has moved on to another receipt by the time that the offer is taken. */
static char offered[PATH_MAX] = ".";

/* What was drawn is what is signed. One dialog is open at a time. */
static Sharing shown;

const char *share_offer(Arena *arena, const Record *record)
{
    RepositoryFile file;
    if (!finding_approval_applies(arena, &record->receipt, &file) || strlen(file.root) >= PATH_MAX)
        return "";
    memcpy(offered, file.root, strlen(file.root) + 1);
    return arena_printf(arena, "; %s shares that with the repository",
                        keys_name(arena, action_rows[ACT_SHARE].keys[0]));
}

static bool sign(Console *console, void *context, const char *key, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    (void)context;
    /* ssh-keygen may ask for a passphrase. */
    terminal_lend();
    key = text_equal(key, shown.key) ? NULL
                                     : places_absolute(&arena, console->policy.places.home, key);
    bool ok = share_sign(&shown, key, error);
    terminal_take_back();
    if (!ok)
        return false;
    Strings outcome = share_outcome(&arena, &shown);
    console_notify(console, shown.unlisted ? ROLE_HELD : ROLE_NOTICE,
                   "%zu signed; commit " SHARED_FOLDER "/ in %s. %s %s", shown.files.len,
                   shown.shared.root, text_join_all(&arena, &outcome, " "),
                   text_or_empty(shown.unlisted));
    return true;
}

void share_ask(Console *console)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    sharing_free(&shown);
    Db *db = console_db(console, &error);
    if (!db || !share_plan(db, offered, &shown, &error)) {
        console_show_error(console, &error);
        return;
    }
    if (!shown.files.len) {
        Strings outcome = share_outcome(&arena, &(Sharing){shown.shared, .absent = shown.absent});
        console_notify(console, ROLE_NOTICE, "%s", text_join_all(&arena, &outcome, " "));
        return;
    }
    Dialog *dialog =
        prompt_open(console, "Share with the repository", "SSH key", "Sign", sign, NULL);
    prompt_prepare(dialog, PROMPT_FILE, text_or_empty(shown.key));
    pager_begin(&dialog->body, 0, ROLE_TEXT,
                "Signed as %s, with their notes, into %s/" SHARED_FOLDER ":", shown.signer,
                path_base(shown.shared.root));
    VEC_EACH (file, &shown.files) {
        pager_begin(&dialog->body, 4, file->revokes ? ROLE_BLOCKED : ROLE_PASSED, "  %s ",
                    file->revokes ? "revoked" : "approved");
        pager_add(&dialog->body, ROLE_TEXT, share_describe(&arena, file));
    }
    dialog->decides = true;
}
