#include "cli/hook/judge.h"

#include "app/file_gate.h"
#include "cli/agent/inside.h"
#include "cli/hook/guard.h"
#include "cli/hook/writes.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/tool_call/shell.h"
#include "engine/git/git.h"
#include "engine/lang/codefile.h"
#include "engine/lang/intake/intake.h"
#include "engine/policy/secrets/secrets.h"

#include <string.h>
#include <unistd.h>

#define ORIGIN "hook"

/* Some agents go on when a hook takes too long. */
enum { MOST_PIECES = 500, GIT_SECONDS = 5 };

typedef struct {
    Effects *effects;
    Arena *arena;
    const Policy *policy;
    const char *folder;
    HookRuling *ruling;
    Db *db;
    Map stopped; /* by text: a script that is written and then run is reported once */
} Judge;

static void rule(Judge *judge, HookOutcome outcome, const char *report, const char *next)
{
    HookRuling *ruling = judge->ruling;
    if (outcome == HOOK_HOLD && !judge->policy->approve_held)
        outcome = HOOK_REFUSE;
    ruling->outcome = outcome > ruling->outcome ? outcome : ruling->outcome;
    buf_printf(&ruling->for_model, "%s\nNext: %s\n", report, next);
    buf_printf(&ruling->for_user, "%s\n", report);
}

/* For what has no receipt. The cause may quote the call. */
static void stop(Judge *judge, HookOutcome outcome, const char *cause, const char *next)
{
    AUTO_BUF Buf report = {0};
    buf_printf(&report, "%s by CageCheck: ", outcome == HOOK_HOLD ? "HELD" : "REFUSED");
    text_add_visible(&report,
                     secrets_mask(judge->arena, bytes_of(shell_spell(judge->arena, cause))), false);
    rule(judge, outcome, buf_text(&report), next);
}

/* The repository that will hold the file, or else where the agent works. */
static const char *project_of(Judge *judge, const char *path)
{
    const char *folder = *path == '/' ? path_folder(judge->arena, path) : judge->folder;
    const char *root = git_nearest_root(judge->arena, folder);
    return root && root[1] ? root : judge->folder;
}

static Change change_of(Judge *judge, const char *path, Bytes before, Bytes after)
{
    const char *root = project_of(judge, path);
    bool inside = path_within(path, root) && path[strlen(root)] == '/';
    return (Change){shell_spell(judge->arena, root),
                    shell_spell(judge->arena, inside ? path + strlen(root) + 1 : path),
                    content_in_memory(before), content_in_memory(after), .is_code = true};
}

static bool admit_here(Judge *judge, const JudgedFile *file, Stoppage *stoppage, Error *error)
{
    AUTO_FILE_GATE FileGate file_gate = {0};
    if (!file_gate_judge(&judge->db, file, &file_gate, error))
        return false;
    if (!file_gate.passes)
        *stoppage = (Stoppage){file_gate_report(judge->arena, &file_gate),
                               file_gate_next_step(&file_gate), file_gate_is_held(&file_gate)};
    return true;
}

static bool admit(Judge *judge, const JudgedFile *file, Error *error)
{
    Bytes code = file->request.input;
    if (file->state == JUDGED_CLEAR || file->state == JUDGED_LEFT_OUT ||
        (map_get(&judge->stopped, code) && judge->ruling->outcome == HOOK_REFUSE))
        return true;
    Stoppage stoppage = {0};
    if (!(inside_is_caged() ? inside_admit(judge->arena, file, &stoppage, error)
                            : admit_here(judge, file, &stoppage, error)))
        return error_set(error, "%s: %s", file->request.name, error->message);
    if (!stoppage.report)
        return true;
    void **seen = map_put(judge->arena, &judge->stopped, code);
    if (!*seen || !stoppage.held)
        rule(judge, stoppage.held ? HOOK_HOLD : HOOK_REFUSE, stoppage.report, stoppage.next);
    *seen = judge;
    return true;
}

static bool is_python(const FileEffect *file, Bytes bytes)
{
    return codefile_is_named(file->name) || codefile_is(file->path, bytes);
}

/* Its data is NULL unless the file is Python now. */
static Bytes python_before(Judge *judge, const FileEffect *file)
{
    enum { SCRIPT_LIMIT = 1024 * 1024 };
    const char *why;
    size_t limit = is_python(file, file->after) ? codefile_limit(file->name) : SCRIPT_LIMIT;
    Bytes bytes =
        file->copied.data ? file->copied : effects_read_disk(judge->arena, file->path, limit, &why);
    return is_python(file, bytes) ? bytes : (Bytes){0};
}

static void judge_unreadable(Judge *judge, const FileEffect *file)
{
    if (!is_python(file, python_before(judge, file)))
        return;
    if (file->fate == FILE_MISFIT)
        stop(judge, HOOK_REFUSE,
             arena_printf(judge->arena,
                          "the edit of %s cannot be applied, so it cannot be scanned: %s",
                          file->name, file->why),
             "Read the file again, and send an edit that matches it exactly.");
    else
        stop(judge, HOOK_HOLD,
             arena_printf(judge->arena, "what %s will hold cannot be scanned first: %s", file->name,
                          file->why),
             "Use your file tool, or give the whole text, as in cat > FILE <<'EOF'.");
}

static bool writes_python(const FileEffect *file)
{
    return file->fate == FILE_WRITTEN && is_python(file, file->after);
}

static const char *python_name(const FileEffect *file)
{
    return codefile_is_named(file->name) || !codefile_is_named(file->path) ? file->name
                                                                           : file->path;
}

/* A file that is removed is read only if its code could have moved to another. */
static bool judge_files(Judge *judge, bool writes_any, Error *error)
{
    Changes changes = {judge->arena};
    VEC_EACH (each, &judge->effects->files) {
        const FileEffect *file = *each;
        if (file->fate == FILE_UNKNOWN || file->fate == FILE_MISFIT)
            judge_unreadable(judge, file);
        else if (writes_python(file) || (writes_any && file->fate == FILE_REMOVED))
            changes_add(&changes, change_of(judge, python_name(file), python_before(judge, file),
                                            file->after));
    }
    JudgedFiles files;
    bool judged = changes_judge(&changes, judge->policy, ORIGIN, &files, error);
    VEC_EACH (file, &files)
        judged = judged && admit(judge, file, error);
    return judged;
}

/* What a script had when it was last committed is not new. One that git does not know has no such
 * bytes. */
static bool read_committed(Judge *judge, const char *path, Bytes *bytes, Error *error)
{
    AUTO_GIT_ANSWER GitAnswer answer = {0};
    AUTO_ERROR Error cause = {0};
    GitCall call = {path_folder(judge->arena, path), .as_user = true, .seconds = GIT_SECONDS};
    const char *name = arena_printf(judge->arena, "HEAD:./%s", path_base(path));
    if (git_call(&call, GIT_WORDS("cat-file", "blob", name), bytes_of(""), INTAKE_LIMIT, &answer,
                 &cause))
        *bytes = arena_bytes(judge->arena, buf_bytes(&answer.out));
    return !answer.timed_out || error_set(error, "%s about %s; see what holds it up, and try again",
                                          cause.message, path);
}

static bool is_installed(Judge *judge, const char *path)
{
    static const char *const folders[] = {"/usr/bin",   "/usr/sbin",      "/usr/lib",
                                          "/usr/share", "/usr/local/bin", "/usr/local/lib"};
    for (size_t at = 0; at < ARRAY_LEN(folders); at++)
        if (path_within(path, folders[at]))
            return !effects_latest(judge->effects, path);
    return false;
}

static bool judge_program(Judge *judge, const Program *program, Error *error)
{
    const char *path = program->path;
    if (path && is_installed(judge, path))
        return true;
    /* It would be stored in the receipt. */
    if (path && !codefile_is_named(path) && secrets_is_path(path, &judge->policy->secret_paths))
        return error_set(error, "%s holds secrets, and is not read as a script", program->name);
    Bytes before = {0};
    if (path && !read_committed(judge, path, &before, error))
        return false;
    if (before.data && bytes_equal(before, program->text))
        return true;
    Arena *arena = judge->arena;
    Change change =
        program->only_examples
            ? change_of(judge, arena_printf(arena, "%s (its examples)", program->name),
                        effects_examples(arena, before), effects_examples(arena, program->text))
            : change_of(judge, program->name, before, program->text);
    JudgedFile file = change_judge(arena, change, judge->policy, ORIGIN);
    return admit(judge, &file, error);
}

bool hook_judge(Effects *effects, const Policy *policy, const char *folder, HookRuling *ruling,
                Error *error)
{
    Judge judge = {effects, &effects->arena, policy, folder, ruling};
    AUTO_ERROR Error too_wide = {0};
    if (effects->programs.len && effects->programs.len <= MOST_PIECES)
        hook_add_writes(effects, policy,
                        project_root(judge.arena, policy, project_of(&judge, "."), &too_wide));
    const char *deed = hook_guard(effects, policy, folder);
    if (deed) {
        stop(&judge, HOOK_REFUSE, arena_printf(judge.arena, "this call would %s", deed),
             "Only a person may do that. Tell the user what you need, and do not try another way.");
        return true;
    }
    size_t written = 0;
    VEC_EACH (file, &effects->files)
        written += writes_python(*file);
    if (written + effects->programs.len + effects->unknown.len > MOST_PIECES)
        return error_set(error, "it has more than %d pieces of Python; split it", MOST_PIECES);
    bool judged = judge_files(&judge, written, error);
    VEC_EACH (program, &effects->programs)
        judged = judged && judge_program(&judge, program, error);
    db_close(&judge.db);
    VEC_EACH (why, &effects->unknown)
        stop(&judge, HOOK_HOLD,
             arena_printf(judge.arena, "the Python in this command cannot be scanned first: %s",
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
