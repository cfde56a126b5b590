#include "engine/change/judge.h"

#include "engine/base/digest.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/code_reader.h"
#include "engine/change/guarded.h"
#include "engine/change/later.h"
#include "engine/change/loss/copies.h"
#include "engine/change/loss/loss.h"
#include "engine/check/new_findings.h"
#include "engine/lang/codefile.h"
#include "engine/policy/shared_files.h"
#include "engine/receipt/wording.h"

#include <sys/stat.h>

typedef struct {
    CodeReader reader;
    NewFindings new_findings;
    VEC(FileVersions) versions; /* of all that are compared, as `new_findings` will have them */
    VEC(size_t) compared;       /* which of those each of `files` is */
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
    Bytes bytes = S_ISREG(side.mode) ? read_side(judge, change, path, side).bytes : (Bytes){0};
    /* Nor does one that its old name made another language. */
    return codefile_language(path, bytes) == codefile_language(change->path, bytes) ? bytes
                                                                                    : (Bytes){0};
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
    Arena *arena = judge->new_findings.arena;
    const char *path = change->path, *place = *path == '/' ? NULL : path;
    CodeRead after = read_side(judge, change, path, change->after);
    FileVersions versions = {path, place, S_ISREG(change->after.mode) ? after.bytes : (Bytes){0}};
    /* Findings cannot be said to have left a file that was not read. */
    if (!after.fault) {
        versions.before = old_side(judge, change, change->from, change->before);
        versions.merged = old_side(judge, change, path, change->merged);
    }
    if (after.bytes.data || after.fault || versions.before.data || versions.merged.data)
        VEC_PUSH(arena, &judge->versions, versions);
    if (!after.bytes.data && !after.fault)
        return;
    JudgedFile file = judge_content(arena, change, after);
    file.request = (CheckRequest){.name = path,
                                  .origin = judge->origin,
                                  .input = versions.after,
                                  .as_saved = true,
                                  .policy = judge->new_findings.policy,
                                  .project = change->root,
                                  .project_file = place};
    if (file.state == JUDGED_TO_SCAN && versions.before.size)
        file.request.follows = digest_sha256(arena, versions.before);
    file.changes = judge->reader.changes;
    VEC_PUSH(arena, judge->files, file);
    VEC_PUSH(arena, &judge->compared, judge->versions.len - 1);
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
    static const FindingList none;
    AUTO_ERROR Error unread = {0};
    const Changes *changes = judge->reader.changes;
    CheckRequest request = {change->path,
                            judge->origin,
                            .policy = judge->new_findings.policy,
                            .project = change->root,
                            .project_file = change->path,
                            .as_saved = true,
                            .existing = &none};
    bool is_read = guarded_describe(changes, change, &request.input, &unread);
    return (JudgedFile){is_read ? JUDGED_TO_SCAN : JUDGED_UNREAD,
                        arena_strdup(changes->arena, unread.message), request, changes};
}

bool changes_judge(const Changes *changes, const Policy *policy, const char *origin,
                   JudgedFiles *files, Error *error)
{
    *files = (JudgedFiles){0};
    Judge judge = {
        {changes}, {changes->arena, policy, .workers = changes->workers}, .files = files, origin};
    if (!code_reader_start(&judge.reader, error))
        return false;
    VEC_EACH (change, &changes->list)
        if (needs_comparing(&judge, change))
            compare(&judge, change);
    scan_the_rest(&judge);
    VEC_EACH (file, files) {
        const FileFindings *findings =
            judge.new_findings.files.items[judge.compared.items[file - files->items]];
        file->request.existing = new_findings_existing(&judge.new_findings, findings);
        if (file->state == JUDGED_TO_SCAN && new_findings_is_all_old(findings))
            file->state = JUDGED_CLEAR;
    }
    VEC_EACH (change, &changes->list)
        if (changes->base && !change->untracked &&
            shared_files_is_guarded(change->path, change->before.place))
            VEC_PUSH(changes->arena, files, judge_guarded(&judge, change));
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

/* The code that a set of changes leaves. */
typedef struct {
    Copies copies;
    bool was_searched;
    Map from_git; /* by path */
    Findings *findings;
} LeftCode;

/* Code that the user had already, as a backup or a checkout brings it, is for them to judge. */
static bool was_there(LeftCode *left, const char *path, const Copy *copy)
{
    enum { MOST_SEARCHED = 100000 };
    if (map_get(&left->from_git, bytes_of(path)))
        return true;
    if (!left->was_searched)
        copies_search(&left->copies, MOST_SEARCHED);
    left->was_searched = true;
    return copy->found && codefile_is_named(copy->found);
}

/* `copy` is NULL where no file counts as the user's own. Gives the gravest finding in words, if any
 * holds or blocks. */
static const char *add_scanned(LeftCode *left, const JudgedFile *file, const Copy *copy)
{
    CLEANUP(receipt_free) Receipt receipt = {0};
    AUTO_ERROR Error fault = {0};
    Findings *findings = left->findings;
    const CheckRequest *request = &file->request;
    const char *path = path_join(findings->arena, request->project, request->name);
    if (!judged_scan(file, &receipt, &fault))
        findings_add_within(
            findings,
            (Finding){RULE_UNSCANNED, .target = path,
                      .message = arena_printf(
                          findings->arena, "Leaves code that was not scanned: %s.", fault.message)},
            ACTION_HOLD, ACTION_BLOCK);
    wording_quote_lines(&receipt.arena, &receipt);
    VEC_EACH (finding, &receipt.findings) {
        finding->file = request->name;
        if (finding->action == ACTION_BLOCK && copy && was_there(left, path, copy))
            finding->action = ACTION_HOLD;
        if (finding->action != ACTION_NOTE)
            findings_add_within(findings, *finding, finding->action, finding->action);
    }
    const Finding *first = receipt.findings.items;
    if (fault.message || !receipt.findings.len || first->action == ACTION_NOTE)
        return fault.message ? "was not scanned" : NULL;
    return arena_printf(findings->arena, "brings %s%s", rule_get(first->rule)->id,
                        first->line ? arena_printf(findings->arena, " at line %d", first->line)
                                    : "");
}

bool changes_judge_code(const Changes *changes, Findings *findings, Impact *impacts, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Changes code = {&arena, changes->git, .workers = changes->workers};
    Map by_path = {0};
    JudgedFiles files;
    VEC_EACH (change, &changes->list) {
        unsigned mode = change->after.mode;
        if (!change->is_secret &&
            (S_ISLNK(mode) || codefile_may_be(change->path, mode ? mode : change->before.mode))) {
            VEC_PUSH(&arena, &code.list, *change);
            *map_put(&arena, &by_path, bytes_of(change->path)) =
                &impacts[change - changes->list.items];
        }
    }
    if (!changes_judge(&code, findings->policy, "", &files, error))
        return false;
    VEC_EACH (file, &files) {
        Impact *impact = map_get(&by_path, bytes_of(file->request.name));
        impact->acts = add_scanned(&(LeftCode){.findings = findings}, file, NULL);
        impact->risk = impact->acts ? RISK_FINDING : RISK_NONE;
    }
    return true;
}

/* Nobody commits one, and its packages would give hundreds of findings. Gives its folder. */
static const char *new_environment_of(Arena *arena, const Future *future, const char *path)
{
    const char *packages = strstr(path, "/lib/python"), *programs = strstr(path, "/bin/");
    const char *end = packages ? packages : programs;
    const char *folder = end ? arena_copy(arena, path, (size_t)(end - path)) : NULL;
    const Change *mark =
        end ? map_get(&future->placed, bytes_of(path_join(arena, folder, "pyvenv.cfg"))) : NULL;
    return mark && mark->kind == CHANGE_ADDED ? folder : NULL;
}

/* As the gate would judge a commit of them. */
static void judge_code(const Changes *changes, const Impact *impacts, LeftCode *left)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error git_is_not_asked = {0};
    Changes code = {&arena};
    JudgedFiles files;
    VEC_EACH (change, &changes->list) {
        const Impact *impact = &impacts[change - changes->list.items];
        const char *path = change_path(&arena, change);
        if (impact->was_in_git)
            *map_put(&arena, &left->from_git, bytes_of(path)) = left;
        Change read = *change;
        read.before = change->is_secret ? (Content){0} : change->before;
        if (!(change->is_secret && change_keeps_bytes(change)) &&
            (impact->form != FORM_REPOSITORY || !strstr(change->path, "objects/") ||
             codefile_is_named(change->path)))
            VEC_PUSH(&arena, &code.list, read);
    }
    (void)changes_judge(&code, left->findings->policy, "", &files, &git_is_not_asked);
    Copy *copies = arena_alloc(&arena, files.len * sizeof *copies);
    for (size_t at = 0; at < files.len; at++) {
        copies[at] = (Copy){{CONTENT_IN_MEMORY, S_IFREG, .bytes = files.items[at].request.input},
                            COPY_UNTOUCHED};
        if (files.items[at].state == JUDGED_TO_SCAN)
            copies_want(&left->copies, &copies[at]);
    }
    VEC_EACH (file, &files) {
        const char *environment =
            new_environment_of(&arena, left->copies.future,
                               path_join(&arena, file->request.project, file->request.name));
        if (!environment)
            add_scanned(left, file, &copies[file - files.items]);
        else if (file->state == JUDGED_TO_SCAN)
            findings_add_within(
                left->findings,
                (Finding){RULE_UNSCANNED, .target = environment,
                          .message =
                              "Leaves a new virtual environment, whose packages are not scanned."},
                ACTION_HOLD, ACTION_BLOCK);
    }
}

static void add_loss(Findings *findings, const char *path, int line, const char *loss)
{
    AUTO_FREE char *message = mem_printf("It %s.", loss);
    findings_add(findings, (Finding){RULE_DATA_LOSS, .source = SEEN_BY_CAGE, .line = line,
                                     .target = path, .message = message});
}

Impacts changes_judge_impacts(Changes *changes, const Strings *folders, Findings *findings)
{
    AUTO_ARENA Arena arena = {0};
    Future future = future_of(&arena, changes);
    Impacts impacts = loss_judge(changes, &future, folders, findings->policy);
    VEC_EACH (repository, &impacts.repositories)
        if (repository->loss)
            add_loss(findings, repository->path, repository->line, repository->loss);
    VEC_EACH (change, &changes->list) {
        Impact *impact = &impacts.of[change - changes->list.items];
        if (impact->loss)
            add_loss(findings, change_path(&arena, change), change->line, impact->loss);
        change->is_spared = impact->kept;
        impact->acts =
            arena_strdup(changes->arena, later_judge(&future, folders, change, findings));
    }
    judge_code(changes, impacts.of,
               &(LeftCode){{&future, findings->policy, folders}, .findings = findings});
    return impacts;
}

typedef struct {
    const char *path, *loss;
    uint64_t amount;
    bool was_spared;
} Loss;

typedef VEC(Loss) Losses;

static Losses losses_of(Arena *arena, const Changes *changes, const Strings *folders,
                        const Policy *policy)
{
    Future future = future_of(arena, changes);
    Impacts impacts = loss_judge(changes, &future, folders, policy);
    Losses losses = {0};
    VEC_EACH (repository, &impacts.repositories)
        if (repository->loss)
            VEC_PUSH(arena, &losses,
                     (Loss){repository->path, repository->loss,
                            repository->lost.count ? repository->lost.count : UINT64_MAX});
    VEC_EACH (change, &changes->list) {
        const Impact *impact = &impacts.of[change - changes->list.items];
        if (impact->loss)
            VEC_PUSH(arena, &losses,
                     (Loss){change_old_path(arena, change), impact->loss, impact->lost,
                            change->is_spared});
    }
    return losses;
}

bool changes_judge_part(const Changes *whole, const Changes *part, const Strings *folders,
                        const Policy *policy, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    Losses losses = losses_of(&arena, part, folders, policy);
    Losses approved = losses.len && part->list.len < whole->list.len
                          ? losses_of(&arena, whole, folders, policy)
                          : losses;
    Map by_path = {0};
    VEC_EACH (loss, &approved)
        *map_put(&arena, &by_path, bytes_of(loss->path)) = loss;
    VEC_EACH (loss, &losses) {
        const Loss *known = map_get(&by_path, bytes_of(loss->path));
        if (!known || loss->amount > known->amount)
            return error_set(error,
                             "without the other changes, %s %s; apply those too, or leave it out",
                             loss->path, loss->loss);
        if (loss->was_spared)
            return error_set(error, "as the folder is now, %s %s; rehearse it again", loss->path,
                             loss->loss);
    }
    return true;
}
