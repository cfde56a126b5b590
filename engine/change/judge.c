#include "engine/change/judge.h"

#include "engine/base/digest.h"
#include "engine/base/path.h"
#include "engine/change/code_reader.h"
#include "engine/change/guarded.h"
#include "engine/change/later.h"
#include "engine/change/loss/copies.h"
#include "engine/change/loss/loss.h"
#include "engine/check/new_findings.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/notebook.h"
#include "engine/policy/shared_files.h"
#include "engine/receipt/wording.h"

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

void changes_judge_code(const Changes *changes, Findings *findings, Impact *impacts)
{
    AUTO_ARENA Arena arena = {0};
    Changes code = {&arena, changes->git, .workers = changes->workers};
    Map by_path = {0};
    VEC_EACH (change, &changes->list) {
        unsigned mode = change->after.mode;
        if (!change->is_secret &&
            (S_ISLNK(mode) || codefile_may_be(change->path, mode ? mode : change->before.mode))) {
            VEC_PUSH(&arena, &code.list, *change);
            *map_put(&arena, &by_path, bytes_of(change->path)) =
                &impacts[change - changes->list.items];
        }
    }
    JudgedFiles files = changes_judge(&code, findings->policy, "");
    VEC_EACH (file, &files) {
        Impact *impact = map_get(&by_path, bytes_of(file->request.name));
        impact->acts = add_scanned(&(LeftCode){.findings = findings}, file, NULL);
        impact->risk = impact->acts ? RISK_FINDING : RISK_NONE;
    }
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
    Changes code = {&arena};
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
    JudgedFiles files = changes_judge(&code, left->findings->policy, "");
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
