#include "tui/text/words.h"

/* Returns where the word ends, or NULL if that is inside a quote. */
static const char *read_word(const char *at, Buf *word)
{
    char quote = 0;
    for (; *at && (quote || *at != ' '); at++) {
        if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            buf_add_char(word, *++at);
        else if (*at == quote)
            quote = 0;
        else if (!quote && strchr("'\"", *at))
            quote = *at;
        else
            buf_add_char(word, *at);
    }
    return quote ? NULL : at;
}

bool words_split(Arena *arena, const char *line, Strings *words, Error *error)
{
    while (*(line += strspn(line, " "))) {
        AUTO_BUF Buf word = {0};
        line = read_word(line, &word);
        if (!line)
            return error_set(error, "a quote is left open; close it, or put a \\ before it");
        VEC_PUSH(arena, words, arena_strdup(arena, buf_text(&word)));
    }
    return true;
}

void words_add(Buf *line, const char *word)
{
    buf_printf(line, "%s%s", line->size ? " " : "", *word ? "" : "''");
    for (; *word; word++)
        buf_printf(line, "%s%c", strchr(" '\"\\", *word) ? "\\" : "", *word);
}

void words_escape_lines(Buf *line, Bytes text)
{
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        if (byte == '\n' || byte == '\\')
            buf_add_text(line, byte == '\n' ? "\\n" : "\\\\");
        else if (byte != '\r')
            buf_add_char(line, byte);
    }
}

void words_unescape_lines(Buf *text, const char *line)
{
    for (; *line; line++) {
        bool escaped = line[0] == '\\' && (line[1] == 'n' || line[1] == '\\');
        line += escaped;
        buf_add(text, escaped && *line == 'n' ? "\n" : line, 1);
    }
}
