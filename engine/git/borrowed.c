#include "engine/git/borrowed.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/head.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PRIVATE = S_IRUSR | S_IWUSR };

static bool put(const char *folder, const char *name, Bytes bytes, Error *error)
{
    AUTO_FREE char *path = mem_printf("%s/%s", folder, name);
    return file_create(path, bytes, PRIVATE, error);
}

bool borrowed_make(const char *folder, const char *hash, const Strings *lenders, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf alternates = {0};
    AUTO_BUF Buf shallow = {0};
    VEC_EACH (lender, lenders) {
        AUTO_ERROR Error is_whole = {0};
        buf_printf(&alternates, "%s\n", git_quoted(&arena, path_join(&arena, *lender, "objects")));
        (void)file_read(path_join(&arena, *lender, "shallow"), GIT_LIST_LIMIT, &shallow, &is_whole);
    }
    const char *config = arena_printf(
        &arena,
        "[core]\nrepositoryformatversion = 1\nprotectHFS\n[extensions]\nobjectFormat = %s\n", hash);
    return folder_make(path_join(&arena, folder, "objects/info"), error) &&
           folder_make(path_join(&arena, folder, "refs"), error) &&
           put(folder, "HEAD", bytes_of("ref: refs/heads/none\n"), error) &&
           put(folder, "config", bytes_of(config), error) &&
           put(folder, "objects/info/alternates", buf_bytes(&alternates), error) &&
           (!shallow.size || put(folder, "shallow", buf_bytes(&shallow), error));
}

GitCall borrowed_call(Arena *arena, const char *folder)
{
    GitCall call = {.git_dir = folder};
    git_call_set(arena, &call, "core.bare", "true");
    git_call_set(arena, &call, "user.name", "CageCheck");
    git_call_set(arena, &call, "user.email", "cagecheck@localhost");
    return call;
}

GitHabits borrowed_habits(Arena *arena, const char *top)
{
    static const char wanted[] = "^(user\\.(name|email)|merge\\.ff|core\\.(autocrlf|eol|symlinks|"
                                 "filemode|ignorecase|excludesfile|attributesfile|hookspath|"
                                 "sharedrepository))$";
    AUTO_ERROR Error has_none = {0};
    GitHabits habits = {0};
    Bytes all = git_call_text(arena, &(GitCall){top, .as_configured = true},
                              GIT_WORDS("config", "-z", "--get-regexp", wanted), &has_none);
    Strings entries = text_split(arena, all, '\0');
    VEC_EACH (entry, &entries) {
        char *rest = arena_strdup(arena, *entry);
        const char *key = strsep(&rest, "\n"), *value = rest ? rest : "true";
        if (text_equal(key, "core.hookspath"))
            habits.hooks = value;
        else if (text_equal(key, "merge.ff"))
            habits.forwards = text_equal(value, "only") ? FORWARDS_ONLY
                              : text_is_among(text_lower(arena, bytes_of(value)), "false no off 0")
                                  ? FORWARDS_NEVER
                                  : FORWARDS_IF_ABLE;
        else
            strings_add_words(arena, &habits.settings, GIT_WORDS(key, value));
    }
    return habits;
}

/* With its time, by which git tells the entries that it cannot trust. */
static bool copy_index(const char *from, const char *to, Error *error)
{
    AUTO_BUF Buf bytes = {0};
    struct stat info;
    (void)unlink(to);
    if (stat(from, &info) < 0 && errno == ENOENT)
        return true;
    return file_read(from, UINT32_MAX, &bytes, error) &&
           file_create(to, buf_bytes(&bytes), info.st_mode & ACCESSPERMS, error) &&
           (utimensat(AT_FDCWD, to, (struct timespec[]){info.st_atim, info.st_mtim}, 0) == 0 ||
            error_set(error, "cannot write %s: %m", to));
}

static bool lend(Arena *arena, const char *path, const char *folder, Error *error)
{
    return folder_make(folder, error) &&
           (symlink(path, path_join(arena, folder, path_base(path))) == 0 || errno == EEXIST ||
            error_set(error, "cannot write in %s: %m", folder));
}

const char *borrowed_enter(Arena *arena, GitCall *call, const char *top, const GitHabits *habits,
                           Error *error)
{
    const char *own = git_own_folder(arena, top), *index = path_join(arena, call->git_dir, "index");
    Strings parts = folder_matching(arena, own, "sharedindex.*");
    const char *common = git_common_folder(arena, own),
               *info = path_join(arena, call->git_dir, "info");
    bool ok = copy_index(path_join(arena, own, "index"), index, error) &&
              lend(arena, path_join(arena, common, "info/exclude"), info, error) &&
              lend(arena, path_join(arena, common, "info/attributes"), info, error);
    VEC_EACH (part, &parts)
        ok = ok && lend(arena, *part, call->git_dir, error);
    call->folder = top;
    strings_printf(arena, &call->variables, "GIT_WORK_TREE=%s", top);
    strings_add_all(arena, &call->settings, &habits->settings);
    git_call_set(arena, call, "core.bare", "false");
    git_call_set(arena, call, "core.splitIndex", "false");
    return ok ? index : NULL;
}

/* `git add` would run git in each submodule, under that one's settings. */
const char *borrowed_snapshot(Arena *arena, const GitCall *call, Error *error)
{
    AUTO_BUF Buf names = {0};
    AUTO_ERROR Error some_differ = {0};
    (void)git_call_quietly(call, GIT_WORDS("update-index", "--really-refresh"), &some_differ);
    Bytes listed = git_call_text(
        arena, call, GIT_WORDS("ls-files", "-z", "--modified", "--others", "--exclude-standard"),
        error);
    Strings paths = text_split(arena, listed, '\0');
    VEC_EACH (path, &paths) {
        buf_add(&names, *path, strlen(*path) - text_ends(*path, "/"));
        buf_add_char(&names, '\0');
    }
    const char *const *update =
        GIT_WORDS("update-index", "--add", "--remove", "--replace", "-z", "--stdin");
    return listed.data && git_call_fed(arena, call, update, buf_bytes(&names), error).data
               ? git_call_line(arena, call, GIT_WORDS("write-tree"), error)
               : NULL;
}

bool borrowed_hand_over(const GitCall *call, const char *lender, const char *commit,
                        const char *known, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    GitCall giving = {.git_dir = call->git_dir, .settings = call->settings};
    strings_printf(&arena, &giving.variables, "GIT_OBJECT_DIRECTORY=%s/objects", lender);
    strings_printf(&arena, &giving.variables, "GIT_ALTERNATE_OBJECT_DIRECTORIES=%s",
                   git_quoted(&arena, path_join(&arena, call->git_dir, "objects")));
    return git_call_fed(&arena, &giving,
                        GIT_WORDS("pack-objects", "--revs", "--quiet", "--non-empty",
                                  path_join(&arena, lender, "objects/pack/pack")),
                        bytes_of(arena_printf(&arena, "%s\n^%s\n", commit, known)), error)
        .data;
}
