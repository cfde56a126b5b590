/* split, partition and their kin. */
#include "engine/base/text.h"
#include "engine/lang/python/scan/collection.h"
#include "engine/lang/python/scan/fold/fold.h"
#include "engine/lang/python/scan/hole.h"

#include <ctype.h>
#include <string.h>

/* The size of the separator at this place, or 0. An absent one is any white space. */
static size_t separator_at(Value separator, const char *at, const char *end)
{
    if (separator.kind == VALUE_ABSENT)
        return isspace((unsigned char)*at) != 0;
    bool found =
        (size_t)(end - at) >= separator.size && !memcmp(at, separator.text, separator.size);
    return found ? separator.size : 0;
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

/* The pieces that the first or last `cuts` separators make. */
static Value cut_at_most(Scan *scan, Value pieces, Value text, int64_t cuts, bool from_right)
{
    const Values *all = &pieces.list->items;
    if (cuts < 0 || (size_t)cuts + 1 >= all->len)
        return pieces;
    size_t first = from_right ? 0 : (size_t)cuts, last = first + all->len - 1 - (size_t)cuts;
    size_t between = text.size;
    VEC_EACH (piece, all)
        between -= piece->size;
    between /= all->len - 1;
    size_t size = (last - first) * between;
    for (size_t i = first; i <= last; i++)
        size += all->items[i].size;

    Value fewer = collection_new(scan, true);
    for (size_t i = 0; i < all->len; i++) {
        if (i == first)
            collection_add(scan, fewer.list,
                           hole_view(text.text + (from_right ? 0 : text.size - size), size, 0));
        else if (i < first || i > last)
            collection_add(scan, fewer.list, all->items[i]);
    }
    return fewer;
}

static Value pieces_of(Scan *scan, Value text, Value separator, bool lines)
{
    bool words = separator.kind == VALUE_ABSENT;
    Value pieces = collection_new(scan, true);
    const char *start = text.text, *end = start + text.size;
    scan->fuel -= text.size / 4;
    for (const char *at = start;;) {
        size_t size = at < end ? separator_at(separator, at, end) : 0;
        if (!size && at < end) {
            at++;
            continue;
        }
        if (at > start || (!words && (at < end || !lines)))
            collection_add(scan, pieces.list,
                           hole_renew(scan, hole_view(start, (size_t)(at - start), 0)));
        if (at == end)
            return pieces;
        start = at += size;
    }
}

/* A hole is taken to hold no white space, which is how a command line is usually meant. */
Value fold_text_split(Scan *scan, const CallArgs *args)
{
    bool method = args->self.kind != VALUE_ABSENT, lines = text_equal(args->name, "splitlines");
    Value text = method ? args->self : args_at(args, 0);
    Value separator = lines ? hole_literal("\n") : method ? args_get(args, 0, "sep") : ABSENT;
    if (separator.kind == VALUE_ABSENT && text.kind == VALUE_TEXT && text.size <= TEXT_LIMIT &&
        args->len == (method ? 0 : 1))
        return pieces_of(scan, text, separator, false);
    Value cuts = args_get(args, 1, "maxsplit");
    if (!can_split(scan, text, separator) ||
        (cuts.kind != VALUE_ABSENT && cuts.kind != VALUE_INTEGER))
        return unknown_pieces(scan, text, args);
    Value pieces = pieces_of(scan, text, separator, lines);
    return cuts.kind == VALUE_ABSENT || lines
               ? pieces
               : cut_at_most(scan, pieces, text, cuts.integer, args->name[0] == 'r');
}

Value fold_text_partition(Scan *scan, const CallArgs *args)
{
    Value text = args->self, separator = args_at(args, 0), empty = hole_literal("");
    if (!can_split(scan, text, separator))
        return unknown_pieces(scan, text, args);
    bool from_right = args->name[0] == 'r';
    const Values *halves =
        &cut_at_most(scan, pieces_of(scan, text, separator, false), text, 1, from_right)
             .list->items;
    bool found = halves->len == 2;
    Value parts = collection_pair(scan, !found && from_right ? empty : halves->items[0],
                                  found ? separator : empty);
    collection_add(scan, parts.list, found || from_right ? halves->items[found] : empty);
    return parts;
}
