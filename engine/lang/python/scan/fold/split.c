/* split, partition and their kin. */
#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/fold/fold.h"

#include <ctype.h>

/* Where the next separator begins, or else `end`. An absent one is any white space. */
static const char *next_separator(Value separator, const char *at, const char *end)
{
    if (separator.kind != VALUE_ABSENT) {
        const char *found = memmem(at, (size_t)(end - at), separator.text, separator.size);
        return found ? found : end;
    }
    while (at < end && !isspace((unsigned char)*at))
        at++;
    return at;
}

static bool can_split(Scan *scan, Value text, Value separator)
{
    return hole_is_ascii(scan, separator) && separator.size && hole_known(scan, text);
}

/* Any piece of a name is a name. */
static Value unknown_pieces(Scan *scan, Value text, const CallArgs *args)
{
    return fold_is_bare_name(text) ? collection_of_any(scan, hole_new(scan, HOLE_ENTRY, 0))
                                   : value_derived_from_args(scan, args);
}

/* The method of this name cuts at no more than `cuts` separators, if that is not negative. */
static Value pieces_of(Scan *scan, Value text, Value separator, int64_t cuts, const char *name)
{
    bool words = separator.kind == VALUE_ABSENT, lines = text_equal(name, "splitlines");
    const char *start = text.text, *end = start + text.size;
    size_t step = words ? 1 : separator.size;
    int64_t passed_over = -cuts; /* by rsplit and rpartition, which cut at the last ones */
    for (const char *at = start; name[0] == 'r' && (at = next_separator(separator, at, end)) < end;
         at += step)
        passed_over++;
    Value pieces = collection_new(scan, true);
    scan->fuel -= text.size / 4;
    for (const char *at = start;; at += step) {
        at = cuts ? next_separator(separator, at, end) : end;
        if (cuts > 0 && passed_over-- > 0)
            continue;
        if (at > start || (!words && (at < end || !lines)))
            collection_add(scan, pieces.list,
                           hole_renew(scan, hole_view(start, (size_t)(at - start), 0)));
        if (at == end)
            return pieces;
        start = at + step;
        cuts--;
    }
}

/* A hole is taken to hold no white space, which is how a command line is usually meant. */
Value fold_text_split(Scan *scan, const CallArgs *args)
{
    bool method = args->self.kind != VALUE_ABSENT, lines = text_equal(args->name, "splitlines");
    Value text = args_subject(args, NULL);
    Value separator = lines ? hole_literal("\n") : method ? args_get(args, 0, "sep") : ABSENT;
    if (separator.kind == VALUE_ABSENT && text.kind == VALUE_TEXT && text.size <= TEXT_LIMIT &&
        args->len == (method ? 0 : 1))
        return pieces_of(scan, text, separator, -1, args->name);
    Value cuts = args_get(args, 1, "maxsplit");
    if (!can_split(scan, text, separator) ||
        (cuts.kind != VALUE_ABSENT && cuts.kind != VALUE_INTEGER))
        return unknown_pieces(scan, text, args);
    bool limited =
        cuts.kind == VALUE_INTEGER && cuts.integer >= 0 && cuts.integer < text.size && !lines;
    return pieces_of(scan, text, separator, limited ? cuts.integer : -1, args->name);
}

Value fold_text_partition(Scan *scan, const CallArgs *args)
{
    Value text = args->self, separator = args_at(args, 0), empty = hole_literal("");
    if (!can_split(scan, text, separator))
        return unknown_pieces(scan, text, args);
    bool from_right = args->name[0] == 'r';
    const Values *halves = &pieces_of(scan, text, separator, 1, args->name).list->items;
    bool found = halves->len == 2;
    Value parts = collection_pair(scan, !found && from_right ? empty : halves->items[0],
                                  found ? separator : empty);
    collection_add(scan, parts.list, found || from_right ? halves->items[found] : empty);
    return parts;
}
