#include "app/hook.h"

#include "app/agent/inside.h"
#include "app/hook_commands.h"
#include "app/hook_edits.h"
#include "app/hook_guard.h"
#include "app/queue.h"
#include "engine/base/digest.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/tool_call/patches.h"
#include "engine/change/tool_call/writes.h"
#include "engine/git/git.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/shell/scan/scan.h"
#include "engine/lang/shell/syntax.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/policy/workplace.h"

#include <sys/param.h>

#define ORIGIN "hook"
#define INSTALLED "/usr/bin/* /usr/sbin/* /usr/lib/* /usr/share/* /usr/local/bin/* /usr/local/lib/*"
#define TOOLS "/etc/* /opt/* /nix/* */node_modules/* */bin/activate */.*/*"

enum { MOST_PIECES = 500 };

typedef struct {
    Effects *effects;
    Arena *arena;
    const Policy *policy; /* with the project as its workplace */
    HookRuling *ruling;
    Db *db;
    Map stopped; /* by text: a script that is written and then run is reported once */
    VEC(CheckRequest) written;
    bool keeps_findings; /* a file that the call writes has some that are not new */
    bool only_asks;      /* what is being judged may be a person's work */
} Hook;

static void rule(Hook *hook, HookOutcome outcome, const char *report, const char *next)
{
    HookRuling *ruling = hook->ruling;
    if (outcome == HOOK_HOLD && !hook->policy->approve_held)
        outcome = HOOK_REFUSE;
    ruling->outcome = MAX(outcome, ruling->outcome);
    buf_printf(&ruling->for_model, "%s\nNext: %s\n", report, next);
    buf_printf(&ruling->for_user, "%s\n", report);
}

/* For what has no receipt. The cause may quote the call. */
static void stop(Hook *hook, HookOutcome outcome, const char *cause, const char *next)
{
    Arena *arena = hook->arena;
    const char *shown =
        text_visible(arena, secrets_mask(arena, bytes_of(shell_spell(arena, cause))).data);
    rule(hook, outcome,
         arena_printf(arena, "%s by CageCheck: %s", outcome == HOOK_HOLD ? "HELD" : "REFUSED",
                      shown),
         next);
}

/* The repository that will hold the file, or else where the agent works. */
static const char *project_of(Hook *hook, const char *path)
{
    const char *folder = *path == '/' ? path_folder(hook->arena, path) : hook->effects->folder;
    const char *root = git_nearest_root(hook->arena, folder);
    return root && root[1] ? root : hook->effects->folder;
}

static Change change_of(Hook *hook, const char *path, Bytes before, Bytes after)
{
    const char *root = project_of(hook, path);
    bool inside = path_within(path, root) && path[strlen(root)] == '/';
    return (Change){shell_spell(hook->arena, root),
                    shell_spell(hook->arena, inside ? path + strlen(root) + 1 : path),
                    content_in_memory(before), content_in_memory(after), .is_code = true};
}

static bool gate_file(Hook *hook, const JudgedFile *file, Error *error)
{
    Bytes code = file->request.input;
    if (file->state == JUDGED_CLEAR || file->state == JUDGED_LEFT_OUT ||
        (map_get(&hook->stopped, code) && hook->ruling->outcome == HOOK_REFUSE))
        return true;
    FileGateReply reply;
    if (!(inside_is_caged() ? inside_gate(hook->arena, file, &reply, error)
                            : file_gate_reply(&hook->db, hook->arena, file, &reply, error)))
        return error_set(error, "%s: %s", file->request.name, error->message);
    if (reply.passes)
        return true;
    if (map_add(hook->arena, &hook->stopped, code) || !reply.held)
        rule(hook, reply.held || hook->only_asks ? HOOK_HOLD : HOOK_REFUSE, reply.report,
             reply.next);
    return true;
}

static bool is_code(const FileEffect *file, Bytes bytes)
{
    return codefile_is_named(file->name) || codefile_is(file->path, bytes);
}

/* Its data is NULL unless the file is code now. */
static Bytes code_before(Hook *hook, const FileEffect *file)
{
    enum { SCRIPT_LIMIT = 1024 * 1024 };
    const char *why;
    size_t limit = is_code(file, file->after) ? codefile_limit(file->name) : SCRIPT_LIMIT;
    Bytes bytes =
        file->copied.data ? file->copied : effects_read_disk(hook->arena, file->path, limit, &why);
    return is_code(file, bytes) ? bytes : (Bytes){0};
}

static void judge_unreadable(Hook *hook, const FileEffect *file)
{
    bool is_left = file->kind == FILE_UNKNOWN && !workplace_is_strict(hook->policy);
    if (is_left || !is_code(file, code_before(hook, file)))
        return;
    if (file->kind == FILE_BAD_EDIT)
        stop(hook, HOOK_REFUSE,
             arena_printf(hook->arena,
                          "the edit of %s cannot be applied, so it cannot be scanned: %s",
                          file->name, file->why),
             "Read the file again, and send an edit that matches it exactly.");
    else
        stop(hook, HOOK_HOLD,
             arena_printf(hook->arena, "what %s will hold cannot be scanned first: %s", file->name,
                          file->why),
             "Use your file tool, or give the whole text, as in cat > FILE <<'EOF'.");
}

static bool writes_code(const FileEffect *file)
{
    return file->kind == FILE_WRITTEN && is_code(file, file->after);
}

/* A file that is removed is read only if its code could have moved to another. */
static bool judge_files(Hook *hook, bool writes_any, Error *error)
{
    Changes changes = {hook->arena};
    VEC_EACH (each, &hook->effects->files) {
        const FileEffect *file = *each;
        const char *name = codefile_is_named(file->name) || !codefile_is_named(file->path)
                               ? file->name
                               : file->path;
        if (file->kind == FILE_UNKNOWN || file->kind == FILE_BAD_EDIT)
            judge_unreadable(hook, file);
        else if (writes_code(file) || (writes_any && file->kind == FILE_REMOVED))
            changes_add(&changes, change_of(hook, name, code_before(hook, file), file->after));
    }
    JudgedFiles files = changes_judge(&changes, hook->policy, ORIGIN);
    bool judged = true;
    VEC_EACH (file, &files) {
        VEC_PUSH(hook->arena, &hook->written, file->request);
        hook->keeps_findings |= file->request.existing && file->request.existing->len;
        judged = judged && gate_file(hook, file, error);
    }
    return judged;
}

/* What a script had when it was last committed is not new. One that git does not know has no such
 * bytes. */
static bool read_committed(Hook *hook, const char *path, Bytes *bytes, Error *error)
{
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    AUTO_ERROR Error cause = {0};
    GitCall call = {path_folder(hook->arena, path), .as_user = true, .seconds = HOOK_GIT_SECONDS};
    const char *name = arena_printf(hook->arena, "HEAD:./%s", path_base(path));
    if (git_call(&call, GIT_WORDS("cat-file", "blob", name), bytes_of(""), INTAKE_LIMIT, &answer,
                 &cause))
        *bytes = arena_bytes(hook->arena, buf_bytes(&answer.out));
    return !answer.timed_out || error_set(error, "%s about %s; see what holds it up, and try again",
                                          cause.message, path);
}

static const Policy *policy_in(Hook *hook, const char *folder, bool is_live)
{
    Workplace workplace = *hook->policy->workplace;
    workplace.folder = shell_has_gap(folder) ? workplace.folder : folder;
    workplace.is_live = is_live;
    return workplace_policy(hook->arena, hook->policy, workplace);
}

/* A name from which the scan takes it for the language in which it runs. */
static const char *name_as_run(Arena *arena, const Program *program)
{
    const Language *language = codefile_language(program->name, program->text);
    return (language ? language : &language_python) == program->language
               ? program->name
               : arena_printf(arena, "%s, run as %s", program->name,
                              program->language == &language_shell ? ".sh" : ".py");
}

static bool judge_program(Hook *hook, const Program *program, Error *error)
{
    const char *path = program->path;
    const char *top = hook->policy->workplace->top;
    bool is_installed =
        path &&
        (path_matches_any(path, INSTALLED) ||
         (program->language == &language_shell &&
          path_matches_any(path + (top && path_within(path, top) ? strlen(top) : 0), TOOLS)));
    if (is_installed && !effects_latest(hook->effects, path))
        return true;
    /* It would be stored in the receipt. */
    if (path && !codefile_is_named(path) && secrets_is_path(path, &hook->policy->secret_paths))
        return error_set(error, "%s holds secrets, and is not read as a script", program->name);
    Arena *arena = hook->arena;
    const Policy *policy = policy_in(hook, program->folder, false);
    const char *name = name_as_run(arena, program);
    /* Asking git takes longer than the scan. */
    if (path && !program->only_examples &&
        change_judge(arena, change_of(hook, name, (Bytes){0}, program->text), policy, ORIGIN)
                .state == JUDGED_CLEAR)
        return true;
    Bytes before = {0};
    if (path && !read_committed(hook, path, &before, error))
        return false;
    if (before.data && bytes_equal(before, program->text))
        return true;
    Change change =
        program->only_examples
            ? change_of(hook, arena_printf(arena, "%s (its examples)", program->name),
                        effects_examples(arena, before), effects_examples(arena, program->text))
            : change_of(hook, name, before, program->text);
    JudgedFile file = change_judge(arena, change, policy, ORIGIN);
    return gate_file(hook, &file, error);
}

/* Its receipt comes from scanning it again. It is named by what it is stopped for, so that in the
 * Queue and for approvals, tries at one deed are versions of one file. */
static bool gate_command(Hook *hook, const char *command, const char *folder, const char *deed,
                         Error *error)
{
    const char *name = arena_printf(hook->arena, "command-%.6s.sh",
                                    digest_sha256(hook->arena, bytes_of(deed ? deed : command)));
    Change change = change_of(hook, name, (Bytes){0}, bytes_of(command));
    JudgedFile file = change_judge(hook->arena, change, policy_in(hook, folder, true), ORIGIN);
    file.request.is_in_no_file = true;
    return gate_file(hook, &file, error);
}

/* The files that no shell command names. */
static bool judge_paths(Hook *hook, Error *error)
{
    VEC_EACH (each, &hook->effects->files) {
        const FileEffect *file = *each;
        if (file->line)
            continue;
        Findings findings = {hook->arena, hook->policy};
        Access access = file->kind == FILE_REMOVED ? ACCESS_DESTROY : ACCESS_WRITE;
        shell_scan_written(hook->effects, file, &findings);
        if ((findings.list.len || workplace_judge(hook->policy, file->name, access)) &&
            !gate_command(hook, writes_as_command(hook->arena, file), hook->effects->folder,
                          file->name, error))
            return false;
    }
    return true;
}

/* What an earlier call left is new unless the file had it before, or has it at HEAD. */
static bool judge_edited(Hook *hook, HookEdits *edits, EditedFile *edited, Error *error)
{
    enum { MOST_WITHOUT_GIT = 50 };
    const char *path = edited->path;
    edited->is_settled = true;
    if (!edited->is_named && edits->files.len > MOST_WITHOUT_GIT &&
        hook_edits_is_gits_own(edits, path))
        return true;
    Bytes bytes = hook_edits_read(edits, hook->effects, path), before = {0};
    FindingList known = {0};
    bool has_new = hook_edits_has_new(edits, path, bytes, &known);
    edited->is_settled = !effects_latest(hook->effects, path);
    if (!has_new || (!edited->is_named && hook_edits_is_gits_own(edits, path)))
        return true;
    if (!read_committed(hook, path, &before, error))
        return false;
    JudgedFile file =
        change_judge(hook->arena, change_of(hook, path, before, bytes), hook->policy, ORIGIN);
    for (size_t at = 0; file.request.existing && at < file.request.existing->len; at++)
        VEC_PUSH(hook->arena, &known, file.request.existing->items[at]);
    file.request.existing = &known;
    hook->only_asks = !edited->is_named;
    bool judged = gate_file(hook, &file, error);
    hook->only_asks = false;
    if (!map_get(&hook->stopped, bytes))
        return judged;
    edited->is_settled = false;
    const char *name =
        text_visible(hook->arena, secrets_mask(hook->arena, bytes_of(file.request.name)).data);
    const char *why = arena_printf(
        hook->arena,
        "%s changed %s, and this call could run or commit it. Calls that read or edit go on.%s\n",
        name, edited->is_named ? "in an earlier call" : "since an earlier call began",
        edited->is_named ? "" : " If the change is the user's own, they can commit it.");
    buf_add_text(&hook->ruling->for_model, why);
    buf_add_text(&hook->ruling->for_user, why);
    return judged;
}

/* Edits whose result cannot be known pass, and are judged before the next call that could run it.
 */
static bool follow_edits(Hook *hook, Error *error)
{
    const Effects *effects = hook->effects;
    AUTO_HOOK_EDITS HookEdits edits = {.fd = -1};
    bool follows = hook_edits_follow(effects), judged = true;
    if (!follows && !effects->files.len)
        return true;
    bool is_open =
        hook_edits_open(hook->arena, hook->policy, follows || hook->keeps_findings, &edits);
    if (is_open && effects->runs) {
        hook_edits_gather(&edits, effects);
        VEC_EACH (edited, &edits.files)
            judged = judged && judge_edited(hook, &edits, edited, error);
    }
    if (!judged || (is_open && hook_edits_save(&edits, effects, hook->keeps_findings)))
        return judged;
    VEC_EACH (file, &effects->files)
        if ((*file)->kind == FILE_UNKNOWN && codefile_is_named((*file)->name))
            return error_set(
                error,
                "the edit of %s cannot be noted in %s; make that writable, or use your file tool",
                shell_spell(hook->arena, (*file)->name), edits.path);
    return true;
}

/* The agent's own idea of its project, where it has one, outlasts a `cd` into a part of it. */
static Workplace workplace_of(Arena *arena, const Policy *policy, const char *folder)
{
    AUTO_ERROR Error too_wide = {0};
    const char *told = getenv("CLAUDE_PROJECT_DIR");
    const char *start =
        told && *told == '/' && path_within(folder, told) && !path_within(policy->places.home, told)
            ? told
            : folder;
    const char *root = git_nearest_root(arena, start);
    const char *top = root ? project_root(arena, policy, root, &too_wide) : NULL;
    top = top ? top : project_root(arena, policy, start, &too_wide);
    return (Workplace){top, top ? top : folder, .own_deed = hook_command_deed};
}

static bool judge_code(Hook *hook, Error *error)
{
    Effects *effects = hook->effects;
    size_t written = 0;
    VEC_EACH (file, &effects->files)
        written += writes_code(*file);
    if (written + effects->programs.len + effects->unknown.len > MOST_PIECES)
        return error_set(error, "it has more than %d pieces of code; split it", MOST_PIECES);
    bool judged = judge_paths(hook, error) && judge_files(hook, written, error);
    VEC_EACH (program, &effects->programs)
        judged = judged && judge_program(hook, program, error);
    for (size_t at = 0; at < effects->unknown.len && workplace_is_strict(hook->policy); at++)
        stop(hook, HOOK_HOLD,
             arena_printf(hook->arena, "the Python in this command cannot be scanned first: %s",
                          effects->unknown.items[at]),
             "Put the code in single quotes or a quoted here-document (<<'EOF') and pass values as "
             "arguments, or save it first and then run it by its full path.");
    return judged && (hook->ruling->outcome == HOOK_REFUSE || follow_edits(hook, error));
}

bool hook_judge(Effects *effects, const Policy *policy, HookRuling *ruling, Error *error)
{
    Arena *arena = &effects->arena;
    Hook hook = {effects, arena,
                 workplace_policy(arena, policy, workplace_of(arena, policy, effects->folder)),
                 ruling};
    const Policy *live = effects->command ? policy_in(&hook, effects->start, true) : hook.policy;
    Findings *own = effects->findings = ARENA_COPY(arena, &(Findings){arena, live});
    if (effects->command && !patches_follow_shell(effects, error))
        return false;
    VEC_EACH (program, &effects->programs)
        if (!program->path && effects->programs.len <= MOST_PIECES)
            writes_of_python(effects, policy, program);
    const char *deed = hook_guard(effects, policy);
    if (deed) {
        stop(&hook, HOOK_REFUSE,
             arena_printf(arena, "this call would %s (%s)", deed, rule_get(RULE_POLICY_TAMPER)->id),
             "Only a person may do that. Tell the user what you need, and do not try another way.");
    }
    if (effects->unread)
        stop(&hook, HOOK_HOLD, effects->unread, effects->instead);
    bool judged = !own->list.len || gate_command(&hook, effects->command, effects->start,
                                                 own->list.items[0].target, error);
    judged = judged && (deed || judge_code(&hook, error));
    VEC_EACH (request, &hook.written)
        if (judged && ruling->outcome == HOOK_PASS)
            inside_is_caged() ? inside_note_passed(request->name)
                              : queue_note_passed(&hook.db, request);
    db_close(&hook.db);
    return judged;
}

void hook_ruling_free(HookRuling *ruling)
{
    buf_free(&ruling->for_model);
    buf_free(&ruling->for_user);
}
