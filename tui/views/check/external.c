#include "tui/views/check/external.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/process.h"
#include "engine/base/subtree.h"
#include "engine/lang/intake/intake.h"
#include "tui/term/terminal.h"

#include <sys/wait.h>

enum { NOT_EXECUTABLE = 126, NOT_FOUND = 127 };

static const char *first_set(const char *name, const char *other_name, const char *usual)
{
    const char *value = getenv(name), *other = getenv(other_name);
    return value && *value ? value : other && *other ? other : usual;
}

const char *external_editor(void)
{
    return first_set("VISUAL", "EDITOR", "vi");
}

/* The variable is a shell command, as it is for git; the path is only ever an argument. The trap
 * keeps that shell waiting when Ctrl-C is meant for the editor. */
static bool run_editor(const char *path, Error *error)
{
    AUTO_FREE char *script = mem_printf("trap : INT QUIT; %s \"$@\"", external_editor());
    int status;
    terminal_lend();
    bool ran = process_run((const char *[]){"/bin/sh", "-c", script, "sh", path, NULL}, NULL, 0,
                           &status, error);
    terminal_take_back();
    if (!ran || status == 0)
        return ran;
    if (WEXITSTATUS(status) == NOT_FOUND || WEXITSTATUS(status) == NOT_EXECUTABLE)
        return error_set(error, "cannot start the editor %s; name yours in VISUAL or EDITOR",
                         external_editor());
    return error_set(error, "the editor %s failed; anything that it saved was kept",
                     external_editor());
}

bool external_edit(const char *name, Bytes text, ExternalTake *take, void *context, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *parent = first_set("TMPDIR", "XDG_RUNTIME_DIR", "/tmp");
    char *folder = path_join(&arena, parent, "cagecheck-edit-XXXXXX");
    if (!mkdtemp(folder))
        return error_set(error, "cannot make a folder in %s: %m; set TMPDIR", parent);
    const char *path = path_join(&arena, folder, name);
    bool made = file_create(path, text, 0600, error), ran = made && run_editor(path, error);
    AUTO_BUF Buf after = {0};
    if (made && !file_read(path, INTAKE_LIMIT, &after, error))
        return false;
    if (made && !bytes_equal(buf_bytes(&after), text) && !take(context, buf_bytes(&after), error))
        return error_set(error, "%s; your edit is in %s", error->message, path);
    /* The editor's backups hold the text too, with its secrets. */
    (void)subtree_erase(folder);
    return ran;
}
