/* inih would join an indented line to the one above, split a long line in two and ignore what
 * follows a section's bracket, each of which can weaken a policy in silence. */
#include "engine/base/ini_file.h"

#include "engine/base/text.h"

enum { LONGEST_LINE = 8192, LONGEST_SECTION = 40 };

#define BLANKS " \t"

typedef struct {
    Arena *arena;
    const char *rest;
    IniEntry entry;
    IniHash hash;
} IniReader;

static bool is_printable(const char *text)
{
    AUTO_BUF Buf visible = {0};
    text_add_visible(&visible, bytes_of(text), true);
    return !strchr(text, '\n') && text_equal(buf_text(&visible), text);
}

static bool is_blank_or_comment(const char *text)
{
    return strchr("#;", text[strspn(text, BLANKS)]) != NULL;
}

static char *lowered(Arena *arena, const char *text)
{
    return text_trim(arena, text_lower(arena, bytes_of(text)));
}

/* The no-break spaces of a web page are spaces, up to the first quote. */
static char *next_line(IniReader *reader)
{
    AUTO_BUF Buf line = {0};
    const char *at = reader->rest;
    if (text_starts(at, BYTE_ORDER_MARK))
        at += strlen(BYTE_ORDER_MARK);
    for (bool quoted = false; !strchr("\r\n", *at); at++) {
        quoted = quoted || *at == '"' || *at == '\'';
        bool no_break = !quoted && text_starts(at, NO_BREAK_SPACE);
        buf_add(&line, no_break ? " " : at, 1);
        at += no_break;
    }
    reader->rest = at + (text_starts(at, "\r\n") ? 2 : *at != '\0');
    reader->entry.line++;
    return text_trim(reader->arena, buf_text(&line));
}

static bool starts_comment(const char *at, IniHash hash)
{
    return *at == ';' || (*at == '#' && (hash == INI_HASH_COMMENTS || strchr(BLANKS, at[1])));
}

static bool read_value(IniReader *reader, char *value, Error *error)
{
    IniEntry *entry = &reader->entry;
    entry->quoted = value[0] == '"' || value[0] == '\'';
    if (entry->quoted) {
        char *close = strchr(value + 1, value[0]);
        if (!close || !is_blank_or_comment(close + 1))
            return error_set(error, "the quotes must enclose the whole value; write one value a "
                                    "line");
        *close = '\0';
        entry->value = value + 1;
    } else if (text_starts(value, "“") || text_starts(value, "‘")) {
        return error_set(error, "the value is in curly quotes; use straight ones, or none");
    } else {
        char *end = value;
        while (*end &&
               !(starts_comment(end, reader->hash) && (end == value || strchr(BLANKS, end[-1]))))
            end++;
        *end = '\0';
        entry->value = text_trim(reader->arena, value);
    }
    return entry->value[0] ||
           error_set(error, "%s has no value; give it one, or remove the line", entry->key);
}

static bool read_section(IniReader *reader, char *line, Error *error)
{
    char *close = strchr(line, ']');
    if (!close || close - line > LONGEST_SECTION || !is_blank_or_comment(close + 1))
        return error_set(error, "a section is a name in brackets on a line of its own, as [rules]");
    *close = '\0';
    reader->entry.section = lowered(reader->arena, line + 1);
    reader->entry.section_line = reader->entry.line;
    reader->entry.key = NULL;
    return true;
}

static bool read_line(IniReader *reader, char *line, Error *error)
{
    if (strlen(line) > LONGEST_LINE)
        return error_set(error, "the line is longer than %d bytes; shorten it", LONGEST_LINE);
    if (!is_printable(line))
        return error_set(error, "the line holds an invisible character or bytes that are not "
                                "UTF-8; type it again");
    if (line[0] == '[')
        return read_section(reader, line, error);
    char *separator = line + strcspn(line, "=:;");
    if (*separator != '=' && *separator != ':')
        return error_set(error,
                         "this is not a setting; write key = value, or begin a comment with #");
    *separator = '\0';
    reader->entry.key = lowered(reader->arena, line);
    return read_value(reader, text_trim(reader->arena, separator + 1), error);
}

bool ini_file_read(const char *text, IniHash hash, IniHandler handler, void *context, int *line,
                   Error *error)
{
    AUTO_ARENA Arena arena = {0};
    IniReader reader = {&arena, text, {.section = ""}, hash};
    bool good = true;
    while (good && *reader.rest) {
        char *next = next_line(&reader);
        good = is_blank_or_comment(next) ||
               (read_line(&reader, next, error) && handler(context, &reader.entry, error));
    }
    *line = reader.entry.line;
    return good;
}

bool ini_file_spell(Buf *out, const char *value)
{
    size_t size = strlen(value);
    if (!size || size > LONGEST_LINE - 2 * LONGEST_SECTION || !is_printable(value))
        return false;
    bool plain = !strpbrk(value, "#;,'\"\t") && value[0] != ' ' && value[size - 1] != ' ' &&
                 !strstr(value, NO_BREAK_SPACE) && !text_starts(value, "“") &&
                 !text_starts(value, "‘");
    const char *quote = plain ? "" : strchr(value, '"') ? "'" : "\"";
    if (!plain && strchr(value, quote[0]))
        return false;
    buf_printf(out, "%s%s%s", quote, value, quote);
    return true;
}
