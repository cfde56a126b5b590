#include "engine/workspace/push.h"

#include "engine/base/text.h"
#include "engine/git/objects.h"
#include "engine/workspace/push_scan.h"

#define KEPT "Your commits are still in your clone. "

enum { SHORT_ID = 12, LONGEST_QUOTE = 800 };

typedef struct {
    Arena *arena;
    const OriginCopy *copy;
    const Vault *vault;
    const char *branch, *ref;
    const char *claimed; /* what the agent says that the branch was at */
    bool rewrites;
    Push push;
    Error error; /* of the last step that failed */
} Judge;

const char *push_quote(Arena *arena, const Vault *vault, const char *words)
{
    if (vault_search(vault, arena, bytes_of(words)).rule)
        return "(words left out, since they may hold a secret)";
    return arena_printf(arena, "%.*s", LONGEST_QUOTE, words);
}

/* Returns false. */
static bool refuse(Judge *judge, const char *rule, const char *reason, const char *way_out)
{
    judge->push.event = (AgentEvent){true, rule, "push", judge->push.event.target, reason};
    judge->push.way_out = way_out;
    return false;
}

static const char *cause_of(Judge *judge, const char *what)
{
    return arena_printf(judge->arena, "%s: %s", what,
                        push_quote(judge->arena, judge->vault, judge->error.message));
}

static bool fail(Judge *judge, const char *what)
{
    return refuse(judge, NULL, cause_of(judge, what),
                  KEPT "Push again later, or tell the user if it lasts.");
}

static bool refuse_ref(Judge *judge, const char *reason)
{
    Arena *arena = judge->arena;
    const char *ref = text_shell_word(arena, arena_printf(arena, "HEAD:%s", judge->branch));
    return refuse(
        judge, "push_ref", reason,
        arena_printf(arena, "Nothing was pushed. Push that branch alone: git push origin %s", ref));
}

static bool is_no_object(const char *id)
{
    return id && !id[strspn(id, "0")];
}

static bool judge_refs(Judge *judge, Bytes commands)
{
    Arena *arena = judge->arena;
    Strings lines = text_split(arena, commands, '\n');
    VEC_EACH (line, &lines) {
        char *ref = arena_strdup(arena, *line);
        judge->claimed = strsep(&ref, " ");
        judge->push.after = strsep(&ref, " ");
        if (!ref)
            return refuse_ref(judge, "the push names a ref that cannot be read");
        if (!text_equal(ref, judge->ref)) {
            judge->push.event.target = push_quote(arena, judge->vault, ref);
            return refuse_ref(
                judge,
                arena_printf(arena, "only the assigned branch, %s, may be pushed, and not %s",
                             judge->branch, judge->push.event.target));
        }
        if (is_no_object(judge->push.after))
            return refuse_ref(
                judge, arena_printf(arena, "the branch %s may not be deleted", judge->branch));
    }
    return lines.len == 1 || refuse_ref(judge, "the push must name the assigned branch once");
}

/* A pushurl, or a second url, may be another repository with another default branch. */
static bool judge_assignment(Judge *judge)
{
    Arena *arena = judge->arena;
    const Upstream *upstream = &judge->copy->upstream;
    bool allowed =
        upstream_may_assign(arena, upstream, &judge->copy->branches, judge->branch, &judge->error);
    for (size_t at = 0; allowed && at < upstream->also_pushed.len; at++) {
        Upstream other = upstream_other(arena, upstream, at);
        Branches branches;
        if (!branches_list(arena, &other.call, UPSTREAM_OTHER, BRANCH_REFS, &branches,
                           &judge->error))
            return fail(judge, "cannot reach upstream");
        allowed = upstream_may_assign(arena, &other, &branches, judge->branch, &judge->error);
    }
    return allowed || refuse(judge, "push_ref", arena_strdup(arena, judge->error.message),
                             KEPT "Tell the user: no agent may push to a default branch.");
}

static bool find_commits(Judge *judge)
{
    Push *push = &judge->push;
    Branches own;
    Strings names = {&push->after, 1};
    GitObjects found = {0};
    if (!origin_copy_branches(judge->arena, judge->copy->workspace, &own, &judge->error) ||
        !objects_find(judge->arena, &push->call, &names, &found, &judge->error))
        return fail(judge, "cannot read the push");
    if (found.len != 1 || !text_equal(found.items[0].type, "commit") ||
        !text_equal(found.items[0].id, push->after))
        return refuse_ref(judge, "a branch can only be set to a commit");
    const Branch *branch = branches_find(&own, judge->branch);
    push->before = branch ? branch->commit : NULL;
    return (branch ? text_equal(push->before, judge->claimed) : is_no_object(judge->claimed)) ||
           refuse(judge, "push_rewrite", "the branch has moved since this push began",
                  KEPT "Run `git pull --no-rebase`, and push again.");
}

static bool judge_history(Judge *judge)
{
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    const Push *push = &judge->push;
    if (!push->before ||
        git_call(&push->call, GIT_WORDS("merge-base", "--is-ancestor", push->before, push->after),
                 bytes_of(""), 0, &answer, &judge->error))
        return true;
    if (answer.exit != 1)
        return fail(judge, "cannot read the push");
    judge->rewrites = true;
    return judge->copy->workspace->policy->agent_rewrite ||
           refuse(judge, "push_rewrite",
                  arena_printf(judge->arena, "it would rewrite %s, dropping the pushed commit %.*s",
                               judge->branch, SHORT_ID, push->before),
                  KEPT "Put your changes on top of what was pushed (`git pull --no-rebase`, or "
                       "`git revert` to undo a commit), and push without --force.");
}

static bool judge_content(Judge *judge)
{
    Arena *arena = judge->arena;
    Push *push = &judge->push;
    PushScan scan;
    if (vault_gap(judge->vault))
        return refuse(judge, "unscannable", arena_strdup(arena, vault_gap(judge->vault)),
                      KEPT "Tell the user.");
    if (!push_scan(arena, &push->call, judge->vault, push->after, &scan, &judge->error))
        scan = (PushScan){0, "unscannable", cause_of(judge, "it cannot be scanned for secrets")};
    if (scan.rule)
        return refuse(judge, scan.rule, scan.reason,
                      "Nothing was pushed. Take that out of every commit that has it (`git commit "
                      "--amend`, or `git reset --soft` to before it), and push again. A later "
                      "commit that removes it is not enough.");
    push->event.reason = arena_printf(
        arena, "%s %.*s, with %s", judge->rewrites ? "rewritten to" : "now at", SHORT_ID,
        push->after, text_counted(arena, scan.commits, "new commit", "new commits"));
    return true;
}

static bool forward(Judge *judge)
{
    Arena *arena = judge->arena;
    const Push *push = &judge->push;
    GitCall call = judge->copy->upstream.call;
    call.variables = push->call.variables;
    const char *force =
        judge->rewrites ? arena_printf(arena, "--force-with-lease=%s:%s", judge->ref, push->before)
                        : "--no-force";
    const char *refs = arena_printf(arena, "%s:%s", push->after, judge->ref);
    return git_call_quietly(&call,
                            GIT_WORDS("push", "--quiet", "--no-verify", "--no-follow-tags",
                                      "--recurse-submodules=no", force, UPSTREAM_REMOTE, refs),
                            &judge->error) ||
           fail(judge, "upstream did not take it");
}

Push push_carry(Arena *arena, const OriginCopy *copy, const Vault *vault, const char *quarantine,
                Bytes commands)
{
    const Workspace *workspace = copy->workspace;
    Judge judge = {arena, copy, vault, workspace->branch,
                   arena_printf(arena, BRANCH_REFS "%s", workspace->branch)};
    judge.push =
        (Push){{.act = "push", .target = judge.ref}, .call = {.git_dir = workspace->origin}};
    if (*quarantine) /* quoted, or a colon in the path would part it in two */
        strings_printf(arena, &judge.push.call.variables, "GIT_ALTERNATE_OBJECT_DIRECTORIES=%s",
                       git_quoted(arena, quarantine));
    (void)(judge_refs(&judge, commands) && judge_assignment(&judge) && find_commits(&judge) &&
           judge_history(&judge) && judge_content(&judge) && forward(&judge));
    error_free(&judge.error);
    return judge.push;
}
