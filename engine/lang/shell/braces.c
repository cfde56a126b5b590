#include "engine/lang/shell/braces.h"

#include <ctype.h>
#include <sys/param.h>

enum { LONGEST_RUN = 16, LONGEST_NUMBER = 18 };

static bool read_number(const char *text, long *number)
{
    char *end;
    *number = strtol(text, &end, 10);
    return *text && !*end && strlen(text) <= LONGEST_NUMBER;
}

static bool is_letter(const char *text)
{
    return isalpha((unsigned char)*text) && !text[1];
}

static int padding(const char *number)
{
    return number[*number == '-'] == '0' && number[1] ? (int)strlen(number) : 0;
}

/* FIRST..LAST or FIRST..LAST..STEP */
static Strings run_of(Arena *arena, char *text)
{
    const char *parts[3] = {text, NULL, "1"};
    for (size_t at = 1; at < ARRAY_LEN(parts) && (text = strstr(text, "..")); at++) {
        *text = '\0';
        parts[at] = text += 2;
    }
    Strings run = {0};
    long first = (unsigned char)*parts[0], last = parts[1] ? (unsigned char)*parts[1] : 0, step;
    bool letters = parts[1] && is_letter(parts[0]) && is_letter(parts[1]);
    if (!parts[1] || !read_number(parts[2], &step) ||
        !(letters || (read_number(parts[0], &first) && read_number(parts[1], &last))))
        return run;
    step = MAX(labs(step), 1) * (last < first ? -1 : 1);
    long count = (last - first) / step + 1;
    if (!letters && count > LONGEST_RUN) {
        VEC_PUSH(arena, &run, "${_}");
        return run;
    }
    int width = MAX(padding(parts[0]), padding(parts[1]));
    for (long at = first; count--; at += step)
        VEC_PUSH(arena, &run,
                 letters ? arena_printf(arena, "%s%c", isalpha((int)at) ? "" : "\\", (int)at)
                         : arena_printf(arena, "%0*ld", width, at));
    return run;
}

/* What the braces that open at this mark stand for, and where they close. */
static Strings choices_at(Arena *arena, Bytes word, const BraceMarks *marks, size_t open,
                          size_t *end, long *budget)
{
    Strings choices = {0};
    size_t from = marks->items[open] + 1, depth = 0;
    for (size_t at = open + 1; at < marks->len && --*budget >= 0; at++) {
        char mark = word.data[ *end = marks->items[at]];
        if (depth || mark == '{') {
            depth += (mark == '{') - (mark == '}');
            continue;
        }
        *budget -= (long)(*end - from);
        char *piece = arena_copy(arena, word.data + from, *end - from);
        if (mark == '}' && !choices.len) {
            Strings run = run_of(arena, piece);
            /* Bash passes over a closing brace that has no comma before it. */
            if (run.len)
                return run;
            continue;
        }
        VEC_PUSH(arena, &choices, piece);
        if (mark == '}')
            return choices;
        from = *end + 1;
    }
    return (Strings){0};
}

Strings braces_expand(Arena *arena, Bytes word, const BraceMarks *marks, long *budget)
{
    Strings words = {0};
    for (size_t at = 0; at < marks->len && !words.len && *budget >= 0; at++) {
        size_t start = marks->items[at], end = 0;
        if (word.data[start] != '{' || (!start && word.data[1] == '}'))
            continue;
        Strings choices = choices_at(arena, word, marks, at, &end, budget);
        VEC_EACH (choice, &choices)
            if ((*budget -= (long)word.size) >= 0)
                strings_printf(arena, &words, "%.*s%s%.*s", (int)start, word.data, *choice,
                               (int)(word.size - end - 1), word.data + end + 1);
    }
    return words;
}
