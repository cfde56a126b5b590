#include "tui/screen.h"

#include "engine/base/text.h"
#include "engine/policy/settings.h"
#include "tui/dispatch.h"
#include "tui/finder.h"
#include "tui/term/glyph.h"
#include "tui/term/spots.h"
#include "tui/widgets/list.h"

#include <limits.h>

enum { MIN_WIDTH = 60, MIN_HEIGHT = 16, NOTICE_ROWS = 4, TIGHT_GAP = 2, WIDE_GAP = 3 };
enum { KEYED_TABS_WIDTH = 58, AGENTS_TAB_WIDTH = 16, SHORTEST_FOLDER = 8, WIDEST_CAPTION = 52 };

typedef struct {
    const char *key, *label;
    int priority;
    bool disabled;
    Key pressed; /* by a click */
} FooterItem;

typedef VEC(FooterItem) Footer;

/* From that column to where the pen stands. */
static void add_spot(const Pen *pen, int start, Key key)
{
    spots_add((Spot){{pen->x + start, pen->y, pen->column - start, 1}, .key = key, key != K_NONE});
}

static void draw_header(const Console *console, Rect area)
{
    /* The usual policy's name gives way first, then the keys, then the start of the folder. */
    const char *dot = glyph(GLYPH_DOT),
               *python = frame_printf(" %s python %s", dot, console->python_version),
               *status = frame_printf(" %s %s%s", dot, console->policy.name, python);
    /* A changed policy matters more than the interpreter. */
    bool is_changed = policy_settings(frame_arena(), console->policy.text).len;
    const char *mark = is_changed ? frame_printf(" %s changed policy", glyph(GLYPH_HOLD)) : "";
    bool has_agents = console->has_agents || console->current->view == &agents_view;
    int room = area.width - KEYED_TABS_WIDTH - has_agents * AGENTS_TAB_WIDTH -
               cell_width(bytes_of(console->folder)) - cell_width(bytes_of(mark));
    if (cell_width(bytes_of(status)) > room && text_equal(console->policy.name, "strict"))
        status = is_changed || has_agents ? "" : python;
    else if (cell_width(bytes_of(status)) > room && is_changed)
        status = frame_printf(" %s %s", dot, console->policy.name);
    bool has_keys = cell_width(bytes_of(status)) <= room;
    Pen pen = pen_at(area, 0);
    pen_text(&pen, ROLE_BRAND, " CageCheck ");
    VEC_EACH (open, &console->views) {
        bool is_agents = open->view == &agents_view;
        if (is_agents && !has_agents)
            continue;
        pen_text(&pen, ROLE_TEXT, "  ");
        int start = pen.column;
        if (has_keys || is_agents)
            pen_printf(&pen, ROLE_KEY, "%s ",
                       actions_key_name(frame_arena(), open->view->shown_by, true));
        pen_text(&pen, open == console->current ? ROLE_TAB : ROLE_MUTED, open->view->name);
        size_t waiting = open->view == &queue_view ? console->queue_size
                         : is_agents               ? console->hosts_waiting
                                                   : 0;
        if (waiting)
            pen_printf(&pen, ROLE_HELD, " %zu", waiting);
        add_spot(&pen, start, actions_shown_key(open->view->shown_by, true));
    }
    int left = pen_room(&pen) - cell_width(bytes_of(status)) - cell_width(bytes_of(mark)) - 2;
    int width = int_min(cell_width(bytes_of(console->folder)), int_max(left, SHORTEST_FOLDER));
    pen.column += 1 + int_max(0, left - width);
    list_path_cell(&pen, ROLE_ACCENT, width, console->folder);
    pen.column--;
    pen_text(&pen, ROLE_HELD, mark);
    pen_shortened(&pen, ROLE_MUTED, status);
}

static Footer collect_footer(Console *console)
{
    Footer footer = {0};
    Strings hints = text_words(frame_arena(), console->dialog ? console->dialog->hints : "", ",");
    VEC_EACH (hint, &hints) {
        const char *label = strchr(*hint, ':') + strlen(": ");
        Strings key = text_words(frame_arena(), *hint + (**hint == ' '), ":");
        VEC_PUSH(frame_arena(), &footer, (FooterItem){key.items[0], label, INT_MAX});
    }
    const Offers offers = dispatch_offers(console);
    const Refusal *previous = NULL;
    for (Act act = 0; act < ACT_COUNT; act++) {
        const ActionRow *row = &action_rows[act];
        const Handler *handler = &offers.of[act];
        const Refusal *refusal = handler->refusal;
        bool typing = console->dialog || console_is_typing(console);
        Key key = actions_shown_key(act, typing);
        if (!row->label || !handler->applies || (typing && keys_is_printable(key)) ||
            text_equal(handler->label, ""))
            continue;
        /* It goes to the first action that has it. */
        bool is_named = false;
        VEC_EACH (earlier, &footer)
            is_named |= earlier->pressed == key;
        if (is_named)
            continue;
        FooterItem item = {keys_name(frame_arena(), key),
                           handler->label ? handler->label : row->label, row->priority,
                           refusal != NULL, key};
        /* Neighbours that share a reason give it once. */
        if (refusal && refusal != previous)
            item.label = frame_printf("%s (%s)", item.label, refusal->label);
        previous = refusal;
        VEC_PUSH(frame_arena(), &footer, item);
    }
    return footer;
}

static int footer_width(const Footer *footer, int gap)
{
    int width = -gap;
    VEC_EACH (item, footer)
        width += cell_width(bytes_of(item->key)) + 1 + cell_width(bytes_of(item->label)) + gap;
    return width;
}

static void draw_footer(Console *console, Rect area)
{
    Footer footer = collect_footer(console);
    area = rect_inset(area, 1, 0);
    while (footer.len > 1 && footer_width(&footer, TIGHT_GAP) > area.width) {
        FooterItem *least = footer.items;
        VEC_EACH (item, &footer)
            least = item->priority <= least->priority ? item : least;
        memmove(least, least + 1, (size_t)(footer.items + --footer.len - least) * sizeof *least);
    }
    int gap = footer_width(&footer, WIDE_GAP) <= area.width ? WIDE_GAP : TIGHT_GAP;
    Pen pen = pen_at(area, 0);
    VEC_EACH (item, &footer) {
        int start = pen.column;
        pen_text(&pen, item->disabled ? ROLE_DISABLED : ROLE_KEY, item->key);
        pen_printf(&pen, item->disabled ? ROLE_DISABLED : ROLE_TEXT, " %s", item->label);
        add_spot(&pen, start, item->pressed);
        pen.column += gap;
    }
}

static void draw_too_small(Console *console, Rect screen)
{
    AUTO_PAGER Pager message = {0};
    pager_add(&message, ROLE_STRONG, "Terminal too small.");
    pager_begin(&message, 0, ROLE_TEXT, "It is %dx%d; the console needs %dx%d. F10 quits.",
                screen.width, screen.height, MIN_WIDTH, MIN_HEIGHT);
    pager_draw(&message, screen, false);
    /* Nobody may answer a question that they cannot see. */
    console_close_dialog(console);
}

/* Over the view's bottom edge, so that nothing moves when it comes and goes. */
static void draw_notice(Pager *notice, Rect area)
{
    area = rect_inset(area, 1, 0);
    int rows = int_min(pager_rows(notice, area.width), NOTICE_ROWS);
    area = rect_cut_bottom(&area, rows);
    Rect blank = area;
    if (rows == 1)
        blank.width = int_min(area.width, cell_width(buf_bytes(&notice->text)) + 2);
    /* No scrap of the edge's caption is left beside it. */
    if (blank.width + WIDEST_CAPTION > area.width)
        draw_fill(area, ROLE_BORDER, glyph_frame(FRAME_ROUND)->horizontal);
    draw_fill(blank, ROLE_TEXT, " ");
    pager_draw(notice, area, false);
}

void screen_draw(Console *console)
{
    Rect area = draw_begin();
    console->too_small = area.width < MIN_WIDTH || area.height < MIN_HEIGHT;
    if (console->too_small) {
        draw_too_small(console, area);
        return;
    }
    draw_header(console, rect_cut_top(&area, 1));
    Rect footer = rect_cut_bottom(&area, 1);
    console->current->view->draw(console->current->state, area);
    finder_mark(console);
    draw_footer(console, footer);
    draw_notice(&console->notice, area);
    if (console->dialog) {
        spots_clear();
        dialog_draw(console->dialog, area);
    }
}
