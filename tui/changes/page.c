#include "tui/changes/page.h"

#include "engine/change/summary.h"
#include "engine/policy/secrets/secrets.h"
#include "tui/text/find.h"

enum { OPEN_AT_FIRST = 12 };

ChangesPage *changes_page_make(void)
{
    ChangesPage *page = mem_alloc(sizeof *page);
    *page = (ChangesPage){.changes = {&page->arena}};
    return page;
}

static bool is_same(ChangeRow a, ChangeRow b)
{
    return a.kind == b.kind && a.fold == b.fold && a.item == b.item;
}

static void list_rows(ChangesPage *page, ChangeRow selected)
{
    page->rows.len = 0;
    for (size_t fold = 0; fold < page->folds.len; fold++) {
        if (page->groups[fold].words.text)
            VEC_PUSH(NULL, &page->rows, (ChangeRow){ROW_GROUP, fold});
        for (size_t at = 0; page->groups[fold].is_open && at < page->folds.items[fold].items.len;
             at++)
            VEC_PUSH(NULL, &page->rows, (ChangeRow){ROW_CHANGE, fold, at});
    }
    for (size_t at = 0; at < page->pictures.len; at++)
        VEC_PUSH(NULL, &page->rows, (ChangeRow){ROW_PICTURE, .item = at});
    page->list.count = (int)page->rows.len;
    VEC_EACH (row, &page->rows)
        if (is_same(*row, selected))
            page->list.selected = (int)(row - page->rows.items);
}

/* They lie in one array, by path. */
static int by_place(const void *one, const void *other)
{
    const FoldItem *a = *(FoldItem *const *)one, *b = *(FoldItem *const *)other;
    return (a > b) - (a < b);
}

static bool is_of_files(const Fold *fold)
{
    return !fold->repository && fold->kind != FOLD_CACHES;
}

void changes_page_open(ChangesPage *page, Console *console)
{
    Arena *arena = &page->arena;
    if (!page->impacts.of)
        page->impacts.of = arena_alloc(arena, page->changes.list.len * sizeof(Impact));
    page->reader = (ChangeReader){console, &page->changes, page->base, page->stage};
    page->folds = folds_make(arena, &page->changes, &page->impacts, page->base);
    page->groups = arena_alloc(arena, page->folds.len * sizeof *page->groups);
    VEC_EACH (fold, &page->folds) {
        ChangeGroup *group = &page->groups[fold - page->folds.items];
        qsort((void *)fold->items.items, fold->items.len, sizeof(FoldItem *), by_place);
        if (fold->items.len > 1 || !is_of_files(fold)) {
            group->words = summary_row(arena, page->base, fold, &(ShownChange){0});
            group->words.text = secrets_mask(arena, bytes_of(group->words.text)).data;
        }
        group->is_open =
            !group->words.text || (is_of_files(fold) && fold->items.len <= OPEN_AT_FIRST &&
                                   fold->items.items[0]->verb <= VERB_CHANGED);
    }
    list_rows(page, (ChangeRow){ROW_CHANGE});
}

void changes_page_reread(ChangesPage *page)
{
    diff_view_free(&page->diff);
    change_reader_forget(&page->reader);
}

void changes_page_free(ChangesPage *page)
{
    if (!page)
        return;
    changes_page_reread(page);
    pager_free(&page->status);
    VEC_FREE(&page->rows);
    arena_free(&page->arena);
    free(page);
}

ChangeRow changes_page_row(const ChangesPage *page)
{
    return page->rows.items[page->list.selected];
}

Fold changes_page_items(const ChangesPage *page, ChangeRow row)
{
    if (row.kind == ROW_PICTURE)
        return (Fold){0};
    Fold fold = page->folds.items[row.fold];
    fold.items.items += row.item;
    fold.items.len = row.kind == ROW_GROUP ? fold.items.len : 1;
    return fold;
}

static size_t index_of(const ChangesPage *page, const FoldItem *item)
{
    return (size_t)(item->change - page->changes.list.items);
}

void changes_page_choose(ChangesPage *page, size_t index, bool is_chosen)
{
    page->choice = page->choice ? page->choice : choice_open(&page->changes);
    size_t turned = choice_set(page->choice, index, is_chosen);
    page->left_out = is_chosen ? page->left_out - turned : page->left_out + turned;
}

const bool *changes_page_chosen(const ChangesPage *page)
{
    return page && page->left_out ? choice_chosen(page->choice) : NULL;
}

size_t changes_page_count_chosen(const ChangesPage *page, ChangeRow row)
{
    const bool *chosen = page->boxes == BOXES_APPLIED ? page->applied
                         : page->boxes == BOXES_SEEN  ? page->seen
                                                      : changes_page_chosen(page);
    Fold fold = changes_page_items(page, row);
    size_t count = chosen ? 0 : fold.items.len;
    for (size_t at = 0; chosen && at < fold.items.len; at++)
        count += chosen[index_of(page, fold.items.items[at])];
    return count;
}

size_t changes_page_lost(const ChangesPage *page)
{
    size_t lost = 0;
    for (size_t at = 0; page && at < page->folds.len; at++) {
        const Fold *fold = &page->folds.items[at];
        if (is_of_files(fold) && fold->items.items[0]->verb == VERB_LOST)
            lost += page->boxes == BOXES_SEEN
                        ? fold->items.len
                        : changes_page_count_chosen(page, (ChangeRow){ROW_GROUP, at});
    }
    return lost;
}

int changes_page_line(const ChangesPage *page)
{
    Fold fold = changes_page_items(page, changes_page_row(page));
    if (fold.repository && fold.repository->line)
        return fold.repository->line;
    return fold.items.len ? fold.items.items[0]->change->line : 0;
}

CommentPlace changes_page_place(const ChangesPage *page, const ViewedLine *line)
{
    ChangeRow row = changes_page_row(page);
    bool is_old = line && line->kind == VIEWED_REMOVED;
    return (CommentPlace){
        row.kind == ROW_CHANGE ? changes_page_items(page, row).items.items[0]->path : "",
        line && line->kind <= VIEWED_SAME ? line->numbers[!is_old] : 0, is_old};
}

/* With those that are likely to be wanted next. */
static void ask_for_selected(ChangesPage *page)
{
    const FoldItem *items[READER_BATCH];
    size_t count = 0;
    for (int tried = 0; tried < 2 * READER_BATCH && count < READER_BATCH; tried++) {
        int at = page->list.selected + (tried % 2 ? (tried + 1) / 2 : -tried / 2);
        if (at < 0 || at >= page->list.count || page->rows.items[at].kind != ROW_CHANGE)
            continue;
        const FoldItem *item = changes_page_items(page, page->rows.items[at]).items.items[0];
        if (!change_reader_get(&page->reader, item))
            items[count++] = item;
    }
    change_reader_ask(&page->reader, items, count);
}

void changes_page_fill_diff(ChangesPage *page)
{
    ChangeRow row = changes_page_row(page);
    DiffView *diff = &page->diff;
    if (diff->lines.len && is_same(row, page->diff_row))
        return;
    diff_view_free(diff);
    page->diff_row = row;
    if (row.kind == ROW_PICTURE) {
        diff_view_remark(diff, ROLE_STRONG, "The code showed this picture. It is no change.");
        diff_view_remark(diff, ROLE_TEXT, READER_OPENS_PICTURE);
        return;
    }
    Fold fold = changes_page_items(page, row);
    const SummaryRow *words = &page->groups[row.fold].words;
    const ChangeReading *reading = row.kind == ROW_GROUP
                                       ? &(ChangeReading){words->text, words->details}
                                       : change_reader_get(&page->reader, fold.items.items[0]);
    if (!reading) {
        ask_for_selected(page);
        if (!(reading = change_reader_get(&page->reader, fold.items.items[0])))
            return;
    }
    diff_view_remark(diff, fold.kind == FOLD_HELD ? ROLE_HELD : ROLE_STRONG, reading->headline);
    VEC_EACH (line, &reading->details)
        diff_view_remark(diff,
                         **line == '+'   ? ROLE_PASSED
                         : **line == '-' ? ROLE_BLOCKED
                                         : ROLE_TEXT,
                         *line);
    if (reading->hunks)
        diff_view_add_hunks(diff, bytes_of(reading->hunks));
}

static void leave_out(ChangesPage *page, ChangeRow row)
{
    Fold fold = changes_page_items(page, row);
    bool takes = !changes_page_count_chosen(page, row);
    size_t before = page->left_out,
           own = takes ? fold.items.len : changes_page_count_chosen(page, row);
    VEC_EACH (item, &fold.items)
        changes_page_choose(page, index_of(page, *item), takes);
    size_t others = (takes ? before - page->left_out : page->left_out - before) - own;
    if (others)
        console_notify(page->reader.console, ROLE_NOTICE,
                       takes ? "put back with %zu more that it needs"
                             : "left out with %zu more that cannot do without it",
                       others);
}

static void set_open(ChangesPage *page, ChangeRow selected, bool is_open)
{
    page->groups[selected.fold].is_open = is_open;
    list_rows(page, selected);
}

/* It opens the groups on its way, but for those of a repository or caches. */
static bool step_file(ChangesPage *page, bool backwards)
{
    int way = backwards ? -1 : 1;
    for (int at = page->list.selected + (backwards ? -1 : changes_page_row(page).kind != ROW_GROUP);
         at >= 0 && at < page->list.count; at += way) {
        ChangeRow row = page->rows.items[at];
        if (row.kind != ROW_GROUP) {
            page->list.selected = at;
            return true;
        }
        const Fold *fold = &page->folds.items[row.fold];
        if (!page->groups[row.fold].is_open && is_of_files(fold)) {
            set_open(page, (ChangeRow){ROW_CHANGE, row.fold, backwards ? fold->items.len - 1 : 0},
                     true);
            return true;
        }
    }
    return false;
}

static void step(ChangesPage *page, Act act)
{
    bool backwards = act == ACT_PREVIOUS_HUNK || act == ACT_PREVIOUS_FILE;
    bool by_hunk = act == ACT_NEXT_HUNK || act == ACT_PREVIOUS_HUNK;
    if (!(by_hunk && is_same(changes_page_row(page), page->diff_row) &&
          diff_view_step_hunk(&page->diff, backwards)) &&
        !step_file(page, backwards))
        console_notify(page->reader.console, ROLE_NOTICE, "this is the %s",
                       backwards ? "first" : "last");
}

/* What was just seen gives way to the next file. */
static void mark_seen(ChangesPage *page, ChangeRow row)
{
    Fold fold = changes_page_items(page, row);
    bool marks = changes_page_count_chosen(page, row) < fold.items.len;
    VEC_EACH (item, &fold.items)
        page->seen[index_of(page, *item)] = marks;
    if (marks && row.kind == ROW_CHANGE)
        (void)step_file(page, false);
}

void changes_page_act(ChangesPage *page, Act act)
{
    ChangeRow row = changes_page_row(page);
    bool is_grouped = row.kind != ROW_PICTURE && page->groups[row.fold].words.text;
    if (act == ACT_LEAVE_OUT) {
        leave_out(page, row);
    } else if (act == ACT_MARK_SEEN) {
        mark_seen(page, row);
    } else if (act == ACT_BACK ||
               (act == ACT_OPEN_CHANGE && (page->in_diff || row.kind != ROW_GROUP))) {
        page->in_diff = !page->in_diff;
    } else if (act == ACT_FOLD || act == ACT_OPEN_CHANGE) {
        page->in_diff = false;
        if (is_grouped)
            set_open(page, (ChangeRow){ROW_GROUP, row.fold}, !page->groups[row.fold].is_open);
    } else if (action_rows[act].group == GROUP_CHANGES) {
        step(page, act);
    } else if (page->in_diff) {
        changes_page_fill_diff(page);
        diff_view_move(&page->diff, act);
    } else {
        list_move(&page->list, act);
    }
}

static bool has_text(const char *path, const char *text)
{
    return find_text(bytes_of(path), 0, text, false) < strlen(path);
}

/* Folded changes count too. It goes round, up to the selected one. */
static bool find_path(ChangesPage *page, const char *text, bool backwards)
{
    ChangeRow from = changes_page_row(page),
              at = {ROW_CHANGE, from.fold, from.kind == ROW_CHANGE ? from.item : 0};
    size_t folds = page->folds.len;
    for (size_t tried = 0; tried < page->changes.list.len; tried++) {
        if (backwards && !at.item--) {
            at.fold = (at.fold + folds - 1) % folds;
            at.item = page->folds.items[at.fold].items.len - 1;
        } else if (!backwards && (tried || from.kind == ROW_CHANGE) &&
                   ++at.item == page->folds.items[at.fold].items.len) {
            at = (ChangeRow){ROW_CHANGE, (at.fold + 1) % folds};
        }
        const FoldItem *item = page->folds.items[at.fold].items.items[at.item];
        if (!is_same(at, from) && (has_text(item->path, text) || has_text(item->from, text))) {
            set_open(page, at, true);
            return true;
        }
    }
    return false;
}

bool changes_page_find(ChangesPage *page, const char *text, bool backwards)
{
    changes_page_fill_diff(page);
    return diff_view_find(&page->diff, text, backwards, false) ||
           (!page->in_diff && find_path(page, text, backwards)) ||
           diff_view_find(&page->diff, text, backwards, true);
}
