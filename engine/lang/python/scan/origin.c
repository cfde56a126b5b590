#include "engine/lang/python/scan/origin.h"

#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/function.h"
#include "engine/lang/python/scan/own.h"

#include <ctype.h>
#include <limits.h>

enum { MOST_ATTRIBUTES = 16, MOST_DIGITS = 8, SHORTEST_CODE = 12, LONGEST_NAME = 64 };

/* What operands were seen to be, beside their value flags. */
enum { FROM_OUTSIDE = 1 << 16, FROM_WORD = 1 << 17, FROM_TEXT = 1 << 18, FROM_TELLING = 1 << 19 };

/* Their first argument says what to look for, and is no part of the result. */
static const char seeking_methods[] =
    "get pop setdefault split rsplit partition rpartition strip lstrip rstrip replace removeprefix "
    "removesuffix group find findall findtext getlist groupby relative_to";
static const char seeking_functions[] = "match fullmatch search findall finditer sub subn split";

/* Like those, these work on a plain word as a method would. */
static const char text_functions[] =
    "capwords dedent fill wrap shorten normalize lookup accumulate permutations combinations";

/* A prompt, a label, a date or a file's name, which a function more likely looks up than decodes.
 */
static bool is_plain_word(Value text)
{
    size_t digits = 0;
    for (size_t i = 0; i < text.size && i < NAME_MAX; i++) {
        unsigned char c = (unsigned char)text.text[i];
        if ((c >= 'a' && c <= 'z') || c == ' ')
            continue;
        digits += isdigit(c) != 0;
        if (isupper(c) ? i && text.text[i - 1] != ' ' : !isalnum(c) && !strchr("-_./:,?!*", c))
            return false;
    }
    return digits <= MOST_DIGITS;
}

/* It holds a word such as /etc, ~/a, ../a, file:///a or a/.ssh. */
static bool leads_out(Value text)
{
    if (text.size < 3)
        return false;
    const char *end = text.text + (text.size < PATH_MAX ? text.size : PATH_MAX) - 2;
    for (const char *at = text.text; at < end && (at = memchr(at, '/', (size_t)(end - at))); at++) {
        bool first = at == text.text || strchr(" \t\n\"'=~>", at[-1]) ||
                     (at - text.text > 1 && at[-1] == '/' && at[-2] == '/');
        bool climbs = at - text.text > 1 && at[-1] == '.' && at[-2] == '.';
        if (isalpha((unsigned char)at[1]) ? first || climbs
                                          : at[1] == '.' && isalpha((unsigned char)at[2]))
            return true;
    }
    return false;
}

/* Base64, hex or raw bytes. */
static bool is_code(Value text)
{
    bool letters = false, digits = false;
    for (size_t i = 0; text.size >= SHORTEST_CODE && i < text.size && i < NAME_MAX; i++) {
        unsigned char c = (unsigned char)text.text[i];
        if (iscntrl(c) && !isspace(c))
            return true;
        if (!isalnum(c) && !strchr("+/=_-", c))
            return false;
        letters |= isupper(c) || (c >= 'a' && c <= 'f');
        digits |= isdigit(c) != 0;
    }
    return letters && digits;
}

static bool is_telling(Scan *scan, Value text, bool holes)
{
    bool named = text.size < LONGEST_NAME && (holes || isupper((unsigned char)text.text[0])) &&
                 memchr(text.text, '_', text.size);
    return leads_out(text) || is_code(text) || (named && secrets_is_name(hole_show(scan, text)));
}

static unsigned of_new_text(Scan *scan, Value text)
{
    bool holes = text.size <= TEXT_LIMIT && hole_kinds(hole_bytes(text));
    unsigned from = holes                 ? FROM_OUTSIDE | value_taint(text)
                    : is_plain_word(text) ? FROM_WORD
                                          : FROM_TEXT;
    return is_telling(scan, text, holes) ? from | FROM_TELLING | FROM_TEXT : from;
}

/* The place goes by the bytes and not by their address: a miss costs steps, which must be the same
 * in every run. */
static unsigned of_text(Scan *scan, Value text)
{
    const unsigned char *bytes = (const unsigned char *)text.text;
    if (!text.size || (text.size == 1 && strchr("_- ", *bytes)))
        return 0;
    size_t place = text.size * 37 + bytes[text.size / 2] * 5U + bytes[text.size - 1];
    TextOrigin *last = &scan->text_origins[place % TEXT_ORIGINS];
    if (last->text != text.text || last->size != text.size)
        *last = (TextOrigin){text.text, text.size, of_new_text(scan, text)};
    return last->from;
}

static inline unsigned of_unknown(Scan *scan, Value unknown)
{
    return (unknown.flags & (IS_TAINT | IS_SEALED)) | origin_filling(scan, unknown) |
           (unknown.flags & (IS_SEALED | IS_NUMBER) ? 0 : FROM_OUTSIDE);
}

static inline unsigned of_value(Scan *scan, Value value);

/* A list of words or numbers is data like any text. Each item is looked at once. */
static unsigned of_list(Scan *scan, List *list)
{
    while (list->origin_len < list->items.len) {
        Value item = list->items.items[list->origin_len++];
        unsigned from = item.kind == VALUE_INTEGER ? FROM_TEXT : of_value(scan, item);
        list->origin |= from & FROM_WORD ? from | FROM_TEXT : from;
    }
    return list->origin;
}

static unsigned of_object(Scan *scan, const Object *object)
{
    unsigned from = FROM_OUTSIDE;
    const Slot *slot = object->attributes->first;
    for (size_t i = 0; slot && i < MOST_ATTRIBUTES; i++, slot = slot->next)
        if (slot->ever.kind == VALUE_TEXT || slot->ever.flags & IS_MADE)
            from |= of_value(scan, slot->ever) & (FROM_TELLING | IS_MADE);
    return from;
}

static OUT_OF_LINE unsigned of_compound(Scan *scan, Value value)
{
    if (scan->depth > DEEPEST_WALK)
        return IS_LOST;
    unsigned from = 0;
    scan->depth++;
    VALUE_EACH (one, value) {
        if (one->kind == VALUE_UNKNOWN)
            from |= of_unknown(scan, *one);
        else if (one->kind == VALUE_TEXT && one->flags & IS_STREAM)
            from |= of_unknown(scan, origin_contents(scan, *one));
        else if (one->kind == VALUE_TEXT)
            from |= of_text(scan, *one);
        else if (one->kind == VALUE_LIST)
            from |= of_list(scan, one->list);
        else if (one->kind == VALUE_OBJECT)
            from |= of_object(scan, one->object);
        else if (one->kind == VALUE_LIBRARY)
            from |= FROM_OUTSIDE | origin_filling(scan, *one);
    }
    scan->depth--;
    return from;
}

static inline unsigned of_value(Scan *scan, Value value)
{
    if (value.kind >= VALUE_TEXT)
        return of_compound(scan, value);
    return value.kind == VALUE_UNKNOWN ? of_unknown(scan, value) : 0;
}

static unsigned of_subject(Scan *scan, Value value)
{
    unsigned from = of_value(scan, value);
    return from & FROM_WORD ? from | FROM_TEXT : from;
}

static unsigned of_args(Scan *scan, const CallArgs *args)
{
    bool method = args->self.kind != VALUE_ABSENT;
    unsigned from = of_subject(scan, args->self) | of_value(scan, args->rest);
    for (size_t i = 0; i < args->len; i++) {
        unsigned its = of_value(scan, args->items[i].value);
        unsigned kept = its & (IS_CALLERS | IS_LOST | FROM_OUTSIDE);
        bool seeks = !i && its & ~(from | kept) && args->items->value.kind >= VALUE_TEXT &&
                     args->name &&
                     text_is_among(args->name, method ? seeking_methods : seeking_functions);
        from |= seeks ? kept : its;
    }
    bool rewords =
        (from & (FROM_WORD | FROM_OUTSIDE)) == FROM_WORD && args->name &&
        (text_is_among(args->name, seeking_functions) || text_is_among(args->name, text_functions));
    return rewords ? from | FROM_TEXT : from;
}

static Value unknown_from(Scan *scan, unsigned from)
{
    unsigned flags = from & IS_TAINT;
    if (from & (from & FROM_OUTSIDE ? FROM_TELLING : FROM_TEXT))
        flags |= IS_MADE;
    if (!(from & FROM_OUTSIDE) && from & (FROM_TEXT | IS_SEALED))
        flags |= IS_SEALED;
    return value_unknown(scan, flags);
}

Value value_derived(Scan *scan, Value from)
{
    return unknown_from(scan, of_subject(scan, from));
}

Value value_derived_from_args(Scan *scan, const CallArgs *args)
{
    return unknown_from(scan, of_args(scan, args));
}

Value origin_mixed(Scan *scan, Value from)
{
    return unknown_from(scan, of_value(scan, from) | FROM_OUTSIDE);
}

Value origin_mixed_from_args(Scan *scan, const CallArgs *args)
{
    return unknown_from(scan, of_args(scan, args) | FROM_OUTSIDE);
}

Value origin_spelled(Scan *scan, const CallArgs *args)
{
    return unknown_from(scan, of_args(scan, args) | FROM_TEXT);
}

Value origin_sealed(Scan *scan, const CallArgs *args)
{
    effect_escape_args(scan, args);
    return value_unknown(scan, IS_SEALED);
}

Value origin_picked(Value item, Value key)
{
    if (item.kind == VALUE_UNKNOWN && item.flags & IS_MADE && value_may_be(key, VALUE_UNKNOWN) &&
        !(key.flags & (IS_SEALED | IS_NUMBER)))
        item.flags |= IS_PICKED;
    return item;
}

static Bytes key_of(char hole[HOLE_SIZE], Value container)
{
    if (container.kind == VALUE_TEXT)
        return hole_bytes(container);
    if (container.kind == VALUE_LIBRARY)
        container.id = 0;
    container.flags &= IS_TAINT;
    return hole_for_unknown(hole, container);
}

/* Absent if nothing was put in. */
static Value held_in(const Map *all, Value container)
{
    char hole[HOLE_SIZE];
    const Value *held = all->len ? map_get(all, key_of(hole, container)) : NULL;
    return held ? *held : ABSENT;
}

static void put_in(Scan *scan, Map *all, Value container, Value data)
{
    char hole[HOLE_SIZE];
    scan->last_keyed = scan->clock;
    Value held = held_in(all, container), both = value_add(scan, held, data);
    if (held.kind == VALUE_ABSENT || held.flags != both.flags)
        *map_put(&scan->arena, all, arena_bytes(&scan->arena, key_of(hole, container))) =
            arena_copy(&scan->arena, &both, sizeof both);
}

void origin_fill(Scan *scan, Value container, Value data)
{
    if ((container.kind == VALUE_UNKNOWN || container.kind == VALUE_LIBRARY) &&
        !(container.flags & IS_MADE) && origin_mixed(scan, data).flags & IS_MADE)
        put_in(scan, &scan->fillings, container, value_unknown(scan, IS_MADE));
}

unsigned origin_filling(Scan *scan, Value container)
{
    bool young = container.kind == VALUE_UNKNOWN && container.id > scan->last_keyed;
    return scan->fillings.len && !young ? held_in(&scan->fillings, container).flags : 0;
}

void origin_write(Scan *scan, Value path, Value data)
{
    VALUE_EACH (one, path)
        if (one->kind == VALUE_TEXT || one->kind == VALUE_UNKNOWN)
            put_in(scan, &scan->contents, *one, value_derived(scan, data));
}

Value origin_contents(Scan *scan, Value path)
{
    Value contents = ABSENT;
    VALUE_EACH (one, path) {
        unsigned flags = held_in(&scan->contents, *one).flags;
        /* What another made may hold anything, whatever was added to it. */
        if (flags & IS_SEALED && !own_kind(scan, *one))
            flags &= IS_TAINT;
        if (one->kind != VALUE_NONE)
            contents = value_add(scan, contents,
                                 value_unknown(scan, flags | (value_taint(*one) & IS_CALLERS)));
    }
    return value_or_unknown(scan, contents);
}
