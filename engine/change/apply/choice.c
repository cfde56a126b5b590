#include "engine/change/apply/choice.h"

#include "engine/base/file.h"
#include "engine/base/link.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/apply/items.h"
#include "engine/change/apply/real.h"

typedef VEC(size_t) Indexes;

struct ChangeChoice {
    Journal whole;
    Indexes *needs, *needed_by; /* of each change */
    bool *chosen;
};

static void link_need(ChangeChoice *choice, size_t index, size_t needed)
{
    VEC_PUSH(choice->whole.arena, &choice->needs[index], needed);
    VEC_PUSH(choice->whole.arena, &choice->needed_by[needed], index);
}

static void need(ChangeChoice *choice, const JournalItem *item, const JournalItem *needed)
{
    if (needed && needed->kind != ITEM_STAYS)
        link_need(choice, item->change, needed->change);
}

/* Changes that are filed under one key go together. */
static void join(ChangeChoice *choice, Map *groups, const char *key, size_t index)
{
    void **first = map_put(choice->whole.arena, groups, bytes_of(key));
    Indexes *its_needs = *first = *first ? *first : &choice->needs[index];
    size_t other = (size_t)(its_needs - choice->needs);
    if (other != index) {
        link_need(choice, other, index);
        link_need(choice, index, other);
    }
}

/* A change needs the folder that it goes to, and its name to be free; a removed folder, to be
 * empty. The names of one file go together, and so do a database and its journals. */
static void find_needs(ChangeChoice *choice, const Changes *changes)
{
    const Journal *whole = &choice->whole;
    Arena *arena = whole->arena;
    Map files = {0}, databases = {0};
    VEC_EACH (item, &whole->items) {
        const char *old = item->path[SIDE_OLD], *new = item->path[SIDE_NEW];
        const JournalItem *left =
            old ? journal_find(whole, SIDE_OLD, path_folder(arena, old)) : NULL;
        if (left && left->kind == ITEM_OLD)
            need(choice, left, item);
        if (new) {
            need(choice, item, journal_carrier(whole, SIDE_NEW, path_folder(arena, new)));
            need(choice, item, journal_find(whole, SIDE_OLD, journal_rival(whole, SIDE_NEW, item)));
        }
        const Content *after = &changes->list.items[item->change].after;
        if (after->place && !S_ISDIR(after->mode))
            join(choice, &files, after->file, item->change);
        join(choice, &databases, real_database_of(arena, new ? new : old), item->change);
    }
}

ChangeChoice *choice_open(const Changes *changes)
{
    Arena *arena = changes->arena;
    size_t count = changes->list.len;
    ChangeChoice *choice = ARENA_NEW(arena, ChangeChoice);
    *choice = (ChangeChoice){{arena},
                             arena_alloc(arena, count * sizeof(Indexes)),
                             arena_alloc(arena, count * sizeof(Indexes)),
                             arena_alloc(arena, count)};
    choice->whole.items.capacity = 2 * count + 1;
    choice->whole.items.items = arena_alloc(arena, (2 * count + 1) * sizeof(JournalItem));
    for (size_t at = 0; at < count; at++) {
        items_add_one(&choice->whole, &changes->list.items[at], at);
        choice->chosen[at] = true;
    }
    journal_index(&choice->whole);
    find_needs(choice, changes);
    return choice;
}

size_t choice_set(ChangeChoice *choice, size_t index, bool is_chosen)
{
    size_t turned = 0;
    Indexes waiting = {0};
    VEC_PUSH(NULL, &waiting, index);
    while (waiting.len) {
        size_t at = waiting.items[--waiting.len];
        if (choice->chosen[at] == is_chosen)
            continue;
        choice->chosen[at] = is_chosen;
        turned++;
        VEC_EACH (other, is_chosen ? &choice->needs[at] : &choice->needed_by[at])
            VEC_PUSH(NULL, &waiting, *other);
    }
    VEC_FREE(&waiting);
    return turned;
}

const bool *choice_chosen(const ChangeChoice *choice)
{
    return choice->chosen;
}

/* The Indexes of the changes at or under each path. The top is filed as "". */
static Map index_by_path(const Journal *whole)
{
    Map under = {0};
    VEC_EACH (item, &whole->items)
        for (JournalSide side = SIDE_OLD; side <= SIDE_NEW; side++)
            for (const char *path = item->path[side], *end = path; end;
                 end = *end ? strchrnul(end + 1, '/') : NULL) {
                Indexes **list =
                    (Indexes **)map_put(whole->arena, &under, (Bytes){path, (size_t)(end - path)});
                *list = *list ? *list : ARENA_NEW(whole->arena, Indexes);
                VEC_PUSH(whole->arena, *list, item->change);
            }
    return under;
}

/* A link that the path ends in is meant itself. */
static bool choose_under(ChangeChoice *choice, const Map *under, const char *folder,
                         const char *given)
{
    Arena *arena = choice->whole.arena;
    const char *path = path_normal(arena, path_join(arena, folder, given));
    const char *spellings[] = {
        path[1] ? path : "",
        path_join(arena, link_resolve(arena, path_folder(arena, path)), path_base(path))};
    bool found = false;
    for (size_t at = 0; at < ARRAY_LEN(spellings); at++) {
        const Indexes *list = map_get(under, bytes_of(spellings[at]));
        for (size_t each = 0; list && each < list->len; each++)
            choice_set(choice, list->items[each], true);
        found |= list != NULL;
    }
    return found;
}

const bool *choice_make(const Changes *changes, const Strings *paths, Error *error)
{
    Arena *arena = changes->arena;
    ChangeChoice *choice = choice_open(changes);
    memset(choice->chosen, false, changes->list.len);
    Map under = index_by_path(&choice->whole);
    Strings folders = {0};
    const char *here = file_real_path(arena, ".");
    if (here)
        VEC_PUSH(arena, &folders, here);
    VEC_EACH (change, &changes->list)
        strings_add_once(arena, &folders, change->root);
    VEC_EACH (path, paths) {
        bool found = false;
        VEC_EACH (folder, &folders)
            found = found || (**path && choose_under(choice, &under, *folder, *path));
        if (!found) {
            error_set(error, "it has no change at or under '%s'", *path);
            return NULL;
        }
    }
    return choice->chosen;
}

const char *choice_to_text(const Changes *changes, const bool *chosen)
{
    Strings runs = {0};
    for (size_t at = 0, first = 0; chosen && at < changes->list.len; at++)
        if (chosen[at])
            first = at + 1;
        else if (at + 1 == changes->list.len || chosen[at + 1])
            strings_printf(changes->arena, &runs, "%zu-%zu", first, at);
    return runs.len ? text_join_all(changes->arena, &runs, " ") : NULL;
}

const bool *choice_from_text(const Changes *changes, const char *left_out)
{
    if (!left_out)
        return NULL;
    bool *chosen = memset(arena_alloc(changes->arena, changes->list.len), true, changes->list.len);
    Strings runs = text_words(changes->arena, left_out, " ");
    VEC_EACH (run, &runs) {
        char *end;
        size_t at = strtoull(*run, &end, 10), last = strtoull(end + (*end == '-'), NULL, 10);
        for (; at <= last && at < changes->list.len; at++)
            chosen[at] = false;
    }
    return chosen;
}
