/* f-strings, %, str.format and string.Template. */
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/walk.h"

#include <ctype.h>

Value fold_field(Scan *scan, Value value, bool plain)
{
    effect_shown(scan, value);
    if (value.kind == VALUE_OBJECT)
        value = object_as_text(scan, value, "__str__");
    if (plain && value.kind != VALUE_ABSENT)
        return value;
    if (value.kind == VALUE_INTEGER)
        return (Value){.kind = VALUE_UNKNOWN, .flags = IS_NUMBER, .part = (uint64_t)value.integer};
    return value.kind == VALUE_UNKNOWN && value.flags & IS_NUMBER ? value
                                                                  : value_derived(scan, value);
}

Value fold_formatted(Scan *scan, Value value, Value format)
{
    if (hole_equals(format, "c"))
        return args_fold(scan, fold_chr, ONE_ARG(value));
    return fold_field(scan, value, format.kind == VALUE_ABSENT || hole_equals(format, "s"));
}

static void add_literal(Scan *scan, ArgsBuilder *parts, const char *start, const char *end)
{
    scan->fuel--;
    if (end > start)
        call_add(scan, parts, (Argument){hole_view(start, (size_t)(end - start), 0)});
}

static const char *find(const char *at, const char *end, const char *any_of)
{
    if (at < end && !any_of[1]) {
        const char *found = memchr(at, *any_of, (size_t)(end - at));
        return found ? found : end;
    }
    while (at < end && !(*at && strchr(any_of, *at)))
        at++;
    return at;
}

static Value percent_value(Scan *scan, Value values, int64_t index)
{
    if (values.kind == VALUE_LIST && !values.list->is_dict)
        return collection_get(scan, values.list, value_integer(index));
    return index ? value_derived(scan, values) : values;
}

Value fold_percent(Scan *scan, Value format, Value values)
{
    if (format.size > TEXT_LIMIT)
        return value_unknown(scan, IS_LOST);
    ArgsBuilder parts = {0};
    const char *at = format.text, *end = at + format.size;
    for (int64_t index = 0; at < end;) {
        const char *field = find(at, end, "%");
        add_literal(scan, &parts, at, field);
        if (end - field < 2)
            break;
        const char *flags = field[1] == '(' ? find(field, end - 1, ")") + 1 : field + 1;
        const char *type = find(flags, end, "%sdirafFeEgGxXocub");
        at = type + (type < end);
        if (type == end || *type == '%') {
            add_literal(scan, &parts, field, field + 1);
            continue;
        }
        Value value =
            field[1] == '('
                ? item_get(scan, values, hole_view(field + 2, (size_t)(flags - field - 3), 0))
                : percent_value(scan, values, index++);
        bool plain = type == flags && strchr("sdi", *type);
        call_add(scan, &parts,
                 (Argument){*type == 'c' ? fold_formatted(scan, value, hole_view(type, 1, 0))
                                         : fold_field(scan, value, plain)});
    }
    return args_fold(scan, fold_concatenate, &parts.args);
}

/* The value that a field names before any dot, bracket, conversion or format. */
static Value named_value(Scan *scan, const CallArgs *args, const char *name, size_t size, int *next)
{
    enum { MOST_DIGITS = 4, DECIMAL = 10 };
    const char *word = arena_copy(&scan->arena, name, size);
    if (text_equal(args->name, "format_map"))
        return item_get(scan, args_at(args, 0), hole_literal(word));
    scan->fuel -= (int64_t)args->len / 8;
    if (!size)
        return args_at(args, (*next)++);
    if (size <= MOST_DIGITS && isdigit((unsigned char)*word))
        return args_at(args, (int)strtol(word, NULL, DECIMAL));
    return args_get(args, -1, word);
}

/* "{0.environ}" looks into its argument as code would. */
static Value follow_dots(Scan *scan, Value value, const char *at, const char *end)
{
    while (at < end && (*at == '.' || *at == '[') && value.kind != VALUE_ABSENT) {
        const char *stop = find(at + 1, end, *at == '[' ? "]" : ".[!:");
        Value name = hole_view(at + 1, (size_t)(stop - at - 1), 0);
        value =
            *at == '[' ? item_get(scan, value, name) : dynamic_lookup(scan, value, name, ABSENT);
        at = stop + (*at == '[' && stop < end);
    }
    return value;
}

Value fold_format(Scan *scan, const CallArgs *args)
{
    Value format = args->self;
    if (format.kind != VALUE_TEXT || format.size > TEXT_LIMIT)
        return value_either(scan, fold_shown(scan, args), value_derived(scan, format));
    ArgsBuilder parts = {0};
    const char *at = format.text, *end = at + format.size;
    for (int next = 0; at < end;) {
        const char *brace = find(at, end, "{}");
        bool doubled = end - brace >= 2 && brace[1] == *brace;
        add_literal(scan, &parts, at, brace + doubled);
        if (end - brace < 2)
            break;
        if (doubled || *brace == '}') {
            at = brace + 1 + doubled;
            continue;
        }
        const char *close = find(brace, end, "}"), *name_end = find(brace, close, ".[!:");
        Value value = named_value(scan, args, brace + 1, (size_t)(name_end - brace - 1), &next);
        value = follow_dots(scan, value, name_end, close);
        const char *mark = find(brace, close, "!:");
        Value spec = mark < close ? hole_view(mark + 1, (size_t)(close - mark - 1), 0) : ABSENT;
        call_add(scan, &parts, (Argument){fold_formatted(scan, value, spec)});
        at = close + (close < end);
    }
    return args_fold(scan, fold_concatenate, &parts.args);
}

Value fold_dollars(Scan *scan, Value text, bool doubles, FoldLookup *lookup, const CallArgs *args)
{
    if (text.kind != VALUE_TEXT || text.size > TEXT_LIMIT)
        return value_derived_from_args(scan, args);
    ArgsBuilder parts = {0};
    for (const char *at = text.text, *end = at + text.size; at < end;) {
        const char *dollar = find(at, end, "$");
        bool braced = end - dollar > 1 && dollar[1] == '{';
        const char *name = dollar + (dollar < end) + braced, *after = name;
        while (after < end && (isalnum((unsigned char)*after) || *after == '_'))
            after++;
        add_literal(scan, &parts, at, after == name ? name : dollar);
        if (after > name)
            call_add(scan, &parts,
                     (Argument){lookup(scan, args, hole_view(name, (size_t)(after - name), 0))});
        at = after + (after < end && (after > name ? braced : doubles && *after == '$'));
    }
    return args_fold(scan, fold_concatenate, &parts.args);
}

/* Its text stands for it. */
Value fold_template(Scan *scan, const CallArgs *args)
{
    Value text = args_get(args, 0, "template");
    return hole_known(scan, text) ? text : value_derived_from_args(scan, args);
}

static Value substituted(Scan *scan, const CallArgs *args, Value name)
{
    scan->fuel -= (int64_t)args->len / 8;
    const char *word = hole_known(scan, name);
    Value value = args_get(args, BY_KEYWORD, word);
    if (value.kind == VALUE_ABSENT || args->rest.kind != VALUE_ABSENT) {
        Value item = item_get(scan, args_at(args, 0), name);
        if (text_equal(args->name, "safe_substitute") && item.kind == VALUE_UNKNOWN)
            item =
                value_either(scan, item, hole_literal(arena_printf(&scan->arena, "${%s}", word)));
        value = value_add(scan, value, item);
    }
    return fold_field(scan, value, true);
}

Value fold_substitute(Scan *scan, const CallArgs *args)
{
    return fold_dollars(scan, args->self, true, substituted, args);
}
