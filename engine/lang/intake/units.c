#include "engine/lang/intake/units.h"

static Unit unit_at(Bytes line)
{
    static struct {
        UnitKind kind;
        Pattern start; /* its group is the name */
    } forms[] = {
        {UNIT_GUARD, {"^if ?\\(?(?:__name__ ?==|require\\.main ?==)"}},
        {UNIT_IMPORT, {"^(?:import |from [\\w.]++ import|(?:const|let|var) [^=]++= require\\()"}},
        {UNIT_IDLE, {"^(?:[rR]?[\"']|\\.\\.\\.|pass$|(?:module\\.)?exports\\b|export \\{)"}},
        {UNIT_CLASS, {"^(?:export (?:default )?)?class (\\w++)"}},
        {UNIT_FUNCTION,
         {"^(?:export (?:default )?)?(?:static )?(?:async )?(?|(?:def|function\\*?) ++([\\w-]++)|"
          "(?:const|let|var) (\\w++) = (?:async )?(?:function|(?:\\([^()]*+\\)|\\w++) =>)|"
          "(?!(?:if|for|while|switch)\\b)([\\w-]++) ?\\([^()]*+\\) *+\\{)"}},
        {UNIT_VALUE, {"^(?:export )?(?:(?:const|let|var) )?(\\w++)(?:: [^=]++)? *+=(?!=)"}},
    };
    PatternMatch match;
    for (size_t at = 0; at < ARRAY_LEN(forms); at++)
        if (pattern_take(&forms[at].start, &(Bytes){line.data, line.size}, &match))
            return (Unit){forms[at].kind, match.group[1]};
    return (Unit){UNIT_ACTION};
}

static bool is_comment(Bytes line)
{
    return line_starts_with_any(line, "#*") || line_starts(line, "//") || line_starts(line, "/*");
}

Units units_read(Arena *arena, const Language *language, Bytes text)
{
    AUTO_ARENA Arena scratch = {0};
    CodeSpans spans = language->spans ? language->spans(&scratch, text) : (CodeSpans){0};
    Units units = {0};
    size_t margin = SIZE_MAX, span = 0;
    Bytes decorators = {0};
    for (Bytes rest = text, line; line_next(&rest, &line);) {
        size_t offset = line_before(text, line).size;
        while (span < spans.len && spans.items[span].end <= offset)
            span++;
        bool in_string = span < spans.len && spans.items[span].start < offset;
        Bytes code = line_trimmed(line);
        bool is_deeper = in_string || line_indent(line) > margin;
        if (!code.size || (is_comment(code) && !is_deeper))
            continue;
        if (margin == SIZE_MAX)
            margin = line_indent(line);
        if (is_deeper || line_starts_with_any(code, ")]}{")) {
            Unit *last = units.len && !decorators.data ? &units.items[units.len - 1] : NULL;
            if (last) {
                last->text = line_before(last->text, rest);
                last->head = line_before(last->head, rest);
            }
        } else if (line_starts(code, "@")) {
            decorators = decorators.data ? decorators : line;
        } else {
            Unit unit = unit_at(code);
            unit.head = line_before(line, rest);
            unit.text = line_before(decorators.data ? decorators : line, rest);
            decorators = (Bytes){0};
            VEC_PUSH(arena, &units, unit);
        }
    }
    return units;
}

Units units_within(Arena *arena, const Language *language, const Unit *unit)
{
    Bytes body = unit->head, line;
    line_next(&body, &line);
    Bytes last = lines_last_filled(body, bytes_of(""));
    if (line_starts(line_unindented(last), "}") && line_indent(last) <= line_indent(line))
        body = line_before(body, last);
    return units_read(arena, language, body);
}

bool units_have(const Units *units, UnitKind kind)
{
    VEC_EACH (unit, units)
        if (unit->kind == kind)
            return true;
    return false;
}

bool units_act(const Units *units)
{
    return units_have(units, UNIT_ACTION) || units_have(units, UNIT_GUARD);
}

bool unit_is_definition(const Unit *unit)
{
    return unit->kind >= UNIT_FUNCTION;
}

size_t units_find(const Units *units, Bytes name, const Unit **found)
{
    size_t count = 0;
    VEC_EACH (unit, units)
        if (name.size && bytes_equal(unit->name, name)) {
            *found = unit;
            count++;
        }
    return count;
}
