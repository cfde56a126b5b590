#include "app/hook_edits.h"

#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/tool_call/sweep.h"
#include "engine/check/new_findings.h"
#include "engine/git/git.h"
#include "engine/lang/codefile.h"
#include "engine/lang/shell/syntax.h"
#include "engine/policy/workplace.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

/* No agent waits longer for a command. What changes later is taken for a person's work. */
#define LONGEST_CALL (INT64_C(15) * 60 * 1000 * 1000 * 1000)

enum { MOST_KNOWN = 2000, MOST_NAMED = 1000, STORED_LIMIT = 16 * 1024 * 1024, KEY_SIZE = 24 };

/* Each record begins with one of these, and ends with a NUL. */
enum { SINCE = 's', UNTIL = 'u', WIDE = 'w', NAMED = 'n', CHANGED = 'c', KNOWN = 'k' };

bool hook_edits_open(Arena *arena, const Policy *policy, bool makes, HookEdits *edits)
{
    AUTO_ERROR Error unmade = {0};
    AUTO_BUF Buf stored = {0};
    const Workplace *workplace = policy->workplace;
    const char *folder = path_join(arena, policy->places.data, "edits");
    const char *path = path_join(
        arena, folder, digest_sha256(arena, bytes_of(workplace->top ? workplace->top : "")));
    *edits = (HookEdits){arena, policy, path, open(path, O_RDWR | O_CLOEXEC)};
    if (edits->fd < 0 && makes && folder_make(folder, &unmade))
        edits->fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (edits->fd < 0 || flock(edits->fd, LOCK_EX) != 0 ||
        !fd_read_all(edits->fd, STORED_LIMIT, &stored))
        return false;
    edits->stored = arena_bytes(arena, buf_bytes(&stored));
    for (const char *at = edits->stored.data; at < edits->stored.data + stored.size;
         at += strlen(at) + 1) {
        if (*at == SINCE || *at == UNTIL)
            *(*at == SINCE ? &edits->since : &edits->until) = strtoll(at + 1, NULL, 10);
        else if (*at == NAMED || *at == CHANGED)
            VEC_PUSH(arena, &edits->files, (EditedFile){at + 1, *at == NAMED});
        else if (*at == KNOWN)
            VEC_PUSH(arena, &edits->known, at + 1);
        edits->is_wide |= *at == WIDE;
    }
    return true;
}

/* By the clock that files get. Where the kernel can, a time that was asked for is followed by a
 * finer one, which no earlier change of any file has and no later one is before. */
static int64_t now(const HookEdits *edits)
{
    struct stat info = {0};
    for (int round = 0; round < 2; round++)
        if (futimens(edits->fd, NULL) != 0 || fstat(edits->fd, &info) != 0)
            return 1;
    return sweep_time(&info);
}

static bool is_pattern(const char *path)
{
    return strpbrk(path, GAP_OPEN "*?[");
}

static bool is_unseen(const FileEffect *file)
{
    return (file->kind == FILE_UNKNOWN || file->kind == FILE_COPIED) &&
           (sweep_takes(file->name) || sweep_takes(file->path) ||
            strpbrk(path_base(file->name), GAP_OPEN "*?["));
}

bool hook_edits_follow(const Effects *effects)
{
    bool follows = effects->runs || effects->brings_files;
    VEC_EACH (file, &effects->files)
        follows |= is_unseen(*file);
    return follows;
}

static EditedFile *find_file(HookEdits *edits, const char *path)
{
    VEC_EACH (file, &edits->files)
        if (!file->is_settled && text_equal(file->path, path))
            return file;
    return NULL;
}

void hook_edits_gather(HookEdits *edits, const Effects *effects)
{
    const char *top = edits->policy->workplace->top;
    Sweep sweep = {top, arena_printf(edits->arena, "%s.list", edits->path), edits->since,
                   edits->until, edits->is_wide || effects->commits};
    edits->since = now(edits);
    Strings changed = top && sweep.since ? sweep_changed(edits->arena, &sweep) : (Strings){0};
    Map listed = {0};
    VEC_EACH (file, &edits->files)
        map_add(edits->arena, &listed, bytes_of(file->path));
    VEC_EACH (path, &changed)
        if (!map_get(&listed, bytes_of(*path)))
            VEC_PUSH(edits->arena, &edits->files, (EditedFile){*path});
    edits->is_wide = false;
}

bool hook_edits_is_gits_own(HookEdits *edits, const char *path)
{
    Arena *arena = edits->arena;
    const char *top = edits->policy->workplace->top;
    if (!edits->uncommitted.len) {
        AUTO_ERROR Error unknown = {0};
        GitCall call = {top, .as_configured = true, .seconds = HOOK_GIT_SECONDS};
        Bytes said = git_call_text(arena, &call,
                                   GIT_WORDS("--no-optional-locks", "status", "--porcelain", "-z",
                                             "-uall", "--no-renames", "--ignore-submodules"),
                                   &unknown);
        Strings entries = text_split(arena, said, '\0');
        map_add(arena, &edits->uncommitted, bytes_of(said.data ? "known" : "unknown"));
        VEC_EACH (entry, &entries)
            if (strlen(*entry) > strlen("XY "))
                map_add(arena, &edits->uncommitted,
                        bytes_of(path_join(arena, top, *entry + strlen("XY "))));
    }
    return map_get(&edits->uncommitted, bytes_of("known")) &&
           !map_get(&edits->uncommitted, bytes_of(path)) &&
           text_equal(git_nearest_root(arena, path_folder(arena, path)), top);
}

Bytes hook_edits_read(HookEdits *edits, Effects *effects, const char *path)
{
    const char *why;
    const FileEffect *latest = effects_latest(effects, path);
    bool is_replaced = latest && latest->is_early &&
                       (latest->kind == FILE_WRITTEN || latest->kind == FILE_REMOVED);
    VEC_EACH (file, &effects->files)
        is_replaced &= !text_equal((*file)->from, path);
    Bytes bytes = is_replaced ? latest->after
                              : effects_read_disk(edits->arena, path, codefile_limit(path), &why);
    return bytes.data && codefile_is(path, bytes) &&
                   (codefile_is_named(path) || !secrets_is_path(path, &edits->policy->secret_paths))
               ? bytes
               : (Bytes){0};
}

static KeyedFindings scan(HookEdits *edits, const char *path, Bytes bytes)
{
    const char *top = edits->policy->workplace->top;
    const char *place = top && path_within(path, top) ? path_from(path, top) : NULL;
    return new_findings_keyed(edits->arena, edits->policy, &(FileVersions){path, place, {bytes}});
}

/* What is remembered for "this file has as many of that finding as the first `count` hold". */
static const char *record_of(HookEdits *edits, const char *path, const KeyedFinding *all,
                             size_t count, const char *key)
{
    size_t alike = 0;
    for (size_t at = 0; at < count; at++)
        alike += text_equal(all[at].key, key);
    const char *text = arena_printf(edits->arena, "%s %zu %s", key, alike, path);
    return arena_copy(edits->arena, digest_sha256(edits->arena, bytes_of(text)), KEY_SIZE);
}

bool hook_edits_has_new(HookEdits *edits, const char *path, Bytes bytes, FindingList *known)
{
    KeyedFindings all = scan(edits, path, bytes);
    VEC_EACH (each, &all)
        if (strings_contain(&edits->known, record_of(edits, path, all.items, all.len, each->key)))
            VEC_PUSH(edits->arena, known, each->finding);
    return all.len > known->len;
}

/* What a file has now is old, unless it is itself the result of an edit that nobody has judged. */
static bool is_unjudged(HookEdits *edits, const char *path)
{
    struct stat info;
    return find_file(edits, path) ||
           (edits->since && stat(path, &info) == 0 && sweep_time(&info) >= edits->since &&
            sweep_time(&info) <= edits->until);
}

/* The findings of `from` are old ones of `path`. */
static void learn(HookEdits *edits, const char *from, const char *path)
{
    const char *why;
    Bytes bytes = effects_read_disk(edits->arena, from, codefile_limit(from), &why);
    if (!bytes.data || !codefile_is(from, bytes))
        return;
    KeyedFindings all = scan(edits, from, bytes);
    for (size_t at = 0; at < all.len; at++)
        strings_add_once(edits->arena, &edits->known,
                         record_of(edits, path, all.items, at + 1, all.items[at].key));
}

static void note_file(HookEdits *edits, const FileEffect *file, bool keeps_findings)
{
    const char *top = edits->policy->workplace->top;
    if (!is_unseen(file) && (file->kind == FILE_TOUCHED || !sweep_takes(file->path)))
        return;
    if (edits->files.len >= MOST_NAMED ||
        (is_pattern(file->path) && access(file->path, F_OK) != 0)) {
        edits->is_wide |= is_unseen(file);
        return;
    }
    bool was_unjudged = is_unjudged(edits, file->path);
    if (!was_unjudged && (is_unseen(file) || keeps_findings))
        learn(edits, file->path, file->path);
    if (file->kind == FILE_COPIED && top && path_within(file->from, top) &&
        !is_unjudged(edits, file->from))
        learn(edits, file->from, file->path);
    EditedFile *listed = find_file(edits, file->path);
    if (listed)
        listed->is_named |= is_unseen(file);
    else if (is_unseen(file) || was_unjudged)
        VEC_PUSH(edits->arena, &edits->files, (EditedFile){file->path, is_unseen(file)});
}

bool hook_edits_save(HookEdits *edits, const Effects *effects, bool keeps_findings)
{
    static const char *const rewriting[] = {"--fix",     "--write", "--in-place", "fmt",
                                            "format ",   "black",   "isort",      "2to3",
                                            "pyupgrade", "codemod", "pre-commit", NULL};
    edits->is_wide |= effects->runs && text_has_any(text_or_empty(effects->command), rewriting);
    VEC_EACH (file, &effects->files)
        note_file(edits, *file, keeps_findings);
    VEC_EACH (program, &effects->programs)
        edits->is_wide |= strstr(program->text.data, "write") || strstr(program->text.data, ">>");
    if (hook_edits_follow(effects)) {
        int64_t start = effects->runs ? edits->since : now(edits);
        edits->since = edits->since ? edits->since : start;
        edits->until = start + LONGEST_CALL;
    }
    AUTO_BUF Buf out = {0};
    buf_printf(&out, "%c%" PRId64 "%c%c%" PRId64 "%c", SINCE, edits->since, '\0', UNTIL,
               edits->until, '\0');
    if (edits->is_wide)
        buf_printf(&out, "%c%c", WIDE, '\0');
    VEC_EACH (file, &edits->files)
        if (!file->is_settled)
            buf_printf(&out, "%c%s%c", file->is_named ? NAMED : CHANGED, file->path, '\0');
    for (size_t at = edits->known.len > MOST_KNOWN ? edits->known.len - MOST_KNOWN : 0;
         at < edits->known.len; at++)
        buf_printf(&out, "%c%s%c", KNOWN, edits->known.items[at], '\0');
    return bytes_equal(buf_bytes(&out), edits->stored) ||
           (lseek(edits->fd, 0, SEEK_SET) == 0 && fd_write_all(edits->fd, buf_bytes(&out)) &&
            (out.size >= edits->stored.size || ftruncate(edits->fd, (off_t)out.size) == 0));
}

void hook_edits_close(HookEdits *edits)
{
    fd_close(&edits->fd);
}
