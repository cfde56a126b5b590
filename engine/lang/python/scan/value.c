#include "engine/lang/python/scan/value.h"

#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/effect.h"

#include <limits.h>

enum { MOST_CHOICES = 48, MOST_INTEGERS = 4, MOST_OBJECTS = 6, MOST_WORDS = 6 };

unsigned value_taint_within(Value value)
{
    unsigned taint = 0;
    VALUE_EACH (one, value) {
        if (one->kind == VALUE_UNKNOWN) {
            taint |= one->flags & IS_TAINT;
        } else if (one->kind == VALUE_TEXT && one->size <= TEXT_LIMIT) {
            unsigned kinds = hole_kinds(hole_bytes(*one));
            taint |= (kinds >> HOLE_CALLERS & 1 ? IS_CALLERS : 0) |
                     (kinds >> HOLE_MADE & 1 ? IS_MADE : 0) |
                     (kinds >> HOLE_PICKED & 1 ? IS_MADE | IS_PICKED : 0) |
                     (kinds >> HOLE_LOST & 1 ? IS_LOST : 0);
        }
    }
    return taint;
}

Value value_part(Scan *scan, Value whole, uint64_t which)
{
    if (whole.kind != VALUE_UNKNOWN && whole.kind != VALUE_LIBRARY)
        return value_derived(scan, whole);
    Value part = {.kind = VALUE_UNKNOWN,
                  .flags = whole.flags & (IS_TAINT | IS_SEALED),
                  .id = whole.kind == VALUE_UNKNOWN ? whole.id : 0,
                  .part = (whole.part + which + 1) * 0x9e3779b97f4a7c15U};
    if (scan->fillings.len)
        part.flags |= origin_filling(scan, whole) | origin_filling(scan, part);
    return part;
}

static inline Value choice_of(Scan *scan, const Value *items, size_t len, uint32_t id)
{
    if (len <= 1)
        return len ? items[0] : ABSENT;
    Choice *choice = arena_alloc(&scan->arena, sizeof *choice + len * sizeof *items);
    choice->len = (uint32_t)len;
    uint32_t kinds = 0;
    for (size_t i = 0; i < len; i++) {
        choice->items[i] = items[i];
        kinds |= 1U << items[i].kind;
    }
    choice->kinds = kinds;
    scan->fuel -= (int64_t)len / 4;
    return (Value){.kind = VALUE_CHOICE, .id = id, .choice = choice};
}

Value choice_without(Scan *scan, Value choice, ValueKind kind)
{
    Value items[MOST_CHOICES];
    size_t len = 0;
    VALUE_EACH (one, choice)
        if (one->kind != kind)
            items[len++] = *one;
    return choice_of(scan, items, len, choice.id);
}

static inline bool is_alike(Value a, Value b)
{
    if (a.kind != b.kind)
        return a.kind == VALUE_UNKNOWN && b.kind == VALUE_INTEGER;
    if (a.kind == VALUE_TEXT)
        return hole_same_shape(a, b);
    if (a.kind == VALUE_LIBRARY)
        return a.library == b.library && a.flags == b.flags;
    if (a.kind == VALUE_BOUND && !a.bound->args.len && !b.bound->args.len && a.flags == b.flags)
        return value_same(a.bound->callee, b.bound->callee) &&
               a.bound->args.name == b.bound->args.name &&
               value_same(a.bound->args.self, b.bound->args.self);
    return a.kind == VALUE_UNKNOWN || value_same(a, b);
}

/* The index of the first item that is alike, or `len`. The common kinds have a tight loop each. */
static inline size_t find_alike(const Value *items, size_t len, Value value)
{
    size_t at = 0;
    if (value.kind == VALUE_UNKNOWN) {
        while (at < len && items[at].kind != VALUE_UNKNOWN)
            at++;
    } else if (value.kind == VALUE_TEXT) {
        while (at < len && !(items[at].size == value.size && is_alike(items[at], value)))
            at++;
    } else if (value.kind == VALUE_INTEGER || value.kind == VALUE_BOUND) {
        while (at < len && !is_alike(items[at], value))
            at++;
    } else {
        while (at < len && !(items[at].part == value.part && is_alike(items[at], value)))
            at++;
    }
    return at;
}

/* One value that stands for two alike ones. */
static inline Value blend(Scan *scan, Value a, Value b)
{
    if (a.kind == VALUE_UNKNOWN) {
        unsigned other = b.kind == VALUE_INTEGER ? IS_NUMBER : b.flags;
        if (b.kind == VALUE_UNKNOWN && a.id == b.id && a.part == b.part) {
            a.flags = (a.flags & b.flags) | ((a.flags | b.flags) & IS_TAINT);
            return a;
        }
        return value_unknown(scan, (a.flags & other) | ((a.flags | other) & IS_TAINT));
    }
    if (a.kind != VALUE_TEXT)
        return a;
    a.flags &= b.flags;
    return a.text == b.text || memcmp(a.text, b.text, a.size) == 0 ? a : hole_renew(scan, a);
}

typedef struct {
    Value items[MOST_CHOICES];
    size_t len;
    bool changed;
} Gathered;

/* Prose, or a bare word: neither a path that leads anywhere nor a variable's name. */
static bool is_bland(Value text)
{
    static const bool decides[256] = {
        ['\n'] = true, [' '] = true, ['/'] = true, ['.'] = true, ['_'] = true, ['~'] = true};
    size_t size = text.size < NAME_MAX ? text.size : NAME_MAX, at = 0;
    while (at < size && !decides[(unsigned char)text.text[at]])
        at++;
    return at == size || text.text[at] == ' ' || memchr(text.text + at, '\n', size - at);
}

/* As a path it stays in its folder, and it names no secret file or variable. */
static bool leads_inward(Scan *scan, Value text)
{
    Bytes bytes = hole_bytes(text);
    if (text.size > NAME_MAX || text.text[0] == '~' || hole_starts_absolute(bytes) ||
        hole_holds(text, ":") || hole_holds(text, ".."))
        return false;
    scan->fuel -= text.size / 4;
    const char *shown = hole_show(scan, text);
    return !secrets_is_path(shown, &scan->findings->policy->secret_paths) &&
           !secrets_is_name(shown);
}

bool value_is_inert(Scan *scan, Value value)
{
    VALUE_EACH (one, value)
        if (one->kind == VALUE_TEXT ? !is_bland(*one) && !leads_inward(scan, *one)
                                    : one->kind > VALUE_TEXT && value_is_notable(*one))
            return false;
    return true;
}

/* What stands for a value that there is no room for, or the value itself if there is. */
static Value fit(Scan *scan, const Gathered *all, size_t of_its_kind, Value value)
{
    bool full = all->len >= MOST_CHOICES - 2;
    if (value.kind == VALUE_INTEGER && (full || of_its_kind >= MOST_INTEGERS))
        return value_unknown(scan, IS_NUMBER);
    if (value.kind == VALUE_OBJECT && (full || of_its_kind >= MOST_OBJECTS))
        return origin_mixed(scan, value);
    if (value.kind == VALUE_TEXT && of_its_kind >= MOST_WORDS && is_bland(value))
        return value_unknown(scan, value_taint(value) & IS_MADE);
    if ((value.kind == VALUE_LIST || value.kind == VALUE_BOUND || value.kind == VALUE_FUNCTION) &&
        of_its_kind >= MOST_OBJECTS) {
        effect_escape(scan, value);
        return origin_mixed(scan, value);
    }
    if (!full || value.kind <= VALUE_UNKNOWN)
        return value;
    if (value.kind == VALUE_TEXT && value_is_inert(scan, value))
        return value_unknown(scan, value_taint(value));
    effect_escape(scan, value);
    return value_unknown(scan, IS_LOST);
}

static void gather(Scan *scan, Gathered *all, Value value)
{
    scan->fuel -= (int64_t)all->len / 8;
    Value *held = all->items + find_alike(all->items, all->len, value);
    if (held < all->items + all->len) {
        if (value_same(*held, value))
            return;
        Value blended = blend(scan, *held, value);
        all->changed |= !value_same(*held, blended);
        *held = blended;
        return;
    }
    size_t of_its_kind = 0;
    for (size_t i = 0; i < all->len; i++)
        of_its_kind += all->items[i].kind == value.kind;
    Value fitted = fit(scan, all, of_its_kind, value);
    if (fitted.kind != value.kind) {
        gather(scan, all, fitted);
        return;
    }
    all->items[all->len++] = value;
    all->changed = true;
}

static OUT_OF_LINE Value gather_both(Scan *scan, Value a, Value b)
{
    Gathered all;
    all.len = value_count(a);
    all.changed = false;
    memcpy(all.items, a.kind == VALUE_CHOICE ? a.choice->items : &a, all.len * sizeof(Value));
    size_t at = 0;
    VALUE_EACH (one, b) {
        /* Two choices often begin with the same items. No item of a choice is like one before it,
         * so gather would find this very one, and change nothing. */
        if (at < all.len && value_same(all.items[at], *one))
            scan->fuel -= (int64_t)all.len / 8;
        else
            gather(scan, &all, *one);
        at++;
    }
    if (!all.changed && a.kind == VALUE_CHOICE) {
        a.id = ++scan->clock;
        return a;
    }
    return choice_of(scan, all.items, all.len, ++scan->clock);
}

Value value_either(Scan *scan, Value a, Value b)
{
    if (value_same(a, b))
        return a;
    if (a.kind == VALUE_CHOICE || b.kind == VALUE_CHOICE)
        return gather_both(scan, a, b);
    if (a.kind == VALUE_INTEGER && b.kind == VALUE_UNKNOWN)
        return blend(scan, b, a);
    if (!is_alike(a, b))
        return choice_of(scan, (Value[]){a, b}, 2, ++scan->clock);
    return a.kind == VALUE_UNKNOWN ? blend(scan, a, b) : gather_both(scan, a, b);
}

bool value_covers(Value a, Value b)
{
    if (a.kind != VALUE_CHOICE && b.kind != VALUE_CHOICE)
        return is_alike(a, b);
    const Value *held = a.kind == VALUE_CHOICE ? a.choice->items : &a;
    size_t len = value_count(a), at = 0;
    VALUE_EACH (wanted, b) {
        if (!(at < len && value_same(held[at], *wanted)) && find_alike(held, len, *wanted) == len)
            return false;
        at++;
    }
    return true;
}

bool value_adds_library(Value a, Value b)
{
    VALUE_EACH (one, b)
        if (one->kind == VALUE_LIBRARY && one->library->known &&
            !(one->library->call && one->library->call->fold) && !value_covers(a, *one))
            return true;
    return false;
}

static bool is_one_live(Value one)
{
    return one.kind == VALUE_LIBRARY ? one.library->known
           : one.kind == VALUE_LIST  ? one.list->live
                                     : one.kind == VALUE_FUNCTION || one.kind == VALUE_BOUND;
}

bool value_is_live(Value value)
{
    if (value.kind != VALUE_CHOICE)
        return is_one_live(value);
    VALUE_EACH (one, value)
        if (is_one_live(*one))
            return true;
    return false;
}

bool value_is_notable(Value value)
{
    if (value.kind < VALUE_TEXT)
        return value.flags & IS_MADE;
    if (value_may_be(value, VALUE_TEXT))
        return true;
    VALUE_EACH (one, value)
        if (is_one_live(*one) || (one->kind == VALUE_LIST && one->list->notable))
            return true;
    return false;
}

Value value_another(Scan *scan, Value value)
{
    if (value.kind == VALUE_TEXT)
        return hole_renew(scan, value);
    if (value.kind == VALUE_UNKNOWN || value.kind == VALUE_CHOICE)
        value.id = ++scan->clock;
    return value;
}
