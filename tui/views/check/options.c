#include "tui/views/check/options.h"

#include "app/keep.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/cage/interpreter.h"
#include "tui/text/words.h"

#include <sys/stat.h>

#define STORED_STDIN "(the receipt's)"

const char *options_expanded(Arena *arena, const char *typed)
{
    return *typed == '~' ? places_absolute(arena, places_find(arena).home, typed) : typed;
}

const char *options_ordinary_file(Arena *arena, const char *typed, Error *error)
{
    const char *path = options_expanded(arena, typed);
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return path;
    error_set(error, "%s is not an ordinary file", typed);
    return NULL;
}

static bool apply_files(CheckSetup *setup, const char *value, Error *error)
{
    Strings paths = {0};
    if (!words_split(&setup->arena, value, &paths, error))
        return false;
    Inputs *inputs = &setup->request.inputs;
    VEC_EACH (typed, &paths) {
        const InputFile *stored = inputs_find(&setup->options->stored, *typed);
        if (stored && inputs_find(inputs, *typed))
            return error_set(error, "%s is given twice; give it once", *typed);
        if (stored) {
            VEC_PUSH(&setup->arena, &inputs->files, *stored);
            continue;
        }
        const char *path = options_ordinary_file(&setup->arena, *typed, error);
        if (!path ||
            !inputs_add_file(&setup->arena, inputs, path, &setup->policy.secret_paths, error))
            return false;
    }
    return true;
}

static bool has_one_stdin(const CheckSetup *setup, Error *error)
{
    const char *const *values = setup->options->values;
    return !values[RUN_STDIN_TEXT] || !values[RUN_STDIN_FILE] ||
           error_set(error, "standard input is typed or comes from a file; clear the other first");
}

static bool apply_stdin_text(CheckSetup *setup, const char *value, Error *error)
{
    AUTO_BUF Buf text = {0};
    words_unescape_lines(&text, value);
    if (!text_ends(buf_text(&text), "\n"))
        buf_add_char(&text, '\n');
    setup->request.inputs.standard_input = arena_bytes(&setup->arena, buf_bytes(&text));
    return has_one_stdin(setup, error);
}

static bool apply_stdin_file(CheckSetup *setup, const char *value, Error *error)
{
    Inputs *inputs = &setup->request.inputs;
    if (!has_one_stdin(setup, error))
        return false;
    if (setup->options->stored.standard_input.data && text_equal(value, STORED_STDIN)) {
        inputs->standard_input = setup->options->stored.standard_input;
        return true;
    }
    const char *path = options_ordinary_file(&setup->arena, value, error);
    return path &&
           inputs_set_stdin(&setup->arena, inputs, path, &setup->policy.secret_paths, error);
}

static bool apply_arguments(CheckSetup *setup, const char *value, Error *error)
{
    return words_split(&setup->arena, value, &setup->request.inputs.args, error);
}

static bool apply_project(CheckSetup *setup, const char *value, Error *error)
{
    setup->request.project =
        project_root(&setup->arena, &setup->policy, options_expanded(&setup->arena, value), error);
    setup->request.project_file = setup->options->stored_place;
    return setup->request.project != NULL;
}

static bool apply_keep(CheckSetup *setup, const char *value, Error *error)
{
    setup->keep = options_expanded(&setup->arena, value);
    setup->request.keep = true;
    return keep_can_use(setup->keep, error);
}

static bool apply_python(CheckSetup *setup, const char *value, Error *error)
{
    Interpreter python;
    setup->request.python = options_expanded(&setup->arena, value);
    return interpreter_find(&setup->arena, setup->request.python, setup->policy.places.home,
                            setup->request.project, &python, error);
}

static bool apply_folder(CheckSetup *setup, const char *value, Error *error)
{
    VEC_PUSH(&setup->arena, &setup->folders, value);
    return folder_exists(options_expanded(&setup->arena, value)) ||
           error_set(error, "there is no folder \"%s\"; name one", value);
}

static bool apply_other_folders(CheckSetup *setup, const char *value, Error *error)
{
    Strings paths = {0};
    bool applied = words_split(&setup->arena, value, &paths, error) &&
                   (setup->folders.len || apply_folder(setup, ".", error));
    VEC_EACH (path, &paths)
        applied = applied && apply_folder(setup, *path, error);
    return applied;
}

static bool apply_pick(CheckSetup *setup, const char *value, Error *error)
{
    (void)error;
    setup->request.pick = value;
    return true;
}

#define LIMIT(key, broken) .limit = (key), .rule = (broken)

const OptionRow option_rows[RUN_OPTION_COUNT] = {
    [RUN_FILES] = {"Input files", "Paths with spaces between. Copies go into the cage's folder.",
                   "none", apply_files, PROMPT_PATHS, "files", REMEDY_FILE},
    [RUN_STDIN_TEXT] = {"Standard input", "What input() reads. Write \\n between lines.", "none",
                        apply_stdin_text, PROMPT_LINES, "stdin", REMEDY_STDIN},
    [RUN_STDIN_FILE] = {"Stdin from file", "A file for the code to read as its standard input.",
                        "none", apply_stdin_file, PROMPT_PATH, "stdin"},
    [RUN_ARGUMENTS] = {"Arguments", "For sys.argv. Quote as in a shell; nothing is expanded.",
                       "none", apply_arguments, PROMPT_TEXT, "arguments", REMEDY_ARGUMENTS},
    [RUN_PROJECT] = {"Project", "A repository to read and import. It stays for later snippets.",
                     "none", apply_project, PROMPT_PATH, "project", REMEDY_PROJECT,
                     .lasting = true},
    [RUN_PYTEST] = {"Run tests", "Run its tests with pytest. A test that fails holds it.", "off",
                    .brief = "tests", .is_switch = true},
    [RUN_KEEP] = {"Keep files in", "A folder for the files that it makes. None is overwritten.",
                  "nowhere", apply_keep, PROMPT_PATH, "keep"},
    [RUN_PYTHON] = {"Interpreter", "A path, or a name on PATH. It stays for later snippets.",
                    "the usual one", apply_python, PROMPT_PATH, "python", REMEDY_PYTHON,
                    .lasting = true},
    [RUN_POLICY] = {"Policy", "A name or a file. It stays, and holds in every view.", "the default",
                    NULL, PROMPT_PATH, "policy", .lasting = true},
    [RUN_OBSERVE] = {"Observe", "Cage and run it even if the scan blocks it. A block stays.", "off",
                     .brief = "observe", .is_switch = true},
    [RUN_TIME] = {"Time", "How long it may run, such as 30s or 2min.",
                  LIMIT("time", RULE_TIME_LIMIT)},
    [RUN_MEMORY] = {"Memory", "For all of its processes, such as 1GB.",
                    LIMIT("memory", RULE_MEMORY_LIMIT)},
    [RUN_OUTPUT] = {"Output", "How much it may print, such as 1MB.",
                    LIMIT("output", RULE_OUTPUT_LIMIT)},
    [RUN_FILE_SIZE] = {"File size", "Of any one file that it writes, such as 20MB.",
                       LIMIT("file_size", RULE_FILE_LIMIT)},
    [RUN_DISK] = {"Disk", "For all that it writes, such as 256MB.", LIMIT("disk", RULE_FILE_LIMIT)},
    [RUN_FILE_COUNT] = {"File count", "How many files it may make.",
                        LIMIT("files", RULE_FILE_LIMIT)},
    [RUN_PROCESSES] = {"Processes", "How many it may have at once.",
                       LIMIT("processes", RULE_PROCESS_LIMIT)},
    [RUN_THREADS] = {"Threads", "How many it may have at once.",
                     LIMIT("threads", RULE_PROCESS_LIMIT)},
    [RUN_PICK] = {"Blocks", "Those of an answer to take, by number or name, such as 1,3.",
                  "the likeliest", apply_pick, PROMPT_TEXT, "pick"},
    [RUN_REHEARSE] = {"Rehearse", "F5 tries it in the folder: no project, tests, keep or observe.",
                      "off", .brief = "rehearse", .is_switch = true},
    [RUN_FOLDER] = {"Folder", "Where a rehearsal starts. It stays for later snippets.", "this one",
                    apply_folder, PROMPT_PATH, "folder", .lasting = true},
    [RUN_OTHER_FOLDERS] = {"Other folders",
                           "More that a rehearsal may change, with spaces between.", "none",
                           apply_other_folders, PROMPT_PATHS, "folders"},
    [RUN_INTO] = {"Write into", "The file that its functions are for, or . to save its files.",
                  "where it fits", NULL, PROMPT_PATH, "into"},
};

void options_set(RunOptions *options, RunOption option, const char *value)
{
    options->values[option] = arena_strdup(&options->arena, text_or_null(value));
}

void options_set_folders(RunOptions *options, const Strings *folders)
{
    AUTO_BUF Buf others = {0};
    for (size_t at = 1; at < folders->len; at++)
        words_add(&others, folders->items[at]);
    options_set(options, RUN_FOLDER, folders->items[0]);
    options_set(options, RUN_OTHER_FOLDERS, buf_text(&others));
    options_set(options, RUN_REHEARSE, "on");
}

const char *options_usual(Arena *arena, const RunOptions *options, RunOption option,
                          const Policy *policy)
{
    Policy used = *policy;
    if (options->values[RUN_REHEARSE])
        used.limits = policy->rehearsal;
    const OptionRow *row = &option_rows[option];
    return row->limit ? policy_spell_limit(&used, arena, row->limit) : row->usual;
}

void options_take(RunOptions *options, const Receipt *receipt)
{
    const Inputs *inputs = &receipt->inputs;
    AUTO_BUF Buf files = {0}, arguments = {0};
    options->stored = inputs_copy(&options->arena, inputs);
    VEC_EACH (file, &inputs->files)
        words_add(&files, file->name);
    VEC_EACH (argument, &inputs->args)
        words_add(&arguments, *argument);
    options_set(options, RUN_FILES, buf_text(&files));
    options_set(options, RUN_ARGUMENTS, buf_text(&arguments));
    options_set(options, RUN_STDIN_FILE, inputs->standard_input.data ? STORED_STDIN : NULL);
    options_set(options, RUN_PROJECT, receipt->project);
    options_set(options, RUN_PYTEST, receipt->pytest ? "on" : NULL);
    if ((options->has_language = receipt->kind == RECEIPT_REHEARSAL)) {
        options->language = receipt->rehearsal->language;
        options_set_folders(options, &receipt->rehearsal->folders);
    }
    options->stored_place = arena_strdup(&options->arena, receipt->project_file);
    if (receipt->project && receipt->change_only)
        options->stored_place =
            project_place(&options->arena, receipt->project,
                          path_join(&options->arena, receipt->project, receipt->name));
}

bool options_asked_by(const Finding *finding, const Receipt *receipt, RunOption *option)
{
    if (finding->action == ACTION_BLOCK) {
        *option = RUN_OBSERVE;
        return !receipt->run;
    }
    Remedy remedy = finding_remedy(finding);
    for (*option = 0; *option < RUN_OPTION_COUNT; ++*option) {
        const OptionRow *row = &option_rows[*option];
        if (remedy ? row->remedy == remedy : row->limit && row->rule == finding->rule)
            return true;
    }
    return false;
}

/* The policy comes first, since the other options are judged by it. */
static bool setup_start(const RunOptions *options, CheckSetup *setup, Error *error)
{
    *setup = (CheckSetup){.options = options,
                          .request = {.policy = &setup->policy,
                                      .path = options->file.path,
                                      .follows = options->follows,
                                      .pytest = options->values[RUN_PYTEST] != NULL,
                                      .observe = options->values[RUN_OBSERVE] != NULL}};
    if (!policy_load(options->values[RUN_POLICY], &setup->policy, error))
        return false;
    if (options->values[RUN_REHEARSE])
        setup->policy.limits = setup->policy.rehearsal;
    return true;
}

static bool setup_apply(CheckSetup *setup, RunOption option, Error *error)
{
    const char *value = setup->options->values[option];
    const OptionRow *row = &option_rows[option];
    if (!value || !row->limit)
        return !value || !row->apply || row->apply(setup, value, error);
    if (policy_action(&setup->policy, row->rule, NULL) == ACTION_BLOCK)
        return error_set(error, "the policy blocks on %s, so only the policy can change this limit",
                         rule_get(row->rule)->id);
    return policy_set_limit(&setup->policy, row->limit, value, error);
}

bool options_try(const RunOptions *options, RunOption option, const char *value, Error *error)
{
    RunOptions tried = *options;
    tried.values[option] = text_or_null(value);
    AUTO_ARENA Arena arena = {0};
    if (option == RUN_POLICY && !options_ordinary_file(&arena, policy_locate(&arena, value), error))
        return false;
    AUTO_SETUP CheckSetup setup = {0};
    /* An interpreter that lies in the project is not started to see what it is. */
    return setup_start(&tried, &setup, error) &&
           (option != RUN_PYTHON || setup_apply(&setup, RUN_PROJECT, error)) &&
           setup_apply(&setup, option, error);
}

bool options_setup(const RunOptions *options, CheckSetup *setup, Error *error)
{
    if (!setup_start(options, setup, error))
        return false;
    for (RunOption option = 0; option < RUN_OPTION_COUNT; option++)
        if ((option < RUN_REHEARSE || options->values[RUN_REHEARSE]) &&
            !setup_apply(setup, option, error))
            return error_set(error, "in the run options: %s", error->message);
    return true;
}

void setup_free(CheckSetup *setup)
{
    policy_free(&setup->policy);
    arena_free(&setup->arena);
}

void options_free(RunOptions *options)
{
    arena_free(&options->arena);
    *options = (RunOptions){0};
}
