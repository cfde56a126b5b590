#include "engine/change/summary.h"

#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/change/details.h"
#include "engine/receipt/wording.h"

#include <fcntl.h>
#include <sys/param.h>

enum {
    MOST_LISTED = 20000,
    LIST_BYTES = 4 << 20,
    MOST_DETAILED = 200, /* tables and repositories */
    MOST_DETAILS = 100,
    MOST_READ = 1 << 20,
    MOST_NAMED = 3,
    MOST_COUNTED = 10000, /* in a folder that is moved */
    DEEPEST = 64,
    /* The lines under the rows: for few changes, and for a set that has to fit a screen. */
    FEW_CHANGES = 40,
    LINES_FOR_FEW = 60,
    LINES_FOR_MANY = 8,
    SHORTEST_EXCERPT = 8,
};

/* A name that is not UTF-8 is spelled out, so that it is still told from every other. */
static const char *storable(Arena *arena, const char *text)
{
    AUTO_BUF Buf spelled = {0};
    if (!text[text_valid_size(bytes_of(text))])
        return arena_strdup(arena, text);
    text_add_visible(&spelled, bytes_of(text), true);
    return arena_strdup(arena, buf_text(&spelled));
}

static Strings at_most(Arena *arena, Strings lines, size_t most)
{
    Strings kept = {0};
    VEC_EACH (line, &lines)
        if (kept.len < most || lines.len == most + 1)
            VEC_PUSH(arena, &kept, storable(arena, *line));
    if (kept.len < lines.len)
        strings_printf(arena, &kept, "and %zu more lines", lines.len - kept.len);
    return kept;
}

static const RepositoryImpact *repository_of(const Impacts *impacts, const char *path)
{
    VEC_EACH (repository, &impacts->repositories)
        if (path_within(path, repository->path))
            return repository;
    return NULL;
}

/* A repository's commits go with the first change in it. */
static void list_changes(Arena *arena, const Changes *changes, const Impacts *impacts,
                         Rehearsed *rehearsed)
{
    AUTO_ARENA Arena scratch = {0};
    static const char *const risks[] = {NULL,    "link",       "mode",       "binary",
                                        "tests", "dependency", "runs_later", "finding"};
    Strings told = {0};
    size_t bytes = 0, detailed = 0;
    for (size_t at = 0; at < MIN(changes->list.len, MOST_LISTED) && bytes < LIST_BYTES; at++) {
        const Change *change = &changes->list.items[at];
        const Impact *impact = &impacts->of[at];
        const char *path = change_path(&scratch, change);
        ListedChange listed = {storable(arena, path), change->kind};
        if (change->kind == CHANGE_RENAMED)
            listed.from = storable(arena, change_old_path(&scratch, change));
        const RepositoryImpact *repository =
            impact->form == FORM_REPOSITORY ? repository_of(impacts, path) : NULL;
        Strings details = {0};
        if (repository && !strings_contain(&told, repository->path)) {
            VEC_PUSH(&scratch, &told, repository->path);
            details = details_of_repository(&scratch, repository);
        } else if (detailed < MOST_DETAILED) {
            details = details_of_tables(&scratch, impact);
        }
        detailed += details.len > 0;
        listed.risk = impact->is_generated ? "generated" : risks[impact->risk];
        if (impact->risk)
            VEC_PUSH(&scratch, &details, impact->acts);
        listed.details = at_most(arena, details, MOST_DETAILS);
        bytes += strlen(path) + strlen(text_or_empty(listed.from));
        VEC_PUSH(arena, &rehearsed->changes, listed);
    }
    rehearsed->changes_omitted = changes->list.len - rehearsed->changes.len;
}

static const char *totals(Arena *arena, const Changes *changes)
{
    size_t counts[CHANGE_MODE + 1] = {0};
    VEC_EACH (change, &changes->list)
        counts[change->kind]++;
    Strings parts = {0};
    for (ChangeKind kind = 0; kind <= CHANGE_MODE; kind++)
        if (counts[kind])
            strings_printf(arena, &parts, "%zu %s", counts[kind],
                           kind == CHANGE_MODE ? "of mode or time" : change_kind_name(kind));
    return parts.len ? text_join_all(arena, &parts, ", ") : "none";
}

/* Counts no further than `most`. */
static size_t count_files(int parent, const char *name, size_t most, int depth)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    AUTO_FOLDER DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    size_t count = 0;
    for (const struct dirent *entry; count < most && (entry = folder_next(folder));)
        count += 1 + (entry->d_type == DT_DIR && depth
                          ? count_files(fd, entry->d_name, most - count - 1, depth - 1)
                          : 0);
    return count;
}

static const char *one_change(Arena *arena, const FoldItem *item, const ShownChange *shown)
{
    const Change *change = item->change;
    const Impact *impact = item->impact;
    bool goes = change->kind == CHANGE_REMOVED, moves = change->kind == CHANGE_RENAMED;
    Strings facts = {0};
    /* The words of a loss have its size in them. */
    const char *first[] = {impact->loss, impact->acts, impact->loss ? NULL : shown->size,
                           goes ? impact->kept : NULL};
    for (size_t at = 0; at < ARRAY_LEN(first); at++)
        if (first[at])
            VEC_PUSH(arena, &facts, first[at]);
    if (!item->is_journal && !(goes && impact->loss))
        strings_add_all(arena, &facts, &shown->facts);
    if (moves && S_ISDIR(change->after.mode)) {
        size_t count = count_files(AT_FDCWD, change->before.file, MOST_COUNTED, DEEPEST);
        strings_printf(arena, &facts, "it held %s%s", count == MOST_COUNTED ? "at least " : "",
                       text_counted(arena, count, "entry", "entries"));
    }
    if (item->journals || item->is_journal)
        VEC_PUSH(arena, &facts, item->is_journal ? "through its journal" : "with its journal");
    return arena_printf(arena, "%s%s%s%s%s", moves ? item->from : "", moves ? " -> " : "",
                        item->path, facts.len ? ": " : "", text_join_all(arena, &facts, "; "));
}

/* The first different values of something that each change has. */
static const char *some_of(Arena *arena, const Fold *fold, Bytes (*value)(const char *path))
{
    Map seen = {0};
    Strings values = {0};
    VEC_EACH (item, &fold->items) {
        Bytes key = value((*item)->path);
        if (map_add(arena, &seen, key))
            VEC_PUSH(arena, &values, key.size ? arena_text(arena, key) : "no ending");
    }
    return text_some_of(arena, values, MOST_NAMED);
}

static Bytes top_of(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? (Bytes){path, (size_t)(slash - path) + 1} : bytes_of(path);
}

/* "to photos/2024/"; and "under", where they lie deeper. Nothing for the rehearsed folder alone. */
static const char *place(Arena *arena, const Fold *fold, const char *word, bool former)
{
    Bytes folder = fold_folder(fold, former);
    Map seen = {0};
    VEC_EACH (item, &fold->items) {
        const char *path = former ? (*item)->from : (*item)->path;
        map_add(arena, &seen, (Bytes){path, (size_t)(path_base(path) - path)});
    }
    const char *name = folder.size ? arena_text(arena, folder) : "./";
    if (seen.len > 1)
        return arena_printf(arena, " %s %zu folders under %s", word, seen.len, name);
    return folder.size || !text_equal(word, "from") ? arena_printf(arena, " %s %s", word, name)
                                                    : "";
}

static const char *many_files(Arena *arena, const Fold *fold)
{
    Bytes ending = fold_ending(fold->items.items[0]->path);
    bool is_alike = ending.size, moves = false;
    size_t folders = 0, links = 0;
    uint64_t size = 0;
    VEC_EACH (item, &fold->items) {
        const Change *change = (*item)->change;
        const Content *content = shown_content(change);
        size_t length = (size_t)(path_base((*item)->path) - (*item)->path);
        is_alike &= bytes_equal(fold_ending((*item)->path), ending);
        moves |=
            change->kind == CHANGE_RENAMED && (path_base((*item)->from) != (*item)->from + length ||
                                               strncmp((*item)->from, (*item)->path, length) != 0);
        folders += S_ISDIR(content->mode);
        links += S_ISLNK(content->mode);
        size += S_ISREG(content->mode) && content->info ? (uint64_t)content->info->st_size : 0;
    }
    size_t count = fold->items.len;
    AUTO_BUF Buf text = {0};
    buf_printf(&text, "%zu %s%s%s", count,
               folders == count ? "folders"
               : links == count ? "links"
               : is_alike       ? ending.data
                                : "files",
               moves ? place(arena, fold, "from", true) : "",
               place(arena, fold, moves ? "to" : "in", false));
    if (!is_alike && folders < count && links < count)
        buf_printf(&text, " (%s)", some_of(arena, fold, fold_ending));
    if (folders + links && folders < count && links < count)
        buf_printf(&text, ", %zu of them links or folders", folders + links);
    if (size)
        buf_printf(&text, ": %s", wording_rough_size(arena, size));
    return arena_strdup(arena, buf_text(&text));
}

static SummaryRow repository_row(Arena *arena, const char *base, const Fold *fold)
{
    const RepositoryImpact *repository = fold->repository;
    const Change in_it = {repository->path, .after = {CONTENT_ON_DISK, S_IFDIR}};
    const char *commits =
        repository->added.count || !repository->loss
            ? text_counted(arena, repository->added.count, "new commit", "new commits")
            : NULL;
    return (SummaryRow){
        repository->loss ? "lost" : "git",
        arena_printf(arena, "%s: %s%s%s (%s)", shown_path(arena, base, &in_it, "."),
                     text_or_empty(repository->loss), repository->loss && commits ? "; " : "",
                     text_or_empty(commits),
                     text_counted(arena, fold->items.len, "change", "changes")),
        .is_held = repository->loss, .details = details_of_repository(arena, repository)};
}

SummaryRow summary_row(Arena *arena, const char *base, const Fold *fold, const ShownChange *shown)
{
    const FoldItem *first = fold->items.items[0];
    size_t count = fold->items.len;
    if (fold->repository)
        return repository_row(arena, base, fold);
    if (first->impact->is_generated)
        return (SummaryRow){"folded",
                            arena_printf(arena, "%s: %s",
                                         text_counted(arena, count, "lock or generated file",
                                                      "lock or generated files"),
                                         some_of(arena, fold, bytes_of))};
    if (fold->kind == FOLD_CACHES)
        return (SummaryRow){"caches", arena_printf(arena, "%s in %s",
                                                   text_counted(arena, count, "change", "changes"),
                                                   some_of(arena, fold, top_of))};
    SummaryRow row = {shown_verb_name(first->verb), .is_held = fold->kind == FOLD_HELD};
    if (count == 1) {
        row.text = one_change(arena, first, shown);
        row.details = details_of_tables(arena, first->impact);
        if (!row.details.len && !first->is_journal)
            row.details = shown->details;
    } else if (fold->kind == FOLD_FOLDERS) {
        row.text = arena_printf(arena, "%zu folders: %s", count, some_of(arena, fold, bytes_of));
    } else {
        row.text = many_files(arena, fold);
        if (shown->change)
            strings_printf(arena, &row.details, "such as %s", one_change(arena, first, shown));
    }
    return row;
}

/* Where a count and a place do not say what is done. */
static bool needs_example(const Fold *fold)
{
    ChangeVerb verb = fold->items.items[0]->verb;
    return !fold->repository && fold->kind != FOLD_CACHES &&
           (fold->items.len == 1 || fold->kind <= FOLD_RISKY ||
            (verb != VERB_ADDED && verb != VERB_REMOVED && verb != VERB_MOVED));
}

static bool needs_excerpt(const Fold *fold, const ShownChange *shown)
{
    return shown->hunks.size && shown->change->after.place && !shown->change->after.link &&
           !fold->items.items[0]->impact->tables.len;
}

/* Uses up some of `lines`. */
static const char *excerpt_of(Arena *arena, const ShownChange *shown, size_t *lines, size_t sharers)
{
    AUTO_ARENA Arena scratch = {0};
    AUTO_BUF Buf text = {0};
    Strings all = text_split(&scratch, shown->hunks, '\n');
    size_t first = !shown->change->before.place, most = MAX(*lines / sharers, SHORTEST_EXCERPT);
    size_t end = all.len <= first + most + 1 ? all.len : first + most;
    *lines -= MIN(*lines, end - first);
    for (size_t at = first; at < end; at++)
        buf_printf(&text, "%s\n",
                   storable(&scratch, details_clipped(&scratch, bytes_of(all.items[at]))));
    if (end < all.len)
        buf_printf(&text, "\\ and %zu more lines\n", all.len - end);
    return arena_strdup(arena, buf_text(&text));
}

void changes_summarise(Arena *arena, const Changes *changes, const Impacts *impacts,
                       Rehearsed *rehearsed)
{
    AUTO_ARENA Arena scratch = {0};
    list_changes(arena, changes, impacts, rehearsed);
    rehearsed->totals = totals(arena, changes);

    const char *base = shown_base(&scratch, &rehearsed->folders);
    Folds folds = folds_make(&scratch, changes, impacts, base);
    ShownChange *shown = arena_alloc(&scratch, folds.len * sizeof *shown);
    size_t files = 0, sharers = 0;
    for (size_t at = 0; at < folds.len; at++) {
        const Fold *fold = &folds.items[at];
        shown[at].change = needs_example(fold) ? fold->items.items[0]->change : NULL;
        files += shown[at].change || fold->kind == FOLD_FILES ? fold->items.len : 0;
    }
    shown_read(&scratch, &changes->git, shown, folds.len, MOST_READ);

    size_t lines = files <= FEW_CHANGES ? LINES_FOR_FEW : LINES_FOR_MANY;
    for (size_t at = 0; at < folds.len; at++) {
        const Fold *fold = &folds.items[at];
        SummaryRow row = summary_row(&scratch, base, fold, &shown[at]);
        VEC_EACH (item, &fold->items)
            row.count += 1 + (*item)->journals;
        row.text = storable(arena, row.text);
        row.details = at_most(arena, row.details, MAX(lines / 3, 1));
        lines -= MIN(lines, row.details.len);
        sharers += needs_excerpt(fold, &shown[at]);
        VEC_PUSH(arena, &rehearsed->summary, row);
    }
    for (size_t at = 0; at < folds.len; at++) {
        const Fold *fold = &folds.items[at];
        /* What acts later is there to be read, however little room is left. */
        if (needs_excerpt(fold, &shown[at]) && (lines || fold->items.items[0]->impact->acts))
            rehearsed->summary.items[at].excerpt = excerpt_of(arena, &shown[at], &lines, sharers--);
    }
}
