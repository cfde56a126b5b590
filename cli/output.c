#include "cli/output.h"

#include "engine/base/line.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>
#include <utf8proc.h>

enum { PAGE_WIDTH = 80, TAB_WIDTH = 8, NARROWEST = 24, FOLD_INDENT = 4 };

static const char *const style_codes[] = {
    [STYLE_STRONG] = "\033[1m",   [STYLE_FAINT] = "\033[2m",  [STYLE_GOOD] = "\033[1;32m",
    [STYLE_WARN] = "\033[1;33m",  [STYLE_BAD] = "\033[1;31m", [STYLE_ADDED] = "\033[32m",
    [STYLE_REMOVED] = "\033[31m",
};

/* Standard output is the process's own, and so is what is known about it. */
static struct {
    bool colour;
    size_t width; /* the terminal's; SIZE_MAX for anything else; 0 until it is asked for */
    size_t column;
    int failure; /* errno of the first write that failed */
} out;

static size_t terminal_width(void)
{
    struct winsize size;
    if (!out.width && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) {
        out.width = size.ws_col ? MAX(size.ws_col, NARROWEST) : PAGE_WIDTH;
        out.colour = !*text_or_empty(getenv("NO_COLOR")) && !text_equal(getenv("TERM"), "dumb");
    }
    return out.width = out.width ? out.width : SIZE_MAX;
}

static void put(const char *data, size_t size)
{
    if (!out.failure && (fwrite(data, 1, size, stdout) != size || ferror(stdout)))
        out.failure = errno;
}

void output_end_line(void)
{
    put("\n", 1);
    out.column = 0;
}

void output_pad(size_t column)
{
    do
        put(" ", 1);
    while (++out.column < column);
}

/* The size of the longest start of the text that stays within `limit`, moving `column` past it. */
static size_t fit(Bytes text, size_t *column, size_t limit)
{
    size_t at = 0;
    while (at < text.size) {
        int32_t codepoint;
        size_t length = text_next(line_skip(text, at), &codepoint);
        size_t width = codepoint == '\t' ? TAB_WIDTH - *column % TAB_WIDTH
                                         : (size_t)utf8proc_charwidth(codepoint);
        if (*column + width > limit)
            break;
        *column += width;
        at += length;
    }
    return at;
}

static void fold(size_t indent, const char *margin)
{
    output_end_line();
    output_pad(indent - MIN(indent, strlen(margin)));
    put(margin, strlen(margin));
    out.column += strlen(margin);
}

/* `text` has been made visible. */
static void put_folded(Bytes text, size_t indent, const char *margin)
{
    indent = MIN(indent, terminal_width() / 2);
    for (;;) {
        size_t size = fit(text, &out.column, out.width);
        put(text.data, size);
        text = line_skip(text, size);
        if (!text.size)
            return;
        fold(indent, margin);
    }
}

static void put_styled(TextStyle style, Bytes text, size_t indent, const char *margin)
{
    bool styled = output_is_terminal() && out.colour && style != STYLE_PLAIN;
    if (styled)
        put(style_codes[style], strlen(style_codes[style]));
    put_folded(text, indent, margin);
    if (styled)
        put("\033[0m", strlen("\033[0m"));
}

void output_text(TextStyle style, const char *format, ...)
{
    AUTO_FORMATTED(text, format);
    AUTO_BUF Buf visible = {0};
    text_add_visible(&visible, buf_bytes(&text), false);
    put_styled(style, buf_bytes(&visible), FOLD_INDENT, "");
}

void output_cell(TextStyle style, const char *text, size_t column)
{
    output_text(style, "%s", text);
    output_pad(column);
}

/* Breaks visible text between words, to stay within `limit` where a word allows it. */
static void put_words(const char *rest, size_t indent, size_t limit, const char *margin)
{
    while (*rest) {
        size_t spaces = strspn(rest, " "), column = out.column;
        Bytes word = {rest, spaces + strcspn(rest + spaces, " ")};
        rest += word.size;
        if (out.column > indent && fit(word, &column, limit) < word.size) {
            if (indent || *margin)
                fold(indent, margin);
            else
                output_end_line();
            word = line_skip(word, spaces);
        }
        put_folded(word, indent, margin);
    }
}

void output_prose(const char *format, ...)
{
    AUTO_FORMATTED(text, format);
    AUTO_BUF Buf visible = {0};
    text_add_visible(&visible, buf_bytes(&text), false);
    put_words(buf_text(&visible), out.column, MIN(terminal_width(), PAGE_WIDTH), "");
    output_end_line();
}

void output_styled(TextStyle style, const char *margin, Bytes text)
{
    AUTO_BUF Buf visible = {0};
    /* Tabs are kept only where there is no newline to be kept with them. */
    text_add_visible(&visible, text, !memchr(text.data, '\n', text.size));
    put_styled(style, buf_bytes(&visible), MAX(out.column, strlen(margin)), margin);
    output_end_line();
}

void output_exact(const char *margin, Bytes text)
{
    output_styled(STYLE_PLAIN, margin, text);
}

void output_line(const char *format, ...)
{
    AUTO_FORMATTED(text, format);
    output_exact("", buf_bytes(&text));
}

void output_field(const char *label, const char *format, ...)
{
    AUTO_FORMATTED(text, format);
    output_cell(STYLE_STRONG, label, FIELD_COLUMN);
    output_prose("%s", buf_text(&text));
}

void output_field_exact(const char *label, const char *format, ...)
{
    AUTO_FORMATTED(text, format);
    output_cell(STYLE_STRONG, label, FIELD_COLUMN);
    output_exact("", buf_bytes(&text));
}

static bool fits_before_fold(Bytes text)
{
    return fit(text, &(size_t){out.column}, out.width - strlen("'\\")) == text.size;
}

/* An indent would end the word, so quotes are the margin of one that goes on in the next line. */
static void put_shell_word(Bytes word)
{
    static Pattern unbroken = {"^(?:\\\\.|\"[^\"]*+\"|\\$'\\\\.')"};
    for (bool is_quoted = false; word.size;) {
        int32_t first;
        Bytes piece = {word.data, text_next(word, &first)}, whole;
        if (!is_quoted && pattern_match_at(&unbroken, word, 0, &whole) == PATTERN_FOUND)
            piece = whole;
        if (!fits_before_fold(piece)) {
            output_whole(STYLE_PLAIN, is_quoted ? "'\\" : "\\");
            output_text(STYLE_PLAIN, is_quoted ? "'" : "''");
        }
        put_folded(piece, FIELD_COLUMN, "");
        is_quoted ^= first == '\'';
        word = line_skip(word, piece.size);
    }
}

void output_command(const char *line)
{
    static Pattern word = {" ?((?:--[\\w-]++ (?!-))?(?:'[^']*+'|\\\\.|[^ ])++)"};
    AUTO_ARENA Arena arena = {0};
    AUTO_BUF Buf visible = {0};
    Bytes spelled = text_replace(&arena, bytes_of(line), bytes_of("\n"), "'$'\\n''");
    text_add_visible(&visible, text_replace(&arena, spelled, bytes_of("\t"), "'$'\\t''"), false);
    output_cell(STYLE_PLAIN, "", FIELD_COLUMN);
    PatternMatch match;
    for (Bytes rest = buf_bytes(&visible); pattern_take(&word, &rest, &match);) {
        bool folds = out.column > FIELD_COLUMN && !fits_before_fold(match.group[0]);
        if (folds) {
            put(" \\", 2);
            fold(FIELD_COLUMN + 2, "");
        }
        put_shell_word(match.group[folds]);
    }
    output_end_line();
}

void output_whole(TextStyle style, const char *format, ...)
{
    AUTO_FORMATTED(text, format);
    output_text(style, "%s", buf_text(&text));
    output_end_line();
}

bool output_is_terminal(void)
{
    return terminal_width() != SIZE_MAX;
}

void output_data(TextStyle style, Bytes line)
{
    if (output_is_terminal()) {
        output_styled(style, "  ", line);
    } else {
        put(line.data, line.size);
        output_end_line();
    }
}

void output_lines(const char *text)
{
    for (Bytes rest = bytes_of(text), line; line_next(&rest, &line);)
        output_exact("", line);
}

void output_flowing(size_t indent, const char *margin, Bytes text)
{
    AUTO_BUF Buf visible = {0};
    text_add_visible(&visible, text, !memchr(text.data, '\n', text.size));
    put_words(buf_text(&visible), indent, terminal_width(), margin);
}

void output_clipped(const char *text)
{
    AUTO_BUF Buf visible = {0};
    text_add_visible(&visible, bytes_of(text), false);
    put(buf_text(&visible), fit(buf_bytes(&visible), &out.column, terminal_width()));
    output_end_line();
}

TextStyle output_verdict_style(Verdict verdict)
{
    static const TextStyle styles[VERDICT_COUNT] = {
        [VERDICT_CLEAR] = STYLE_STRONG, [VERDICT_PASSED] = STYLE_GOOD,
        [VERDICT_HELD] = STYLE_WARN,    [VERDICT_BLOCKED] = STYLE_BAD,
        [VERDICT_CAGED] = STYLE_STRONG, [VERDICT_REFUSED] = STYLE_WARN,
        [VERDICT_UNCAGED] = STYLE_BAD};
    return styles[verdict];
}

/* jansson escapes only what JSON requires. What else a terminal would obey can stand only inside a
 * string, where an escape means the same. */
void output_json(json_t *json)
{
    AUTO_FREE char *dumped = mem_require(json_dumps(mem_require(json), 0));
    json_decref(json);
    AUTO_BUF Buf line = {0};
    for (Bytes rest = bytes_of(dumped); rest.size;) {
        int32_t codepoint = ' ';
        size_t length = 0;
        while (length < rest.size && rest.data[length] >= ' ' && rest.data[length] <= '~')
            length++;
        length = length ? length : text_next(rest, &codepoint);
        unsigned point = (unsigned)codepoint;
        if (!text_is_hidden(codepoint))
            buf_add(&line, rest.data, length);
        else if (point <= 0xffff)
            buf_printf(&line, "\\u%04X", point);
        else
            buf_printf(&line, "\\u%04X\\u%04X", 0xd7c0 + (point >> 10), 0xdc00 + (point & 0x3ff));
        rest = line_skip(rest, length);
    }
    put(line.data, line.size);
    output_end_line();
}

bool output_flush(Error *error)
{
    if (!out.failure && (fflush(stdout) != 0 || ferror(stdout)))
        out.failure = errno ? errno : EIO;
    if (out.failure && out.failure != EPIPE)
        error_set(error, "cannot write to standard output: %s", strerror(out.failure));
    return !out.failure;
}

void output_message(const char *format, ...)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_FORMATTED(message, format);
    /* Keeps the two streams in order. A failure is remembered, for main to report. */
    AUTO_ERROR Error later = {0};
    output_flush(&later);
    fprintf(stderr, "cagecheck: %s\n",
            text_visible(&arena, secrets_mask(&arena, buf_bytes(&message)).data));
}
