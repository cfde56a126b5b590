/* Left to itself inih joins an indented line to the one above, splits a long line in two, ignores
 * what follows a section's bracket and never mentions an empty section. So it is fed one trimmed
 * line at a time, and a value is taken from the whole line. */
#include "engine/base/ini_file.h"

#include "engine/base/arena.h"
#include "engine/base/text.h"

#include <ini.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LINE = 8192, LONGEST_SECTION = 40 };

#define BLANKS " \t"

typedef struct {
    Arena arena;
    const char *rest;
    char *line; /* the one that inih has, until it reaches the handler */
    IniEntry entry;
    IniHandler handler;
    void *context;
    Error *error;
    bool colours;
    bool failed;
} Reader;

static bool is_printable(const char *text)
{
    Bytes rest = bytes_of(text);
    for (size_t size; rest.size; rest.data += size, rest.size -= size) {
        int32_t codepoint;
        size = text_next(rest, &codepoint);
        if (codepoint != '\t' && text_is_hidden(codepoint))
            return false;
    }
    return true;
}

static bool is_blank_or_comment(const char *text)
{
    return strchr("#;", text[strspn(text, BLANKS)]) != NULL;
}

static char *trimmed(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t size = strlen(text); size && strchr(BLANKS, text[size - 1]);)
        text[--size] = '\0';
    return text;
}

static char *lowered(Arena *arena, const char *text)
{
    return trimmed(text_lower(arena, bytes_of(text)));
}

/* The no-break spaces of a web page are spaces, up to the first quote. */
static char *next_line(Reader *reader)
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
    return trimmed(arena_strdup(&reader->arena, buf_text(&line)));
}

static bool check_line(const char *line, Error *error)
{
    if (strlen(line) > LONGEST_LINE)
        return error_set(error, "the line is longer than %d bytes; shorten it", LONGEST_LINE);
    if (!is_printable(line))
        return error_set(error, "the line holds an invisible character or bytes that are not "
                                "UTF-8; type it again");
    if (line[0] != '[')
        return true;
    const char *close = strchr(line, ']');
    if (!close || close - line > LONGEST_SECTION || !is_blank_or_comment(close + 1))
        return error_set(error, "a section is a name in brackets on a line of its own, as [rules]");
    return true;
}

static char *feed_line(char *out, int room, void *stream)
{
    Reader *reader = stream;
    if (reader->failed)
        return NULL;
    if (reader->line && reader->line[0] == '[') {
        snprintf(out, (size_t)room, "=\n"); /* makes inih report the section */
        return out;
    }
    if (reader->line) {
        reader->failed = !error_set(reader->error, "this is not a setting; write key = value, or "
                                                   "begin a comment with #");
        return NULL;
    }
    while (*reader->rest) {
        char *line = next_line(reader);
        if (is_blank_or_comment(line))
            continue;
        reader->failed = !check_line(line, reader->error);
        reader->line = line;
        snprintf(out, (size_t)room, "%.*s\n", room - 3, line);
        return reader->failed ? NULL : out;
    }
    return NULL;
}

static bool starts_comment(const char *at, bool colours)
{
    return *at == ';' || (*at == '#' && (!colours || strchr(BLANKS, at[1])));
}

static bool read_value(char *text, bool colours, IniEntry *entry, Error *error)
{
    char *value = trimmed(text);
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
        while (*end && !(starts_comment(end, colours) && (end == value || strchr(BLANKS, end[-1]))))
            end++;
        *end = '\0';
        entry->value = trimmed(value);
    }
    return entry->value[0] ||
           error_set(error, "%s has no value; give it one, or remove the line", entry->key);
}

static int take_entry(void *user, const char *section, const char *key, const char *cut_value)
{
    (void)cut_value;
    Reader *reader = user;
    IniEntry *entry = &reader->entry;
    char *line = reader->line;
    reader->line = NULL;
    entry->section = lowered(&reader->arena, section);
    entry->key = line[0] == '[' ? NULL : lowered(&reader->arena, key);
    if (!entry->key)
        entry->section_line = entry->line;
    char *separator = line + strcspn(line, "=:");
    reader->failed = (entry->key && !read_value(separator + (*separator != '\0'), reader->colours,
                                                entry, reader->error)) ||
                     !reader->handler(reader->context, entry, reader->error);
    return !reader->failed;
}

static bool run(Reader reader, int *line, Error *error)
{
    reader.error = error;
    if (ini_parse_stream(feed_line, &reader, take_entry, &reader) != 0 && !reader.failed)
        reader.failed = !error_set(error, "this is not INI; write key = value");
    *line = reader.entry.line;
    arena_free(&reader.arena);
    return !reader.failed;
}

bool ini_file_read(const char *text, IniHandler handler, void *context, int *line, Error *error)
{
    return run((Reader){.rest = text, .handler = handler, .context = context}, line, error);
}

bool ini_file_read_with_colours(const char *text, IniHandler handler, void *context, int *line,
                                Error *error)
{
    return run((Reader){.rest = text, .handler = handler, .context = context, .colours = true},
               line, error);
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
