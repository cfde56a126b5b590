/* Lays the Changes page out: the list beside the diff, or above it where there is no room. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/secrets/secrets.h"
#include "engine/receipt/wording.h"
#include "tui/changes/page.h"
#include "tui/widgets/box.h"

enum { BESIDE = 110, LIST_WIDTH = 56, VERB_WIDTH = 7, BYTES_WIDTH = 10, ROOM_FOR_REMARK = 50 };
enum { STATUS_ROWS = 3, FEWEST_FOR_BOTH = 5, ROOM_FOR_KEYS = 76 };

static const char *name_of(const FoldItem *item)
{
    size_t folder = (size_t)(path_base(item->path) - item->path);
    const char *name = item->change->kind != CHANGE_RENAMED ? item->path
                       : item->verb == VERB_MOVED && folder && item->path[folder]
                           ? frame_printf("%s -> %.*s", item->from, (int)folder, item->path)
                           : frame_printf("%s -> %s", item->from, item->path);
    return secrets_mask(frame_arena(), bytes_of(name)).data;
}

static void draw_change(const FoldItem *item, Pen *pen, Role role)
{
    const Content *content = shown_content(item->change);
    const char *remark = item->impact->loss ? item->impact->loss : item->impact->acts;
    const char *name = name_of(item);
    int room = pen_room(pen);
    bool has_remark = remark && room >= ROOM_FOR_REMARK;
    if (has_remark)
        room = int_clamp(cell_width(bytes_of(name)), room / 3, room / 2) + BYTES_WIDTH + 1;
    list_path_cell(pen, role, room - BYTES_WIDTH - 1, name);
    pen_printf(pen, list_role(role, ROLE_MUTED), "%*s ", BYTES_WIDTH - 1,
               S_ISREG(content->mode) && content->info
                   ? wording_rough_size(frame_arena(), (uint64_t)content->info->st_size)
                   : "");
    if (has_remark)
        pen_shortened(pen, list_role(role, ROLE_HELD), remark);
}

static void draw_row(const void *context, int index, Pen *pen, Role role)
{
    const ChangesPage *page = context;
    ChangeRow row = page->rows.items[index];
    Fold fold = changes_page_items(page, row);
    size_t chosen = changes_page_count_chosen(page, row);
    const char *tick = page->boxes == BOXES_TO_APPLY ? "x" : glyph(GLYPH_PASS);
    if (page->boxes != BOXES_NONE && row.kind == ROW_PICTURE)
        pen_text(pen, role, "    ");
    else if (page->boxes != BOXES_NONE)
        pen_printf(pen, role, "[%s] ", !chosen ? " " : chosen < fold.items.len ? "~" : tick);
    if (row.kind == ROW_PICTURE) {
        pen_printf(pen, role, "  %-*s %s", VERB_WIDTH, "picture",
                   page->pictures.items[row.item].form);
        return;
    }
    bool is_faint = page->boxes == BOXES_SEEN ? chosen == fold.items.len : page->boxes && !chosen;
    role = list_role(role, is_faint ? ROLE_MUTED : ROLE_TEXT);
    const ChangeGroup *group = &page->groups[row.fold];
    const FoldItem *item = fold.items.items[0];
    bool is_held = fold.kind == FOLD_HELD, is_member = row.kind == ROW_CHANGE && group->words.text;
    pen_printf(pen,
               list_role(role, is_held     ? ROLE_HELD
                               : is_member ? ROLE_MUTED
                                           : ROLE_STRONG),
               "%s %-*s ",
               is_held                   ? glyph(GLYPH_HOLD)
               : fold.kind == FOLD_RISKY ? glyph(GLYPH_NOTE)
                                         : " ",
               VERB_WIDTH, row.kind == ROW_GROUP ? group->words.verb : shown_verb_name(item->verb));
    if (row.kind == ROW_CHANGE) {
        pen_text(pen, role, is_member ? "  " : "");
        draw_change(item, pen, role);
        return;
    }
    pen_text(pen, list_role(role, ROLE_ACCENT), group->is_open ? "- " : "+ ");
    pen_shortened(pen, role, group->words.text);
}

/* A group's names follow its words, as far as there is room. */
static void draw_selected(ChangesPage *page, Rect area, bool focused)
{
    changes_page_fill_diff(page);
    ChangeRow row = changes_page_row(page);
    Fold fold = changes_page_items(page, row);
    DiffView *diff = &page->diff;
    size_t own = diff->lines.len;
    for (size_t at = 0;
         row.kind == ROW_GROUP && !fold.repository && at < fold.items.len && (int)at < area.height;
         at++)
        diff_view_remark(diff, ROLE_MUTED, name_of(fold.items.items[at]));
    diff_view_draw(diff, area, focused);
    diff->lines.len = own;
    if (row.kind == ROW_GROUP)
        diff->top = diff->cursor = (DiffPlace){0};
    Pen pen = pen_at(area, 0);
    if (!own)
        pen_printf(&pen, ROLE_MUTED, " %s", name_of(fold.items.items[0]));
}

static void draw_place(const ChangesPage *page, Rect edge)
{
    const DiffView *diff = &page->diff;
    ChangeRow row = changes_page_row(page);
    Pen pen = pen_at(rect_inset(edge, 1, 0), edge.height - 1);
    if (diff->hunks.len > 1)
        pen_printf(&pen, ROLE_MUTED, " hunk %d of %zu ", diff_view_hunk(diff), diff->hunks.len);
    /* The headline has scrolled away. */
    if (diff->top.line && row.kind == ROW_CHANGE)
        pen_shortened(&pen, ROLE_MUTED,
                      frame_printf(" %s ", name_of(changes_page_items(page, row).items.items[0])));
}

/* A narrow footer has no room for these. */
static void draw_keys(const ChangesPage *page, Rect box)
{
    const Act acts[] = {page->in_diff ? ACT_BACK : ACT_OPEN_CHANGE, ACT_NEXT_HUNK, ACT_NEXT_FILE,
                        ACT_GO_TO_LINE};
    const char *const words[] = {page->in_diff ? "list" : "open", "hunk", "file", "code"};
    Strings hints = {0};
    for (size_t at = 0; at < ARRAY_LEN(acts) - !changes_page_line(page); at++)
        strings_printf(frame_arena(), &hints, "%s %s",
                       actions_key_name(frame_arena(), acts[at], false), words[at]);
    box_caption(box, text_join_all(frame_arena(), &hints, frame_printf(" %s ", glyph(GLYPH_DOT))));
}

void changes_page_draw(ChangesPage *page, Rect box, bool focused)
{
    Rect area = box_inside(box), edge = rect_inset(box, 1, 0);
    const Border *border = glyph_frame(FRAME_ROUND);
    int status =
        int_min(pager_rows(&page->status, area.width), int_min(STATUS_ROWS, area.height - 1));
    pager_draw(&page->status, rect_cut_top(&area, status), false);
    if (!page->in_diff) {
        Rect list = area;
        if (area.width >= BESIDE) {
            list = rect_cut_left(&area, int_min(LIST_WIDTH, area.width * 2 / 5));
            draw_fill(rect_cut_left(&area, 1), ROLE_BORDER, border->vertical);
        } else if (area.height >= FEWEST_FOR_BOTH) {
            list = rect_cut_top(&area, int_min(page->list.count, (area.height - 1) / 2));
            edge = rect_cut_top(&area, 1);
            draw_fill(edge, ROLE_BORDER, border->horizontal);
        } else {
            area.height = 0;
        }
        list_draw(&page->list, list, focused, draw_row, page);
        if (page->list.count > list.height)
            box_caption(edge.height == 1 ? edge : (Rect){box.x, box.y, list.width + 2, box.height},
                        frame_printf("row %d of %d", page->list.selected + 1, page->list.count));
    }
    if (focused && box.width >= ROOM_FOR_KEYS)
        draw_keys(page, box);
    if (!area.height)
        return;
    draw_selected(page, area, focused && page->in_diff);
    draw_place(page, (Rect){area.x, edge.y, area.width / 2, edge.height});
    box_scrollbar((Rect){area.x, area.y - 1, area.width + 1, area.height + 2}, page->diff.top.line,
                  (int)page->diff.lines.len);
}
