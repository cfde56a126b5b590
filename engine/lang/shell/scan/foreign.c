/* Code in a language that is not scanned, by the paths, variables and calls that it spells out. */
#include "engine/base/line.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/shell/scan/step.h"
#include "engine/lang/within.h"

#define QUOTE "[\"'`]"
#define QUOTED QUOTE "([^\"'`\\n]*+)" QUOTE
#define HOME "(?:(?:require\\([^)]*+\\)|\\w++)\\.homedir\\(\\)|process\\.env\\.HOME\\b|Dir\\.home)"

/* A `with` of NULL joins the quoted texts of the match as a path. */
static Bytes rewrite(Arena *arena, Bytes text, Pattern *pattern, const char *with)
{
    AUTO_BUF Buf out = {0};
    PatternMatch match;
    for (const char *from = text.data; pattern_take(pattern, &text, &match); from = text.data) {
        buf_add(&out, from, (size_t)(match.group[0].data - from));
        Strings parts = text_words(arena, arena_text(arena, match.group[1]), "\"'`, ");
        buf_add_text(&out,
                     with ? with : arena_printf(arena, "('%s'", text_join_all(arena, &parts, "/")));
    }
    buf_add(&out, text.data, text.size);
    return arena_bytes(arena, buf_bytes(&out));
}

/* Each path that is put together from the home and plain texts, as one text. */
static Bytes with_whole_paths(Arena *arena, Bytes code)
{
    static Pattern inserted = {"\\$\\{" HOME "\\}"}, home = {HOME};
    static Pattern added = {QUOTE " *+\\+ *+" QUOTE};
    static Pattern joined = {"\\b(?:join|resolve)\\(((?:[ ,]*+" QUOTED ")++)"};
    code = rewrite(arena, rewrite(arena, code, &inserted, "~"), &home, "'~'");
    return rewrite(arena, rewrite(arena, code, &added, ""), &joined, NULL);
}

/* The shell commands that do what its calls on plain texts do. */
static Bytes calls_as_shell(Arena *arena, Bytes code)
{
    static Pattern call = {
        "\\b(?:(rm|rmdir|unlink|rimraf|rm_rf|rmtree|rename|truncate)|((?:write|append)File|"
        "createWriteStream)|(readFile|createReadStream|copyFile)|(?:(?<!\\.)|(?<=process\\.)|"
        "(?<=process.\\)\\.)|(?=execSync))(?:exec|system))(?:Sync)?\\((?:[\\w.]*+\\()*+"
        "(" QUOTE ")((?:(?!\\4)[^\\n\\\\])++)\\4"};
    AUTO_BUF Buf out = {0};
    PatternMatch match;
    while (pattern_take(&call, &code, &match)) {
        const char *text = arena_text(arena, match.group[5]);
        const char *verb = match.group[1].size   ? "rm"
                           : match.group[2].size ? "touch"
                           : match.group[3].size ? "cat"
                                                 : NULL;
        size_t home = text_starts(text, "~/") ? strlen("~/") : text_equal(text, "~");
        if (verb)
            buf_printf(&out, "%s -- %.*s%s\n", verb, (int)home, text,
                       text[home] ? text_shell_word(arena, text + home) : "");
        else
            buf_printf(&out, "(%s)\n", text);
    }
    return arena_bytes(arena, buf_bytes(&out));
}

Bytes shell_within_line(Arena *arena, const char *name, Bytes line)
{
    static Pattern recipe = {"^\\t[-@+ \\t]*+(.*[^\\\\])\\\\?$"};
    static Pattern script = {"\"(?!description|author|maintainer|contributor|name|deprecated|_)["
                             "\\w:-]++\": *+\"((?:[^\"\\\\]|\\\\.)*? .*?)(?<!\\\\)\""};
    static Pattern variable = {"(?<!\\$)\\$\\((\\w++)\\)"};
    const char *ending = strrchr(name = path_base(name), '.');
    bool is_make =
        text_is_among(name, "Makefile makefile GNUmakefile") || text_equal(ending, ".mk");
    if (ending && text_is_among(ending, ".js .mjs .cjs .ts .rb .pl"))
        return memchr(line.data, '(', line.size)
                   ? calls_as_shell(arena, with_whole_paths(arena, line))
                   : (Bytes){0};
    if (!is_make && !text_equal(name, "package.json"))
        return (Bytes){0};
    AUTO_BUF Buf out = {0};
    PatternMatch match, named;
    while (pattern_take(is_make ? &recipe : &script, &line, &match)) {
        Bytes rest = text_replace(arena, match.group[1], bytes_of("\\\""), "\"");
        for (const char *from = rest.data; is_make && pattern_take(&variable, &rest, &named);
             from = rest.data)
            buf_printf(&out, "%.*s${%.*s}", (int)(named.group[0].data - from), from,
                       (int)named.group[1].size, named.group[1].data);
        line_add(&out, is_make ? text_replace(arena, rest, bytes_of("$$"), "$") : rest);
    }
    return arena_bytes(arena, buf_bytes(&out));
}

void step_run_foreign(const Step *step, const char *code)
{
    static Pattern removes = {"unlink|\\brm(?:Sync|dir|tree|_rf?)?\\b|remove_tree"};
    static Pattern writes = {"(?:write|append)File|File\\.write|file_put_contents|[\"']>>?|> ?\""};
    static Pattern prints_all = {
        "(?:^|(?:log|stringify|entries)\\()process\\.env(?:[,)]|$)|%ENV\\b|\\bENV\\.(?:each|to_h)"};
    static Pattern sends = {"^(?=.*https?://)(?=.*(?:readFile|File\\.read|ReadStream|"
                            "://(?!localhost|127\\.))).*(?:POST|PUT|\\.post\\b)"};
    static Pattern runs_download = {"^(?=.*https?://).*(?:\\beval\\b|new Function|\\.runIn)"};
    static Pattern variable = {"(?:process\\.env[.[]|ENV(?:IRON)?[[{]|getenv\\()[\"']?(\\w++)"};
    const Shell *shell = step->shell;
    if (text_equal(code, GAP))
        return;
    Bytes whole = with_whole_paths(shell->arena, bytes_of(shell_fill(shell, code)));
    language_scan_within(&language_shell, calls_as_shell(shell->arena, whole),
                         (Within){.line = shell->line,
                                  shell_without_gaps(shell->arena, shell->folder, FINDING_UNKNOWN)},
                         shell->effects->findings);
    if (pattern_finds(&runs_download, whole))
        shell_judge_code(shell, GAP_FETCHED);
    Strings tokens = text_words(shell->arena, whole.data, " \t\n\"'`(),;<>");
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
    Strings operands =
        step_operands(step, text_equal(step->name, "php") ? "" : "-r --require --import");
    if (step->words.len == 1 || (operands.len && text_equal(operands.items[0], "-"))) {
        if (!shell_judge_code(step->shell, step->input))
            step_run_foreign(step, step->input);
        return;
    }
    if (!operands.len || step_has_option(step, 'i', "--in-place"))
        return;
    const char *first = operands.items[operands.len > 1 && text_equal(operands.items[0], "run")];
    if (step_has_option(step, 'e', "--eval") || step_has_option(step, 'p', "--print") ||
        step_has_option(step, 'r', "--run")) {
        if (!shell_judge_code(step->shell, first))
            step_run_foreign(step, first);
    } else if (text_starts(first, "http://") || text_starts(first, "https://")) {
        shell_judge_code(step->shell, GAP_FETCHED);
    } else if (text_starts(first, GAP) || shell_file_exists(step->shell, first)) {
        shell_judge_code(step->shell, text_starts(first, GAP) ? first + strlen(GAP)
                                                              : shell_read(step->shell, first));
    }
}
