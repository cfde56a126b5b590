#include "engine/change/impacts.h"

#include "engine/base/path.h"
#include "engine/change/judge.h"
#include "engine/change/loss/duplicates.h"
#include "engine/change/loss/loss.h"
#include "engine/change/persistence.h"
#include "engine/lang/codefile.h"
#include "engine/receipt/wording.h"

/* The code that a set of changes leaves. */
typedef struct {
    Duplicates copies;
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
        duplicates_search(&left->copies, MOST_SEARCHED);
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

void impacts_judge_code(const Changes *changes, Findings *findings, Impact *impacts)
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
            map_add(&arena, &left->from_git, bytes_of(path));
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
            duplicates_want(&left->copies, &copies[at]);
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

Impacts impacts_judge(Changes *changes, const Strings *folders, Findings *findings)
{
    AUTO_ARENA Arena arena = {0};
    Future future = future_of(&arena, changes);
    Impacts impacts = loss_judge(changes, &future, folders, findings->policy);
    Aliases aliases = {&arena};
    VEC_EACH (repository, &impacts.repositories)
        if (repository->loss)
            add_loss(findings, repository->path, repository->line, repository->loss);
    VEC_EACH (change, &changes->list) {
        Impact *impact = &impacts.of[change - changes->list.items];
        if (impact->loss)
            add_loss(findings, change_path(&arena, change), change->line, impact->loss);
        change->is_spared = impact->kept;
        impact->acts = arena_strdup(
            changes->arena, persistence_judge(&future, folders, change, &aliases, findings));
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

bool impacts_judge_part(const Changes *whole, const Changes *part, const Strings *folders,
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
