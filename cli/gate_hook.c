/* Installs `gate --staged` as a repository's pre-commit hook, in company with one that is there. */
#include "cli/gate_staged.h"
#include "cli/output.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/git.h"
#include "engine/policy/policy.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD                                                                                       \
    "#!/bin/sh\n# Written by `cagecheck gate --install`; `cagecheck gate --uninstall` removes "    \
    "it.\n"
#define ASIDE ".before-cagecheck"
#define BY_HAND "add the line `cagecheck gate --staged || exit` to your hook"

typedef struct {
    const char *path, *aside;
    bool exists, is_ours;
    bool movable; /* it would work under another name */
} Hook;

/* A tool that manages hooks keeps them elsewhere, links them, or goes by the name it is called by.
 */
static void look_at(Hook *hook, bool managed)
{
    enum { LARGEST = 1024 * 1024 };
    static const char *const own_name[] = {"basename", "${0##", "argv[0]", "__FILE__"};
    AUTO_BUF Buf text = {0};
    AUTO_ERROR Error unreadable = {0};
    struct stat status;
    hook->exists = lstat(hook->path, &status) == 0;
    if (!hook->exists || !S_ISREG(status.st_mode) ||
        !file_read(hook->path, LARGEST, &text, &unreadable))
        return;
    hook->is_ours = text_starts(buf_text(&text), HEAD);
    hook->movable = !managed;
    for (size_t at = 0; at < ARRAY_LEN(own_name); at++)
        hook->movable &= !strstr(buf_text(&text), own_name[at]);
}

static bool find_hook(Arena *arena, Hook *hook, Error *error)
{
    const char *root = git_root(arena, ".", error);
    const char *folder =
        root ? git_line(arena, root, GIT_WORDS("rev-parse", "--git-path", "hooks"), error) : NULL;
    const char *common =
        folder ? git_line(arena, root, GIT_WORDS("rev-parse", "--git-common-dir"), error) : NULL;
    if (!common)
        return false;
    folder = path_normal(arena, path_join(arena, root, folder));
    bool managed = !path_within(folder, path_normal(arena, path_join(arena, root, common)));
    if (managed && !path_within(folder, root))
        return error_set(error,
                         "core.hooksPath is %s, which other repositories may share, so it was "
                         "left as it is; " BY_HAND,
                         folder);
    *hook = (Hook){path_join(arena, folder, "pre-commit")};
    hook->aside = arena_printf(arena, "%s" ASIDE, hook->path);
    look_at(hook, managed);
    return true;
}

/* The earlier hook goes first, since it may change what is staged. */
static const char *script(Arena *arena, const char *policy_path)
{
    const char *self = file_real_path(arena, "/proc/self/exe");
    return arena_printf(arena,
                        HEAD "if [ -x \"$0" ASIDE "\" ]; then \"$0" ASIDE "\" \"$@\" || exit; fi\n"
                             "program=%s\n"
                             "[ -x \"$program\" ] || program=cagecheck\n"
                             "exec \"$program\" gate --staged%s%s\n",
                        text_shell_word(arena, self ? self : "cagecheck"),
                        policy_path ? " --policy " : "",
                        policy_path ? text_shell_word(arena, policy_path) : "");
}

static bool chosen_policy(const Args *args, const char **path, Error *error)
{
    Policy policy;
    *path = NULL;
    if (!args_has(args, "policy"))
        return true;
    if (!policy_load(args_value(args, "policy"), &policy, error))
        return false;
    *path = arena_strdup(args->arena, policy.path ? policy.path : args_value(args, "policy"));
    policy_free(&policy);
    return true;
}

static bool install(const Args *args, Hook *hook, Error *error)
{
    const char *policy;
    if (!chosen_policy(args, &policy, error) || !find_hook(args->arena, hook, error))
        return false;
    bool foreign = hook->exists && !hook->is_ours;
    if (foreign && !hook->movable)
        return error_set(error, "%s belongs to another tool, and was left as it is; " BY_HAND,
                         hook->path);
    /* As a second name, so that there is no moment without a hook. */
    if (foreign && link(hook->path, hook->aside) != 0)
        return error_set(error, "cannot keep %s as %s: %m; " BY_HAND, hook->path, hook->aside);
    if (folder_make(path_folder(args->arena, hook->path), error) &&
        file_save(hook->path, bytes_of(script(args->arena, policy)), 0755, hook->exists, error))
        return true;
    if (foreign)
        unlink(hook->aside);
    return false;
}

Status gate_install(const Args *args, Error *error)
{
    Hook hook = {0};
    if (!install(args, &hook, error))
        return STATUS_FAILED;
    output_text(STYLE_PLAIN, "Installed %s", hook.path);
    output_end_line();
    if (hook.exists && !hook.is_ours)
        output_prose("The hook that was there runs first, as pre-commit" ASIDE ".");
    return STATUS_YES;
}

Status gate_uninstall(const Args *args, Error *error)
{
    Hook hook = {0};
    if (!find_hook(args->arena, &hook, error))
        return STATUS_FAILED;
    if (!hook.is_ours) {
        output_prose("CageCheck's hook is not installed here.");
        return STATUS_YES;
    }
    bool restored = rename(hook.aside, hook.path) == 0;
    if (!restored && (errno != ENOENT || unlink(hook.path) != 0)) {
        error_set(error, "cannot remove %s: %m", hook.path);
        return STATUS_FAILED;
    }
    output_text(STYLE_PLAIN, restored ? "Put the earlier hook back as %s" : "Removed %s",
                hook.path);
    output_end_line();
    return STATUS_YES;
}
