#include "engine/base/line.h"
#include "engine/lang/shell/scan/scan.h"

/* To a shell all is text, so it has no names that could be changed without effect. */
static CodeSpans shell_spans(Arena *arena, Bytes text)
{
    CodeSpans spans = {0};
    for (Bytes rest = text, line; line_next(&rest, &line);) {
        line_take_any(&line, " \t");
        size_t start = (size_t)(line.data - text.data);
        if (line.size)
            VEC_PUSH(arena, &spans, (CodeSpan){start, start + line.size, SPAN_STRING});
    }
    return spans;
}

static LogicalLines shell_logical_lines(Arena *arena, Bytes text)
{
    LogicalLines lines = {0};
    AUTO_BUF Buf words = {0};
    int first = 1;
    for (int number = 1; text.size; number++) {
        Bytes line;
        line_next(&text, &line);
        line_take_any(&line, " \t");
        bool goes_on = text.size && (line_ends(line, "\\") || line_ends(line, "|"));
        while (line.size) {
            Bytes word = line_take_until(&line, " \t");
            line_take_any(&line, " \t");
            buf_add(&words, word.data, word.size);
            buf_add_char(&words, '\0');
        }
        if (goes_on)
            continue;
        if (words.size)
            VEC_PUSH(arena, &lines,
                     (LogicalLine){first, number, arena_bytes(arena, buf_bytes(&words))});
        buf_resize(&words, 0);
        first = number + 1;
    }
    return lines;
}

static ModuleImports shell_imports(Arena *arena, Bytes text, const Policy *policy)
{
    (void)arena, (void)text, (void)policy;
    return (ModuleImports){0};
}

const Language language_shell = {
    .endings = "sh bash zsh",
    .interpreters = &(Pattern){"^(?:sh|bash|dash|zsh|ksh|ash)$"},
    .labels = "sh bash zsh ksh dash shell shellscript shell-script console terminal shell-session",
    .runners = "",
    .texts = &(Pattern){"(?<![^\\s;])(#[^\\n]*+)|\\\\.|'[^']*+'?|\"(?:[^\"\\\\]++|\\\\.)*+\"?|"
                        "<<<|<<-? *+['\"\\\\]?([A-Za-z_]\\w*+)(?:[^\\n]++|\\n(?!\\t*+\\2\\b))*+"},
    .judged = true,
    .spans = shell_spans,
    .logical_lines = shell_logical_lines,
    .imports = shell_imports,
    .scan = shell_scan,
};
