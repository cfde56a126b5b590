#include "tui/widgets/dialog.h"

#include "tui/widgets/box.h"

void dialog_draw(Dialog *dialog, Rect screen)
{
    int width = int_min(dialog->width ? dialog->width : dialog->kind->width, screen.width);
    int body_rows = pager_rows(&dialog->body, width - 4);
    int gap = body_rows && dialog->control_rows;
    int rows = body_rows + gap + dialog->control_rows;
    int padding = rows + 4 <= screen.height;
    Rect box = rect_centre(screen, width, rows + 2 + 2 * padding);
    if (!dialog->kind->undimmed)
        draw_restyle(screen, ROLE_MUTED);
    box_draw(box, dialog->title, true);
    draw_no_cursor();

    Rect body = rect_inset(box_inside(box), 1, padding);
    Rect controls = rect_cut_bottom(&body, dialog->control_rows);
    rect_cut_bottom(&body, gap);
    pager_draw(&dialog->body, body, false);
    if (body_rows > body.height) {
        box_scrollbar(box, dialog->body.top, body_rows + box_inside(box).height - body.height);
        box_caption(box,
                    dialog->kind->scroll_hint ? dialog->kind->scroll_hint : "Up and Down scroll");
    }
    if (dialog->kind->draw_controls)
        dialog->kind->draw_controls(dialog, rect_inset(controls, 1, 0));
}

void dialog_scroll(Dialog *dialog, Key key)
{
    pager_move(&dialog->body, actions_for_widget(key));
}

void dialog_free(Dialog *dialog)
{
    if (!dialog)
        return;
    if (dialog->kind->free)
        dialog->kind->free(dialog);
    pager_free(&dialog->body);
    arena_free(&dialog->arena);
    free(dialog);
}
