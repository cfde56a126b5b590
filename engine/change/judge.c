#include "engine/change/judge.h"

#include "engine/base/digest.h"
#include "engine/change/code_reader.h"
#include "engine/change/guarded.h"
#include "engine/check/new_findings.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/notebook.h"
#include "engine/policy/shared_files.h"

enum { MOST_KEPT = 512 * 1024 * 1024 };

typedef struct {
    const Change *change;
    CodeRead after; /* unless it is left in git */
} Compared;

typedef struct {
    const Changes *changes;
    const char *origin;
    NewFindings new_findings;
    VEC(Compared) compared;
    VEC(FileVersions) versions; /* of each of those */
    size_t kept;                /* bytes */
} Judge;

static CodeRead read_side(ObjectReader *objects, Arena *arena, const Change *change,
                          const char *path, Content side)
{
    return change->is_code && side.place == CONTENT_IN_MEMORY
               ? (CodeRead){side.bytes}
               : code_reader_get(objects, arena, path, side);
}

/* Most such files bring nothing in, and then only the process that scans one need read it. */
static bool is_left_in_git(const Change *change)
{
    return change->after.place == CONTENT_IN_GIT && S_ISREG(change->after.mode) &&
           codefile_is_named(change->path) && !notebook_is_named(change->path);
}

static bool read_version(ObjectReader *objects, Arena *arena, const void *file, VersionKind kind,
                         Bytes *bytes)
{
    const Change *change = file;
    const Content sides[VERSION_COUNT] = {change->after, change->before, change->merged};
    const char *path = kind == VERSION_BEFORE ? change->from : change->path;
    bool is_due = S_ISREG(sides[kind].mode) && (kind != VERSION_AFTER || is_left_in_git(change));
    CodeRead read = is_due ? read_side(objects, arena, change, path, sides[kind]) : (CodeRead){0};
    /* A version that its old name made another language excuses nothing. */
    *bytes = codefile_language(path, read.bytes) == codefile_language(change->path, read.bytes)
                 ? read.bytes
                 : (Bytes){0};
    return !read.fault;
}

static CodeRead keep_after(Judge *judge, const Change *change)
{
    AUTO_ARENA Arena scratch = {0};
    CodeRead read =
        read_side(judge->new_findings.objects, &scratch, change, change->path, change->after);
    Arena *arena = judge->changes->arena;
    if (change->after.place == CONTENT_IN_MEMORY || !read.bytes.data)
        return (CodeRead){read.bytes, arena_strdup(arena, read.fault)};
    judge->kept += read.bytes.size;
    return judge->kept > MOST_KEPT
               ? (CodeRead){.fault = "the change is too large to scan as one; split it"}
               : (CodeRead){arena_bytes(arena, read.bytes)};
}

/* The file that a link leads to is judged in its own right, if it is known for code. */
static JudgedFile judge_link(Arena *arena, const char *path, const char *target)
{
    if (language_of_name(target) == &language_python || language_of_name(path) != &language_python)
        return (JudgedFile){JUDGED_CLEAR};
    return (JudgedFile){JUDGED_UNREAD,
                        arena_printf(arena,
                                     "it is a link to %s, which is not named as Python and so is "
                                     "never scanned; rename that file",
                                     target)};
}

static JudgedFile judge_content(Arena *arena, const Change *change, CodeRead after)
{
    if (after.fault)
        return (JudgedFile){JUDGED_UNREAD, after.fault};
    if (S_ISLNK(change->after.mode))
        return judge_link(arena, change->path, after.bytes.data);
    const char *left_out = codefile_why_left_out(arena, change->path, after.bytes);
    if (left_out)
        return (JudgedFile){JUDGED_LEFT_OUT, left_out};
    bool blank = codefile_is_blank(change->path, after.bytes);
    return (JudgedFile){blank ? JUDGED_CLEAR : JUDGED_TO_SCAN};
}

static void compare(Judge *judge, const Change *change)
{
    Arena *arena = judge->changes->arena;
    CodeRead after = is_left_in_git(change) ? (CodeRead){0} : keep_after(judge, change);
    /* A new file that is no code has nothing for a worker to compare. */
    if (!is_left_in_git(change) && !after.bytes.data && !after.fault &&
        !S_ISREG(change->before.mode) && !S_ISREG(change->merged.mode))
        return;
    VEC_PUSH(arena, &judge->compared, (Compared){change, after});
    VEC_PUSH(arena, &judge->versions,
             (FileVersions){change->path,
                            *change->path == '/' ? NULL : change->path,
                            {S_ISREG(change->after.mode) ? after.bytes : (Bytes){0}},
                            after.fault ? NULL : change});
}

static JudgedFile judged_as(const Judge *judge, const Change *change, JudgedFile file, Bytes input)
{
    static const FindingList none;
    file.changes = judge->changes;
    file.request = (CheckRequest){change->path,
                                  judge->origin,
                                  input,
                                  judge->new_findings.policy,
                                  .project = change->root,
                                  .project_file = *change->path == '/' ? NULL : change->path,
                                  .as_saved = true,
                                  .existing = &none};
    return file;
}

static JudgedFile judge_compared(Judge *judge, size_t at)
{
    AUTO_ARENA Arena scratch = {0};
    Arena *arena = judge->changes->arena;
    NewFindings *new_findings = &judge->new_findings;
    const Change *change = judge->compared.items[at].change;
    const FileFindings *findings = new_findings->files.items[at];
    bool is_all_old = new_findings_is_all_old(findings);
    CodeRead after = is_left_in_git(change) && !is_all_old ? keep_after(judge, change)
                                                           : judge->compared.items[at].after;
    JudgedFile file =
        judged_as(judge, change,
                  after.bytes.data || after.fault ? judge_content(arena, change, after)
                                                  : (JudgedFile){JUDGED_CLEAR},
                  S_ISREG(change->after.mode) ? after.bytes : (Bytes){0});
    if (file.state == JUDGED_TO_SCAN && is_all_old)
        file.state = JUDGED_CLEAR;
    file.request.existing = new_findings_existing(new_findings, findings);
    Bytes before;
    if (file.state == JUDGED_TO_SCAN &&
        read_version(new_findings->objects, &scratch, change, VERSION_BEFORE, &before) &&
        before.size)
        file.request.follows = digest_sha256(arena, before);
    return file;
}

static void scan_the_rest(Judge *judge)
{
    size_t done = judge->new_findings.files.len;
    if (done < judge->versions.len)
        new_findings_add(&judge->new_findings, judge->versions.items + done,
                         judge->versions.len - done);
}

static bool needs_comparing(Judge *judge, const Change *change)
{
    const char *path = change->path;
    /* A mode can make a script of a text. */
    if (change->kind == CHANGE_MODE)
        return codefile_may_be(path, change->before.mode) !=
               codefile_may_be(path, change->after.mode);
    if (!change->untracked || !codefile_may_be(path, change->after.mode))
        return !change->untracked;
    if (!judge->new_findings.left.len)
        scan_the_rest(judge);
    return new_findings_has_left(&judge->new_findings);
}

static JudgedFile judge_guarded(const Judge *judge, const Change *change)
{
    AUTO_ERROR Error unread = {0};
    Bytes text = {0};
    JudgedState state =
        guarded_describe(judge->changes, change, &text, &unread) ? JUDGED_TO_SCAN : JUDGED_UNREAD;
    return judged_as(judge, change,
                     (JudgedFile){state, arena_strdup(judge->changes->arena, unread.message)},
                     text);
}

JudgedFiles changes_judge(const Changes *changes, const Policy *policy, const char *origin)
{
    JudgedFiles files = {0};
    AUTO_OBJECTS ObjectReader objects = {&changes->git};
    Judge judge = {changes,
                   origin,
                   {changes->arena, policy, .workers = changes->workers, read_version, &objects}};
    VEC_EACH (change, &changes->list)
        if (needs_comparing(&judge, change))
            compare(&judge, change);
    scan_the_rest(&judge);
    VEC_EACH (each, &judge.compared)
        if (each->after.bytes.data || each->after.fault || is_left_in_git(each->change))
            VEC_PUSH(changes->arena, &files,
                     judge_compared(&judge, (size_t)(each - judge.compared.items)));
    VEC_EACH (change, &changes->list)
        if (changes->base && !change->untracked &&
            shared_files_is_guarded(change->path, change->before.place))
            VEC_PUSH(changes->arena, &files, judge_guarded(&judge, change));
    return files;
}

JudgedFile change_judge(Arena *arena, Change change, const Policy *policy, const char *origin)
{
    Changes *changes = ARENA_NEW(arena, Changes);
    changes->arena = arena;
    changes_add(changes, change);
    JudgedFiles files = changes_judge(changes, policy, origin);
    return files.len ? files.items[0] : (JudgedFile){JUDGED_CLEAR};
}

bool judged_scan(const JudgedFile *file, Receipt *receipt, Error *error)
{
    if (file->state == JUDGED_UNREAD)
        return error_set(error, "%s", file->why);
    if (file->state != JUDGED_TO_SCAN) {
        *receipt = (Receipt){
            .kind = RECEIPT_SCAN, .name = "", .source = bytes_of(""), .verdict = VERDICT_CLEAR};
        return true;
    }
    if (!check_scan(&file->request, receipt, error))
        return false;
    receipt_excuse(receipt, file->request.existing, true);
    return true;
}
