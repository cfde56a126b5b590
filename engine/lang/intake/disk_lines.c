#include "engine/lang/intake/disk_lines.h"

#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/intake/notebook.h"

#include <sys/param.h>

enum { MOST_COMPARISONS = 20 * 1000 * 1000, CELL_DEPTH = 3 };

/* Only visible ASCII is kept of its text, since intake mends spaces and indentation. */
typedef struct {
    Bytes text;
    int number;
} Line;

typedef VEC(Line) Lines;

/* Numbers rise by `step` from line to line. */
static void add_lines(Arena *arena, Lines *lines, Bytes text, int number, int step)
{
    char *kept = arena_alloc(arena, text.size + 1);
    for (size_t at = 0; at < text.size; at++, number += step) {
        Line line = {{kept, 0}, number};
        for (; at < text.size && text.data[at] != '\n'; at++)
            if (text.data[at] > ' ' && text.data[at] <= '~')
                kept[line.text.size++] = text.data[at];
        kept += line.text.size;
        if (line.text.size)
            VEC_PUSH(arena, lines, line);
    }
}

/* The size of the string that starts here, with its quotes, in JSON that is known to be valid. */
static size_t string_size(const char *start)
{
    size_t size = 1;
    while (start[size] != '"')
        size += start[size] == '\\' ? 2 : 1;
    return size + 1;
}

/* jansson keeps no positions, so this counts brackets and lines up to each cell's source. */
static void add_cells(Arena *arena, Lines *lines, Bytes text, const json_t *cells)
{
    size_t depth = 0, cell = 0;
    bool in_cells = false, in_source = false;
    int number = 1;
    for (const char *at = text.data; at < text.data + text.size; at++) {
        number += *at == '\n';
        depth += *at == '{' || *at == '[';
        if ((*at == '}' || *at == ']') && depth-- == CELL_DEPTH && in_cells)
            cell++;
        if (*at != '"')
            continue;
        Bytes string = {at, string_size(at)};
        at += string.size - 1;
        bool key = at[1 + strspn(at + 1, " \t\n")] == ':';
        if (key && depth == 1)
            in_cells = text_starts(string.data, "\"cells\"");
        if (key && depth <= CELL_DEPTH)
            in_source = in_cells && text_starts(string.data, "\"source\"");
        if (key || !in_source || !notebook_is_code_cell(json_array_get(cells, cell)))
            continue;
        AUTO_JSON json_t *code =
            json_loadb(string.data, string.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        add_lines(arena, lines, (Bytes){json_string_value(code), json_string_length(code)}, number,
                  0);
    }
}

static Lines lines_on_disk(Arena *arena, Bytes text)
{
    Lines lines = {0};
    Bytes slim = notebook_slim(arena, text);
    AUTO_JSON json_t *notebook =
        json_load_bounded(slim, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    const json_t *cells = json_object_get(notebook, "cells");
    if (cells)
        add_cells(arena, &lines, slim, cells);
    else
        add_lines(arena, &lines, text, 1, 1);
    return lines;
}

typedef struct {
    Lines program, disk;
    size_t comparisons;
} Alignment;

/* How many lines agree from these two on. A prompt or a quotation mark may stand before each. */
static size_t run_length(Alignment *both, size_t line, size_t place)
{
    size_t length = 0;
    for (; line + length < both->program.len && place + length < both->disk.len; length++) {
        Bytes code = both->program.items[line + length].text;
        Bytes saved = both->disk.items[place + length].text;
        both->comparisons++;
        if (saved.size < code.size ||
            memcmp(saved.data + saved.size - code.size, code.data, code.size) != 0)
            break;
    }
    return length;
}

static bool is_only_code(Bytes saved, Bytes code)
{
    return saved.size == code.size || strchr(">.", saved.data[saved.size - code.size - 1]) ||
           text_starts(saved.data, "In[");
}

/* The longest run from `*place` on, so that prose which quotes a line is not taken for it. Among
 * equals, the first wins that has no more than a prompt before it. */
static size_t longest_run(Alignment *both, size_t line, size_t *place)
{
    size_t best = 0;
    for (size_t at = *place; at < both->disk.len && both->comparisons < MOST_COMPARISONS; at++) {
        size_t length = run_length(both, line, at);
        if (!length)
            continue;
        size_t score =
            2 * length + is_only_code(both->disk.items[at].text, both->program.items[line].text);
        if (score > best) {
            best = score;
            *place = at;
        }
    }
    return best / 2;
}

static void align(Alignment *both, DiskLines *numbers)
{
    size_t next = 0;
    for (size_t line = 0; line < both->program.len && both->disk.len;) {
        size_t place = next, length = longest_run(both, line, &place);
        if (!length) {
            place = 0;
            length = longest_run(both, line, &place);
        }
        place = length ? place : MIN(next, both->disk.len - 1);
        next = place + length;
        for (size_t end = line + MAX(length, 1); line < end; line++)
            numbers->items[both->program.items[line].number - 1] = both->disk.items[place++].number;
    }
}

DiskLines disk_lines_find(Arena *arena, const char *name, Bytes input, bool as_saved)
{
    AUTO_ARENA Arena scratch = {0};
    AUTO_ERROR Error refused = {0};
    DiskLines numbers = {0};
    Source saved, program;
    if (!notebook_decode(&scratch, name, input, &saved, &refused) ||
        !(as_saved ? intake_read_saved : intake_read)(&scratch, name, input, &program, &refused))
        return numbers;
    bool same = !program.steps.len;
    for (size_t at = 0; at < program.text.size; at++)
        if (!at || program.text.data[at - 1] == '\n')
            VEC_PUSH(arena, &numbers, same ? (int)numbers.len + 1 : 0);
    if (same || !numbers.len)
        return numbers;
    Alignment both = {.disk = lines_on_disk(&scratch, saved.text)};
    add_lines(&scratch, &both.program, program.text, 1, 1);
    align(&both, &numbers);
    for (size_t at = 0; at < numbers.len; at++)
        if (!numbers.items[at])
            numbers.items[at] = at ? numbers.items[at - 1] : 1;
    return numbers;
}

int disk_lines_at(const DiskLines *lines, int line)
{
    return line < 1 || !lines->len ? 1 : lines->items[MIN((size_t)line, lines->len) - 1];
}
