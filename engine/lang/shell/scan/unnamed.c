/* Secrets that a program reads though its own words do not name them: another program lists them
 * for it, as in cat $(ls -A), or it searches their folder. */
#include "engine/base/folder.h"
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

#include <fnmatch.h>

#define GREPS "grep egrep fgrep rg"

enum { MOST_ENTRIES = 2000, MOST_LISTED = 32, LONGEST_LIST = 1024, SECRET_LIMIT = 64 * 1024 };

bool shell_may_name_secret(const char *text)
{
    return strstr(text, MARK_SECRET GAP_CLOSE);
}

/* Those of its own entries, and not of the folders in it. */
static Strings secrets_in(const Shell *shell, const char *path)
{
    const Findings *findings = shell->effects->findings;
    Strings found = {0};
    if (!findings || shell->effects->is_script)
        return found;
    AUTO_FOLDER DIR *folder = opendir(path);
    size_t count = 0;
    FOLDER_EACH (entry, folder) {
        if (++count > MOST_ENTRIES || found.len == MOST_LISTED)
            break;
        if (entry->d_type != DT_DIR &&
            secrets_is_path(entry->d_name, &findings->policy->secret_paths))
            VEC_PUSH(shell->arena, &found, path_join(shell->arena, path, entry->d_name));
    }
    return found;
}

static void remember(const Shell *shell, const char *path)
{
    if (shell->variables->listed.len < MOST_LISTED)
        strings_add_once(shell->arena, &shell->variables->listed, path_normal(shell->arena, path));
}

bool shell_lists_secret_in(const Shell *shell, const char *folder, bool hidden,
                           const FileSearch *search)
{
    Strings secrets = secrets_in(shell, folder);
    bool lists = false;
    VEC_EACH (path, &secrets)
        if ((hidden || *path_base(*path) != '.') &&
            (!search || file_search_may_find(search, *path, false))) {
            remember(shell, *path);
            lists = true;
        }
    return lists;
}

bool shell_lists_secret(const Shell *shell, const char *text)
{
    const Findings *findings = shell->effects->findings;
    bool lists = shell_may_name_secret(text);
    if (!findings || strnlen(text, LONGEST_LIST) == LONGEST_LIST)
        return lists;
    Strings words = text_words(shell->arena, text, " \t\n");
    VEC_EACH (word, &words)
        if (secrets_is_path(*word, &findings->policy->secret_paths) &&
            (shell->effects->is_script || shell_file_exists(shell, *word))) {
            remember(shell, shell_path(shell, *word));
            lists = shell->variables->seeks_secret = true;
        }
    return lists;
}

void shell_use_listed(const Shell *shell, const char *word, bool shows_all)
{
    if (shell_may_name_secret(word))
        VEC_EACH (path, &shell->variables->listed)
            if (shows_all || shell->variables->seeks_secret)
                shell_report(shell, RULE_SECRET_PATH_READ, *path,
                             "Reads the files of a list that has this secret in it.");
}

static Strings patterns_of(const Step *step)
{
    Strings given = step_option_values(step, 'e', "--regexp");
    Strings operands = step_operands(step, GREP_OPTIONS);
    return given.len ? given : (Strings){operands.items, operands.len > 0};
}

/* A guess, by the plain pieces of each alternative. Running the pattern could take any time. */
static bool may_match(const Step *step, Strings patterns, const char *line, bool without_pieces)
{
    Arena *arena = step->shell->arena;
    bool any_case = step_has_option(step, 'i', "--ignore-case");
    VEC_EACH (pattern, &patterns) {
        Bytes plain = text_replace(arena, bytes_of(*pattern), bytes_of("\\b"), ".");
        Strings alternatives = text_words(arena, plain.data, "|");
        VEC_EACH (alternative, &alternatives) {
            Strings pieces = text_words(arena, *alternative, "\\.*+?^$(){}[]<>");
            bool matches = pieces.len || without_pieces;
            VEC_EACH (piece, &pieces)
                matches &= (any_case ? strcasestr(line, *piece) : strstr(line, *piece)) != NULL;
            if (matches || !shell_goes_on(step->shell))
                return true;
        }
    }
    return false;
}

static bool lets_secret_through(const Step *step, bool is_listed)
{
    Arena *arena = step->shell->arena;
    Strings patterns = patterns_of(step);
    bool inverts = step_has_option(step, 'v', "--invert-match");
    if (step_operands(step, GREP_OPTIONS).len > 1)
        return false;
    /* Whatever made the list, a secret that is sought by its name is in it. */
    VEC_EACH (pattern, &patterns) {
        Strings pieces = text_words(arena, *pattern, "\\^$");
        is_listed |= !inverts && shell_lists_secret(step->shell, text_join_all(arena, &pieces, ""));
    }
    VEC_EACH (path, &step->shell->variables->listed)
        if (is_listed &&
            may_match(step, patterns, path_join(arena, ".", path_base(*path)), true) != inverts)
            return true;
    return false;
}

bool step_prints_secret_name(const Step *step)
{
    const Shell *shell = step->shell;
    bool prints = false;
    if (text_is_among(step->name, "ls stat realpath readlink basename echo printf fd fdfind "
                                  "check-ignore ls-files"))
        for (size_t at = 1; at < step->words.len; at++)
            prints |= !text_is_among(step->words.items[at - 1], "-I --ignore -E --exclude") &&
                      shell_lists_secret(shell, shell_fill(shell, step->words.items[at]));
    else if (text_is_among(step->name, GREPS))
        prints = lets_secret_through(step, shell_lists_secret(shell, step->input));
    else if (text_is_among(step->name, "sort uniq head tail tac shuf cut tr sed awk paste"))
        prints = shell_lists_secret(shell, step->input);
    return prints;
}

void step_searches(const Step *step, const char *folder)
{
    const Shell *shell = step->shell;
    Arena *arena = shell->arena;
    Strings secrets = secrets_in(shell, shell_path(shell, folder)), patterns = patterns_of(step);
    Strings left_out = step_option_values(step, 0, "--exclude");
    VEC_EACH (path, &secrets) {
        const char *why;
        bool is_searched = true;
        VEC_EACH (glob, &left_out)
            is_searched &= fnmatch(*glob, path_base(*path), 0) != 0;
        Bytes rest = is_searched ? effects_read_disk(arena, *path, SECRET_LIMIT, &why) : (Bytes){0};
        for (Bytes each; rest.size && line_next(&rest, &each);) {
            const char *line = arena_text(arena, each);
            if (!may_match(step, patterns, line, false) ||
                !(secrets_is_name(text_until(arena, line, "=")) || secrets_find(arena, each).len))
                continue;
            shell_doubt(shell, RULE_SECRET_PATH_READ, path_normal(arena, *path),
                        "Would print a secret of this file. Leave it out with --exclude.");
            break;
        }
    }
}
