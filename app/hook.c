#include "app/hook.h"

#include "app/agent/inside.h"
#include "app/hook_guard.h"
#include "engine/base/json.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/git/git.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/shell/syntax.h"
#include "engine/policy/secrets/secrets.h"

#include <string.h>

#define ORIGIN "hook"
#define INSTALLED "/usr/bin/* /usr/sbin/* /usr/lib/* /usr/share/* /usr/local/bin/* /usr/local/lib/*"

/* Some agents go on when a hook takes too long. */
enum { MOST_PIECES = 500, GIT_SECONDS = 5 };

typedef struct {
    Effects *effects;
    Arena *arena;
    const Policy *policy;
    HookRuling *ruling;
    Db *db;
    Map stopped; /* by text: a script that is written and then run is reported once */
} Hook;

static void rule(Hook *hook, HookOutcome outcome, const char *report, const char *next)
{
    HookRuling *ruling = hook->ruling;
    if (outcome == HOOK_HOLD && !hook->policy->approve_held)
        outcome = HOOK_REFUSE;
    ruling->outcome = outcome > ruling->outcome ? outcome : ruling->outcome;
    buf_printf(&ruling->for_model, "%s\nNext: %s\n", report, next);
    buf_printf(&ruling->for_user, "%s\n", report);
}

/* For what has no receipt. The cause may quote the call. */
static void stop(Hook *hook, HookOutcome outcome, const char *cause, const char *next)
{
    AUTO_BUF Buf report = {0};
    buf_printf(&report, "%s by CageCheck: ", outcome == HOOK_HOLD ? "HELD" : "REFUSED");
    text_add_visible(&report, secrets_mask(hook->arena, bytes_of(shell_spell(hook->arena, cause))),
                     false);
    rule(hook, outcome, buf_text(&report), next);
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
        rule(hook, reply.held ? HOOK_HOLD : HOOK_REFUSE, reply.report, reply.next);
    return true;
}

static bool is_python(const FileEffect *file, Bytes bytes)
{
    return codefile_is_named(file->name) || codefile_is(file->path, bytes);
}

/* Its data is NULL unless the file is Python now. */
static Bytes python_before(Hook *hook, const FileEffect *file)
{
    enum { SCRIPT_LIMIT = 1024 * 1024 };
    const char *why;
    size_t limit = is_python(file, file->after) ? codefile_limit(file->name) : SCRIPT_LIMIT;
    Bytes bytes =
        file->copied.data ? file->copied : effects_read_disk(hook->arena, file->path, limit, &why);
    return is_python(file, bytes) ? bytes : (Bytes){0};
}

static void judge_unreadable(Hook *hook, const FileEffect *file)
{
    if (!is_python(file, python_before(hook, file)))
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

static bool writes_python(const FileEffect *file)
{
    return file->kind == FILE_WRITTEN && is_python(file, file->after);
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
        else if (writes_python(file) || (writes_any && file->kind == FILE_REMOVED))
            changes_add(&changes, change_of(hook, name, python_before(hook, file), file->after));
    }
    JudgedFiles files;
    bool judged = changes_judge(&changes, hook->policy, ORIGIN, &files, error);
    VEC_EACH (file, &files)
        judged = judged && gate_file(hook, file, error);
    return judged;
}

/* What a script had when it was last committed is not new. One that git does not know has no such
 * bytes. */
static bool read_committed(Hook *hook, const char *path, Bytes *bytes, Error *error)
{
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    AUTO_ERROR Error cause = {0};
    GitCall call = {path_folder(hook->arena, path), .as_user = true, .seconds = GIT_SECONDS};
    const char *name = arena_printf(hook->arena, "HEAD:./%s", path_base(path));
    if (git_call(&call, GIT_WORDS("cat-file", "blob", name), bytes_of(""), INTAKE_LIMIT, &answer,
                 &cause))
        *bytes = arena_bytes(hook->arena, buf_bytes(&answer.out));
    return !answer.timed_out || error_set(error, "%s about %s; see what holds it up, and try again",
                                          cause.message, path);
}

static bool judge_program(Hook *hook, const Program *program, Error *error)
{
    const char *path = program->path;
    if (path && path_matches_any(path, INSTALLED) && !effects_latest(hook->effects, path))
        return true;
    /* It would be stored in the receipt. */
    if (path && !codefile_is_named(path) && secrets_is_path(path, &hook->policy->secret_paths))
        return error_set(error, "%s holds secrets, and is not read as a script", program->name);
    Bytes before = {0};
    if (path && !read_committed(hook, path, &before, error))
        return false;
    if (before.data && bytes_equal(before, program->text))
        return true;
    Arena *arena = hook->arena;
    Change change =
        program->only_examples
            ? change_of(hook, arena_printf(arena, "%s (its examples)", program->name),
                        effects_examples(arena, before), effects_examples(arena, program->text))
            : change_of(hook, program->name, before, program->text);
    JudgedFile file = change_judge(arena, change, hook->policy, ORIGIN);
    return gate_file(hook, &file, error);
}

static FindingList scan_text(Arena *arena, const Policy *policy, const char *top, Bytes text)
{
    AUTO_ERROR Error unreadable = {0};
    Findings findings = {arena, policy, .top = top};
    Source source;
    if (intake_decode(arena, text, &source, &unreadable))
        language_scan(&source, NULL, &findings);
    return findings.list;
}

/* To the scan a relative write stays in the cage. In the real folder it has a target. */
static Bytes in_its_folder(Arena *arena, const Program *program)
{
    AUTO_JSON json_t *folder =
        json_string(text_valid(arena, bytes_of(shell_spell(arena, program->folder))));
    AUTO_FREE char *quoted = mem_require(json_dumps(folder, JSON_ENCODE_ANY));
    return bytes_of(
        arena_printf(arena, "__import__('os').chdir(%s)\n%s", quoted, program->text.data));
}

/* Agents often edit a file with a few lines of Python in a shell command. Adds the files that the
 * scan sees such text write. `top` is as in Findings. */
static void add_writes(Effects *effects, const Policy *policy, const char *top,
                       const Program *program)
{
    AUTO_ARENA Arena arena = {0};
    FindingList list = scan_text(&arena, policy, top, program->text);
    /* It is refused anyway, with a receipt that says more. */
    if (findings_count(&list, ACTION_BLOCK))
        return;
    list = scan_text(&arena, policy, NULL, in_its_folder(&arena, program));
    VEC_EACH (finding, &list) {
        const char *path = finding->target;
        if ((finding->rule != RULE_OUTSIDE_WRITE && finding->rule != RULE_POLICY_TAMPER) || !path ||
            *path != '/')
            continue;
        if (text_ends(path, FINDING_UNKNOWN) && strstr(program->text.data, ".py"))
            path = arena_printf(&arena, "%s.py", path);
        effects_add(effects, FILE_UNKNOWN, path)->why = "the Python in this command writes it";
    }
}

bool hook_judge(Effects *effects, const Policy *policy, HookRuling *ruling, Error *error)
{
    Hook hook = {effects, &effects->arena, policy, ruling};
    if (effects->programs.len && effects->programs.len <= MOST_PIECES) {
        AUTO_ERROR Error too_wide = {0};
        const char *top = project_root(hook.arena, policy, project_of(&hook, "."), &too_wide);
        VEC_EACH (program, &effects->programs)
            if (!program->path)
                add_writes(effects, policy, top, program);
    }
    const char *deed = hook_guard(effects, policy);
    if (deed) {
        stop(&hook, HOOK_REFUSE,
             arena_printf(hook.arena, "this call would %s (%s)", deed,
                          rule_get(RULE_POLICY_TAMPER)->id),
             "Only a person may do that. Tell the user what you need, and do not try another way.");
        return true;
    }
    size_t written = 0;
    VEC_EACH (file, &effects->files)
        written += writes_python(*file);
    if (written + effects->programs.len + effects->unknown.len > MOST_PIECES)
        return error_set(error, "it has more than %d pieces of Python; split it", MOST_PIECES);
    bool judged = judge_files(&hook, written, error);
    VEC_EACH (program, &effects->programs)
        judged = judged && judge_program(&hook, program, error);
    db_close(&hook.db);
    VEC_EACH (why, &effects->unknown)
        stop(&hook, HOOK_HOLD,
             arena_printf(hook.arena, "the Python in this command cannot be scanned first: %s",
                          *why),
             "Put the code in single quotes or a quoted here-document (<<'EOF') and pass values as "
             "arguments, or save it first and then run it by its full path.");
    return judged;
}

void hook_ruling_free(HookRuling *ruling)
{
    buf_free(&ruling->for_model);
    buf_free(&ruling->for_user);
}
