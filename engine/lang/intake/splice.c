#include "engine/lang/intake/splice.h"

#include "engine/base/text.h"

enum { MOST_DEFINITIONS = 200, MOST_WORK = 100 * 1000 * 1000 };

bool splice_is_abridged(Bytes code)
{
    static Pattern gap = {"(?im)^[ \\t]*+(?:(?:#|//|/\\*)[ (\\[]*+(?:\\.\\.\\.|…|(?:the )?rest of|"
                          "[^\\n]{0,60}\\b(?:(?:stays?|remains?) (?:the same|unchanged)|as before|"
                          "code (?:goes )?here)\\b)|\\.\\.\\.[ \\t]*+(?:#|$))"};
    return pattern_finds(&gap, code);
}

static Bytes margin_of(Bytes text)
{
    Bytes first = lines_find(text, line_is_statement);
    first = first.data ? first : text;
    return (Bytes){first.data, strspn(first.data, " \t")};
}

Bytes splice_replace(Arena *arena, Bytes file, Bytes place, Bytes code)
{
    AUTO_BUF Buf out = {0};
    Bytes margin = margin_of(line_onward(file, place)), own = margin_of(code);
    buf_add(&out, file.data, line_before(file, place).size);
    if (out.size && !line_ends(buf_bytes(&out), "\n"))
        buf_add_char(&out, '\n');
    for (Bytes line; line_next(&code, &line);) {
        bool moves = line.size > own.size && memcmp(line.data, own.data, own.size) == 0;
        buf_add(&out, margin.data, moves ? margin.size : 0);
        line_add(&out, line_skip(line, moves ? own.size : 0));
    }
    Bytes rest = line_skip(line_onward(file, place), place.size);
    buf_add(&out, rest.data, rest.size);
    return arena_bytes(arena, buf_bytes(&out));
}

static bool next_filled(Bytes *rest, Bytes *line)
{
    while (line_next(rest, line))
        if (line_trimmed(*line).size)
            return true;
    return false;
}

size_t splice_find(Bytes file, Bytes lines, Bytes *found)
{
    size_t count = 0, work = 0;
    if (!lines_count_filled(lines))
        return 0;
    for (Bytes start; next_filled(&file, &start);) {
        Bytes rest = {start.data, line_before(start, file).size + file.size}, wanted = lines, a, b;
        bool same = true;
        while (same && next_filled(&wanted, &a))
            same = next_filled(&rest, &b) && bytes_equal(line_trimmed(a), line_trimmed(b));
        if ((work += line_before(lines, wanted).size) > MOST_WORK)
            return 0;
        if (same)
            *found = line_before(start, rest);
        count += same;
    }
    return count;
}

/* At the top of the file; or else, and for what takes `self`, in its classes. */
static size_t find_namesake(Arena *arena, const Language *language, const Units *units,
                            const Unit *unit, const Unit **found)
{
    static Pattern method = {"^[^(]*+\\(\\s*+(?:self|cls)\\b"};
    bool is_method = unit->kind == UNIT_FUNCTION && pattern_finds(&method, unit->head);
    size_t count = is_method ? 0 : units_find(units, unit->name, found);
    if (count || unit->kind != UNIT_FUNCTION)
        return count;
    VEC_EACH (class, units)
        if (class->kind == UNIT_CLASS &&
            memmem(class->text.data, class->text.size, unit->name.data, unit->name.size)) {
            Units members = units_within(arena, language, class);
            count += units_find(&members, unit->name, found);
        }
    return count;
}

size_t splice_count_known(const Language *language, Bytes file, const Units *code)
{
    AUTO_ARENA Arena arena = {0};
    Units units = {0};
    size_t count = 0;
    const Unit *found;
    VEC_EACH (unit, code) {
        if (!unit_is_definition(unit) || unit >= code->items + MOST_DEFINITIONS ||
            !memmem(file.data, file.size, unit->name.data, unit->name.size))
            continue;
        units = units.len ? units : units_read(&arena, language, file);
        count += find_namesake(&arena, language, &units, unit, &found) > 0;
    }
    return count;
}

static Bytes end_of(Bytes text)
{
    return line_skip(text, text.size);
}

/* An import goes after the others, a value before the definitions, and a definition after them. */
static Bytes add_unit(Arena *arena, Bytes file, const Units *units, const Unit *unit,
                      bool is_member)
{
    const Unit *after = NULL;
    bool is_early = !unit_is_definition(unit), is_past = false;
    VEC_EACH (other, units) {
        is_past |= is_early && (unit_is_definition(other) || other->kind <= UNIT_GUARD ||
                                (unit->kind == UNIT_IMPORT && other->kind == UNIT_VALUE));
        if (!is_past && (is_early || unit_is_definition(other) || other->kind == UNIT_IMPORT))
            after = other;
    }
    Bytes place = after        ? end_of(after->text)
                  : units->len ? (Bytes){units->items->text.data, 0}
                               : end_of(file);
    const char *gap = is_early ? "" : is_member || line_has(unit->text, "{\n") ? "\n" : "\n\n";
    /* Its margin is that of its neighbours. */
    Bytes model = units->len ? units->items->text : bytes_of("");
    Bytes copy = arena_bytes(arena, model), before = line_before(file, place);
    return bytes_of(arena_printf(arena, "%.*s%s%s%s%s%s", (int)before.size, before.data,
                                 before.size && !line_ends(before, "\n") ? "\n" : "",
                                 after ? gap : "",
                                 splice_replace(arena, copy, copy, unit->text).data,
                                 after      ? ""
                                 : is_early ? "\n"
                                            : gap,
                                 place.data));
}

/* `class` names the one whose member this is, or is empty. */
static bool put_unit(Arena *arena, const Language *language, Bytes *file, Bytes class,
                     const Unit *unit, Error *error)
{
    Units units = units_read(arena, language, *file);
    const Unit *old = NULL;
    Bytes place;
    if (class.size && units_find(&units, class, &old))
        units = units_within(arena, language, old);
    size_t count = class.size ? units_find(&units, unit->name, &old)
                              : find_namesake(arena, language, &units, unit, &old);
    if (unit->kind == UNIT_IDLE ||
        (unit->kind == UNIT_IMPORT && splice_find(*file, unit->text, &place)))
        return true;
    if (count > 1)
        return error_set(error, "it defines %.*s %zu times; ask for the change as a diff",
                         (int)unit->name.size, unit->name.data, count);
    /* A class that is given again may have only the members that change. */
    if (count && unit->kind == UNIT_CLASS && !class.size) {
        Units members = units_within(arena, language, unit);
        VEC_EACH (member, &members)
            if (member->kind > UNIT_IDLE && member < members.items + MOST_DEFINITIONS &&
                !put_unit(arena, language, file, unit->name, member, error))
                return false;
        return true;
    }
    if (splice_is_abridged(unit->text) && !(count && splice_is_abridged(old->text)))
        return error_set(error, "the answer leaves out a part of %.*s; ask for all of it",
                         (int)unit->name.size, unit->name.data);
    /* A decorator that the answer does not repeat stays. */
    *file = !count ? add_unit(arena, *file, &units, unit, class.size)
                   : splice_replace(arena, *file,
                                    unit->text.data == unit->head.data ? old->head : old->text,
                                    unit->text);
    return true;
}

bool splice_definitions(Arena *arena, const Language *language, Bytes *file, const Units *code,
                        Error *error)
{
    if (code->len > MOST_DEFINITIONS)
        return error_set(error, "the answer has more than %d definitions; ask for a diff",
                         MOST_DEFINITIONS);
    VEC_EACH (unit, code) {
        AUTO_ARENA Arena scratch = {0};
        Bytes text = *file;
        if (!put_unit(&scratch, language, &text, bytes_of(""), unit, error))
            return false;
        *file = text.data == file->data ? text : arena_bytes(arena, text);
    }
    return true;
}
