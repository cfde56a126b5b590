#include "engine/change/judge.h"

#include "engine/change/code_reader.h"
#include "engine/check/new_findings.h"
#include "engine/lang/codefile.h"

#include <sys/stat.h>

typedef struct {
    CodeReader reader;
    NewFindings new_findings;
    VEC(const FileFindings *) compared; /* one for each of `files` */
    JudgedFiles *files;
    const char *origin;
} Judge;

static CodeRead read_side(Judge *judge, const Change *change, const char *path, Content side)
{
    return change->is_code && side.place == CONTENT_IN_MEMORY
               ? (CodeRead){side.bytes}
               : code_reader_get(&judge->reader, path, side);
}

/* A version that cannot be read excuses nothing. */
static Bytes old_side(Judge *judge, const Change *change, const char *path, Content side)
{
    return S_ISREG(side.mode) ? read_side(judge, change, path, side).bytes : (Bytes){0};
}

/* The file that a link leads to is judged in its own right, if it is known for code. */
static JudgedFile judge_link(Arena *arena, const char *target)
{
    if (codefile_is_named(target))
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
        return judge_link(arena, after.bytes.data);
    const char *left_out = codefile_why_left_out(arena, change->path, after.bytes);
    if (left_out)
        return (JudgedFile){JUDGED_LEFT_OUT, left_out};
    bool blank = codefile_is_blank(change->path, after.bytes);
    return (JudgedFile){blank ? JUDGED_CLEAR : JUDGED_TO_SCAN};
}

static void compare(Judge *judge, const Change *change)
{
    Arena *arena = judge->new_findings.arena;
    const char *path = change->path, *place = *path == '/' ? NULL : path;
    CodeRead after = read_side(judge, change, path, change->after);
    FileVersions versions = {path, place, S_ISREG(change->after.mode) ? after.bytes : (Bytes){0}};
    /* Findings cannot be said to have left a file that was not read. */
    if (!after.fault) {
        versions.before = old_side(judge, change, change->from, change->before);
        versions.merged = old_side(judge, change, path, change->merged);
    }
    const FileFindings *findings = new_findings_add(&judge->new_findings, &versions);
    if (!after.bytes.data && !after.fault)
        return;
    JudgedFile file = judge_content(arena, change, after);
    if (file.state == JUDGED_TO_SCAN && new_findings_is_all_old(findings))
        file.state = JUDGED_CLEAR;
    file.request = (CheckRequest){.name = path,
                                  .origin = judge->origin,
                                  .input = versions.after,
                                  .as_saved = true,
                                  .policy = judge->new_findings.policy,
                                  .project = change->root,
                                  .project_file = place};
    file.changes = judge->reader.changes;
    VEC_PUSH(arena, judge->files, file);
    VEC_PUSH(arena, &judge->compared, findings);
}

static bool needs_comparing(Judge *judge, const Change *change)
{
    const char *path = change->path;
    /* A mode can make a script of a text. */
    if (change->kind == CHANGE_MODE)
        return codefile_may_be(path, change->before.mode) !=
               codefile_may_be(path, change->after.mode);
    return !change->untracked || (codefile_may_be(path, change->after.mode) &&
                                  new_findings_has_left(&judge->new_findings));
}

bool changes_judge(const Changes *changes, const Policy *policy, const char *origin,
                   JudgedFiles *files, Error *error)
{
    *files = (JudgedFiles){0};
    Judge judge = {{changes}, {changes->arena, policy}, .files = files, origin};
    if (!code_reader_start(&judge.reader, error))
        return false;
    VEC_EACH (change, &changes->list)
        if (needs_comparing(&judge, change))
            compare(&judge, change);
    VEC_EACH (findings, &judge.compared)
        files->items[findings - judge.compared.items].request.existing =
            new_findings_existing(&judge.new_findings, *findings);
    return true;
}

JudgedFile change_judge(Arena *arena, Change change, const Policy *policy, const char *origin)
{
    AUTO_ERROR Error git_is_not_asked = {0};
    Changes *changes = ARENA_NEW(arena, Changes);
    changes->arena = arena;
    JudgedFiles files;
    changes_add(changes, change);
    (void)changes_judge(changes, policy, origin, &files, &git_is_not_asked);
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

Impacts changes_judge_impacts(const Changes *changes, const Strings *folders, Findings *findings)
{
    (void)folders;
    Impacts impacts = {arena_alloc(changes->arena, changes->list.len * sizeof(Impact))};
    VEC_EACH (change, &changes->list)
        if (change->kind == CHANGE_REMOVED && S_ISREG(change->before.mode)) {
            impacts.of[change - changes->list.items].loss = "is removed";
            findings_add(findings, (Finding){RULE_DATA_LOSS, .source = SEEN_BY_CAGE,
                                             .line = change->line, .target = change->before.file});
        }
    return impacts;
}

bool changes_judge_part(const Changes *whole, const Changes *part, const Strings *folders,
                        const Policy *policy, Error *error)
{
    Findings findings = {part->arena, policy};
    (void)changes_judge_impacts(part, folders, &findings);
    return !findings.list.len || part->list.len == whole->list.len ||
           error_set(error, "%s would be lost", findings.list.items[0].target);
}
