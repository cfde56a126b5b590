#include "engine/change/folds.h"

#include "engine/base/path.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"
#include "engine/policy/places.h"

#include <ctype.h>
#include <sys/param.h>

enum { MOST_HELD = 8, MOST_FOLDS = 14, MOST_REPOSITORIES = 3, FEW = 3, ODD_SHARE = 10 };

/* What a fold may be parted by. The first that tells its changes apart is tried first. */
typedef enum { BY_TYPE, BY_FOLDER, BY_FORMER_FOLDER, BY_ENDING, BY_PATTERN, BY_NAME } Trait;

Bytes fold_folder(const Fold *fold, bool former)
{
    Bytes folder = bytes_of(former ? fold->items.items[0]->from : fold->items.items[0]->path);
    VEC_EACH (item, &fold->items) {
        const char *path = former ? (*item)->from : (*item)->path;
        size_t same = 0;
        while (same < folder.size && path[same] == folder.data[same] && path[same + 1])
            same++;
        while (same && path[same - 1] != '/')
            same--;
        folder.size = same;
    }
    return folder;
}

Bytes fold_ending(const char *path)
{
    const char *name = path_base(path), *dot = strrchr(name, '.');
    return bytes_of(dot && dot > name ? dot : "");
}

/* "IMG_0012.jpg" and "IMG_0013.jpg" have one. */
static Bytes pattern_of(Arena *arena, const char *path)
{
    char *pattern = arena_strdup(arena, path_base(path)), *end = pattern;
    for (const char *next = pattern; *next; next++)
        if (!isdigit((uint8_t)*next))
            *end++ = *next;
    return (Bytes){pattern, (size_t)(end - pattern)};
}

static Bytes trait_of(Arena *arena, const FoldItem *item, Trait trait, size_t common)
{
    const Change *change = item->change;
    const char *rest = (trait == BY_FORMER_FOLDER ? item->from : item->path) + common;
    unsigned type[] = {change->before.mode,
                       change->after.mode,
                       change->kind,
                       change->is_secret,
                       change->linked.place,
                       *path_base(item->path) == '.',
                       item->impact->form == FORM_DATABASE};
    switch (trait) {
    case BY_TYPE:
        return arena_bytes(arena, (Bytes){(const char *)type, sizeof type});
    case BY_FOLDER:
    case BY_FORMER_FOLDER:
        return (Bytes){rest, strchr(rest, '/') ? strcspn(rest, "/") : 0};
    case BY_ENDING:
        return fold_ending(item->path);
    case BY_PATTERN:
        return pattern_of(arena, item->path);
    default:
        return bytes_of(item->path);
    }
}

/* `numbers` has, for each key, one more than the index of its fold. */
static Fold *put(Arena *arena, Folds *folds, Map *numbers, Bytes key, FoldKind kind, FoldItem *item)
{
    void **number = map_put(arena, numbers, key);
    if (!*number) {
        VEC_PUSH(arena, folds, (Fold){kind});
        *number = (void *)folds->len; // NOLINT(performance-no-int-to-ptr)
    }
    Fold *fold = &folds->items[(uintptr_t)*number - 1];
    VEC_PUSH(arena, &fold->items, item);
    return fold;
}

static int by_oddness(const void *one, const void *other)
{
    const Fold *a = one, *b = other;
    const FoldItem *x = a->items.items[0], *y = b->items.items[0];
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (x->impact->risk != y->impact->risk)
        return (int)y->impact->risk - (int)x->impact->risk;
    if (a->items.len != b->items.len)
        return a->items.len < b->items.len ? -1 : 1;
    return x->verb != y->verb ? (int)x->verb - (int)y->verb : strcmp(x->path, y->path);
}

/* Into at most `room` more. Where its parts are too many, or with `odd_only`, just those come out
 * that are far smaller than the part that most changes lie in. */
static void part(Arena *arena, Folds *folds, size_t index, Trait trait, size_t room, bool odd_only)
{
    AUTO_ARENA Arena scratch = {0};
    Fold whole = folds->items[index];
    Folds parts = {0};
    Map numbers = {0};
    size_t common = fold_folder(&whole, trait == BY_FORMER_FOLDER).size, odd = 0, passed = 0;
    VEC_EACH (item, &whole.items)
        put(&scratch, &parts, &numbers, trait_of(&scratch, *item, trait, common), whole.kind,
            *item);
    if (parts.len < 2)
        return;
    VEC_SORT(&parts, by_oddness);
    const Fold *usual = parts.items;
    while (2 * (passed += usual->items.len) <= whole.items.len)
        usual++;
    while (parts.items[odd].items.len * ODD_SHARE <= usual->items.len)
        odd++;
    size_t taken = !odd_only && parts.len - 1 <= room ? parts.len - 1 : odd;
    if (!taken || (taken > room && room < 2))
        return;
    /* Odd ones that are too many to stand alone stand together. */
    Fold *fold = &folds->items[index];
    *fold = (Fold){whole.kind};
    for (size_t at = parts.len; at-- > 0;) {
        if (at < taken && (taken <= room || at + 1 == taken)) {
            VEC_PUSH(arena, folds, (Fold){whole.kind});
            fold = &folds->items[folds->len - 1];
        }
        VEC_EACH (item, &parts.items[at].items)
            VEC_PUSH(arena, &fold->items, *item);
    }
}

static void part_all(Arena *arena, Folds *folds, FoldKind kind, size_t most)
{
    static const struct {
        Trait trait;
        size_t largest; /* of the folds that it is tried on */
        bool odd_only;
    } steps[] = {
        {BY_NAME, FEW},
        {BY_TYPE, SIZE_MAX, true},
        {BY_FOLDER, SIZE_MAX},
        {BY_FORMER_FOLDER, SIZE_MAX, true},
        {BY_ENDING, SIZE_MAX, true},
        {BY_NAME, FEW},
        {BY_FOLDER, SIZE_MAX, true},
        {BY_PATTERN, SIZE_MAX, true},
        {BY_TYPE, SIZE_MAX},
        {BY_ENDING, SIZE_MAX},
        {BY_NAME, MOST_FOLDS},
    };
    size_t files = 0;
    VEC_EACH (fold, folds)
        files += fold->kind == kind ? fold->items.len : 0;
    for (size_t step = 0; step < ARRAY_LEN(steps); step++) {
        VEC_SORT(folds, by_oddness);
        for (size_t at = 0, count = folds->len; at < count && folds->len < most; at++) {
            const Fold *fold = &folds->items[at];
            /* Among many changes, a run of like ones that take nothing away needs no names. */
            bool is_plain = steps[step].trait == BY_NAME && files > MOST_FOLDS &&
                            fold->items.items[0]->verb >= VERB_ADDED;
            size_t largest = is_plain ? FEW : steps[step].largest;
            if (fold->kind == kind && !fold->repository && fold->items.len <= largest)
                part(arena, folds, at, steps[step].trait, most - folds->len, steps[step].odd_only);
        }
    }
}

/* A database's own name, from that of its journal or WAL. */
static Bytes database_of(const FoldItem *item)
{
    return (Bytes){item->path, (size_t)(places_journal_ending(item->path) - item->path)};
}

/* What the commits stand for; and what every repository has, when it is made or lost. */
static bool is_bookkeeping(const RepositoryImpact *repository, const Change *change,
                           const char *path)
{
    static Pattern history = {
        "^/(?:modules/.+/|worktrees/[^/]+/)?(?:objects/(?!info/.*alternates)|refs/|logs/|reftable/|"
        "sharedindex\\.|(?:index|packed-refs|info/refs|[A-Z_]+)$)"};
    static Pattern stock = {"/(?:config|description|info/exclude|hooks/[a-z-]+\\.sample)$"};
    Bytes name = bytes_of(path + strlen(repository->path));
    bool comes_or_goes = !change->before.place || (!change->after.place && repository->loss);
    return S_ISDIR(shown_content(change)->mode) || pattern_finds(&history, name) ||
           (comes_or_goes && pattern_finds(&stock, name));
}

/* The first few are shown as commits. */
static const RepositoryImpact *repository_of(Arena *arena, const Impacts *impacts,
                                             const FoldItem *item)
{
    const Change *change = item->change;
    for (size_t at = 0; at < impacts->repositories.len && at < MOST_REPOSITORIES; at++) {
        const RepositoryImpact *repository = &impacts->repositories.items[at];
        const char *path = change_path(arena, change);
        if (path_within(path, repository->path) &&
            path_within(change_old_path(arena, change), repository->path))
            return is_bookkeeping(repository, change, path) ? repository : NULL;
    }
    return NULL;
}

static void place(Arena *arena, Folds *folds, Map *numbers, const Impacts *impacts, FoldItem *item)
{
    const Change *change = item->change;
    const RepositoryImpact *repository = NULL;
    Bytes key = bytes_of(shown_verb_name(item->verb));
    FoldKind kind = FOLD_FILES;
    if (item->impact->risk) {
        kind = item->impact->risk >= RISK_RUNS_LATER ? FOLD_HELD : FOLD_RISKY;
        key = bytes_of(arena_printf(arena, "%d %d", item->impact->risk, item->verb));
    } else if (item->impact->loss || item->impact->acts) {
        kind = FOLD_HELD;
    } else if (item->impact->form == FORM_REPOSITORY &&
               (repository = repository_of(arena, impacts, item))) {
        kind = repository->loss ? FOLD_HELD : FOLD_REPOSITORY;
        key = bytes_of(repository->path);
    } else if (item->impact->is_cache || item->impact->is_generated) {
        kind = FOLD_CACHES;
        key = bytes_of("");
    } else if (text_ends(item->path, "/") && !(change->before.place && change->after.place)) {
        kind = FOLD_FOLDERS;
    }
    put(arena, folds, &numbers[kind], key, kind, item)->repository = repository;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const FoldItem *)a)->path, ((const FoldItem *)b)->path);
}

Folds folds_make(Arena *arena, const Changes *changes, const Impacts *impacts, const char *base)
{
    size_t count = changes->list.len;
    FoldItem *items = arena_alloc(arena, count * sizeof *items);
    Map databases = {0}, numbers[FOLD_CACHES + 1] = {0};
    for (size_t at = 0; at < count; at++) {
        const Change *change = &changes->list.items[at];
        const Impact *impact = &impacts->of[at];
        items[at] = (FoldItem){change, impact, shown_path(arena, base, change, change->path),
                               shown_path(arena, base, change, change->from),
                               impact->loss ? VERB_LOST : shown_verb(change)};
    }
    qsort(items, count, sizeof *items, by_path);
    for (FoldItem *item = items; item < items + count; item++)
        if (item->impact->form == FORM_DATABASE) {
            Bytes name = database_of(item);
            *map_put(arena, &databases, name) = item;
            item->is_journal = item->path[name.size] && item->change->kind != CHANGE_RENAMED &&
                               item->impact->tables.len;
            if (item->is_journal) {
                item->path = item->from = arena_text(arena, name);
                item->verb = item->impact->loss ? VERB_LOST : VERB_CHANGED;
            }
        }
    Folds folds = {0};
    for (FoldItem *item = items; item < items + count; item++) {
        bool is_part = item->impact->form == FORM_JOURNAL && !item->impact->loss;
        FoldItem *database = is_part ? map_get(&databases, database_of(item)) : NULL;
        if (database)
            database->journals++;
        else
            place(arena, &folds, numbers, impacts, item);
    }
    part_all(arena, &folds, FOLD_HELD, folds.len - numbers[FOLD_HELD].len + MOST_HELD);
    size_t others = folds.len - numbers[FOLD_RISKY].len;
    part_all(arena, &folds, FOLD_RISKY, folds.len + MOST_HELD);
    part_all(arena, &folds, FOLD_FILES, folds.len - others + MAX(others + FEW, MOST_FOLDS));
    VEC_SORT(&folds, by_oddness);
    return folds;
}
