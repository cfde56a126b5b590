#include "engine/repo/changes.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/git.h"
#include "engine/intake/intake.h"
#include "engine/repo/pyfile.h"

#include <string.h>
#include <sys/stat.h>

/* One entry of `git diff --raw`. A mode is 0 on the side that has no such file. */
typedef struct {
    unsigned old_mode, new_mode;
    const char *old_blob, *new_blob, *path;
} Entry;

typedef VEC(Entry) Entries;

/* `what` is a commit, or --cached. */
static bool list_entries(Changes *changes, const char *what, Entries *entries, Error *error)
{
    Arena *arena = &changes->novelty.arena;
    Strings fields = {0};
    if (!git_fields(arena, changes->root,
                    GIT_WORDS("diff", "--raw", "-z", "--no-renames", "--no-abbrev", "--no-color",
                              "--ignore-submodules", what, "--"),
                    &fields, error))
        return false;
    for (size_t at = 0; at + 1 < fields.len; at += 2) {
        const char *words[5] = {0};
        char *rest = arena_strdup(arena, fields.items[at] + 1);
        for (size_t word = 0; word < ARRAY_LEN(words); word++)
            words[word] = strsep(&rest, " ");
        if (!words[4])
            return error_set(error, "cannot read git's list of changes: %s", fields.items[at]);
        if (*words[4] == 'U' && pyfile_is_named(fields.items[at + 1]))
            return error_set(error, "%s has a merge conflict; resolve it, and stage it",
                             fields.items[at + 1]);
        VEC_PUSH(arena, entries,
                 (Entry){(unsigned)strtoul(words[0], NULL, 8), (unsigned)strtoul(words[1], NULL, 8),
                         words[2], words[3], fields.items[at + 1]});
    }
    return true;
}

static bool read_blob(const Changes *changes, const char *name, Buf *bytes, Error *error)
{
    GitAnswer answer = {0};
    bool whole = git_call(&GIT_AS_USER(changes->root), GIT_WORDS("cat-file", "blob", name),
                          bytes_of(""), INTAKE_LIMIT, &answer, error);
    *bytes = answer.out;
    buf_free(&answer.said);
    return whole;
}

/* A version that cannot be read excuses nothing. */
static Bytes version_of(const Changes *changes, const char *name, Buf *bytes)
{
    AUTO_ERROR Error unreadable = {0};
    return name && read_blob(changes, name, bytes, &unreadable) ? buf_bytes(bytes) : (Bytes){0};
}

static const char *find_commit(Changes *changes, const char *ref, Error *error)
{
    Arena *arena = &changes->novelty.arena;
    const char *object = git_line(
        arena, changes->root, GIT_WORDS("rev-parse", "--verify", "--end-of-options", ref), error);
    return object ? git_line(arena, changes->root,
                             GIT_WORDS("rev-parse", "--verify", "--end-of-options",
                                       arena_printf(arena, "%s^{commit}", object)),
                             error)
                  : NULL;
}

static void add_working_file(Changes *changes, const char *path, const char *old_blob)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error unreadable = {0};
    AUTO_BUF Buf before = {0};
    AUTO_BUF Buf after = {0};
    const char *place = path_join(&arena, changes->root, path);
    struct stat status;
    bool there = lstat(place, &status) == 0 && S_ISREG(status.st_mode) &&
                 file_read(place, INTAKE_LIMIT, &after, &unreadable);
    novelty_add(&changes->novelty,
                &(Change){path, version_of(changes, old_blob, &before),
                          there ? buf_bytes(&after) : (Bytes){0}, .place = path});
}

static bool add_working_tree(Changes *changes, Error *error)
{
    Entries entries = {0};
    Strings untracked = {0};
    if (!list_entries(changes, changes->commit, &entries, error))
        return false;
    VEC_EACH (entry, &entries)
        if (pyfile_is_named(entry->path))
            add_working_file(changes, entry->path,
                             S_ISREG(entry->old_mode) ? entry->old_blob : NULL);
    /* A file that git does not know yet matters here only as a place that code has moved to. */
    if (changes->novelty.left.len &&
        !git_fields(&changes->novelty.arena, changes->root,
                    GIT_WORDS("ls-files", "-z", "--others", "--exclude-standard"), &untracked,
                    error))
        return false;
    VEC_EACH (path, &untracked)
        if (pyfile_is_named(*path) && !map_get(&changes->novelty.files, bytes_of(*path)))
            add_working_file(changes, *path, NULL);
    return true;
}

bool changes_since(const char *path, const char *ref, const Policy *policy, Changes *changes,
                   Error *error)
{
    *changes = (Changes){{policy}};
    Arena *arena = &changes->novelty.arena;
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
    /* git may call a file unchanged that it was told not to look at. */
    if (!novelty_existing(&changes->novelty, name)) {
        AUTO_BUF Buf before = {0};
        const char *old = arena_printf(&arena, "%s:%s", changes->commit, name);
        novelty_add(&changes->novelty,
                    &(Change){name, version_of(changes, old, &before), bytes, .place = name});
    }
    receipt_excuse(receipt, novelty_existing(&changes->novelty, name), true);
    return true;
}

static void add_staged(Changes *changes, const Entry *entry, const char *merging)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf before = {0};
    AUTO_BUF Buf after = {0};
    AUTO_BUF Buf merged = {0};
    bool named = pyfile_is_named(entry->path);
    bool was = pyfile_may_be(entry->path, entry->old_mode),
         is = pyfile_may_be(entry->path, entry->new_mode);
    if ((text_equal(entry->old_blob, entry->new_blob) && was == is) || !(named || was || is))
        return;
    Change change = {
        entry->path, version_of(changes, was ? entry->old_blob : NULL, &before),
        version_of(changes, is ? entry->new_blob : NULL, &after),
        version_of(changes, merging ? arena_printf(&arena, "%s:%s", merging, entry->path) : NULL,
                   &merged),
        entry->path};
    Bytes *const versions[] = {&change.before, &change.after, &change.merged};
    for (size_t at = 0; at < ARRAY_LEN(versions); at++)
        if (!named && !pyfile_is_script(*versions[at]))
            *versions[at] = (Bytes){0};
    novelty_add(&changes->novelty, &change);
    /* Of a file past the limit there is still the start, and it is refused when it is read. */
    if (named ? entry->new_mode != 0 : pyfile_is_script(buf_bytes(&after)))
        VEC_PUSH(&changes->novelty.arena, &changes->staged,
                 (StagedFile){entry->path, entry->new_blob, S_ISLNK(entry->new_mode)});
}

bool changes_staged(const Policy *policy, Changes *changes, Error *error)
{
    *changes = (Changes){{policy}};
    Entries entries = {0};
    changes->root = git_root(&changes->novelty.arena, ".", error);
    if (!changes->root || !list_entries(changes, "--cached", &entries, error))
        return false;
    AUTO_ERROR Error no_merge = {0};
    const char *merging = entries.len ? find_commit(changes, "MERGE_HEAD", &no_merge) : NULL;
    VEC_EACH (entry, &entries)
        add_staged(changes, entry, merging);
    return true;
}

bool changes_read_staged(const Changes *changes, const StagedFile *file, Buf *bytes, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    if (read_blob(changes, file->blob, bytes, error))
        return true;
    return bytes->size > INTAKE_LIMIT &&
           error_set(error, "it is larger than the limit of %s", text_size(&arena, INTAKE_LIMIT));
}

void changes_free(Changes *changes)
{
    novelty_free(&changes->novelty);
    *changes = (Changes){0};
}
