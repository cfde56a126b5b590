#include "app/commit_gate.h"

#include "app/queue.h"
#include "engine/base/cores.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/from_git.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define HEAD                                                                                       \
    "#!/bin/sh\n# Written by `cagecheck gate --install`; `cagecheck gate --uninstall` removes "    \
    "it.\n"
#define BY_HAND "add the line `cagecheck gate --staged || exit` to your hook"

static size_t *count_for(CommitTally *tally, const FileGate *file_gate)
{
    if (file_gate->passes)
        return &tally->passed;
    if (file_gate->gate.state == GATE_REJECTED)
        return &tally->rejected;
    return file_gate->record.receipt.verdict == VERDICT_HELD ? &tally->held : &tally->blocked;
}

bool commit_gate_judge(const Policy *policy, const char *since, CommitReport *report,
                       const void *context, CommitTally *tally, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_DB Db *db = NULL;
    Changes changes = {&arena, .workers = cores_usable()};
    *tally = (CommitTally){0};
    if (!changes_of_index(&changes, since, error))
        return false;
    JudgedFiles files = changes_judge(&changes, policy, "gate");
    AUTO_SHARED Shared shared = {changes.base};
    VEC_EACH (file, &files) {
        AUTO_ERROR Error fault = {0};
        AUTO_FILE_GATE FileGate file_gate = {0};
        if (!file_gate_judge_in(&db, &shared, since, file, &file_gate, &fault))
            tally->unread++;
        else if (file->state != JUDGED_LEFT_OUT)
            ++*count_for(tally, &file_gate);
        if (file_gate.passes && !since)
            queue_note_passed(&db, &file->request);
        report(context, file, &file_gate, &fault);
    }
    return true;
}

/* Returns whether it would work under another name: a tool that manages hooks links them, or goes
 * by the name it is called by. */
static bool look_at(Arena *arena, CommitHook *hook)
{
    enum { LARGEST = 1024 * 1024 };
    static const char *const own_name[] = {"basename", "${0##", "argv[0]", "__FILE__", NULL};
    struct stat status;
    hook->exists = lstat(hook->path, &status) == 0;
    const char *text = hook->exists && S_ISREG(status.st_mode)
                           ? file_content(arena, hook->path, LARGEST).data
                           : NULL;
    hook->is_ours = text && text_starts(text, HEAD);
    return text && !text_has_any(text, own_name);
}

static const char *ask_path(Arena *arena, const char *root, const char *const *words, Error *error)
{
    const char *path = git_line(arena, root, words, error);
    return path ? path_normal(arena, path_join(arena, root, path)) : NULL;
}

/* Hooks that are kept outside git's own folder are some tool's, and so cannot be moved either. */
static bool find_hook(Arena *arena, CommitHook *hook, bool *movable, Error *error)
{
    const char *root = git_root(arena, ".", error);
    const char *folder =
        root ? ask_path(arena, root, GIT_WORDS("rev-parse", "--git-path", "hooks"), error) : NULL;
    const char *common =
        folder ? ask_path(arena, root, GIT_WORDS("rev-parse", "--git-common-dir"), error) : NULL;
    if (!common)
        return false;
    *hook = (CommitHook){path_join(arena, folder, "pre-commit")};
    *movable = look_at(arena, hook) && path_within(folder, common);
    return path_within(folder, common) || path_within(folder, root) ||
           error_set(error,
                     "core.hooksPath is %s, which other repositories may share, so it was left as "
                     "it is; " BY_HAND,
                     folder);
}

/* The earlier hook goes first, since it may change what is staged. */
static const char *script(Arena *arena, const char *policy_path)
{
    const char *self = file_real_path(arena, "/proc/self/exe");
    return arena_printf(arena,
                        HEAD "if [ -x \"$0" COMMIT_HOOK_ASIDE "\" ]; then \"$0" COMMIT_HOOK_ASIDE
                             "\" \"$@\" || exit; fi\n"
                             "program=%s\n"
                             "[ -x \"$program\" ] || program=cagecheck\n"
                             "exec \"$program\" gate --staged%s%s\n",
                        text_shell_word(arena, self ? self : "cagecheck"),
                        policy_path ? " --policy " : "",
                        policy_path ? text_shell_word(arena, policy_path) : "");
}

bool commit_gate_install(Arena *arena, const char *policy, CommitHook *hook, Error *error)
{
    CLEANUP(policy_free) Policy loaded = {0};
    bool movable = false;
    if ((policy && !policy_load(policy, &loaded, error)) ||
        !find_hook(arena, hook, &movable, error))
        return false;
    bool foreign = hook->exists && !hook->is_ours;
    if (foreign && !movable)
        return error_set(error, "%s belongs to another tool, and was left as it is; " BY_HAND,
                         hook->path);
    /* As a second name, so that there is no moment without a hook. */
    const char *aside = arena_printf(arena, "%s" COMMIT_HOOK_ASIDE, hook->path);
    if (foreign && link(hook->path, aside) != 0)
        return error_set(error, "cannot keep %s as %s: %m; " BY_HAND, hook->path, aside);
    Bytes text = bytes_of(script(arena, loaded.path ? loaded.path : policy));
    if (folder_make(path_folder(arena, hook->path), error) &&
        file_save(hook->path, text, 0755, hook->exists, error))
        return true;
    if (foreign)
        unlink(aside);
    return false;
}

bool commit_gate_uninstall(Arena *arena, CommitHook *hook, Error *error)
{
    bool movable;
    if (!find_hook(arena, hook, &movable, error))
        return false;
    if (!hook->is_ours)
        return true;
    hook->restored =
        rename(arena_printf(arena, "%s" COMMIT_HOOK_ASIDE, hook->path), hook->path) == 0;
    return hook->restored || (errno == ENOENT && unlink(hook->path) == 0) ||
           error_set(error, "cannot remove %s: %m", hook->path);
}
