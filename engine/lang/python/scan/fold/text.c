#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/walk.h"

#include <ctype.h>

enum { MOST_PIECES = 256, LAST_CODEPOINT = 0x10ffff };

Value fold_concatenate(Scan *scan, const CallArgs *args)
{
    buf_resize(&scan->joining, 0);
    for (size_t i = 0; i < args->len; i++)
        hole_add_value(scan, &scan->joining, args->items[i].value);
    return hole_finish(scan, &scan->joining, 0);
}

/* The digits of a number stay unknown: text that is built from numbers is computed, not written. */
Value fold_str(Scan *scan, const CallArgs *args)
{
    Value value = args_at(args, 0);
    if (value.kind == VALUE_ABSENT)
        return hole_literal("");
    if (value.kind != VALUE_TEXT && value.kind != VALUE_UNKNOWN)
        return fold_field(scan, value, value.kind == VALUE_OBJECT);
    value.flags &= (uint16_t)~IS_PATH;
    return value;
}

Value fold_chr(Scan *scan, const CallArgs *args)
{
    Value code = args_at(args, 0);
    if (code.kind != VALUE_INTEGER || code.integer < 0 || code.integer > LAST_CODEPOINT)
        return origin_spelled(scan, args);
    AUTO_BUF Buf out = {0};
    text_add_codepoint(&out, (int32_t)code.integer);
    return hole_finish(scan, &out, 0);
}

Value fold_number(Scan *scan, const CallArgs *args)
{
    Value value = args_at(args, 0);
    bool same =
        text_equal(args->name, "int") && (value.kind == VALUE_INTEGER || value.flags & IS_OWN_PID);
    return same ? value : value_unknown(scan, IS_NUMBER);
}

Value fold_first(Scan *scan, const CallArgs *args)
{
    return value_or_unknown(scan, args_at(args, 0));
}

Value fold_second(Scan *scan, const CallArgs *args)
{
    return value_or_unknown(scan, args_at(args, 1));
}

Value fold_shown(Scan *scan, const CallArgs *args)
{
    effect_shown(scan, args->rest);
    for (size_t i = 0; i < args->len; i++)
        effect_shown(scan, args->items[i].value);
    return args->discarded ? NONE_VALUE : value_derived(scan, args_at(args, 0));
}

static bool is_workable(Value text)
{
    return text.kind == VALUE_TEXT && text.size <= TEXT_LIMIT;
}

Value fold_text_join(Scan *scan, const CallArgs *args)
{
    Value iterable = args_at(args, 0);
    const Values *items = collection_exact(iterable);
    if (!items || items->len > MOST_PIECES) {
        effect_shown(scan, iterable);
        return value_derived_from_args(scan, args);
    }
    ArgsBuilder parts = {0};
    scan->fuel -= (int64_t)items->len;
    for (size_t i = 0; i < items->len; i++) {
        if (i)
            call_add(scan, &parts, (Argument){args->self});
        call_add(scan, &parts, (Argument){items->items[i]});
    }
    return args_fold(scan, fold_concatenate, &parts.args);
}

Value fold_text_replace(Scan *scan, const CallArgs *args)
{
    Value text = args->self, old = args_at(args, 0), replacement = args_at(args, 1);
    if (!is_workable(text) || !hole_is_ascii(scan, old) || !old.size || args->len != 2)
        return value_derived_from_args(scan, args);
    AUTO_BUF Buf out = {0};
    const char *at = text.text, *end = at + text.size;
    for (const char *found; (found = memmem(at, (size_t)(end - at), old.text, old.size));
         at = found + old.size) {
        buf_add(&out, at, (size_t)(found - at));
        hole_add_value(scan, &out, replacement);
    }
    buf_add(&out, at, (size_t)(end - at));
    /* Holes that went through a change no longer stand for the same values. */
    return value_another(scan, hole_finish(scan, &out, 0));
}

Value fold_text_strip(Scan *scan, const CallArgs *args)
{
    Value text = args->self, set = args->len ? args_at(args, 0) : hole_literal(" \t\n\r\f\v");
    if (!is_workable(text) || !hole_is_ascii(scan, set))
        return value_derived_from_args(scan, args);
    size_t start = 0, end = text.size;
    while (args->name[0] != 'r' && start < end && memchr(set.text, text.text[start], set.size))
        start++;
    while (args->name[0] != 'l' && start < end && memchr(set.text, text.text[end - 1], set.size))
        end--;
    return hole_renew(scan, hole_view(text.text + start, end - start, 0));
}

bool fold_is_bare_name(Value text)
{
    if (!is_workable(text) || hole_holds(text, "/") || hole_holds(text, ".."))
        return false;
    unsigned kinds = hole_kinds(hole_bytes(text));
    return kinds && !(kinds & ~(1U << HOLE_ENTRY | 1U << HOLE_PID));
}

/* Letter case and padding, which leave a name a name. */
Value fold_text_restyle(Scan *scan, const CallArgs *args)
{
    Value fill = args_at(args, 1);
    bool plain = fill.kind == VALUE_ABSENT ||
                 (hole_is_ascii(scan, fill) && fill.size == 1 && !strchr("/.", fill.text[0]));
    return plain && fold_is_bare_name(args->self) ? hole_new(scan, HOLE_ENTRY, 0)
                                                  : value_derived_from_args(scan, args);
}

Value fold_text_case(Scan *scan, const CallArgs *args)
{
    if (!hole_is_ascii(scan, args->self))
        return fold_text_restyle(scan, args);
    AUTO_BUF Buf out = {0};
    const unsigned char *text = (const unsigned char *)args->self.text;
    bool title = text_equal(args->name, "title"),
         first = title || text_equal(args->name, "capitalize");
    for (size_t i = 0; i < args->self.size; i++) {
        bool upper = args->name[0] == 'u' || (i ? title && !isalpha(text[i - 1]) : first);
        buf_add_char(&out, (char)(upper ? toupper : tolower)(text[i]));
    }
    return hole_finish(scan, &out, 0);
}

Value fold_text_affix(Scan *scan, const CallArgs *args)
{
    Value text = args->self, affix = args_at(args, 0);
    if (!is_workable(text) || !hole_is_ascii(scan, affix) || affix.size > text.size)
        return value_derived_from_args(scan, args);
    size_t rest = text.size - affix.size;
    bool prefix = text_equal(args->name, "removeprefix");
    if (memcmp(text.text + (prefix ? 0 : rest), affix.text, affix.size) != 0)
        return hole_renew(scan, text);
    return hole_view(text.text + (prefix ? affix.size : 0), rest, 0);
}

/* encode, decode and bytes() */
Value fold_text_recode(Scan *scan, const CallArgs *args)
{
    Value text = args_subject(args, NULL);
    Value coding = args_get(args, args->self.kind == VALUE_ABSENT, "encoding");
    const char *name = coding.kind == VALUE_ABSENT ? "utf8" : hole_known(scan, coding);
    bool same = text.kind == VALUE_TEXT && name &&
                text_is_among(name, "utf8 utf-8 utf_8 UTF-8 UTF8 ascii ASCII");
    return same ? text : value_derived_from_args(scan, args);
}

/* With a function it is the decorator itself, and otherwise it makes one: @cache, @cache(8). */
Value fold_decorator(Scan *scan, const CallArgs *args)
{
    Value first = args_at(args, 0);
    bool applied = value_may_be(first, VALUE_FUNCTION) || value_may_be(first, VALUE_CLASS) ||
                   value_is_live(first);
    if (applied && !text_equal(args->name, "wraps"))
        return first;
    return library_value_of(scan, "functools.update_wrapper");
}
