#include "engine/change/changes.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/blobs.h"
#include "engine/lang/codefile.h"

#include <string.h>
#include <sys/stat.h>

static Bytes old_side(const Blobs *blobs, const TreeChange *change)
{
    return S_ISREG(change->old_mode)
               ? blobs_get(blobs, change->path, change->old_mode, change->old_id).bytes
               : (Bytes){0};
}

/* The file that a link leads to is judged in its own right, if it is known for Python. */
static ChangedPython new_side(Arena *arena, const TreeChange *change, Blob blob)
{
    ChangedPython file = {change->path, .fault = blob.fault};
    if (!blob.bytes.data)
        return file;
    if (!S_ISLNK(change->new_mode)) {
        file.bytes = blob.bytes;
        file.left_out = codefile_why_left_out(arena, file.path, file.bytes);
    } else if (!codefile_is_named(blob.bytes.data)) {
        file.fault = arena_printf(arena,
                                  "it is a link to %s, which is not named as Python and so is "
                                  "never scanned; rename that file",
                                  blob.bytes.data);
    }
    return file;
}

static bool is_mode_alone(const TreeChange *change)
{
    return text_equal(change->old_id, change->new_id) &&
           codefile_may_be(change->path, change->old_mode) ==
               codefile_may_be(change->path, change->new_mode);
}

bool changes_add_from_git(Changes *changes, const GitCall *call, const TreeChanges *list,
                          const TreeChanges *other, Error *error)
{
    Arena *arena = &changes->new_findings.arena;
    Blobs blobs = {arena};
    Map others = {0};
    if (other)
        VEC_EACH (change, other)
            *map_put(arena, &others, bytes_of(change->path)) = change;
    VEC_EACH (change, list) {
        const TreeChange *twin = map_get(&others, bytes_of(change->path));
        blobs_want(&blobs, change->path, change->new_mode, change->new_id);
        blobs_want(&blobs, change->path, change->old_mode, change->old_id);
        if (twin)
            blobs_want(&blobs, twin->path, twin->old_mode, twin->old_id);
    }
    if (!blobs_read(&blobs, call, error))
        return false;
    VEC_EACH (change, list) {
        const TreeChange *twin = map_get(&others, bytes_of(change->path));
        if (is_mode_alone(change) || (other && !twin && change->new_mode))
            continue;
        Blob after = blobs_get(&blobs, change->path, change->new_mode, change->new_id);
        ChangedPython file = new_side(arena, change, after);
        new_findings_add(&changes->new_findings,
                         &(Change){file.path, old_side(&blobs, change), file.bytes,
                                   twin ? old_side(&blobs, twin) : (Bytes){0}, file.path});
        if (after.bytes.data || after.fault)
            VEC_PUSH(arena, &changes->files, file);
    }
    return true;
}

CheckRequest changes_request(Changes *changes, const ChangedPython *file, const char *origin)
{
    return (CheckRequest){.name = file->path,
                          .origin = origin,
                          .input = file->bytes,
                          .as_saved = true,
                          .policy = changes->new_findings.policy,
                          .project = changes->root,
                          .project_file = file->path,
                          .existing = new_findings_existing(&changes->new_findings, file->path)};
}

bool changes_is_clear(Changes *changes, const ChangedPython *file)
{
    return !file->fault && (!file->bytes.data || file->left_out ||
                            new_findings_is_all_old(&changes->new_findings, file->path) ||
                            codefile_is_blank(file->path, file->bytes));
}

/* `words` follow `git diff`. */
static bool list_changes(Changes *changes, const char *const *words, TreeChanges *list,
                         Error *error)
{
    Arena *arena = &changes->new_findings.arena;
    Strings command = {0};
    strings_add_words(arena, &command,
                      GIT_WORDS("diff", "--no-renames", "--no-color", "--ignore-submodules"));
    if (!objects_diff(arena, &GIT_AS_USER(changes->root), command, words, &(Strings){0}, list,
                      error))
        return false;
    VEC_EACH (change, list)
        if (change->unmerged && codefile_is_named(change->path))
            return error_set(error, "%s has a merge conflict; resolve it, and stage it",
                             change->path);
    return true;
}

static const char *find_commit(Changes *changes, const char *ref, Error *error)
{
    Arena *arena = &changes->new_findings.arena;
    const char *object = git_line(
        arena, changes->root, GIT_WORDS("rev-parse", "--verify", "--end-of-options", ref), error);
    return object ? git_line(arena, changes->root,
                             GIT_WORDS("rev-parse", "--verify", "--end-of-options",
                                       arena_printf(arena, "%s^{commit}", object)),
                             error)
                  : NULL;
}

bool changes_staged(const Policy *policy, Changes *changes, Error *error)
{
    *changes = (Changes){{policy}};
    TreeChanges staged = {0}, merged = {0};
    changes->root = git_root(&changes->new_findings.arena, ".", error);
    if (!changes->root || !list_changes(changes, GIT_WORDS("--cached", "--"), &staged, error))
        return false;
    AUTO_ERROR Error no_merge = {0};
    const char *merging = staged.len ? find_commit(changes, "MERGE_HEAD", &no_merge) : NULL;
    return (!merging ||
            list_changes(changes, GIT_WORDS("--cached", merging, "--"), &merged, error)) &&
           changes_add_from_git(changes, &GIT_AS_USER(changes->root), &staged,
                                merging ? &merged : NULL, error);
}

static void add_working_file(Changes *changes, const char *path, Bytes before)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error unreadable = {0};
    AUTO_BUF Buf after = {0};
    const char *place = path_join(&arena, changes->root, path);
    struct stat status;
    bool there = lstat(place, &status) == 0 && codefile_is_on_disk(place, status.st_mode) &&
                 file_read(place, codefile_limit(path), &after, &unreadable);
    if (there || before.data)
        new_findings_add(
            &changes->new_findings,
            &(Change){path, before, there ? buf_bytes(&after) : (Bytes){0}, .place = path});
}

static bool add_working_tree(Changes *changes, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    TreeChanges list = {0};
    Blobs blobs = {&arena};
    Strings untracked = {0};
    if (!list_changes(changes, GIT_WORDS(changes->commit, "--"), &list, error))
        return false;
    VEC_EACH (change, &list)
        blobs_want(&blobs, change->path, change->old_mode, change->old_id);
    if (!blobs_read(&blobs, &GIT_AS_USER(changes->root), error))
        return false;
    VEC_EACH (change, &list)
        add_working_file(changes, change->path, old_side(&blobs, change));
    /* A file that git does not know yet matters here only as a place that code has moved to. */
    if (new_findings_has_left(&changes->new_findings) &&
        !git_fields(&arena, changes->root,
                    GIT_WORDS("ls-files", "-z", "--others", "--exclude-standard"), &untracked,
                    error))
        return false;
    VEC_EACH (path, &untracked)
        if (!map_get(&changes->new_findings.files, bytes_of(*path)))
            add_working_file(changes, *path, (Bytes){0});
    return true;
}

bool changes_since(const char *path, const char *ref, const Policy *policy, Changes *changes,
                   Error *error)
{
    *changes = (Changes){{policy}};
    Arena *arena = &changes->new_findings.arena;
    changes->root = git_root(arena, folder_exists(path) ? path : path_folder(arena, path), error);
    if (!changes->root)
        return error_set(error, "nothing to compare with: %s", error->message);
    changes->commit = find_commit(changes, ref, error);
    if (!changes->commit)
        return error_set(
            error, "%s has no commit '%s'; check the name, or fetch it if the clone is shallow",
            changes->root, ref);
    return add_working_tree(changes, error);
}

bool changes_keep_new(Changes *changes, const char *path, Bytes bytes, Receipt *receipt,
                      Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const char *real = file_real_path(&arena, path);
    if (!real || !path_within(real, changes->root))
        return error_set(error, "it is outside the repository %s; compare each one by itself",
                         changes->root);
    const char *name = real + strlen(changes->root) + (changes->root[1] != '\0');
    if (!receipt->findings.len)
        return true;
    /* git may call a file unchanged that it was told not to look at. A version that cannot be read
     * excuses nothing. */
    if (!new_findings_existing(&changes->new_findings, name)) {
        AUTO_ERROR Error unreadable = {0};
        const char *old = arena_printf(&arena, "%s:%s", changes->commit, name);
        Bytes before = git_call_text(&arena, &GIT_AS_USER(changes->root),
                                     GIT_WORDS("cat-file", "blob", old), &unreadable);
        new_findings_add(&changes->new_findings, &(Change){name, before, bytes, .place = name});
    }
    receipt_excuse(receipt, new_findings_existing(&changes->new_findings, name), true);
    return true;
}

void changes_free(Changes *changes)
{
    new_findings_free(&changes->new_findings);
    *changes = (Changes){0};
}
