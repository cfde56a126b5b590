#include "tui/finder.h"

#include "tui/text/find.h"
#include "tui/widgets/box.h"
#include "tui/widgets/prompt.h"

static bool go_to_match(Console *console, bool backwards, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    const OpenView *current = console->current;
    const char *sought = buf_text(&console->sought);
    if (!current->view->find(current->state, sought, backwards))
        return error_set(error, "this pane has no \"%s\"", sought);
    bool typing = console_is_typing(console);
    console->marks_matches = true;
    console_notify(console, ROLE_NOTICE,
                   "press \"%s\" for the next match, or \"%s\" for the previous",
                   actions_key_name(&arena, ACT_FIND_NEXT, typing),
                   actions_key_name(&arena, ACT_FIND_PREVIOUS, typing));
    return true;
}

static bool text_given(Console *console, void *context, const char *text, Error *error)
{
    (void)context;
    if (*text) {
        buf_resize(&console->sought, 0);
        buf_add_text(&console->sought, text);
    }
    return !console->sought.size || go_to_match(console, false, error);
}

static void ask(Console *console)
{
    Dialog *dialog = prompt_open(console, "Find in this pane", "Text", "Find", text_given, NULL);
    if (console->sought.size)
        pager_printf(&dialog->body, ROLE_MUTED, "Enter alone finds \"%s\" again.",
                     buf_text(&console->sought));
}

static void again(Console *console, bool backwards)
{
    AUTO_ERROR Error error = {0};
    if (!console->sought.size)
        ask(console);
    else if (!go_to_match(console, backwards, &error))
        console_show_error(console, &error);
}

static void next(Console *console)
{
    again(console, false);
}

static void previous(Console *console)
{
    again(console, true);
}

void finder_offer(Offers *offers)
{
    static const Handler rows[] = {{ACT_FIND, true, .run_anywhere = ask},
                                   {ACT_FIND_NEXT, true, .run_anywhere = next},
                                   {ACT_FIND_PREVIOUS, true, .run_anywhere = previous}};
    offers_add(offers, rows, ARRAY_LEN(rows));
}

void finder_mark(const Console *console)
{
    const Buf *sought = &console->sought;
    Rect pane = box_inside(box_focused());
    int width = cell_width(buf_bytes(sought));
    for (int y = pane.y; console->marks_matches && y < pane.y + pane.height; y++) {
        Bytes row = bytes_of(draw_read_row(y));
        for (size_t at = 0; (at = find_text(row, at, sought->data, false)) < row.size;
             at += sought->size) {
            int x = cell_width((Bytes){row.data, at});
            if (x >= pane.x && x + width <= pane.x + pane.width)
                draw_restyle((Rect){x, y, width, 1}, ROLE_SELECTED);
        }
    }
}
