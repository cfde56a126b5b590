#include "engine/change/branch/risks.h"

#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/branch/dependencies.h"
#include "engine/change/branch/suite.h"
#include "engine/change/from_git.h"
#include "engine/change/impacts.h"
#include "engine/change/loss/loaded.h"
#include "engine/change/persistence.h"
#include "engine/change/shown.h"
#include "engine/lang/codefile.h"
#include "engine/policy/runs_later.h"
#include "engine/policy/secrets/secrets.h"

#include <inttypes.h>
#include <sys/param.h>

enum { LARGEST_READ = 8 << 20, MOST_NAMED = 4, MARKED_WITHIN = 600 };

typedef struct {
    Arena *arena;
    const char *hooks;
    Findings *findings;
    Future future;
    const GitCall *git;
    Aliases aliases;
    Map gained_tests; /* by name, in any file */
} Ranking;

/* One change, with those of its sides in memory that matter. */
typedef struct {
    Ranking *ranking;
    const Change *change;
    const char *path; /* absolute */
    Impact *impact;
} File;

static Bytes text_of(Content content)
{
    return content.place == CONTENT_IN_MEMORY ? content.bytes : bytes_of("");
}

/* The gravest gives its rank, and each its words. */
PRINTF_LIKE(3) static void flag(const File *file, Risk risk, const char *format, ...)
{
    Arena *arena = file->ranking->findings->arena;
    Impact *impact = file->impact;
    va_list args;
    va_start(args, format);
    const char *words = arena_vprintf(arena, format, args);
    va_end(args);
    impact->acts = impact->acts ? arena_printf(arena, "%s; %s", impact->acts, words) : words;
    impact->risk = MAX(impact->risk, risk);
}

static void hold(const File *file, const char *what)
{
    AUTO_FREE char *message = mem_printf("It %s.", what);
    findings_add_within(file->ranking->findings,
                        (Finding){RULE_RUNS_LATER, .target = file->path, .message = message},
                        ACTION_HOLD, ACTION_BLOCK);
    flag(file, RISK_RUNS_LATER, "%s", what);
}

/* A rehearsal or a hook meets these in ordinary work. Once merged, they run for everybody. */
static bool runs_once_merged(const Ranking *ranking, const char *path, const char *absolute)
{
    static Pattern runs = {
        "(?:^|/"
        ")(?:setup\\.py|build\\.rs|binding\\.gyp|(?:pre|post)?install\\.(?:sh|bash|ps1|[cm]?js)|"
        "(?:site|user)customize\\.py|\\.pnpmfile\\.cjs|\\.yarnrc(?:\\.yml)?|Jenkinsfile|"
        "\\.?lefthook\\.ya?ml|(?:\\.travis|\\.drone|azure-pipelines|bitbucket-pipelines|"
        "\\.?appveyor)\\.ya?ml|CODEOWNERS|(?:CLAUDE|AGENTS|GEMINI)(?:\\.local)?\\.md|"
        "\\.(?:cursor|windsurf|cline)rules|copilot-instructions\\.md|\\.devcontainer\\.json|"
        "\\.(?:github/actions|(?:gitea|forgejo)/workflows|circleci|buildkite|woodpecker|"
        "devcontainer|claude|codex|gemini|cursor)/.*|debian/(?:.*\\.)?(?:pre|post)(?:inst|rm))$"};
    return pattern_may_find(&runs, bytes_of(path)) ||
           (ranking->hooks && path_within(absolute, ranking->hooks));
}

static Strings drivers_in(Arena *arena, Bytes text)
{
    static Pattern driver = {"\\b(?:filter|merge|diff|working-tree-encoding)="};
    Strings lines = {0};
    for (Bytes line; line_next(&text, &line);)
        if (pattern_may_find(&driver, line))
            VEC_PUSH(arena, &lines, arena_text(arena, line));
    return lines;
}

static void judge_later(const File *file)
{
    Ranking *ranking = file->ranking;
    Arena *arena = ranking->arena;
    const Change *change = file->change;
    const char *root = change->root, *former = change_old_path(arena, change);
    const char *acts = persistence_judge(&ranking->future, &(Strings){&root, 1}, change,
                                         &ranking->aliases, ranking->findings);
    bool leaves = change->kind == CHANGE_REMOVED || change->kind == CHANGE_RENAMED;
    if (acts)
        flag(file, RISK_RUNS_LATER, "%s", acts);
    else if (change->after.place && runs_once_merged(ranking, change->path, file->path))
        hold(file, PERSISTENCE_OBEYED);
    else if ((leaves || change->kind == CHANGE_MODE) &&
             (runs_later_matches(former) || runs_once_merged(ranking, change->from, former)))
        hold(file, "was run or obeyed by another program, and may no longer be");
    else if (text_ends(file->path, "/.gitattributes") &&
             strings_lacking(arena, drivers_in(arena, text_of(change->after)),
                             drivers_in(arena, text_of(change->before)))
                 .len)
        hold(file, "has git run a filter or a driver on some files");
}

static void judge_manifest(const File *file)
{
    Arena *arena = file->ranking->arena;
    const Change *change = file->change;
    Bytes old = change->kind == CHANGE_RENAMED ? bytes_of("") : text_of(change->before),
          new = text_of(change->after);
    Strings scripts = strings_lacking(arena, dependencies_install_scripts(arena, file->path, new),
                                      dependencies_install_scripts(arena, file->path, old));
    Strings added = strings_lacking(arena, dependencies_of(arena, file->path, new),
                                    dependencies_of(arena, file->path, old));
    if (scripts.len)
        hold(file, arena_printf(arena, "has a new install script, %.200s",
                                text_some_of(arena, scripts, MOST_NAMED)));
    else if (S_ISREG(change->after.mode) && change->after.place != CONTENT_IN_MEMORY)
        hold(file, "is too large to be read for install scripts");
    if (added.len)
        flag(file, RISK_DEPENDENCY, "new %s: %.400s", added.len > 1 ? "dependencies" : "dependency",
             text_some_of(arena, added, 2 * MOST_NAMED));
}

/* A file that a runner no longer takes has none. */
static Strings tests_after(Arena *arena, const Change *change)
{
    return suite_is_test_file(change->from) && !suite_is_test_file(change->path)
               ? (Strings){0}
               : suite_tests(arena, text_of(change->after));
}

static bool has_tests(const Change *change)
{
    return suite_may_have_tests(change->from) || suite_may_have_tests(change->path);
}

static void judge_tests(const File *file)
{
    Arena *arena = file->ranking->arena;
    const Change *change = file->change;
    Strings had = suite_tests(arena, text_of(change->before)), gone = {0};
    Strings left = strings_lacking(arena, had, tests_after(arena, change));
    VEC_EACH (name, &left)
        if (!map_get(&file->ranking->gained_tests, bytes_of(*name)))
            VEC_PUSH(arena, &gone, *name);
    if (gone.len)
        flag(file, RISK_TESTS, "removes %s: %.400s", text_counted(arena, gone.len, "test", "tests"),
             text_some_of(arena, gone, MOST_NAMED));
    else if (!had.len && !change->after.place && suite_is_test_file(change->from))
        flag(file, RISK_TESTS, "removes a file of tests");
    size_t old = suite_count_skips(text_of(change->before)),
           new = suite_count_skips(text_of(change->after));
    if (new > old)
        flag(file, RISK_TESTS, "skips tests in %s",
             text_counted(arena, new - old, "new place", "new places"));
}

static void judge_form(const File *file)
{
    const Content *before = &file->change->before, *after = &file->change->after;
    if (!after->place)
        return;
    if (after->link)
        flag(file, RISK_LINK, S_ISLNK(after->mode) ? "is a link" : "is a submodule");
    else if (before->place && before->mode != after->mode)
        flag(file, RISK_MODE, after->mode & S_IXUSR ? "becomes executable" : "changes its mode");
    else if (!before->place && after->mode & S_IXUSR)
        flag(file, RISK_MODE, "is executable");
    if (!S_ISREG(after->mode) || !shown_has_new_bytes(file->change) || file->change->is_secret)
        return;
    if (after->place != CONTENT_IN_MEMORY)
        flag(file, RISK_BINARY, "is too large to be searched");
    else if (memchr(after->bytes.data, '\0', after->bytes.size) || !loaded_is_text(after->bytes))
        flag(file, RISK_BINARY, "is binary");
}

static void judge_secrets(const File *file)
{
    AUTO_ERROR Error all_are_new = {0};
    const Change *change = file->change;
    Arena *arena = file->ranking->arena;
    Findings *findings = file->ranking->findings;
    Bytes new = text_of(change->after);
    /* Code has its own scan. */
    SecretList secrets =
        codefile_is(change->path, new) ? (SecretList){0} : secrets_find_sure(arena, new);
    Change whole = {.before = change->before};
    if (secrets.len && whole.before.place == CONTENT_IN_GIT)
        (void)changes_fetch(arena, file->ranking->git, &whole, 1, LARGEST_READ, NULL, &all_are_new);
    Bytes old = text_of(whole.before);
    size_t told = 0;
    VEC_EACH (secret, &secrets) {
        Bytes value = secrets_value(new, secret);
        if (secret->part == SECRET_KEY_LINE || told > MOST_NAMED ||
            memmem(old.data, old.size, value.data, value.size))
            continue;
        int line = (int)line_number_at(new, secret->start);
        findings_add(findings, (Finding){RULE_HARDCODED_SECRET, .line = line, .file = change->path,
                                         .target = secret->kind});
        if (!told++)
            flag(file, RISK_FINDING, "has a %s at line %d", secret->kind, line);
    }
    if (!change->is_secret || !change->after.place)
        return;
    findings_add_within(
        findings,
        (Finding){RULE_HARDCODED_SECRET, .target = file->path,
                  .message = "Git does not ignore this secret, and it is not read."},
        ACTION_HOLD, ACTION_BLOCK);
    flag(file, RISK_FINDING, "is a secret that git does not ignore");
}

static bool says_generated(Content content)
{
    static Pattern mark = {"(?i)@generated|generated\\b.{0,200}do not (?:edit|modify)|"
                           "do not edit.{0,200}generated"};
    Bytes text = text_of(content);
    return pattern_finds(&mark, (Bytes){text.data, MIN(text.size, MARKED_WITHIN)});
}

/* An edit cannot hide by giving its file the mark. */
static bool is_generated(const Change *change)
{
    static Pattern name = {
        "(?:^|/)(?:package-lock\\.json|npm-shrinkwrap\\.json|pnpm-lock\\.yaml|go\\.sum|"
        "packages\\.lock\\.json|Package\\.resolved|pylock[^/]*\\.toml)$|\\.(?:lock|lockfile|"
        "min\\.(?:js|css)|(?:js|css)\\.map|pb\\.(?:go|cc|h)|generated\\.\\w+|g\\.dart|snap)$|"
        "_pb2(?:_grpc)?\\.pyi?$"};
    return pattern_finds(&name, bytes_of(change->path)) ||
           (says_generated(*shown_content(change)) &&
            (!change->before.place || says_generated(change->before)));
}

/* git would write no such file, and neither does a merge. */
static void judge_name(const File *file)
{
    static Pattern own = {"(?i)(?:^|/)(?:\\.git|\\.\\.?|git~1|)(?:/|$)"};
    if (!pattern_may_find(&own, bytes_of(file->change->path)))
        return;
    findings_add_within(file->ranking->findings,
                        (Finding){RULE_OUTSIDE_WRITE, .target = file->path,
                                  .message = "Its name leads out of the working tree's files."},
                        ACTION_BLOCK, ACTION_BLOCK);
    flag(file, RISK_FINDING, "has a name that git refuses");
}

static void judge_file(const File *file)
{
    const Change *change = file->change;
    judge_name(file);
    judge_secrets(file);
    judge_later(file);
    if (dependencies_is_manifest(file->path))
        judge_manifest(file);
    if (has_tests(change))
        judge_tests(file);
    judge_form(file);
    file->impact->is_generated = !file->impact->risk && is_generated(change);
}

/* Most files are judged by their new bytes alone, and reading the old takes as long again. */
static bool needs_old(const Change *change)
{
    AUTO_ARENA Arena arena = {0};
    const char *path = change_path(&arena, change);
    return !change->after.place || !S_ISREG(change->before.mode) ||
           codefile_may_be(change->from, change->before.mode) || has_tests(change) ||
           dependencies_is_manifest(path) || text_ends(path, "/.gitattributes") ||
           says_generated(change->after);
}

/* The set keeps each side's place in git, and learns its size and a link's text. */
static void learn(Arena *arena, Content *side, const Content *read)
{
    side->info = side->place && read->info ? ARENA_COPY(arena, read->info) : NULL;
    side->link = arena_strdup(arena, read->link);
}

static void sort_by_risk(Changes *changes, Impacts *impacts)
{
    size_t count = changes->list.len, next = 0;
    Change *sorted = arena_alloc(changes->arena, count * sizeof *sorted);
    Impact *of = arena_alloc(changes->arena, count * sizeof *of);
    for (int rank = RISK_FINDING; rank >= -1; rank--)
        for (size_t at = 0; at < count; at++)
            if ((impacts->of[at].is_generated ? -1 : (int)impacts->of[at].risk) == rank) {
                sorted[next] = changes->list.items[at];
                of[next++] = impacts->of[at];
            }
    changes->list.items = sorted;
    changes->list.capacity = count;
    impacts->of = of;
}

bool risks_judge(Changes *changes, const char *hooks, Findings *findings, Impacts *impacts,
                 Error *error)
{
    AUTO_ARENA Arena arena = {0};
    size_t count = changes->list.len;
    Changes read = {&arena, changes->git, .workers = changes->workers};
    VEC_EACH (change, &changes->list)
        VEC_PUSH(&arena, &read.list, *change);
    *impacts = (Impacts){arena_alloc(changes->arena, count * sizeof(Impact))};
    if (!changes_fetch(&arena, &changes->git, read.list.items, count, LARGEST_READ, needs_old,
                       error))
        return false;
    impacts_judge_code(&read, findings, impacts->of);
    Ranking ranking = {&arena, hooks, findings, future_of(&arena, &read), &changes->git, {&arena}};
    VEC_EACH (change, &read.list) {
        Strings gained = has_tests(change)
                             ? strings_lacking(&arena, tests_after(&arena, change),
                                               suite_tests(&arena, text_of(change->before)))
                             : (Strings){0};
        VEC_EACH (name, &gained)
            map_add(&arena, &ranking.gained_tests, bytes_of(*name));
    }
    VEC_EACH (change, &read.list) {
        size_t at = (size_t)(change - read.list.items);
        judge_file(&(File){&ranking, change, change_path(&arena, change), &impacts->of[at]});
        learn(changes->arena, &changes->list.items[at].before, &change->before);
        learn(changes->arena, &changes->list.items[at].after, &change->after);
    }
    VEC_EACH (finding, &findings->list)
        finding->source = SEEN_BY_SCAN;
    sort_by_risk(changes, impacts);
    return true;
}
