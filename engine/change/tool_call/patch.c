#include "engine/change/tool_call/patch.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"

#include <string.h>
#include <utf8proc.h>

enum { MOST_COMPARISONS = 50 * 1000 * 1000, MOST_LINES = 500 * 1000 };

/* Codex looks for lines in each of these ways in turn, and takes the first place that fits. */
typedef enum { EXACT, RIGHT_TRIMMED, TRIMMED, PLAIN_PUNCTUATION, LENIENCY_COUNT } Leniency;

typedef struct {
    const char *forms[LENIENCY_COUNT];
    const char *ending;
} Line;

typedef VEC(Line) Lines;

typedef struct {
    const Line *heading; /* what followed @@, or NULL */
    Strings body;        /* each begins with a space, + or - */
    bool at_end;
} Chunk;

typedef struct {
    Effects *effects;
    const char *folder;
    Lines lines;
    size_t at;
    long comparisons;
} Patch;

static bool is_space(int32_t code)
{
    utf8proc_category_t category = utf8proc_category(code);
    return (code >= '\t' && code <= '\r') || code == 0x85 || category == UTF8PROC_CATEGORY_ZS ||
           category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

static char plain_form(int32_t code)
{
    static const struct {
        int32_t first, last;
        char plain;
    } ranges[] = {{0x2010, 0x2015, '-'}, {0x2212, 0x2212, '-'}, {0x2018, 0x201b, '\''},
                  {0x201c, 0x201f, '"'}, {0xa0, 0xa0, ' '},     {0x2002, 0x200a, ' '},
                  {0x202f, 0x202f, ' '}, {0x205f, 0x205f, ' '}, {0x3000, 0x3000, ' '}};
    for (size_t at = 0; code > 0x7f && at < ARRAY_LEN(ranges); at++)
        if (code >= ranges[at].first && code <= ranges[at].last)
            return ranges[at].plain;
    return 0;
}

static Line line_of(Arena *arena, const char *text)
{
    size_t size = strlen(text), start = 0, end = 0, used = 0;
    int32_t code;
    for (size_t at = 0, step; at < size; at += step) {
        step = text_next((Bytes){text + at, size - at}, &code);
        if (code < 0 || !is_space(code)) {
            start = end ? start : at;
            end = at + step;
        }
    }
    char *plain = arena_alloc(arena, end - start + 1);
    for (size_t at = start, step; at < end; at += step) {
        step = text_next((Bytes){text + at, end - at}, &code);
        plain[used] = plain_form(code);
        if (!plain[used])
            memcpy(plain + used, text + at, step);
        used += plain_form(code) ? 1 : step;
    }
    const char *trimmed = end == size ? text : arena_copy(arena, text, end);
    return (Line){{text, trimmed, trimmed + start, plain}, ""};
}

/* False if there are too many. In a file, a carriage return by itself ends a line too. */
static bool split(Arena *arena, const char *text, bool is_file, Lines *lines)
{
    while (*text && lines->len < MOST_LINES) {
        size_t size = strcspn(text, is_file ? "\r\n" : "\n");
        size -= size && text[size - 1] == '\r';
        Line line = line_of(arena, arena_copy(arena, text, size));
        text += size;
        line.ending = text_starts(text, "\r\n") ? "\r\n" : *text == '\r' ? "\r" : *text ? "\n" : "";
        text += strlen(line.ending);
        VEC_PUSH(arena, lines, line);
    }
    return !*text;
}

static bool seek(Patch *patch, const Lines *file, const Line *wanted, size_t count, bool at_end,
                 size_t *place)
{
    if (!count || count > file->len)
        return !count;
    size_t last = file->len - count, first = at_end && last > *place ? last : *place;
    for (int form = 0; form < LENIENCY_COUNT; form++)
        for (size_t at = first; at <= last; at++) {
            size_t same = 0;
            while (same < count && patch->comparisons++ < MOST_COMPARISONS &&
                   text_equal(file->items[at + same].forms[form], wanted[same].forms[form]))
                same++;
            if (same == count) {
                *place = at;
                return true;
            }
        }
    return false;
}

/* A file as it is being rewritten. Its first `done` lines are behind. */
typedef struct {
    Lines lines;
    const char *ending;
    size_t done, cursor;
    Buf out, appended;
} Rewrite;

static void keep_until(Rewrite *file, size_t end)
{
    for (; file->done < end; file->done++) {
        const Line *line = &file->lines.items[file->done];
        buf_add_text(&file->out, line->forms[EXACT]);
        buf_add_text(&file->out, *line->ending ? line->ending : file->ending);
    }
}

static bool apply_chunk(Patch *patch, const Chunk *chunk, Rewrite *file)
{
    Arena *arena = &patch->effects->arena;
    if (chunk->heading && !seek(patch, &file->lines, chunk->heading, 1, false, &file->cursor))
        return false;
    file->cursor += chunk->heading != NULL;
    Lines old = {0};
    VEC_EACH (text, &chunk->body)
        if (**text != '+')
            VEC_PUSH(arena, &old, line_of(arena, *text + 1));
    /* Lines with nothing to place them by go at the end, whatever the heading. */
    if (!old.len) {
        VEC_EACH (text, &chunk->body)
            buf_printf(&file->appended, "%s%s", *text + 1, file->ending);
        return true;
    }
    /* A last empty line may stand for the file's last line end. */
    if (!seek(patch, &file->lines, old.items, old.len, chunk->at_end, &file->cursor) &&
        (*old.items[--old.len].forms[EXACT] ||
         !seek(patch, &file->lines, old.items, old.len, chunk->at_end, &file->cursor)))
        return false;
    keep_until(file, file->cursor);
    file->cursor += old.len;
    VEC_EACH (text, &chunk->body) {
        if (**text == '+')
            buf_printf(&file->out, "%s%s", *text + 1, file->ending);
        else if (file->done < file->cursor && **text == '-')
            file->done++;
        else if (file->done < file->cursor)
            keep_until(file, file->done + 1);
    }
    return true;
}

/* The rest of the present line, if it begins so; the line is then behind. */
static const char *take(Patch *patch, Leniency form, const char *start)
{
    const char *text =
        patch->at < patch->lines.len ? patch->lines.items[patch->at].forms[form] : "";
    if (!text_starts(text, start))
        return NULL;
    patch->at++;
    return text + strlen(start);
}

static bool read_chunk(Patch *patch, Chunk *chunk)
{
    Arena *arena = &patch->effects->arena;
    size_t start = patch->at;
    const char *heading = take(patch, RIGHT_TRIMMED, "@@");
    *chunk = (Chunk){0};
    if (heading && *heading) {
        Line *line = ARENA_NEW(arena, Line);
        *line = line_of(arena, heading + 1);
        chunk->heading = line;
    }
    for (; patch->at < patch->lines.len; patch->at++) {
        const char *text = patch->lines.items[patch->at].forms[EXACT];
        if (!strchr(" +-", *text))
            break;
        VEC_PUSH(arena, &chunk->body, *text ? text : " ");
    }
    chunk->at_end = take(patch, RIGHT_TRIMMED, "*** End of File");
    while (chunk->at_end && patch->at < patch->lines.len &&
           !*patch->lines.items[patch->at].forms[TRIMMED])
        patch->at++;
    return patch->at > start;
}

static void update_file(Patch *patch, const char *path)
{
    Effects *effects = patch->effects;
    const char *moved = take(patch, RIGHT_TRIMMED, "*** Move to: "), *why;
    const char *target = moved ? path_join(&effects->arena, patch->folder, moved) : path;
    Bytes before = effects_read(effects, path, INTAKE_LIMIT, &why);
    Rewrite file = {0};
    if (!why && !before.data)
        why = "the file does not exist";
    else if (!why && (strlen(before.data) != before.size ||
                      !split(&effects->arena, before.data, true, &file.lines)))
        why = "the file is not text, or has too many lines";
    file.ending = file.lines.len && *file.lines.items->ending ? file.lines.items->ending : "\n";
    Chunk chunk;
    for (int number = 1; read_chunk(patch, &chunk); number++)
        if (!why && !apply_chunk(patch, &chunk, &file))
            why = arena_printf(&effects->arena, "the lines of change %d were not found in the file",
                               number);
    keep_until(&file, file.lines.len);
    buf_add_text(&file.out, buf_text(&file.appended));
    if (moved)
        effects_add(effects, FILE_REMOVED, path);
    if (why)
        effects_add(effects, FILE_BAD_EDIT, target)->why = why;
    else
        effects_write(effects, target, buf_bytes(&file.out));
    buf_free(&file.out);
    buf_free(&file.appended);
}

static void add_file(Patch *patch, const char *path)
{
    AUTO_BUF Buf text = {0};
    for (const char *line; (line = take(patch, EXACT, "+"));)
        buf_printf(&text, "%s\n", line);
    effects_write(patch->effects, path, buf_bytes(&text));
}

static void delete_file(Patch *patch, const char *path)
{
    effects_add(patch->effects, FILE_REMOVED, path);
}

static bool apply_section(Patch *patch, Error *error)
{
    static const struct {
        const char *marker;
        void (*apply)(Patch *patch, const char *path);
    } sections[] = {{"*** Add File: ", add_file},
                    {"*** Update File: ", update_file},
                    {"*** Delete File: ", delete_file}};
    for (size_t at = 0; at < ARRAY_LEN(sections); at++) {
        const char *name = take(patch, TRIMMED, sections[at].marker);
        if (name) {
            sections[at].apply(patch, path_join(&patch->effects->arena, patch->folder, name));
            return effects_in_bounds(patch->effects, error);
        }
    }
    return !*patch->lines.items[patch->at++].forms[TRIMMED] ||
           error_set(error, "line %zu of the patch is neither a file's heading nor a change",
                     patch->at);
}

static bool drop_last(Patch *patch, const char *text)
{
    bool is = patch->at < patch->lines.len &&
              text_equal(patch->lines.items[patch->lines.len - 1].forms[TRIMMED], text);
    patch->lines.len -= is;
    return is;
}

bool patch_apply(Effects *effects, const char *folder, const char *text, Error *error)
{
    Patch patch = {effects, folder};
    if (!split(&effects->arena, text + strspn(text, " \t\r\n"), false, &patch.lines))
        return error_set(error, "the patch has more than %d lines; split it", MOST_LINES);
    while (drop_last(&patch, ""))
        continue;
    /* Some models wrap it as a here-document. */
    if (take(&patch, EXACT, "<<"))
        drop_last(&patch, "EOF");
    if (!take(&patch, TRIMMED, "*** Begin Patch") || !drop_last(&patch, "*** End Patch"))
        return error_set(error, "a patch begins with `*** Begin Patch` and ends with `*** End "
                                "Patch`, and this one does not");
    take(&patch, TRIMMED, "*** Environment ID:");
    while (patch.at < patch.lines.len)
        if (!apply_section(&patch, error))
            return false;
    return true;
}
