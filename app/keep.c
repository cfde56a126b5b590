#include "app/keep.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/boundary.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FOLDER_FLAGS = O_PATH | O_DIRECTORY | O_CLOEXEC, MOST_NAMED = 12 };

bool keep_can_use(const char *folder, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (!*folder)
        return error_set(error, "the folder for kept files has no name; give one");
    const char *nearest = folder;
    struct stat info;
    while (lstat(nearest, &info) < 0 && errno == ENOENT && !text_equal(nearest, "."))
        nearest = path_folder(&arena, nearest);
    return access(path_join(&arena, nearest, "."), W_OK | X_OK) == 0 ||
           error_set(error, "cannot keep files in %s: %m; name a folder that you can write",
                     folder);
}

static const char *fail(Kept *kept)
{
    return kept->failure = strerror(errno);
}

/* Returns why not, or NULL. What stands in the way is the user's, and so is no failure. */
static const char *copy_out(Arena *arena, int top, const MadeFile *file, Kept *kept)
{
    AUTO_CLOSE int folder = folder_make_beneath(top, path_folder(arena, file->name));
    if (folder < 0)
        return errno == ENOTDIR ? "a link or a file stands where its folder would be" : fail(kept);
    const char *name = path_base(file->name);
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (fd < 0)
        return errno == EEXIST ? "that name is there already" : fail(kept);
    if (fd_write_and_close(fd, file->content))
        return NULL;
    const char *reason = fail(kept);
    (void)unlinkat(folder, name, 0);
    return reason;
}

/* A new file is enough to give orders to git, to ssh or to CageCheck itself. */
static const char *objection(const Policy *policy, const char *path)
{
    RuleSet broken = boundary_judge(policy, path, ACCESS_WRITE, false);
    if (broken & RULE_BIT(RULE_POLICY_TAMPER))
        return "it would be one of CageCheck's own files";
    if (broken & RULE_BIT(RULE_SECRET_PATH_READ))
        return "it would be taken for credentials";
    return strstr(path, "/.git/") || text_ends(path, "/.git") ? "git would obey it" : NULL;
}

static int open_top(Arena *arena, const char *folder)
{
    int fd = open(folder, FOLDER_FLAGS);
    if (fd >= 0 || errno != ENOENT || text_equal(folder, "."))
        return fd;
    AUTO_CLOSE int above = open_top(arena, path_folder(arena, folder));
    if (above < 0 || (mkdir(folder, ACCESSPERMS) < 0 && errno != EEXIST))
        return -1;
    return open(folder, FOLDER_FLAGS);
}

Kept keep_files(Arena *arena, const Policy *policy, const Receipt *receipt, const char *folder)
{
    Kept kept = {secrets_mask_text(arena, folder), receipt->verdict == VERDICT_BLOCKED};
    if (kept.refused || !receipt->run || !receipt->run->made.len)
        return kept;
    AUTO_CLOSE int top = open_top(arena, folder);
    const char *real = top < 0 ? NULL : file_real_path(arena, folder);
    const char *unusable = real ? NULL : fail(&kept);
    VEC_EACH (file, &receipt->run->made) {
        const char *name = secrets_mask_text(arena, file->name);
        const char *reason = real ? file->fault : unusable;
        if (!reason)
            reason = objection(policy, path_join(arena, real, file->name));
        if (!reason)
            reason = copy_out(arena, top, file, &kept);
        if (reason)
            VEC_PUSH(arena, &kept.skipped, (Skipped){name, reason});
        else
            VEC_PUSH(arena, &kept.files, name);
    }
    return kept;
}

Strings keep_sentences(Arena *arena, const Kept *kept)
{
    Strings sentences = {0};
    const char *first = kept->refused       ? "Nothing is kept of BLOCKED code."
                        : kept->skipped.len ? "Nothing was kept."
                                            : "The run left no file to keep.";
    if (kept->files.len)
        first = arena_printf(arena, "Kept in %s: %s.", kept->folder,
                             text_some_of(arena, kept->files, MOST_NAMED));
    VEC_PUSH(arena, &sentences, first);
    for (size_t i = 0; i < kept->skipped.len && i < MOST_NAMED; i++)
        strings_printf(arena, &sentences, "Skipped %s: %s.", kept->skipped.items[i].name,
                       kept->skipped.items[i].reason);
    if (kept->skipped.len > MOST_NAMED)
        strings_printf(arena, &sentences, "Skipped %zu more.", kept->skipped.len - MOST_NAMED);
    return sentences;
}

json_t *keep_to_json(const Kept *kept)
{
    json_t *files = json_from_strings(&kept->files), *skipped = json_array();
    VEC_EACH (file, &kept->skipped)
        json_array_append_new(skipped,
                              json_pack("{ss, ss}", "name", file->name, "reason", file->reason));
    return mem_require(json_pack("{ss, sb, so, so}", "folder", kept->folder, "refused",
                                 kept->refused, "files", files, "skipped", skipped));
}
