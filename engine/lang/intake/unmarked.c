#include "engine/lang/intake/unmarked.h"

#include "engine/base/text.h"
#include "engine/lang/intake/forms.h"

#include <string.h>

BlockKind block_kind_of(const char *label)
{
    static const char *const labels[] = {
        [BLOCK_TEXT] = "text txt plain plaintext none nohighlight raw code",
        [BLOCK_PYTHON] = "py py2 py3 pyi pyw pycon doctest code-cell",
        [BLOCK_OUTPUT] = "output out stdout stderr result log traceback pytb",
        [BLOCK_DATA] = "",
        [BLOCK_DIFF] = "diff patch udiff",
        [BLOCK_SHELL] = ("sh bash zsh ksh csh tcsh dash fish nu shell shellscript shell-script "
                         "console terminal shell-session shellsession sh-session bash-session "
                         "powershell pwsh ps ps1 posh cmd bat batch dos command cli"),
        [BLOCK_DOCKER] = "dockerfile docker containerfile",
        [BLOCK_MAKE] = "make makefile mk just justfile",
        [BLOCK_SQL] = "sql sqlite mysql postgres postgresql psql plsql plpgsql tsql",
        [BLOCK_PROGRAM] =
            ("js javascript mjs cjs jsx node nodejs ts typescript tsx coffeescript c h cc cpp c++ "
             "hpp cs c# csharp fs f# fsharp java kotlin kt kts scala groovy gradle go golang rust "
             "rs zig nim d swift objc objectivec objective-c dart ruby rb perl pl php lua tcl r "
             "julia jl matlab octave haskell hs ocaml elixir ex exs erlang clojure lisp elisp "
             "scheme racket awk sed expect vb vba vbs vbscript vbnet applescript osascript ahk "
             "autohotkey vim vimscript asm nasm assembly fortran pascal cobol cuda cython pyx mojo "
             "crystal elm raku gdscript smalltalk prolog ada sas stata jython sage xonsh solidity "
             "terraform tf hcl nix cmake reg"),
    };
    for (size_t language = 0; language < ARRAY_LEN(labels); language++)
        if (!*label || text_is_among(label, labels[language]))
            return (BlockKind)language;
    if (strstr(label, "traceback") || strstr(label, "output"))
        return BLOCK_OUTPUT;
    return strstr(label, "python") ? BLOCK_PYTHON : BLOCK_DATA;
}

bool unmarked_opens_diff(Bytes line)
{
    if (line_starts(line, "diff --git ") || line_starts(line, "*** Begin Patch"))
        return true;
    return line_take(&line, "@@ -") && line_take_any(&line, DIGITS ",") && line_starts(line, " +");
}

static bool is_repeated(const Reading *reading, Bytes line)
{
    return map_get(&reading->lines, line_trimmed(line)) != NULL;
}

/* As in f(, and not in "a.txt (12)". */
static bool has_call(Bytes line)
{
    for (size_t at = 1; at < line.size; at++)
        if (line.data[at] == '(' &&
            (line.data[at - 1] != ' ' || line_starts_with_any(line_skip(line, at + 1), "\"'")))
            return true;
    return false;
}

static bool is_python(const Reading *reading, Bytes line)
{
    Bytes typed, numbered = line;
    if (transcript_take_prompt(line, &typed))
        line = typed;
    else if (line_take_any(&numbered, DIGITS) && !line_starts(numbered, ". "))
        line = numbered;
    line_take_any(&line, "+>|:. \t");
    line_take(&line, "→");
    line = line_trimmed(line);
    /* A list may name functions. */
    if (line_take(&line, "- ") && !line_has(line, "/"))
        return false;
    if (is_repeated(reading, line) || !(has_call(line) || line_is_code(line)))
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
    return statements_act(reading, buf_bytes(&whole), LENIENT_MIXED);
}

/* What gives away another language where no label names it. */
static bool is_foreign(const Reading *reading, Bytes line)
{
    static const char *const signs[] = {"<script", "<?php", "!!python/", "require('", "require(\""};
    static const char *const starts[] = {"#include <", "DROP ",        "DELETE FROM ",
                                         "TRUNCATE ",  "ALTER ",       "GRANT ",
                                         "import {",   "import * as ", "package main"};
    for (size_t i = 0; i < ARRAY_LEN(signs); i++)
        if (line_has(line, signs[i]))
            return true;
    for (size_t i = 0; i < ARRAY_LEN(starts); i++)
        if (line_starts(line, starts[i]))
            return true;
    /* A call of a tool, in JSON. */
    if (line_has(line, "\"code\":") && has_call(line) &&
        (line_has(line, ".") || line_has(line, "open(")))
        return true;
    /* A style sheet has name: value(); */
    Bytes rest = line;
    line_take_any(&rest, LOWER "-");
    return !reading->is_output && line_ends(line, ");") && has_call(line) &&
           !line_starts(rest, ":") && !line_starts_with_any(line, UPPER);
}

/* $, user@host:~$, (venv) $ or PS C:\a> */
static bool take_prompt(Bytes *line)
{
    Bytes rest = *line;
    if (line_take(&rest, "(")) {
        line_take_any(&rest, DOTTED_NAME "-");
        rest = line_take(&rest, ") ") ? rest : *line;
    }
    Bytes word = rest;
    word = line_take_until(&word, " ");
    if (line_starts(rest, "PS ") || line_starts(rest, "PS>") || line_starts(rest, "C:\\"))
        line_take_until(&rest, ">");
    else if (line_has(word, "@") && line_has(word, ":"))
        line_take_until(&rest, "$#");
    else if (!line_starts(rest, "$ ") && !line_starts(rest, "❯ "))
        return false;
    if (!line_take(&rest, "❯") && !line_take_any(&rest, "$#>"))
        return false;
    rest = line_unindented(rest);
    if (line_starts_with_any(rest, DIGITS))
        return false;
    *line = rest;
    return true;
}

static bool has_prompt(Bytes line)
{
    line = line_unindented(line);
    return take_prompt(&line);
}

/* What stands before a command in a list, a crontab or a tool's settings. */
static Bytes without_lead(Bytes line)
{
    (void)(line_take(&line, "- ") || line_take(&line, "> ") || line_take(&line, "% ") ||
           line_take(&line, "+") || line_take(&line, "RUN "));
    Bytes member = line_from(line, "\"command\":"), rest = member.size ? member : line;
    line_take(&rest, "\"");
    Bytes key = line_take_until(&rest, "\":= ");
    if (line_is_among(key, "run command cmd script entrypoint shell preinstall postinstall install "
                           "start build ExecStart ExecStartPre ExecStartPost ExecStop @reboot "
                           "@hourly @daily @weekly")) {
        line_take(&rest, "\"");
        line_take_any(&rest, ":= ");
        return line_take(&rest, "\"")  ? line_take_until(&rest, "\"")
               : line_take(&rest, "'") ? line_take_until(&rest, "'")
                                       : rest;
    }
    rest = line;
    int fields = 0;
    while (fields < 5 && line_take_any(&rest, DIGITS "*/,-") && line_take_any(&rest, " \t"))
        fields++;
    return fields == 5 ? rest : line;
}

/* Output that a block marked as shell has beside its commands. */
static bool seems_printed(Bytes line)
{
    Bytes rest = line, word = line_take_until(&rest, " ");
    rest = line;
    if (line_take_until(&rest, ";&|$`>\\").size < line.size || line_has(word, "/"))
        return false;
    if (line_starts_with_any(word, UPPER))
        return !line_has(word, "=") && !line_has(word, "-") &&
               (line_starts_with_any(line_skip(word, 1), LOWER) || line_ends(word, ":") ||
                !line_has(line, " /"));
    if (line_starts_with_any(word, "[{"))
        return word.size > 1;
    return line_ends(word, ":") || !line_starts_with_any(word, LOWER "\"'(._~!");
}

typedef enum { LINE_TEXT, LINE_COMMAND, LINE_CODE } LineKind;

/* Leaves `line` at the command, if it has one. */
static LineKind kind_of(const Reading *reading, BlockKind language, Bytes *line)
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
    if (commands_seem(reading, command)) {
        *line = command;
        return LINE_COMMAND;
    }
    return is_foreign(reading, *line) ? LINE_CODE : LINE_TEXT;
}

static void blame(Unmarked *found, Bytes place, bool in_python)
{
    found->is_python = in_python && (found->is_python || !found->culprit.size);
    if (!found->culprit.size)
        found->culprit = place;
}

static void judge_lines(Reading *reading, BlockKind language, Bytes text, Unmarked *found)
{
    bool is_quoted = false;
    for (Bytes rest = text, line; line_next(&rest, &line);) {
        Bytes whole = line_trimmed(line);
        LineKind kind = is_quoted ? LINE_TEXT : kind_of(reading, language, &line);
        if (kind == LINE_COMMAND) {
            /* One that stands in quotes ends with them. */
            bool goes_on = line.data + line.size == whole.data + whole.size;
            rest = goes_on ? line_skip(text, line_before(text, line).size) : rest;
            if (!commands_take(reading, goes_on ? &rest : &line, &found->fed) ||
                (found->fed.len && !reading->can_join))
                blame(found, whole, false);
        } else if (!is_quoted && is_python(reading, whole)) {
            blame(found, whole, kind == LINE_TEXT);
        } else if (kind == LINE_CODE) {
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
    for (bool begins = true; text.size;) {
        line_take_any(&text, " \t\n");
        Bytes piece = line_take_until(&text, line_starts(text, "--") ? "\n" : ";\n");
        bool is_comment = line_starts(piece, "--");
        AUTO_ARENA Arena scratch = {0};
        Bytes lower = bytes_of(text_lower(&scratch, piece));
        if (begins && piece.size && !is_comment && !line_starts(lower, "select") &&
            !line_starts(lower, "create table") && !line_starts(lower, "create index") &&
            !line_starts(lower, "insert into"))
            blame(found, piece, false);
        begins = line_take(&text, ";") || (begins && is_comment);
    }
}

/* Whatever a diff adds to code would change the program, unless the program has that line. */
static void judge_diff(Reading *reading, Bytes text, Unmarked *found)
{
    AUTO_BUF Buf after = {0};
    bool is_data = reading->is_output;
    for (Bytes line; line_next(&text, &line);) {
        if (line_starts(line, "+++ ")) {
            Bytes file = line_take_until(&line, "\t");
            is_data = reading->is_output || line_ends(file, ".txt") || line_ends(file, ".md") ||
                      line_ends(file, ".csv") || line_ends(file, ".json");
            continue;
        }
        bool adds = line_take(&line, "+");
        if (!adds && line_starts(line, "-"))
            continue;
        Bytes code = line_trimmed(line);
        if (code.size && !line_starts(code, "#") && !is_repeated(reading, code) &&
            ((adds && !is_data) || (!reading->is_output && line_is_code(code))))
            blame(found, code, false);
        line_add(&after, line);
    }
    judge_lines(reading, BLOCK_TEXT, arena_bytes(reading->arena, buf_bytes(&after)), found);
    found->is_python = false;
}

Unmarked unmarked_judge(Reading *reading, Bytes text)
{
    Unmarked found = {0};
    BlockKind language = reading->language;
    Bytes first = text;
    line_take_any(&first, " \t\n");
    first = line_take_until(&first, "\n");
    if (line_starts(first, "#!") && !line_has(first, "python"))
        language = line_has(first, "sh") ? BLOCK_SHELL : BLOCK_PROGRAM;
    if (language == BLOCK_SHELL &&
        (lines_find(text, has_prompt).data ||
         (reading->is_output && !commands_seem(reading, first) && !line_starts(first, "#")))) {
        language = BLOCK_OUTPUT;
        reading->is_output = true;
    }
    if (language == BLOCK_DIFF ||
        (language == BLOCK_TEXT && lines_find(text, unmarked_opens_diff).data))
        judge_diff(reading, text, &found);
    else if (language == BLOCK_SQL && !reading->is_output)
        judge_sql(text, &found);
    else
        judge_lines(reading, language, text, &found);
    return found;
}
