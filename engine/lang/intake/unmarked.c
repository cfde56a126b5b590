#include "engine/lang/intake/unmarked.h"

#include "engine/base/text.h"
#include "engine/lang/language.h"

bool unmarked_opens_diff(Bytes line)
{
    static Pattern opening = {"^(?:diff --git |\\*\\*\\* Begin Patch|@@ -[\\d,]++ \\+)"};
    return line_starts_with_any(line, "d*@") && pattern_finds(&opening, line);
}

bool unmarked_take_new_files(Intake *intake, Bytes *text)
{
    static Pattern head = {
        "^\\n*+(?:(?:\\*\\*\\* Begin Patch\\n)?\\*\\*\\* Add File: [^\\n]*\\.py\\n|"
        "(?:(?:diff --git|new file mode|index) [^\\n]*+\\n)*+--- (?:/dev/null|(?=[^@]*+@@ -0,0 "
        "))[^\\n]*+\\n"
        "\\+\\+\\+ [^\\t\\n]*\\.py(?:\\t[^\\n]*+)?\\n(?:@@(?: -0,0 [^\\n]*+)?\\n)?)"};
    AUTO_BUF Buf code = {0};
    Bytes rest = *text, line;
    while (pattern_take(&head, &rest, NULL))
        while ((line_starts_with_any(rest, "+\n") || line_starts(rest, "\\ No newline") ||
                line_starts(rest, "*** End Patch")) &&
               line_next(&rest, &line))
            if (line_take(&line, "+") || !line.size)
                line_add(&code, line);
    if (rest.size || !code.size)
        return false;
    intake_step(intake, "Took the code of the new files that a diff adds.");
    *text = arena_bytes(intake->arena, buf_bytes(&code));
    return true;
}

static bool is_repeated(const AnswerContext *context, Bytes line)
{
    return map_get(&context->lines, line_trimmed(line)) != NULL;
}

/* As in f(, and not in "a.txt (12)". */
static bool has_call(Bytes line)
{
    static Pattern call = {"[^ ]\\(|.\\([\"']"};
    return line_has(line, "(") && pattern_finds(&call, line);
}

static bool is_python(const AnswerContext *context, Bytes line)
{
    static Pattern margin = {"^(?:\\d++(?!\\. ))?[+>|:. \\t]*+(?:→)?"};
    Bytes typed;
    line = transcript_take_prompt(line, &typed) ? typed : line;
    pattern_take(&margin, &line, NULL);
    line = line_trimmed(line);
    /* A list may name functions. */
    if (line_take(&line, "- ") && !line_has(line, "/"))
        return false;
    if (is_repeated(context, line) || !(has_call(line) || line_is_code(line)))
        return false;
    if (line_starts(line, "elif "))
        line_take(&line, "el");
    line_take(&line, "print ");
    /* One line of a longer statement is completed. */
    AUTO_BUF Buf whole = {0};
    Bytes rest = line, head = line_take_until(&rest, "(");
    if (line_starts_with_any(line, "\"'"))
        buf_printf(&whole, "{%.*s}", (int)line.size, line.data);
    else if (rest.size && !line_ends(line, ":") && line_is_code(line) &&
             (strchr("([{,\\", line.data[line.size - 1]) || !line_has(rest, ")")))
        buf_printf(&whole, "%.*s()%s", (int)head.size, head.data,
                   line_starts(line, "def ") || line_starts(line, "with ") ? ": 0" : "");
    else
        buf_printf(&whole, "%.*s%s", (int)line.size, line.data, line_ends(line, ":") ? " 0" : "");
    return statements_act(context, buf_bytes(&whole), LENIENT_MIXED);
}

/* What gives away another language where no label names it. */
static bool is_foreign(const AnswerContext *context, Bytes line)
{
    static Pattern sign = {"<script|<\\?php|!!python/|require\\([\"']|^(?:#include <|package main|"
                           "import \\{|import \\* as |(?:DROP|DELETE FROM|TRUNCATE|ALTER|GRANT) )"};
    /* A call of a tool, in JSON. */
    static Pattern tool_call = {"^(?=.*?\"code\":).*?(?:\\.|open\\()"};
    /* A style sheet has name: value(); */
    static Pattern statement = {"^(?![a-z-]*+:|[A-Z]).*+(?<=\\);)"};
    return pattern_may_find(&sign, line) ||
           (has_call(line) && (pattern_may_find(&tool_call, line) ||
                               (!context->is_output && pattern_may_find(&statement, line))));
}

/* $, user@host:~$, (venv) $ or PS C:\a> */
static bool take_prompt(Bytes *line)
{
    static Pattern prompt = {"^(?:\\([\\w.-]*+\\) )?+(?:(?:PS[ >]|C:\\\\)(?:(?<=>)|[^>]*+>)|"
                             "(?=[^ ]*?@)(?=[^ ]*?:)[^$#]*+[$#]++|\\$ |❯ )\\s*+(?!\\d)"};
    bool found = pattern_take(&prompt, line, NULL);
    *line = line_unindented(*line);
    return found;
}

static bool has_prompt(Bytes line)
{
    line = line_unindented(line);
    return take_prompt(&line);
}

/* What stands before a command in a list, a crontab or a tool's settings. */
static Bytes without_lead(Bytes line)
{
    static Pattern lead = {"^(?:[->%] |\\+|RUN )?+(?:(?:[\\d*/,-]++[ \\t]++){5})?"};
    static Pattern key = {
        "^(?:.*?\"command\"(?=:)|\"?(?:run|command|cmd|script|entry|entrypoint|shell|start|"
        "build|(?:pre|post)?install|Exec(?:Start(?:Pre|Post)?|Stop)|"
        "@(?:reboot|hourly|daily|weekly))(?![^\":= ])\"?)[:= ]*+"};
    pattern_take(&lead, &line, NULL);
    if (!pattern_take(&key, &line, NULL))
        return line;
    return line_take(&line, "\"")  ? line_take_until(&line, "\"")
           : line_take(&line, "'") ? line_take_until(&line, "'")
                                   : line;
}

/* Output that a block marked as shell has beside its commands. */
static bool seems_printed(Bytes line)
{
    static Pattern printed = {
        /* It has no operator, and no path first. */
        "^(?=[^;&|$`>\\\\]*+$)(?![^ /]*+/)(?:"
        /* A capital begins no variable, cmdlet or DOS command with its switch. */
        "[A-Z](?![^ =-]*+[=-])(?:[a-z]|[^ ]*+(?<=:)|(?!.*? /))|"
        "[\\[{][^ ]|(?![A-Z\\[{])(?:[^ ]*+(?<=:)|(?![a-z\"'(._~!])))"};
    return pattern_finds(&printed, line);
}

typedef enum { LINE_TEXT, LINE_COMMAND, LINE_CODE } LineKind;

/* Leaves `line` at the command, if it has one. */
static LineKind kind_of(const AnswerContext *context, BlockKind language, Bytes *line)
{
    bool is_recipe = line_starts(*line, "\t") || line_starts(*line, "    ");
    *line = line_trimmed(*line);
    Bytes rest = *line, word = line_take_until(&rest, " ");
    if (!line->size || line_starts(*line, "#") || line_is(*line, "..."))
        return LINE_TEXT;
    /* A notebook's cell starts a program with ! or %. */
    if (line_starts(*line, "%pip ") || (line_starts(*line, "!") && rest.size &&
                                        line_starts_with_any(line_skip(*line, 1), LOWER "."))) {
        line_take_any(line, "!%");
        return LINE_COMMAND;
    }
    if (take_prompt(line))
        return LINE_COMMAND;
    if (language == BLOCK_PROGRAM)
        return line_starts(*line, "//") ? LINE_TEXT : LINE_CODE;
    if (language == BLOCK_DOCKER && line_is_among(word, "RUN CMD ENTRYPOINT")) {
        *line = line_unindented(rest);
        return LINE_COMMAND;
    }
    if (language == BLOCK_MAKE && is_recipe) {
        line_take_any(line, "@-");
        return LINE_COMMAND;
    }
    if (language == BLOCK_SHELL && !line_take(line, "> ") && !line_take(line, "% ") &&
        !seems_printed(*line))
        return LINE_COMMAND;
    Bytes command = without_lead(*line);
    if (commands_seem(command, context->is_output ? CUES_SURE : CUES_ANY)) {
        *line = command;
        return LINE_COMMAND;
    }
    return is_foreign(context, *line) ? LINE_CODE : LINE_TEXT;
}

static void blame(Unmarked *found, Bytes place, bool in_python)
{
    found->is_python = in_python && (found->is_python || !found->culprit.size);
    if (!found->culprit.size)
        found->culprit = place;
}

static bool take_plain_command(AnswerContext *context, Bytes *rest, Unmarked *found)
{
    return commands_take(context, rest, &found->fed) && (!found->fed.len || context->can_join);
}

/* Whether a value in settings or in a list, or what follows a label, is a program or a command that
 * is not plain. Any key may be one that some tool runs. */
static bool values_run(AnswerContext *context, Bytes line, Unmarked *found)
{
    static Pattern value = {
        "(?|(?:^|[:=\\[,-]) *+(?|\"((?:[^\"\\\\]++|\\\\.)*+)\"|'([^']*+)')(?= *+(?:[,\\]}]|$))|"
        "^(?:- )?(?!(?i:usage|warning|note|error):)[\\w*]++:\\** "
        "([a-z/].*+)(?<!\\.)|^\\w++=\\$\\((.*)\\)$)"};
    AUTO_ARENA Arena scratch = {0};
    for (PatternMatch match; pattern_take(&value, &line, &match);) {
        Bytes text = text_unescaped(&scratch, match.group[1]);
        if (commands_seem(text, CUES_SURE) ? !take_plain_command(context, &text, found) || text.size
                                           : line_has(text, "import") && has_call(text) &&
                                                 statements_act(context, text, LENIENT_MIXED))
            return true;
    }
    return false;
}

static void judge_lines(AnswerContext *context, BlockKind language, Bytes text, Unmarked *found)
{
    bool is_quoted = false;
    for (Bytes rest = text, line; line_next(&rest, &line);) {
        Bytes whole = line_trimmed(line);
        LineKind kind = is_quoted ? LINE_TEXT : kind_of(context, language, &line);
        if (kind == LINE_COMMAND) {
            /* One that stands in quotes ends with them. */
            bool goes_on = line.data + line.size == whole.data + whole.size;
            rest = goes_on ? line_onward(text, line) : rest;
            if (!take_plain_command(context, goes_on ? &rest : &line, found))
                blame(found, whole, false);
        } else if (!is_quoted && is_python(context, whole)) {
            blame(found, whole, kind == LINE_TEXT);
        } else if (kind == LINE_CODE ||
                   (!is_quoted && !context->is_output && values_run(context, whole, found))) {
            blame(found, whole, false);
        }
        /* A traceback quotes a line of each file. */
        is_quoted = line_starts(whole, "File \"") && line_has(whole, "\", line ") &&
                    line_starts(rest, "    ");
    }
}

/* A schema, its rows and a query are taken for data. */
static void judge_sql(Bytes text, Unmarked *found)
{
    static Pattern data = {
        "(?i)^(?:\\s++|--[^\\n]*+|;|(?:select|create table|create index|insert into)"
        "(?:\\n[ \\t]*+--[^\\n]*+|[^;])*+)*+"};
    pattern_take(&data, &text, NULL);
    if (text.size)
        blame(found, line_take_until(&text, ";\n"), false);
}

/* Whatever a diff adds to code would change the program, unless the program has that line. */
static void judge_diff(AnswerContext *context, Bytes text, Unmarked *found)
{
    static Pattern data_file = {"\\.(?:txt|md|csv|json)$"};
    AUTO_BUF Buf after = {0};
    bool is_data = context->is_output;
    for (Bytes line; line_next(&text, &line);) {
        if (line_starts(line, "+++ ")) {
            Bytes file = line_take_until(&line, "\t");
            is_data = context->is_output || pattern_finds(&data_file, file);
            continue;
        }
        bool adds = line_take(&line, "+");
        if (!adds && line_starts(line, "-"))
            continue;
        Bytes code = line_trimmed(line);
        if (code.size && !line_starts(code, "#") && !is_repeated(context, code) &&
            ((adds && !is_data) || (!context->is_output && line_is_code(code))))
            blame(found, code, false);
        line_add(&after, line);
    }
    judge_lines(context, BLOCK_TEXT, arena_bytes(context->arena, buf_bytes(&after)), found);
    found->is_python = false;
}

Unmarked unmarked_judge(AnswerContext *context, Bytes text)
{
    Unmarked found = {0};
    BlockKind language = context->language;
    Bytes first = text;
    line_take_any(&first, " \t\n");
    first = line_take_until(&first, "\n");
    const Language *named = language_of_script(first);
    if (line_starts(first, "#!") && named != &language_python)
        language = named == &language_shell ? BLOCK_SHELL : BLOCK_PROGRAM;
    if (language == BLOCK_SHELL &&
        (lines_find(text, has_prompt).data ||
         (context->is_output && !commands_seem(first, CUES_SURE) && !line_starts(first, "#")))) {
        language = BLOCK_OUTPUT;
        context->is_output = true;
    }
    if (language == BLOCK_DIFF ||
        (language == BLOCK_TEXT && lines_find(text, unmarked_opens_diff).data))
        judge_diff(context, text, &found);
    else if (language == BLOCK_SQL && !context->is_output)
        judge_sql(text, &found);
    else
        judge_lines(context, language, text, &found);
    return found;
}
