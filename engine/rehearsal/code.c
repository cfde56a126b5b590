#include "engine/rehearsal/code.h"

#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/patch.h"
#include "engine/check/cage/interpreter.h"
#include "engine/check/modules/uncommitted.h"
#include "engine/finding/contained.h"
#include "engine/lang/intake/script.h"
#include "engine/rehearsal/state.h"
#include "engine/rehearsal/user_files.h"

#include <unistd.h>

enum { MOST_NEIGHBOURS = 2000 };

static const struct {
    const Language *language;
    const char *program, *ending;
} runners[REHEARSED_LANGUAGE_COUNT] = {
    [REHEARSED_PYTHON] = {&language_python, "python3", "py"},
    [REHEARSED_SHELL] = {&language_shell, "bash", "sh"},
    [REHEARSED_JAVASCRIPT] = {&language_javascript, "node", "cjs"},
    [REHEARSED_DIFF] = {&language_diff},
};

typedef struct {
    Arena *arena;
    const GivenCode *given;
    Code *code;
    RehearsalRequest *request;
    Findings *findings;
    Buf *text;        /* all that it was given, in which it may name a file */
    const char *path; /* at which the program runs */
    ModuleTexts modules;
} Preparing;

static bool is_diff(const GivenCode *given)
{
    if (given->has_language || given->is_command)
        return given->language == REHEARSED_DIFF;
    return text_ends(given->name, ".diff") || text_ends(given->name, ".patch") ||
           (!language_of_name(given->name) && !language_of_script(given->bytes) &&
            patch_is_likely(given->bytes));
}

/* From the folder in which the code starts, where a path as typed leads into that. */
static const char *from_start(Arena *arena, const char *typed, const char *start)
{
    bool is_folder = typed && folder_exists(typed);
    const char *real =
        typed ? file_real_path(arena, is_folder ? typed : path_folder(arena, typed)) : NULL;
    real = real && !is_folder ? path_join(arena, real, path_base(typed)) : real;
    if (!real || !path_within(real, start))
        return typed;
    return real[strlen(start)] ? real + strlen(start) + 1 : ".";
}

bool code_read(Arena *arena, const GivenCode *given, RehearsalRequest *request, Code *code,
               Error *error)
{
    *code = (Code){.inputs = inputs_copy(arena, &given->inputs)};
    Paste paste = {given->name, given->bytes, given->pick,
                   .language = is_diff(given)        ? &language_diff
                               : given->has_language ? runners[given->language].language
                                                     : NULL,
                   .into = from_start(arena, given->into, request->start)};
    user_files_offer(request, &paste);
    if (given->is_command && (given->pick || given->into))
        return error_set(error, "a command has no blocks to pick or to save; give an answer");
    if (given->is_command)
        code->source = (Source){&language_shell, given->bytes, given->bytes};
    else if (!script_read(arena, paste, &code->source, error))
        return false;
    code->is_tests = given->is_tests || (code->source.answer && code->source.answer->is_tests);
    while (runners[code->language].language != code->source.language)
        code->language++;
    return answer_add_files(arena, code->source.answer, &code->inputs, error);
}

/* A file of the folders stays one that the code may move or remove, as it could for real. Code that
 * has no file of its own seems to lie where it starts, and no listing shows it. */
static void place_program(Preparing *preparing)
{
    Arena *arena = preparing->arena;
    RehearsalRequest *request = preparing->request;
    Code *code = preparing->code;
    const char *given = preparing->given->path;
    const char *path = given ? file_real_path(arena, given) : NULL;
    ScannedFile file = {path};
    bool is_saved = path && bytes_equal(code->source.bytes, preparing->given->bytes);
    Bytes now = is_saved ? user_files_read(arena, request->policy, path, &file.info) : (Bytes){0};
    is_saved = now.data && bytes_equal(now, code->source.bytes);
    code->is_pasted = !is_saved;
    const char *ending =
        code->language == REHEARSED_JAVASCRIPT && script_is_module(code->source.text)
            ? "mjs"
            : runners[code->language].ending;
    const char *name = arena_printf(arena, "snippet.%s", ending);
    while (!is_saved && (folder_has(request->start, name) || inputs_find(&code->inputs, name)))
        name = arena_printf(arena, "_%s", name);
    preparing->path = is_saved ? path : path_join(arena, request->start, name);
    if (is_saved && path_within_any(path, &request->folders))
        VEC_PUSH(arena, &code->in_place, file);
    else
        VEC_PUSH(arena, &request->supplied,
                 (SuppliedFile){preparing->path, code->source.bytes,
                                .is_unlisted = !is_saved && !code->is_tests});
    if (!is_saved && code->inputs.files.len)
        VEC_PUSH(arena, &request->environment, "PYTHONDONTWRITEBYTECODE=1");
    /* It reads none of the folder's settings, and leaves no cache there. */
    static const char *const pytest[] = {
        "-m", "pytest",    "-q",          "--tb=short", "--noconftest",
        "-c", "/dev/null", "--rootdir=.", "-p",         "no:cacheprovider",
        NULL};
    if (code->is_tests)
        strings_add_words(arena, &request->argv, pytest);
    bool starts_here = text_equal(file_real_path(arena, "."), request->start);
    VEC_PUSH(arena, &request->argv,
             is_saved && *given != '-' && (starts_here || *given == '/') ? given : preparing->path);
}

/* Each file that the code imports or runs is scanned with it. From outside the folders, it gets
 * only those, and only the bytes that were read here. */
static bool add_neighbours(Preparing *preparing, Error *error)
{
    Arena *arena = preparing->arena;
    RehearsalRequest *request = preparing->request;
    Code *code = preparing->code;
    const char *folder = path_folder(arena, preparing->path);
    InputFile program = {path_base(preparing->path), code->source.text};
    Strings names = script_mentions(arena, &program, code->source.language, request->policy);
    VEC_EACH (file, &code->inputs.files)
        VEC_PUSH(arena, &names, file->name);
    Map met = {0};
    map_add(arena, &met, bytes_of(program.name));
    for (size_t at = 0, found = 0; at < names.len && found < MOST_NEIGHBOURS; at++) {
        const char *name = names.items[at], *path = path_join(arena, folder, name);
        if (!map_add(arena, &met, bytes_of(name)))
            continue;
        const InputFile *given = inputs_find(&code->inputs, name);
        /* One from the disk is for the working folder, where it may be already. */
        if (given && given->from)
            path = path_join(arena, request->start, name);
        if (given && text_equal(given->from, path))
            given = NULL;
        ScannedFile file = {path};
        Bytes bytes =
            given ? given->content : user_files_read(arena, request->policy, path, &file.info);
        bool in_place = !given && path_within_any(path, &request->folders);
        /* A file with two names may be a secret under the other. */
        if (!bytes.data || (!given && file.info.st_nlink > 1))
            continue;
        found++;
        if (!given && !in_place && !inputs_add_bytes(arena, &code->inputs, name, bytes, error))
            return false;
        const Language *language = language_of_name(name);
        bool is_scanned = language && language->judged;
        if (!in_place)
            VEC_PUSH(arena, &request->supplied, (SuppliedFile){path, bytes});
        else if (is_scanned)
            VEC_PUSH(arena, &code->in_place, file);
        if (!language || !bytes.size)
            continue;
        if (is_scanned)
            VEC_PUSH(arena, &preparing->modules, (ModuleText){name, path, bytes});
        buf_add(preparing->text, bytes.data, bytes.size);
        Strings more = script_mentions(arena, &(InputFile){name, bytes}, language, request->policy);
        strings_add_all(arena, &names, &more);
    }
    return true;
}

static bool find_interpreter(Preparing *preparing, Error *error)
{
    Arena *arena = preparing->arena;
    RehearsalRequest *request = preparing->request;
    const char *program = runners[preparing->code->language].program;
    if (preparing->code->language != REHEARSED_PYTHON) {
        VEC_PUSH(arena, &request->argv, program);
        Strings folders = text_words(arena, getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin", ":");
        VEC_EACH (folder, &folders)
            if (access(path_join(arena, *folder, program), X_OK) == 0)
                return true;
        return error_set(error, "it needs %s, which is not on PATH; install that", program);
    }
    Interpreter python;
    if (!interpreter_find(arena, preparing->given->python, request->policy->places.home,
                          request->start, &python, error))
        return false;
    VEC_PUSH(arena, &request->argv, preparing->code->python = python.path);
    strings_add_all(arena, &request->readable, &python.readable);
    reports_ask_for(arena, request);
    return true;
}

static bool is_left_to_the_run(const Preparing *preparing, const FindingList *all,
                               const Finding *finding)
{
    const RehearsalRequest *request = preparing->request;
    /* The scan's own bounds hide nothing that runs. What intake left out does not run. */
    if (finding->rule == RULE_UNSCANNED)
        return !strstr(preparing->code->source.text.data, INTAKE_UNCHECKED);
    /* The whole environment is what programs are started with, and here holds no secret. */
    VEC_EACH (other, all)
        if (finding->rule == RULE_SECRET_ENV_READ && !finding->target &&
            other->rule == RULE_SUBPROCESS)
            return true;
    return finding_is_contained(finding, request->policy, request->start, &request->folders);
}

/* What the scan only doubts, the run settles. Of a command, it settles all that it can see. */
static void scan(Preparing *preparing)
{
    const RuleSet unseen_by_a_run =
        RULE_BIT(RULE_DYNAMIC_CODE) | RULE_BIT(RULE_HARDCODED_SECRET) | RULE_BIT(RULE_HIDDEN_TEXT);
    const RehearsalRequest *request = preparing->request;
    const Source *source = &preparing->code->source;
    Findings *findings = preparing->findings;
    findings->inputs = &preparing->code->inputs;
    findings->will_run = true;
    findings->rehearsed = &request->folders;
    if (preparing->path && path_within(preparing->path, request->start))
        findings->place = preparing->path + strlen(request->start) + 1;
    if (source->language->judged)
        language_scan(source, NULL, findings);
    if (preparing->modules.len)
        uncommitted_scan(&preparing->modules, findings);
    FindingList all = findings->list;
    findings->list = (FindingList){0};
    VEC_EACH (each, &all) {
        Finding finding = *each;
        if (is_left_to_the_run(preparing, &all, each)) {
            finding.action = ACTION_NOTE;
            finding.policy_line = NULL;
            if (finding.rule == RULE_SUBPROCESS || (RULES_OF_PATHS & RULE_BIT(finding.rule)))
                finding.message = "The rehearsal shows what this does.";
        }
        if (finding.rule != RULE_CALLER_PATH &&
            (!preparing->given->is_command || unseen_by_a_run & RULE_BIT(finding.rule)))
            VEC_PUSH(preparing->arena, &findings->list, finding);
    }
}

static bool prepare_program(Preparing *preparing, Error *error)
{
    Arena *arena = preparing->arena;
    RehearsalRequest *request = preparing->request;
    Code *code = preparing->code;
    if (!find_interpreter(preparing, error))
        return false;
    buf_add(preparing->text, code->source.text.data, code->source.text.size);
    if (preparing->given->is_command) {
        strings_add_words(arena, &request->argv,
                          (const char *[]){"-c", code->source.bytes.data, "bash", NULL});
    } else {
        place_program(preparing);
        if (!add_neighbours(preparing, error))
            return false;
    }
    scan(preparing);
    strings_add_all(arena, &request->argv, &code->inputs.args);
    VEC_EACH (word, &code->inputs.args)
        buf_printf(preparing->text, " %s", *word);
    request->text = arena_bytes(arena, buf_bytes(preparing->text));
    request->input = code->inputs.standard_input;
    return true;
}

bool code_prepare(const GivenCode *given, Code *code, RehearsalRequest *request, Findings *findings,
                  Error *error)
{
    Arena *arena = findings->arena;
    if (!code_read(arena, given, request, code, error))
        return false;
    AUTO_BUF Buf text = {0};
    if (code->language != REHEARSED_DIFF)
        return prepare_program(&(Preparing){arena, given, code, request, findings, &text}, error);
    Patch patch;
    if (!patch_read(arena, request->text = code->source.bytes, &patch, error))
        return false;
    strings_add_all(arena, &code->source.steps, &patch.steps);
    return !code->inputs.args.len || error_set(error, "a diff takes no arguments; leave them out");
}

/* Python and the scan may name different lines of one statement. */
static bool was_seen(const LogicalLines *statements, const RehearsalResult *result, int line)
{
    VEC_EACH (statement, statements)
        for (int each = statement->first_line;
             statement->first_line <= line && line <= statement->last_line &&
             each <= statement->last_line;
             each++)
            if (result->lines_seen[each])
                return true;
    return false;
}

/* No witness sees a shell read. So this goes by the text: a `read` with no source of its own that
 * has a prompt or stands in no block, before any document or redirection of the whole script. */
static void find_missing_input(Bytes text, Findings *findings)
{
    static Pattern asks = {
        "(?m)<<(?!<)|\\bexec +0?<|(?<![|\\\\]\\n)^((?:echo [^;\\n]*+; *+)?(?:IFS=\\S*+ )?"
        "(?:read(?![^ \\n])|[ \\t]++read(?= (?:-\\w++ )*-\\w*p )))"
        "(?!(?>\"[^\"\\n]*+\"|'[^'\\n]*+'|[^\\n])*?(?:<| -\\w*u))"};
    PatternMatch match;
    Bytes rest = text;
    if (pattern_take(&asks, &rest, &match) && match.group[1].size)
        findings_add(findings, (Finding){RULE_NEEDS_INPUT,
                                         .line = (int)line_number_at(text, text.size - rest.size)});
}

void code_conclude(const Code *code, const RehearsalResult *result, Findings *findings)
{
    AUTO_ARENA Arena arena = {0};
    LogicalLines statements = {0};
    if (result->run.python_version && findings->list.len)
        statements = code->source.language->logical_lines(&arena, code->source.text);
    FindingList scanned = findings->list;
    VEC_EACH (finding, &scanned)
        if (statements.len && finding->source == SEEN_BY_SCAN && finding->action == ACTION_NOTE &&
            (finding->rule == RULE_SUBPROCESS || finding->rule == RULE_DESTRUCTIVE_CALL) &&
            !finding->file && !was_seen(&statements, result, finding->line))
            findings_add(findings, (Finding){RULE_NEVER_RAN, .line = finding->line,
                                             .target = finding->target});
    if (code->source.language == &language_shell && !code->inputs.standard_input.data)
        find_missing_input(code->source.text, findings);
    VEC_EACH (file, &code->in_place) {
        struct stat now;
        if (lstat(file->path, &now) < 0 || now.st_ino != file->info.st_ino ||
            memcmp(&now.st_ctim, &file->info.st_ctim, sizeof now.st_ctim) != 0)
            judges_inexact(findings, file->path, 0,
                           "It was rewritten meanwhile, so other code may have run.");
    }
}
