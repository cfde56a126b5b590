#include "engine/check/cage/outcome.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/check/cage/access.h"
#include "engine/check/cage/mirror.h"
#include "engine/check/cage/overwrites.h"
#include "engine/check/cage/usage.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *outcome_last_words(Arena *arena, Bytes err)
{
    enum { LONGEST = 1000 };
    while (err.size && err.data[err.size - 1] == '\n')
        err.size--;
    const char *newline = err.size ? memrchr(err.data, '\n', err.size) : NULL;
    size_t start = newline ? (size_t)(newline + 1 - err.data) : 0;
    return err.size - start > LONGEST ? "" : arena_copy(arena, err.data + start, err.size - start);
}

/* Far from the code, a bare folder of that name is likely to be something else. */
static bool has_module(Arena *arena, const char *folder, const char *module, bool is_near)
{
    static const char *const forms[][2] = {
        {"", ".py"}, {"", "/__init__.py"}, {"src/", ".py"}, {"src/", "/"}, {"", "/"}};
    for (size_t i = 0; i < ARRAY_LEN(forms) - !is_near; i++)
        if (access(arena_printf(arena, "%s/%s%.*s%s", folder, forms[i][0],
                                (int)strcspn(module, "./"), module, forms[i][1]),
                   F_OK) == 0)
            return true;
    return false;
}

static const char *folder_of_code(Cage *cage)
{
    Arena *arena = &cage->arena;
    const CageRequest *request = cage->request;
    const char *file = request->name ? file_real_path(arena, request->name) : NULL;
    return file              ? path_folder(arena, file)
           : request->folder ? file_real_path(arena, request->folder)
                             : NULL;
}

/* The folder, at or above the code's own, from which the module could be imported. */
static const char *folder_with_module(Cage *cage, const char *module)
{
    enum { FURTHEST = 4 };
    Arena *arena = &cage->arena;
    const CageRequest *request = cage->request;
    const char *folder = folder_of_code(cage);
    for (int up = 0; folder && !request->project && up < FURTHEST;
         up++, folder = path_folder(arena, folder))
        if (has_module(arena, folder, module, !up))
            return folder;
    return NULL;
}

const char *outcome_of_missing_module(Arena *arena, const char *python, const char *version,
                                      const Source *source, const char *module)
{
    static const char *const header[] = {
        [HEADER_ABSENT] = "No PEP 723 header declares it.",
        [HEADER_OMITS] = "The script's PEP 723 header does not declare it.",
        [HEADER_DECLARES] = "The script's PEP 723 header declares it.",
    };
    return arena_printf(arena, "%s (Python %s) has no module %s. %s", python, version, module,
                        header[intake_header_declares(source, module)]);
}

static void report_missing_module(Cage *cage)
{
    const char *module = cage->failure.target, *folder = folder_with_module(cage, module);
    if (folder) {
        const char *message =
            arena_printf(&cage->arena, "%s lies near the code, and is not in the cage.", module);
        cage_advise(cage,
                    (Finding){RULE_MISSING_MODULE, .line = cage->failure.line, .target = module,
                              .message = message, .remedy = REMEDY_PROJECT},
                    folder);
        return;
    }
    Arena *arena = &cage->arena;
    const CageRequest *request = cage->request;
    const char *own = interpreter_with_module(arena, folder_of_code(cage), module);
    own = text_equal(own, request->python->path) ? NULL : own;
    cage_advise(cage,
                (Finding){RULE_MISSING_MODULE, .line = cage->failure.line, .target = module,
                          .message = outcome_of_missing_module(
                              arena, request->python->path, cage->version, request->source, module),
                          .remedy = own ? REMEDY_PYTHON : REMEDY_NONE},
                own);
}

const char *outcome_of_failure(Arena *arena, const Failure *failure, int status, Bytes err)
{
    if (status < 0)
        return arena_printf(arena, "Was ended by signal %d (%s).", -status, strsignal(-status));
    if (failure->type && !text_equal(failure->type, "SystemExit"))
        return arena_printf(arena, "Raised %s%s%s", failure->type, *failure->text ? ": " : "",
                            failure->text);
    const char *said = outcome_last_words(arena, err);
    return arena_printf(arena, "Exited with status %d%s%s", status, *said ? ": " : ".", said);
}

static void report_failure(Cage *cage, const CageResult *result)
{
    Arena *arena = &cage->arena;
    const Failure *failure = &cage->failure;
    Finding finding = {RULE_RUN_ERROR, .line = failure->line,
                       .message =
                           outcome_of_failure(arena, failure, result->run.exit, result->err)};
    if (text_equal(failure->lack, "file")) {
        finding.remedy = REMEDY_FILE;
        finding.target = failure->target;
        finding.message = arena_printf(arena, "Needs %s, which is not in the %s.", failure->target,
                                       cage->request->project ? "project" : "cage");
    } else if (text_equal(failure->lack, "package") && !cage->request->project) {
        finding.remedy = REMEDY_PROJECT;
    } else if (text_equal(failure->lack, "arguments") && !cage->request->inputs->args.len) {
        finding.remedy = REMEDY_ARGUMENTS;
    }
    cage_advise(cage, finding, NULL);
}

/* Whatever pytest's own status, only a run in which some test passed and none was left out is
 * clean. Returns whether the findings account for that status. */
static bool judge_tests(Cage *cage, const CageResult *result)
{
    enum { NONE_COLLECTED = 5 };
    const RunTests *tests = &cage->tests;
    uint64_t ran = tests->passed + tests->failed + tests->skipped;
    int status = result->run.exit;
    const char *message = NULL;
    if (tests->failed || cage->sandbox.frozen)
        return true;
    if (ran < cage->collected && status == 0)
        message = "pytest ended before it had run every test.";
    else if (!tests->passed && (status == 0 || status == NONE_COLLECTED))
        message = ran ? "Every test was skipped, so none ran." : "pytest found no test to run.";
    if (message)
        cage_add(cage, RULE_RUN_ERROR, 0, NULL, message);
    return message != NULL;
}

typedef struct {
    Cage *cage;
    Run *run;
    uint64_t taken; /* bytes of content */
} Listing;

static void take_file(Listing *listing, const char *name, const char *path, const struct stat *info)
{
    Cage *cage = listing->cage;
    const Limits *limits = &cage->policy->limits;
    Arena *arena = cage->findings->arena;
    MadeFile made = {arena_strdup(arena, name)};
    AUTO_BUF Buf content = {0};
    uint64_t size = (uint64_t)info->st_size;
    if (!S_ISREG(info->st_mode))
        made.fault = S_ISLNK(info->st_mode) ? "it is a link" : "it is not a regular file";
    else if (size > limits->file_size || listing->taken + size > limits->disk)
        made.fault = "it is past the limit on files";
    else if (!scratch_read(&cage->scratch, path, size, &content))
        made.fault = "the run left it unreadable";
    made.content = arena_bytes(arena, buf_bytes(&content));
    listing->taken += content.size;
    VEC_PUSH(arena, &listing->run->made, made);
}

static bool list_file(const char *name, const struct stat *info, void *context)
{
    Listing *listing = context;
    Cage *cage = listing->cage;
    Arena *arena = cage->findings->arena;
    AUTO_FREE char *path = mem_printf("%s/%s", cage->scratch.work, name);
    const Bytes *supplied = access_supplied(cage, path);
    if (S_ISDIR(info->st_mode) || mirror_holds(cage, path) ||
        (supplied && scratch_holds(&cage->scratch, path, *supplied)))
        return true;
    VEC_PUSH(arena, &listing->run->files,
             (RunFile){arena_strdup(arena, name), (uint64_t)info->st_size});
    if (cage->request->keep || text_ends(name, ".py"))
        take_file(listing, name, path, info);
    return listing->run->files.len <= cage->policy->limits.files;
}

/* A RunFile and a MadeFile both begin with their name. */
static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void list_files(Cage *cage, Run *run)
{
    Arena *arena = cage->findings->arena;
    Listing listing = {cage, run};
    if (cage->wrote && !subtree_walk(cage->scratch.work, list_file, &listing))
        meter_pass(&cage->meter, LIMIT_FILES);
    VEC_EACH (path, &cage->written) {
        struct stat info;
        if (lstat(*path, &info) < 0 && errno != EACCES)
            VEC_PUSH(arena, &run->files,
                     (RunFile){arena_strdup(arena, *path + strlen(cage->scratch.work) + 1), 0});
    }
    VEC_SORT(&run->files, compare_names);
    VEC_SORT(&run->made, compare_names);
}

static void list_code(Cage *cage, Run *run)
{
    Arena *arena = cage->findings->arena;
    functions_list_unentered(arena, &cage->functions, run);
    VEC_EACH (module, &cage->modules)
        VEC_PUSH(arena, &run->project_modules, arena_strdup(arena, *module));
    strings_sort(&run->project_modules);
    if (cage->request->pytest || functions_tests_unrun(&cage->functions)) {
        run->tests = ARENA_NEW(arena, RunTests);
        *run->tests = cage->tests;
    }
}

void outcome_judge(Cage *cage, SandboxEnd end, CageResult *result)
{
    Run *run = &result->run;
    meter_describe(&cage->meter, end.status, run);
    run->peak_memory = end.peak_memory;
    list_files(cage, run);
    list_code(cage, run);

    overwrites_judge(cage, run);
    if (run->exit == -SIGSYS) /* see engine/sandbox/trace.h */
        cage_refuse(cage, RULE_BIT(RULE_FORBIDDEN_SYSCALL), (Caller){0}, NULL);
    if (run->exit == -SIGXFSZ)
        meter_pass(&cage->meter, LIMIT_FILE_SIZE);
    if (end.peak_memory > cage->policy->limits.memory || text_equal(cage->failure.lack, "memory"))
        meter_pass(&cage->meter, LIMIT_MEMORY);
    usage_check_disk(cage);
    if (cage->workers.len)
        cage_add(cage, RULE_WORKER_PROCESSES, cage->workers.items[0], NULL, NULL);

    bool explained = cage->request->pytest && judge_tests(cage, result);
    if (text_equal(cage->failure.lack, "module"))
        report_missing_module(cage);
    else if (run->exit != 0 && !explained && !cage->refused && !cage->sandbox.frozen)
        report_failure(cage, result);
}
