#include "tui/widgets/dialog.h"

#include "tui/widgets/box.h"

enum { USUAL_WIDTH = 68 };

void *dialog_new(size_t size, const DialogKind *kind, const char *title, void *context)
{
    static uint64_t made;
    Dialog *dialog = mem_alloc(size);
    *dialog = (Dialog){.kind = kind, .title = title, .width = USUAL_WIDTH, .context = context};
    dialog->serial = ++made;
    dialog->scroll_hint = "Up and Down scroll";
    return dialog;
}

void dialog_draw(Dialog *dialog, Rect screen)
{
    int width = int_min(dialog->width, screen.width);
    int body_rows = pager_rows(&dialog->body, width - 4);
    int gap = body_rows && dialog->control_rows;
    int rows = body_rows + gap + dialog->control_rows;
    int padding = rows + 4 <= screen.height;
    Rect box = rect_centre(screen, width, rows + 2 + 2 * padding);
    if (!dialog->undimmed)
        draw_restyle(screen, ROLE_MUTED);
    box_draw(box, dialog->title, true);
    draw_no_cursor();

    Rect body = rect_inset(box_inside(box), 1, padding);
    Rect controls = rect_cut_bottom(&body, dialog->control_rows);
    rect_cut_bottom(&body, gap);
    pager_draw(&dialog->body, body, false);
    if (body_rows > body.height) {
        box_scrollbar(box, dialog->body.top, body_rows + box_inside(box).height - body.height);
        box_caption(box, dialog->scroll_hint);
    }
    if (dialog->kind->draw_controls)
        dialog->kind->draw_controls(dialog, rect_inset(controls, 1, 0));
}

void dialog_scroll(Dialog *dialog, Key key)
{
    Act act;
    if (actions_find_for_widget(key, &act))
        pager_move(&dialog->body, act);
}

void dialog_free(Dialog *dialog)
{
    if (!dialog)
        return;
    if (dialog->kind->free)
        dialog->kind->free(dialog);
    pager_free(&dialog->body);
    free(dialog);
}
