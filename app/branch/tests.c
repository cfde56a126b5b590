#include "app/branch/tests.h"

#include "app/try.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/job.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/subtree.h"
#include "engine/base/text.h"
#include "engine/workspace/checkout.h"

#include <unistd.h>

#define SETTING "cagecheck.test"

/* For that command's place in the list. unittest by itself is content with no test at all. */
#define PYTHON_TESTS                                                                               \
    "python_tests() { if python3 -c 'import pytest' 2>/dev/null; then python3 -m pytest -q; "      \
    "elif hash pytest 2>/dev/null; then pytest -q; "                                               \
    "else python3 -c 'import os, sys, unittest; sys.argv[1:] = [\"discover\"] + [\"tests\"] * "    \
    "(os.path.isdir(\"tests\") and not os.path.exists(\"tests/__init__.py\")); "                   \
    "r = unittest.main(None, exit=False).result; "                                                 \
    "sys.exit(not r.wasSuccessful() if r.testsRun else \"no test ran; is pytest missing?\")'; "    \
    "fi; }\n"

enum { LARGEST_READ = 1 << 20 };

/* The first that fits the commit's files is taken. */
static struct {
    const char *globs;
    Pattern has;
    const char *command;
} usual[] = {
    {"Makefile makefile GNUmakefile", {"(?m)^test\\s*:"}, "make test"},
    {"package.json", {"\"test\"\\s*:\\s*\"(?!echo ..Error)"}, "npm test"},
    {"Cargo.toml", {""}, "cargo test --offline"},
    {"go.mod", {""}, "go test ./..."},
    {"Makefile makefile GNUmakefile", {"(?m)^check\\s*:"}, "make check"},
    {"pytest.ini conftest.py test_*.py *_test.py tests test", {""}, "python_tests"},
};

static const char *find_command(Arena *arena, const char *top, const char *checkout, Error *error)
{
    AUTO_ERROR Error unset = {0};
    const char *set = git_line(arena, top, GIT_WORDS("config", "--get", SETTING), &unset);
    for (size_t at = 0; !set && at < ARRAY_LEN(usual); at++) {
        Strings globs = text_words(arena, usual[at].globs, " ");
        VEC_EACH (glob, &globs) {
            AUTO_BUF Buf text = {0};
            Strings found = folder_matching(arena, checkout, *glob);
            AUTO_CLOSE int fd = found.len ? file_open_unnoticed(found.items[0]) : -1;
            (void)fd_read_all(fd, LARGEST_READ, &text);
            if (fd >= 0 && pattern_finds(&usual[at].has, buf_bytes(&text)))
                return usual[at].command;
        }
    }
    if (!set)
        error_set(error, "no test command is known; name it: git config " SETTING " 'COMMAND'");
    return set;
}

/* What the user installed for the project is in no commit. It is lent, to be read only. */
static const char *lend_tools(Arena *arena, const char *top, const char *checkout,
                              TryRequest *trial)
{
    GrantList *grants = &trial->grants;
    const char *modules = path_join(arena, top, "node_modules"), *start = "";
    if (folder_exists(modules) && symlink(modules, path_join(arena, checkout, "node_modules")) == 0)
        grant_add(arena, grants, (Grant){GRANT_READ, modules});
    Strings names = text_words(arena, ".venv venv", " ");
    VEC_EACH (name, &names) {
        const char *environment = path_join(arena, top, *name);
        if (*start || !folder_has(environment, "pyvenv.cfg"))
            continue;
        grant_add(arena, grants, (Grant){GRANT_READ, environment});
        start = arena_printf(arena, "PATH=%s/bin:$PATH\n", text_shell_word(arena, environment));
        Enclosure led = {.readable = {&environment, 1}};
        checkout_lead_to_clone(
            arena, &(Workspace){.repo = top, .folder = checkout, .clone = checkout}, &led);
        trial->stand_ins = led.stand_ins;
    }
    /* The package itself may be installed nowhere. */
    return arena_printf(arena, "%sexport PYTHONPATH=%s$PWD\n", start,
                        folder_has(checkout, "src") ? "$PWD/src:" : "");
}

/* What they leave in their checkout is thrown away, and so is no finding. */
static void take_findings(const Receipt *tried, Findings *findings)
{
    const RuleSet of_changes = RULE_BIT(RULE_DATA_LOSS) | RULE_BIT(RULE_RUNS_LATER) |
                               RULE_BIT(RULE_INEXACT) | RULE_BIT(RULE_RUN_ERROR);
    VEC_EACH (each, &tried->findings) {
        if (each->source != SEEN_BY_CAGE || each->action == ACTION_NOTE ||
            of_changes & RULE_BIT(each->rule))
            continue;
        bool is_grave =
            each->rule == RULE_POLICY_TAMPER ||
            policy_reaches_secret(each->rule, each->target, &findings->policy->secret_paths);
        findings_add_within(
            findings,
            (Finding){each->rule, .source = SEEN_BY_CAGE, .target = each->target,
                      .message = arena_printf(findings->arena, "In the tests: %s", each->message)},
            ACTION_HOLD, is_grave ? each->action : ACTION_HOLD);
    }
    if (tried->run->exit || tried->run->ended_by_cage)
        findings_add_within(
            findings,
            (Finding){RULE_RUN_ERROR, .source = SEEN_BY_CAGE, .message = "The tests fail."},
            ACTION_HOLD, ACTION_BLOCK);
}

static Strings copy_all(Arena *arena, const Strings *all)
{
    Strings copy = {0};
    VEC_EACH (each, all)
        VEC_PUSH(arena, &copy, arena_strdup(arena, *each));
    return copy;
}

static bool run_in(const char *checkout, const char *command, Receipt *receipt, Findings *findings,
                   Error *error)
{
    Arena *arena = &receipt->arena;
    const char *top = receipt->rehearsal->start;
    if (!command && !(command = find_command(arena, top, checkout, error)))
        return false;
    TryRequest trial = {
        {"-c", .is_command = true}, receipt->origin, findings->policy, {&checkout, 1}};
    trial.code.bytes = bytes_of(arena_printf(arena, PYTHON_TESTS "%s%s",
                                             lend_tools(arena, top, checkout, &trial), command));
    CLEANUP(receipt_free) Receipt tried = {0};
    Stage stage = {0};
    bool ran = try_run(&trial, &tried, &stage, error);
    stage_close(&stage);
    if (!ran)
        return false;
    const Run *run = tried.run;
    receipt->run = ARENA_NEW(arena, Run);
    *receipt->run = (Run){run->exit,
                          run->ended_by_cage,
                          arena_strdup(arena, run->out),
                          arena_strdup(arena, run->err),
                          run->ms,
                          run->peak_memory,
                          .python = "",
                          .python_version = "",
                          copy_all(arena, &run->layers),
                          run->landlock_abi,
                          copy_all(arena, &run->self_test)};
    receipt->rehearsal->branch->test_command = arena_strdup(arena, command);
    take_findings(&tried, findings);
    return true;
}

bool branch_tests_run(const char *command, const GitCall *git, Receipt *receipt, Findings *findings,
                      Error *error)
{
    Arena *arena = &receipt->arena;
    const char *temp = getenv("TMPDIR");
    char *checkout =
        path_join(arena, temp && *temp == '/' ? temp : "/tmp", "cagecheck-test-XXXXXX");
    job_defer_stop();
    bool is_made = mkdtemp(checkout) || error_set(error, "cannot make %s: %m", checkout);
    GitCall call = {checkout, git->git_dir};
    strings_printf(arena, &call.variables, "GIT_WORK_TREE=%s", checkout);
    strings_printf(arena, &call.variables, "GIT_INDEX_FILE=%s/tested", git->git_dir);
    bool ran =
        is_made &&
        git_call_quietly(
            &call, GIT_WORDS("read-tree", "--reset", "-u", receipt->rehearsal->branch->commit),
            error) &&
        run_in(file_real_path(arena, checkout), command, receipt, findings, error);
    /* Many files take longer to erase than a stop allows. */
    if (job_must_stop())
        alarm(0);
    if (is_made)
        (void)subtree_erase(checkout);
    job_allow_stop();
    return ran || error_set(error, "the tests were not run: %s", error->message);
}
