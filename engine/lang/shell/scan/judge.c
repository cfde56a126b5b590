/* From the words of a command to findings. */
#include "engine/base/line.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

#include <glob.h>

const char *shell_without_gaps(Arena *arena, const char *text, const char *replacement)
{
    AUTO_BUF Buf out = {0};
    for (const char *open, *close;
         (open = strstr(text, GAP_OPEN)) && (close = strstr(open, GAP_CLOSE)); text = close + 1) {
        buf_add(&out, text, (size_t)(open - text));
        buf_add_text(&out, text_starts(open, GAP_FOUND) ? "*" : replacement);
    }
    return out.data ? arena_printf(arena, "%s%s", out.data, text) : text;
}

const char *shell_normal(Arena *arena, const char *path)
{
    const char *gap = strstr(path, GAP_CLOSE);
    if (!gap || !strstr(gap, "/.."))
        return path_normal(arena, path);
    gap += strcspn(gap, "/");
    const char *rest = path_normal(arena, gap + strspn(gap, "/"));
    while (path_climbs(rest))
        rest += strlen("..") + (rest[2] == '/');
    return path_normal(arena, arena_printf(arena, "%.*s/%s", (int)(gap - path), path, rest));
}

static void report(const Shell *shell, Finding finding, Action most)
{
    finding.line = shell->line;
    if (finding.target)
        finding.target = shell_without_gaps(shell->arena, finding.target, FINDING_UNKNOWN);
    if (shell->effects->findings)
        findings_add_within(shell->effects->findings, finding, ACTION_NOTE, most);
}

void shell_report(const Shell *shell, RuleId rule, const char *target, const char *message)
{
    report(shell, (Finding){rule, .target = target, .message = message}, ACTION_BLOCK);
}

void shell_doubt(const Shell *shell, RuleId rule, const char *target, const char *message)
{
    report(shell, (Finding){rule, .target = target, .message = message}, ACTION_HOLD);
}

const char *shell_origin(const char *text)
{
    return strstr(text, GAP_FETCHED)     ? GAP_FETCHED
           : strstr(text, GAP_DECODED)   ? GAP_DECODED
           : strstr(text, GAP_EVERY)     ? GAP_EVERY
           : shell_may_name_secret(text) ? GAP_SECRET
                                         : GAP;
}

bool shell_judge_code(const Shell *shell, const char *text)
{
    text += strspn(text, " \t\n");
    if (text_starts(text, GAP_TYPED)) {
        shell->effects->unread = "it opens a shell or an interpreter, and the hook is not shown "
                                 "what is then typed into it";
        shell->effects->instead = "Run each command in a call of its own, and give code as an "
                                  "argument, a file or a here-document.";
    }
    bool is_fetched = text_starts(text, GAP_FETCHED);
    if (!is_fetched && !text_starts(text, GAP_DECODED))
        return false;
    shell_report(shell, RULE_DYNAMIC_CODE, NULL,
                 is_fetched
                     ? "Runs what it downloads, which nobody has read. Save it, read it, and "
                       "then run it."
                     : "Runs text that it decodes, which the scan cannot read.");
    return true;
}

bool shell_is_secret(const Shell *shell, const char *path)
{
    const Effects *effects = shell->effects;
    const Strings *globs = effects->findings ? &effects->findings->policy->secret_paths : NULL;
    return secrets_is_path(path_normal(shell->arena, path), globs) ||
           (!effects->is_script && secrets_is_path(link_resolve(shell->arena, path), globs));
}

void shell_judge_variables(const Shell *shell, const char *text)
{
    for (; shell->effects->findings && (text = strstr(text, GAP_OPEN)); text++) {
        size_t size = strspn(text + 1, UPPER DIGITS "_");
        if (size < strlen("KEY") || !text[size + 1] || !strchr(GAP_CLOSE ":", text[size + 1]))
            continue;
        const char *name = arena_copy(shell->arena, text + 1, size);
        if (map_get(&shell->variables->values, bytes_of(name)) ||
            text_is_among(name, "HOME PATH PWD") || !secrets_is_name(name))
            continue;
        void **is_given = map_put(shell->arena, &shell->variables->given, bytes_of(name));
        if (!*is_given)
            *is_given =
                arena_strdup(shell->arena,
                             shell_count_assignments(shell->variables->command, name) ? "" : "yes");
        if (*(const char *)*is_given)
            shell_report(shell, RULE_SECRET_ENV_READ, name, NULL);
    }
}

/* A name is not followed through filters, files and other programs. So this asks whether any part
 * of the command could take up what is listed: a substitution, a file, a pipe to more than a plain
 * filter, an action of find, or an option that reads names from a file. */
static bool may_use_listing(const Shell *shell)
{
    static Pattern uses = {
        "[$<]\\(|`|>(?!>?+ *+/dev/null\\b|&[12]\\b)|\\s-(?:exec|ok|fprint|fls)|--\\S*from|"
        "(?<!\\|)\\|(?!\\||&?\\s*+(?:head|tail|[ef]?grep|sort|uniq|wc|cut|tr|column|cat|nl)"
        "(?![^\\s;&|)]))"};
    return pattern_may_find(&uses, bytes_of(shell->variables->command));
}

static void judge_path(const Shell *shell, const char *path, Access access)
{
    Findings *findings = shell->effects->findings;
    path = shell_without_gaps(shell->arena, path, FINDING_UNKNOWN);
    RuleSet broken = workplace_judge(findings->policy, path, access);
    /* To list a secret's name or size reads no secret. */
    if (broken && access == ACCESS_PROBE && !may_use_listing(shell))
        broken &= findings->policy->insisted;
    /* The rehearsal makes a note of it. */
    if (findings->rehearsed && access == ACCESS_DESTROY && *path != '/')
        broken |= RULE_BIT(RULE_DESTRUCTIVE_CALL);
    findings_add_each(findings, broken, (Finding){.line = shell->line, .target = path});
}

/* A pattern that is aimed at hidden or outside files counts for each that it matches. */
static void judge_matches(const Shell *shell, const char *path)
{
    enum { MOST_MATCHES = 1000, MOST_WILDCARDS = 2 };
    const char *top = shell->effects->findings->policy->workplace->top;
    if (text_ends(path, "*") && !text_ends(path, "/*"))
        judge_path(shell, arena_copy(shell->arena, path, strlen(path) - 1), ACCESS_READ);
    size_t wildcards = 0;
    for (const char *at = path; (at = strpbrk(at, "*?[")); at += strcspn(at, "/"))
        wildcards++;
    glob_t found;
    if (shell->effects->is_script || wildcards > MOST_WILDCARDS ||
        (top && path_within(path, top) && !strstr(path + strlen(top), "/.")) ||
        glob(path, GLOB_NOSORT, NULL, &found) != 0)
        return;
    for (size_t at = 0; at < found.gl_pathc && at < MOST_MATCHES; at++)
        if (shell_is_secret(shell, found.gl_pathv[at]))
            judge_path(shell, found.gl_pathv[at], ACCESS_READ);
    globfree(&found);
}

static bool holds_home(const Shell *shell, const char *path)
{
    const Policy *policy = shell->effects->findings->policy;
    if (text_is_among(path_base(path), "* .* .config"))
        path = path_folder(shell->arena, path);
    return path_within(policy->places.home, path) || path_within(policy->real_home, path);
}

/* What find comes upon is judged by each place that it starts from, and by what it seeks. */
static void judge_found(const Shell *shell, const FileSearch *search, Access access)
{
    Arena *arena = shell->arena;
    const char *home = shell->effects->findings->policy->places.home;
    const char *key = path_join(arena, home, ".ssh/id_ed25519");
    VEC_EACH (start, &search->starts) {
        judge_path(shell, path_normal(arena, path_join(arena, *start, "*")), access);
        if (access != ACCESS_READ)
            continue;
        if (*start == search->starts.items[0] && path_within(home, *start) &&
            file_search_may_find(search, key, false))
            judge_path(shell, path_folder(arena, key), access);
        const char *const *words = search->expression.items;
        for (size_t at = 1; at < search->expression.len && at < search->action; at++)
            if (text_is_among(words[at - 1], "-name -iname") &&
                (at < 2 || !text_is_among(words[at - 2], "! -not")) &&
                !strings_contain(&search->expression, "-prune"))
                judge_matches(shell, arena_printf(arena, "%s/%s*", *start, words[at]));
    }
}

static void use_path(const Shell *shell, const char *path, Access access, int *budget)
{
    Arena *arena = shell->arena;
    const char *open = strstr(path, GAP_OPEN), *close = open ? strstr(open, GAP_CLOSE) : NULL;
    size_t number = close && text_starts(open, GAP_FOUND)
                        ? strtoul(open + strlen(GAP_FOUND), NULL, 10)
                        : SIZE_MAX;
    const Effects *effects = shell->effects;
    if (access == ACCESS_READ)
        shell_use_listed(shell, path, false);
    if (number < effects->searches.len &&
        text_starts(path, effects->searches.items[number].found)) {
        judge_found(shell, &effects->searches.items[number], access);
        return;
    }
    const Strings *choices =
        close ? map_get(&shell->variables->choices, (Bytes){open + 1, (size_t)(close - open - 1)})
              : NULL;
    if (choices && choices->len && *budget > 0) {
        VEC_EACH (choice, choices) {
            /* The gap of a Python file's name has that ending after it. */
            const char *rest = close + 1 + (text_starts(close + 1, ".py") ? strlen(".py") : 0);
            if (--*budget > 0 && **choice)
                use_path(shell,
                         arena_printf(arena, "%.*s%s%s", (int)(open - path), path, *choice, rest),
                         access, budget);
        }
        return;
    }
    path = path_join(arena, shell->folder, path);
    /* With a last slash, a link stands for the folder that it leads to. */
    if (text_ends(path, "/") && !shell->effects->is_script)
        path = link_resolve(arena, path);
    path = shell_normal(arena, path);
    if (text_starts(path, "/dev/tcp/") || text_starts(path, "/dev/udp/")) {
        const char *address = path + strlen("/dev/tcp/");
        shell_report(shell, RULE_NETWORK_CONNECT,
                     text_replace(arena, bytes_of(address), bytes_of("/"), ":").data, NULL);
        return;
    }
    judge_path(shell, path, access);
    if (access == ACCESS_READ && !open && strpbrk(path, "*?["))
        judge_matches(shell, path);
}

void shell_use(const Shell *shell, const char *word, Access access)
{
    enum { MOST_CHOICES = 32 };
    shell->variables->files_read += access == ACCESS_READ;
    if (!shell->effects->findings || !*word || !shell_goes_on(shell))
        return;
    const char *filled = shell_fill(shell, word);
    use_path(shell, filled, access, &(int){MOST_CHOICES});
    /* A variable may hold several names. */
    if (access == ACCESS_READ && shell_has_gap(word) && strchr(filled, ' ') &&
        shell_lists_secret(shell, filled))
        shell_use_listed(shell, GAP_SECRET, false);
}

void shell_use_tree(const Shell *shell, const char *word)
{
    shell_use(shell, word, ACCESS_READ);
    const char *path = shell_normal(shell->arena, shell_path(shell, word));
    if (shell->effects->findings && *path == '/' && holds_home(shell, path))
        shell_report(shell, RULE_SECRET_PATH_READ, path,
                     "Reads all of a folder that keys and credentials lie in.");
}

FileEffect *shell_change(const Shell *shell, FileEffectKind kind, const char *word, Access access)
{
    shell_use(shell, word, access);
    FileEffect *file = effects_add(shell->effects, kind, shell_path(shell, word));
    file->line = shell->line;
    return file;
}
