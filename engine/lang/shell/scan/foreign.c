/* Code in a language that is not scanned, by the paths, variables and calls that it spells out. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"

void step_run_foreign(const Step *step, const char *code)
{
    static Pattern removes = {"unlink|\\brm(?:Sync|dir|tree|_rf?)?\\b|remove_tree"};
    static Pattern writes = {"(?:write|append)File|File\\.write|file_put_contents|[\"']>>?|> ?\""};
    static Pattern prints_all = {"(?:log|stringify)\\(process\\.env[,)]"};
    static Pattern sends = {"^(?=.*https?://)(?=.*(?:readFile|File\\.read|ReadStream))"
                            ".*(?:POST|PUT|\\.post\\b)"};
    static Pattern variable = {"(?:process\\.env[.[]|ENV(?:IRON)?[[{]|getenv\\()[\"']?(\\w++)"};
    const Shell *shell = step->shell;
    Strings tokens = text_words(shell->arena, code, " \t\n\"'`(),;<>");
    VEC_EACH (token, &tokens) {
        const char *path = shell_fill(shell, *token);
        if (strchr(path, '\\'))
            continue; /* a pattern */
        if ((strchr(path, '/') || text_starts(path, ".env")) && shell_is_secret(shell, path))
            shell_use(shell, path, ACCESS_READ);
        else if (*path == '/' && strchr(path + 1, '/') && !shell->effects->is_script &&
                 shell_file_exists(shell, path_folder(shell->arena, path)) && !text_ends(path, "/"))
            shell_use(shell, path,
                      pattern_finds(&removes, bytes_of(code))  ? ACCESS_DESTROY
                      : pattern_finds(&writes, bytes_of(code)) ? ACCESS_WRITE
                                                               : ACCESS_READ);
    }
    if (pattern_finds(&prints_all, bytes_of(code)))
        shell_report(shell, RULE_SECRET_ENV_READ, NULL, NULL);
    if (pattern_finds(&sends, bytes_of(code)))
        shell_doubt(shell, RULE_NETWORK_CONNECT, GAP,
                    "Sends a file to another program or machine.");
    PatternMatch match;
    for (Bytes rest = bytes_of(code); pattern_take(&variable, &rest, &match);)
        shell_judge_variables(shell, arena_printf(shell->arena, GAP_OPEN "%.*s" GAP_CLOSE,
                                                  (int)match.group[1].size, match.group[1].data));
}

void step_interprets(const Step *step)
{
    Strings operands = step_operands(step, "");
    if (step->words.len == 1 || (operands.len && text_equal(operands.items[0], "-"))) {
        if (!shell_judge_code(step->shell, step->input))
            step_run_foreign(step, step->input);
        return;
    }
    if (!operands.len || step_has_option(step, 'i', "--in-place"))
        return;
    const char *first = operands.items[0];
    if (step_has_option(step, 'e', "--eval") || step_has_option(step, 'p', "--print") ||
        step_has_option(step, 'r', "--run")) {
        if (!shell_judge_code(step->shell, first))
            step_run_foreign(step, first);
    } else if (text_starts(first, GAP) || shell_file_exists(step->shell, first)) {
        shell_judge_code(step->shell, text_starts(first, GAP) ? first + strlen(GAP)
                                                              : shell_read(step->shell, first));
    }
}
